"""How well a payment's date suits a document, and which of many equal payments pays which equal bill."""

import bisect
import itertools
import statistics
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from queueloop.builtin.books.matching.bills import UNDATED, Bill, around
from queueloop.builtin.books.matching.payments import Payment

Pair = tuple[Payment, Bill]

USUAL = 1.0  # the greatest cost of a date that needs no explaining
POSSIBLE = 3.0
_MAX_SERIES = 200
_NEAREST = 8  # days with bills that are tried on either side of a payment
_ROUNDS = 6
_FEW_DAYS = 5  # that a card or a debit takes to be booked


class _Period(NamedTuple):
    days: float
    slack: int  # days by which weekends and short months move a regular payment


QUARTERLY, _MONTHLY, _WEEKLY = _Period(91.31, 5), _Period(30.44, 5), _Period(7, 1)


def date_cost(payment: Payment, bill: Bill) -> float:
    """Zero on the day that the payment is expected."""
    if bill.day == UNDATED:
        return 0.9
    lag = payment.day - bill.day
    if bill.is_receipt:
        return payment.is_transfer * 0.4 + (-lag * 0.45 if lag < 0 else max(lag * 0.02, (lag - 3) * 0.16))
    if lag < 0:
        return min(max(0.08 - lag * 0.05, -lag * 0.13 - 0.15), 0.9 - lag * 0.045)
    if bill.due is None:
        return min(0.03 * payment.is_card + lag * 0.009, 0.75 + lag * 0.004)
    late = payment.day - bill.due
    if late > 0:
        return 0.25 + late * 0.03 if payment.is_card else min(late * 0.014, 0.6 + late * 0.005)
    return 0.03 + lag * 0.008 if payment.is_card else min(-late * 0.008, 0.04 + lag * 0.006)


def is_just_after(payment: Payment, day: int | None) -> bool:
    return day is not None and -1 <= payment.day - day <= _FEW_DAYS


def is_on_the_spot(payment: Payment, bill: Bill) -> bool:
    """A card statement does not say that it is one, and a restaurant's bill may be called an invoice."""
    may_be_card = payment.is_card or (bill.due == bill.day and not payment.is_transfer)
    return bill.is_receipt or (may_be_card and is_just_after(payment, bill.day))


def pair_by_date(payments: Sequence[Payment], bills: Sequence[Bill]) -> tuple[list[Pair], list[Payment]]:
    """The pairs, and the payments of a series whose bill is missing. Both lists are in date order."""
    pairs, without_bill = _series(payments, bills, _MONTHLY)
    if not pairs and len(payments) > 5:
        pairs, without_bill = _series(payments, bills, _WEEKLY)
    payments, bills = _without(payments, bills, [*pairs, without_bill])
    nearest = _nearest(payments, bills)
    # Where bills come faster than they are paid, the nearest one is not the payment's own.
    queued = list(_oldest_first(payments, bills))
    queued += _nearest(*_without(payments, bills, queued))
    return pairs + _in_date_order(max(nearest, queued, key=len)), without_bill


def _without(
    payments: Sequence[Payment], bills: Sequence[Bill], taken: Iterable[Iterable[Payment | Bill]]
) -> tuple[list[Payment], list[Bill]]:
    gone = set(itertools.chain(*taken))
    return [one for one in payments if one not in gone], [one for one in bills if one not in gone]


def is_recurring(days: int, period: _Period = _MONTHLY) -> bool:
    """Whether so many days are a whole number of periods."""
    count = round(days / period.days)
    return count != 0 and abs(days - count * period.days) <= period.slack


def _series(
    payments: Sequence[Payment], bills: Sequence[Bill], period: _Period
) -> tuple[list[Pair], list[Payment]]:
    """A subscription is paid the same time after each bill, so a gap must not shift the others."""
    if len(payments) > _MAX_SERIES or len(bills) > _MAX_SERIES:
        return [], []
    in_step = (
        [one for one in payments if one is first or is_recurring(one.day - first.day, period)]
        for first in payments[:4]
    )
    regular = max(in_step, key=len)
    if len(regular) < max(2, 0.7 * len(payments)):
        return [], []
    back = round(90 / period.days)
    lags = {
        one.day - bill.day for one in regular[:6] + regular[-2:] for bill in around(bills, one.day, back, 1)
    }
    tried = [list(_at_lag(regular, bills, lag, period)) for lag in sorted(lags) if -15 <= lag <= 100]
    # Weekly bills differ little in their dates, so there it counts for more that all are paid.
    weight = period.days / _MONTHLY.days / (1 if period is _MONTHLY else 4)
    # A card is charged at once, whatever the terms.
    per_day = 0.006 if any(one.is_card for one in regular) else 0

    def worth(pairs: list[Pair]) -> float:
        return sum(
            1 - weight * (date_cost(one, bill) + per_day * abs(one.day - bill.day)) for one, bill in pairs
        )

    best = max(tried, key=worth, default=[])
    if not best or 2 * len(best) < min(len(regular), len(bills)) or max(date_cost(*p) for p in best) > USUAL:
        return [], []
    if len(best) == 1 and not any(is_recurring(bill.day - best[0][1].day, period) for bill in bills):
        return [], []
    lag = statistics.median(payment.day - bill.day for payment, bill in best)
    unpaired, free = _without(regular, bills, best)
    return best, [
        one
        for one in unpaired
        if not any(bill.day == UNDATED or abs(one.day - bill.day - lag) < 0.65 * period.days for bill in free)
    ]


def _at_lag(payments: Sequence[Payment], bills: Sequence[Bill], lag: int, period: _Period) -> Iterator[Pair]:
    waiting = deque(bills)
    for payment in payments:
        while waiting and payment.day - waiting[0].day > lag + period.slack:
            waiting.popleft()
        if waiting and payment.day - waiting[0].day >= lag - period.slack:
            yield payment, waiting.popleft()


def _oldest_first(payments: Sequence[Payment], bills: Sequence[Bill]) -> Iterator[Pair]:
    waiting = deque(bills)
    for payment in payments:
        while waiting and waiting[0].day <= payment.day:
            if date_cost(payment, bill := waiting.popleft()) <= USUAL / 2:
                yield payment, bill
                break


def _nearest(payments: Sequence[Payment], bills: Sequence[Bill]) -> list[Pair]:
    """The best dates first. Those of one day are taken together, which keeps this linear."""
    paid: defaultdict[int, deque[Payment]] = defaultdict(deque)
    issued: defaultdict[tuple[int, int, bool], deque[Bill]] = defaultdict(deque)
    for payment in payments:
        paid[payment.day].append(payment)
    for bill in bills:
        issued[bill.day, bill.due or 0, bill.is_receipt].append(bill)
    pairs: list[Pair] = []
    for _ in range(_ROUNDS):
        keys = sorted(key for key, waiting in issued.items() if waiting)
        costs = [
            (date_cost(waiting[0], issued[key][0]), day, key)
            for day, waiting in paid.items()
            for key in (_keys_near(keys, day) if waiting else ())
        ]
        if not (usual := sorted(cost for cost in costs if cost[0] <= USUAL)):
            break
        for _, day, key in usual:
            while paid[day] and issued[key]:
                pairs.append((paid[day].popleft(), issued[key].popleft()))
    return pairs


def _keys_near(keys: list[tuple[int, int, bool]], day: int) -> set[tuple[int, int, bool]]:
    at = bisect.bisect_left(keys, (day + 1,))
    return {*keys[max(0, at - _NEAREST) : at + 2], *keys[:1]}


def _in_date_order(pairs: list[Pair]) -> list[Pair]:
    """Uncrosses pairs whose dates overlap, unless that makes a date unusual."""
    runs: list[list[Pair]] = []
    end = 0
    for payment, bill in sorted(pairs, key=lambda pair: pair[1].order):
        if not runs or bill.day > end:
            runs.append([])
        runs[-1].append((payment, bill))
        end = max(end, payment.day)
    ordered = []
    for run in runs:
        payments = sorted((payment for payment, _ in run), key=lambda payment: payment.day)
        straight = list(zip(payments, (bill for _, bill in run), strict=True))
        ordered += straight if all(date_cost(*pair) <= USUAL for pair in straight) else run
    return ordered
