"""Invoices for a deposit, and the deposits that a final invoice deducts."""

from decimal import Decimal

from queueloop.builtin.invoices.amount_roles import PageAmount
from queueloop.builtin.invoices.arithmetic import is_close, sum_of
from queueloop.builtin.invoices.citations import (
    Passage,
    cited_in,
    find_headings,
    find_passages,
    is_of_a_series,
    without,
)
from queueloop.builtin.invoices.layout import Layout
from queueloop.builtin.invoices.link_words import Wording, link_lexicon, pattern, read_wording
from queueloop.builtin.invoices.page_analysis import PageAnalysis

_CUES = ("advance", "advance_invoice")
_TITLE = pattern(
    """^ corrected? rate? (?:advance invoice | invoice comma? rate? advance) (?P<own>code)? date?
    (?:$|comma|rate|word)"""
)
_FINAL_TITLE = pattern("^ corrected? final invoice (?P<own>code)? date? (?:$|comma)")
_DEPOSIT_LINE = pattern("^ rate? advance | comma rate? advance rate? comma? $")
_DEDUCTED_INVOICE = pattern("^ less earlier? invoice")
_MAX_ROWS = 40  # from the total to what is left to pay


def advance_titles(layout: Layout) -> list[tuple[Passage, list[str]]]:
    """Each with the number that it has. Under a final invoice's title, such words cite a deposit."""
    return find_headings(layout, _FINAL_TITLE, "final_invoice") or find_headings(layout, _TITLE, *_CUES)[:1]


def is_prepayment(page: PageAnalysis, own: str | None, total: Decimal | None) -> bool:
    for title, numbers in advance_titles(page.layout):
        if title.wording.has("final"):
            return False
        # A short number counts the instalments, as in "Abschlagsrechnung 2".
        if all(len(number) < 3 for number in without(own, numbers)):
            return True
    lines = [line for line in page.table.parsed if line.amount]
    return bool(total and lines) and all(
        (line.amount or 0) > 0 and _bills_a_deposit(line.description or "") for line in lines
    )


def _bills_a_deposit(description: str) -> bool:
    if "advance" not in link_lexicon("cues").tags(description):
        return False
    wording = read_wording(description)
    # "Advance" and "deposit" also begin the names of tickets and boxes.
    is_a_name = wording.shape.startswith("advance word") and not _is_set_off(wording)
    return bool(_DEPOSIT_LINE.search(wording.shape)) and not (is_a_name or wording.has("less", "invoice"))


def _is_set_off(wording: Wording) -> bool:
    """Whether a colon or a word such as "for" follows the first phrase."""
    return bool(wording.text[wording.tokens[0].end : wording.tokens[1].start].strip())


def find_deductions(layout: Layout) -> list[Passage]:
    """The places that speak of a deposit, or take an invoice off."""
    less = (one for one in find_passages(layout, "less") if _DEDUCTED_INVOICE.match(one.wording.shape))
    return [*find_passages(layout, *_CUES), *less]


def deducted_invoices(layout: Layout, own: str | None) -> list[str]:
    passages = find_deductions(layout)
    rows = [read_wording(layout.row_text(passage.cell.row)) for passage in passages]
    codes = (row.text[token.start : token.end] for row in rows for token in row.tokens if token.tag == "code")
    # Without the word "invoice", only a number with the letters of this one's series is known for one.
    alike = [code for code in codes if own and not code.isdigit() and is_of_a_series(code, own)]
    return without(own, [*cited_in(passages), *alike])


def find_prepaid(page: PageAnalysis, total: Decimal) -> Decimal | None:
    """The deposits that lead from the total to a smaller amount that is left to pay."""
    passages = [one for one in find_deductions(page.layout) if not _is_requested(one)]
    rows = {cell.row for passage in passages for cell in passage.cells}
    totals = [one.row for one in page.amounts.all if one.abs == total] if rows else []
    for rest in reversed(page.amounts.with_role("due", "grand", "total", "nett")[-8:] if totals else []):
        start = max((row for row in totals if row < rest.row), default=totals[0])
        if not 0 <= rest.value < total or rest.row in rows:
            continue
        between = range(start + 1, min(rest.row, start + _MAX_ROWS))
        deducted = [page.amounts.in_row(row) for row in between if rows and row >= min(rows)]
        listed = [page.amounts.in_row(row) for row in sorted(rows)]
        is_listed = rest.role == "due" and _adds_up_to(listed, total - rest.value)
        if is_listed or (rows & {*between} and _adds_up_to(deducted, total - rest.value)):
            return total - rest.value
    return None


def _is_requested(passage: Passage) -> bool:
    return passage.wording.has("requested", "condition", "general") and not passage.wording.has("less")


def _adds_up_to(rows: list[list[PageAmount]], wanted: Decimal) -> bool:
    """A deposit is printed gross, or as net and tax, and several may have a sum of their own."""
    priced = [row for row in rows if row]
    largest = [max(one.abs for one in row) for row in priced]
    untaxed = [max(one.abs for one in row) for row in priced if row[-1].role != "tax"]
    sums = (*largest, sum_of(largest), sum_of(untaxed), sum_of(one.abs for row in priced for one in row))
    return any(is_close(one, wanted) for one in sums if one)
