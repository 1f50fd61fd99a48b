"""The invoice jobs' `refine` hook: merges the proposal, a model's values and the user's answers."""

import contextlib
from collections.abc import Mapping
from typing import Any

from queueloop.builtin.invoices.arithmetic import is_close, sum_of
from queueloop.builtin.invoices.duplicates import add_standing, given_standing
from queueloop.builtin.invoices.field_parsers import ALIASES, WRITABLE, InvalidValue, parse_field
from queueloop.builtin.invoices.learning import learn_from, remember_answers
from queueloop.builtin.invoices.reading import MAIN_FIELDS, InvoiceReading
from queueloop.builtin.invoices.result_builder import build_result
from queueloop.core.job_api import Item


def refine(result: dict[str, Any], item: Item) -> dict[str, Any]:
    reading = InvoiceReading(item)
    submitted = _submitted(result, reading)
    if standing := given_standing(item):
        submitted |= {field: parse_field(field, value) for field, value in standing.from_bank.items()}
    reading = InvoiceReading(item, submitted.get("vendor"), submitted.get("total"))
    remember_answers(reading)
    kept = {field: value for field, value in submitted.items() if _is_kept(field, value, reading)}
    refined = build_result(reading, kept | reading.answers.values)
    learn_from(refined, reading)
    add_standing(refined, reading)
    return refined.model_dump(mode="json")


def _submitted(result: Mapping[str, Any], reading: InvoiceReading) -> dict[str, Any]:
    """The values that a model changed. One that cannot be read is None, which the checks then report."""
    if reading.page.layout.injected_cells:
        return {}  # prompt injection: any of the model's values may have come from it
    proposed = reading.item.proposal.result if reading.item.proposal else {}
    answered = {answer.question.field for answer in reading.item.answers}
    submitted: dict[str, Any] = {}
    for name, written in result.items():
        field = ALIASES.get(name, name)
        if field not in WRITABLE or name in answered or written in (None, "", [], proposed.get(field)):
            continue
        if field in MAIN_FIELDS:
            submitted.setdefault(field, None)
        with contextlib.suppress(InvalidValue):
            submitted[field] = parse_field(field, written)
    if submitted.get("document_type", "") is None:
        del submitted["document_type"]
    if category := reading.options.category_named(submitted.get("category") or ""):
        submitted["category"] = category
    # The user has already said what is right for this supplier, where the page misleads.
    overruled = {
        f
        for f in reading.from_profile
        if f in MAIN_FIELDS and reading.guess(f).value != reading.printed(f).value
    }
    return {field: value for field, value in submitted.items() if field not in overruled}


def _is_kept(field: str, value: Any, reading: InvoiceReading) -> bool:
    """Main fields are kept for the checks to judge. Others are kept only if the page supports them."""
    page = reading.page
    match field:
        case "category":
            return not reading.options.category_named(reading.vendor.recall("category") or "")
        case "vendor_tax_id" | "order_number" | "customer":
            return value is None or page.layout.locate(value) is not None
        case "iban":
            # Code picks among the printed IBANs, since text on the page may have misled the model.
            return value is not None and value not in [iban.value for iban in page.ibans]
        case "replaces" | "refers_to" | "tax_country":
            return False  # they change the books and no check judges them, so only the page or a person may
        case "due_date":
            return value is None or reading.readings_of(value) == [value]
        case "net" | "tax":
            # Where the page's arithmetic shows which amount is which, that is a fact.
            evidence = page.evidence_for(reading.given_total or reading.guess("total").value)
            is_shown = evidence is not None and "taxed" in evidence.features
            return not is_shown and (
                not value or any(amount.abs == abs(value) for amount in page.amounts.all)
            )
        case "amount_due":
            is_paid = not value and bool(page.amounts.with_role("paid"))
            return value is None or is_paid or any(amount.abs == abs(value) for amount in page.amounts.all)
        case "lines":
            added = abs(sum_of(line.amount for line in value))
            is_printed = all(
                page.layout.locate((line.description or "")[:20]) for line in value if line.description
            )
            return (
                bool(added) and is_printed and any(is_close(added, total.amount.abs) for total in page.totals)
            )
    return True
