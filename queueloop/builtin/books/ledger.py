"""The books: what each document counts for, worked out from the live readings and the user's decisions."""

from collections.abc import Callable, Sequence

from queueloop.builtin.books.documents import BookDocument, BookingStatus, Reading
from queueloop.builtin.books.prepayments import deduct_prepayments
from queueloop.builtin.books.vat import vat_rows
from queueloop.builtin.invoices.relations import Link, relate
from queueloop.builtin.invoices.schema import BOOKED_TYPES

_LEFT_OUT = {
    "duplicate": BookingStatus.DUPLICATE,
    "replaced": BookingStatus.REPLACED,
    "receipt": BookingStatus.RECEIPT,
}


def work_out(readings: Sequence[Reading], country_of: Callable[[str], str | None]) -> list[BookDocument]:
    """`readings` are in the order of their arrival. `country_of` gives the country of a batch's firm."""
    relations = relate([one.entry for one in readings if one.has_values and one.row.status != "failed"])
    documents = {}
    for reading in readings:
        entry, link = reading.entry, relations.links.get(reading.entry)
        vat = vat_rows(entry.values, country_of(entry.item.batch))
        documents[entry] = BookDocument(reading, _status(reading, link), entry.values, link, vat)
    for entry, link in relations.links.items():
        if not link.question:
            documents[relations.head(entry)].members.append(documents[entry])
    counted = (one for one in documents.values() if not one.link and one.row.status != "failed")
    deduct_prepayments([one for one in counted if one.values.document_type in BOOKED_TYPES])
    return list(documents.values())


def _status(reading: Reading, link: Link | None) -> BookingStatus:
    row, values = reading.row, reading.entry.values
    if row.status == "failed":
        is_dismissed = row.error and row.error.kind == "dismissed"
        return BookingStatus.DISMISSED if is_dismissed else BookingStatus.FAILED
    if link and not link.question:
        return _LEFT_OUT[link.kind]
    if row.status in ("pending", "running"):
        return BookingStatus.PENDING
    if link or row.status == "needs_review":
        return BookingStatus.IN_REVIEW
    if values.document_type not in BOOKED_TYPES:
        return BookingStatus.NOT_BOOKABLE
    return BookingStatus.NO_TOTAL if values.total is None else BookingStatus.BOOKED
