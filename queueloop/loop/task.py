"""What an attempt is given, and the ways in which it can end."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from queueloop.core.job_api import Answer, Question
from queueloop.core.limits import Limits
from queueloop.core.results import Failure
from queueloop.core.verdict import Candidate
from queueloop.models.settings import NO_SETTINGS, ModelSettings

ModelKind = Literal["none", "local", "named"]


@dataclass(frozen=True)
class EarlierAttempts:
    """What an item's earlier attempts leave to the next."""

    errors: list[tuple[int, list[str]]] = field(default_factory=list)  # by attempt
    best: Candidate | None = None
    repeated: list[str] = field(default_factory=list)  # digests of answers that this model gave twice


@dataclass(frozen=True)
class Task:
    identity: str  # of the item within its batch; idempotency keys follow from it
    fingerprint: str  # of the job and model
    instructions: str
    text: str
    schema: dict[str, Any]  # of what the model may submit
    limits: Limits
    model: ModelKind
    attempt: int  # counted over the item's life
    is_last_attempt: bool
    has_checks: bool = False  # the job's own, or those of the job whose sub-task this is
    has_fallback: bool = False  # the next attempt gets another model
    cut_off: str | None = None
    answers: list[Answer] = field(default_factory=list)
    carried: EarlierAttempts = field(default_factory=EarlierAttempts)
    reviewed: Candidate | None = None  # the result that the latest answer is about
    lists_tools: bool = True  # else the local model is only decoded under the schema, and not shown it
    goal: str = ""  # of a sub-task
    briefing: str = ""  # a stage's own words; like the goal, they follow the item and are never shortened
    model_settings: ModelSettings = NO_SETTINGS
    wants_confidence: bool = False  # every result must state one, not only a doubtful result
    may_rebut: bool = False  # it revises a result, and can answer objections beside it


@dataclass(frozen=True)
class Completed:
    candidate: Candidate


@dataclass(frozen=True)
class NeedsReview:
    """`question` comes first in the review, which also shows the others of the candidate's verdict."""

    question: Question
    candidate: Candidate | None


@dataclass(frozen=True)
class Failed:
    failure: Failure


@dataclass(frozen=True)
class TryAgain:
    carried: EarlierAttempts
    after_outage: bool = False


@dataclass(frozen=True)
class Waiting:
    """The attempt goes on when these sub-tasks have ended."""

    tasks: Sequence[str]


@dataclass(frozen=True)
class Stopped:
    """The attempt goes on when the batch's ceiling is raised. Until then the item shows this result."""

    candidate: Candidate | None


Ending = Completed | NeedsReview | Failed | TryAgain | Waiting | Stopped
