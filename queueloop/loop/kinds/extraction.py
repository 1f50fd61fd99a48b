"""Research by the local model, which cannot copy a quotation. Code finds one for its answer."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, Literal

from pydantic import BaseModel, Field, create_model

from queueloop.core.formatting import shortened
from queueloop.loop.kinds.research_state import DroppedClaim, VerifiedClaim
from queueloop.tools.search.index import SearchIndex
from queueloop.tools.search.passages import Passage, sentences
from queueloop.tools.search.quotations import normalize_text, unsupported_terms

PASSAGES = 3  # in a round
_LONGEST_QUOTE = 3  # sentences
_MIN_WORD_SHARE = 0.5  # of the words that an answer adds to its question
_MIN_SHARE_OF_BEST = 0.5


class ShortAnswer(BaseModel):
    question: str
    answer: str = Field(max_length=200)


@lru_cache(maxsize=256)
def answer_form(question: str) -> type[ShortAnswer]:
    """Made to repeat the question just before its answer, the model is right far more often."""
    asked: Any = Literal[shortened(" ".join(question.split()), 300)]
    return create_model("ShortAnswer", __base__=ShortAnswer, question=(asked, ...))


def worth_reading(index: SearchIndex, question: str, passages: Sequence[Passage]) -> list[Passage]:
    """Blocks. The best match first, and none that is far behind it: those only mislead the model."""
    fit = {each: index.coverage(question, f"{each.source} {each.title} {each.text}") for each in passages}
    least = _MIN_SHARE_OF_BEST * max(fit.values())
    return sorted((each for each in passages if fit[each] >= least), key=lambda each: -fit[each])


def locate(
    index: SearchIndex, question: str, answer: str, passages: Sequence[Passage]
) -> VerifiedClaim | DroppedClaim:
    """Blocks. The fewest sentences that hold the answer; its `fit` is how much of the question they hold."""
    asked = set(re.findall(r"\w+", normalize_text(question)))
    added = [word for word in re.findall(r"\w+", normalize_text(answer)) if word not in asked]
    words = " ".join(word for word in added if not word.isdigit())  # `unsupported` judges the figures
    figures = {word for word in added if word.isdigit()}
    holders = []
    for length, quote, passage in _quotes(passages):
        held = index.coverage(words, quote)
        if (held >= _MIN_WORD_SHARE or figures) and not unsupported_terms(
            answer, quote, f"{passage.title} {passage.text}", question
        ):
            fit = index.coverage(question, f"{passage.source} {passage.title} {quote}")
            # A year is supported anywhere in the passage, but the quotation should show it.
            shows_figures = figures <= set(re.findall(r"\w+", quote))
            holders.append((held + shows_figures + fit - 0.25 * length, fit, quote, passage))
    if not (added and holders):
        return DroppedClaim(answer, "no sentence that was read says so")
    _, fit, quote, passage = max(holders, key=lambda holder: holder[0])
    return VerifiedClaim(answer, quote, passage.source, passage.page, passage.title, round(fit, 2))


def fits(index: SearchIndex, question: str, passages: Iterable[Passage]) -> list[float]:
    """Blocks. How much of the question each sentence holds, with its document's title."""
    return [
        index.coverage(question, f"{passage.source} {passage.title} {sentence}")
        for passage in passages
        for sentence in sentences(passage.text)
    ]


def _quotes(passages: Sequence[Passage]) -> Iterator[tuple[int, str, Passage]]:
    for passage in passages:
        own = sentences(passage.text)
        for length in range(1, _LONGEST_QUOTE + 1):
            for start in range(len(own) - length + 1):
                yield length, " ".join(own[start : start + length]), passage
