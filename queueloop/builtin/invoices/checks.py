"""The checks of the invoices and receipts jobs. Each finding carries a question for the user."""

from collections.abc import Iterator

from queueloop.builtin.invoices.facts import FACTS, Problem
from queueloop.builtin.invoices.opinions import disagreement, due_date_disagreement, rules_doubt
from queueloop.builtin.invoices.reading import InvoiceReading
from queueloop.builtin.invoices.schema import BOOKED_TYPES, Invoice
from queueloop.core.job_api import Finding, Item, Question
from queueloop.core.verdict import CORRECTION

_MAIN_QUESTIONS = {
    "document_type": "What kind of document is it?",
    "vendor": "Who is the vendor?",
    "total": "What is the total?",
    "issue_date": "What is the date of issue?",
    "invoice_number": "What is the invoice's number?",
    "currency": "Which currency is it in?",
}
_QUESTIONS = _MAIN_QUESTIONS | {
    "category": "Which category does it belong to?",
    "due_date": "When is it due?",
}


def check_answers(result: Invoice, item: Item) -> Iterator[Question]:
    """Asks again where an answer or a correction cannot be used."""
    reading = InvoiceReading(item, result.vendor, result.total)
    for field, (reason, offered) in reading.answers.rejected.items():
        options = offered or (reading.guess(field).options if field in (*_MAIN_QUESTIONS, "category") else ())
        yield Question(f"{reason} {_QUESTIONS.get(field, f'What should {field} be?')}", options, field=field)


def check_fields(result: Invoice, item: Item) -> Iterator[Finding | Question]:
    if result.duplicate_of and item.author != "model":
        return  # a duplicate is not booked, so questions about its fields would waste the user's time
    reading = InvoiceReading(item, result.vendor, result.total)
    for field in _MAIN_QUESTIONS if result.document_type in BOOKED_TYPES else ("document_type",):
        if problem := find_problem(field, result, reading):
            yield _finding_or_question(field, problem, reading)
    if (
        item.author != "proposal"
        and "due_date" not in reading.answers.values
        and (problem := due_date_disagreement(result, reading))
    ):
        yield _finding_or_question("due_date", problem, reading)


def check_category(result: Invoice, item: Item) -> Finding | Question | None:
    if result.document_type not in BOOKED_TYPES or result.duplicate_of:
        return None
    reading = InvoiceReading(item, result.vendor, result.total)
    problem = find_problem("category", result, reading)
    return _finding_or_question("category", problem, reading) if problem else None


def find_problem(field: str, result: Invoice, reading: InvoiceReading) -> Problem | None:
    if field in reading.answers.values or field in reading.answers.rejected or field in result.from_bank:
        return None
    if field in FACTS and (problem := FACTS[field](result, reading)):
        return problem
    author = "proposal" if reading.page.layout.injected_cells else reading.item.author
    problem = None if author == "proposal" else disagreement(field, result, reading)
    # Only a named model is a witness. The local one is wrong too often to settle a doubt.
    return problem or (None if author == "model" else rules_doubt(field, result, reading))


def _finding_or_question(field: str, problem: Problem, reading: InvoiceReading) -> Finding | Question:
    # The engine takes a correction as accepting a cut-off document, so the user is not asked twice.
    key = CORRECTION if field == "total" and reading.page.layout.cut_off else None
    options = problem.options or reading.guess(field).options
    question = Question(f"{problem.reason} {_QUESTIONS[field]}", options, field, key)
    # What a model submits for a document with instructions in it is ignored, so it cannot mend anything.
    if problem.told_to == "user" or reading.page.layout.injected_cells:
        return question
    if problem.told_to == "model":
        return Finding(f"{field}: {problem.reason}", question)
    advice = "Look at the document again, and submit the value that is right."
    return Finding(f"{field}: {problem.reason} {advice}", question, once=True)
