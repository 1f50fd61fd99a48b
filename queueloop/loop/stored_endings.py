"""The stored form of an item's ending, and of what one attempt leaves to the next."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from pydantic import TypeAdapter

from queueloop.core.job_api import Answer
from queueloop.core.results import Incomplete
from queueloop.core.stored_questions import questions_in, stored_form
from queueloop.core.verdict import Candidate, Verdict
from queueloop.loop import open_questions
from queueloop.loop.task import Completed, EarlierAttempts, Failed, NeedsReview, Stopped

CARRIED = TypeAdapter(EarlierAttempts)
ANSWERS = TypeAdapter(list[Answer])


def answers_in(fields: Mapping[str, str]) -> list[Answer]:
    return ANSWERS.validate_json(fields.get("answers", "[]"))


def outcome_of(
    ending: Completed | NeedsReview | Failed | Stopped, incomplete: Sequence[Incomplete]
) -> dict[str, Any]:
    outcome: dict[str, Any] = {"incomplete": [asdict(entry) for entry in incomplete]} if incomplete else {}
    if isinstance(ending, Failed):
        return outcome | {"error": asdict(ending.failure)}
    if isinstance(ending, NeedsReview):
        outcome |= stored_form(open_questions.of_review(ending))
    if best := ending.candidate:
        outcome |= {"result": best.verdict.result, "author": best.author, "confidence": best.confidence}
        if best.submitted != best.verdict.result:
            outcome["submitted"] = best.submitted
        outcome |= {name: kept for name in ("doubts", "accepted") if (kept := getattr(best, name))}
    return outcome


def ending_in(outcome: Mapping[str, Any]) -> Completed | NeedsReview:
    """Of an outcome that has a result."""
    candidate = candidate_in(outcome)
    assert candidate
    if not (asked := questions_in(outcome)):
        return Completed(candidate)
    return NeedsReview(asked[0], replace(candidate, verdict=replace(candidate.verdict, questions=asked)))


def candidate_in(outcome: Mapping[str, Any] | None) -> Candidate | None:
    if not outcome or "result" not in outcome:
        return None
    result = outcome["result"]
    doubts, accepted = (tuple(outcome.get(name, ())) for name in ("doubts", "accepted"))
    submitted = outcome.get("submitted", result)
    return Candidate(Verdict(result), outcome["author"], submitted, outcome["confidence"], doubts, accepted)
