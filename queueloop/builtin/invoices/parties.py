"""Telling the vendor from the customer."""

from dataclasses import dataclass

from queueloop.builtin.invoices.address_blocks import find_address_blocks, paragraph
from queueloop.builtin.invoices.company_names import legal_form, names_agree, names_related, same_name
from queueloop.builtin.invoices.guess import Guess, Mention
from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.ranking import features, rank_mentions
from queueloop.builtin.invoices.vendor_names import (
    end_of_header,
    find_vendor_mentions,
    has_address,
    letterhead_of,
)


@dataclass(frozen=True)
class Parties:
    vendor: Guess[str]
    customer: str | None
    vendor_cells: frozenset[PageCell]
    customer_cells: frozenset[PageCell]


def find_parties(layout: Layout, company: str) -> Parties:
    """`company` is the user's own name, if they gave it."""
    blocks = find_address_blocks(layout)
    theirs = sorted((block for block in blocks if block.party != "vendor"), key=lambda block: block.party)
    customer_cells = {cell for block in theirs for cell in block.cells}
    customers = [block.name for block in theirs if block.name]
    mentions, printed = find_vendor_mentions(layout, blocks, customer_cells)
    mentions = [one for one in mentions if not any(same_name(one.value or "", name) for name in customers)]
    vendor = _rank(layout, mentions)

    addressee = None
    own = next((one for one in mentions if company and same_name(one.value or "", company)), None)
    # With a letterhead of its own and another name to be the customer, the user's company is the issuer.
    is_billed = any(block.party == "customer" and block.name for block in blocks)
    if (
        own
        and not is_billed
        and not (vendor.sure and vendor.value == own.value and _addressee(layout, vendor))
    ):
        customers.clear()  # a delivery address
        addressee = own
        vendor = _rank(layout, [one for one in mentions if not names_related(one.value or "", company)])
    if not customers and (addressee := addressee or _addressee(layout, vendor)) and addressee.cell:
        customers.append(addressee.value or "")
        customer_cells.update(paragraph(layout, addressee.cell) if vendor.sure or addressee is own else ())
    cells = [name.cell for name in printed if vendor.value and names_agree(name.text, vendor.value)]
    vendor_cells = frozenset(line for cell in cells[:4] for line in letterhead_of(layout, cell))
    return Parties(
        vendor, next(iter(customers), None), vendor_cells, frozenset(customer_cells - vendor_cells)
    )


def _rank(layout: Layout, mentions: list[Mention[str]]) -> Guess[str]:
    absent = features(scan=layout.is_scan)
    return rank_mentions("vendor", layout, mentions, absent, agree=names_agree)


def _addressee(layout: Layout, vendor: Guess[str]) -> Mention[str] | None:
    """On a letter without labels, the other name with an address under it."""
    if vendor.value is None or vendor.cell is None or layout.is_narrow:
        return None
    end, letterhead = end_of_header(layout), letterhead_of(layout, vendor.cell)[:3]
    names = [(one, one.value, one.cell) for one in vendor.mentions if one.value and one.cell]
    for one, name, cell in sorted(names, key=lambda named: (not legal_form(named[1]), named[2].row)):
        is_whole = "cut whole" in one.features or "cut continued" in one.features
        if is_whole and cell.row < end and cell not in letterhead and has_address(layout, cell):
            lines = paragraph(layout, cell)
            if not names_related(name, vendor.value) and not any(vendor.value in c.text for c in lines):
                return one
    return None
