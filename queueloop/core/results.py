"""What a batch gives back: a row for each item, and a summary."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

Status = Literal["pending", "running", "completed", "failed", "needs_review"]


@dataclass(frozen=True)
class Failure:
    kind: str
    message: str


@dataclass(frozen=True)
class Incomplete:
    """Something that a result rests on and that was not whole."""

    kind: Literal["output_truncated", "source_cut_off", "input_shortened"]
    of: str  # a tool's name, "document" or "item"
    message: str


@dataclass(frozen=True)
class OpenQuestion:
    text: str
    options: list[str] = field(default_factory=list)  # the answers that it offers
    field: str | None = None  # of the result, if the answer becomes its value


def numbered(options: Iterable[str]) -> list[str]:
    """Options as they are listed everywhere. An answer may be the number, or the whole entry."""
    return [f"{number}) {option}" for number, option in enumerate(options, 1)]


@dataclass(frozen=True)
class Row:
    id: str
    source: str
    status: Status
    result: dict[str, Any] | None = None
    error: Failure | None = None
    question: str | None = None  # the first of `questions`
    options: list[str] = field(default_factory=list)  # the answers that the question offers
    attempts: int = 0
    steps: int = 0
    cost: float | None = 0.0  # USD; None when the model's price is unknown
    input: dict[str, Any] | None = None  # a table row's own columns
    incomplete: list[Incomplete] = field(default_factory=list)
    parent: str | None = None  # the id of the item that it came out of
    job: str | None = None  # of a child: the name of its job
    ended: float | None = None  # seconds since 1970
    model: str | None = None  # the model that replied last; None when no model was asked
    job_version: str | None = None  # a digest of the job that it ended under
    outdated: bool = False  # it ended under another job or model than the batch has now
    questions: list[OpenQuestion] = field(default_factory=list)  # all that an item in review asks
    answered: bool = False  # a person has answered, accepted or corrected it


@dataclass(frozen=True)
class Escalated:
    """Under --escalate-to: where the rows went, since the batch got its present job, models and rate."""

    agreement: float  # the rate that was asked for
    waiting: int  # for the threshold; they count as pending
    kept: int  # the cheap model's result stands
    sampled: int
    agreed: int  # of those sampled
    under_threshold: int
    failed: int  # the cheap model failed, or its result would have gone to review
    threshold: float | None  # the lowest confidence that the latest threshold lets stand


@dataclass(frozen=True)
class Summary:
    batch: str
    total: int
    completed: int
    failed: int
    needs_review: int
    pending: int
    running: int
    cost: float | None  # USD; None when the model's price is unknown
    tokens: int
    stopped_by: str | None
    stop_message: str | None
    outdated: int
    enqueuing: bool  # a producer has not finished, so `total` may still grow
    held_to: str | None = None  # such as "48 calls a second", while a provider's rate limit holds it back
    reused: int = 0  # replies that were taken from an equal request, and not paid for again
    provider_batches: int = 0  # submitted, and not collected yet
    escalation: Escalated | None = None

    @property
    def left(self) -> int:
        return self.pending + self.running


@dataclass(frozen=True)
class Export:
    """What a job's report functions receive."""

    out: Path
    summary: Summary
    options: Mapping[str, Any]
    rows: Callable[[], Iterator[Row]]  # each call streams the rows again, in the input's order
    books: Any = None  # for the built-in reports of the invoice jobs


@dataclass(frozen=True)
class Digest:
    """What a person is told after a run."""

    subject: str
    text: str
    html: str
