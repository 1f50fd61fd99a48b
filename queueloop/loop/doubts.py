"""Why a result that passes its checks may not complete before a person accepts or corrects it.

A doubt is a sentence. It stays with its result through further questions, and a new result gets its own.
"""

from collections.abc import Iterable
from dataclasses import replace

from queueloop.core.job_api import Answer
from queueloop.core.verdict import CORRECTION, DOUBT, UNCHECKED, Candidate
from queueloop.loop import endings
from queueloop.loop.task import Completed, Ending, NeedsReview, Task

LOCAL_MODEL = "The local model is often wrong, and the job has no checks."


def accepts(answer: Answer) -> bool:
    is_doubt = answer.question.key in (DOUBT, UNCHECKED)
    return is_doubt and answer.text.strip().lower() in (endings.ACCEPT, "yes")


def added(candidate: Candidate, doubts: Iterable[str]) -> Candidate:
    if not (new := [doubt for doubt in doubts if doubt not in candidate.accepted]):
        return candidate
    return replace(candidate, doubts=tuple(dict.fromkeys((*candidate.doubts, *new))))


def added_to(ending: Ending, doubts: Iterable[str]) -> Ending:
    if isinstance(ending, Completed | NeedsReview) and ending.candidate:
        return replace(ending, candidate=added(ending.candidate, doubts))
    return ending


def after_answer(reviewed: Candidate, answer: Answer) -> Candidate:
    """Accepting or correcting a result settles the doubts that came with it. Another answer does not."""
    if not (accepts(answer) or answer.question.key == CORRECTION):
        return reviewed
    looked_at = [LOCAL_MODEL] if reviewed.author == "local model" else []
    accepted = dict.fromkeys((*reviewed.accepted, *reviewed.doubts, *looked_at))
    return replace(reviewed, doubts=(), accepted=tuple(accepted))


def unread(task: Task) -> list[str]:
    return [f"Part of the source is unread: {task.cut_off}."] if task.cut_off else []


def put_to_review(ending: Ending, task: Task) -> Ending:
    """Every ending passes through here. Its question then opens with its result's doubts."""
    if not isinstance(ending, Completed | NeedsReview):
        return ending
    doubts = unread(task)
    if ending.candidate:
        doubts += [LOCAL_MODEL] if ending.candidate.author == "local model" and not task.has_checks else []
        candidate = added(ending.candidate, doubts)
        ending, doubts = replace(ending, candidate=candidate), list(candidate.doubts)
    if not doubts:
        return ending
    key = UNCHECKED if doubts == [LOCAL_MODEL] else DOUBT
    if isinstance(ending, Completed):
        return endings.doubt(ending.candidate, " ".join(doubts), task.schema.get("properties"), key)
    asked = ending.question
    text = " ".join([*(doubt for doubt in doubts if doubt not in asked.text), asked.text])
    return replace(
        ending, question=replace(asked, text=text, key=key if asked.key == UNCHECKED else asked.key)
    )
