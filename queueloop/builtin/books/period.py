"""What one export shows of a batch's books: all of them, a month, or what has not been handed over."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from queueloop.api.books import ExportRequest
from queueloop.builtin.books.bank import Bank
from queueloop.builtin.books.bills import Bill
from queueloop.builtin.books.documents import (
    BookDocument,
    BookingStatus,
    ReviewEntry,
    ReviewReason,
    question_entries,
)
from queueloop.builtin.books.handover import Difference, ExportRecord, handed_over
from queueloop.builtin.books.matching.schema import Match
from queueloop.core.results import Export, Row


@dataclass(frozen=True)
class Period:
    batch: str
    documents: Sequence[BookDocument]  # the batch's own, in the input's order
    difference: Difference
    bank: Bank
    records: Sequence[ExportRecord] = ()  # of the batch's earlier exports
    payment_rows: Sequence[Row] = ()  # of the items that ask about a payment
    request: ExportRequest = ExportRequest()  # noqa: RUF009 (it is frozen)

    def is_in_month(self, day: datetime.date | None) -> bool:
        return not self.request.month or (day is not None and day.isoformat()[:7] == self.request.month)

    def is_of_month(self, document: BookDocument) -> bool:
        """A document that is open and has no date may belong to any month."""
        day = document.values.issue_date
        return self.is_in_month(day) or (day is None and document.status.is_open)

    def holds(self, document: BookDocument) -> bool:
        is_old = document in self.difference.bills and document not in self.difference.new
        return self.is_of_month(document) and not (self.request.only_new and is_old)

    def shown_by(self, export: Export) -> list[BookDocument]:
        """Those for one job's reports. A batch may have several jobs that keep books."""
        ids = {row.id for row in export.rows()}
        return [one for one in self.documents if one.row.id in ids and self.holds(one)]

    def left_out(self, shown: Sequence[BookDocument]) -> dict[str, int]:
        """How many documents the export does not show, and why."""
        others = sum(not self.is_of_month(one) for one in self.documents)
        earlier = len(self.documents) - len(shown) - others if self.request.only_new else 0
        return {
            why: count
            for why, count in (("Of another month", others), ("In an earlier export", earlier))
            if count
        }

    @cached_property
    def bills(self) -> dict[BookDocument, Bill]:
        booked = self.difference.bills
        return {one: booked[one] for one in self.documents if one in booked and self.holds(one)}

    @cached_property
    def late(self) -> list[BookDocument]:
        """Booked and not yet handed over, though their month has been."""
        months = set(self._exported_months())
        return [one for one in self.documents if one in self.difference.new and one.month in months]

    @cached_property
    def undated(self) -> list[BookDocument]:
        """Booked, and in no month's export."""
        new = self.difference.new if self.request.month else ()
        return [one for one in self.documents if one in new and not one.month]

    @cached_property
    def paid(self) -> list[BookDocument]:
        """By the day of payment. A month has those that are dated or were paid in it."""
        paid = (one for one in self.documents if one.status is BookingStatus.BOOKED and not one.unpaid)
        shown = [one for one in paid if self.is_of_month(one) or self.is_in_month(one.paid_on)]
        return sorted(shown, key=lambda one: one.paid_on or one.values.issue_date or datetime.date.min)

    @cached_property
    def unpaid(self) -> list[BookDocument]:
        """By due date. Those of earlier months and exports are owed as well."""
        booked = (one for one in self.documents if one.status is BookingStatus.BOOKED)
        last = self.request.month or "9999"
        owed = [one for one in booked if one.unpaid and (one.month or "") <= last]
        return sorted(owed, key=lambda one: one.values.due_date or one.values.issue_date or datetime.date.min)

    @cached_property
    def without_document(self) -> list[tuple[Match, str]]:
        """Each with the name of its statement."""
        return [
            (missing, statement)
            for match, statement in self.bank.matches_of(self.batch)
            for missing in _without_document(match)
            if self.is_in_month(match.transaction.date)
        ]

    @property
    def has_statements(self) -> bool:
        return bool(self.bank.statements)

    def review_entries(self, documents: Sequence[BookDocument]) -> Iterator[ReviewEntry]:
        """Those of `documents`, and those about the bank and earlier exports."""
        for document in documents:
            yield from document.review_entries()
        for row in self.payment_rows:
            yield from question_entries(row, row.questions)
        for document in self.late:
            message = (
                f"It is dated {document.values.issue_date}, and that month has been exported without it."
            )
            yield ReviewEntry(ReviewReason.LATE, document.row.id, document.row.source, message)
        for stored in self.bank.statements:
            for warning in stored.statement.warnings if stored.batch == self.batch else ():
                yield ReviewEntry(ReviewReason.BALANCE, "", stored.statement.name, warning)

    def _exported_months(self) -> Iterator[str]:
        """An export that names no month closes those of its bills that had ended by then."""
        handed = handed_over(self.records)
        for record in self.records:
            now = datetime.date.fromtimestamp(record.time).isoformat()[:7]
            months = (handed[bill].month for bill in record.written)
            yield from [record.month] if record.month else (month for month in months if month < now)


def _without_document(match: Match) -> list[Match]:
    reason = "It is part of a collective payment, and no document fits it."
    parts = [Match(match.id, part, "no_document", reason) for part in match.undocumented]
    return [match] if match.status == "no_document" else parts
