"""Invoices that the buyer issues in the supplier's name."""

from dataclasses import replace

import regex

from queueloop.builtin.invoices.address_blocks import AddressBlock, find_address_blocks
from queueloop.builtin.invoices.citations import find_passages, is_in_the_head
from queueloop.builtin.invoices.company_names import same_name
from queueloop.builtin.invoices.guess import Guess, ValueCandidate, certain
from queueloop.builtin.invoices.layout import Layout
from queueloop.builtin.invoices.link_words import link_lexicon, pattern
from queueloop.builtin.invoices.parties import Parties

_BY_LAW = regex.compile(r"§ ?14\b")
_STATED = pattern(
    "^ this? invoice? comma? self_billed (?:invoice|credit|document|comma|code|$) | this self_billed"
)


def is_self_billed(layout: Layout) -> bool:
    for passage in find_passages(layout, "self_billed"):
        wording = passage.wording
        is_heading = is_in_the_head(layout, passage.cell) and wording.has("invoice", "credit")
        is_denied = wording.has("negation", "condition") or wording.text.lower().endswith((": no", ": nein"))
        if (_STATED.search(wording.shape) or is_heading) and not is_denied:
            return True
    # German law names a self-billed invoice as a credit note is often named, and this section says so.
    return any(_BY_LAW.search(passage.wording.text) for passage in find_passages(layout, "by_law"))


def self_billing_parties(layout: Layout, read: Parties) -> Parties:
    """The letterhead is mostly the buyer's, so the vendor is sure only where it is called the supplier."""
    blocks = [block for block in find_address_blocks(layout) if block.name and block.party != "delivery"]
    named = {role: block for block in reversed(blocks) for role in _roles(layout, block)}
    seller, buyer = named.get("seller"), named.get("buyer")
    if seller is None or seller.name is None:
        return _in_doubt(layout, read, is_swapped=buyer is None)
    issuers = (buyer.name if buyer else None, read.customer, *read.vendor.values)
    customer = next((name for name in issuers if name and not same_name(name, seller.name)), None)
    own, theirs = frozenset(seller.cells), read.customer_cells
    if not same_name(read.vendor.value or "", seller.name):
        theirs |= read.vendor_cells
    return Parties(certain(seller.name, seller.cells[0]), customer, own, theirs - own)


def _in_doubt(layout: Layout, read: Parties, *, is_swapped: bool) -> Parties:
    names = [name for name in (read.vendor.value, read.customer) if name]
    if is_swapped and len(names) == 2:
        names.reverse()
        read = Parties(read.vendor, names[1], read.customer_cells, read.vendor_cells)
    return replace(
        read, vendor=Guess(tuple(ValueCandidate(name, 0.5, layout.locate(name)) for name in names))
    )


def _roles(layout: Layout, block: AddressBlock) -> set[str]:
    first = block.cells[0]
    near = [*layout.left(first)[:1], *list(layout.above(first, within=2.5))[:1]]
    labels = [first.text.partition(":")[0]] if ":" in first.text else [cell.text for cell in reversed(near)]
    tags = (link_lexicon("parties").tags(label) for label in labels if len(label.split()) < 4)
    return set(next(filter(None, tags), ()))
