"""Runs every extractor over a document's pages. Memory and the user's answers play no part here."""

import functools
from dataclasses import dataclass

from queueloop.builtin.invoices.amount_roles import decimal_mark, find_amounts
from queueloop.builtin.invoices.arithmetic import AmountIndex
from queueloop.builtin.invoices.document_numbers import guess_number
from queueloop.builtin.invoices.document_types import find_titles
from queueloop.builtin.invoices.guess import Guess
from queueloop.builtin.invoices.identifiers import Identifier, find_ibans, find_tax_id
from queueloop.builtin.invoices.issue_dates import PageDate, find_page_dates
from queueloop.builtin.invoices.layout import Layout
from queueloop.builtin.invoices.line_items import LineItemTable, read_line_items
from queueloop.builtin.invoices.parties import Parties, find_parties
from queueloop.builtin.invoices.totals import TotalCandidate, score_totals
from queueloop.builtin.invoices.vendor_locale import VendorLocale, find_vendor_locale
from queueloop.core.document import Document


@dataclass(frozen=True)
class PageAnalysis:
    layout: Layout
    amounts: AmountIndex
    table: LineItemTable
    totals: list[TotalCandidate]
    parties: Parties
    locale: VendorLocale
    dates: list[PageDate]
    number: Guess[str]
    order_number: Guess[str]
    ibans: list[Identifier]
    tax_id: Identifier | None

    @property
    def is_numbered(self) -> bool:
        """Whether a number is explicitly labelled as the invoice number."""
        return any(candidate.score >= 4.5 for candidate in self.number.candidates)


# Cached, since `propose`, `refine` and each check analyse the same document.
@functools.lru_cache(maxsize=8)
def analyse_pages(document: Document, company: str) -> PageAnalysis:
    layout = Layout(document)
    mark = decimal_mark(layout)
    amounts = AmountIndex(find_amounts(layout, mark))
    table = read_line_items(layout, amounts, mark)
    parties = find_parties(layout, company)
    number, credit_number = guess_number(layout, "invoice", "document"), guess_number(layout, "credit")
    dates = find_page_dates(layout)
    if credit_number.sure and any(
        title.value == "credit_note" and title.score > 2 for title in find_titles(layout)
    ):
        # On a credit note, "invoice" labels the number and date of the one that it corrects.
        number = credit_number
        dates = [one for one in dates if "invoice" not in one.tags] or dates
    return PageAnalysis(
        layout,
        amounts,
        table,
        score_totals(layout, amounts, table),
        parties,
        find_vendor_locale(layout, parties.vendor_cells, parties.customer_cells),
        dates,
        number,
        guess_number(layout, "order"),
        find_ibans(layout),
        find_tax_id(layout, parties.vendor_cells, parties.customer_cells),
    )
