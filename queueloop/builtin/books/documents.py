"""Items as the reports show them: their values, booking status and entries for review."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from pydantic import ValidationError

from queueloop.builtin.invoices.schema import Invoice, is_booked
from queueloop.core.results import Export, Row, numbered


class BookingStatus(StrEnum):
    BOOKED = "Booked"
    IN_REVIEW = "In review"
    FAILED = "Failed"
    PENDING = "Pending"
    DUPLICATE = "Duplicate"
    NOT_BOOKABLE = "Not bookable"
    NO_TOTAL = "Without a total"


class ReviewReason(StrEnum):
    QUESTION = "Question"
    FAILURE = "Failure"
    CUT_OFF = "Cut off"
    MISSING = "Missing value"
    NOTE = "Note"


@dataclass(frozen=True)
class ReviewEntry:
    reason: ReviewReason
    item: str
    source: str
    message: str
    options: Sequence[str] = ()


@dataclass(frozen=True)
class BookDocument:
    row: Row
    values: Invoice
    status: BookingStatus

    @property
    def kind(self) -> str | None:
        return self.values.document_type.replace("_", " ") if self.row.result else None

    def review_entries(self) -> Iterator[ReviewEntry]:
        row, values = self.row, self.values
        if self.status is BookingStatus.IN_REVIEW:
            for asked in row.questions:
                yield ReviewEntry(
                    ReviewReason.QUESTION, row.id, row.source, asked.text, numbered(asked.options)
                )
        if self.status is BookingStatus.FAILED:
            cause = f"{row.error.message} ({row.error.kind})" if row.error else "No cause was recorded."
            yield ReviewEntry(ReviewReason.FAILURE, row.id, row.source, cause)
        for part in row.incomplete:
            yield ReviewEntry(ReviewReason.CUT_OFF, row.id, row.source, part.message)
        if self.status in (BookingStatus.BOOKED, BookingStatus.NO_TOTAL):
            needed = {
                "vendor": values.vendor,
                "date": values.issue_date,
                "currency": values.currency,
                "total": values.total,
            }
            if missing := [name for name, value in needed.items() if value is None]:
                message = f"Not found: {', '.join(missing)}."
                yield ReviewEntry(ReviewReason.MISSING, row.id, row.source, message)
            for note in values.notes:
                yield ReviewEntry(ReviewReason.NOTE, row.id, row.source, note)


def book_documents(export: Export) -> Iterator[BookDocument]:
    for row in export.rows():
        values = _parse_result(row.result or {})
        yield BookDocument(row, values, _booking_status(row, values))


def _parse_result(result: Mapping[str, Any]) -> Invoice:
    try:
        values = Invoice.model_validate(result)
    except ValidationError as error:  # the best result of an unfinished item need not be a valid one
        invalid = {problem["loc"][0] for problem in error.errors()}
        values = Invoice.model_validate({name: result[name] for name in result.keys() - invalid})
    values.vendor = values.vendor or values.merchant or None
    values.issue_date = values.issue_date or values.date
    if values.document_type == "credit_note" and values.total and values.total > 0:
        values.net, values.tax, values.total, values.amount_due = (
            amount and -abs(amount) for amount in (values.net, values.tax, values.total, values.amount_due)
        )
    return values


def _booking_status(row: Row, values: Invoice) -> BookingStatus:
    if row.status != "completed":
        unfinished = {"needs_review": BookingStatus.IN_REVIEW, "failed": BookingStatus.FAILED}
        return unfinished.get(row.status, BookingStatus.PENDING)
    result = row.result or {}
    if not is_booked(result):
        return BookingStatus.DUPLICATE if result.get("duplicate_of") else BookingStatus.NOT_BOOKABLE
    return BookingStatus.NO_TOTAL if values.total is None else BookingStatus.BOOKED
