"""The checks of the invoices and receipts jobs. Each finding carries a question for the user."""

from collections.abc import Iterator

from queueloop.builtin.invoices.field_checks import FIELD_CHECKS, FieldError
from queueloop.builtin.invoices.reading import InvoiceReading
from queueloop.builtin.invoices.schema import BOOKED_TYPES, Invoice
from queueloop.core.job_api import Finding, Item, Question
from queueloop.core.verdict import CORRECTION

_QUESTIONS = {
    "document_type": "What kind of document is it?",
    "vendor": "Who is the vendor?",
    "total": "What is the total?",
    "issue_date": "What is the date of issue?",
    "invoice_number": "What is the invoice's number?",
    "currency": "Which currency is it in?",
    "category": "Which category does it belong to?",
    "iban": "What is the vendor's IBAN?",
}


def check_answers(result: Invoice, item: Item) -> Iterator[Question]:
    """Asks again where an answer or a correction cannot be used."""
    reading = InvoiceReading(item, result.vendor, result.total)
    for field, (reason, offered) in reading.answers.rejected.items():
        options = offered or (reading.guess(field).options if field in FIELD_CHECKS else ())
        yield Question(f"{reason} {_QUESTIONS.get(field, f'What should {field} be?')}", options, field=field)


def check_fields(result: Invoice, item: Item) -> Iterator[Finding | Question]:
    if result.duplicate_of and item.author != "model":
        return  # a duplicate is not booked, so questions about its fields would waste the user's time
    reading = InvoiceReading(item, result.vendor, result.total)
    for field in FIELD_CHECKS if result.document_type in BOOKED_TYPES else ("document_type",):
        if field != "category" and (error := _find_problem(field, result, reading)):
            yield _finding_or_question(field, error, reading)


def check_category(result: Invoice, item: Item) -> Finding | Question | None:
    if result.document_type not in BOOKED_TYPES or result.duplicate_of:
        return None
    reading = InvoiceReading(item, result.vendor, result.total)
    error = _find_problem("category", result, reading)
    return _finding_or_question("category", error, reading) if error else None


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
            return _finding_or_question("iban", error, reading)
        accounts = [result.iban]
    if "iban" in reading.answers.values:
        reading.vendor.accept_accounts(accounts if result.iban else [])
        return None
    # OCR misreads an IBAN more often than a vendor misprints one, and a paid invoice needs none.
    if printed and not accounts and not printed[0].cell.ocr and result.amount_due != 0:
        reason = f"The IBAN {printed[0].value} fails its check digits."
        return _finding_or_question("iban", FieldError(reason, ("none",), needs_person=True), reading)
    return None if _find_problem("vendor", result, reading) else _changed_account(accounts, result, reading)


def _changed_account(accounts: list[str], result: Invoice, reading: InvoiceReading) -> Question | None:
    known = reading.vendor.known_accounts(first=accounts) if accounts else []
    if new := next((account for account in accounts if account not in known), None):
        text = f"The IBAN of {result.vendor} has changed from {known[-1]} to {new}. Which is right?"
        return Question(text, (new, known[-1]), field="iban")
    return None


def _find_problem(field: str, result: Invoice, reading: InvoiceReading) -> FieldError | None:
    is_answered = field in reading.answers.values or field in reading.answers.rejected
    return None if is_answered else FIELD_CHECKS[field](result, reading)


def _finding_or_question(field: str, error: FieldError, reading: InvoiceReading) -> Finding | Question:
    # The engine takes a correction as accepting a cut-off document, so the user is not asked twice.
    key = CORRECTION if field == "total" and reading.page.layout.cut_off else None
    options = error.options or reading.guess(field).options
    question = Question(f"{error.reason} {_QUESTIONS[field]}", options, field, key)
    # Do not send findings to the local model: it would slowly give the same answer again.
    if error.needs_person or reading.item.author == "local model":
        return question
    return Finding(f"{field}: {error.reason}", question)
