"""Where the rules doubt their own reading, or a model's differs from it. Either asks, and neither refuses."""

from typing import Any

from queueloop.builtin.invoices.company_names import names_agree, names_resemble, same_name
from queueloop.builtin.invoices.document_types import reason_for
from queueloop.builtin.invoices.facts import Problem, is_same_number
from queueloop.builtin.invoices.guess import Guess
from queueloop.builtin.invoices.layout import PageCell
from queueloop.builtin.invoices.payment_terms import find_due_date
from queueloop.builtin.invoices.prepayments import find_prepaid
from queueloop.builtin.invoices.reading import InvoiceReading
from queueloop.builtin.invoices.schema import BOOKED_TYPES, Invoice
from queueloop.builtin.invoices.total_doubts import TotalDoubt, find_total_doubt

_DOUBTS = {
    "document_type": "Its title is not clear.",
    "vendor": "The vendor's name is not clear.",
    "total": "The total is not clear.",
    "issue_date": "The date is not clear.",
    "invoice_number": "The number is not clear.",
    "currency": "The currency is not clear.",
    "category": "No category fits clearly.",
}
_LIKELY = 0.5  # the probability from which the rules' reading counts as evidence
_PLAUSIBLE = 0.1  # and from which a model may choose another


def rules_doubt(field: str, result: Invoice, reading: InvoiceReading) -> Problem | None:
    """For a result that no named model has seen."""
    guess = reading.guess(field)
    if field == "total" and (doubt := _total_doubt(reading)):
        return Problem(doubt.reason, tuple(dict.fromkeys([*map(str, doubt.options), *guess.options[:2]])))
    if field == "invoice_number" and not result.invoice_number:
        is_optional = guess.is_absent or not reading.needs_number(result.document_type)
        return None if is_optional else Problem("No number was found.", ("none", *guess.options))
    if field == "category" and not guess.sure:
        return Problem(_DOUBTS[field], tuple(guess.values[:6]), "user")
    reason = _type_reason(guess, reading) if field == "document_type" else None
    return None if guess.sure else Problem(reason or _DOUBTS[field])


def disagreement(field: str, result: Invoice, reading: InvoiceReading) -> Problem | None:
    """For a named model's value. The model is a witness: it settles what the rules leave open."""
    guess, value = reading.guess(field), getattr(result, field)
    value = abs(value) if field == "total" else value
    if field == "document_type" and not guess.sure and (reading.einvoice or reading.is_self_billed):
        # The document does not say, so a model is no witness.
        return Problem(_type_reason(guess, reading) or _DOUBTS[field], told_to="user")
    if field == "category" or _agrees(field, value, guess.value, reading):
        return None
    doubt = _total_doubt(reading) if field == "total" else None
    if doubt and value in doubt.options:
        return None
    if cell := _only_in_a_sentence(field, value, reading):
        # It may come from an instruction in words that are not recognised, so it is not offered first.
        reason = f"{value} stands only in a sentence: “{cell.text[:80]}”."
        return Problem(reason, tuple(dict.fromkeys([*guess.options, str(value)])), "model once")
    if not (guess.sure or _speaks_against(field, value, guess, reading)):
        return None
    theirs, ours = ("none" if one is None else str(one) for one in (value, guess.value))
    where = f" (“{reading.page.layout.row_text(guess.cell.row)[:80]}”)" if guess.cell else ""
    reason = f"The model reads {theirs}, and the page's layout points to {ours}{where}."
    return Problem(reason, tuple(dict.fromkeys([theirs, ours, *guess.options[:3]])), "model once")


def due_date_disagreement(result: Invoice, reading: InvoiceReading) -> Problem | None:
    page = reading.page
    read = (
        None
        if reading.einvoice
        else find_due_date(page.layout, page.dates, reading.date_order, result.issue_date)
    )
    if read is None or result.due_date in (None, read):
        return None
    reason = f"The model reads {result.due_date} as the due date, and the page's terms lead to {read}."
    return Problem(reason, (str(result.due_date), str(read)), "model once")


def _type_reason(guess: Guess[str], reading: InvoiceReading) -> str | None:
    if guess.value == "sale" and reading.is_self_billed:
        return "Its buyer issued it (self-billing), so it is a sale if your firm is the supplier."
    if guess.value == "sale":
        return "Your own firm may have issued it."
    if reading.einvoice and reading.einvoice.is_negative_credit:
        return "It is a credit note with a negative total, which may be a credit or, as an invoice, a charge."
    is_from_a_mail = guess.values[-1] in ("void", "draft") and guess.candidates[-1].cell is None
    return f"Its mail speaks of a {guess.values[-1]} invoice." if is_from_a_mail else reason_for(guess)


def _total_doubt(reading: InvoiceReading) -> TotalDoubt | None:
    total = reading.guess("total").value
    doubt = None if reading.einvoice or total is None else find_total_doubt(reading.page, total)
    if (
        total
        and doubt
        and doubt.kind == "role"
        and total - doubt.options[-1] == find_prepaid(reading.page, total)
    ):
        return None  # the amount is a deposit
    return doubt if doubt and doubt.kind not in reading.waived_doubts else None


def _agrees(field: str, value: Any, read: Any, reading: InvoiceReading) -> bool:
    if value is None or read is None:
        return value is read
    match field:
        case "document_type":  # an invoice and a receipt are booked alike
            return all((value in group) == (read in group) for group in (BOOKED_TYPES, ("credit_note",)))
        case "vendor":
            return names_agree(value, read) or (reading.page.layout.is_scan and names_resemble(value, read))
        case "invoice_number":
            return is_same_number(value, read)
    return bool(value == read)


def _only_in_a_sentence(field: str, value: Any, reading: InvoiceReading) -> PageCell | None:
    page = reading.page
    if field == "total":
        printed = [one for one in page.amounts.all if one.abs == value]
        has_own_row = any(one.amount.role and not one.amount.cell.is_sentence for one in page.totals[:1])
        is_told = all(one.cell.is_sentence and (one.role is None or has_own_row) for one in printed)
        return printed[0].cell if printed and is_told else None
    if field == "vendor" and not any(names_agree(value, name) for name in reading.guess(field).values):
        cell = page.layout.locate(value)
        return cell if cell and cell.is_sentence else None
    return None


def _speaks_against(field: str, value: Any, guess: Guess[Any], reading: InvoiceReading) -> bool:
    """Whether rules that are not sure of their own reading still have evidence against this one."""
    if field in ("document_type", "currency"):
        is_signed = any(amount.currency_sign for amount in reading.page.amounts.all)
        return field == "currency" and is_signed and value not in guess.values
    same = [one.score for one in guess.candidates if _agrees(field, value, one.value, reading)]
    if value is None or sum(same) >= _PLAUSIBLE:
        return value is None and guess.probability >= _LIKELY
    page = reading.page
    is_a_part = field == "total" and any(one.abs == value and one.role for one in page.amounts.all)
    is_customer = field == "vendor" and same_name(value, page.parties.customer or "")
    return bool(same) or is_a_part or is_customer or guess.probability >= _LIKELY
