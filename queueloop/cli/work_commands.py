"""The commands that enqueue and process work: run, enqueue, worker."""

import contextlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from queueloop.cli.dashboard_command import address_flags, serving_dashboard
from queueloop.cli.options import (
    FOLDER,
    combine_options,
    connected,
    encoding_flag,
    filing_flags,
    format_flag,
    limit_flags,
    model_flags,
    route_flags,
    settings_from,
)
from queueloop.cli.text import command
from queueloop.core.formatting import counted
from queueloop.errors import UsageError

commands = click.Group()


_batch_arguments = combine_options(
    click.argument("job"),
    click.argument("sources", nargs=-1, metavar="SOURCE..."),
    click.option(
        "--name", metavar="BATCH", help="The batch's name. Default: it follows from JOB and SOURCE."
    ),
    click.option(
        "--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Set one of the job's options."
    ),
    click.option(
        "--since", metavar="DATE|Nd", help="Take a mailbox's mail from this day on. Default: 7d at first."
    ),
    click.option(
        "--where",
        multiple=True,
        metavar="FIELD=VALUE",
        help="Take only the rows with this value, or with != those without it. It may repeat.",
    ),
    encoding_flag,
    model_flags,
    route_flags,
    limit_flags,
    click.option(
        "--redo-outdated", "redo", is_flag=True, help="Redo items that ended under another job or model."
    ),
)


@commands.command()
@_batch_arguments
@click.option(
    "--out",
    type=FOLDER,
    metavar="DIR",
    help="Where the results go, or a file such as a.parquet. Default: results/BATCH.",
)
@format_flag
@click.option(
    "--sample", type=click.IntRange(min=1), metavar="N", help="Work on N items, and project cost and time."
)
@click.option("--watch", is_flag=True, help="Stay, and take new files as they come. Ceilings renew each day.")
@click.option(
    "--digest-to",
    multiple=True,
    metavar="TARGET",
    help="Send a digest, also of a failed run, to a file, mailto:ADDRESS or a webhook's URL.",
)
@filing_flags
@click.option("--dashboard", is_flag=True, help="Serve the dashboard during the run.")
@address_flags
def run(
    job: str,
    sources: tuple[str, ...],
    name: str | None,
    assignments: tuple[str, ...],
    since: str | None,
    where: tuple[str, ...],
    redo: bool,
    out: Path | None,
    formats: tuple[str, ...],
    sample: int | None,
    watch: bool,
    digest_to: tuple[str, ...],
    file_to: Path | None,
    move: bool,
    dashboard: bool,
    host: str | None,
    port: int | None,
    **flags: Any,
) -> int:
    """Enqueue, work and export. Running it again continues the batch.

    JOB is invoices, receipts, triage, research or a job file's path. A SOURCE is a folder, a file, a table,
    a mailbox (imaps://USER@HOST/INBOX) or another batch's inputs and results (batch:NAME). For research it
    holds questions; - is one on standard input.
    """
    from queueloop.runtime.spare_worker import spare_worker

    if not dashboard:  # which first takes its tokens out of the environment that a worker inherits
        click.get_current_context().with_resource(spare_worker())

    from queueloop.api import exports, plan, runs
    from queueloop.api.batch_lookup import continued_plan
    from queueloop.api.progress import showing_progress
    from queueloop.cli.run_report import report_run, report_start
    from queueloop.core.validation import check_batch_name
    from queueloop.export.destinations import Destination, destination_at
    from queueloop.export.digest_sender import DigestSender
    from queueloop.export.digest_targets import parse_targets
    from queueloop.jobs.job_file import Assignments

    if sample and (watch or redo):
        raise UsageError("--sample goes with neither --watch nor --redo-outdated.")
    if watch and digest_to:
        raise UsageError("--digest-to needs a run that ends. Leave out --watch, or use a schedule.")
    if not dashboard and (host, port) != (None, None):
        raise UsageError("--host and --port go with --dashboard.")
    if name is not None:
        check_batch_name(name)
    settings = settings_from(flags)
    batch_api = bool(settings.batch_api)
    if sample:  # it is wanted now
        settings = settings.overridden({"batch_api": False})
    targets = parse_targets(digest_to, settings, sources)
    asked = destination_at(out, formats, file_to, move)
    digest_sender = DigestSender(
        name or job, asked.out or (plan.DEFAULT_OUT / name if name else None), targets
    )
    outputs = [path for path in (out, file_to, *digest_sender.files) if path]

    def checked(planned: plan.BatchPlan) -> Destination:
        destination = replace(asked, out=asked.out or plan.DEFAULT_OUT / planned.batch)
        digest_sender.use_plan(planned.batch, planned.spec, planned.sources, destination.out)
        plan.check_runnable(planned.spec)
        exports.check_destination(planned.spec, destination)
        return destination

    with contextlib.ExitStack() as stack:
        with digest_sender.reporting_failure():
            planned = plan.make_plan(
                settings,
                job,
                sources,
                name=name,
                assignments=Assignments(assignments),
                outputs=outputs,
                since=since,
                where=where,
            )
            checked(planned)  # also before Redis is started, which may need a download
            if dashboard:
                stack.enter_context(serving_dashboard(settings, host, port, beside_run=True))
            session = stack.enter_context(connected(settings))
            planned = continued_plan(session, planned)
            destination = checked(planned)
            report_start(planned.batch, planned.spec, planned.moves)
            with showing_progress() as watcher:
                finished = runs.run(
                    session,
                    planned,
                    destination,
                    watcher,
                    sample=sample,
                    redo=redo,
                    watch=watch,
                    digest_sender=digest_sender,
                    waits_out_pause=dashboard,
                )
        report_run(session, finished, batch_api=batch_api)
    return finished.exit_status


@commands.command()
@_batch_arguments
def enqueue(
    job: str,
    sources: tuple[str, ...],
    name: str | None,
    assignments: tuple[str, ...],
    since: str | None,
    where: tuple[str, ...],
    redo: bool,
    **flags: Any,
) -> int:
    """Put items in a batch, for `queueloop worker` to work on.

    With --name and no SOURCE it makes a standing batch, to which a program adds items.
    """
    from queueloop.api import plan, runs
    from queueloop.api.batch_lookup import continued_plan
    from queueloop.cli.advice import advice_on_stop, standing_line
    from queueloop.cli.run_report import report_scan, report_start
    from queueloop.jobs.job_file import Assignments

    settings = settings_from(flags)
    planned = plan.make_plan(
        settings,
        job,
        sources,
        name=name,
        assignments=Assignments(assignments),
        since=since,
        where=where,
        may_be_empty=True,
    )
    with connected(settings) as session:
        planned = continued_plan(session, planned)
        report_start(planned.batch, planned.spec, planned.moves)
        report = runs.enqueue(session, planned, redo=redo).report
        state = session.batches.state(planned.batch)
    summary = state.summary
    click.echo(f"{planned.batch}: {counted(report.added, 'new item')}, {summary.total:,} in all.")
    report_scan(report)
    if state.is_standing:
        click.echo(standing_line(state))
    if summary.outdated:
        click.echo(f"{counted(summary.outdated, 'item')} outdated; --redo-outdated queues them again.")
    if summary.stopped_by:
        click.echo(advice_on_stop(summary), err=True)
    click.echo(f"Follow it with: {command('status', planned.batch)}")
    return 3 if report.problem else 0


@commands.command()
def worker() -> None:
    """Serve every batch and schedule until stopped."""
    from queueloop.api.work import serve
    from queueloop.scheduler.timer import checked_schedules, running_schedules

    with contextlib.suppress(KeyboardInterrupt):
        settings = settings_from()
        schedules = checked_schedules(settings)
        with connected(settings, waits=True) as session:
            serve(session, running_schedules(session, schedules))
