"""Corrects a page's analysis by what the page says of other documents, whose numbers and dates it prints."""

import copy
import functools
from decimal import Decimal

from queueloop.builtin.invoices.amount_roles import has_money
from queueloop.builtin.invoices.document_numbers import guess_number
from queueloop.builtin.invoices.guess import Guess, ValueCandidate, certain
from queueloop.builtin.invoices.identifiers import find_tax_id
from queueloop.builtin.invoices.lexicon import fold
from queueloop.builtin.invoices.link_words import link_lexicon
from queueloop.builtin.invoices.page_analysis import PageAnalysis
from queueloop.builtin.invoices.payment_confirmations import amount_paid, find_confirmation
from queueloop.builtin.invoices.prepayments import advance_titles, find_deductions, find_prepaid
from queueloop.builtin.invoices.replacements import (
    citing_passages,
    find_correction,
    find_superseded,
    numbers_in_titles,
)
from queueloop.builtin.invoices.self_billing import is_self_billed, self_billing_parties


@functools.lru_cache(maxsize=8)
def with_links(analysed: PageAnalysis) -> PageAnalysis:
    page, layout = copy.copy(analysed), analysed.layout
    page.number = _own_number(page)
    page.total = _own_total(page)
    citing = {cell for passage, _ in citing_passages(layout) for cell in passage.cells}
    own_dates = [one for one in page.dates if one.cell not in citing or "due" in one.tags]
    page.dates = own_dates if any("due" not in one.tags for one in own_dates) else page.dates
    if is_self_billed(layout):
        page.parties = parties = self_billing_parties(layout, page.parties)
        page.tax_id = find_tax_id(layout, parties.vendor_cells, parties.customer_cells)
    return page


def _own_number(page: PageAnalysis) -> Guess[str]:
    layout, guess = page.layout, page.number
    titles = [*numbers_in_titles(layout), *advance_titles(layout)]
    cited = {
        (cell, code) for passage, codes in citing_passages(layout) for cell in passage.cells for code in codes
    }
    for passage in find_deductions(layout):
        if passage.wording.has("less") or has_money(layout.rows[passage.cell.row]):
            cited |= {(cell, one.value) for cell in passage.cells for one in guess.mentions if one.value}
    is_misled = any((one.cell, one.value) in cited for one in guess.mentions[: 1 if guess.sure else None])
    if is_misled and (other := guess_number(layout, cited=cited)).value:
        guess = other
    # The labels of references.yaml do not include titles such as "Anzahlungsrechnung".
    titled = [(number, title.cell) for title, numbers in titles for number in numbers if len(number) > 2]
    is_rivalled = (
        any(
            "label invoice" in one.features and fold(one.value or "") != fold(titled[0][0])
            for one in guess.mentions
        )
        if titled
        else True
    )
    return guess if guess.sure or is_rivalled else certain(*titled[0])


def _own_total(page: PageAnalysis) -> Guess[Decimal]:
    """A receipt also prints its invoice's total, and a final invoice what is left after the deposits."""
    guess = page.total
    if paid := amount_paid(page):
        return certain(paid.abs, paid.cell)
    for whole in (one for one in page.totals[:4] if "taxed" in one.features):
        prepaid = find_prepaid(page, whole.value)
        if prepaid and guess.value in (whole.value, whole.value - prepaid):
            return (
                guess
                if guess.sure and guess.value == whole.value
                else certain(whole.value, whole.amount.cell)
            )
    return guess


def linked_type(page: PageAnalysis, guess: Guess[str]) -> Guess[str]:
    """The document's type, given the one that its title and contents suggest."""
    layout, own = page.layout, page.number.value
    if guess.value in ("invoice", "receipt"):
        if superseded := find_superseded(layout, own):
            cell, is_plain = superseded
            others = (one for one in guess.candidates if one.value != "void" and not is_plain)
            return Guess((ValueCandidate("void", 1, cell), *others), is_plain)
        is_unopposed = all(
            one.value in ("invoice", "receipt", "other") and (one.value != "other" or not one.cell)
            for one in guess.candidates
        )
        if is_unopposed and (confirmation := find_confirmation(page)):
            return certain("receipt", confirmation)
        if is_unopposed and (titles := [*numbers_in_titles(layout), *advance_titles(layout)]):
            return certain("invoice", titles[0][0].cell)
    if guess.value == "credit_note" and guess.cell and page.totals and page.totals[0].amount.value > 0:
        title = guess.cell.text
        if link_lexicon("parties").tags(title) == {"title"} and is_self_billed(layout):
            return certain("invoice", guess.cell)
        is_correction = "correction_note" in link_lexicon("cues").tags(title)
        if is_correction and (correction := find_correction(layout, own)) and correction.replaces:
            return certain("invoice", guess.cell)
    return guess
