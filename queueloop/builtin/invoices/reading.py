"""Each field's guess for one item, from its pages or XML plus options, the supplier's profile and answers."""

import datetime
import functools
from dataclasses import replace
from decimal import Decimal
from typing import Any

from queueloop.builtin.invoices.bank_statements import stand_in
from queueloop.builtin.invoices.categories import guess_category, has_catch_all
from queueloop.builtin.invoices.company_names import as_name, name_key, names_agree, same_name
from queueloop.builtin.invoices.document_types import guess_document_type, reason_for
from queueloop.builtin.invoices.einvoice import EInvoice, read_einvoice
from queueloop.builtin.invoices.field_parsers import UserAnswers
from queueloop.builtin.invoices.guess import Guess, ValueCandidate, certain
from queueloop.builtin.invoices.issue_dates import guess_issue_date, infer_date_order
from queueloop.builtin.invoices.layout import CLEAR_PRINT
from queueloop.builtin.invoices.learned_fields import LearnedField, LearnedValue, read_learned
from queueloop.builtin.invoices.linked_pages import linked_type, with_links
from queueloop.builtin.invoices.mail_body import as_printed
from queueloop.builtin.invoices.mail_pieces import COVERING_NOTE
from queueloop.builtin.invoices.options import InvoiceOptions
from queueloop.builtin.invoices.page_analysis import analyse_pages
from queueloop.builtin.invoices.schema import BOOKED_TYPES
from queueloop.builtin.invoices.self_billing import is_self_billed
from queueloop.builtin.invoices.status_words import status_in_note
from queueloop.builtin.invoices.supplier_marks import SupplierMarks
from queueloop.builtin.invoices.supplier_profile import SupplierProfile
from queueloop.builtin.invoices.vendor_locale import guess_currency
from queueloop.core.job_api import Item
from queueloop.errors import ItemError

MAIN_FIELDS = ("document_type", "vendor", "invoice_number", "issue_date", "total", "currency")
LEARNED_FIELDS = ("document_type", "invoice_number", "issue_date", "total")
BILLED_BY_MANY = 3  # suppliers; a name that so many have billed is probably the user's own


class InvoiceReading:
    def __init__(self, item: Item, vendor: str | None = None, total: Decimal | None = None) -> None:
        """`vendor` and `total` override the guesses when looking up the profile and the currency."""
        if item.document is None:
            raise ItemError(
                "unsupported", "This is a row of a table. Give this job the documents themselves."
            )
        self.item = item
        self.options = InvoiceOptions.model_validate(item.options)
        self.einvoice = _einvoice(item.document.xml, has_pages=item.document.format != "xml")
        printed = as_printed(stand_in(item) or item.document)
        self.page = with_links(analyse_pages(printed, self.options.company))
        self.answers = UserAnswers(item, self.options, self.page.layout)
        self.given_total = self.answers.values.get("total", total)
        self.item_name = f"{item.batch}/{item.id}"
        self.marks = SupplierMarks(item.memory, self.page, self.einvoice, self.printed("vendor"))
        self._known = self.marks.recognise()
        name = self.answers.values.get("vendor") or vendor or self.vendor_name.value
        is_known = self._known is not None and name == self._known.name  # it may have been renamed
        self.vendor = SupplierProfile(
            item.memory, self._known.key if self._known and is_known else name_key(name or "")
        )
        self._learned: dict[str, LearnedValue | None] = {}

    def guess(self, field: str) -> Guess[Any]:
        """For one of the main fields, or the category."""
        if field in ("vendor", "category"):
            return self.vendor_name if field == "vendor" else self.category
        guess = self.printed(field)
        is_booked = field == "document_type" and guess.value in BOOKED_TYPES
        if is_booked and (sale := self._as_sale(guess) or self._as_possible_sale(guess)):
            return sale
        is_only_untitled = (
            field == "document_type" and guess.values[1:] == ["other"] and not reason_for(guess)
        )
        if is_only_untitled and (total := self.learned("total")) and total.is_firm:
            return replace(guess, sure=True)  # it is laid out as this supplier's bills are
        if (learned := self.learned(field)) is None:
            return guess
        if learned.value is None:
            return Guess(is_absent=True)
        first = ValueCandidate(learned.value, 1, learned.cell)
        others = (one for one in guess.candidates if one.value != learned.value)
        return replace(
            guess, candidates=(first, *others), sure=learned.is_firm or learned.value == guess.value
        )

    def printed(self, field: str) -> Guess[Any]:
        """The guess for a main field from the document alone."""
        if self.einvoice:
            value = getattr(self.einvoice, field)
            if field == "document_type" and self.einvoice.is_negative_credit:
                return Guess((ValueCandidate(value, 0.5), ValueCandidate("invoice", 0.5)))
            return Guess() if value is None else certain(abs(value) if field == "total" else value)
        page = self.page
        on_page: dict[str, Guess[Any]] = {
            "vendor": page.parties.vendor,
            "invoice_number": page.number,
            "total": page.total,
        }
        return on_page[field] if field in on_page else getattr(self, field)

    @functools.cached_property
    def layouts(self) -> dict[str, list[LearnedField]]:
        stored = self.vendor.recall("anchors") or {}
        return {field: [LearnedField.model_validate(one) for one in known] for field, known in stored.items()}

    def learned(self, field: str) -> LearnedValue | None:
        """What the supplier's confirmed documents make of a field, where that has a say."""
        if field not in self._learned:
            guess = self.printed(field)
            known = [] if self.einvoice else self.layouts.get(field, [])
            found = (
                read_learned(self.page, field, guess, one) for one in known if one.item != self.item_name
            )
            counting = (
                one
                for one in found
                if one
                and (one.field.is_answered or one.value == guess.value or (one.is_firm and not guess.sure))
            )
            self._learned[field] = max(
                counting, key=lambda one: (one.is_firm, one.field.is_answered), default=None
            )
        return self._learned[field]

    @functools.cached_property
    def from_profile(self) -> list[str]:
        """The fields that the supplier's profile settles."""
        settled = {
            "vendor": self._known and self._known.sure and self._known.key == self.vendor.key,
            **{field: (one := self.learned(field)) and one.is_firm for field in LEARNED_FIELDS},
            "category": self.options.category_named(self.vendor.recall("category") or ""),
        }
        return [
            field for field, is_settled in settled.items() if is_settled and field not in self.answers.values
        ]

    @property
    def waived_doubts(self) -> set[str | None]:
        """The kinds of doubt about the total that the profile settles. In clear print it is a witness."""
        learned = self.learned("total")
        if not (learned and learned.is_firm):
            return set()
        is_clear = learned.cell is None or learned.cell.confidence >= CLEAR_PRINT
        return {learned.field.waives, "witness" if is_clear else None}

    @functools.cached_property
    def vendor_name(self) -> Guess[str]:
        printed, known = self.printed("vendor"), self._known
        if known is None:
            return printed
        first = ValueCandidate(known.name, 1, self.page.layout.locate(known.name) or printed.cell)
        others = (one for one in printed.candidates if not same_name(one.value, known.name))
        if printed.sure and not known.sure and not same_name(printed.value or "", known.name):
            return replace(printed, candidates=(printed.candidates[0], first), sure=False)
        return replace(printed, candidates=(first, *others), sure=known.sure)

    def needs_number(self, document_type: str) -> bool:
        """A till's slip needs none, even where it calls itself an invoice."""
        page = self.page
        is_sale = page.layout.is_scan or bool(page.amounts.with_role("paid"))
        return document_type != "receipt" and not (page.layout.is_till and is_sale)

    def is_own_company(self, name: str) -> bool:
        company = self.options.company
        is_misread = self.page.layout.is_scan and same_name(name, company)
        return bool(company) and (is_misread or name_key(name) == name_key(company))

    def _as_sale(self, guess: Guess[str]) -> Guess[str] | None:
        """The type of an invoice that the user's own firm has issued."""
        name = self.answers.values.get("vendor") or self.vendor_name.value or ""
        profile = SupplierProfile(self.item.memory, name_key(name))  # a model's vendor does not count
        is_own = self.is_own_company(name) or profile.recall("own")
        is_like_own = bool(self.options.company) and names_agree(name, self.options.company)
        if not is_own and (
            is_own is False or not (is_like_own or len(profile.recall("billed_by") or ()) >= BILLED_BY_MANY)
        ):
            return None
        has_customer = (self.einvoice or self.page.parties).customer is not None
        is_sure = bool(is_own) and has_customer and (self.vendor_name.sure or "vendor" in self.answers.values)
        return Guess((ValueCandidate("sale", 1), *guess.candidates), is_sure)

    @functools.cached_property
    def is_self_billed(self) -> bool:
        is_coded = self.einvoice is not None and self.einvoice.invoice_kind == "self_billed"
        return is_coded or is_self_billed(self.page.layout)

    def _as_possible_sale(self, guess: Guess[str]) -> Guess[str] | None:
        """Both parties keep a self-billed invoice, so it is a purchase only if the firm is its buyer."""
        if not self.is_self_billed:
            return None
        buyer = (self.einvoice or self.page.parties).customer or ""
        profile = SupplierProfile(self.item.memory, name_key(buyer))
        is_named = bool(buyer and self.options.company) and names_agree(buyer, self.options.company)
        if is_named or profile.recall("own") or len(profile.recall("billed_by") or ()) >= BILLED_BY_MANY:
            return None
        return Guess((ValueCandidate("sale", 1), *guess.candidates))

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
        dates = page.dates
        separators = {date.match.separator for date in dates} - {None}
        shown = infer_date_order(page.layout, dates)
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
    def currency(self) -> Guess[str]:
        page, remembered = self.page, self.vendor.recall("currency")
        local = page.locale.currencies(self.issue_date.value)
        given = page.evidence_for(self.given_total)
        at_total = given.amount.cell if given else self.guess("total").cell
        default = self.options.currency or None
        return guess_currency(
            page.layout, page.amounts.all, at_total, local, default, locale=page.locale, remembered=remembered
        )

    @functools.cached_property
    def document_type(self) -> Guess[str]:
        page = self.page
        guess = guess_document_type(
            page.layout,
            page.amounts,
            page.totals[0].amount if page.totals else None,
            numbered=page.is_numbered,
            only_receipts=self.options.only_receipts,
        )
        guess = linked_type(page, guess)
        said = status_in_note(str(self.item.facts.get(COVERING_NOTE, "")))
        # The mail may as well speak of an earlier invoice, so this is only a question.
        return (
            Guess((*guess.candidates, ValueCandidate(said, 0)))
            if said and guess.value in BOOKED_TYPES
            else guess
        )

    @functools.cached_property
    def category(self) -> Guess[str]:
        if remembered := self.options.category_named(self.vendor.recall("category") or ""):
            return certain(remembered)
        lines = self.einvoice.lines if self.einvoice else self.page.table.parsed
        bought = [self.printed("vendor").value or "", *(line.description or "" for line in lines[:12])]
        texts = [". ".join(bought)]
        if not self.einvoice:
            own = (c for c in self.page.layout.cells[:80] if c not in self.page.parties.customer_cells)
            texts.append(". ".join(filter(None, (as_name(cell.text) for cell in own))))
        guess = guess_category(self.options.categories, texts, self.item)
        # A list with a catch-all is a rough one, so a near tie is no reason to ask.
        is_sure = guess.sure or has_catch_all(self.options.categories)
        return Guess(guess.candidates, is_sure)


@functools.lru_cache(maxsize=8)
def _einvoice(attached: tuple[str, ...], *, has_pages: bool) -> EInvoice | None:
    for xml in attached:
        try:
            if fields := read_einvoice(xml):
                return EInvoice.model_validate(fields)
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
