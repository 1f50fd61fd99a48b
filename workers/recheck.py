"""Judging a result again without a model: a row's unseen columns have changed, or the job's memory has."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from queueloop.core.stored_questions import questions_in
from queueloop.core.verdict import DOUBT
from queueloop.loop import stored_endings
from queueloop.loop.interfaces import Code, CodeFailed
from queueloop.loop.open_questions import raised_by
from queueloop.loop.task import Completed, NeedsReview


async def rechecked(outcome: Mapping[str, Any], code: Code) -> Completed | NeedsReview | None:
    """The item's earlier ending, if the job's code still comes to it. Else the loop must run."""
    asked = next(iter(questions_in(outcome)), None)
    if (candidate := stored_endings.candidate_in(outcome)) is None:
        return NeedsReview(asked, None) if asked else None
    try:
        await code.propose()
    except CodeFailed:
        return None
    verdict = await code.judge(candidate.submitted, candidate.author)
    candidate, raised = replace(candidate, verdict=verdict), raised_by(verdict)
    if asked is None:
        return None if verdict.findings or raised else Completed(candidate)
    still_stands = asked.key == DOUBT or any(each.text in asked.text for each in raised)
    return NeedsReview(asked, candidate) if still_stands and verdict.result == outcome["result"] else None
