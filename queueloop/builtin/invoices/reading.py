"""Each field's guess for one item, from its pages or XML plus options, vendor memory and answers."""

import datetime
import functools
from decimal import Decimal
from typing import Any

from queueloop.builtin.invoices.categories import guess_category, has_catch_all
from queueloop.builtin.invoices.company_names import as_name, name_key, same_name
from queueloop.builtin.invoices.document_types import guess_document_type
from queueloop.builtin.invoices.einvoice import read_einvoice
from queueloop.builtin.invoices.field_parsers import UserAnswers
from queueloop.builtin.invoices.guess import Guess, certain
from queueloop.builtin.invoices.identifiers import compact
from queueloop.builtin.invoices.issue_dates import guess_issue_date, infer_date_order
from queueloop.builtin.invoices.options import InvoiceOptions
from queueloop.builtin.invoices.page_analysis import analyse_pages
from queueloop.builtin.invoices.schema import Invoice
from queueloop.builtin.invoices.totals import TotalCandidate, guess_total
from queueloop.builtin.invoices.vendor_locale import guess_currency
from queueloop.builtin.invoices.vendor_memory import VendorMemory
from queueloop.core.job_api import Item
from queueloop.errors import ItemError

MAIN_FIELDS = ("document_type", "vendor", "invoice_number", "issue_date", "total", "currency")


class InvoiceReading:
    def __init__(self, item: Item, vendor: str | None = None, total: Decimal | None = None) -> None:
        """`vendor` and `total` override the guesses when looking up vendor memory and the currency."""
        if item.document is None:
            raise ItemError(
                "unsupported", "This is a row of a table. Give this job the documents themselves."
            )
        self.item = item
        self.options = InvoiceOptions.model_validate(item.options)
        self.answers = UserAnswers(item, self.options)
        self._given_total = self.answers.values.get("total", total)
        self.einvoice = _einvoice(item.document.xml, has_pages=item.document.format != "xml")
        self.page = analyse_pages(item.document, self.options.company)
        name = self.answers.values.get("vendor") or vendor or self.vendor_name.value
        self.vendor = VendorMemory(item.memory, name_key(name or ""))

    def guess(self, field: str) -> Guess[Any]:
        """For one of the main fields, or the category."""
        if self.einvoice and field not in ("vendor", "category"):
            value = getattr(self.einvoice, field)
            return Guess() if value is None else certain(abs(value) if field == "total" else value)
        if field == "invoice_number":
            return self.page.number
        guess: Guess[Any] = getattr(self, "vendor_name" if field == "vendor" else field)
        return guess

    @functools.cached_property
    def printed_vendor(self) -> Guess[str]:
        if self.einvoice:
            return certain(self.einvoice.vendor) if self.einvoice.vendor else Guess()
        return self.page.parties.vendor

    @functools.cached_property
    def letterhead(self) -> VendorMemory:
        """The memory under a key that identifies this vendor's documents, even if its name is misread."""
        printed = self.printed_vendor
        tax_id = self.einvoice.vendor_tax_id if self.einvoice else self.page.tax_id and self.page.tax_id.value
        # An uncertain name may be the customer's, which other vendors print too, so use the top two.
        names = printed.values[:1] if printed.sure else sorted(printed.values[:2])
        marks = [*map(name_key, names), *([compact(tax_id)] if tax_id else [])]
        if not printed.sure and len(marks) < 2:
            marks += [iban.value for iban in self.page.ibans[:1]]
        return VendorMemory(self.item.memory, "|".join(marks))

    @functools.cached_property
    def vendor_name(self) -> Guess[str]:
        printed = self.printed_vendor
        if name := self.letterhead.recall("name"):  # as a person gave it
            return certain(name, self.page.layout.locate(name) or printed.cell)
        return printed

    def is_own_company(self, name: str) -> bool:
        return bool(self.options.company) and same_name(name, self.options.company)

    @functools.cached_property
    def answered_date_order(self) -> str | None:
        """The date order implied by the user's answer about an ambiguous date."""
        days = [self.answers.values.get(field) for field in ("issue_date", "due_date")]
        for date in self.page.dates:
            orders = [order for order, day in date.match.readings.items() if day in days]
            if date.match.separator and len(orders) == 1:
                return orders[0]
        return None

    @functools.cached_property
    def date_order(self) -> str | None:
        page = self.page
        separators = {date.match.separator for date in page.dates} - {None}
        shown = infer_date_order(page.layout, page.dates)
        # Dates with different separators have different authors, such as the vendor and a browser.
        known = self.answered_date_order or (len(separators) == 1 and shown)
        if known := known or self.vendor.recall("date_order"):
            return str(known)
        usual = page.locale.language_order or page.locale.country_order
        hints = {shown, usual, "dmy" if separators == {"."} and usual != "ymd" else None}
        # A setting that contradicts the document leaves the order open, and so becomes a question.
        hints = (hints | {self.options.date_order}) - {None, "auto"}
        return hints.pop() if len(hints) == 1 else None

    def readings_of(self, day: datetime.date) -> list[datetime.date]:
        """The days that a printed date can mean, if it can mean this one."""
        readings = (date.match.days(self.date_order) for date in self.page.dates)
        return min((days for days in readings if day in days), key=len, default=[])

    @functools.cached_property
    def issue_date(self) -> Guess[datetime.date]:
        return guess_issue_date(self.page.layout, self.page.dates, self.date_order)

    @functools.cached_property
    def total(self) -> Guess[Decimal]:
        return guess_total(self.page.layout, self.page.amounts, self.page.totals)

    def evidence_for(self, amount: Decimal | None) -> TotalCandidate | None:
        return next((t for t in self.page.totals if amount is not None and t.amount.abs == abs(amount)), None)

    @functools.cached_property
    def currency(self) -> Guess[str]:
        page, remembered = self.page, self.vendor.recall("currency")
        local = [remembered] if remembered else page.locale.currencies(self.issue_date.value)
        is_export = page.locale.is_export and not any(tax.abs for tax in page.amounts.with_role("tax"))
        if is_export and not remembered and any(one.currency_sign == "$" for one in page.amounts.all):
            local.append("USD")  # countries with a dollar of their own often bill abroad in this one
        given = self.evidence_for(self._given_total)
        at_total = given.amount.cell if given else self.total.cell
        return guess_currency(page.layout, page.amounts.all, at_total, local, self.options.currency or None)

    @functools.cached_property
    def document_type(self) -> Guess[str]:
        page = self.page
        return guess_document_type(
            page.layout,
            page.amounts,
            page.totals[0].amount if page.totals else None,
            numbered=page.is_numbered,
            only_receipts=self.options.only_receipts,
        )

    @functools.cached_property
    def category(self) -> Guess[str]:
        if remembered := self.options.category_named(self.vendor.recall("category") or ""):
            return certain(remembered)
        lines = self.einvoice.lines if self.einvoice else self.page.table.parsed
        bought = [self.printed_vendor.value or "", *(line.description or "" for line in lines[:12])]
        texts = [". ".join(bought)]
        if not self.einvoice:
            own = (c for c in self.page.layout.cells[:80] if c not in self.page.parties.customer_cells)
            texts.append(". ".join(filter(None, (as_name(cell.text) for cell in own))))
        guess = guess_category(self.options.categories, texts, self.item)
        # With a catch-all category, a near tie is no reason to send an e-invoice to review.
        is_sure = guess.sure or bool(self.einvoice and has_catch_all(self.options.categories))
        return Guess(guess.candidates, is_sure)


@functools.lru_cache(maxsize=8)
def _einvoice(attached: tuple[str, ...], *, has_pages: bool) -> Invoice | None:
    for xml in attached:
        try:
            if fields := read_einvoice(xml):
                return Invoice.model_validate(fields)
        except (ItemError, ValueError) as error:
            if has_pages:
                continue  # the pages say the same, and can still be read
            if isinstance(error, ItemError):
                raise
            raise ItemError(
                "unreadable",
                "The e-invoice's currency is no three-letter code. Ask the sender for a corrected one.",
            ) from error
    return None
