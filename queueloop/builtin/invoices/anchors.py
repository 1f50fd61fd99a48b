"""Anchors: under which label and where a confirmed value stood, and what stands there in a later document."""

import contextlib
import datetime
import difflib
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import regex
from pydantic import BaseModel

from queueloop.builtin.invoices.amounts import currency_pattern, find_numbers
from queueloop.builtin.invoices.dates import find_dates, is_month, without_dates
from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.lexicon import fold, words
from queueloop.builtin.invoices.page_analysis import PageAnalysis

# Forms that are too easily some other number to be taken for a date on a stranger's document.
_DATE_FORMATS = (
    "%Y%m%d",
    "%d%m%Y",
    "%m%d%Y",
    "%y%m%d",
    "%d%m%y",
    "%m%d%y",
    "%d %m %Y",
    "%Y %m %d",
    "%d %m %y",
)
_LABEL_WORDS = 4
_NEAR = 0.04  # of the page
_MOVED = 0.2


@dataclass(frozen=True)
class Spot:
    """A value of some kind, at an offset in a cell."""

    value: Any
    cell: PageCell
    start: int


class Anchor(BaseModel):
    form: str = ""  # a number's pattern, or a date's order or format
    before: str = ""  # the words before the value in its cell
    left: str = ""
    above: str = ""
    box: tuple[float, float, float, float]
    in_row: int  # how many values of its kind follow in the row
    on_page: int  # and in the document
    namesakes: int  # how many values had this label
    later_namesakes: int
    sign: int = 1  # in a total that is a sum

    @property
    def label(self) -> str:
        return self.before or self.left or self.above


def amount_spots(page: PageAnalysis) -> list[Spot]:
    return [
        Spot(abs(number.value), cell, number.start)
        for cell in page.layout.cells
        for number in find_numbers(without_dates(cell.text), page.decimal_mark)
    ]


def date_forms(page: PageAnalysis, day: datetime.date) -> list[str]:
    """The orders or formats under which something on the page is this day."""
    keys = ([key for key, read in one.match.readings.items() if read == day] for one in page.dates)
    # 8/8/26 shows no order.
    orders = (one[0] if one in (["dmy"], ["mdy"], ["ymd"]) else "" for one in keys if one)
    return [*dict.fromkeys(orders), *_DATE_FORMATS]


def date_spots(page: PageAnalysis, form: str) -> list[Spot]:
    if form not in _DATE_FORMATS:
        days = ((one, one.match.days(form)) for one in page.dates)
        return [Spot(days[0], one.cell, one.match.start) for one, days in days if len(days) == 1]
    pattern = regex.sub("%[ymd]", r"\\d\\d", form).replace("%Y", r"20\d\d")
    found = []
    for spot in number_spots(page.layout, pattern):
        with contextlib.suppress(ValueError):
            found.append(Spot(datetime.datetime.strptime(spot.value, form).date(), spot.cell, spot.start))
    return found


def number_form(number: str) -> str:
    """A pattern for numbers of this kind. It leaves room for other letters and digits, as in a hash."""
    if number.isdigit():
        return r"\d+"
    parts = regex.split(r"([^\p{L}\d]+)", number)
    pattern = "".join(regex.escape(part) if index % 2 else r"[\p{L}\d]*" for index, part in enumerate(parts))
    return rf"(?=\S){pattern}"


def number_spots(layout: Layout, form: str) -> list[Spot]:
    """A match must be a whole code: it may not stop before a digit, as "12" would in "12/3"."""
    pattern = regex.compile(rf"(?<![\p{{L}}\d]|\d[./,:-])(?:{form})(?![\p{{L}}\d]|[./,:-]\d)")
    return [
        Spot(match[0], cell, match.start())
        for cell in layout.cells
        for match in pattern.finditer(cell.text)
        if any(map(str.isdigit, match[0])) and not _is_part_of_a_date(cell.text, *match.span())
    ]


def _is_part_of_a_date(text: str, start: int, end: int) -> bool:
    return any(
        one.start <= start and end <= one.end and end - start < one.end - one.start
        for one in find_dates(text)
    )


def anchor_of(layout: Layout, spot: Spot, spots: Sequence[Spot], form: str = "", sign: int = 1) -> Anchor:
    """`spots` are all the values of its kind, in reading order."""
    before, left, above = labels = _labels(layout, spot)
    later = spots[spots.index(spot) + 1 :]
    label = next(filter(None, labels), "")

    def count_namesakes(among: Iterable[Spot]) -> int:
        return sum(next(filter(None, _labels(layout, one)), "") == label for one in among)

    return Anchor(
        form=form,
        before=before,
        left=left,
        above=above,
        box=spot.cell.box,
        in_row=sum(one.cell.row == spot.cell.row for one in later),
        on_page=len(later),
        namesakes=count_namesakes(spots),
        later_namesakes=count_namesakes(later),
        sign=sign,
    )


def find_anchored(
    layout: Layout, anchor: Anchor, spots: Sequence[Spot], *, is_amount: bool = False
) -> tuple[Spot, bool] | None:
    """The value at an anchor, and whether the layout is unchanged enough to rely on it."""
    labelled = [
        (index, spot) for index, spot in enumerate(spots) if _has_label(layout, anchor, spot, is_amount)
    ]
    if not anchor.label:
        labelled = [
            (index, spot)
            for index, spot in labelled
            if _shift(anchor, spot) < _NEAR
            and (len(spots) - index - 1 == anchor.on_page if is_amount else _drop(anchor, spot) < _NEAR)
        ]

    def misfit(place: int) -> tuple[object, ...]:
        index, spot = labelled[place]
        _, left, above = _labels(layout, spot)
        in_row = sum(one.cell.row == spot.cell.row for one in spots[index + 1 : index + 20])
        is_same_one = len(labelled) - place - 1 == anchor.later_namesakes
        neighbours = (left != anchor.left) + (above != anchor.above)
        nearness = _shift(anchor, spot) + _drop(anchor, spot)
        if is_amount:
            return in_row != anchor.in_row, not is_same_one, neighbours, nearness
        return neighbours, in_row != anchor.in_row, nearness

    if not labelled:
        return None
    spot = labelled[min(range(len(labelled)), key=misfit)][1]
    has_moved = not spot.cell.ocr and _shift(anchor, spot) > _MOVED and not layout.is_slip
    has_rivals = anchor.label and len(labelled) > anchor.namesakes and len({s.value for _, s in labelled}) > 1
    return spot, not (has_moved or (has_rivals and is_amount))


def _has_label(layout: Layout, anchor: Anchor, spot: Spot, is_amount: bool) -> bool:
    before, left, above = _labels(layout, spot)
    is_alike = _resembles if spot.cell.ocr else str.__eq__
    # An amount's column has one heading for all its rows, so there the row's own label must match.
    if anchor.before or is_amount or not anchor.label:
        return is_alike(before or left or above, anchor.label)
    beside = before or left  # OCR may join a label and its value
    return bool(anchor.left and is_alike(beside, anchor.left)) or bool(
        anchor.above and not before and is_alike(above, anchor.above)
    )


def _resembles(one: str, other: str) -> bool:
    return one == other or difflib.SequenceMatcher(None, fold(one), fold(other)).ratio() >= 0.8


def _shift(anchor: Anchor, spot: Spot) -> float:
    """Sideways. A value is aligned at one edge, and its length moves the other."""
    return min(abs(spot.cell.box[edge] - anchor.box[edge]) for edge in (0, 2))


def _drop(anchor: Anchor, spot: Spot) -> float:
    return abs(spot.cell.box[1] - anchor.box[1])


def _labels(layout: Layout, spot: Spot) -> tuple[str, str, str]:
    cell = spot.cell
    left = next(filter(None, (label_words(other.text) for other in layout.left(cell))), "")
    above = "".join(label_words(other.text) for other in itertools.islice(layout.above(cell, within=2.5), 1))
    return label_words(cell.text[: spot.start]), left, above


def label_words(text: str) -> str:
    """The last words of a text, without what changes from one document to the next."""
    return " ".join(list(_steady_words(currency_pattern().sub(" ", without_dates(text))))[-_LABEL_WORDS:])


def _steady_words(text: str) -> Iterator[str]:
    for word in words(regex.sub(r"(?<!\S)(?=\S*\d\S*\d)[\p{L}\d/-]*\d\S*", " ", text)):
        if fold(word) and not is_month(word):
            yield fold(word)
