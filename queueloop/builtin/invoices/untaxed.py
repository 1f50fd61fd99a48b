"""What a document says about why it charges no tax, on all of it or on a part."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import regex

from queueloop.builtin.invoices.layout import Layout
from queueloop.builtin.invoices.lexicon import Phrase, lexicon, load_config, words
from queueloop.builtin.invoices.schema import Untaxed
from queueloop.builtin.invoices.sentences import clause_around, find_sentences

# The more specific first: a supply under the reverse charge is often called exempt as well.
_REASONS: tuple[Untaxed, ...] = ("reverse_charge", "outside_scope", "zero_rated", "exempt")


@dataclass(frozen=True)
class UntaxedNotice:
    reason: Untaxed
    row: int
    is_conditional: bool  # as in "reverse charge may apply"


@functools.lru_cache(maxsize=8)
def find_notices(layout: Layout) -> Sequence[UntaxedNotice]:
    found = []
    for sentence in find_sentences(layout):
        if sentence.cells and any(_reasons(sentence.text)):
            first, last = sentence.cells[0][0], sentence.cells[-1][0]
            # A form has its "No" in the next cell.
            text = " ".join([sentence.text, *(cell.text for cell in layout.right(last)[:1])])
            is_conditional = any(_is_condition(sentence.text, one) for one in _phrases(sentence.text))
            reasons = {*_reasons(sentence.text)} & {*_reasons(text), *_bare_reasons(sentence.text)}
            found += [UntaxedNotice(reason, first.row, is_conditional) for reason in reasons]
    return found


def strongest(reasons: Iterable[Untaxed]) -> Untaxed | None:
    return min(reasons, key=_REASONS.index, default=None)


def reason_in_row(layout: Layout, row: int) -> Untaxed | None:
    """Why the amount in a row bears no tax, given that it bears none."""
    stated = strongest(_reasons_by_row(layout).get(row, ()))
    tags = lexicon("untaxed").tags(layout.row_text(row))
    return stated or ("exempt" if "bare_exempt" in tags else "outside_scope" if "no_supply" in tags else None)


@functools.lru_cache(maxsize=8)
def _reasons_by_row(layout: Layout) -> dict[int, list[Untaxed]]:
    found: dict[int, list[Untaxed]] = {}
    for notice in find_notices(layout):
        found.setdefault(notice.row, []).append(notice.reason)
    return found


def _phrases(text: str) -> Sequence[Phrase]:
    return lexicon("untaxed").find(text)


def _reasons(text: str) -> Iterator[Untaxed]:
    for phrase in _phrases(text):
        yield from (one for one in _REASONS if one in phrase.tags and not _is_denied(text, phrase))
    yield from _bare_reasons(text)
    if regex.search(r"§|\d\d", text):
        yield from (reason for reason, pattern in _citations() if pattern.search(text))


def _bare_reasons(text: str) -> Iterator[Untaxed]:
    for phrase in (phrase for phrase in _phrases(text) if "bare_exempt" in phrase.tags):
        is_about_tax = len(words(text)) == 1 or "tax" in lexicon("amounts").tags(text)
        if is_about_tax and not _is_denied(text, phrase):
            yield "exempt"


@functools.cache
def _citations() -> list[tuple[Untaxed, regex.Pattern[str]]]:
    cited = load_config("vat")["citations"]
    return [(reason, regex.compile(cited[reason], regex.IGNORECASE | regex.VERBOSE)) for reason in _REASONS]


def _is_denied(text: str, reason: Phrase) -> bool:
    """True of "no reverse charge" and "Reverse charge: No", and not of "Reverse charge, no tax is due"."""
    for denial in (phrase for phrase in _phrases(text) if "denial" in phrase.tags):
        if denial.end <= reason.start and not text[denial.end : reason.start].strip(" -"):
            return True
        if denial.start >= reason.end and len(words(text[reason.end : denial.start])) <= 2:
            _, end = clause_around(text, denial.start, denial.end, ())
            is_of_the_tax = "tax" in lexicon("amounts").tags(text[reason.end : denial.start])
            rest = text[denial.end : end]
            is_last = not regex.search(r"\w", rest) or len(words(text[denial.start : denial.end])) > 2
            if is_last and not is_of_the_tax:
                return True
    return False


def _is_condition(text: str, phrase: Phrase) -> bool:
    return "condition" in phrase.tags and text[phrase.start : phrase.end] != "May"  # the month
