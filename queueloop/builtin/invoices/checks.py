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
        if field != "category" and (error := find_problem(field, result, reading)):
            yield finding_or_question(field, error, reading)


def check_category(result: Invoice, item: Item) -> Finding | Question | None:
    if result.document_type not in BOOKED_TYPES or result.duplicate_of:
        return None
    reading = InvoiceReading(item, result.vendor, result.total)
    error = find_problem("category", result, reading)
    return finding_or_question("category", error, reading) if error else None


def find_problem(field: str, result: Invoice, reading: InvoiceReading) -> FieldError | None:
    is_answered = field in reading.answers.values or field in reading.answers.rejected
    return None if is_answered else FIELD_CHECKS[field](result, reading)


def finding_or_question(field: str, error: FieldError, reading: InvoiceReading) -> Finding | Question:
    # The engine takes a correction as accepting a cut-off document, so the user is not asked twice.
    key = CORRECTION if field == "total" and reading.page.layout.cut_off else None
    options = error.options or reading.guess(field).options
    question = Question(f"{error.reason} {_QUESTIONS[field]}", options, field, key)
    # Do not send findings to the local model: it would slowly give the same answer again.
    if error.needs_person or reading.item.author == "local model":
        return question
    return Finding(f"{field}: {error.reason}", question)
