"""Ranked candidates for a field's value."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from queueloop.builtin.invoices.layout import PageCell

T = TypeVar("T")

_WORTH_OFFERING = 0.005  # probability


@dataclass(frozen=True)
class ValueCandidate(Generic[T]):
    value: T
    score: float
    cell: PageCell | None = None


@dataclass(frozen=True)
class Mention(Generic[T]):
    """A place where a field's value may stand. Without a value, it is the case that none does."""

    value: T | None
    cell: PageCell | None
    features: frozenset[str]


@dataclass(frozen=True)
class Guess(Generic[T]):
    candidates: tuple[ValueCandidate[T], ...] = ()  # best first, each value once
    sure: bool = False
    # Only for the fields that `ranking` weighs, whose scores are probabilities:
    probability: float = 0.0  # that the first candidate is right
    is_absent: bool = False  # sure that the page prints no such value
    mentions: tuple[Mention[T], ...] = ()  # best first

    @property
    def value(self) -> T | None:
        return self.candidates[0].value if self.candidates else None

    @property
    def cell(self) -> PageCell | None:
        return self.candidates[0].cell if self.candidates else None

    @property
    def values(self) -> list[T]:
        return [candidate.value for candidate in self.candidates]

    @property
    def is_likely_absent(self) -> bool:
        """Whether it is likelier that no candidate is right than that the first is."""
        return 1 - sum(one.score for one in self.candidates) > self.probability

    @property
    def options(self) -> list[str]:
        """The few values that are worth offering to a person or a model."""
        likely = (one for one in self.candidates[1:4] if not self.mentions or one.score >= _WORTH_OFFERING)
        return [str(one.value) for one in (*self.candidates[:1], *likely)]


def rank(candidates: Iterable[ValueCandidate[T]], *, min_score: float, margin: float) -> Guess[T]:
    """Sure when the best has `min_score` and beats the next by `margin`. Ties go to the earliest."""
    best: dict[T, ValueCandidate[T]] = {}
    for candidate in sorted(candidates, key=lambda candidate: -candidate.score):
        best.setdefault(candidate.value, candidate)
    ranked = tuple(best.values())
    if not ranked:
        return Guess()
    runner_up = ranked[1].score if len(ranked) > 1 else float("-inf")
    return Guess(ranked, ranked[0].score >= min_score and ranked[0].score - runner_up >= margin)


def certain(value: T, cell: PageCell | None = None) -> Guess[T]:
    return Guess((ValueCandidate(value, 1, cell),), sure=True, probability=1)
