"""Judging a row's result again, when only columns that no model saw have changed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from queueloop.core.job_api import Question
from queueloop.core.verdict import DOUBT
from queueloop.loop import stored_endings
from queueloop.loop.interfaces import Code, CodeFailed
from queueloop.loop.task import Completed, NeedsReview


async def rechecked(outcome: Mapping[str, Any], code: Code) -> Completed | NeedsReview | None:
    """The item's earlier ending, if the job's code still comes to it. Else the loop must run."""
    asked = Question(**outcome["question"]) if "question" in outcome else None
    if (candidate := stored_endings.candidate_in(outcome)) is None:
        return NeedsReview(asked, None) if asked else None
    try:
        await code.propose()
    except CodeFailed:
        return None
    verdict = await code.judge(candidate.submitted, candidate.author)
    raised = [*(finding.question for finding in verdict.findings), *verdict.questions]
    if asked is None:
        return None if raised else Completed(replace(candidate, verdict=verdict))
    still_stands = asked.key == DOUBT or any(each and each.text in asked.text for each in raised)
    return NeedsReview(asked, candidate) if still_stands and verdict.result == outcome["result"] else None
