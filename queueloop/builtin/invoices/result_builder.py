"""Builds the Invoice result: values given by a model or the user, and the rest from the document."""

import datetime
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from queueloop.builtin.invoices.bank_statements import statement_note
from queueloop.builtin.invoices.company_names import same_name
from queueloop.builtin.invoices.document_links import add_links
from queueloop.builtin.invoices.document_types import payment_method
from queueloop.builtin.invoices.identifiers import has_valid_check_digit, is_iban
from queueloop.builtin.invoices.net_and_tax import printed_net_and_tax, reconcile_net_and_tax
from queueloop.builtin.invoices.payee_accounts import accounts_to_pay
from queueloop.builtin.invoices.payment_terms import find_due_date
from queueloop.builtin.invoices.reading import MAIN_FIELDS, InvoiceReading
from queueloop.builtin.invoices.schema import BOOKED_TYPES, Invoice, Place
from queueloop.builtin.invoices.totals import amount_due


def build_result(reading: InvoiceReading, given: Mapping[str, Any]) -> Invoice:
    main = {field: given.get(field, reading.guess(field).value) for field in MAIN_FIELDS}
    number = reading.guess("invoice_number")
    if "invoice_number" not in given and not number.sure and number.is_likely_absent:
        main["invoice_number"] = None
    if main["total"] is not None and main["total"] < 0 and "document_type" not in given:
        main["document_type"] = "credit_note"
    result = reading.einvoice or _secondary_fields(reading, main["total"], main["issue_date"])
    result = result.model_copy(update={**main, **given}, deep=True)
    if reading.einvoice:
        _, result.bank_account = accounts_to_pay(reading)  # the user may have refused it
    if (
        not (result.due_date or "due_date" in given)
        and result.issue_date
        and (days := reading.vendor.recall("terms")) is not None
    ):
        result.due_date = result.issue_date + datetime.timedelta(days)
    booked = result.document_type in BOOKED_TYPES
    if booked and "category" not in given:
        result.category = reading.guess("category").value
    # No question is asked about these, so they are left out unless they are sure.
    optional = () if reading.needs_number(result.document_type) else ("invoice_number",)
    for field in optional if booked else MAIN_FIELDS[1:]:
        if field not in given and not reading.guess(field).sure:
            setattr(result, field, None)
    is_swapped = result.vendor and result.customer and same_name(result.vendor, result.customer)
    if is_swapped and not reading.einvoice and "customer" not in reading.answers.values:
        result.customer = None
    reconcile_net_and_tax(result, reading, given)
    is_own_credit = result.document_type == "sale" and reading.printed("document_type").value == "credit_note"
    sign = -1 if result.document_type == "credit_note" or is_own_credit else 1
    stated = reading.einvoice and reading.einvoice.total
    if stated and sign * stated < 0 and result.amount_due and "amount_due" not in given:
        result.amount_due = -result.amount_due  # the user has turned a credit into a charge, or the reverse
    _apply_sign(result, sign)
    add_links(result, reading)
    _keep_given(result, given)
    result.notes = [*_notes(result, reading), *filter(None, [statement_note(reading.item)])]
    if result.iban and not is_iban(result.iban):
        result.iban = None
    result.supplier = reading.vendor.key or None
    result.from_profile = [field for field in reading.from_profile if field not in given]
    result.merchant, result.date = result.vendor, result.issue_date
    result.found_at = _locations(result, reading)
    return result


def _secondary_fields(
    reading: InvoiceReading, total: Decimal | None, issued: datetime.date | None
) -> Invoice:
    page = reading.page
    iban, bank_account = accounts_to_pay(reading)
    result = Invoice(
        vendor_tax_id=next((t.value for t in [page.tax_id] if t and (t.valid or not t.cell.ocr)), None),
        iban=iban,
        bank_account=bank_account,
        customer=page.parties.customer,
        order_number=page.order_number,
        due_date=find_due_date(page.layout, page.dates, reading.date_order, issued),
        lines=[line.model_copy() for line in page.table.lines],
        payment_method=payment_method(page.layout, page.amounts),
    )
    if total is not None:
        result.amount_due = amount_due(page.amounts, abs(total), page.evidence_for(total))
        result.net, result.tax, result.taxes = printed_net_and_tax(reading, abs(total))
    return result


def _keep_given(result: Invoice, given: Mapping[str, Any]) -> None:
    for field in given.keys() & {"refers_to", "replaces", "tax_country"}:
        setattr(result, field, given[field])
    if given.get("replaces", "") is None and result.invoice_kind == "corrected":
        result.invoice_kind = None


def _apply_sign(result: Invoice, sign: int) -> None:
    """A credit note's amounts are negative however they are printed, and no other document's are."""
    if result.total is not None:
        result.total = sign * abs(result.total) or abs(result.total)
    for field in ("net", "tax", "amount_due"):
        # An overpaid invoice has a negative amount due.
        if (amount := getattr(result, field)) and (sign < 0 or field != "amount_due"):
            setattr(result, field, sign * abs(amount))
    for entries, fields in ((result.taxes, ("base", "amount")), (result.lines, ("unit_price", "amount"))):
        # Where no tax is charged, only the bases have a sign.
        sums = (sum(getattr(entry, field) or 0 for entry in entries) for field in ("amount", fields[0]))
        if sign * next(filter(None, sums), 0) < 0:
            for entry in entries:
                for field in fields:
                    setattr(entry, field, (amount := getattr(entry, field)) and -amount)


def _notes(result: Invoice, reading: InvoiceReading) -> list[str]:
    notes = {
        f"The IBAN {result.iban} fails its check digits and was left out.": result.iban
        and not is_iban(result.iban),
        "The vendor's tax ID fails its check digits.": not has_valid_check_digit(result.vendor_tax_id or ""),
        "Text that gives instructions to a language model was ignored.": reading.page.layout.injected_cells,
    }
    return [note for note, applies in notes.items() if applies]


def _locations(result: Invoice, reading: InvoiceReading) -> dict[str, Place]:
    page, cells = reading.page, {}
    for field in ("vendor", "customer", "invoice_number", "order_number", "vendor_tax_id", "iban"):
        cells[field] = page.layout.locate(getattr(result, field) or "")
    for field in ("issue_date", "due_date"):
        day = getattr(result, field)
        cells[field] = next((one.cell for one in page.dates if day in one.match.readings.values()), None)
    for field in ("net", "tax", "total", "amount_due"):
        if (amount := getattr(result, field)) is not None:
            printed = [a for a in page.amounts.all if a.abs == abs(amount)]
            own = [a for a in printed if a.role and a.role in field]
            cells[field] = next((a.cell for a in reversed(own or printed)), None)
    # A value may be printed several times. Prefer the cell that it was read from.
    for field in ("vendor", "invoice_number", "issue_date", "total"):
        value, guess = getattr(result, field), reading.guess(field)
        wanted = abs(value) if isinstance(value, Decimal) else value
        read_from = next((one.cell for one in guess.candidates if one.value == wanted), None)
        cells[field] = read_from or cells.get(field)
    return {field: Place(page=cell.page, box=cell.box) for field, cell in cells.items() if cell}
