"""Which questions one review of an item shows."""

import re
from dataclasses import replace

from queueloop.core.job_api import Question
from queueloop.core.verdict import ACT_FAILED, DOUBT, UNCHECKED, Verdict
from queueloop.loop.task import NeedsReview

_SENTENCE_END = re.compile(r"(?<=[.?!])\s+")


def raised_by(verdict: Verdict) -> list[Question]:
    return [finding.question for finding in verdict.findings if finding.question] + verdict.questions


def of_review(ending: NeedsReview) -> list[Question]:
    """The ending's own question, then the others that the checks have about its result."""
    first = ending.question
    raised = raised_by(ending.candidate.verdict) if ending.candidate else []
    # No check would ask a model's or the engine's question again, so another answer must not pass over it.
    is_from_checks = first.field or first.key or any(_is_same(first, other) for other in raised)
    if not is_from_checks or first.key in (DOUBT, UNCHECKED, ACT_FAILED):
        return [first]
    shown = [first]
    for question in raised:
        same = next((index for index, earlier in enumerate(shown) if _is_same(earlier, question)), None)
        if same is None:
            shown.append(question)
        else:
            shown[same] = _merged(shown[same], question)
    return shown


def _is_same(earlier: Question, later: Question) -> bool:
    """Whether one answer settles both. The earlier may open with its result's doubts."""
    if earlier.field or later.field:
        return earlier.field == later.field
    if earlier.key or later.key:
        return earlier.key == later.key
    return earlier.text.endswith(later.text)


def _merged(earlier: Question, later: Question) -> Question:
    """Both reasons and all options. A closing sentence that they share is said once."""
    text, sentences = earlier.text, _SENTENCE_END.split(later.text)
    if any(sentence not in text for sentence in sentences):
        text = f"{text.removesuffix(sentences[-1]).rstrip()} {later.text}".lstrip()
    options = [*earlier.options, *(option for option in later.options if option not in earlier.options)]
    return replace(earlier, text=text, options=options, key=earlier.key or later.key)
