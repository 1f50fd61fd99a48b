"""Corrects a page's analysis by what the page says of other documents, whose numbers and dates it prints."""

import copy
import functools
from decimal import Decimal

from queueloop.builtin.invoices.amount_roles import has_money
from queueloop.builtin.invoices.citations import Passage, without
from queueloop.builtin.invoices.document_numbers import guess_number
from queueloop.builtin.invoices.guess import Guess, ValueCandidate, certain
from queueloop.builtin.invoices.identifiers import find_tax_id
from queueloop.builtin.invoices.issue_dates import PageDate
from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.link_words import link_lexicon
from queueloop.builtin.invoices.page_analysis import PageAnalysis
from queueloop.builtin.invoices.payment_confirmations import amount_paid, find_confirmation
from queueloop.builtin.invoices.prepayments import advance_titles, deduction_cells, find_prepaid
from queueloop.builtin.invoices.replacements import (
    citing_passages,
    find_superseded,
    numbers_in_titles,
    replaced_numbers,
)
from queueloop.builtin.invoices.self_billing import is_self_billed, self_billing_parties

_PURCHASES = ("invoice", "receipt")


@functools.lru_cache(maxsize=8)
def with_links(analysed: PageAnalysis) -> PageAnalysis:
    page, layout = copy.copy(analysed), analysed.layout
    page.number = _own_number(page)
    page.total = _own_total(page)
    page.dates = _own_dates(page)
    if is_self_billed(layout):
        page.parties = parties = self_billing_parties(layout, page.parties)
        page.tax_id = find_tax_id(layout, parties.vendor_cells, parties.customer_cells)
    return page


def _titles(layout: Layout) -> list[tuple[Passage, list[str]]]:
    return [*numbers_in_titles(layout), *advance_titles(layout)]


def _own_number(page: PageAnalysis) -> Guess[str]:
    guess, cited = page.number, _cited_places(page)
    is_misled = any((one.cell, one.value) in cited for one in guess.mentions[: 1 if guess.sure else None])
    if is_misled and (other := guess_number(page.layout, cited=cited)).value:
        guess = other
    # The labels of references.yaml do not include titles such as "Anzahlungsrechnung".
    titled = [(code, title.cell) for title, codes in _titles(page.layout) for code in codes if len(code) > 2]
    if guess.sure or not titled:
        return guess
    labelled = (one.value for one in guess.mentions if one.value and "label invoice" in one.features)
    return guess if without(titled[0][0], labelled) else certain(*titled[0])


def _cited_places(page: PageAnalysis) -> set[tuple[PageCell, str]]:
    layout = page.layout
    cited = {(cell, code) for one, codes in citing_passages(layout) for cell in one.cells for code in codes}
    deductions = {cell for cell in deduction_cells(layout) if has_money(layout.rows[cell.row])}
    mentions = ((one.cell, one.value) for one in page.number.mentions)
    return cited | {(cell, value) for cell, value in mentions if cell and value and cell in deductions}


def _own_dates(page: PageAnalysis) -> list[PageDate]:
    citing = {cell for passage, _ in citing_passages(page.layout) for cell in passage.cells}
    own = [one for one in page.dates if one.cell not in citing or "due" in one.tags]
    if amount_paid(page):
        own = [one for one in own if "invoice" not in one.tags]
    return own if any("due" not in one.tags for one in own) else page.dates


def _own_total(page: PageAnalysis) -> Guess[Decimal]:
    """A receipt also prints its invoice's total, and a final invoice what is left after the deposits."""
    guess = page.total
    if paid := amount_paid(page):
        return certain(paid.abs, paid.cell)
    for whole in (one for one in page.totals[:4] if "taxed" in one.features):
        prepaid = find_prepaid(page, whole.value)
        is_settled = guess.sure and guess.value == whole.value
        if prepaid and not is_settled and guess.value in (whole.value, whole.value - prepaid):
            return certain(whole.value, whole.amount.cell)
    return guess


def linked_type(page: PageAnalysis, guess: Guess[str]) -> Guess[str]:
    """The document's type, given the one that its title and contents suggest."""
    if guess.value == "credit_note":
        return certain("invoice", guess.cell) if _only_sounds_like_a_credit(page, guess) else guess
    if guess.value not in _PURCHASES:
        return guess
    if superseded := find_superseded(page.layout, page.number.value):
        cell, is_plain = superseded
        others = (one for one in guess.candidates if one.value != "void" and not is_plain)
        return Guess((ValueCandidate("void", 1, cell), *others), is_plain)
    if any(one.value not in _PURCHASES and (one.cell or one.value != "other") for one in guess.candidates):
        return guess
    if confirmation := find_confirmation(page):
        return certain("receipt", confirmation)
    titles = [] if guess.sure else _titles(page.layout)
    return certain("invoice", titles[0][0].cell) if titles else guess


def _only_sounds_like_a_credit(page: PageAnalysis, guess: Guess[str]) -> bool:
    """Some credit notes' titles also head a self-billed invoice, or one that is issued anew."""
    if guess.cell is None or not page.totals or page.totals[0].amount.value <= 0:
        return False
    if link_lexicon("parties").tags(guess.cell.text) == {"title"}:
        return is_self_billed(page.layout)
    is_correction = "correction_note" in link_lexicon("cues").tags(guess.cell.text)
    return is_correction and bool(replaced_numbers(page.layout, page.number.value))
