"""The checks of the invoices and receipts jobs. Each fault comes with the question that settles it."""

from collections.abc import Iterator

from queueloop.builtin.invoices.faults import FAULTS, Fault
from queueloop.builtin.invoices.reading import Reading
from queueloop.builtin.invoices.schema import BOOKED_TYPES, Invoice
from queueloop.core.job_api import Finding, Item, Question
from queueloop.core.verdict import CORRECTION

_ASKS = {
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
    reading = Reading(item, result.vendor, result.total)
    for field, (refusal, offered) in reading.answers.refusals.items():
        options = offered or (reading.guess(field).options if field in FAULTS else ())
        yield Question(f"{refusal} {_ASKS.get(field, f'What should {field} be?')}", options, field=field)


def check_fields(result: Invoice, item: Item) -> Iterator[Finding | Question]:
    if result.duplicate_of and item.author != "model":
        return  # nobody should settle the doubts of a copy that is left out of the books
    reading = Reading(item, result.vendor, result.total)
    for field in FAULTS if result.document_type in BOOKED_TYPES else ("document_type",):
        if field != "category" and (fault := _fault(field, result, reading)):
            yield _remark(field, fault, reading)


def check_category(result: Invoice, item: Item) -> Finding | Question | None:
    if result.document_type not in BOOKED_TYPES or result.duplicate_of:
        return None
    reading = Reading(item, result.vendor, result.total)
    fault = _fault("category", result, reading)
    return _remark("category", fault, reading) if fault else None


def check_iban(result: Invoice, item: Item) -> Finding | Question | None:
    """An account must be printed on the page, hold its check digits, and be one that the vendor has used."""
    reading = Reading(item, result.vendor, result.total)
    if result.document_type not in BOOKED_TYPES or "iban" in reading.answers.refusals:
        return None
    printed = [] if reading.exact else reading.page.ibans
    accounts = [iban.value for iban in printed if iban.valid]
    if result.iban and result.iban not in accounts:
        if "iban" not in reading.answers.values and not reading.exact:
            fault = Fault(f"{result.iban} is not the vendor's account on the page.", (*accounts, "none"))
            return _remark("iban", fault, reading)
        accounts = [result.iban]
    if "iban" in reading.answers.values:
        reading.vendor.accept_accounts(accounts if result.iban else [])
        return None
    # OCR misreads an IBAN more often than a vendor misprints one, and a paid invoice needs none.
    if printed and not accounts and not printed[0].spot.ocr and result.amount_due != 0:
        reason = f"The IBAN {printed[0].value} fails its check digits."
        return _remark("iban", Fault(reason, ("none",), for_a_person=True), reading)
    return None if _fault("vendor", result, reading) else _changed_account(accounts, result, reading)


def _changed_account(accounts: list[str], result: Invoice, reading: Reading) -> Question | None:
    known = reading.vendor.known_accounts(first=accounts) if accounts else []
    if new := next((account for account in accounts if account not in known), None):
        text = f"The IBAN of {result.vendor} has changed from {known[-1]} to {new}. Which is right?"
        return Question(text, (new, known[-1]), field="iban")
    return None


def _fault(field: str, result: Invoice, reading: Reading) -> Fault | None:
    answers = reading.answers
    return None if field in answers.values or field in answers.refusals else FAULTS[field](result, reading)


def _remark(field: str, fault: Fault, reading: Reading) -> Finding | Question:
    # Whoever gives the total of a document that was cut off has settled that doubt too.
    key = CORRECTION if field == "total" and reading.page.sheet.cut_off else None
    question = Question(
        f"{fault.reason} {_ASKS[field]}", fault.options or reading.guess(field).options, field, key
    )
    # The local model has had its one turn: it would only repeat itself, slowly.
    if fault.for_a_person or reading.item.author == "local model":
        return question
    return Finding(f"{field}: {fault.reason}", question)
