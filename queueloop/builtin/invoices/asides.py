"""Marks the amounts that look like part of a bill and are not: suggested tips, conversions, carry-overs."""

import itertools
from dataclasses import replace

from queueloop.builtin.invoices.amount_roles import SUM_ROLES, PageAmount
from queueloop.builtin.invoices.amounts import currency_pattern, currency_signs, find_rates
from queueloop.builtin.invoices.layout import Layout
from queueloop.builtin.invoices.lexicon import lexicon, load_config

_SUGGESTION_ROWS = 6


def mark_asides(layout: Layout, amounts: list[PageAmount]) -> list[PageAmount]:
    rows = _suggestion_rows(layout, amounts)
    asides = {*_conversions(layout, amounts), *_carry_overs(amounts)}
    return [replace(one, role="aside") if one.row in rows or one in asides else one for one in amounts]


def _suggestion_rows(layout: Layout, amounts: list[PageAmount]) -> set[int]:
    """Rows with a percentage under a heading such as "Suggested tip", or tips at several rates."""
    total = next((one for one in amounts if one.role in ("total", "grand", "due")), None)
    tips = [
        one for one in amounts if one.rate and (one.role == "tip" or _is_total_with_tip(layout, one, total))
    ]
    rates = {rate for one in tips for rate in find_rates(layout.row_text(one.row))}
    rows = {one.row for one in tips} if len(rates) > 1 else set()
    for row in {one.row for one in amounts if one.rate and one.role != "tax"}:
        for over in range(row, max(row - _SUGGESTION_ROWS, -1), -1):
            text = layout.row_text(over)
            tags = lexicon("amounts").tags(text)
            if "suggested" in tags or ("tip" in tags and not any(map(str.isdigit, text))):
                rows.add(row)
            if not find_rates(text) and any(one.row == over for one in amounts):
                break
    return rows


def _is_total_with_tip(layout: Layout, amount: PageAmount, total: PageAmount | None) -> bool:
    is_larger = total is not None and amount.row > total.row and amount.abs > total.abs
    return (
        is_larger
        and amount.role == "total"
        and "tax" not in lexicon("amounts").tags(layout.row_text(amount.row))
    )


def _conversions(layout: Layout, amounts: list[PageAmount]) -> list[PageAmount]:
    """What follows the first sum in another currency, as for a VAT return or a tourist."""
    sums = ((index, _currencies(one)) for index, one in enumerate(amounts) if one.role in SUM_ROLES)
    first, billed = next(((index, codes) for index, codes in sums if codes), (len(amounts), set()))
    own = {one.abs for one in amounts[: first + 1]}
    return [
        one
        for one in amounts[first:]
        if (codes := _currencies(one) or _named_in(layout.row_text(one.row))) and codes.isdisjoint(billed)
        if one.abs not in own
    ]


def _currencies(amount: PageAmount) -> set[str]:
    return set(currency_signs()[amount.currency_sign]) if amount.currency_sign else set()


def _named_in(text: str) -> set[str]:
    ambiguous = load_config("currencies")["only_beside_amounts"]
    signs = (sign for sign in currency_pattern().findall(text) if sign not in ambiguous)
    return {code for sign in signs for code in currency_signs()[sign]}


def _carry_overs(amounts: list[PageAmount]) -> list[PageAmount]:
    """A running sum at the foot of one page and the head of the next is no earlier balance."""
    pages: dict[int, list[PageAmount]] = {}
    for one in amounts:
        pages.setdefault(one.cell.page, []).append(one)
    pairs = (
        pair
        for pair in itertools.pairwise(amounts)
        if pair[0].role == "previous" and pair[0].row < pair[1].row
    )
    found = [
        one
        for foot, head in pairs
        if (foot.label, foot.abs) == (head.label, head.abs)
        for one in (foot, head)
    ]
    for number, on_page in pages.items():
        if number - 1 in pages and on_page[0].role == "previous":
            found += [one for one in (*pages[number - 1][-2:], on_page[0]) if one.abs == on_page[0].abs]
    return found
