"""Documents that only confirm the payment of an invoice."""

from decimal import Decimal

from queueloop.builtin.invoices.amount_roles import PageAmount
from queueloop.builtin.invoices.citations import (
    Passage,
    cited_in,
    find_headings,
    find_passages,
    passages_on_invoices,
)
from queueloop.builtin.invoices.document_types import find_titles
from queueloop.builtin.invoices.layout import PageCell
from queueloop.builtin.invoices.lexicon import lexicon
from queueloop.builtin.invoices.link_words import pattern
from queueloop.builtin.invoices.page_analysis import PageAnalysis

_TITLE = pattern("^ confirmation (?!general|condition|requested)")
_UNREAL = ("negation", "condition", "general")
_PLAIN_TITLE = 4  # the score of one that stands alone


def find_confirmation(page: PageAnalysis) -> PageCell | None:
    """Where a document says that it confirms a payment. A bill also thanks for the last one."""
    layout = page.layout
    headings = [passage.cell for passage, _ in find_headings(layout, _TITLE, "confirmation")]
    thanks = [one.cell for one in _thanks(page)]
    if not (said := headings or thanks):
        return None
    others = [one for one in find_titles(layout) if one.value != "receipt" and one.cell not in said]
    if any(one.score >= _PLAIN_TITLE or (one.score >= 2 and one.value != "invoice") for one in others):
        return None
    if headings:
        return headings[0]
    is_titled = any(one.cell and one.score >= 2 and one.cell.row < said[0].row for one in others)
    charges = page.amounts.with_role("tax", "net", "previous") or len(page.table.lines) > 1
    is_first = all(one.row >= said[0].row for one in page.amounts.all if one.role)
    return said[0] if is_first and not (is_titled or charges) and paid_invoices(page) else None


def _thanks(page: PageAnalysis) -> list[Passage]:
    found = find_passages(page.layout, "received")
    return [one for one in found if not any(tag in _UNREAL for tag in one.wording.shape.split()[:4])]


def paid_invoices(page: PageAnalysis) -> list[str]:
    """On a till's slip, "invoice no." labels the slip's own number."""
    passages = passages_on_invoices(page.layout)
    is_slip = page.layout.is_till and not find_passages(page.layout, "confirmation", "received")
    return cited_in(one for one in passages if not is_slip or one.wording.has("paying"))


def amount_paid(page: PageAnalysis) -> PageAmount | None:
    """The one amount that a receipt for an invoice says was paid, which may be a part of that invoice."""
    titles = {one.value for one in find_titles(page.layout) if one.score >= _PLAIN_TITLE}
    is_receipt = titles == {"receipt"} or find_confirmation(page)
    if not is_receipt or page.amounts.with_role("tax", "net", "change", "tip") or not paid_invoices(page):
        return None
    cells = {cell for passage in _thanks(page) for cell in passage.cells}
    paid: dict[Decimal, PageAmount] = {}
    for one in page.amounts.all:
        is_earlier = lexicon("amounts").tags(one.label) & {"previous", "arrears", "due"}
        is_told = one.cell in cells and one.currency_sign and one.role in (None, "paid")
        if one.abs and not is_earlier and (one.role == "paid" or is_told):
            paid[one.abs] = one
    # A column of payments has a total of its own.
    return next((one for one in paid.values() if len(paid) == 1 and not one.in_column), None)
