"""Carries out what a person has said of a transaction."""

from collections.abc import Sequence
from decimal import Decimal

from queueloop.builtin.books.matching import differences, fits
from queueloop.builtin.books.matching.bills import Bill
from queueloop.builtin.books.matching.by_reference import labels
from queueloop.builtin.books.matching.payments import Payment
from queueloop.builtin.books.matching.progress import Progress, shared_out


def allocate_decided(progress: Progress, payment: Payment, bills: Sequence[Bill]) -> None:
    evidence = f"You said that it pays {labels(bills)}"
    if len(bills) == 1 and bills[0].open:
        fit = fits.equal_fit(payment, bills[0]) or fits.unequal_fit(payment, bills[0], progress.rates)
        if fit:
            progress.settle(payment, bills[0], fit, evidence, is_decided=True)
            return
    owed = [bill.open or bill.total for bill in bills]
    total, paid = sum(owed, Decimal(0)), _in_their_currency(progress, payment, bills, owed)
    if paid == total:
        same = [
            bill
            for bill in bills
            if not bill.paid and fits.in_currency_of(payment, bill) == payment.amount == total
        ]
        progress.confirmed |= {bill.id: (bill.total, payment.currency) for bill in same}
    elif total and paid / total < 1 and not differences.discount(abs(paid), abs(total), len(bills)):
        owed = shared_out(paid, owed)
    progress.allocate(payment, list(zip(bills, owed, strict=True)), f"{evidence}.", is_decided=True)


def _in_their_currency(
    progress: Progress, payment: Payment, bills: Sequence[Bill], owed: list[Decimal]
) -> Decimal:
    """If no rate is known, or the one that is implied is plausible, the payment is for the whole."""
    total, currency = sum(owed, Decimal(0)), bills[0].document.currency
    stated = {fits.in_currency_of(payment, bill) for bill in bills}
    if len(stated) == 1 and (amount := next(iter(stated))):
        return amount
    whole = total.copy_sign(payment.amount)
    rate = progress.rates.expected(currency or "", payment.currency or "", payment.day)
    if len(stated) > 1 or not rate or whole == payment.amount:
        return whole
    if fits.converted_fit(payment, whole, currency, progress.rates):
        return whole
    return (payment.amount / Decimal(rate[0])).quantize(differences.CENT)
