"""How a payment's amount fits one document."""

import math
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from queueloop.builtin.books.matching import differences
from queueloop.builtin.books.matching.bills import Bill
from queueloop.builtin.books.matching.payments import Payment
from queueloop.builtin.books.matching.rates import Rates
from queueloop.builtin.books.matching.timing import is_just_after, is_on_the_spot

Kind = Literal["equal", "converted", "discount", "added", "more", "misread", "close", "part"]


@dataclass(frozen=True)
class Fit:
    kind: Kind
    amount: Decimal  # that it settles
    reason: str
    confirms: tuple[Decimal, str | None] | None = None
    cost: float = 0  # as for dates: zero is best


def currencies_agree(one: str | None, other: str | None) -> bool:
    return one is None or other is None or one == other


def stated_amounts(payment: Payment) -> list[tuple[Decimal, str | None]]:
    return [(payment.amount, payment.currency), *payment.originals]


def in_currency_of(payment: Payment, bill: Bill) -> Decimal | None:
    """The payment in the bill's currency, if the bank states it."""
    stated = stated_amounts(payment)
    agreeing = (amount for amount, code in stated if currencies_agree(code, bill.document.currency))
    return next((amount for amount, code in stated if code and code == bill.document.currency), None) or next(
        agreeing, None
    )


def equal_fit(payment: Payment, bill: Bill) -> Fit | None:
    """The payment is the total, an option for it, the amount due, or what is left."""
    document = bill.document
    for amount, currency in stated_amounts(payment):
        if not currencies_agree(currency, document.currency) and currency not in document.other_currencies:
            continue
        if bill.open != bill.total:
            if amount == bill.open:
                return Fit("equal", amount, "the amount is what was left to pay")
        elif (
            amount != bill.total
            and document.amount_due
            and amount == document.amount_due.copy_sign(bill.total)
        ):
            # That may hold arrears, so it says nothing of the total.
            return Fit(
                "equal", bill.total, f"the amount is the one due, though the total is {abs(bill.total)}"
            )
        elif amount == bill.total or amount in document.other_totals:
            was = "" if amount == payment.amount else f" ({currency or ''} {abs(amount)} before conversion)"
            return Fit("equal", amount, f"the amount agrees{was}", (amount, currency))
    return None


def converted_fit(payment: Payment, amount: Decimal, currency: str | None, rates: Rates) -> Fit | None:
    """The payment is plausibly this foreign amount."""
    home = payment.currency or rates.home
    if not currency or not home or currency == home or amount * payment.amount <= 0:
        return None
    if not (expected := rates.expected(currency, home, payment.day)):
        return None
    rate = payment.amount / amount
    off = abs(math.log(float(rate) / expected[0]) / math.log(expected[1]))
    reason = f"{currency} {abs(amount)} at {rate:.4f} is a plausible conversion"
    return Fit("converted", amount, reason, cost=off * 0.6) if off <= 1 else None


def unequal_fit(payment: Payment, bill: Bill, rates: Rates) -> Fit | None:
    """The likeliest reason why a payment of this bill would have another amount."""
    stated, currency = in_currency_of(payment, bill), bill.document.currency
    if bill.open * payment.amount <= 0 or stated == bill.open:
        return None
    # The same figure in another currency is a misread currency, and a stated original rules out any other.
    may_convert = not payment.transaction.foreign_amount and payment.amount != bill.open
    if stated is None:
        return converted_fit(payment, bill.open, currency, rates) if may_convert else None
    fit = _explain(payment, bill, abs(stated), abs(bill.open))
    if (
        payment.currency is None
        and may_convert
        and not payment.originals
        and (not fit or fit.kind != "discount")
    ):
        return converted_fit(payment, bill.open, currency, rates) or fit
    return fit


def _explain(payment: Payment, bill: Bill, paid: Decimal, total: Decimal) -> Fit | None:
    gap = abs(paid - total)
    part = Fit("part", paid.copy_sign(bill.open), f"it pays {paid} of {total}", cost=0.5)
    differs = f"the bank has {paid} for {total}, a difference of {gap}"
    unexplained = part.amount if paid < total else bill.open  # if the total stands, the rest stays open
    # A bank's fee is added to money out, and taken from money in.
    fee = paid - total if payment.amount > 0 else total - paid
    if not bill.is_receipt and (percent := differences.discount(paid, total)):
        return Fit("discount", bill.open, f"a discount of {percent.normalize():f}% was taken")
    if paid < total and not bill.is_receipt and payment.says("discount") and gap <= total / 9:
        return Fit("discount", bill.open, f"a discount of {gap} was taken")
    if (
        paid < total
        and not bill.is_receipt
        and (payment.says("part") or differences.is_usual_part(paid, total))
    ):
        return part
    may_tip = is_on_the_spot(payment, bill) and total < paid <= total * Decimal("1.35")
    if may_tip and (payment.says("tip") or differences.is_percent_tip(paid, total)):
        return Fit("added", bill.open, f"a tip of {gap} was added", cost=0.1)
    if payment.says("fee") and 0 < fee <= max(total / 8, Decimal(15)):
        return Fit("added", bill.open, f"a fee of {gap} is included", cost=0.1)
    if differences.is_rounded(paid, total):
        return Fit("added", bill.open, f"{total} was rounded to {paid}", cost=0.1)
    if differences.is_misread(paid, total):
        return Fit("misread", unexplained, differs, cost=0.2)
    if may_tip and differences.is_round_tip(paid, total):
        return Fit("added", bill.open, f"a tip of {gap} was added", cost=0.2)
    if differences.is_fee(fee, total):
        return Fit("added", bill.open, f"a fee of {gap} is included", cost=0.2)
    if differences.is_close(paid, total):
        return Fit("close", unexplained, differs, cost=0.4)
    if bill.open > 0 and total < paid <= total * Decimal("1.26") and _may_be_tipped(payment, bill):
        return Fit("more", bill.open, f"{gap} more was paid, which may be a tip", cost=0.5)
    return part if paid < total else None


def _may_be_tipped(payment: Payment, bill: Bill) -> bool:
    may_be_card = payment.is_card or (bill.due in (None, bill.day) and not payment.is_transfer)
    return may_be_card and is_just_after(payment, bill.day)
