"""An item as the books show it: its values, whether it counts, how far it is paid, and what to review."""

import datetime
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from typing import Any

from pydantic import ValidationError

from queueloop.builtin.books.vat import VatRow
from queueloop.builtin.invoices.entries import Entry
from queueloop.builtin.invoices.relations import Link
from queueloop.builtin.invoices.schema import Invoice
from queueloop.core.job_api import Question
from queueloop.core.results import OpenQuestion, Row, numbered


class BookingStatus(StrEnum):
    BOOKED = "Booked"
    IN_REVIEW = "In review"
    FAILED = "Failed"
    PENDING = "Pending"
    DUPLICATE = "Duplicate"
    REPLACED = "Replaced"
    RECEIPT = "Receipt of an invoice"
    DISMISSED = "Dismissed"
    NOT_BOOKABLE = "Not bookable"
    NO_TOTAL = "Without a total"

    @property
    def is_open(self) -> bool:
        """Whether it is not yet known what the document will count for."""
        return self in (BookingStatus.IN_REVIEW, BookingStatus.FAILED, BookingStatus.PENDING)


class ReviewReason(StrEnum):
    QUESTION = "Question"
    FAILURE = "Failure"
    LATE = "Late"
    BALANCE = "Balance"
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


def question_entries(row: Row, questions: Iterable[Question | OpenQuestion]) -> Iterator[ReviewEntry]:
    for asked in questions:
        yield ReviewEntry(ReviewReason.QUESTION, row.id, row.source, asked.text, numbered(asked.options))


@dataclass(frozen=True)
class Reading:
    """An item, and what it has read. One that is being checked again has its earlier values."""

    row: Row
    entry: Entry
    has_values: bool = True
    questions: Sequence[Question] = ()
    answered: frozenset[str] = frozenset()  # the fields that a person gave
    follows: Sequence[str] = ()  # the names of the earlier downloads of its document


@dataclass(frozen=True)
class Payment:
    """A bank transaction's part in one document. Both amounts have the sign of the document's total."""

    date: datetime.date
    amount: Decimal
    bank_amount: Decimal
    bank_currency: str | None


@dataclass(eq=False)
class BookDocument:
    reading: Reading
    status: BookingStatus
    values: Invoice  # less what prepayment invoices have booked
    link: Link | None = None
    vat: Sequence[VatRow] = ()
    prepayments: Sequence["BookDocument"] = ()
    members: list["BookDocument"] = field(default_factory=list)  # the documents that it stands for
    payments: list[Payment] = field(default_factory=list)

    @property
    def row(self) -> Row:
        return self.reading.row

    @property
    def entry(self) -> Entry:
        return self.reading.entry

    @property
    def kind(self) -> str | None:
        return self.values.document_type.replace("_", " ") if self.reading.has_values else None

    @property
    def month(self) -> str | None:
        return self.values.issue_date.isoformat()[:7] if self.values.issue_date else None

    @property
    def receipts(self) -> list["BookDocument"]:
        return [member for member in self.members if member.status is BookingStatus.RECEIPT]

    @property
    def unpaid(self) -> Decimal:
        """What neither the bank, a receipt nor the document itself shows as paid."""
        total, due = self.values.total or Decimal(0), self.values.amount_due
        if self.entry.is_receipt:
            return total * 0
        shown = (
            sum(payment.amount for payment in self.payments),
            sum(receipt.entry.total for receipt in self.receipts),
            total - due if due is not None and total > 0 else 0,
        )
        return max(total - max(shown), total * 0) if total > 0 else min(total - shown[0], total * 0)

    @property
    def paid_by(self) -> str:
        """What shows that it is paid."""
        return "the bank" if self.payments else "a receipt" if self.receipts else "the document"

    @property
    def paid_on(self) -> datetime.date | None:
        receipts = [self] if self.entry.is_receipt else self.receipts
        printed = filter(None, (one.values.issue_date for one in receipts))
        return max([one.date for one in self.payments] or printed, default=None)

    @property
    def in_bank(self) -> tuple[str | None, Decimal] | None:
        """What it has cost in the account's currency. None if it was paid in several, or not at all."""
        currencies = {payment.bank_currency for payment in self.payments}
        amount = sum((payment.bank_amount for payment in self.payments), Decimal(0))
        return (currencies.pop(), amount) if len(currencies) == 1 else None

    @property
    def remark(self) -> str | None:
        """How it relates to other documents."""
        if self.link and not self.link.question:
            verb = {"duplicate": "Repeats", "replaced": "Is replaced by", "receipt": "Is the receipt for"}
            return f"{verb[self.link.kind]} {self.link.to.describe(self.entry)}."
        if self.prepayments:
            names = ", ".join(one.entry.describe(self.entry) for one in self.prepayments)
            return f"Its total is {self.entry.total:f}, of which the rest is booked with {names}."
        return None

    def review_entries(self) -> Iterator[ReviewEntry]:
        row, values = self.row, self.values
        if self.status is BookingStatus.IN_REVIEW:
            doubts = [self.link.question] if self.link and self.link.question else []
            yield from question_entries(row, self.reading.questions or doubts)
        if self.status is BookingStatus.FAILED:
            cause = f"{row.error.message} ({row.error.kind})" if row.error else "No cause was recorded."
            yield ReviewEntry(ReviewReason.FAILURE, row.id, row.source, cause)
        for part in row.incomplete:
            yield ReviewEntry(ReviewReason.CUT_OFF, row.id, row.source, part.message)
        if self.status in (BookingStatus.BOOKED, BookingStatus.NO_TOTAL):
            is_unrated = "total" in self.reading.answered and any(
                row.tax and not row.rate for row in self.vat
            )
            needed = {
                "vendor": values.vendor,
                "date": values.issue_date,
                "currency": values.currency,
                "total": values.total,
                "VAT rate": None if is_unrated else "",
            }
            if missing := [name for name, value in needed.items() if value is None]:
                message = f"Not found: {', '.join(missing)}."
                yield ReviewEntry(ReviewReason.MISSING, row.id, row.source, message)
        if (
            self.status in (BookingStatus.BOOKED, BookingStatus.NO_TOTAL)
            or values.document_type == "statement"
        ):
            for note in values.notes:
                yield ReviewEntry(ReviewReason.NOTE, row.id, row.source, note)


def values_of(result: Mapping[str, Any]) -> Invoice:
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
