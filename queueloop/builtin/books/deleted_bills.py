"""Taking deleted documents out of the record of exports."""

from collections.abc import Collection

from queueloop.builtin.books import export_log
from queueloop.builtin.books.stored_books import StoredBooks, batches_sharing, open_batch
from queueloop.tracker.session import Session


def forget(session: Session, batch: str, items: Collection[str]) -> None:
    """Each bill leaves digests, so that it is neither withdrawn, nor handed over again through a copy."""
    own, names = open_batch(session, batch), {f"{batch}/{item}" for item in items}
    if own.versions.state.number("exported") and not export_log.stored_exports(own):
        books = StoredBooks(session, batch)  # an earlier release's exports show only in the items
        for record in export_log.exports_of(books.own, books.firm_of(batch)):
            export_log.save(own, record)
    stored = [(one, export_log.stored_exports(one)) for one in (own, *batches_sharing(session, own))]
    bills = (bill for _, records in stored for record in records for bill in record.bills)
    numbers = {bill.number for bill in bills if bill.item in names}
    for one, records in stored:
        for record in records:
            kept = {
                "bills": [bill.as_deleted() if bill.item in names else bill for bill in record.bills],
                "changes": [change for change in record.changes if change.number not in numbers],
            }
            if (changed := record.model_copy(update=kept)) != record:
                export_log.save(one, changed)
