"""The documents, with what is still open of each, by party, amount and date."""

import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from queueloop.builtin.books.matching.schema import Payable
from queueloop.builtin.books.matching.spellings import name_words

UNDATED = 0


@dataclass(eq=False)
class Bill:
    """A document of any kind."""

    document: Payable
    party: str
    day: int  # of issue
    due: int | None
    open: Decimal
    paid: list[tuple[int, Decimal, bool]] = field(default_factory=list)  # day, amount, and whether decided

    @property
    def id(self) -> str:
        return self.document.id

    @property
    def total(self) -> Decimal:
        return self.document.total

    @property
    def is_receipt(self) -> bool:
        return self.document.kind == "receipt"

    @property
    def order(self) -> tuple[int, tuple[str, ...], str]:
        return self.day, self.document.numbers[:1], self.id

    @property
    def label(self) -> str:
        number = (
            self.document.numbers[0] if self.document.numbers else f"of {self.document.issue_date or '?'}"
        )
        return f"{self.document.party} {number}".strip()

    def amounts(self) -> set[Decimal]:
        """Those that a payment of the whole may have."""
        due = [self.document.amount_due.copy_sign(self.total)] if self.document.amount_due else []
        return {self.total, *self.document.other_totals, *due}


def read_bills(documents: Iterable[Payable]) -> dict[str, Bill]:
    """In date order."""
    parties: dict[str, str] = {}
    bills = []
    for document in documents:
        if document.party not in parties:
            parties[document.party] = "".join(name_words(document.party))
        date = document.issue_date or document.due_date
        day = date.toordinal() if date else UNDATED
        due = max(day, document.due_date.toordinal()) if document.due_date else None
        bills.append(Bill(document, parties[document.party] or f"?{document.id}", day, due, document.total))
    return {bill.id: bill for bill in sorted(bills, key=lambda bill: bill.order)}


def by_party_and_amount(bills: Iterable[Bill]) -> dict[tuple[str, Decimal], list[Bill]]:
    found = defaultdict(list)
    for bill in bills:
        for amount in bill.amounts() | {bill.open}:
            found[bill.party, amount].append(bill)
    return found


def open_by_amount(bills: Iterable[Bill]) -> dict[Decimal, list[Bill]]:
    found = defaultdict(list)
    for bill in bills:
        for amount in (bill.amounts() if not bill.paid else {bill.open}) if bill.open else ():
            found[amount].append(bill)
    return found


def around(bills: Sequence[Bill], day: int, before: int, after: int) -> list[Bill]:
    """So many of the bills, which are in date order, on either side of a day. Also some undated ones."""
    at = bisect.bisect_right(bills, day, key=lambda bill: bill.day)
    start = max(0, at - before)
    return [bill for bill in bills[: min(start, 4)] if bill.day == UNDATED] + list(bills[start : at + after])
