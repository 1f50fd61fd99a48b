"""The parts of a page that decide what a status word on it is said of."""

import functools
from dataclasses import dataclass
from enum import IntEnum

import regex

from queueloop.builtin.invoices.amount_roles import PageAmount, has_money, is_item_heading
from queueloop.builtin.invoices.arithmetic import AmountIndex
from queueloop.builtin.invoices.guess import ValueCandidate
from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.lexicon import lexicon, words
from queueloop.builtin.invoices.status_words import is_known, opens_terms, status_lexicon, tags_of, word_tags

_MAX_PAGES = 2  # later pages hold terms and annexes
_LARGE, _STAMP = 1.4, 2.2  # in heights of the usual text
_DECORATED = regex.compile(r"[*#=<>!~-]{2}.*[*#=<>!~-]{2}|\* .* \*|(?:\p{L} ){3,}\p{L}")


class Weight(IntEnum):
    NONE = 0
    POSSIBLE = 1  # worth a question, though an ordinary bill is likelier
    LIKELY = 2
    PLAIN = 3


@dataclass
class StatusPage:
    layout: Layout
    amounts: AmountIndex
    total: PageAmount | None
    titles: list[ValueCandidate[str]]

    @functools.cached_property
    def cells(self) -> list[PageCell]:
        return [cell for cell in self.layout.cells if cell.page <= _MAX_PAGES]

    @functools.cached_property
    def text(self) -> str:
        return " | ".join(cell.text for cell in self.cells)

    @functools.cached_property
    def is_invoice(self) -> bool:
        """Whether it is an invoice or a credit note, and no slip from a till or a card terminal."""
        tags = (status_lexicon("terms").tags(cell.text) for cell in self.cells if not cell.is_sentence)
        return not self.layout.is_till and any(one & {"invoice", "credit_title"} for one in tags)

    @functools.cached_property
    def items(self) -> list[PageAmount]:
        """The amounts of what was bought. A card slip has none."""
        above = (one for one in self.amounts.all if self.total and one.row < self.total.row)
        priced = (one for one in above if one.role is None and has_money([one.cell]))
        return [one for one in priced if not (words(one.label) and is_known(tags_of(one.label)))]

    @functools.cached_property
    def table_top(self) -> int:
        first = self.items[0].row if self.items else len(self.layout.rows)
        headings = (row for row in range(max(first - 6, 0), first) if is_item_heading(self.layout, row))
        return next(headings, first)

    def has_title(self, *kinds: str) -> bool:
        return any(title.value in kinds and title.score >= 4 for title in self.titles)

    def is_below_total(self, cell: PageCell) -> bool:
        return self.total is not None and cell.row > self.total.row

    def is_large(self, cell: PageCell) -> bool:
        return cell.height > _LARGE * self.layout.median_height

    def is_stamp(self, cell: PageCell) -> bool:
        return cell.height > _STAMP * self.layout.median_height and not has_money([cell])

    def is_near_a_card(self, cell: PageCell) -> bool:
        near = (one for one in self.cells if abs(one.row - cell.row) < 6 and not one.is_sentence)
        return any("card" in lexicon("payments").tags(one.text) for one in near)

    def line_before(self, cell: PageCell) -> PageCell | None:
        return next(self.layout.above(cell, within=0.8), None)

    def line_after(self, cell: PageCell) -> PageCell | None:
        return next(self.layout.below(cell, within=0.8), None)

    def paragraph(self, cell: PageCell) -> str:
        """The cell's text with the lines that run into it and on from it."""
        before, after = self.line_before(cell), self.line_after(cell)
        opening = before.text if before and runs_on(before, cell) else ""
        return f"{opening} {cell.text} {after.text if after and runs_on(cell, after) else ''}".strip()


def is_decorated(cell: PageCell) -> bool:
    """Whether it stands between stars or the like, or is letter-spaced."""
    return bool(_DECORATED.fullmatch(cell.text))


def subject_of(cell: PageCell) -> str | None:
    """The subject of a mail or a letter, if this is its line."""
    label, colon, subject = cell.text.partition(":")
    known = lexicon("titles")
    is_subject = colon and known.tags(label) == {"subject"} and not known.unknown_words(label)
    return subject.strip() if is_subject else None


def runs_on(line: PageCell, following: PageCell) -> bool:
    """Whether a sentence goes on from one line to the next."""
    tags = word_tags(line.text)
    if not tags or line.text.endswith((".", "!", "?", "*", ":")) or has_money([line]):
        return False
    if "open" in tags[-1] or opens_terms(following.text):
        return True
    is_unfinished = tags[-1] & {"is", "this", "your", "joining"} or "condition" in tags_of(line.text)
    is_wordy = len(tags) > 2 and not regex.search(r"\d", line.text)
    return (is_wordy and bool(is_unfinished)) or (len(tags) > 2 and following.text[0].islower())
