"""What a foreign amount may plausibly come to in the bank's currency."""

import bisect
import functools
import statistics
from collections import defaultdict
from decimal import Decimal

from queueloop.builtin.books.matching.bank_words import load_config

# The factors by which a true rate may be off.
_STEADY, _VOLATILE, _LEARNED = 1.2, 2.0, 1.06
_NEARBY_DAYS = 45


@functools.cache
def dollar_rates() -> dict[str, float]:
    return {code: rate for rates in load_config("rates").values() for code, rate in rates.items()}


class Rates:
    def __init__(self, home: str | None) -> None:
        self.home = home  # stands in if the bank names no currency
        self._seen: defaultdict[tuple[str, str], list[tuple[int, float]]] = defaultdict(list)

    def learn(self, foreign: str, home: str, day: int, rate: Decimal) -> None:
        bisect.insort(self._seen[foreign, home], (day, float(rate)))

    def expected(self, foreign: str, home: str, day: int) -> tuple[float, float] | None:
        """The rate, and the factor by which it may be off."""
        seen = self._seen.get((foreign, home), [])
        at = bisect.bisect_left(seen, (day, 0))
        if nearby := [rate for on, rate in seen[max(0, at - 3) : at + 3] if abs(on - day) <= _NEARBY_DAYS]:
            return statistics.median(nearby), _LEARNED
        table = dollar_rates()
        if foreign not in table or home not in table:
            return None
        is_volatile = not {foreign, home}.isdisjoint(load_config("rates")["volatile"])
        return table[home] / table[foreign], _VOLATILE if is_volatile else _STEADY
