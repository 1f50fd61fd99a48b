"""What the books say of the document that is being read: whether it counts, and what is to be asked.

While a batch is at work, an item sees only the documents that hold its keys, so that no copy completes or
acts as an original. The whole books have the last word, once the work has run out.
"""

import hashlib
from typing import Any

from pydantic import BaseModel

from queueloop.builtin.invoices.entries import Entry, decisions_in
from queueloop.builtin.invoices.layout import TIME
from queueloop.builtin.invoices.reading import MAIN_FIELDS, InvoiceReading
from queueloop.builtin.invoices.relations import Link, relate
from queueloop.builtin.invoices.schema import BOOKED_TYPES, Amount, Invoice, LeftOutAs, Original
from queueloop.core.job_api import BOOKS, Item, Question

_COMPARED = {*MAIN_FIELDS, "vendor_tax_id", "supplier", "replaces", "refers_to", "time", "as_read"}


class Standing(BaseModel):
    """Its fields, but for the question and the bank's values, become the result's."""

    duplicate_of: Original | None = None
    left_out_as: LeftOutAs | None = None
    deducted: Amount | None = None
    question: Question | None = None
    from_bank: dict[str, str] = {}  # the values that a payment has settled


def standing_of(link: Link | None) -> Standing:
    return (
        Standing(duplicate_of=link.to.item, left_out_as=link.kind, question=link.question)
        if link
        else Standing()
    )


def given_standing(item: Item) -> Standing | None:
    return Standing.model_validate(item.facts[BOOKS]) if BOOKS in item.facts else None


def add_standing(result: Invoice, reading: InvoiceReading) -> None:
    cells = reading.page.layout.cells
    result.time = next((found[0] for cell in cells if (found := TIME.search(cell.text))), None)
    result.is_einvoice = reading.einvoice is not None
    result.as_read = _as_read(result, reading)
    standing = _standing(result, reading.item)
    result.duplicate_of, result.left_out_as = standing.duplicate_of, standing.left_out_as
    result.deducted = standing.deducted
    result.from_bank = [field for field in standing.from_bank if field not in reading.answers.values]


def check_duplicate(result: Invoice, item: Item) -> Question | None:
    if standing := given_standing(item):
        return standing.question
    return _standing(result, item).question if result.duplicate_of else None


def _as_read(result: Invoice, reading: InvoiceReading) -> str:
    """Equal for two downloads of one document, whatever a person has corrected in either."""
    printed = {field: reading.printed(field).value for field in MAIN_FIELDS if field != "currency"}
    is_distinct = printed["vendor"] and printed["issue_date"] and printed["total"] is not None
    marks = (*printed.values(), result.invoice_kind, None if printed["invoice_number"] else result.time)
    text = repr(marks) if is_distinct else reading.item.digest
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _standing(result: Invoice, item: Item) -> Standing:
    own = Entry(
        Original(batch=item.batch, id=item.id, source=item.source),
        item.digest,
        result,
        decisions_in(item.answers),
        str(item.options.get("company") or ""),
    )
    holders = _claim_keys(own, item)
    return given_standing(item) or standing_of(relate([*holders, own]).links.get(own))


def _claim_keys(own: Entry, item: Item) -> list[Entry]:
    """Returns the entries that hold any of them already."""
    value = (
        own.item.model_dump()
        | {"company": own.company}
        | own.values.model_dump(mode="json", include=_COMPARED)
    )
    holders: dict[str, Entry] = {}
    for slot, key in (("file", own.digest), ("number", own.number_key), ("sale", own.sale_key)):
        # A copy claims only keys unique to itself, or two items could each be the other's original.
        may_count = (
            own.values.document_type in BOOKED_TYPES and own not in relate([*holders.values(), own]).links
        )
        if held := item.memory.claim(slot, f"{slot}:{key if key and may_count else own.name}", value):
            holder = _holder(held, own.digest if slot == "file" else "")
            holders.setdefault(holder.name, holder)
    return list(holders.values())


def _holder(held: dict[str, Any], digest: str) -> Entry:
    return Entry(
        Original.model_validate(held), digest, Invoice.model_validate(held), (), held.get("company", "")
    )
