"""Documents that only confirm the payment of an invoice."""

from collections.abc import Container
from decimal import Decimal

from queueloop.builtin.invoices.amount_roles import PageAmount, has_money, unknown_words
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
from queueloop.builtin.invoices.link_words import names_an_invoice, pattern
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
    # A mail's title is a word of its subject, and has the same box.
    boxes = {cell.box for cell in said}
    others = [t for t in find_titles(layout) if t.value != "receipt" and t.cell and t.cell.box not in boxes]
    if any(one.score >= _PLAIN_TITLE or (one.score >= 2 and one.value != "invoice") for one in others):
        return None
    if headings:
        return headings[0]
    is_titled = any(one.cell and one.score >= 2 and one.cell.row < said[0].row for one in others)
    is_first = all(one.row >= said[0].row for one in page.amounts.all if one.role)
    return (
        said[0] if is_first and not (is_titled or _charges_anew(page, said)) and paid_invoices(page) else None
    )


def _charges_anew(page: PageAnalysis, thanks: list[PageCell]) -> bool:
    amounts = page.amounts
    if amounts.with_role("previous"):
        return True
    is_itemised = bool(amounts.with_role("tax", "net")) or len(page.table.lines) > 1
    if not any(one.abs for one in amounts.with_role("due")):
        return is_itemised and not amounts.with_role("paid")
    return is_itemised or _lists_purchases(page, thanks)


def _lists_purchases(page: PageAnalysis, thanks: Container[PageCell]) -> bool:
    priced = (one for one in page.amounts.all if one.role is None and has_money([one.cell]))
    named = (one for one in priced if unknown_words(one) and not names_an_invoice(one.label))
    return any(one.cell not in thanks for one in named)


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
    if _lists_purchases(page, cells):
        return None
    paid: dict[Decimal, PageAmount] = {}
    for one in page.amounts.all:
        is_other = lexicon("amounts").tags(one.label) & {"previous", "arrears", "due", "voucher"}
        is_told = one.cell in cells and one.currency_sign and one.role in (None, "paid")
        # A column of payments has a total of its own.
        if one.abs and not (is_other or one.in_column) and (one.role == "paid" or is_told):
            paid[one.abs] = one
    return next(iter(paid.values())) if len(paid) == 1 else None
