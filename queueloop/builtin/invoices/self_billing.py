"""Invoices that the buyer issues in the supplier's name."""

from queueloop.builtin.invoices.address_blocks import AddressBlock, find_address_blocks
from queueloop.builtin.invoices.citations import find_passages, is_in_the_head
from queueloop.builtin.invoices.company_names import same_name
from queueloop.builtin.invoices.guess import Guess, ValueCandidate, certain
from queueloop.builtin.invoices.layout import Layout
from queueloop.builtin.invoices.link_words import link_lexicon, pattern
from queueloop.builtin.invoices.parties import Parties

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
    return False


def self_billing_parties(layout: Layout, read: Parties) -> Parties:
    """The letterhead is the buyer's, so the vendor is the party that is called the supplier, or is addressed."""
    blocks = [block for block in find_address_blocks(layout) if block.name and block.party != "delivery"]
    seller, buyer = (
        next((b for b in blocks if role in _roles(layout, b)), None) for role in ("seller", "buyer")
    )
    if seller is None and buyer is not None:
        seller = next((block for block in blocks if not same_name(block.name or "", buyer.name or "")), None)
        if seller is None:
            return read
    if seller is None or seller.name is None:
        names = [
            ValueCandidate(name, 0.5, layout.locate(name))
            for name in (read.customer, read.vendor.value)
            if name
        ]
        return Parties(Guess(tuple(names)), read.vendor.value, read.customer_cells, read.vendor_cells)
    issuers = (buyer.name if buyer else None, read.customer, *read.vendor.values)
    customer = next((name for name in issuers if name and not same_name(name, seller.name)), None)
    own = frozenset(seller.cells)
    theirs = read.customer_cells | (
        set() if same_name(read.vendor.value or "", seller.name) else read.vendor_cells
    )
    return Parties(certain(seller.name, seller.cells[0]), customer, own, theirs - own)


def _roles(layout: Layout, block: AddressBlock) -> set[str]:
    first = block.cells[0]
    near = [*layout.left(first)[:1], *list(layout.above(first, within=2.5))[:1]]
    labels = [first.text.partition(":")[0]] if ":" in first.text else [cell.text for cell in reversed(near)]
    tags = (link_lexicon("parties").tags(label) for label in labels if len(label.split()) < 4)
    return set(next(filter(None, tags), ()))
