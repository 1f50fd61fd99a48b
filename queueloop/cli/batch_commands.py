"""Commands about a whole batch."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from queueloop.cli.options import (
    FOLDER,
    connected,
    given_flags,
    limit_flags,
    model_flags,
    settings_from,
)
from queueloop.cli.text import command, model_name
from queueloop.core.formatting import counted, printable
from queueloop.core.money import usd
from queueloop.errors import UsageError

commands = click.Group()


@commands.command()
@click.argument("batch", required=False)
@click.option(
    "--json", "as_json", is_flag=True, help="Print the summary as JSON; without BATCH, a list of them."
)
def status(batch: str | None, as_json: bool) -> None:
    """Show the counts and spend of one batch, or of all."""
    from queueloop.cli.advice import advice_on_stop, counts_line, standing_line
    from queueloop.cli.route_report import route_lines
    from queueloop.models.choice import ModelChoice

    with connected() as session:
        states = [session.batches.state(batch)] if batch else session.batches.states()
        summaries = [state.summary for state in states]
        schedules = [each for each in session.schedules.all() if batch in (None, each.name)]
        is_served = bool(batch and session.fleet.serves(batch))
        about_routes = list(route_lines(session, summaries[0])) if batch else []
    if as_json:
        click.echo(
            json.dumps(asdict(summaries[0]) if batch else [asdict(each) for each in summaries], indent=2)
        )
    elif batch:
        (summary,) = summaries
        click.echo(f"{batch}: {counts_line(summary)}")
        # Importing all that a whole spec needs would take longer than the rest of this command.
        spec = json.loads(states[0].fields["spec"])
        model = ModelChoice.model_validate(spec.get("retry_model") or spec["model"])
        click.echo(printable(f"It uses {model_name(model.label)}."))
        if states[0].is_standing:
            click.echo(standing_line(states[0]))
        for line in about_routes:
            click.echo(line)
        if summary.enqueuing:
            click.echo("Its sources are not fully enqueued yet.")
        if summary.held_to:
            click.echo(f"The provider's rate limit holds it to about {summary.held_to}.")
        if summary.outdated:
            click.echo(
                f"{counted(summary.outdated, 'item')} outdated; `run --redo-outdated` does them again."
            )
        if summary.stopped_by:
            click.echo(advice_on_stop(summary).replace("run the same command again", "run it again"))
            if states[0].number("renews_at"):
                click.echo("Otherwise a standing worker goes on with it at midnight (UTC).")
        elif summary.left and not (is_served or summary.provider_batches):
            click.echo("No worker is running. Run the batch again, or start `queueloop worker`.")
    elif summaries:
        from queueloop.cli.tables import show_table

        numbers = ["completed", "failed", "to review", "running", "pending", "spend"]
        cells = (
            [s.batch, s.completed, s.failed, s.needs_review, s.running, s.pending, usd(s.cost), s.stopped_by]
            for s in summaries
        )
        show_table(["batch", *numbers, "stopped by"], cells, right=numbers)
    elif not schedules:
        click.echo("There are no batches yet. Start one with: queueloop run invoices FOLDER")
    if schedules and not as_json:
        from queueloop.cli.schedule_view import show_schedules

        show_schedules(schedules)


@commands.command()
@click.argument("batch")
def pause(batch: str) -> None:
    """Stop a batch at its items' next step."""
    from queueloop.api import manage

    with connected() as session:
        manage.pause(session, batch)
        submitted = session.batches.state(batch).summary.provider_batches
    click.echo(f"Paused. To go on: {command('resume', batch)}")
    if submitted:
        click.echo(f"What is at the provider goes on, and is billed. To end it: {command('cancel', batch)}")


@commands.command()
@click.argument("batch")
@limit_flags
def resume(batch: str, **flags: Any) -> None:
    """Let workers go on with a stopped batch."""
    from queueloop.api import manage
    from queueloop.cli.run_report import report_start
    from queueloop.jobs.versions import stored_spec
    from queueloop.models import availability

    with connected(settings_from(flags)) as session:
        models = stored_spec(session, batch).models
        availability.check_not_retired(*models)
        availability.check_priced(given_flags(flags), *models, stored=True)
        manage.resume(session, batch, given_flags(flags))
        report_start(batch, stored_spec(session, batch))
    click.echo("Resumed. A running `queueloop worker` goes on with it; otherwise run the batch again.")


@commands.command()
@click.argument("batch")
def cancel(batch: str) -> None:
    """Stop a batch, and end its unfinished items as cancelled."""
    from queueloop.api import manage
    from queueloop.cli.route_report import route_lines
    from queueloop.export.item_webhook import sending_item_events

    with connected() as session, sending_item_events(session, batch):
        count = manage.cancel(session, batch)
        about_routes = list(route_lines(session, session.batches.state(batch).summary))
    click.echo(
        f"Cancelled {counted(count, 'item')}. Results so far are kept. To undo: {command('retry', batch)}"
    )
    for line in about_routes:
        click.echo(line)


@commands.command()
@click.argument("batch")
@click.option(
    "--kind", "kinds", multiple=True, help="Only this kind of error; needs_review picks the items in review."
)
@model_flags
@limit_flags
def retry(batch: str, kinds: tuple[str, ...], **flags: Any) -> int:
    """Give failed items fresh attempts, and finish them."""
    from queueloop.api import exports, manage, plan, runs
    from queueloop.api.progress import showing_progress
    from queueloop.api.work import has_standing_worker
    from queueloop.cli.run_report import report_run, report_start
    from queueloop.export.item_webhook import listen_for_items
    from queueloop.jobs.versions import stored_spec
    from queueloop.models import availability

    settings = settings_from(flags)
    with connected(settings) as session:
        spec = stored_spec(session, batch)
        model = plan.retry_model_from(spec, settings, flags)
        models = [model] if model else spec.models
        availability.check_not_retired(*models)
        availability.check_priced(given_flags(flags), *models, stored=not model)
        exports.check_refresh(session, batch)
        failures = session.batches.state(batch).failures_ever
        if not has_standing_worker(session, batch):
            plan.check_keys(model)
        listen_for_items(session, batch)
        count = manage.retry(session, batch, kinds, model, given_flags(flags))
        if not session.batches.state(batch).summary.left and not count:
            click.echo(
                f"{batch} has no failed items"
                + (f" of the kind {printable(', '.join(kinds))}." if kinds else ".")
            )
            return 0
        report_start(batch, stored_spec(session, batch))
        with showing_progress() as watcher:
            finished = runs.finish_work(session, batch, watcher, failures, waits_for_provider=True)
        report_run(session, finished)
    return finished.exit_status


@commands.command()
@click.argument("batch")
@click.option("--from", "folder", type=FOLDER, metavar="DIR", help="Default: where the batch was last filed.")
def unfile(batch: str, folder: Path | None) -> int:
    """Undo --file-to: put moved files back, and remove the copies."""
    from queueloop.api import exports

    with connected() as session:
        report = exports.unfile(session, batch, folder)
    click.echo(f"Undid the filing of {counted(report.filed, 'document')}.")
    for problem in report.problems:
        click.echo(printable(problem), err=True)
    return 1 if report.problems else 0


@commands.command()
@click.argument("batch")
@click.argument("items", nargs=-1, metavar="[ITEM]...")
@click.option("--yes", is_flag=True, help="Do not ask.")
def delete(batch: str, items: tuple[str, ...], yes: bool) -> int:
    """Delete a batch, or only these items, with inputs, results and traces.

    A batch's exported files stay. An item also goes from the --out folder of the last run, and later runs
    leave its row or file out.
    """
    import sys

    from queueloop.api import deleting, manage
    from queueloop.cli.item_commands import settle_copies

    with connected() as session:
        total = session.batches.state(batch).summary.total
        records = deleting.named_items(session, batch, items)
        named = printable(records[0].source) if len(records) == 1 else counted(len(records), "item")
        what = f"{named} from {batch}" if items else batch
        earlier = deleting.earlier_versions(session, batch, records) if records else []
        what += f", with {counted(len(earlier), 'earlier version')}" if earlier else ""
        if not yes and not sys.stdin.isatty():
            raise UsageError("Deleting cannot be undone, so it needs --yes.")
        for line in () if yes else deleting.described([*records, *earlier], with_input=True):
            click.echo(line, err=True)
        question = f"Delete {what}?" if items else f"Delete {batch} and its {counted(total, 'item')}?"
        if not yes and not click.confirm(question, err=True):
            return 1
        if items:
            deleting.delete_items(session, batch, [record.id for record in records])
            if settle_copies(session, batch):
                deleting.refresh_results(session, batch)
        else:
            manage.delete(session, batch)
    click.echo(f"Deleted {what}.")
    for line in deleting.described([*records, *earlier], with_input=False):  # the output may go to a log
        click.echo(f"  {line}")
    return 0


@commands.command()
@click.argument("batch")
@click.argument("items", nargs=-1, metavar="[ID]...")
def readmit(batch: str, items: tuple[str, ...]) -> None:
    """Let the next run take deleted items' rows or files again, as new items. Without ID: all of them."""
    from queueloop.api import deleting

    with connected() as session:
        count = deleting.readmit(session, batch, items)
    click.echo(
        f"The next run of {batch} takes {counted(count, 'deleted item')} again, if its sources hold them."
    )
