"""Listing a batch's exports, and writing one again as it was."""

from pathlib import Path

from queueloop.builtin.books.export_log import save, stored_exports
from queueloop.builtin.books.handover import ExportRecord, handed_over
from queueloop.builtin.books.stored_books import open_batch
from queueloop.builtin.books.xero import write_bills, write_changes
from queueloop.errors import NotFound
from queueloop.export.out_folder import output_folder
from queueloop.tracker.session import Session


def list_exports(session: Session, batch: str) -> list[ExportRecord]:
    """Number 0 stands for all that an earlier release exported, and was never written in this form."""
    return [record for record in stored_exports(open_batch(session, batch)) if record.number]


def write_again(session: Session, batch: str, number: int, out: Path) -> list[Path]:
    stored = open_batch(session, batch)
    records = [record for record in stored_exports(stored) if record.number <= number]
    if not (number and records and records[-1].number == number):
        raise NotFound(f"{batch} has no export {number}. `queueloop exports {batch}` lists them.")
    record, bills = records[-1], handed_over(records)
    folder = output_folder(session, batch, out)
    folder.check([out / "bills.csv", out / "changes.csv"] if out.is_dir() else [])
    with folder.guarding():
        files = [
            write_bills(out, (bills[bill] for bill in record.written if not bills[bill].is_deleted)),
            write_changes(out / "changes.csv", record.changes),
        ]
    save(stored, record.model_copy(update={"is_finished": True}))
    return files
