"""The result that code proposes, and what the local model may still settle."""

from queueloop.builtin.invoices.draft import draft
from queueloop.builtin.invoices.figures import SUMS, has_money
from queueloop.builtin.invoices.kinds import find_titles
from queueloop.builtin.invoices.reading import Reading
from queueloop.builtin.invoices.schema import BOOKED_TYPES, Invoice
from queueloop.core.job_api import Item, Proposal
from queueloop.errors import ItemError

_ROWS_OF_HEAD = 10
_LONGEST_ROW = 100


def propose(item: Item) -> Proposal:
    reading = Reading(item)
    page = reading.page
    has_amounts = page.ledger.having(*SUMS, "paid") or has_money(page.sheet.spots)
    if not (reading.exact or has_amounts or page.is_numbered or find_titles(page.sheet)):
        raise ItemError(
            "unsupported", "This is no invoice or receipt: it has neither such a title nor any amount."
        )
    result = draft(reading, {})
    choices = _choices(reading, result)
    return Proposal(
        result.model_dump(mode="json", exclude={"merchant", "date", "found_at", "duplicate_of", "notes"}),
        exact=reading.exact is not None,
        corroborated=not choices,
        choices=choices,
        view=_view(reading) if choices else None,
    )


def _choices(reading: Reading, result: Invoice) -> dict[str, list[str]]:
    """The local model can tell who sent a document. With amounts and dates it is no better than the rules."""
    guess = reading.guess("vendor")
    settled = guess.sure or "vendor" in reading.answers.values or reading.page.sheet.instructions
    if settled or len(guess.options) < 2 or result.document_type not in BOOKED_TYPES:
        return {}
    return {"vendor": guess.options}


def _view(reading: Reading) -> str:
    """The head of the first page, and the rows around each candidate."""
    sheet = reading.page.sheet
    spots = [one.spot for one in reading.vendor_name.candidates[:4] if one.spot]
    rows = {*range(_ROWS_OF_HEAD), *(spot.row + step for spot in spots for step in (-1, 0, 1))}
    return "\n".join(sheet.row_text(row)[:_LONGEST_ROW] for row in sorted(rows) if 0 <= row < len(sheet.rows))
