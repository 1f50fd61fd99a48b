"""Finds the party behind a bank's name whose payments fit that party's documents time and again."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal

from queueloop.builtin.books.matching import differences, fits
from queueloop.builtin.books.matching.bills import Bill, around, open_by_amount
from queueloop.builtin.books.matching.names import Tie
from queueloop.builtin.books.matching.payments import Payment
from queueloop.builtin.books.matching.progress import Progress
from queueloop.builtin.books.matching.timing import is_just_after

_TIMES = 3  # different amounts that must fit; one fewer if the names are alike
_NEAREST = 6


def recurring_payees(progress: Progress) -> Iterator[tuple[Payment, Bill]]:
    """One such pair for each name. Most of the payments to it must fit, as a few among many may be chance."""
    by_amount = open_by_amount(progress.bills.values())
    unknown = [one for one in progress.waiting() if not one.is_nameless and not one.tied()]
    counts = Counter(payment.payee for payment in unknown)
    fitting: defaultdict[tuple[str, str], dict[Decimal, tuple[Payment, Bill]]] = defaultdict(dict)
    for payment in unknown:
        if differences.is_common(payment.amount):
            continue
        for bill in around(by_amount.get(payment.amount, []), payment.day, _NEAREST, 1):
            is_timely = is_just_after(payment, bill.day) or is_just_after(payment, bill.due)
            if is_timely and fits.equal_fit(payment, bill):
                fitting[payment.payee, bill.party][payment.amount] = payment, bill
    for (payee, party), pairs in fitting.items():
        payment, bill = next(iter(pairs.values()))
        has_namesake = any(other != party for other in payment.tied(Tie.BRAND))
        if not has_namesake and len(pairs) >= max(_TIMES - (party in payment.parties), counts[payee] / 2):
            yield payment, bill
