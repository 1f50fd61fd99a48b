"""Running the task loop as one stage of an attempt, for the job's result or for a controller's own form."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from queueloop.core.results import Failure
from queueloop.core.verdict import DOUBT
from queueloop.errors import ItemError
from queueloop.loop import endings, trace
from queueloop.loop.actions import Observation
from queueloop.loop.attempt import Attempt
from queueloop.loop.interfaces import Code, Journal, ModelHandle
from queueloop.loop.kinds.context import LoopContext
from queueloop.loop.kinds.forms import FormCode, OwnTools, schema_of
from queueloop.loop.step import note_step
from queueloop.loop.step_budget import StepBudget, StepNumbers
from queueloop.loop.task import Completed, EarlierAttempts, Ending, Failed, NeedsReview, Task
from queueloop.loop.toolset import Action
from queueloop.runtime.blobs import Blobs
from queueloop.tools.outputs import Output

F = TypeVar("F", bound=BaseModel)
_MODEL_SPECIFIC = ("refused", "too_large", "rejected")
_PERMANENT = (*_MODEL_SPECIFIC, "item_cost")


async def run_without_losing_progress(attempt: Attempt) -> Ending:
    """Returns a permanent error as Failed, so that the controller keeps what earlier stages found."""
    try:
        return await attempt.run()
    except ItemError as error:
        if error.kind not in _PERMANENT:
            raise
        return Failed(Failure(error.kind, error.message))


@dataclass(frozen=True)
class FilledForm(Generic[F]):
    form: F
    observations: list[Observation]
    unread: tuple[str, ...] = ()  # the doubts, if the model was not shown all of its text


@dataclass
class Stages:
    task: Task
    code: Code
    journal: Journal
    blobs: Blobs
    context: LoopContext
    _models: dict[str | None, ModelHandle] = field(default_factory=dict)
    _is_repeating: bool = False  # the model, in the latest form that it was to fill in

    def __post_init__(self) -> None:
        self.numbers = StepNumbers(self.journal, self.task.attempt)
        self.step_budget = StepBudget.of(self.task.limits)

    async def model(self, role: str | None = None) -> ModelHandle:
        if role not in self._models:
            self._models[role] = await self.context.open_model(role)
        return self._models[role]

    def attempt(
        self,
        task: Task,
        title: str | None = None,
        *,
        code: Code | None = None,
        role: str | None = None,
        step_budget: StepBudget | None = None,
        reserved_steps: int = 0,
        shows_item: bool = True,
    ) -> Attempt:
        async def open_model() -> ModelHandle:
            model = await self.model(role)
            return model if shows_item else replace(model, images=())

        steps = step_budget or self.step_budget
        return Attempt(
            task,
            code or self.code,
            self.journal,
            self.blobs,
            open_model,
            self.numbers,
            steps,
            reserved_steps,
            title,
        )

    async def fill(
        self,
        title: str,
        form: type[F],
        task: Task,
        *,
        tools: OwnTools | None = None,
        check: Callable[[F], Sequence[str]] = lambda _: (),
        **how: Any,
    ) -> FilledForm[F] | NeedsReview | Failed:
        """Have the model fill in a form. Without `tools` it gets none, not even the job's."""
        own = replace(
            task,
            schema=schema_of(form),
            limits=task.limits.model_copy(update={"quality": 0}),
            is_last_attempt=True,
            has_fallback=False,
            wants_confidence=False,
            carried=EarlierAttempts(task.carried.errors),
        )
        attempt = self.attempt(own, title, code=FormCode(self.code, own, form, check, tools), **how)
        ending = await run_without_losing_progress(attempt)
        self._is_repeating = attempt.is_repeating
        if isinstance(ending, Failed):
            return ending
        assert isinstance(ending, Completed | NeedsReview)
        if isinstance(ending, NeedsReview) and ending.question.key != DOUBT:
            return NeedsReview(ending.question, None)
        assert ending.candidate
        filled = form.model_validate(ending.candidate.verdict.result)
        return FilledForm(filled, attempt.observations, ending.candidate.doubts)

    def retry_or_give_up(self, failure: Failure) -> Ending:
        """The next attempt, if there is one and it could do better."""
        if failure.kind in _PERMANENT and not (self.task.has_fallback and failure.kind in _MODEL_SPECIFIC):
            return Failed(failure)
        if self._is_repeating and not self.task.has_fallback:
            return endings.give_up(self.task, None, failure)
        return endings.retry_or_give_up(self.task, None, [failure.message], failure)

    def hold_for_review(self, ending: Ending, why: str) -> Ending:
        return endings.hold_for_review(ending, why, self.task.schema.get("properties"))

    def note_code_step(self, title: str, done: Sequence[tuple[Action, Output]]) -> None:
        """A step that plain code took, for the trace."""
        number = self.numbers.for_code()
        seen = [
            Observation(f"{self.task.attempt}.{number}.{index}", action, output)
            for index, (action, output) in enumerate(done, 1)
        ]
        note_step(self.journal, self.task.attempt, number, seen, progress=True, stage=title)

    def note_remarks(self, remarks: Sequence[Mapping[str, Any]]) -> None:
        """What came of the latest step, for the tree: each has a `kind`, and a `text` or an `item`."""
        self.journal.note(trace.remarks_name(self.task.attempt, self.numbers.latest), list(remarks))
