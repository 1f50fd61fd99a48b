"""Money that comes back: returned debits, and refunds of receipts."""

import bisect
import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from queueloop.builtin.books.matching import fits
from queueloop.builtin.books.matching.bills import Bill, around, by_party_and_amount
from queueloop.builtin.books.matching.by_party import party_evidence
from queueloop.builtin.books.matching.by_reference import quoted_bills
from queueloop.builtin.books.matching.names import Tie
from queueloop.builtin.books.matching.payments import Payment
from queueloop.builtin.books.matching.progress import Outcome, Progress
from queueloop.builtin.books.matching.schema import Allocation
from queueloop.builtin.books.matching.timing import USUAL, date_cost

_RETURN_DAYS = 60  # a SEPA debit can be taken back for eight weeks
_QUICK_DAYS = 10
_REPEAT_DAYS = 21
_REFUND_DAYS = 100
_NEAREST = 30


def find_returns(progress: Progress) -> dict[Payment, Payment]:
    """The return of each payment that came back."""
    documents = by_party_and_amount(progress.bills.values())
    paid: defaultdict[Decimal, list[Payment]] = defaultdict(list)
    for payment in progress.waiting():
        paid[payment.amount].append(payment)
    returns: dict[Payment, Payment] = {}
    for back in progress.waiting():
        notes = (documents.get((party, back.amount), []) for party in back.tied(Tie.BRAND))
        near = (note for each in notes for note in around(each, back.day, 2, 1))
        if back.amount > 0 or any(date_cost(back, note) <= USUAL for note in near):
            continue  # a credit note or a sale explains it
        equal = paid.get(-back.amount, [])
        at = bisect.bisect_right(equal, back.day, key=lambda payment: payment.day)
        earlier = [one for one in equal[max(0, at - _NEAREST) : at][::-1] if one not in returns]
        if original := _original(back, earlier, equal[at : at + _NEAREST]):
            returns[original] = back
    return returns


def set_aside(progress: Progress, returned: Mapping[Payment, Payment]) -> Progress:
    """A payment that came back leaves its bill open for the repeat, so it is matched on copies."""
    for original, back in returned.items():
        progress.outcomes[original] = Outcome("ignored", f"It came back on {back.transaction.date}.")
        progress.outcomes[back] = Outcome(
            "ignored", f"It returns the payment of {original.transaction.date}."
        )
    bills = progress.bills.values() if returned else ()
    return Progress(
        {bill.id: dataclasses.replace(bill, open=bill.total, paid=[]) for bill in bills}, returned
    )


def book_returns(progress: Progress, aside: Progress, returned: Mapping[Payment, Payment]) -> None:
    """Both are matched to the bill, and cancel out."""
    for original, outcome in aside.outcomes.items():
        if made := outcome.allocations:
            back = returned[original]
            undone = tuple(Allocation(one.document, -one.amount, -one.bank_amount) for one in made)
            progress.outcomes[back] = Outcome("matched", progress.outcomes[back].reason, undone)
            reason = f"{outcome.reason} {progress.outcomes[original].reason}"
            progress.outcomes[original] = Outcome("matched", reason, made)


def _original(back: Payment, earlier: Sequence[Payment], later: Sequence[Payment]) -> Payment | None:
    own = [one for one in earlier if _same_payee(one, back)]
    own.sort(key=lambda one: one.cited.keys().isdisjoint(back.cited))
    if not back.says("returned"):
        is_repeated = any(one.day - back.day <= _REPEAT_DAYS and _same_payee(one, back) for one in later)
        is_plain = is_repeated and not back.says("refund") and not back.is_card
        return next((one for one in own if is_plain and back.day - one.day <= _QUICK_DAYS), None)
    recent = [one for one in earlier if back.day - one.day <= _QUICK_DAYS]
    if not own and back.is_nameless and len(recent) == 1:
        return recent[0]
    return next((one for one in own if back.day - one.day <= _RETURN_DAYS), None)


def _same_payee(one: Payment, other: Payment) -> bool:
    if one.account and one.account == other.account:
        return True
    return one.payee == other.payee or not set(one.tied(Tie.BRAND)).isdisjoint(other.tied(Tie.BRAND))


def match_refunds(progress: Progress) -> None:
    """A shop gives no credit note, so its refund is set against the receipt."""
    receipts = by_party_and_amount(bill for bill in progress.bills.values() if bill.is_receipt)
    refunded: defaultdict[Bill, Decimal] = defaultdict(Decimal)
    for payment in progress.waiting():
        for bill, amount in _refunded(progress, payment, receipts) if payment.amount < 0 else ():
            if refunded[bill] - amount <= bill.total:
                refunded[bill] -= amount
                left = bill.open
                progress.allocate(
                    payment, [(bill, amount)], f"{party_evidence(bill)}, and it refunds {bill.label}."
                )
                bill.open = left  # no later payment is due for it
                break


def _refunded(
    progress: Progress, payment: Payment, receipts: dict[tuple[str, Decimal], list[Bill]]
) -> Iterator[tuple[Bill, Decimal]]:
    for bill in quoted_bills(progress, payment):
        if bill.is_receipt and (amount := fits.in_currency_of(payment, bill)):
            yield bill, amount
    for party in payment.likeliest(Tie.BRAND):
        for amount, currency in fits.stated_amounts(payment):
            for bill in around(receipts.get((party, -amount), []), payment.day, _NEAREST, 0)[::-1]:
                if payment.day - bill.day <= _REFUND_DAYS and fits.currencies_agree(
                    currency, bill.document.currency
                ):
                    yield bill, amount
