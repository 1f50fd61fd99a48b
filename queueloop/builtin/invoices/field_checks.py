"""Validation of each main field of a result against the document."""

import string
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from queueloop.builtin.invoices.amount_roles import TOTAL_ROLES, PageAmount, has_money
from queueloop.builtin.invoices.arithmetic import is_close, sum_of
from queueloop.builtin.invoices.company_names import (
    is_address,
    is_all_labels,
    names_related,
    names_resemble,
    same_name,
)
from queueloop.builtin.invoices.layout import PageCell
from queueloop.builtin.invoices.lexicon import fold, is_prose, lexicon
from queueloop.builtin.invoices.page_analysis import PageAnalysis
from queueloop.builtin.invoices.reading import InvoiceReading
from queueloop.builtin.invoices.schema import BOOKED_TYPES, Invoice
from queueloop.builtin.invoices.totals import TotalCandidate

_BAD_SUM = "The amounts do not add up:"


@dataclass(frozen=True)
class FieldError:
    reason: str  # one sentence, for the model and for the person
    options: tuple[str, ...] = ()  # if empty, the guess's options are offered
    needs_person: bool = False  # ask the user at once, since a model cannot fix it


def _if_unsure(reading: InvoiceReading, field: str, value: object, reason: str) -> FieldError | None:
    """Passes a sure guess, a named model's value, or a guess that the local model confirmed."""
    guess, item = reading.guess(field), reading.item
    if item.author == "model" and not reading.page.layout.injected_cells:
        return None
    was_offered = (
        item.author == "local model" and item.proposal is not None and field in item.proposal.choices
    )
    return None if value == guess.value and (guess.sure or was_offered) else FieldError(reason)


def _check_document_type(result: Invoice, reading: InvoiceReading) -> FieldError | None:
    guess, kind = reading.guess("document_type"), result.document_type
    # Only the sign and whether it is booked matter. An invoice and a receipt are booked alike.
    alike = all((kind in group) == (guess.value in group) for group in (BOOKED_TYPES, ("credit_note",)))
    if guess.sure and not alike:
        return FieldError(f"The document reads as {guess.value}, not {kind}.", (str(guess.value), kind))
    return _if_unsure(reading, "document_type", guess.value if alike else kind, "Its title is not clear.")


def _check_vendor(result: Invoice, reading: InvoiceReading) -> FieldError | None:
    name, guess, page = result.vendor, reading.guess("vendor"), reading.page
    if not name:
        return FieldError("No vendor's name was found.")
    if reading.is_own_company(name):
        return FieldError(f"{name} is your own company.")
    customer = result.customer if reading.einvoice else page.parties.customer
    # Without a label the customer is only the other name on the page, and the two may be swapped.
    if customer and same_name(name, customer) and (guess.sure or name not in guess.values):
        return FieldError(f"{name} is the customer, not the vendor.")
    is_misread = names_resemble if guess.cell and guess.cell.ocr else same_name
    if not any(names_related(name, printed) or is_misread(name, printed) for printed in guess.values):
        cell = page.layout.locate(name)
        if cell is None:
            return FieldError(f"The name {name} is not on the page.")
        if is_all_labels(name):
            return FieldError(f"{name} is a label, not a name.")
        if guess.sure and _is_mention(name, cell, page):
            return FieldError(f"The document is from {guess.value}, and only mentions {name}.")
    return _if_unsure(reading, "vendor", name, "The vendor's name is not clear.")


def _is_mention(name: str, cell: PageCell, page: PageAnalysis) -> bool:
    """Whether a name is only mentioned: in a sentence, a line item, the customer's address or a bank line."""
    is_imprint = fold(cell.text).startswith(fold(name)) and is_address(cell.text)
    return (
        (is_prose(cell.text) and not is_imprint)
        or cell in page.parties.customer_cells
        or has_money(page.layout.rows[cell.row])
        or "bank" in lexicon("parties").tags(f"{name} {cell.text.partition(':')[0]}")
    )


def _check_invoice_number(result: Invoice, reading: InvoiceReading) -> FieldError | None:
    number, guess = result.invoice_number, reading.guess("invoice_number")
    if not number:
        is_optional = result.document_type == "receipt" or (reading.item.author == "model" and not guess.sure)
        return None if is_optional else FieldError("No number was found.", ("none",))
    if not any(fold(number) == fold(printed) for printed in guess.values):
        if reading.page.layout.locate(number) is None:
            return FieldError(f"The number {number} is not on the page.")
        is_typed_invoice = result.document_type != "receipt" and not (guess.cell and guess.cell.ocr)
        is_labelled = guess.sure and (reading.page.is_numbered or is_typed_invoice)
        if is_labelled and not _is_same_number(number, guess.value or ""):
            return FieldError(f"The page labels {guess.value} as its number, not {number}.")
    return _if_unsure(reading, "invoice_number", number, "The number is not clear.")


def _is_same_number(given: str, read: str) -> bool:
    """The rules may have read too little of a number, a word too much, or a prefix that can be left out."""
    parts = [fold(part) for part in read.split() if any(map(str.isdigit, part))]
    unprefixed = fold(read).lstrip(string.ascii_lowercase)
    return unprefixed in fold(given) or fold(given) in parts


def _check_issue_date(result: Invoice, reading: InvoiceReading) -> FieldError | None:
    day, guess = result.issue_date, reading.guess("issue_date")
    if day is None:
        return FieldError("No date of issue was found.")
    if reading.einvoice:
        return None
    readings = reading.readings_of(day)
    if not readings:
        return FieldError(f"The date {day} is not on the page, as this document writes its dates.")
    if len(readings) > 1:
        spelled = " or ".join(f"{one.day} {one:%B %Y}" for one in readings)
        return FieldError(f"The date can be read as {spelled}.", tuple(map(str, readings)), needs_person=True)
    score = next(candidate.score for candidate in guess.candidates if candidate.value == day)
    is_of_an_item = score < 1 and not (guess.cell and guess.cell.ocr)
    if guess.sure and (guess.candidates[0].score - score >= 3 or is_of_an_item):
        return FieldError(f"The page gives {guess.value} as its date of issue, and {day} for something else.")
    return _if_unsure(reading, "issue_date", day, "The date is not clear.")


def _check_total(result: Invoice, reading: InvoiceReading) -> FieldError | None:
    if result.total is None:
        return FieldError("No total was found.")
    if reading.einvoice:
        return _check_einvoice_sums(result, result.total)
    total, guess = abs(result.total), reading.guess("total")
    if total != guess.value and (error := _check_changed_total(total, reading)):
        return error
    if reading.page.layout.cut_off and not (guess.sure and total == guess.value):
        return FieldError("Part of the document was not read, and the total may be there.", needs_person=True)
    error = _check_subtotal(total, reading) or _check_line_items(total, reading)
    return error or _if_unsure(reading, "total", total, "No other amount confirms the total.")


def _check_changed_total(total: Decimal, reading: InvoiceReading) -> FieldError | None:
    """Rejects a total that differs from the guessed one, unless the page supports it."""
    guess, page = reading.guess("total"), reading.page
    printed = [amount for amount in page.amounts.all if amount.abs == total]
    is_misread = total in guess.values and not printed
    if not (printed or is_misread or page.layout.holds_number(total)):
        return FieldError(f"The amount {total} is not on the page.")
    has_own_row = any(t.amount.role in TOTAL_ROLES and not t.amount.cell.is_sentence for t in page.totals[:1])
    if printed and all(a.cell.is_sentence and (a.role is None or has_own_row) for a in printed):
        return FieldError(f"The amount {total} stands only in a sentence, and not as the total.")
    if not page.totals:
        return None
    best, evidence = page.totals[0], reading.evidence_for(total)
    is_named = evidence is not None and evidence.amount.role is not None
    is_net = evidence is not None and (evidence.interim or evidence.amount.role == "net")
    is_outweighed = guess.sure and (best.proven or not is_named or not best.amount.cell.ocr)
    if is_outweighed or (is_net and not best.interim) or _is_part(printed, best):
        return FieldError(f"The amounts on the page lead to a total of {guess.value}, not {total}.")
    return None


def _is_part(printed: list[PageAmount], best: TotalCandidate) -> bool:
    """Whether an amount is printed only as an item, a tax or the like of a larger sum."""
    if not printed or any(one.role in (*TOTAL_ROLES, "paid") or one.abs > best.amount.abs for one in printed):
        return False
    return best.proven or all(one.role and not one.in_column and not one.cell.ocr for one in printed)


def _check_subtotal(total: Decimal, reading: InvoiceReading) -> FieldError | None:
    evidence = reading.evidence_for(total)
    if evidence is None or (net := evidence.unexplained_net) is None or (net.cell.ocr and evidence.proven):
        return None
    terms = [term for term in reading.page.amounts.between(net, evidence.amount) if term.role]
    # Reject a named model's total only if the amounts that contradict it were read reliably.
    is_plain = bool(terms) or (evidence.amount.row - net.row <= 2 and not net.cell.ocr)
    if reading.item.author == "model" and not is_plain:
        return None
    computed = net.abs + sum_of(-t.abs if t.role in ("discount", "withheld") else t.abs for t in terms)
    parts = "".join(f" with {term.role} {term.abs}" for term in terms[:3])
    reason = f"{_BAD_SUM} the subtotal {net.abs}{parts} makes {computed}, but the total says {total}."
    return FieldError(reason, (str(total), str(computed)), needs_person=not net.cell.ocr)


def _check_line_items(total: Decimal, reading: InvoiceReading) -> FieldError | None:
    table = reading.page.table
    if table.mismatched_sum is None or (reading.item.author == "model" and not table.multiplies_out):
        return None
    reason = f"{_BAD_SUM} the lines make {abs(table.sum)}, but the page says {table.mismatched_sum.abs}."
    return FieldError(reason, (str(total),), needs_person=table.multiplies_out)


def _check_einvoice_sums(result: Invoice, total: Decimal) -> FieldError | None:
    if (net := result.net) is None:
        return None
    computed, lines = net + (result.tax or 0), sum_of(line.amount for line in result.lines)
    if not is_close(computed, total):
        reason = f"{_BAD_SUM} net and tax make {computed}, but the total says {total}."
        return FieldError(reason, (str(abs(total)), str(abs(computed))))
    if result.lines and not is_close(lines, net, cents=len(result.lines)):
        return FieldError(f"{_BAD_SUM} the lines make {lines}, but the net amount says {net}.")
    return None


def _check_currency(result: Invoice, reading: InvoiceReading) -> FieldError | None:
    guess = reading.guess("currency")
    if result.currency is None:
        return FieldError("The document names no currency.")
    is_printed = any(amount.currency_sign for amount in reading.page.amounts.all)
    if guess.values and result.currency not in guess.values and (is_printed or guess.sure):
        return FieldError(f"The page points to {' or '.join(guess.options)}, not {result.currency}.")
    return _if_unsure(reading, "currency", result.currency, "The currency is not clear.")


def _check_category(result: Invoice, reading: InvoiceReading) -> FieldError | None:
    names = tuple(reading.options.categories)
    if result.category not in names:
        return FieldError(f"The categories are {', '.join(names)}.")
    doubt = _if_unsure(reading, "category", result.category, "No category fits clearly.")
    # Make it a question: a finding would be asked before the other checks' questions.
    return doubt and FieldError(doubt.reason, tuple(reading.guess("category").values[:6]), needs_person=True)


FIELD_CHECKS: dict[str, Callable[[Invoice, InvoiceReading], FieldError | None]] = {
    "document_type": _check_document_type,
    "vendor": _check_vendor,
    "total": _check_total,
    "issue_date": _check_issue_date,
    "invoice_number": _check_invoice_number,
    "currency": _check_currency,
    "category": _check_category,
}
