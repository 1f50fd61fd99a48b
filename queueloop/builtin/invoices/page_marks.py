"""What one page shows of the document that it belongs to: a title, a number, totals, dates, a page number."""

import datetime
import itertools
from dataclasses import dataclass, replace
from decimal import Decimal

import regex

from queueloop.builtin.invoices.amount_roles import TOTAL_ROLES, decimal_mark, find_amounts, has_money
from queueloop.builtin.invoices.document_numbers import labelled_number
from queueloop.builtin.invoices.document_types import find_titles
from queueloop.builtin.invoices.issue_dates import find_page_dates
from queueloop.builtin.invoices.layout import TIME, Layout, PageCell
from queueloop.builtin.invoices.lexicon import fold, is_prose, lexicon, load_config, words
from queueloop.builtin.invoices.schema import BOOKED_TYPES
from queueloop.core.document import Document, Page

_HEAD_ROWS, _TOP_ROWS = 3, 8
_MIN_TITLE_SCORE = 3
_MAX_SLIP_AMOUNTS = 3  # the sale, a tip, and their sum


@dataclass(frozen=True)
class PageMarks:
    title: str | None  # a type of document
    number: str | None  # folded
    is_invoice_number: bool  # and not that of any document, such as a till's or an annex's
    totals: frozenset[Decimal]  # what is due or was paid
    amounts: frozenset[Decimal]
    is_paid: bool
    dates: frozenset[datetime.date]  # each day that its dates of issue can mean
    all_dates: frozenset[datetime.date]
    times: frozenset[str]  # beside a date
    place: tuple[int, int | None] | None  # "page 2 of 3"
    is_continued: bool
    is_card_slip: bool
    is_till: bool
    first_row: str  # folded
    letterhead: frozenset[str]  # the words of its first rows
    words: frozenset[str]
    text: str  # folded

    @property
    def is_bill(self) -> bool:
        return self.title in BOOKED_TYPES

    @property
    def is_later_page(self) -> bool:
        return (self.place is not None and self.place[0] > 1) or self.is_continued


def marks_of(page: Page) -> PageMarks:
    layout = Layout(Document("pdf", (replace(page, number=1),)))
    rows = layout.row_texts
    dates = find_page_dates(layout)
    dated = {one.cell for one in dates}  # the stamp "Received 2 5 FEB" shows no payment of 2
    printed = find_amounts(layout, decimal_mark(layout))
    amounts = [one for one in printed if one.abs and (one.cell not in dated or has_money([one.cell]))]
    sums = [one for one in amounts if one.role in (*TOTAL_ROLES, "paid") and not one.cell.is_sentence]
    own_dates = [one for one in dates if not one.tags & {"due", "other"} and not one.cell.is_sentence]
    title = _title(layout)
    number, is_invoice_number = _number(layout, title)
    known = lexicon("files")
    slip_words = sum("card_slip" in known.tags(row) for row in rows if not is_prose(row))
    values = frozenset(one.abs for one in amounts)
    return PageMarks(
        title=title,
        number=number,
        is_invoice_number=is_invoice_number,
        totals=frozenset(one.abs for one in sums),
        amounts=values,
        is_paid=any(one.role in ("paid", "change") for one in amounts),
        dates=frozenset(day for one in own_dates for day in one.match.days(None)),
        all_dates=frozenset(day for one in dates for day in one.match.days(None)),
        times=frozenset(found[0] for one in own_dates if (found := TIME.search(rows[one.cell.row]))),
        place=next(filter(None, map(_place, rows)), None) or _bare_place(rows),
        is_continued=any(map(_says_continued, itertools.chain(*layout.rows[:_TOP_ROWS]))),
        is_card_slip=slip_words > 0 and len(values) <= _MAX_SLIP_AMOUNTS,
        is_till=layout.is_till,
        first_row=fold("".join(rows[:1])),
        letterhead=_words_in(rows[:_HEAD_ROWS]),
        words=_words_in(rows),
        text=" ".join(map(fold, rows)),
    )


def _title(layout: Layout) -> str | None:
    titles = [title for title in find_titles(layout) if title.score >= _MIN_TITLE_SCORE]
    best = max(titles, key=lambda title: (title.value in BOOKED_TYPES, title.score), default=None)
    return best.value if best else None


def _number(layout: Layout, title: str | None) -> tuple[str | None, bool]:
    subjects = ("credit", "invoice") if title == "credit_note" else ("invoice",)
    for subject in (*subjects, "document"):
        if number := labelled_number(layout, subject):
            return fold(number), subject != "document"
    return None, False


def _any_of(tag: str) -> str:
    return "|".join(regex.escape(word.strip()) for word in load_config("files")[tag].split(","))


_PLACE = regex.compile(
    rf"\b(?:{_any_of('page')})\.?:? {{0,2}}(\d{{1,3}})(?![\d.,])"
    rf"(?: {{0,2}}(?:/|{_any_of('of')}) {{0,2}}(\d{{1,3}})\b)?",
    regex.I,
)
_BARE_PLACE = regex.compile(rf"(?:^|  )(\d) ?(?:/|{_any_of('of')}) ?(\d)$", regex.I)


def _place(row: str) -> tuple[int, int | None] | None:
    """A page's own number has the number of pages, or stands apart: "see page 2" is none."""
    for cell_start, found in ((row[: found.start()], found) for found in _PLACE.finditer(row)):
        if found[2] or not words(cell_start.rpartition("  ")[2]):
            return int(found[1]), int(found[2]) if found[2] else None
    return None


def _bare_place(rows: list[str]) -> tuple[int, int | None] | None:
    found = next(filter(None, map(_BARE_PLACE.search, [*rows[:1], *rows[-2:]])), None)
    return (int(found[1]), int(found[2])) if found and 0 < int(found[1]) <= int(found[2]) else None


def _says_continued(cell: PageCell) -> bool:
    phrases = lexicon("files").find(cell.text)
    is_heading = bool(phrases) and len(words(cell.text[: phrases[0].start])) <= 1 and not cell.is_sentence
    return is_heading and "continued" in phrases[0].tags


def _words_in(rows: list[str]) -> frozenset[str]:
    return frozenset(fold(word) for row in rows for word in words(row) if len(word) > 2)
