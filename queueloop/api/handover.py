"""The `export` command: it writes the results, and records what has been handed over."""

from contextlib import nullcontext
from dataclasses import replace

from queueloop.api.books import ExportRequest, open_books
from queueloop.api.exports import Exported, check_destination, write_export
from queueloop.api.settling import settle
from queueloop.core.progress import Watcher
from queueloop.core.results import Row
from queueloop.errors import UsageError
from queueloop.export.destinations import (
    Destination,
    check_unprotected,
    remember_destination,
    remembered_destination,
)
from queueloop.export.out_folder import output_folder
from queueloop.jobs.versions import JobVersions, stored_spec
from queueloop.tracker.session import Session


def export_on_request(
    session: Session, batch: str, destination: Destination, request: ExportRequest, watcher: Watcher
) -> Exported:
    """Writes nothing if `only_new` finds nothing new."""
    check_destination(stored_spec(session, batch), destination)
    settle(session, batch, watcher)
    state = session.batches.state(batch)
    # One file holds no bills, so it must not count as handing them over.
    leaves_out_bills = destination.file and JobVersions(session, batch).books_job
    if leaves_out_bills and (request.only_new or request.month):
        raise UsageError("For a batch with invoices, --new and --month need a folder as --out.")
    books = open_books(session, batch, request) if destination.out else None
    if request.month and not books:
        raise UsageError("--month goes with a batch of invoices or receipts.")
    # An earlier release kept the time in `exported`, which is also its only record of exported bills.
    since = state.number("exported_at") or state.number("exported") or 0

    def is_included(row: Row) -> bool:
        is_recent = not request.only_new or row.status != "completed" or (row.ended or 0) > since
        return books.includes(row, is_recent) if books else is_recent

    # The time of a month's export is not kept, so there only its bills show what is new.
    completed = (
        r.to_row() for r in session.batches.items(batch, "completed") if not (request.month or r.is_given)
    )
    if request.only_new and not ((books and books.has_news) or any(map(is_included, completed))):
        return Exported([], notices=books.notices() if books else [])
    check_unprotected(session, batch, stored_spec(session, batch), destination)
    if books and (out := destination.out) and out.is_dir():  # or bills.csv would be written and not recorded
        output_folder(session, batch, out).check([books.changes_path(out)])
    with books.recording() if books else nullcontext():
        exported = write_export(session, state.summary, destination, books, is_included)
        if exported.problem:  # nothing is recorded, so `only_new` exports these items again
            raise UsageError(exported.problem)
    if (destination.out or (destination.file and not leaves_out_bills)) and not request.month:
        session.batches.set_field(batch, "exported_at", repr(state.now))
    if destination.file_to:
        last = remembered_destination(session, batch)
        remember_destination(
            session, batch, replace(last, file_to=destination.file_to, move=destination.move)
        )
    return exported
