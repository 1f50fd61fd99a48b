"""`queueloop export`, and the list of a batch's earlier exports."""

import datetime
import re
from pathlib import Path

import click

from queueloop.cli.options import FOLDER, connected, filing_flags, format_flag
from queueloop.cli.text import command
from queueloop.errors import UsageError

commands = click.Group()


def _month(_: click.Context, __: click.Parameter, given: str | None) -> str | None:
    if given is None:
        return None
    if not (found := re.fullmatch(r"([0-9]{4})[-/.](0?[1-9]|1[0-2])", given.strip())):
        raise click.BadParameter("give the year and the month, such as 2026-10")
    return f"{found[1]}-{found[2]:0>2}"


@commands.command()
@click.argument("batch")
@click.option(
    "--out", type=FOLDER, metavar="DIR", help="A folder for the results, or one file such as a.parquet."
)
@format_flag
@click.option("--new", "only_new", is_flag=True, help="Leave out what an earlier `export` has handed over.")
@click.option("--month", metavar="YYYY-MM", callback=_month, help="Only the documents of this month.")
@click.option("--again", type=int, metavar="N", help="Write export N's bills and changes as they were.")
@filing_flags
def export(
    batch: str,
    out: Path | None,
    formats: tuple[str, ...],
    only_new: bool,
    month: str | None,
    again: int | None,
    file_to: Path | None,
    move: bool,
) -> None:
    """Write a batch's results as they are now. Bills count as handed over from then on."""
    from queueloop.api import exports, handover
    from queueloop.api.books import ExportRequest
    from queueloop.api.progress import showing_progress
    from queueloop.cli.run_report import report_export
    from queueloop.export.destinations import destination_at
    from queueloop.jobs.versions import stored_spec

    if not (out or (file_to and again is None and not (month or formats))):
        raise UsageError("Give --out DIR, the folder for the results.")
    destination = destination_at(out, formats, file_to, move)
    if again is not None and (only_new or month or file_to or formats or destination.file):
        raise UsageError("--again goes with --out DIR alone.")
    with connected() as session, showing_progress() as watcher:
        if out and again is not None:
            from queueloop.builtin.books.earlier_exports import write_again

            exports.check_destination(stored_spec(session, batch), destination)
            exported = exports.Exported(write_again(session, batch, again, out))
        else:
            request = ExportRequest(only_new, month)
            exported = handover.export_on_request(session, batch, destination, request, watcher)
    if not (exported.files or exported.filing):
        click.echo("Nothing has been completed since the last export, so nothing was written.")
    report_export(exported, destination)


@commands.command()
@click.argument("batch")
def exports(batch: str) -> None:
    """List what each `export` of a batch of invoices has handed over."""
    from queueloop.builtin.books.earlier_exports import list_exports
    from queueloop.builtin.books.handover import count_bills
    from queueloop.cli.tables import show_table

    with connected() as session:
        records = list_exports(session, batch)
    if not records:
        click.echo(
            f"No bills have been exported yet. To do so: {command('export', batch, '--new', '--out', 'DIR')}"
        )
        return
    cells = (
        [
            one.number,
            f"{datetime.datetime.fromtimestamp(one.time):%Y-%m-%d %H:%M}",
            " ".join(filter(None, ("--new" * one.only_new, one.month and f"--month {one.month}"))),
            len(one.written),
            count_bills(one.changes),
        ]
        for one in records
    )
    show_table(["export", "time", "flags", "bills", "changed"], cells, right=["export", "bills", "changed"])
    click.echo(f"To write one again: {command('export', batch, '--again', 'N', '--out', 'DIR')}")
