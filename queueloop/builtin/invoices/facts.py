"""The facts that can refuse any author's value: it is on the page, and the page's sums hold."""

import itertools
import string
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from queueloop.builtin.invoices.amount_roles import TOTAL_ROLES
from queueloop.builtin.invoices.arithmetic import is_close, sum_of
from queueloop.builtin.invoices.company_names import is_all_labels, names_related, names_resemble, same_name
from queueloop.builtin.invoices.lexicon import fold
from queueloop.builtin.invoices.reading import InvoiceReading
from queueloop.builtin.invoices.schema import Invoice
from queueloop.builtin.invoices.total_doubts import BAD_SUM, find_total_doubt


@dataclass(frozen=True)
class Problem:
    reason: str  # one sentence, for the model and for the person
    options: tuple[str, ...] = ()  # if empty, the guess's options are offered
    # Who hears of it: a model until it is mended, a model once and then the user, or only the user.
    told_to: Literal["model", "model once", "user"] = "model"


def _vendor(result: Invoice, reading: InvoiceReading) -> Problem | None:
    name, guess = result.vendor, reading.guess("vendor")
    if not name:
        return Problem("No vendor's name was found.")
    if reading.is_own_company(name) and name != guess.value:
        return Problem(f"{name} is your own company.")
    is_misread = names_resemble if reading.page.layout.is_scan else same_name
    if any(names_related(name, printed) or is_misread(name, printed) for printed in guess.values):
        return None
    if reading.page.layout.locate(name) is None:
        return Problem(f"The name {name} is not on the page.")
    return Problem(f"{name} is a label, not a name.") if is_all_labels(name) else None


def _invoice_number(result: Invoice, reading: InvoiceReading) -> Problem | None:
    number, printed = result.invoice_number, reading.guess("invoice_number").values
    if number and fold(number) not in map(fold, printed) and reading.page.layout.locate(number) is None:
        return Problem(f"The number {number} is not on the page.")
    return None


def is_same_number(given: str, read: str) -> bool:
    """The rules may have read too little of a number, a word too much, or a prefix that can be left out."""
    parts = [fold(part) for part in read.split() if any(map(str.isdigit, part))]
    return fold(read).lstrip(string.ascii_lowercase) in fold(given) or fold(given) in parts


def _issue_date(result: Invoice, reading: InvoiceReading) -> Problem | None:
    day = result.issue_date
    if day is None:
        return Problem("No date of issue was found.")
    if reading.einvoice or "issue_date" in reading.from_profile:
        return None
    if not any(day in one.match.readings.values() for one in reading.page.dates):
        return Problem(f"The date {day} is not on the page.")
    if len(readings := reading.readings_of(day)) > 1:
        spelled = " or ".join(f"{one.day} {one:%B %Y}" for one in readings)
        options = dict.fromkeys(map(str, (day, *readings)))
        return Problem(f"The date can be read as {spelled}.", tuple(options), "user")
    return None


def _total(result: Invoice, reading: InvoiceReading) -> Problem | None:
    if result.total is None:
        return Problem("No total was found.")
    if reading.einvoice:
        return _einvoice_sums(result, result.total)
    total, page, guess = abs(result.total), reading.page, reading.guess("total")
    evidence = page.evidence_for(total)
    # No sum leads to an amount that is not called a total, and that says nothing against the page.
    is_a_total = total == guess.value or (evidence is not None and evidence.amount.role in TOTAL_ROLES)
    doubt = find_total_doubt(page, total) if is_a_total else None
    if doubt is None and guess.value is not None:
        # Another value from the same sums leaves them as wrong as they were.
        doubt = find_total_doubt(page, guess.value)
        doubt = doubt if doubt and total in doubt.options else None
    if doubt and doubt.is_fact and doubt.kind not in reading.waived_doubts:
        return Problem(
            doubt.reason, tuple(dict.fromkeys(map(str, (total, *doubt.options, guess.value)))), "user"
        )
    if not (doubt or total in guess.values or _is_on_the_page(total, reading)):
        return Problem(f"The amount {total} is not on the page, and does not follow from its amounts.")
    # In a cut-off document, the last total may be that of one page or section.
    is_taxed = evidence is not None and "taxed" in evidence.features and evidence.amount.role != "nett"
    if page.layout.cut_off and not (is_taxed and guess.sure and total == guess.value):
        return Problem("Part of the document was not read, and the total may be there.", told_to="user")
    return None


def _is_on_the_page(total: Decimal, reading: InvoiceReading) -> bool:
    """Printed, or a printed sum with one or two of the amounts around it added or taken off."""
    page = reading.page
    if any(amount.abs == total for amount in page.amounts.all) or page.layout.holds_number(total):
        return True
    for start in (one.amount for one in page.totals[:4]):
        near = page.amounts.near(start, None, "tax", "charge", "tip", "previous", "paid", "discount")[:6]
        terms = [Decimal(0), *(sign * one.abs for one in near for sign in (1, -1))]
        if any(start.abs + one + other == total for one, other in itertools.combinations(terms, 2)):
            return True
    return False


def _einvoice_sums(result: Invoice, total: Decimal) -> Problem | None:
    if (net := result.net) is None:
        return None
    computed, lines = net + (result.tax or 0), sum_of(line.amount for line in result.lines)
    if not is_close(computed, total):
        reason = f"{BAD_SUM} net and tax make {computed}, but the total says {total}."
        return Problem(reason, (str(abs(total)), str(abs(computed))))
    if result.lines and not is_close(lines, net, cents=len(result.lines)):
        return Problem(f"{BAD_SUM} the lines make {lines}, but the net amount says {net}.")
    return None


def _currency(result: Invoice, reading: InvoiceReading) -> Problem | None:
    return Problem("The document names no currency.") if result.currency is None else None


def _category(result: Invoice, reading: InvoiceReading) -> Problem | None:
    names = tuple(reading.options.categories)
    return None if result.category in names else Problem(f"The categories are {', '.join(names)}.")


FACTS: dict[str, Callable[[Invoice, InvoiceReading], Problem | None]] = {
    "vendor": _vendor,
    "total": _total,
    "issue_date": _issue_date,
    "invoice_number": _invoice_number,
    "currency": _currency,
    "category": _category,
}
