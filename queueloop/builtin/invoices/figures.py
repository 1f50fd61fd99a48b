"""The amounts on a sheet, each with the role that its label gives it."""

import dataclasses
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

import regex

from queueloop.builtin.invoices.amounts import (
    Printed,
    currency_signs,
    decimal_mark_of,
    find_numbers,
    find_rates,
    sign_pattern,
)
from queueloop.builtin.invoices.dates import without_dates
from queueloop.builtin.invoices.sheet import Sheet, Spot
from queueloop.builtin.invoices.wording import is_prose, lexicon, words

Role = Literal[
    "grand", "total", "due", "nett", "net",
    "tax", "rounding", "discount", "charge", "withheld",
    "paid", "change", "previous", "aside",
]  # fmt: skip
TOTALS: tuple[Role, ...] = ("grand", "total", "due", "nett")
SUMS: tuple[Role, ...] = (*TOTALS, "net")

_MOST_UNKNOWN_WORDS = 4  # more make a label the description of an item
_THOUSANDTHS = regex.compile(r"\b(?:KWD|OMR|JOD|TND|IQD|LYD|BHD(?= ?\d+[.,]\d{3}))\b")


@dataclass(frozen=True, eq=False)
class Figure:
    value: Decimal
    spot: Spot
    sign: str | None = None  # the currency's
    label: str = ""
    role: Role | None = None
    in_column: bool = False  # the role comes from a heading above
    rate: Decimal | None = None  # a percentage in the label or the row

    @property
    def size(self) -> Decimal:
        return abs(self.value)

    @property
    def row(self) -> int:
        return self.spot.row


def role_of(label: str) -> Role | None:
    known = lexicon("amounts")
    if len([word for word in known.unknown_words(label) if len(word) > 2]) > _MOST_UNKNOWN_WORDS:
        return None
    phrases = known.find(label)
    tags = {tag for phrase in phrases for tag in phrase.tags}
    # In "total incl. VAT" the sum comes first, and in "VAT on the total" the tax does.
    leading = next((p.tags for p in phrases if p.tags & {*SUMS, "tax"}), frozenset())
    is_sum = bool(tags & {*SUMS}) and ("tax" not in leading or "net" in tags)
    rules: list[tuple[Role, bool]] = [
        ("aside", "aside" in tags and not {"grand", "including"} & tags),
        ("previous", "previous" in tags),
        ("change", "change" in tags),
        ("withheld", "withheld" in tags and not tags & {*SUMS}),
        ("tax", {"tax", "contained"} <= tags),
        ("net", "excluding" in tags and (is_sum or "tax" in tags)),
        ("tax", {"tax", "including"} <= tags and not is_sum and not {"total", "filler"} & tags),
        ("grand", "including" in tags and (is_sum or "tax" in tags)),
        ("rounding", "rounding" in tags and not {"total", "grand"} & tags),
        ("discount", "discount" in tags and not {"due", "paid"} & tags),
        ("tax", "tax" in tags and ("tax" in leading or not {"net", "nett", "grand"} & tags)),
        ("charge", "charge" in tags),
        ("due", "due" in tags),
        ("paid", "paid" in tags),
        ("net", "net" in tags),
        ("nett", "nett" in tags),
        ("grand", "grand" in tags),
        ("total", "total" in tags),
    ]
    return next((role for role, applies in rules if applies), None)


def decimal_mark(sheet: Sheet) -> str | None:
    texts = [without_dates(spot.text) for spot in sheet.spots]
    if any(map(_THOUSANDTHS.search, texts)):
        marks = [mark for text in texts for mark in regex.findall(r"\d([.,])\d{3}(?![\d.,])", text)]
        return max(".,", key=marks.count)
    return decimal_mark_of(texts)


def find_figures(sheet: Sheet, mark: str | None) -> list[Figure]:
    figures: list[Figure] = []
    for row in sheet.rows:
        in_row = list(_labelled_in_row(sheet, row, mark))
        figures += (_with_label_from_around(sheet, figure, alone=len(in_row) == 1) for figure in in_row)
    return figures


def is_item_heading(sheet: Sheet, row: int) -> bool:
    """Whether a row heads a table of line items."""
    text = sheet.row_text(row)
    if any(number.money for number in find_numbers(text)) or any(is_prose(s.text) for s in sheet.rows[row]):
        return False
    tags = lexicon("columns").tags(text)
    return len(sheet.rows[row]) > 1 and len(tags) > 1 and bool(tags & {"description", "quantity"})


def _labelled_in_row(sheet: Sheet, row: list[Spot], mark: str | None) -> Iterator[Figure]:
    figures: list[Figure] = []
    pieces: list[str] = []  # the texts since the last amount
    rates = [rate for spot in row for rate in find_rates(spot.text)]
    for spot in row:
        text, position = without_dates(spot.text), 0
        for number in (n for n in find_numbers(text, mark) if _is_amount(n, text, mark)):
            label = _label([*pieces, text[position : number.start]])
            pieces, position = [], number.end
            figure = Figure(number.value, spot, number.sign, label, role_of(label))
            if figures and _is_conversion(sheet, figures[-1], figure):
                figures[-1] = dataclasses.replace(figures[-1], sign=_sign(sheet, figures[-1]))
                continue
            if figures and figures[-1].role and not figure.role and len(words(label)) <= 1:
                # In "VAT 7% on 129.37  9.06" the label belongs to the last amount.
                label = figures[-1].label
                figure = dataclasses.replace(figure, label=label, role=figures[-1].role)
                figures[-1] = dataclasses.replace(figures[-1], role=None)
            elif (
                not words(label)
                and len(words(rest := text[position:])) <= 2
                and role_of(rest) in ("due", "paid")
            ):
                figure = dataclasses.replace(figure, label=rest, role=role_of(rest))
            rate = next(iter(find_rates(label) or rates), None)
            figures.append(dataclasses.replace(figure, rate=rate))
        pieces.append(text[position:])
    yield from (_as_tax(figure, figures) for figure in figures)


def _is_conversion(sheet: Sheet, billed: Figure, shown: Figure) -> bool:
    """Whether an amount only repeats the sum before it in another currency."""
    if billed.role is None or shown.role is not None:
        return False
    one, other = ({*currency_signs().get(_sign(sheet, figure) or "", ())} for figure in (billed, shown))
    return bool(one and other) and one.isdisjoint(other)


def _sign(sheet: Sheet, figure: Figure) -> str | None:
    """A figure's own currency sign, or the one that heads its column."""
    over = (cell.text for cell in sheet.above(figure.spot, within=3))
    return figure.sign or next((text for text in over if text in currency_signs()), None)


def _as_tax(figure: Figure, row: list[Figure]) -> Figure:
    """Whatever else its label says, an amount that a tax rate makes of another in its row is that tax."""
    if not (figure.rate and figure.size and "tax" in lexicon("amounts").tags(figure.label)):
        return figure
    is_tax = any(abs(base.size * figure.rate / 100 - figure.size) <= Decimal("0.01") for base in row)
    return dataclasses.replace(figure, role="tax") if is_tax else figure


def _is_amount(number: Printed, text: str, mark: str | None) -> bool:
    if number.money:
        return True
    digits = text[number.start : number.end]
    if mark is not None:
        return bool(
            regex.fullmatch(rf"\D*(\d{{1,3}}([^\d{mark} ]\d{{3}})+|[\d.,]+[{mark}]\d{{3}})\D*", digits)
        )
    # Where amounts have no cents, any number that ends its cell may be one.
    apart = not text[: number.start][-1:].isalnum() or not text[number.start - 1].isascii()
    return apart and not text[number.end :].strip(" *") and not regex.match(r"\D?0\d|\d{9}", digits)


def _label(pieces: list[str]) -> str:
    """The last cell with words in it, and the one before if it only continues that."""
    texts = [text for piece in pieces if words(text := sign_pattern().sub(" ", piece).strip())]
    if len(texts) > 1 and (not role_of(texts[-1]) or texts[-1][0] == "(" or len(words(texts[-2])) == 1):
        return " ".join(texts[-2:])
    return texts[-1] if texts else ""


def _with_label_from_around(sheet: Sheet, figure: Figure, *, alone: bool) -> Figure:
    spot = figure.spot
    if len(words(sign_pattern().sub("", spot.text))) > 1 or (figure.role and alone):
        return figure
    if alone and not figure.label and (label := _askew_label(sheet, spot)):
        rate = next(iter(find_rates(label)), None)
        return dataclasses.replace(figure, label=label, role=role_of(label), rate=rate)
    heading, columns = _heading(sheet, spot) or ("", 0)
    role = role_of(heading)
    # In the "Total" row of a table of taxes, the column says which total it is.
    overrules = role in ("net", "nett", "tax") and (figure.role == "total" or columns > 2)
    if role is None or (figure.role and not overrules):
        return figure
    rate = next(iter(find_rates(heading)), figure.rate)
    return dataclasses.replace(figure, label=heading, role=role, in_column=True, rate=rate)


def _askew_label(sheet: Sheet, spot: Spot) -> str | None:
    """A label to the left that a slant or a wrapped cell has put into the row above or below."""
    labels = [
        row[-1]
        for row in sheet.rows[max(spot.row - 1, 0) : spot.row + 2]
        if row and row[-1].page == spot.page and row[-1].overlap(spot) < 0 and row[-1].box[0] < spot.box[0]
        if row[-1].gap(spot) < 0.1 and role_of(row[-1].text)
        if not has_money(row[-1:])
    ]
    return min(labels, key=spot.gap).text if labels else None


def _heading(sheet: Sheet, spot: Spot) -> tuple[str, int] | None:
    """The heading of a figure's column, which may have two lines, and the number of headings beside it."""
    over = list(itertools.islice(sheet.above(spot, within=3), 6))
    for index, cell in enumerate(over[:5]):
        if words(sign_pattern().sub("", cell.text)):
            lines = [line for line in over[index : index + 2] if line.gap(cell) < 0.6]
            if any(is_item_heading(sheet, line.row) for line in lines):
                return None
            lines = [line for line in lines if not has_money([line, *sheet.right(line)])]
            if cell not in lines or regex.search(r"\d(?![\d.,]* ?%)", cell.text):
                return None
            text = cell.text if role_of(cell.text) else " ".join(line.text for line in reversed(lines))
            return text, len(sheet.rows[cell.row])
    return None


def has_money(spots: list[Spot]) -> bool:
    return any(number.money for spot in spots for number in find_numbers(without_dates(spot.text)))
