"""Which of a cheap model's results may stand, given a strong model's results for a random sample of the rows.

Rank the rows by confidence. A rate of agreement allows E results that differ. Suppose that we keep the rows
that rank above the sample's disagreement number c + 1. More than E of those can differ only if the sample
holds at most c of the first E + 1 + c disagreements in the ranking. The chance of that is a hypergeometric
tail, whatever the confidence means, and each round's sample is the smallest that brings it under the round's
share of the risk.

Like BARGAIN ("Cut Costs, Not Accuracy", SIGMOD 2026), this tests thresholds from the highest down and counts
the strong model's rows as agreeing. But one sample serves every threshold, so it needs only a few rounds.
"""

import math
from bisect import bisect_left
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fractions import Fraction
from hashlib import blake2b

# For each round: the disagreements that it allows above the threshold, and its share of the risk. The shares
# add up to half of the 5% that is promised, so that the promise also holds for two groups together.
_ROUNDS = ((0, 0.006), (6, 0.008), (17, 0.008), (60, 0.003))


@dataclass(frozen=True)
class Round:
    size: int  # of the sample, with the earlier rounds' rows
    allowed: int  # disagreements


def rounds_for(rows: int, agreement: float) -> list[Round]:
    """For few rows, the first sample is all of them."""
    may_differ = math.floor(rows * (1 - Fraction(str(agreement))))
    return [Round(_sample_size(rows, may_differ, allowed, risk), allowed) for allowed, risk in _ROUNDS]


class Ranking:
    """A group's rows by confidence, and in the order in which they are sampled. Both follow from the seed."""

    def __init__(self, confidences: Mapping[str, float | None], agreement: float, seed: str) -> None:
        def rank(row: str) -> tuple[float, bytes]:
            confidence = confidences[row]
            return math.inf if confidence is None else -confidence, _hash("tie", seed, row)

        self.rows = sorted(confidences, key=rank)  # the most confident first
        self.rounds = rounds_for(len(self.rows), agreement)
        self._drawn = sorted(range(len(self.rows)), key=lambda place: _hash("draw", seed, self.rows[place]))

    def sample(self, number: int) -> list[str]:
        """All rows that are sampled up to this round, counted from 0."""
        return [self.rows[place] for place in self._places(number)]

    def kept(self, number: int, agreeing: Collection[str]) -> int:
        """After this round, the threshold lies under this many rows. `agreeing` are of its sample."""
        cuts = (
            self._above(self._disagreements(earlier, agreeing), self.rounds[earlier].allowed)
            for earlier in range(number + 1)
        )
        kept = max(cuts)
        # The bound would let a few results stand even if the sample gives no reason to believe any of them.
        is_supported = any(place < kept and self.rows[place] in agreeing for place in self._places(number))
        return kept if is_supported else 0

    def is_worth_another_round(self, number: int, agreeing: Collection[str]) -> bool:
        """Whether a larger sample may save more calls than it costs. The bound holds either way."""
        kept, size = self.kept(number, agreeing), self.rounds[number].size
        disagreements = self._disagreements(number, agreeing)
        for later in self.rounds[number + 1 :]:
            expected = (later.allowed + 1) * size / later.size
            # Err on the hopeful side: stopping too soon costs far more than a round too many.
            hoped = self._above(disagreements, int(expected + math.sqrt(expected)))
            if (hoped - kept) * (len(self.rows) - later.size) > (later.size - size) * kept:
                return True
        return False

    def _places(self, number: int) -> list[int]:
        return self._drawn[: self.rounds[number].size]

    def _disagreements(self, number: int, agreeing: Collection[str]) -> list[int]:
        return sorted(place for place in self._places(number) if self.rows[place] not in agreeing)

    def _above(self, disagreements: list[int], allowed: int) -> int:
        return disagreements[allowed] if allowed < len(disagreements) else len(self.rows)


def _sample_size(rows: int, may_differ: int, allowed: int, risk: float) -> int:
    if (marked := may_differ + 1 + allowed) > rows:
        return rows
    return bisect_left(range(rows), True, key=lambda size: _at_most(allowed, size, marked, rows) <= risk)


def _at_most(count: int, size: int, marked: int, rows: int) -> float:
    """The chance that a sample of `size` rows holds at most `count` of the marked ones."""
    possible = range(max(0, size - (rows - marked)), min(count, size) + 1)
    return sum(
        math.exp(_log_comb(marked, found) + _log_comb(rows - marked, size - found) - _log_comb(rows, size))
        for found in possible
    )


def _log_comb(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def _hash(purpose: str, seed: str, row: str) -> bytes:
    return blake2b(f"{purpose} {seed} {row}".encode(), digest_size=8).digest()
