"""A page's sentences, with wrapped lines joined, and their clauses."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex

from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.lexicon import Phrase

# A stop after a day's number or an abbreviation, as in "16. April" or "Nr. 5", ends nothing.
_SENTENCE_END = regex.compile(r"(?<=(?:\p{L}{4}|\d{3}|[.,/]\d\d|\p{Ll}{3}|[)%€])[.!?]) (?=\p{Lu})| ?[|•·] ?")
_CLAUSE_END = regex.compile(r"[,;](?!\d)(?! \d{4}\b)| [-–—/] ")
_LABELLED = regex.compile(r"\p{Lu}[\p{L} .-]{1,25}:")
_MAX_LINES = 8


@dataclass(frozen=True)
class Sentence:
    text: str
    cells: tuple[tuple[PageCell, int], ...]  # each with the place in `text` where it starts, maybe before 0

    def place_of(self, cell: PageCell, position: int) -> int | None:
        """Where a position in a cell's text is in this sentence."""
        places = (start + position for own, start in self.cells if own is cell)
        return next((place for place in places if 0 <= place < len(self.text)), None)


def split_sentences(text: str) -> list[tuple[int, int]]:
    ends = [(0, 0), *(match.span() for match in _SENTENCE_END.finditer(text)), (len(text), len(text))]
    return [(start, end) for (_, start), (end, _) in itertools.pairwise(ends) if start < end]


def clause_around(text: str, start: int, end: int, phrases: Sequence[Phrase]) -> tuple[int, int]:
    """The clause that holds a span. It ends at punctuation, or at a phrase with the tag `joint`."""
    breaks = [match.span() for match in _CLAUSE_END.finditer(text)]
    breaks += [(phrase.start, phrase.end) for phrase in phrases if "joint" in phrase.tags]
    return (
        max((after for _, after in breaks if after <= start), default=0),
        min((before for before, _ in breaks if before >= end), default=len(text)),
    )


# Cached, since due dates, accounts and notices all read them.
@functools.lru_cache(maxsize=8)
def find_sentences(layout: Layout) -> Sequence[Sentence]:
    found: list[Sentence] = []
    taken: set[PageCell] = set()
    for first in (cell for cell in layout.cells if cell not in taken):
        lines = list(itertools.islice(_wrapped_lines(layout, first), _MAX_LINES))
        taken.update(lines)
        text = " ".join(line.text for line in lines)
        starts = list(itertools.accumulate((len(line.text) + 1 for line in lines[:-1]), initial=0))
        for start, end in split_sentences(text):
            placed = zip(lines, starts, strict=True)
            cells = tuple((line, at - start) for line, at in placed if start - len(line.text) < at < end)
            found.append(Sentence(text[start:end], cells))
    return found


def _wrapped_lines(layout: Layout, line: PageCell) -> Iterator[PageCell]:
    yield line
    while len(parts := line.text.split()) > 4 and not line.text.endswith((".", "!", "?")):
        under = next(layout.below(line, within=1), None)
        if under is None or _LABELLED.match(under.text):
            return
        is_unfinished = parts[-1].endswith(",") or (parts[-1].islower() and len(parts[-1]) < 5)
        if not (is_unfinished or len(parts) > 9 or not under.text[:1].isupper()):
            return
        yield (line := under)
