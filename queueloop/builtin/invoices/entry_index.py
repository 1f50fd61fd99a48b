"""Finding the documents that one refers to, or may be another version or the receipt of."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

from queueloop.builtin.invoices.entries import ANY_REPEAT, Entry

_DAYS_TO_CORRECT = 60
_DAYS_TO_PAY = 31
_BRAND = 4  # letters that two spellings of one vendor's name start with
_REVISION = re.compile(r"(?<=\d)(r|rev|corr|korr|amended|v)\d?$")  # of a folded number


class EntryIndex:
    def __init__(self, entries: Sequence[Entry]) -> None:
        """`entries` are in the order of their arrival."""
        self._rank = {entry: rank for rank, entry in enumerate(entries)}
        self._named = {entry.name: entry for entry in entries}
        self._by_number: defaultdict[str, list[Entry]] = defaultdict(list)
        self._by_replaced: defaultdict[str, list[Entry]] = defaultdict(list)
        self._credits: defaultdict[Decimal, list[Entry]] = defaultdict(list)  # by total
        self._invoices: defaultdict[tuple[str, Decimal, int], list[Entry]] = defaultdict(list)
        self._by_vendor: defaultdict[str, list[Entry]] = defaultdict(list)
        self._by_source: defaultdict[tuple[str, str], list[Entry]] = defaultdict(list)
        for entry in entries:
            self._by_number[entry.number].append(entry)
            self._by_replaced[entry.replaces].append(entry)
            if entry.is_credit:
                self._credits[entry.total].append(entry)
            elif not entry.is_receipt and (day := entry.values.issue_date):
                self._invoices[entry.vendor[:_BRAND], entry.total, day.toordinal()].append(entry)
            self._by_vendor[entry.vendor].append(entry)
            self._by_source[entry.item.batch, entry.item.source].append(entry)

    def named(self, name: str) -> Entry | None:
        return self._named.get(name)

    def numbered(self, number: str, beside: Entry) -> list[Entry]:
        """The other documents of its vendor that have this number."""
        found = self._by_number.get(number, ()) if number else ()
        return [other for other in found if other is not beside and other.has_vendor_of(beside)]

    def is_same_number(self, entry: Entry, other: Entry) -> bool:
        return bool(entry.number) and other.number in (entry.number, _REVISION.sub("", entry.number))

    def is_credited(self, invoice: Entry) -> bool:
        """Whether a credit note cancels it. Leaving it out as well would take its total off twice."""
        credits = self._credits.get(-invoice.total, ()) if invoice.total > 0 else ()
        return any(
            credit.has_vendor_of(invoice)
            and (
                invoice.number in credit.refers_to
                if credit.refers_to
                else (credit.days_after(invoice) or 0) >= 0
            )
            for credit in credits
        )

    def possible_versions(self, entry: Entry) -> Iterator[Entry]:
        """What it may be a corrected issue of, the likeliest first."""
        earlier = [
            *(self.numbered(entry.number, entry) if not entry.is_receipt else ()),
            *(self._by_replaced[entry.replaces] if entry.replaces not in ("", entry.number) else ()),
            *(other for other in self._saved_over(entry) if entry.days_after(other) == 0),
        ]
        found = [other for other in reversed(earlier) if self._is_later(entry, other)]
        if (stem := _REVISION.sub("", entry.number)) != entry.number:
            found += self.numbered(stem, entry)
        if entry.replaces not in ("", entry.number):
            found += self._loosely_numbered(entry)
        elif entry.values.invoice_kind == "corrected" and not self.numbered(entry.replaces, entry):
            found += self._shortly_before(entry)  # it may have been issued again under a new number
        kind = entry.is_credit, entry.is_receipt
        return (
            other
            for other in found
            if (other.is_credit, other.is_receipt) == kind and other.has_vendor_of(entry)
        )

    def paid_by(self, receipt: Entry) -> list[Entry]:
        """The invoices that a receipt names, or shares its number and total with."""
        named = [invoice for number in receipt.refers_to for invoice in self.numbered(number, receipt)]
        alike = (one for one in self.numbered(receipt.number, receipt) if one.total == receipt.total)
        return [
            invoice
            for invoice in (*named, *alike)
            if not (invoice.is_receipt or invoice.is_credit) and invoice.has_currency_of(receipt)
        ]

    def possibly_paid_by(self, receipt: Entry) -> Iterator[Entry]:
        """Invoices of its vendor and total from the days before it, the latest first."""
        if not (day := receipt.values.issue_date):
            return
        for before in range(_DAYS_TO_PAY + 1):
            alike = self._invoices.get((receipt.vendor[:_BRAND], receipt.total, day.toordinal() - before), ())
            yield from (one for one in alike if one.has_vendor_of(receipt) and one.has_currency_of(receipt))

    def _is_later(self, entry: Entry, other: Entry) -> bool:
        """By date, or else by arrival. An earlier release asked by arrival alone, and its answers hold."""
        days = None if entry.decision(ANY_REPEAT) or other.decision(ANY_REPEAT) else entry.days_after(other)
        return (days or self._rank[entry] - self._rank[other]) > 0

    def _saved_over(self, entry: Entry) -> list[Entry]:
        """Files of its name that have no number or time of day to tell them from it."""
        others = self._by_source[entry.item.batch, entry.item.source] if not entry.number else ()
        return [other for other in others if not other.number and other.values.time == entry.values.time]

    def _loosely_numbered(self, entry: Entry) -> list[Entry]:
        """What it says it replaces, if that is written another way, as 42 is for INV-0042."""
        if self.numbered(entry.replaces, entry) or not (digits := _last_digits(entry.replaces)):
            return []
        others = self._by_vendor[entry.vendor]
        return [other for other in others if other is not entry and _last_digits(other.number) == digits]

    def _shortly_before(self, entry: Entry) -> list[Entry]:
        days = {
            other: entry.days_after(other) for other in self._by_vendor[entry.vendor] if other is not entry
        }
        near = {
            other: after
            for other, after in days.items()
            if after is not None and 0 <= after <= _DAYS_TO_CORRECT
        }
        return sorted(near, key=lambda other: (abs(other.total - entry.total), near[other]))


def _last_digits(number: str) -> str:
    return "".join(re.findall(r"\d+", number)[-1:]).lstrip("0")
