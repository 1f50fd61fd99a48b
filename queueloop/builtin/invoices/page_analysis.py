"""Runs every extractor over a document's pages. Memory and the user's answers play no part here."""

import functools

from queueloop.builtin.invoices.amount_roles import decimal_mark, find_amounts
from queueloop.builtin.invoices.arithmetic import AmountIndex
from queueloop.builtin.invoices.document_numbers import guess_number
from queueloop.builtin.invoices.document_types import find_titles
from queueloop.builtin.invoices.identifiers import find_ibans, find_tax_id
from queueloop.builtin.invoices.issue_dates import find_page_dates
from queueloop.builtin.invoices.layout import Layout
from queueloop.builtin.invoices.line_items import read_line_items
from queueloop.builtin.invoices.parties import find_parties
from queueloop.builtin.invoices.totals import score_totals
from queueloop.builtin.invoices.vendor_locale import find_vendor_locale
from queueloop.core.document import Document


class PageAnalysis:
    def __init__(self, document: Document, company: str) -> None:
        self.layout = layout = Layout(document)
        mark = decimal_mark(layout)
        self.amounts = AmountIndex(find_amounts(layout, mark))
        self.table = read_line_items(layout, self.amounts, mark)
        self.totals = score_totals(layout, self.amounts, self.table)
        self.parties = parties = find_parties(layout, company)
        self.locale = find_vendor_locale(layout, parties.vendor_cells, parties.customer_cells)
        self.tax_id = find_tax_id(layout, parties.vendor_cells, parties.customer_cells)
        self.ibans = find_ibans(layout)
        self.order_number = guess_number(layout, "order")
        self.number = guess_number(layout, "invoice", "document")
        self.dates = find_page_dates(layout)
        credit_number = guess_number(layout, "credit")
        if credit_number.sure and any(
            title.value == "credit_note" and title.score > 2 for title in find_titles(layout)
        ):
            # On a credit note, "invoice" labels the number and date of the one that it corrects.
            self.number = credit_number
            self.dates = [one for one in self.dates if "invoice" not in one.tags] or self.dates

    @property
    def is_numbered(self) -> bool:
        """Whether a number is explicitly labelled as the invoice number."""
        return any(candidate.score >= 4.5 for candidate in self.number.candidates)


# Cached, since `propose`, `refine` and each check analyse the same document.
@functools.lru_cache(maxsize=8)
def analyse_pages(document: Document, company: str) -> PageAnalysis:
    return PageAnalysis(document, company)
