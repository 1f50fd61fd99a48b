"""Which of some amounts add up to a payment."""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

SURE_CHANCE, POSSIBLE_CHANCE = 0.02, 0.2  # up to which a set is matched, or asked about
_MAX_FREE = 16  # amounts of which any may be combined; of more, only neighbours and pairs
_MAX_FOUND = 8


class Subset(NamedTuple):
    places: tuple[int, ...]
    chance: float  # roughly how many such sets would add up by accident


def adding_up(amounts: Sequence[Decimal], target: Decimal, least: int = 2) -> list[Subset]:
    """The likeliest first: neighbours in the list, then few rather than many."""
    values, goal = [int(amount * 1000) for amount in amounts], int(target * 1000)
    if len(values) < least or not goal:
        return []
    # Round amounts add up by accident far more often than those with cents.
    step = next(step for step in (50_000, 10_000, 1000, 10, 1) if goal % step == 0)
    count = sum(abs(value) < abs(goal) or value * goal < 0 for value in values)

    def chance(places: tuple[int, ...], tried: int) -> float:
        grain = math.gcd(step, *(values[at] for at in places))
        return tried * grain / abs(goal)

    found = {
        places: chance(places, 2 * count) for places in _neighbours(values, goal) if len(places) >= least
    }
    for places in _any(values, goal) if len(values) <= _MAX_FREE else _pairs(values, goal):
        if len(places) >= least:
            tried = sum(math.comb(count, size) for size in range(1, len(places) + 1))
            found.setdefault(places, chance(places, 2 * count + tried))
    # Of sets that differ only in which of some equal amounts they take, the earliest stands for all.
    distinct: dict[tuple[int, ...], Subset] = {}
    for places in sorted(found, key=lambda places: (found[places], places)):
        distinct.setdefault(tuple(sorted(values[at] for at in places)), Subset(places, found[places]))
    return list(distinct.values())[:_MAX_FOUND]


def _neighbours(values: Sequence[int], goal: int) -> list[tuple[int, ...]]:
    starts: dict[int, int] = {}
    found = []
    for end, total in enumerate(itertools.accumulate(values, initial=0)):
        if total - goal in starts:
            found.append(tuple(range(starts[total - goal], end)))
        starts[total] = end
    return found


def _pairs(values: Sequence[int], goal: int) -> list[tuple[int, ...]]:
    places = {value: at for at, value in reversed(list(enumerate(values)))}
    return [
        (places[goal - value], at) for at, value in enumerate(values) if places.get(goal - value, at) < at
    ]


def _any(values: Sequence[int], goal: int) -> list[tuple[int, ...]]:
    """Meets in the middle."""
    half = len(values) // 2
    first, second = _sums(values, range(half)), _sums(values, range(half, len(values)))
    return [
        one + other for total, ones in first.items() for other in second.get(goal - total, ()) for one in ones
    ]


def _sums(values: Sequence[int], places: range) -> dict[int, list[tuple[int, ...]]]:
    sets: list[tuple[int, tuple[int, ...]]] = [(0, ())]
    for at in places:
        sets += [(total + values[at], (*taken, at)) for total, taken in sets]
    sums: defaultdict[int, list[tuple[int, ...]]] = defaultdict(list)
    for total, taken in sets:
        if len(sums[total]) < 2:
            sums[total].append(taken)
    return sums
