"""The invoice jobs' `propose` hook: a result from rules and the supplier's profile."""

from queueloop.builtin.invoices.amount_roles import SUM_ROLES, has_money
from queueloop.builtin.invoices.amounts import currency_pattern
from queueloop.builtin.invoices.bank_statements import statement_note
from queueloop.builtin.invoices.document_types import find_titles
from queueloop.builtin.invoices.mail_body import refuse_covering_note
from queueloop.builtin.invoices.reading import InvoiceReading
from queueloop.builtin.invoices.result_builder import build_result
from queueloop.builtin.invoices.schema import Invoice
from queueloop.core.job_api import Item, Proposal
from queueloop.documents.formats import WORKBOOK, unsupported
from queueloop.errors import ItemError

_DERIVED = [name for name, field in Invoice.model_fields.items() if field.json_schema_extra]


def propose(item: Item) -> Proposal:
    refuse_covering_note(item.document)
    if statement_note(item):
        return Proposal({"document_type": "statement"}, exact=True, ignores_unread=True)
    if item.document and item.document.format == "workbook":
        raise unsupported(*WORKBOOK)
    reading = InvoiceReading(item)
    page = reading.page
    has_amounts = (
        page.amounts.with_role(*SUM_ROLES, "paid")
        or has_money(page.layout.cells)
        or any(
            currency_pattern().search(page.layout.row_text(one.amount.row))
            for one in page.totals
            if one.is_summed
        )
    )
    if not (reading.einvoice or has_amounts or page.is_numbered or find_titles(page.layout)):
        raise ItemError(
            "unsupported", "This is no invoice or receipt: it has neither such a title nor any amount."
        )
    result = build_result(reading, {})
    return Proposal(
        result.model_dump(mode="json", exclude={"merchant", "date", *_DERIVED}),
        exact=reading.einvoice is not None,
        corroborated=True,  # the local model reads no field better than the rules do
    )
