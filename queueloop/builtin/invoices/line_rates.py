"""The amounts by rate, from the rates or tax codes that stand on a document's lines."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

import regex

from queueloop.builtin.invoices.amount_roles import PageAmount, is_item_heading
from queueloop.builtin.invoices.amounts import currency_pattern, find_rates, parse_amount
from queueloop.builtin.invoices.arithmetic import sum_of
from queueloop.builtin.invoices.layout import PageCell
from queueloop.builtin.invoices.lexicon import lexicon, load_config
from queueloop.builtin.invoices.page_analysis import PageAnalysis
from queueloop.builtin.invoices.schema import Tax, Untaxed
from queueloop.builtin.invoices.tax_countries import implied_rate
from queueloop.builtin.invoices.tax_parts import MAX_ROUNDING, gross_of, rounding_slack
from queueloop.builtin.invoices.untaxed import reason_in_row

_CODE = regex.compile(r"(?<=\d[.,]\d\d\W{0,3})(?:[A-Z]{1,2}\d?|[*#]|(?<= )\d)$")
_MAX_CODES = 4
_MAX_RATES_OF_A_CODE = 3


@dataclass(frozen=True)
class _Mark:
    """What a line says of its tax."""

    rate: Decimal | None = None
    code: str = ""
    reason: Untaxed | None = None  # if it turns out to bear none


def rates_of_lines(page: PageAnalysis, total: Decimal, tax: Decimal, rates: Sequence[Decimal]) -> list[Tax]:
    """The lines by rate, if only one reading of their codes gives the tax and the total."""
    sums = _sums_by_mark(page, rates)
    if len(sums) < 2 or sum(mark.rate is None for mark in sums) > _MAX_CODES:
        return []
    possible = (Decimal(0), *rates[:_MAX_RATES_OF_A_CODE])
    slack = rounding_slack(len(page.table.lines))
    fitting: list[list[Tax]] = []
    for chosen in itertools.product(*(possible if mark.rate is None else (mark.rate,) for mark in sums)):
        for is_gross in (False, True) if tax else (False,):
            parts = [_part(mark, sums[mark], rate, is_gross) for mark, rate in zip(sums, chosen, strict=True)]
            missed = tax - sum_of(part.amount for part in parts)
            left = total - gross_of(parts) - (0 if is_gross else missed)
            if abs(missed) <= slack and abs(left) <= MAX_ROUNDING:
                fitting.append(_with_tax_added(parts, missed, is_gross))
    if len(fitting) > 1:  # a code's usual meaning decides
        fitting = [one for one in fitting if [part.untaxed for part in one] == [mark.reason for mark in sums]]
    return fitting[0] if len(fitting) == 1 else []


def _part(mark: _Mark, amount: Decimal, rate: Decimal, is_gross: bool) -> Tax:
    tax = (amount * rate / (100 + rate if is_gross else 100)).quantize(amount)
    return Tax(
        rate=rate,
        base=amount - tax if is_gross else amount,
        amount=tax,
        untaxed=None if rate else mark.reason,
    )


def _with_tax_added(parts: list[Tax], missed: Decimal, is_gross: bool) -> list[Tax]:
    largest = max(parts, key=lambda part: part.amount or 0)
    largest.amount = sum_of((largest.amount, missed))
    largest.base = sum_of((largest.base, -missed if is_gross else None))
    return parts


def _sums_by_mark(page: PageAnalysis, rates: Sequence[Decimal]) -> dict[_Mark, Decimal]:
    sums: dict[_Mark, Decimal] = {}
    lines = list(_placed_lines(page))
    heading = _tax_heading(page, lines[0][0].row) if lines else None
    sign = -1 if page.table.sum < 0 else 1
    for printed, value in lines:
        mark = _mark(page, printed, heading, rates)
        sums[mark] = sums.get(mark, 0 * value) + sign * value
    return {mark: amount for mark, amount in sums.items() if amount}


def _placed_lines(page: PageAnalysis) -> Iterator[tuple[PageAmount, Decimal]]:
    """Each line's amount, with where it is printed."""
    rows = iter(dict.fromkeys(amount.row for amount in page.amounts.all))
    for value in (line.amount for line in page.table.lines if line.amount):
        places = (one for row in rows for one in reversed(page.amounts.in_row(row)) if one.abs == abs(value))
        if printed := next(places, None):
            yield printed, value


def _tax_heading(page: PageAnalysis, first_line: int) -> PageCell | None:
    row = next((row for row in range(first_line, -1, -1) if is_item_heading(page.layout, row)), None)
    cells = [] if row is None else page.layout.rows[row]
    tagged = ((cell, lexicon("amounts").tags(cell.text)) for cell in cells)
    return next(
        (cell for cell, tags in tagged if "tax" in tags and not tags & {"including", "excluding"}), None
    )


def _mark(page: PageAnalysis, line: PageAmount, heading: PageCell | None, rates: Sequence[Decimal]) -> _Mark:
    cells, text = page.layout.rows[line.row], page.layout.row_text(line.row)
    under = [
        cell.text for cell in cells[1:] if heading and cell.overlap(heading) > 0 and cell is not line.cell
    ]
    reason = reason_in_row(page.layout, line.row)
    printed = [rate for rate in find_rates(" ".join(under) or text) if not rate or rate in rates or under]
    if printed:
        return _Mark(printed[-1], reason=reason if not printed[-1] else None)
    if under and (number := parse_amount(under[0], page.decimal_mark)) is not None:
        # The column may hold the line's rate or its tax.
        by_tax = implied_rate(line.abs, number, rates) or implied_rate(line.abs - abs(number), number, rates)
        if not number or by_tax or number in rates:
            return _Mark((by_tax or number) if number else Decimal(0), reason=None if number else reason)
    code = "".join(under[:1] or _CODE.findall(currency_pattern().sub("", text).rstrip()))
    return _Mark(code=code, reason=reason or load_config("vat")["codes"].get(code))
