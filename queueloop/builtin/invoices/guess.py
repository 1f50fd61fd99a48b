"""Ranked candidates for a field's value."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from queueloop.builtin.invoices.layout import PageCell

T = TypeVar("T")


@dataclass(frozen=True)
class ValueCandidate(Generic[T]):
    value: T
    score: float
    cell: PageCell | None = None


@dataclass(frozen=True)
class Guess(Generic[T]):
    candidates: tuple[ValueCandidate[T], ...] = ()  # best first, each value once
    sure: bool = False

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
    def options(self) -> list[str]:
        """The few values that are worth offering to a person or a model."""
        return [str(value) for value in self.values[:4]]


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
    return Guess((ValueCandidate(value, 0, cell),), sure=True)
