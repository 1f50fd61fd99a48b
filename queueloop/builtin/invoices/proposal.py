"""The invoice jobs' `propose` hook: a result from rules, and the choices left to the local model."""

from queueloop.builtin.invoices.amount_roles import SUM_ROLES, has_money
from queueloop.builtin.invoices.document_types import find_titles
from queueloop.builtin.invoices.reading import InvoiceReading
from queueloop.builtin.invoices.result_builder import build_result
from queueloop.builtin.invoices.schema import BOOKED_TYPES, Invoice
from queueloop.core.job_api import Item, Proposal
from queueloop.errors import ItemError

_DERIVED = [name for name, field in Invoice.model_fields.items() if field.json_schema_extra]
_HEADER_ROWS = 10
_MAX_ROW_LENGTH = 100


def propose(item: Item) -> Proposal:
    reading = InvoiceReading(item)
    page = reading.page
    has_amounts = page.amounts.with_role(*SUM_ROLES, "paid") or has_money(page.layout.cells)
    if not (reading.einvoice or has_amounts or page.is_numbered or find_titles(page.layout)):
        raise ItemError(
            "unsupported", "This is no invoice or receipt: it has neither such a title nor any amount."
        )
    result = build_result(reading, {})
    choices = _choices(reading, result)
    return Proposal(
        result.model_dump(mode="json", exclude={"merchant", "date", *_DERIVED}),
        exact=reading.einvoice is not None,
        corroborated=not choices,
        choices=choices,
        view=_view(reading) if choices else None,
    )


def _choices(reading: InvoiceReading, result: Invoice) -> dict[str, list[str]]:
    """Only the vendor is offered: on amounts and dates the local model is no better than the rules."""
    guess = reading.guess("vendor")
    settled = guess.sure or "vendor" in reading.answers.values or reading.page.layout.injected_cells
    if settled or len(guess.options) < 2 or result.document_type not in BOOKED_TYPES:
        return {}
    return {"vendor": guess.options}


def _view(reading: InvoiceReading) -> str:
    """The head of the first page, and the rows around each candidate."""
    layout = reading.page.layout
    cells = [one.cell for one in reading.vendor_name.candidates[:4] if one.cell]
    rows = {*range(_HEADER_ROWS), *(cell.row + step for cell in cells for step in (-1, 0, 1))}
    texts = (layout.row_text(row) for row in sorted(rows) if 0 <= row < len(layout.rows))
    return "\n".join(text[:_MAX_ROW_LENGTH] for text in texts)
