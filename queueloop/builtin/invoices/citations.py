"""The sentences and labelled fields in which a page speaks of itself or of other invoices."""

import functools
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import regex

from queueloop.builtin.invoices.amount_roles import has_money, is_item_heading
from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.lexicon import fold
from queueloop.builtin.invoices.link_words import (
    Wording,
    link_lexicon,
    names_an_invoice,
    pattern,
    read_wording,
)
from queueloop.builtin.invoices.sentences import Sentence, find_sentences
from queueloop.builtin.invoices.status_page import subject_of

_CITATION = pattern("invoice (?:bare_reference|original|corrected|replaced|comma)? CITED")
_VALUE = pattern("^ CITED (?:comma? date comma?)? $")
_INVOICE_PREFIX = regex.compile(r"INV(?![a-z])", regex.I)
_MAX_LISTED = 200  # invoices in one column


@dataclass(frozen=True)
class Passage:
    """A sentence, or a label with the value that stands beside or under it."""

    wording: Wording
    cells: tuple[PageCell, ...]

    @property
    def cell(self) -> PageCell:
        return self.cells[0]


def find_passages(layout: Layout, *cues: str) -> list[Passage]:
    return [_passage(layout, sentence) for sentence, tags in _cued(layout) if not tags.isdisjoint(cues)]


@functools.lru_cache(maxsize=8)
def _cued(layout: Layout) -> list[tuple[Sentence, frozenset[str]]]:
    known = link_lexicon("cues")
    return [(one, tags) for one in find_sentences(layout) if one.cells and (tags := known.tags(one.text))]


def _passage(layout: Layout, sentence: Sentence) -> Passage:
    cells = tuple(cell for cell, _ in sentence.cells)
    is_subject = sentence.cells[0][1] == 0 and subject_of(cells[0])
    text = sentence.text.partition(":")[2].strip() if is_subject else sentence.text
    is_open = cells[-1].text.endswith(text[-8:]) and not read_wording(text).has("code", "money", "date")
    if rest := _after_an_abbreviation(sentence):
        return Passage(read_wording(f"{text} {rest}"), cells)
    values = _values(layout, cells[-1]) if is_open else []
    listed = ", ".join(value.text for value in values)
    return Passage(read_wording(f"{text} {listed}".strip()), (*cells, *values))


def _after_an_abbreviation(sentence: Sentence) -> str:
    """The stop of "ref. A-12" is taken for the end of a sentence."""
    cell, start = sentence.cells[-1]
    rest = cell.text[len(sentence.text) - start :].strip()
    is_abbreviated = regex.search(r"\b\p{L}{2,4}\.$", sentence.text)
    return rest if is_abbreviated and read_wording(rest).shape.startswith("code") else ""


def _values(layout: Layout, label: PageCell) -> list[PageCell]:
    """The number beside a label, or those in the column under it."""

    def is_value(cell: PageCell) -> bool:
        return bool(_VALUE.match(read_wording(cell.text).shape))

    beside = [cell for cell in layout.right(label) if cell.text.strip(":#")][:1]
    under = itertools.islice(layout.below(label, within=2), _MAX_LISTED)
    return list(filter(is_value, beside)) or list(itertools.takewhile(is_value, under))


def cited_in(passages: Iterable[Passage]) -> list[str]:
    """The numbers that are called those of invoices."""
    found: list[str] = []
    for wording in (passage.wording for passage in passages):
        for match in _CITATION.finditer(wording.shape):
            first, *others = wording.codes(match)
            if not wording.shape.endswith("other ", 0, match.start()):
                found += [first, *(code for code in others if is_of_a_series(code, first))]
        found += filter(_INVOICE_PREFIX.match, wording.all_codes)
    return list(dict.fromkeys(found))


def passages_on_invoices(layout: Layout) -> Iterator[Passage]:
    return (
        _passage(layout, one) for one in find_sentences(layout) if one.cells and names_an_invoice(one.text)
    )


def invoices_cited(layout: Layout) -> list[str]:
    return cited_in(passages_on_invoices(layout))


def is_of_a_series(one: str, other: str) -> bool:
    """Whether two numbers are written alike, but for a suffix such as that of "042-R"."""
    forms = sorted((regex.sub(r"\d", "0", fold(number)) for number in (one, other)), key=len)
    return forms[1].startswith(forms[0]) and len(forms[1]) - len(forms[0]) <= min(len(forms[0]) - 1, 4)


def without(own: str | None, numbers: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(number for number in numbers if fold(number) != fold(own or "")))


def is_in_the_head(layout: Layout, cell: PageCell) -> bool:
    return cell.page == layout.cells[0].page and cell.row < _end_of_head(layout)


@functools.lru_cache(maxsize=8)
def _end_of_head(layout: Layout) -> int:
    """The first row of the items, or of the sums. An amount due may stand above the title."""
    rows = range(len(layout.rows))
    priced = (
        row for row in rows if row > 3 and has_money([c for c in layout.rows[row] if not c.is_sentence])
    )
    first = next(priced, len(rows))
    return next((row for row in range(first) if is_item_heading(layout, row)), first)


def find_headings(layout: Layout, form: regex.Pattern[str], *cues: str) -> list[tuple[Passage, list[str]]]:
    """The titles and stamps of this form, each with the number that it has."""
    found = []
    for passage in find_passages(layout, *cues):
        cell, match = passage.cell, form.match(passage.wording.shape)
        is_large = cell.height > 1.4 * layout.median_height
        if match and (is_large or is_in_the_head(layout, cell)):
            found.append((passage, passage.wording.codes(match, "own")))
    return found
