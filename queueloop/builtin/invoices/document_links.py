"""Fills in what a result says of other documents: which it replaces, pays, credits or deducts."""

from queueloop.builtin.invoices.citations import invoices_cited, without
from queueloop.builtin.invoices.mail_pieces import COVERING_NOTE
from queueloop.builtin.invoices.page_analysis import PageAnalysis
from queueloop.builtin.invoices.payment_confirmations import paid_invoices
from queueloop.builtin.invoices.payment_references import find_payment_reference
from queueloop.builtin.invoices.prepayments import deducted_invoices, find_prepaid, is_final, is_prepayment
from queueloop.builtin.invoices.reading import InvoiceReading
from queueloop.builtin.invoices.replacements import find_correction, note_says_corrected
from queueloop.builtin.invoices.schema import Invoice


def add_links(result: Invoice, reading: InvoiceReading) -> None:
    page, kind = reading.page, result.document_type
    if not reading.einvoice:
        result.payment_reference = find_payment_reference(page)
        if kind == "receipt":
            result.refers_to = paid_invoices(page)
        elif kind == "credit_note":
            result.refers_to = without(result.invoice_number, invoices_cited(page.layout))
        elif kind == "invoice":
            _add_deposits(result, page)
    # An e-invoice of the ordinary type may still say on its pages, or in its mail, that it is corrected.
    if kind == "invoice" and result.invoice_kind != "corrected" and not result.replaces:
        if correction := find_correction(page.layout, result.invoice_number):
            result.invoice_kind, result.replaces = "corrected", correction.replaces
            result.refers_to = without(result.replaces, result.refers_to)
        elif note_says_corrected(str(reading.item.facts.get(COVERING_NOTE, ""))):
            result.invoice_kind = "corrected"
    if reading.is_self_billed and not result.invoice_kind:
        result.invoice_kind = "self_billed"


def _add_deposits(result: Invoice, page: PageAnalysis) -> None:
    own = result.invoice_number
    result.refers_to = deducted_invoices(page.layout, own)
    prepaid = find_prepaid(page, result.total) if result.total else None
    is_simply_paid = prepaid == result.total and not (result.refers_to or is_final(page.layout))
    result.prepaid = None if is_simply_paid else prepaid
    if is_prepayment(page, own, result.total):
        result.invoice_kind = "prepayment"
