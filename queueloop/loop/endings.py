"""How an attempt ends, given its best result."""

import json
from collections.abc import Collection, Sequence
from dataclasses import replace

from queueloop.core.formatting import shortened
from queueloop.core.job_api import Question
from queueloop.core.results import Failure
from queueloop.core.verdict import DOUBT, Candidate
from queueloop.loop.open_questions import raised_by
from queueloop.loop.task import Completed, EarlierAttempts, Ending, Failed, NeedsReview, Task, TryAgain

ACCEPT = "accept"
_CARRIED_ATTEMPTS = 3
_CARRIED_ERRORS = 5
_ERROR_LENGTH = 500


def passed(candidate: Candidate, task: Task) -> Ending:
    """For a result with no findings. A stated confidence can only hold it back."""
    if candidate.verdict.questions:
        return NeedsReview(candidate.verdict.questions[0], candidate)
    if candidate.confidence is not None and candidate.confidence < task.limits.quality:
        why = f"The confidence is {candidate.confidence:g}, under the threshold of {task.limits.quality:g}."
        return doubt(candidate, why)
    return Completed(candidate)


def retry_or_give_up(
    task: Task, best: Candidate | None, errors: list[str], failure: Failure, repeated: Sequence[str] = ()
) -> Ending:
    """The next attempt, shown the errors; after the last, a question if there is one to ask."""
    if task.is_last_attempt:
        return give_up(task, best, failure)
    latest = [error[:_ERROR_LENGTH] for error in dict.fromkeys(errors)][-_CARRIED_ERRORS:]
    history = [*task.carried.errors, (task.attempt, latest or [failure.message])][-_CARRIED_ATTEMPTS:]
    return TryAgain(EarlierAttempts(history, best, list(repeated)), after_outage=failure.kind == "provider")


def give_up(task: Task, best: Candidate | None, failure: Failure) -> Ending:
    if best and (questions := raised_by(best.verdict)):
        return NeedsReview(questions[0], best)
    if task.reviewed and task.answers and (asked := task.answers[-1].question).field:
        # An answer that does not work out must not cost the result that the item had.
        text = f"That answer does not pass: {failure.message} What is the right {asked.field}?"
        return NeedsReview(replace(asked, text=text), task.reviewed)
    if best and not best.verdict.findings:
        return doubt(best, "This result passes its checks, but the model did not confirm it.")
    return Failed(failure)


def hold_for_review(ending: Ending, why: str, fields: Collection[str] | None) -> Ending:
    """Sends the result to review with `why`, so that no answer completes it before a person has seen that."""
    if not isinstance(ending, Completed | NeedsReview) or not ending.candidate:
        return ending
    if isinstance(ending, NeedsReview):
        asked = ending.question
        if asked.field or asked.key:
            return replace(ending, question=replace(asked, text=_joined(why, asked.text)))
        if asked not in ending.candidate.verdict.questions:
            return ending  # its answer goes to the model, and the loop runs again
    return doubt(ending.candidate, why, fields)


def doubt(
    candidate: Candidate, why: str, fields: Collection[str] | None = None, key: str = DOUBT
) -> NeedsReview:
    """Asks a person to accept the result. The question shows these `fields` of it, or else all."""
    result = {k: v for k, v in (candidate.verdict.result or {}).items() if fields is None or k in fields}
    simple = {name: value for name, value in result.items() if isinstance(value, str | int | float)}
    shown = f": {shortened(json.dumps(simple or result, ensure_ascii=False), 400)}" if result else ""
    text = _joined(why, f'Is this right{shown}? Answer "{ACCEPT}", or say what to change.')
    return NeedsReview(Question(text, [ACCEPT], key=key), candidate)


def _joined(first: str, second: str) -> str:
    return first + second if first.endswith("\n") else f"{first} {second}"
