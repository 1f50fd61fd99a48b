"""The check of the account that an invoice asks to be paid to."""

from queueloop.builtin.invoices.checks import _finding_or_question as finding_or_question
from queueloop.builtin.invoices.checks import find_problem
from queueloop.builtin.invoices.facts import Problem as FieldError
from queueloop.builtin.invoices.reading import InvoiceReading
from queueloop.builtin.invoices.schema import BOOKED_TYPES, Invoice
from queueloop.core.job_api import Finding, Item, Question


def check_iban(result: Invoice, item: Item) -> Finding | Question | None:
    """An account must be printed on the page, hold its check digits, and be one that the vendor has used."""
    reading = InvoiceReading(item, result.vendor, result.total)
    if result.document_type not in BOOKED_TYPES or "iban" in reading.answers.rejected:
        return None
    printed = [] if reading.einvoice else reading.page.ibans
    accounts = [iban.value for iban in printed if iban.valid]
    if result.iban and result.iban not in accounts:
        if "iban" not in reading.answers.values and not reading.einvoice:
            error = FieldError(f"{result.iban} is not the vendor's account on the page.", (*accounts, "none"))
            return finding_or_question("iban", error, reading)
        accounts = [result.iban]
    if "iban" in reading.answers.values:
        reading.vendor.accept_accounts(accounts if result.iban else [])
        return None
    # OCR misreads an IBAN more often than a vendor misprints one, and a paid invoice needs none.
    if printed and not accounts and not printed[0].cell.ocr and result.amount_due != 0:
        reason = f"The IBAN {printed[0].value} fails its check digits."
        return finding_or_question("iban", FieldError(reason, ("none",), "user"), reading)
    return None if find_problem("vendor", result, reading) else _changed_account(accounts, result, reading)


def _changed_account(accounts: list[str], result: Invoice, reading: InvoiceReading) -> Question | None:
    known = reading.vendor.known_accounts(first=accounts) if accounts else []
    if new := next((account for account in accounts if account not in known), None):
        text = f"The IBAN of {result.vendor} has changed from {known[-1]} to {new}. Which is right?"
        return Question(text, (new, known[-1]), field="iban")
    return None
