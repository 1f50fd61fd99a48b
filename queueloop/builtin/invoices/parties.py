"""Telling the vendor from the customer."""

from dataclasses import dataclass

from queueloop.builtin.invoices.address_blocks import find_address_blocks, paragraph
from queueloop.builtin.invoices.company_names import (
    legal_form,
    name_key,
    names_agree,
    names_related,
    same_name,
)
from queueloop.builtin.invoices.guess import Guess, Mention
from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.letterheads import end_of_header, has_address, letterhead_of
from queueloop.builtin.invoices.ranking import features, rank_mentions
from queueloop.builtin.invoices.vendor_features import find_vendor_mentions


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
    if (
        not customers
        and (window := next((one for one in mentions if _is_in_the_window(one)), None))
        and window.cell
    ):
        customers.append(window.value or "")
        customer_cells.update(paragraph(layout, window.cell))
    mentions = [one for one in mentions if not any(same_name(one.value or "", name) for name in customers)]
    vendor = _rank(layout, mentions)

    addressee = None
    own = next((one for one in mentions if company and _is_own(one, company)), None)
    # With a letterhead of its own and another name to be the customer, the user's company is the issuer.
    is_billed = any(block.party == "customer" and block.name for block in blocks)
    is_issuer = own is not None and (
        "cut labelled" in own.features
        or (vendor.sure and vendor.value == own.value and _addressee(layout, vendor))
    )
    if own and not is_billed and not is_issuer:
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


def _is_own(name: Mention[str], company: str) -> bool:
    """Only OCR's spelling may be a letter off. In print, that is another company."""
    is_misread = name.cell is not None and name.cell.ocr and same_name(name.value or "", company)
    return is_misread or name_key(name.value or "") == name_key(company)


def _is_in_the_window(name: Mention[str]) -> bool:
    """An envelope's window shows the sender in one line, and the addressee under it."""
    is_own = name.features & {
        "sender_line",
        "like_domain",
        "word_in_domain",
        "tax_id",
        "footer",
        "begins_another",
    }
    return {"under_sender_line", "address_near"} <= name.features and not is_own


def _rank(layout: Layout, mentions: list[Mention[str]]) -> Guess[str]:
    return rank_mentions("vendor", layout, mentions, features(scan=layout.is_scan), agree=names_agree)


def _addressee(layout: Layout, vendor: Guess[str]) -> Mention[str] | None:
    """On a letter without labels, the other name with an address under it."""
    if vendor.value is None or vendor.cell is None or layout.is_till:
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
