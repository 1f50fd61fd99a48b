"""What a comparison finds: each candidate's score, and the rows on which the candidates differ."""

from dataclasses import dataclass
from typing import Any, Literal

from queueloop.core.significance import Interval

Verdict = Literal["right", "wrong", "needs_review", "failed", "unfinished"]


@dataclass(frozen=True)
class FieldScore:
    right: int
    rows: int  # that have a label for the field
    accuracy: float
    interval: Interval


@dataclass(frozen=True)
class AgainstBest:
    """McNemar's exact test, which rests on the rows that only one of the two got right."""

    only_best: int
    only_this: int
    p_value: float
    is_significant: bool


@dataclass(frozen=True)
class CandidateScore:
    """One job with one model. Of a candidate that has unfinished rows, no accuracy is given."""

    name: str
    job: str
    model: str
    batch: str
    rows: int
    right: int
    wrong: int
    needs_review: int
    failed: int
    unfinished: int
    right_in_review: int  # of `needs_review`, those whose best result fits the labels
    accuracy: float | None
    interval: Interval | None  # 95%, Wilson's
    fields: dict[str, FieldScore]  # by label column
    is_best: bool
    against_best: AgainstBest | None
    cost: float | None  # USD that these rows were billed, in all runs; None when the price is unknown
    seconds: float  # that their calls and tools took, added up
    # The mean cost and median time of the ended rows. One that reused a reply counts like those that asked.
    cost_per_row: float | None
    seconds_per_row: float | None
    reused: int  # rows that took the reply to an equal request
    answered: int  # rows that a person has answered or corrected since; they are scored as they were before
    stopped_by: str | None
    stop_message: str | None


@dataclass(frozen=True)
class CandidateAnswer:
    verdict: Verdict
    values: dict[str, Any]  # the result's value for each label column
    missed: list[str]  # the label columns that it does not fit
    item: str | None  # its id in the candidate's batch
    reason: str | None  # the error or the question


@dataclass(frozen=True)
class ComparedRow:
    number: int  # in the table, from 1, not counting the header
    input: dict[str, Any]
    labels: dict[str, Any]  # by column
    answers: dict[str, CandidateAnswer]  # by the candidate's name
