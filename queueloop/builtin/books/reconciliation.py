"""Bringing a batch's items in line with its books, so that results, review and filing say what they say."""

from collections.abc import Iterator

from queueloop.api.configure import adjust_batch
from queueloop.builtin.books.bank import Bank
from queueloop.builtin.books.documents import BookDocument
from queueloop.builtin.books.overwritten_files import merge_downloads
from queueloop.builtin.books.payment_items import update_payment_items
from queueloop.builtin.books.payment_questions import NEAR_MISS
from queueloop.builtin.books.stored_books import StoredBooks
from queueloop.builtin.invoices.duplicates import Standing, standing_of
from queueloop.builtin.invoices.entries import ANY_REPEAT, COPY_OF, RECEIPT_OF, REPLACES
from queueloop.ingest.originals import has_input
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

_OWN_QUESTIONS = (COPY_OF, REPLACES, RECEIPT_OF, ANY_REPEAT, NEAR_MISS)


def reconcile(session: Session, batch: str) -> bool:
    """Has a worker judge again each item that the books disagree with. True if there was any."""
    books = StoredBooks(session, batch)
    has_changed = merge_downloads(session, books)
    if not has_changed:
        bank = books.open_bank()
        reopened = [
            session.batches.reopen(
                batch, [record], {"recheck": record.fields["outcome"], "reconciled": standing}
            )
            for record, standing in _disagreeing(books, bank)
            if has_input(session, batch, record)
        ]
        has_changed = update_payment_items(session, books.own, bank) or any(reopened)
    if has_changed:
        adjust_batch(session, batch)
    return has_changed


def _disagreeing(books: StoredBooks, bank: Bank) -> Iterator[tuple[ItemRecord, str]]:
    for record, document in zip(books.own.items, books.own_documents, strict=True):
        if record.status in ("completed", "needs_review") and document.reading.has_values:
            standing = _standing(document, bank)
            # An item that has been told this already has code of its own that does not take it up.
            if not _agrees(document, standing) and (told := standing.model_dump_json()) != record.fields.get(
                "reconciled"
            ):
                yield record, told


def _standing(document: BookDocument, bank: Bank) -> Standing:
    if document.link:
        return standing_of(document.link)
    deducted = document.entry.total - (document.values.total or 0) if document.prepayments else None
    return Standing(
        deducted=deducted, question=bank.near_miss(document), from_bank=bank.settled_values(document)
    )


def _agrees(document: BookDocument, standing: Standing) -> bool:
    values = document.entry.values
    asked = [one for one in document.reading.questions if (one.key or "").partition(":")[0] in _OWN_QUESTIONS]
    wanted = standing.question
    return (
        values.duplicate_of == standing.duplicate_of
        and (values.left_out_as or "duplicate") == (standing.left_out_as or "duplicate")
        and values.deducted == standing.deducted
        and set(values.from_bank) == standing.from_bank.keys() - document.reading.answered
        and (any(wanted.text in one.text for one in asked) if wanted else not asked)
    )
