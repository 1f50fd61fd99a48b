"""Judging a result again without a model, after a change of unseen columns, memory or the books."""

from dataclasses import replace

from queueloop.core.job_api import Question
from queueloop.core.stored_questions import questions_in
from queueloop.core.verdict import ACT_FAILED, DOUBT, UNCHECKED, Candidate, Verdict
from queueloop.loop import stored_endings
from queueloop.loop.interfaces import Code, CodeFailed
from queueloop.loop.open_questions import raised_by
from queueloop.loop.task import Completed, NeedsReview
from queueloop.tracker.records import ItemRecord


async def rechecked(record: ItemRecord, code: Code) -> Completed | NeedsReview | None:
    """The item's earlier ending, if the job's code still comes to it. Else the loop must run."""
    outcome = record.json("recheck")
    asked = next(iter(questions_in(outcome)), None)
    if (candidate := stored_endings.candidate_in(outcome)) is None:
        return NeedsReview(asked, None) if asked else None
    try:
        await code.propose()
    except CodeFailed:
        return None
    verdict = await code.judge(candidate.submitted, candidate.author)
    candidate, raised = replace(candidate, verdict=verdict), raised_by(verdict)
    if "reconciled" in record.fields and verdict.result is not None:
        return _as_reconciled(candidate, asked)
    if asked is None:
        return None if verdict.findings or raised else Completed(candidate)
    still_stands = asked.key == DOUBT or any(each.text in asked.text for each in raised)
    return NeedsReview(asked, candidate) if still_stands and verdict.result == outcome["result"] else None


def _as_reconciled(candidate: Candidate, asked: Question | None) -> Completed | NeedsReview | None:
    """The books have changed, not the document, so the checks' questions go to the user and no model."""
    is_not_from_checks = asked and (
        asked.key in (DOUBT, UNCHECKED, ACT_FAILED) or not (asked.key or asked.field)
    )
    if first := asked if is_not_from_checks else next(iter(raised_by(candidate.verdict)), None):
        return NeedsReview(first, candidate)
    return None if candidate.verdict.findings or candidate.doubts else Completed(candidate)


def given_ending(record: ItemRecord) -> Completed | NeedsReview:
    """Of an item that the books have added, such as a payment in doubt. There is nothing to read."""
    result, question = record.json("given_result"), (record.json("reconciled") or {}).get("question")
    candidate = Candidate(Verdict(result), "proposal", result)
    return NeedsReview(Question(**question), candidate) if question else Completed(candidate)
