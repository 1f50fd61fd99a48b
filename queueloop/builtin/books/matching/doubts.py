"""Questions about the payments that nothing has matched."""

import itertools
from collections.abc import Iterable

from queueloop.builtin.books.matching import differences, fits
from queueloop.builtin.books.matching.bills import Bill, around, by_party_and_amount, open_by_amount
from queueloop.builtin.books.matching.by_reference import labels, quoted_bills
from queueloop.builtin.books.matching.names import Tie
from queueloop.builtin.books.matching.payments import Payment
from queueloop.builtin.books.matching.progress import Progress
from queueloop.builtin.books.matching.references import Proof
from queueloop.builtin.books.matching.timing import POSSIBLE, USUAL, date_cost, is_recurring

_TWICE_DAYS = 45
_EARLY_DAYS = 5  # by which a payment may come before its bill
_NEAREST = 12


def ask_paid_twice(progress: Progress) -> None:
    equal = by_party_and_amount(progress.bills.values())
    for payment in progress.waiting():
        quoted = [bill for bill in quoted_bills(progress, payment) if bill.total * payment.amount > 0]
        same = [
            bill
            for party in payment.tied()
            for bill in around(equal.get((party, payment.amount), []), payment.day, _NEAREST, 2)
        ]
        paid = [bill for bill in quoted if not bill.open] or _paid_lately(payment, same)[:1]
        if not paid:
            continue
        is_whole = sum(bill.total for bill in paid) == payment.amount
        if is_whole and all(
            is_decided and day >= payment.day for bill in paid for day, _, is_decided in bill.paid
        ):
            # The answer about the second payment must not turn the first into a question.
            progress.allocate(
                payment, [(bill, bill.total) for bill in paid], f"It is the first payment of {labels(paid)}."
            )
            continue
        others = _by_date(payment, (bill for bill in same if bill.open), USUAL)
        reason = f"{labels(paid)} is already paid" + (", and may have been paid twice." if is_whole else ".")
        progress.ask(payment, [*([bill] for bill in others[:3]), paid], reason)


def _paid_lately(payment: Payment, bills: list[Bill]) -> list[Bill]:
    """Equal purchases in a shop are common, and so is a recurring charge whose bill is missing."""
    days = sorted(bill.day for bill in bills)
    gaps = [later - earlier for earlier, later in itertools.pairwise(days)]
    limit = min(gaps) / 2 if gaps else _TWICE_DAYS
    return [
        bill
        for bill in _by_date(payment, bills, POSSIBLE)
        if not bill.open and not bill.is_receipt and bill.day <= payment.day + _EARLY_DAYS
        for day, amount, _ in bill.paid
        if amount == payment.amount
        and abs(payment.day - day) <= limit
        and not is_recurring(payment.day - day)
    ]


def _by_date(payment: Payment, bills: Iterable[Bill], limit: float) -> list[Bill]:
    timely = (bill for bill in bills if date_cost(payment, bill) <= limit)
    return sorted(timely, key=lambda bill: (date_cost(payment, bill), bill.order))


def ask_weak_ties(progress: Progress) -> None:
    """The amount agrees, but the name, the date or the currency does not quite. Or only a number does."""
    equal = by_party_and_amount(bill for bill in progress.bills.values() if bill.open)
    for payment in progress.waiting():
        near = (
            bill
            for party in payment.tied(Tie.SIMILAR)
            for amount, _ in fits.stated_amounts(payment)
            for bill in around(equal.get((party, amount), []), payment.day, _NEAREST, 2)
        )
        bills = [
            bill
            for bill in _by_date(payment, (one for one in near if _may_go_to(payment, one)), POSSIBLE)
            if date_cost(payment, bill) <= USUAL
            or (
                payment.parties[bill.party] is Tie.FIRM
                and len(equal[bill.party, bill.open]) == 1
                and not bill.is_receipt
            )
        ]
        numbered = [progress.bills[one] for one, proof in payment.cited.items() if proof is Proof.STRONG]
        numbered = [bill for bill in _by_date(payment, numbered, POSSIBLE) if bill.open * payment.amount > 0]
        if bills:
            reason = f"The figure is that of {bills[0].label}, but the name, date or currency leaves a doubt."
            progress.ask(payment, ([bill] for bill in bills), reason)
        elif numbered := [
            bill
            for bill in numbered
            if fits.equal_fit(payment, bill)
            or (not payment.tied() and fits.unequal_fit(payment, bill, progress.rates))
        ]:
            reason = f"The reference names {numbered[0].label}, but the payee seems to be someone else."
            progress.ask(payment, ([bill] for bill in numbered), reason)


def ask_equal_amounts(progress: Progress) -> None:
    by_amount = open_by_amount(progress.bills.values())
    for payment in progress.waiting():
        limit = _date_limit(payment)
        near = (
            bill
            for amount, _ in fits.stated_amounts(payment)
            for bill in around(by_amount.get(amount, []), payment.day, _NEAREST, 2)
            if fits.equal_fit(payment, bill) and _may_go_to(payment, bill)
        )
        if bills := _by_date(payment, near, limit):
            reason = f"Only the amount and date point to {bills[0].label}."
            progress.ask(payment, ([bill] for bill in bills), reason)


def _may_go_to(payment: Payment, bill: Bill) -> bool:
    """Not if it plainly goes to another party, unless that may be the same under a longer or shorter name."""
    known = payment.tied()
    if not known or not bill.document.party or bill.party in payment.tied(Tie.BRAND):
        return True
    return any(party in bill.party or bill.party in party for party in known)


def _date_limit(payment: Payment) -> float:
    """The date must be closer if the text points to someone else, or the amount is common."""
    is_common = differences.is_common(payment.amount)
    if payment.tied():
        return -1 if is_common else 0.15
    if payment.is_nameless:
        return USUAL
    return 0.15 if is_common else 0.7
