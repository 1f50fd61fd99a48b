"""Commands that check a batch of invoices against the bank."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from queueloop.cli.item_commands import reopen_and_finish
from queueloop.cli.options import FOLDER, connected, settings_from
from queueloop.cli.text import command
from queueloop.core.formatting import counted, printable
from queueloop.errors import UsageError

if TYPE_CHECKING:
    from queueloop.builtin.books.period import Period
    from queueloop.tracker.session import Session

_MAX_LISTED = 10

commands = click.Group()


def _choice(*values: str) -> click.Choice[str]:
    return click.Choice(values, case_sensitive=False)


@commands.command()
@click.argument("batch")
@click.argument("statements", nargs=-1, type=FOLDER, metavar="[STATEMENT]...")
@click.option("--out", type=FOLDER, metavar="DIR", required=True, help="Where the matches and reports go.")
@click.option(
    "--date-order", type=_choice("dmy", "mdy", "ymd"), help="For a table that does not show its own."
)
@click.option("--money-out", type=_choice("negative", "positive"), help="Likewise: the sign of a payment.")
@click.option("--decimal-mark", type=_choice(".", ","), help="Likewise.")
@click.option("--currency", metavar="CODE", help="For a statement that names none.")
@click.option("--encoding", metavar="NAME", help="Of text that is not Unicode. Default: auto.")
@click.option("--forget", multiple=True, metavar="FILE", help="Remove a statement that was given before.")
def match(batch: str, statements: tuple[Path, ...], out: Path, forget: tuple[str, ...], **flags: Any) -> None:
    """Match bank statements to a batch's documents.

    A STATEMENT is a CAMT, MT940, OFX, CSV or xlsx file, a ZIP archive or a folder. The batch keeps it. With
    none, matches.jsonl lists all that it has.
    """
    from queueloop.api import exports, settling
    from queueloop.api.progress import showing_progress
    from queueloop.builtin.books import statement_list
    from queueloop.builtin.books.batch_books import BatchBooks
    from queueloop.builtin.books.stored_books import open_batch
    from queueloop.cli.run_report import report_export, report_questions
    from queueloop.export.destinations import Destination, refreshed_destination, remember_matches_folder
    from queueloop.export.out_folder import check_out

    with connected(settings_from({"encoding": flags["encoding"]})) as session:
        stored, destination = open_batch(session, batch), Destination(out)
        if not (statements or forget or stored.statements()):
            raise UsageError("Name the bank statements to match.")
        exports.check_destination(stored.versions.present, destination)
        check_out(session, batch, stored.versions.present, out, [one for one in statements if one.is_file()])
        options = statement_list.options_from(flags | {"encoding": session.settings.encoding})
        read = statement_list.read_paths(statements, options)
        statement_list.forget_statements(session, batch, forget)
        statement_list.add_statements(session, batch, read)
        with showing_progress() as watcher:
            settling.settle(session, batch, watcher)
        summary, books = session.batches.state(batch).summary, BatchBooks(session, batch)
        exported = exports.write_export(session, summary, destination, books)
        remember_matches_folder(session, batch, out)
        if (last := refreshed_destination(session, batch)).out and last.out.resolve() != out.resolve():
            exports.write_export(session, summary, last, books)
        report_questions(session, summary)
    _report_matches(books.period)
    report_export(exported, destination)
    if exported.problem:
        raise UsageError(exported.problem)


def _report_matches(period: "Period") -> None:
    from queueloop.builtin.books.payment_questions import PAYEE_NEEDS_NONE, describe

    batch, bank = period.batch, period.bank
    matches = [one for one, _ in bank.matches_of(batch, only_latest=True)]
    without = [one for one in matches if one.status == "no_document"]
    for one in without[:_MAX_LISTED]:
        click.echo(printable(f"No document: {one.id}  {describe(one.transaction)}"))
    if without[_MAX_LISTED:]:
        click.echo(f"... and {len(without) - _MAX_LISTED:,} more; documents.xlsx lists them.")
    if without:
        click.echo(
            f"Add their documents and run it, or: {command('payment', batch, 'ID', PAYEE_NEEDS_NONE)}\n"
        )
    for stored in bank.statements:
        for warning in (
            stored.statement.warnings[:_MAX_LISTED] if stored.batch == batch and stored.is_latest else ()
        ):
            name = stored.statement.name
            click.echo(printable(warning if name in warning else f"{name}: {warning}"), err=True)
    count = Counter(one.status for one in matches)
    click.echo(
        f"{counted(len(matches), 'transaction')}: {count['matched']:,} matched, "
        f"{count['needs_review']:,} to review, {count['no_document']:,} without a document, "
        f"{count['ignored']:,} ignored."
    )


@commands.command()
@click.argument("batch")
@click.argument("payment", metavar="ID")
@click.argument("text")
def payment(batch: str, payment: str, text: str) -> int:
    """Say what a bank transaction is for. `unanswer BATCH ID` takes it back.

    ID is from matches.jsonl. TEXT is a document's file, item or number, several with " + " between them,
    "no document", "this payment needs no document" or "this payee needs no document".
    """
    from queueloop.builtin.books import statement_list

    def decide(session: "Session") -> str:
        statement_list.decide(session, batch, payment, text)
        return payment

    return reopen_and_finish(batch, decide)
