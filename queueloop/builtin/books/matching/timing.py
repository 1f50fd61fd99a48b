"""How well a payment's date suits a document, and which of many equal payments pays which equal bill."""

import bisect
import itertools
import statistics
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

from queueloop.builtin.books.matching.bills import UNDATED, Bill, around
from queueloop.builtin.books.matching.payments import Payment

Pair = tuple[Payment, Bill]

USUAL = 1.0  # the greatest cost of a date that needs no explaining
POSSIBLE = 3.0
_MONTH = 30.44
_SLACK = 5  # days by which weekends and short months move a regular payment
_NEAREST = 8  # days with bills that are tried on either side of a payment
_ROUNDS = 6


def date_cost(payment: Payment, bill: Bill) -> float:
    """Zero on the day that the payment is expected."""
    if bill.day == UNDATED:
        return 0.9
    lag = payment.day - bill.day
    if bill.is_receipt:
        return -lag * 0.45 if lag < 0 else max(lag * 0.02, (lag - 3) * 0.16)
    if lag < 0:
        return min(0.1 - lag * 0.12, 0.9 - lag * 0.045)
    if bill.due is None:
        return min(0.03 * payment.is_card + lag * 0.009, 0.75 + lag * 0.004)
    late = payment.day - bill.due
    if late > 0:
        return min(late * 0.014 + payment.is_card * 0.25, 0.6 + late * 0.005)
    return 0.03 + lag * 0.008 if payment.is_card else min(-late * 0.008, 0.04 + lag * 0.006)


def pair_by_date(payments: Sequence[Payment], bills: Sequence[Bill]) -> tuple[list[Pair], list[Payment]]:
    """The pairs, and the payments of a monthly series whose bill is missing. Both lists are in date order."""
    pairs, without_bill = _monthly(payments, bills)
    taken = {*itertools.chain(*pairs), *without_bill}
    rest = _nearest([one for one in payments if one not in taken], [one for one in bills if one not in taken])
    return pairs + _in_date_order(rest), without_bill


def is_months_apart(days: int) -> bool:
    months = round(days / _MONTH)
    return months != 0 and abs(days - months * _MONTH) <= _SLACK


def _monthly(payments: Sequence[Payment], bills: Sequence[Bill]) -> tuple[list[Pair], list[Payment]]:
    """A subscription is paid the same time after each bill, so a gap must not shift the others."""
    if not 1 < len(payments) <= 150 or len(bills) > 150:
        return [], []
    regular = max(
        (
            [one for one in payments if one is first or is_months_apart(one.day - first.day)]
            for first in payments[:4]
        ),
        key=len,
    )
    if len(regular) < max(2, 0.7 * len(payments)):
        return [], []
    lags = {one.day - bill.day for one in regular[:6] + regular[-2:] for bill in around(bills, one.day, 3, 1)}
    tried = [list(_at_lag(regular, bills, lag)) for lag in sorted(lags) if -15 <= lag <= 100]
    best = max(tried, key=lambda pairs: sum(1 - date_cost(*pair) for pair in pairs), default=[])
    if not best or 2 * len(best) < min(len(regular), len(bills)) or max(date_cost(*p) for p in best) > USUAL:
        return [], []
    if len(best) == 1 and not any(is_months_apart(bill.day - best[0][1].day) for bill in bills):
        return [], []
    lag = statistics.median(payment.day - bill.day for payment, bill in best)
    paired = set(itertools.chain(*best))
    free = [bill.day for bill in bills if bill not in paired]
    return best, [
        one
        for one in regular
        if one not in paired and not any(day == UNDATED or abs(one.day - day - lag) < 20 for day in free)
    ]


def _at_lag(payments: Sequence[Payment], bills: Sequence[Bill], lag: int) -> Iterator[Pair]:
    waiting = deque(bills)
    for payment in payments:
        while waiting and payment.day - waiting[0].day > lag + _SLACK:
            waiting.popleft()
        if waiting and payment.day - waiting[0].day >= lag - _SLACK:
            yield payment, waiting.popleft()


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
