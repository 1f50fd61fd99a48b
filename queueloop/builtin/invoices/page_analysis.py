"""Runs every extractor over a document's pages. Memory and the user's answers play no part here."""

import functools
from decimal import Decimal

from queueloop.builtin.invoices.amount_roles import decimal_mark, find_amounts
from queueloop.builtin.invoices.arithmetic import AmountIndex
from queueloop.builtin.invoices.asides import mark_asides
from queueloop.builtin.invoices.bank_accounts import find_bank_accounts
from queueloop.builtin.invoices.document_numbers import guess_number, is_numbered, labelled_number
from queueloop.builtin.invoices.document_types import find_titles
from queueloop.builtin.invoices.identifiers import find_ibans, find_tax_id
from queueloop.builtin.invoices.issue_dates import find_page_dates
from queueloop.builtin.invoices.layout import Layout
from queueloop.builtin.invoices.line_items import read_line_items
from queueloop.builtin.invoices.parties import find_parties
from queueloop.builtin.invoices.totals import TotalCandidate, find_totals, guess_total
from queueloop.builtin.invoices.vendor_locale import find_vendor_locale
from queueloop.core.document import Document


class PageAnalysis:
    def __init__(self, document: Document, company: str) -> None:
        self.layout = layout = Layout(document)
        self.decimal_mark = mark = decimal_mark(layout)
        self.amounts = AmountIndex(mark_asides(layout, find_amounts(layout, mark)))
        self.table = read_line_items(layout, self.amounts, mark)
        totals = find_totals(layout, self.amounts, self.table)
        self.total = guess_total(layout, totals)
        places = [(one.value, one.cell) for one in self.total.mentions]
        self.totals = sorted(totals, key=lambda one: places.index((one.value, one.amount.cell)))  # best first
        self.parties = parties = find_parties(layout, company)
        self.locale = find_vendor_locale(layout, parties.vendor_cells, parties.customer_cells)
        self.tax_id = find_tax_id(layout, parties.vendor_cells, parties.customer_cells)
        self.ibans = find_ibans(layout)
        self.bank_accounts = find_bank_accounts(layout)
        self.order_number = labelled_number(layout, "order")
        is_credit_note = any(
            title.value == "credit_note" and title.score > 2 for title in find_titles(layout)
        )
        self.number = guess_number(layout, is_credit_note=is_credit_note)
        self.is_numbered = is_numbered(self.number)
        sort_codes = {account.value.split()[0] for account in self.bank_accounts}  # they look like dates
        dates = find_page_dates(layout, self.locale.language)
        self.dates = [
            one for one in dates if one.cell.text[one.match.start : one.match.end] not in sort_codes
        ]
        # On a credit note with a number of its own, "invoice" labels the one that it corrects.
        self.names_corrected = is_credit_note and any(
            "label credit" in m.features for m in self.number.mentions
        )
        if self.names_corrected:
            own = [one for one in self.dates if "invoice" not in one.tags]
            self.dates = own if any(not one.tags & {"other", "due", "order"} for one in own) else self.dates

    def evidence_for(self, total: Decimal | None) -> TotalCandidate | None:
        return next((one for one in self.totals if total is not None and one.value == abs(total)), None)


# Cached, since `propose`, `refine` and each check analyse the same document.
@functools.lru_cache(maxsize=8)
def analyse_pages(document: Document, company: str) -> PageAnalysis:
    return PageAnalysis(document, company)
