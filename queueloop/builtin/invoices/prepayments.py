"""Invoices for a deposit, and the deposits that a final invoice deducts."""

from decimal import Decimal

from queueloop.builtin.invoices.amount_roles import TOTAL_ROLES, PageAmount
from queueloop.builtin.invoices.arithmetic import is_close, sum_of
from queueloop.builtin.invoices.citations import (
    Passage,
    cited_in,
    find_headings,
    find_passages,
    is_of_a_series,
    without,
)
from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.link_words import Wording, link_lexicon, pattern, read_wording
from queueloop.builtin.invoices.page_analysis import PageAnalysis
from queueloop.builtin.invoices.status_words import status_lexicon

_CUES = ("advance", "advance_invoice")
_TITLE = pattern(
    """^ corrected? rate? (?:advance invoice | invoice comma? rate? advance) (?P<own>code)? date?
    (?:$|comma|rate|word)"""
)
_FINAL_TITLE = pattern("^ corrected? final invoice (?P<own>code)? date? (?:$|comma)")
_DEPOSIT_LINE = pattern("^ rate? advance | comma rate? advance rate? comma? $")
_DEDUCTED_INVOICE = pattern("^ less earlier? invoice")
_MAX_SUMS = 8  # what is left to pay is among the last


def advance_titles(layout: Layout) -> list[tuple[Passage, list[str]]]:
    """Each with the number that it has. Under a final invoice's title, such words cite a deposit."""
    return find_headings(layout, _FINAL_TITLE, "final_invoice") or find_headings(layout, _TITLE, *_CUES)[:1]


def is_prepayment(page: PageAnalysis, own: str | None, total: Decimal | None) -> bool:
    if is_final(page.layout):
        return False
    for _, numbers in advance_titles(page.layout):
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


def deduction_cells(layout: Layout) -> list[PageCell]:
    cells = (cell for passage in find_deductions(layout) for cell in passage.cells)
    return [cell for cell in cells if link_lexicon("cues").tags(cell.text) & {*_CUES, "less"}]


def is_final(layout: Layout) -> bool:
    return bool(find_headings(layout, _FINAL_TITLE, "final_invoice"))


def deducted_invoices(layout: Layout, own: str | None) -> list[str]:
    rows = [read_wording(layout.row_text(cell.row)) for cell in deduction_cells(layout)]
    codes = (code for row in rows for code in row.all_codes)
    # Without the word "invoice", only a number with the letters of this one's series is known for one.
    alike = [code for code in codes if own and not code.isdigit() and is_of_a_series(code, own)]
    return without(own, [*cited_in(find_deductions(layout)), *alike])


def find_prepaid(page: PageAnalysis, total: Decimal) -> Decimal | None:
    """The deposits that lead from the total to a smaller amount that is left to pay."""
    rows = sorted({cell.row for cell in deduction_cells(page.layout) if not _is_requested(cell.text)})
    totals = [one.row for one in page.amounts.all if one.abs == total and one.row not in rows]
    if not (rows and totals):
        return None
    sums = page.amounts.with_role(*TOTAL_ROLES)[-_MAX_SUMS:]
    rests = [one for one in sums if 0 <= one.value < total and one.row not in rows]
    found = (_deducted(page, rows, totals, total, rest) for rest in reversed(rests))
    return next(filter(None, found), None) if rests else _paid_under(page, rows, totals[-1], total)


def _deducted(
    page: PageAnalysis, rows: list[int], totals: list[int], total: Decimal, rest: PageAmount
) -> Decimal | None:
    if "later" in link_lexicon("words").tags(rest.label):
        return None  # the deposit is only asked for
    start = max((row for row in totals if row < rest.row), default=totals[0])
    between = [one for one in page.amounts.all if start < one.row < rest.row]
    payments = [one for one in between if one.role == "paid" and one.row not in rows]
    wanted = total - rest.value - sum_of(one.abs for one in payments)
    first = next((row for row in rows if start < row < rest.row), rest.row)
    under = sorted({one.row for one in between if one.row >= first and one not in payments})
    # Deposits that are listed elsewhere count only where an amount due bears them out.
    for places in (under, rows if rest.role == "due" else []):
        if _adds_up_to([page.amounts.in_row(row) for row in places], wanted):
            return wanted
    return None


def _paid_under(page: PageAnalysis, rows: list[int], total_row: int, total: Decimal) -> Decimal | None:
    """A deposit in the row under the total, where the rest is not printed."""
    under = page.amounts.in_row(total_row + 1) if total_row + 1 in rows else []
    if len(under) != 1 or under[0].cell.is_sentence or not 0 < under[0].abs < total:
        return None
    is_repeated = sum(one.abs == under[0].abs for one in page.amounts.all) > 1
    is_paid = under[0].value < 0 or "approved" in status_lexicon("terms").tags(under[0].label)
    return under[0].abs if is_paid and not is_repeated else None


def _is_requested(text: str) -> bool:
    wording = read_wording(text)
    return wording.has("requested", "condition", "general") and not wording.has("less")


def _adds_up_to(rows: list[list[PageAmount]], wanted: Decimal) -> bool:
    """A deposit is printed gross, or as net and tax, and several may have a sum of their own."""
    priced = [row for row in rows if row]
    largest = [max(one.abs for one in row) for row in priced]
    untaxed = [max(one.abs for one in row) for row in priced if row[-1].role != "tax"]
    sums = (*largest, sum_of(largest), sum_of(untaxed), sum_of(one.abs for row in priced for one in row))
    return any(is_close(one, wanted) for one in sums if one)
