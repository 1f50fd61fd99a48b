"""Finds a document's amounts, and gives each a role (total, tax, discount...) from its label."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

import regex

from queueloop.builtin.invoices.amounts import (
    NumberMatch,
    currency_pattern,
    currency_signs,
    decimal_mark_of,
    find_numbers,
    find_rates,
)
from queueloop.builtin.invoices.dates import without_dates
from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.lexicon import is_prose, lexicon, words

Role = Literal[
    "grand", "total", "due", "nett", "net",
    "tax", "rounding", "discount", "charge", "tip", "withheld",
    "paid", "change", "previous", "aside",
]  # fmt: skip
TOTAL_ROLES: tuple[Role, ...] = ("grand", "total", "due", "nett")
SUM_ROLES: tuple[Role, ...] = (*TOTAL_ROLES, "net")

_MAX_UNKNOWN_WORDS = 4  # a text with more describes a line item, and is no label
_THREE_DECIMAL_CURRENCY = regex.compile(r"\b(?:KWD|OMR|JOD|TND|IQD|LYD|BHD(?= ?\d+[.,]\d{3}))\b")


@dataclass(frozen=True, eq=False)
class PageAmount:
    value: Decimal
    cell: PageCell
    currency_sign: str | None = None
    label: str = ""
    role: Role | None = None
    in_column: bool = False  # the role comes from a heading above
    rate: Decimal | None = None  # a percentage in the label or the row

    @property
    def abs(self) -> Decimal:
        return abs(self.value)

    @property
    def row(self) -> int:
        return self.cell.row


def role_of(label: str) -> Role | None:
    known = lexicon("amounts")
    unknown = len([word for word in known.unknown_words(label) if len(word) > 2])
    if unknown > _MAX_UNKNOWN_WORDS:
        return None
    phrases = known.find(label)
    tags = {tag for phrase in phrases for tag in phrase.tags}
    # In "total incl. VAT" the sum comes first, and in "VAT on the total" the tax does.
    leading = next((p.tags for p in phrases if p.tags & {*SUM_ROLES, "tax"}), frozenset())
    is_sum = bool(tags & {*SUM_ROLES}) and ("tax" not in leading or "net" in tags)
    rules: list[tuple[Role, bool]] = [
        ("aside", bool(tags & {"aside", "suggested"}) and not {"grand", "including"} & tags),
        ("previous", bool(tags & {"previous", "arrears"}) and not tags & {"including", "paid", "grand"}),
        ("change", "change" in tags),
        (
            "discount",
            "discount" in tags and "card" in lexicon("payments").tags(label) and not tags & {*SUM_ROLES},
        ),  # "Card saving"
        ("withheld", "withheld" in tags and not tags & {*SUM_ROLES}),
        ("aside", {"tip", "contained"} <= tags),
        ("tax", {"tax", "contained"} <= tags),
        ("net", "excluding" in tags and (is_sum or "tax" in tags)),
        ("tax", {"tax", "including"} <= tags and not is_sum and not {"total", "filler"} & tags),
        ("grand", "including" in tags and (is_sum or "tax" in tags)),
        ("rounding", "rounding" in tags and not {"total", "grand"} & tags),
        ("discount", "discount" in tags and not {"due", "paid", "voucher"} & tags),
        ("tax", "tax" in tags and ("tax" in leading or not {"net", "nett", "grand"} & tags)),
        ("tip", "tip" in tags and unknown < 2),
        ("charge", "charge" in tags),
        ("due", "due" in tags),
        ("paid", bool(tags & {"paid", "voucher"})),
        ("net", "net" in tags),
        ("nett", "nett" in tags),
        ("grand", "grand" in tags),
        ("total", "total" in tags),
    ]
    return next((role for role, applies in rules if applies), None)


def unknown_words(amount: PageAmount) -> int:
    return len([word for word in lexicon("amounts").unknown_words(amount.label) if len(word) > 3])


def decimal_mark(layout: Layout) -> str | None:
    texts = [without_dates(cell.text) for cell in layout.cells]
    if any(map(_THREE_DECIMAL_CURRENCY.search, texts)):
        marks = [mark for text in texts for mark in regex.findall(r"\d([.,])\d{3}(?![\d.,])", text)]
        return max(".,", key=marks.count)
    return decimal_mark_of(texts)


def find_amounts(layout: Layout, mark: str | None) -> list[PageAmount]:
    amounts: list[PageAmount] = []
    for row in layout.rows:
        in_row = list(_labelled_in_row(layout, row, mark))
        amounts += (_with_nearby_label(layout, amount, alone=len(in_row) == 1) for amount in in_row)
    return amounts


def is_item_heading(layout: Layout, row: int) -> bool:
    """Whether a row heads a table of line items."""
    text = layout.row_text(row)
    if any(n.is_money for n in find_numbers(text)) or any(is_prose(c.text) for c in layout.rows[row]):
        return False
    tags = lexicon("columns").tags(text)
    return len(layout.rows[row]) > 1 and len(tags) > 1 and bool(tags & {"description", "quantity"})


def _labelled_in_row(layout: Layout, row: list[PageCell], mark: str | None) -> Iterator[PageAmount]:
    amounts: list[PageAmount] = []
    pieces: list[str] = []  # the texts since the last amount
    rates = [rate for cell in row for rate in find_rates(cell.text)]
    for cell in row:
        text, position = without_dates(cell.text), 0
        for number in (
            n for n in find_numbers(text, mark) if _is_amount(n, text, mark) or _is_whole(row, cell, n)
        ):
            label = _label([*pieces, text[position : number.start]])
            label = _respelled(label) if cell.ocr else label
            pieces, position, rest = [], number.end, text[number.end :]
            amount = PageAmount(number.value, cell, number.currency_sign, label, role_of(label))
            if amounts and _is_conversion(layout, amounts[-1], amount):
                amounts[-1] = replace(amounts[-1], currency_sign=_currency_sign(layout, amounts[-1]))
                continue
            exceeds_its_base = bool(amounts) and amounts[-1].role == "tax" and amount.abs > amounts[-1].abs
            if (
                amounts
                and amounts[-1].role
                and not (amount.role or exceeds_its_base)
                and len(words(label)) <= 1
            ):
                # In "VAT 7% on 129.37  9.06" the label belongs to the last amount.
                label = amounts[-1].label
                amount = replace(amount, label=label, role=amounts[-1].role)
                amounts[-1] = replace(amounts[-1], role=None)
            elif not words(label) and len(words(rest)) <= 2 and role_of(rest) in ("due", "paid"):
                amount = replace(amount, label=rest, role=role_of(rest))
            rate = next(iter(find_rates(label) or rates), None)
            amounts.append(replace(amount, rate=rate))
        pieces.append(text[position:])
    yield from (_as_tax(amount, amounts) for amount in amounts)


def _is_conversion(layout: Layout, billed: PageAmount, shown: PageAmount) -> bool:
    """Whether an amount only repeats the sum before it in another currency."""
    if billed.role is None or shown.role is not None:
        return False
    one, other = ({*currency_signs().get(_currency_sign(layout, a) or "", ())} for a in (billed, shown))
    return bool(one and other) and one.isdisjoint(other)


def _currency_sign(layout: Layout, amount: PageAmount) -> str | None:
    """An amount's own currency sign, or the one that heads its column."""
    over = (heading.text for heading in layout.above(amount.cell, within=3))
    return amount.currency_sign or next((text for text in over if text in currency_signs()), None)


def _as_tax(amount: PageAmount, row: list[PageAmount]) -> PageAmount:
    """Gives the tax role to an amount whose label mentions tax and whose rate fits a base in its row."""
    if not (amount.rate and amount.abs and "tax" in lexicon("amounts").tags(amount.label)):
        return amount
    is_tax = any(abs(base.abs * amount.rate / 100 - amount.abs) <= Decimal("0.01") for base in row)
    return replace(amount, role="tax") if is_tax else amount


def _is_amount(number: NumberMatch, text: str, mark: str | None) -> bool:
    if number.is_money:
        return True
    digits = text[number.start : number.end]
    if mark is not None:
        pattern = rf"\D*(\d{{1,3}}([^\d{mark} ]\d{{3}})+|[\d.,]+[{mark}]\d{{3}})\D*"
        return bool(regex.fullmatch(pattern, digits))
    # Where amounts have no cents, any number that ends its cell may be one.
    apart = not text[: number.start][-1:].isalnum() or not text[number.start - 1].isascii()
    return apart and not text[number.end :].strip(" *") and not regex.match(r"\D?0\d|\d{9}", digits)


def _respelled(label: str) -> str:
    """Only where that leaves nothing unknown, or an item such as "Hop Devil" would become a label."""
    known = lexicon("amounts")
    mended = known.respell(label) if len(words(label)) <= 4 else label
    return label if any(len(word) > 2 for word in known.unknown_words(mended)) else mended


def _is_whole(row: list[PageCell], cell: PageCell, number: NumberMatch) -> bool:
    """A spreadsheet prints a round subtotal or discount without cents, among amounts that have them."""
    if cell.ocr or cell is not row[-1] or len(row) < 2 or number.end - number.start < len(cell.text):
        return False
    is_plain = not lexicon("amounts").unknown_words(row[-2].text) and len(cell.text) < 8
    return is_plain and role_of(row[-2].text) in (*SUM_ROLES, "discount", "charge") and not has_money(row)


def _label(pieces: list[str]) -> str:
    """The last cell with words, joined to the one before when the two form one label."""
    texts = [text for piece in pieces if words(text := currency_pattern().sub(" ", piece).strip())]
    if len(texts) > 1 and (not role_of(texts[-1]) or texts[-1][0] == "(" or len(words(texts[-2])) == 1):
        return " ".join(texts[-2:])
    return texts[-1] if texts else ""


def _with_nearby_label(layout: Layout, amount: PageAmount, *, alone: bool) -> PageAmount:
    cell = amount.cell
    if len(words(currency_pattern().sub("", cell.text))) > 1 or (amount.role and alone):
        return amount
    if alone and not amount.label and (label := _offset_label(layout, cell)):
        rate = next(iter(find_rates(label)), None)
        return replace(amount, label=label, role=role_of(label), rate=rate)
    heading, columns = _column_heading(layout, cell) or ("", 0)
    role = role_of(heading)
    # In the "Total" row of a table of taxes, the column says which total it is.
    overrules = role in ("net", "nett", "tax") and (amount.role == "total" or columns > 2)
    overrules = overrules and not (amount.role == "tax" and cell is layout.rows[cell.row][-1])
    if role is None or (amount.role and not overrules):
        return amount
    rate = next(iter(find_rates(heading)), amount.rate)
    return replace(amount, label=heading, role=role, in_column=True, rate=rate)


def _offset_label(layout: Layout, cell: PageCell) -> str | None:
    """A label to the left that a skewed scan or a wrapped cell has put in the row above or below."""
    labels = [
        row[-1]
        for row in layout.rows[max(cell.row - 1, 0) : cell.row + 2]
        if row and row[-1].page == cell.page and row[-1].overlap(cell) < 0 and row[-1].box[0] < cell.box[0]
        if row[-1].gap(cell) < 0.1 and role_of(row[-1].text)
        if not has_money(row[-1:])
    ]
    return min(labels, key=cell.gap).text if labels else None


def _column_heading(layout: Layout, cell: PageCell) -> tuple[str, int] | None:
    """The heading of an amount's column, of one or two lines, and the number of cells in its row."""
    over = list(itertools.islice(layout.above(cell, within=3), 6))
    for index, heading in enumerate(over[:5]):
        if words(currency_pattern().sub("", heading.text)):
            lines = [line for line in over[index : index + 2] if line.gap(heading) < 0.6]
            if any(is_item_heading(layout, line.row) for line in lines):
                return None
            lines = [line for line in lines if not has_money([line, *layout.right(line)])]
            if heading not in lines or regex.search(r"\d(?![\d.,]* ?%)", heading.text):
                return None
            text = heading.text if role_of(heading.text) else " ".join(line.text for line in reversed(lines))
            return text, len(layout.rows[heading.row])
    return None


def has_money(cells: list[PageCell]) -> bool:
    return any(number.is_money for cell in cells for number in find_numbers(without_dates(cell.text)))
