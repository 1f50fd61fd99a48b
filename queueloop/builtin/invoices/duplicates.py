"""Duplicate detection across batches: the same file, or the same invoice in another file."""

from collections.abc import Iterator
from typing import Any

from queueloop.builtin.invoices.company_names import name_key, names_related
from queueloop.builtin.invoices.field_parsers import NO, YES
from queueloop.builtin.invoices.layout import TIME
from queueloop.builtin.invoices.lexicon import fold
from queueloop.builtin.invoices.reading import InvoiceReading
from queueloop.builtin.invoices.schema import BOOKED_TYPES, Invoice, Original
from queueloop.core.job_api import Item, Question

_KEY = "duplicate_of"
_IS, _IS_NOT = "duplicate", "not a duplicate"
_SHORT_NUMBER = 6  # tills restart shorter numbers every day, so they identify no receipt


def _user_decision(item: Item) -> bool | None:
    """Whether a person has called this item a duplicate; None if they have not clearly said."""
    answer = fold(item.answer(_KEY) or "?")
    if answer in {fold(_IS), *YES}:
        return True
    return False if answer in {fold(_IS_NOT), "none", "null", "notduplicate", *NO} else None


def find_original(result: Invoice, reading: InvoiceReading) -> Original | None:
    item = reading.item
    own = {"batch": item.batch, "id": item.id, "source": item.source}
    own |= result.model_dump(mode="json", include={"vendor", "vendor_tax_id", "total", "document_type"})
    original = None
    for slot, key in _keys(result, reading):
        # A duplicate claims only keys unique to itself, or two items could each be the other's original.
        may_be_original = original is None and result.document_type in BOOKED_TYPES
        wanted = key if key and may_be_original else f"{item.batch}/{item.id}"
        holder = item.memory.claim(slot, f"{slot}:{wanted}", own)
        if holder and _user_decision(item) is not False and _is_same(slot, own, holder):
            original = Original.model_validate(holder)
    return original


def _keys(result: Invoice, reading: InvoiceReading) -> Iterator[tuple[str, str | None]]:
    vendor, number = name_key(result.vendor or ""), fold(result.invoice_number or "")
    side = "credit" if result.document_type == "credit_note" else "debit"
    is_unique = len(number) >= (_SHORT_NUMBER if result.document_type == "receipt" else 1)
    yield "file", reading.item.digest
    yield "number", f"{side}|{vendor}|{number}" if vendor and is_unique else None
    # Catches a vendor's name that is spelled differently in the two files, and receipts with no number.
    time = next((found[0] for cell in reading.page.layout.cells if (found := TIME.search(cell.text))), "")
    dated = result.issue_date and result.total is not None
    yield "sale", f"{result.issue_date}|{result.total:.3f}|{number or time or vendor}" if dated else None


def _is_same(slot: str, own: dict[str, Any], other: dict[str, Any]) -> bool:
    if slot == "number":
        has_receipt = "receipt" in (own["document_type"], other["document_type"])
        return own["total"] == other["total"] or not has_receipt
    same_tax_id = own["vendor_tax_id"] and fold(own["vendor_tax_id"]) == fold(other["vendor_tax_id"] or "")
    return slot == "file" or same_tax_id or names_related(own["vendor"] or "", other["vendor"] or "")


def check_duplicate(result: Invoice, item: Item) -> Question | None:
    if result.duplicate_of is None or _user_decision(item):
        return None
    original = result.duplicate_of
    batch = "" if original.batch == item.batch else f" in batch {original.batch}"
    unclear = f"Answer “{_IS}” or “{_IS_NOT}”. " if item.answer(_KEY) else ""
    return Question(f"{unclear}Is this a duplicate of {original.source}{batch}?", (_IS, _IS_NOT), key=_KEY)
