"""Taking what prepayment invoices have booked off the final invoice that includes it."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from queueloop.builtin.books.documents import BookDocument
from queueloop.builtin.books.vat import VatRow

_MAX_LOOKED_AT = 24  # of a vendor's prepayments that are still open; the latest


def deduct_prepayments(documents: Sequence[BookDocument]) -> None:
    """`documents` are those that count. An advance that was paid without an invoice stays in the total."""
    by_number: defaultdict[str, list[BookDocument]] = defaultdict(list)
    for document in documents:
        for number in {document.entry.number, *(member.entry.number for member in document.members)}:
            by_number[number].append(document)
    invoices = [one for one in documents if one.entry.total > 0 and not one.entry.is_receipt]
    waiting: defaultdict[str, list[BookDocument]] = defaultdict(list)  # by vendor
    taken: set[BookDocument] = set()
    for document in sorted(invoices, key=_order):
        entry = document.entry
        named = (one for number in entry.refers_to for one in by_number[number] if one is not document)
        own = [one for one in dict.fromkeys(named) if one.entry.has_vendor_of(entry) and one.entry.total > 0]
        fitting = (
            [one for one in group if one not in taken and one.entry.has_currency_of(entry)]
            for group in (own, waiting[entry.vendor][-_MAX_LOOKED_AT:])
        )
        if deducted := _deducted(document, *fitting):
            taken.update(deducted)
            _deduct(document, deducted)
        if entry.values.invoice_kind == "prepayment":
            waiting[entry.vendor].append(document)


def _order(document: BookDocument) -> tuple[datetime.date, bool]:
    return document.values.issue_date or datetime.date.max, document.values.invoice_kind != "prepayment"


def _deducted(
    final: BookDocument, named: list[BookDocument], waiting: list[BookDocument]
) -> list[BookDocument]:
    """Those that it names, or else those that add up to what it says was paid before."""
    total, prepaid, due = final.entry.total, final.values.prepaid, final.values.amount_due
    if named and prepaid and _sum(named) <= min(prepaid, total):
        return named
    # An invoice that is paid in full is no sign of a prepayment, unless it names one.
    amounts = {prepaid, None if due is None else total - due} - {None, 0, None if named else total}
    if final.values.invoice_kind == "prepayment" and not named:
        amounts &= {prepaid}
    order = final.values.order_number
    of_order = [one for one in waiting if order and one.values.order_number == order]
    groups = (
        named,
        *([one] for one in of_order),
        of_order,
        *([one] for one in waiting),
        *(waiting[start:] for start in range(len(waiting))),
    )
    found = next((group for group in groups if group and _sum(group) in amounts), [])
    is_paid_ahead = (prepaid == total or due == 0) and final.values.invoice_kind != "prepayment"
    return found or next(([one] for one in waiting if is_paid_ahead and _sum([one]) == total), [])


def _sum(documents: Sequence[BookDocument]) -> Decimal:
    return sum((document.values.total or Decimal(0) for document in documents), Decimal(0))


def _deduct(final: BookDocument, prepayments: list[BookDocument]) -> None:
    rows = {(row.treatment, row.rate): row for row in final.vat}
    for paid in (row for prepayment in prepayments for row in prepayment.vat):
        row = rows.get((paid.treatment, paid.rate)) or VatRow(
            paid.treatment, paid.rate, Decimal(0), Decimal(0)
        )
        rows[paid.treatment, paid.rate] = replace(
            row,
            net=row.net - paid.net,
            tax=row.tax - paid.tax,
            foreign_tax=row.foreign_tax - paid.foreign_tax,
        )
    final.prepayments = prepayments
    final.vat = [row for row in rows.values() if row.net or row.tax] or list(rows.values())[:1]
    total = final.entry.total - _sum(prepayments)
    tax = None if final.values.tax is None else sum(row.tax + row.foreign_tax for row in final.vat)
    net = None if tax is None else total - tax
    final.values = final.values.model_copy(update={"total": total, "net": net, "tax": tax})
