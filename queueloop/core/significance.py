"""How sure a measured accuracy is, and whether two accuracies on the same rows differ by more than chance."""

import math
from statistics import NormalDist
from typing import NamedTuple

SIGNIFICANCE = 0.05
_Z = NormalDist().inv_cdf(1 - SIGNIFICANCE / 2)


class Interval(NamedTuple):
    low: float
    high: float

    def __str__(self) -> str:
        return f"{100 * self.low:.1f}-{self.high:.1%}"


def wilson_interval(right: int, scored: int) -> Interval:
    """The 95% score interval, which unlike the normal one holds for few rows and for shares near 0 or 1."""
    if not scored:
        return Interval(0.0, 1.0)
    centre = (right + _Z**2 / 2) / (scored + _Z**2)
    radius = _Z * math.sqrt(right * (scored - right) / scored + _Z**2 / 4) / (scored + _Z**2)
    return Interval(centre - radius if right else 0.0, centre + radius if right < scored else 1.0)


def mcnemar_p(only_first: int, only_second: int) -> float:
    """The exact, two-sided p-value, from the counts of rows that only one of two candidates got right."""
    rows, fewer = only_first + only_second, min(only_first, only_second)
    if rows - 2 * fewer <= 1:
        return 1.0
    scale = math.lgamma(rows + 1) - rows * math.log(2)
    terms = (scale - math.lgamma(count + 1) - math.lgamma(rows - count + 1) for count in range(fewer + 1))
    return 2 * math.fsum(map(math.exp, terms))
