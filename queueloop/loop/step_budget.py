"""How many steps an attempt may take, and the numbers that they get in its journal."""

from dataclasses import dataclass
from typing import NamedTuple

from queueloop.core.limits import Limits
from queueloop.loop.interfaces import Journal
from queueloop.loop.prompt_texts import prompt_text


class StepPosition(NamedTuple):
    """As the model is told: step 4 of 8."""

    step: int
    steps: int


@dataclass
class StepBudget:
    """Steps beyond the first `steps` are granted one at a time, each after a step that made progress."""

    steps: int
    most: int
    used: int = 0
    is_progressing: bool = False
    _wanted: int = 0

    @classmethod
    def of(cls, limits: Limits) -> "StepBudget":
        return cls(limits.steps, limits.max_steps or limits.steps)

    @property
    def limit(self) -> int:
        return max(self.steps, self._wanted if self.is_progressing else 0)

    @property
    def left(self) -> int:
        return self.limit - self.used

    def take(self, reserved_steps: int) -> StepPosition:
        self.used += 1
        return StepPosition(self.used, self.limit - reserved_steps)

    def ask_for(self, steps: int) -> str:
        """Returns what the model is told."""
        self._wanted = min(self.most, self.used + steps)
        return prompt_text(
            "more_steps", limit=max(self.steps, self._wanted), steps=self.steps, most=self.most
        )


@dataclass
class StepNumbers:
    """An attempt's steps share one sequence, whichever stage takes them."""

    journal: Journal
    attempt: int
    latest: int = -1
    _closing: int | None = None

    def for_code(self) -> int:
        """Plain code that goes before any model has step 0."""
        if self._closing:  # a replay could give any other number to another step
            return self._closing
        if self.latest >= 0:
            return self.for_model()
        self.latest = 0
        return 0

    def for_model(self) -> int:
        if self._closing:
            self.latest, self._closing = self._closing, None
            return self.latest
        self.latest = max(self.latest, 0) + 1
        while self._is_closing(self.latest):
            self.latest += 1
        return self.latest

    async def assign_to_closing_call(self) -> None:
        """A ceiling has refused the latest step, so its number goes to the synthesis of the work so far.

        When the ceiling is raised, the replay skips that number and goes on as if it had not stopped. If it
        stops at the same step again, it finds the synthesis in the journal and does not pay twice.
        """
        self._closing = self.latest - self._is_closing(self.latest - 1)
        await self.journal.record(f"closing:{self.attempt}.{self._closing}", True)

    def _is_closing(self, step: int) -> bool:
        return bool(self.journal.get(f"closing:{self.attempt}.{step}"))
