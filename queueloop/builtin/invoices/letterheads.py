"""Where a business introduces itself: the header, the footer, and the address lines under a name."""

import itertools

import regex

from queueloop.builtin.invoices.address_blocks import paragraph
from queueloop.builtin.invoices.amount_roles import has_money, is_item_heading
from queueloop.builtin.invoices.company_names import (
    SEPARATORS,
    as_name,
    is_address,
    legal_form,
)
from queueloop.builtin.invoices.layout import Layout, PageCell

HEADER_ROWS = 16


def end_of_header(layout: Layout) -> int:
    """The first row with an item or an amount."""
    for row in range(min(len(layout.rows), 2 * HEADER_ROWS)):
        if is_item_heading(layout, row) or has_money(layout.rows[row]):
            return row
    return 2 * HEADER_ROWS


def in_footer(layout: Layout, cell: PageCell) -> bool:
    is_low = cell.box[1] > 0.85 or (
        cell.row >= len(layout.rows) - 2 and not has_money(layout.rows[cell.row][1:])
    )
    return is_low and cell.row >= 8 and not layout.is_till


def is_large(layout: Layout, cell: PageCell) -> bool:
    return cell.height > 1.25 * layout.median_height and cell.row < 10


def has_address(layout: Layout, cell: PageCell) -> bool:
    """Whether an address follows, with no other name between."""
    for line in paragraph(layout, cell)[1:4]:
        if ":" not in line.text and is_address(line.text):
            return True
        if as_name(line.text) and not regex.search(r"\d", line.text) and not legal_form(cell.text):
            return False
    return False


def letterhead_of(layout: Layout, cell: PageCell) -> list[PageCell]:
    """The lines that go with a name, unless its own line holds the whole address."""
    if is_sender_line(cell.text):
        return [cell]
    first, *under = paragraph(layout, cell)
    # The rows under a table's heading are no letterhead, even if one follows them.
    is_priced = any(
        len(layout.right(line)) == 1 and has_money(layout.rows[line.row]) and not is_address(line.text)
        for line in under[:2]
    )
    return (
        [first]
        if is_priced and len(under) > 2 and not any(is_address(one.text) for one in under[:3])
        else [first, *under]
    )


def line_from(layout: Layout, cell: PageCell) -> str:
    """A cell's text, with the cells that follow closely, as the parts of a spaced-out address do."""
    close = itertools.takewhile(
        lambda pair: pair[0].overlap(pair[1]) > -0.04, itertools.pairwise([cell, *layout.right(cell)])
    )
    return " | ".join([cell.text, *(other.text for _, other in close)])


def is_sender_line(text: str) -> bool:
    """A name and a whole address in one line, as over an envelope's window or in a footer."""
    first, *rest = regex.split(rf"{SEPARATORS.pattern}|, ", text)
    return len(rest) >= 2 and as_name(first) is not None and any(map(is_address, [" ".join(rest), *rest]))
