"""Categorising a purchase by keywords and embedding similarity."""

import functools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from queueloop.builtin.embeddings import similarities
from queueloop.builtin.invoices.guess import Guess, ValueCandidate, certain, rank
from queueloop.builtin.invoices.lexicon import Lexicon, fold, load_config, words
from queueloop.core.job_api import Item

_CATCH_ALL = frozenset(
    {"other", "misc", "miscellaneous", "general", "sundry", "sonstiges", "divers", "otros"}
)
_KEYWORD_BONUS = (0, 0.2, 0.28, 0.34)  # by the number of keywords found, on the scale of a cosine
_MIN_SCORE = 0.35
_KEYWORD_BASE = 0.16
_MARGIN = 0.04
# A lower score is enough when the runner-up is far behind.
_LOW_MIN_SCORE = 0.22
_LOW_MIN_SCORE_OF_A_CLOSED_LIST = 0.3
_WIDE_MARGIN = 0.09


def guess_category(categories: Mapping[str, str], texts: Sequence[str], item: Item) -> Guess[str]:
    """The first of `texts` that fits a category decides. If none does, one such as "other" takes it."""
    if len(categories) == 1:
        return certain(next(iter(categories)))
    named = {name: description for name, description in categories.items() if fold(name) not in _CATCH_ALL}
    # Without a catch-all the list may have nothing that fits, and then some category still comes first.
    low_min_score = _LOW_MIN_SCORE if len(named) < len(categories) else _LOW_MIN_SCORE_OF_A_CLOSED_LIST
    unfit: list[ValueCandidate[str]] = []
    for text in texts:
        guess = rank(_scores(named, text, item), min_score=_MIN_SCORE, margin=_MARGIN)
        if guess.candidates and guess.candidates[0].score >= _MIN_SCORE:
            return guess
        if (alone := rank(guess.candidates, min_score=low_min_score, margin=_WIDE_MARGIN)).sure:
            return alone
        unfit = unfit or list(guess.candidates)
    catch_all = [ValueCandidate(name, _MIN_SCORE) for name in categories if name not in named][:1]
    return Guess((*catch_all, *unfit), sure=bool(catch_all))


def has_catch_all(categories: Mapping[str, str]) -> bool:
    return any(fold(name) in _CATCH_ALL for name in categories)


def _scores(categories: Mapping[str, str], text: str, item: Item) -> Iterator[ValueCandidate[str]]:
    found = _keywords(tuple(categories.items())).find(text)
    seen = {(tag, fold(text[phrase.start : phrase.end])) for phrase in found for tag in phrase.tags}
    hits = Counter(tag for tag, _ in seen)
    descriptions = [f"{name}: {description}" for name, description in categories.items()]
    cosines = similarities(" ".join(words(text))[:600], descriptions, item) or [0.0] * len(categories)
    for name, cosine in zip(categories, cosines, strict=True):
        # One keyword must be enough: the embedding model knows only English, and may be unavailable.
        bonus = _KEYWORD_BONUS[min(hits[name], 3)]
        yield ValueCandidate(name, max(cosine, _KEYWORD_BASE) + bonus if hits[name] else cosine)


@functools.lru_cache(maxsize=8)
def _keywords(categories: tuple[tuple[str, str], ...]) -> Lexicon:
    """A category's keywords: those in its description (or else its name) and in categories.yaml."""
    phrases = {}
    for name, description in categories:
        known = load_config("categories")
        by_name, by_description = (
            [known[key] for key in known if _is_kind_of(text, key)] for text in (name, description)
        )
        listed = by_name or by_description
        phrases[name] = _split_list(",".join([description or name, *listed]))
    return Lexicon(phrases)


def _split_list(description: str) -> list[str]:
    return [part.strip() for part in description.replace(" and ", ",").split(",")]


def _is_kind_of(name: str, key: str) -> bool:
    return any(fold(word).startswith(key.removesuffix("s")) for word in words(name))
