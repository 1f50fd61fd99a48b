"""A payment in doubt, or one that a person has decided on, is an item that is reviewed like any other."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from queueloop.builtin.books.bank import Bank
from queueloop.builtin.books.matching.schema import Match
from queueloop.builtin.books.payment_questions import payment_question
from queueloop.builtin.books.stored_books import StoredBatch
from queueloop.builtin.books.sums import plain_amount
from queueloop.builtin.invoices.schema import Invoice
from queueloop.core.formatting import shortened
from queueloop.core.job_api import Question
from queueloop.core.paths import displayable
from queueloop.ingest.identity import UPLOADS
from queueloop.tracker.batches import ScanPart
from queueloop.tracker.records import POSITIONS_PER_ORIGIN, ItemRecord
from queueloop.tracker.session import Session

_ORIGIN = UPLOADS / "bank statements"
_PART_ITEMS = 500


def update_payment_items(session: Session, batch: StoredBatch, bank: Bank) -> bool:
    """True if any was added, changed or removed."""
    records = {record.id: record for record in batch.payments}
    asked_elsewhere = bank.asked_through_documents(batch.name)
    added: list[tuple[Match, dict[str, str]]] = []
    has_changed = False
    for match, statement in bank.matches_of(batch.name):
        is_asked = match.id in bank.unclear or (
            match.status == "needs_review" and match.id not in asked_elsewhere
        )
        record = records.get(match.id)
        if not (is_asked or (record and _is_decided(record))):
            continue
        records.pop(match.id, None)
        question = payment_question(match, bank.documents, bank.unclear.get(match.id)) if is_asked else None
        fields = item_fields(match, statement) | {
            "reconciled": json.dumps({"question": question and asdict(question)})
        }
        if record is None:
            added.append((match, fields))
        elif record.status != "failed" and not _shows(record, fields, question):
            has_changed |= bool(session.batches.reopen(batch.name, [record], fields))
    for start in range(0, len(added), _PART_ITEMS):
        add_items(session, batch.name, added[start : start + _PART_ITEMS])
    # A decision stays while its statement is forgotten, and holds again when that comes back.
    if gone := [record.id for record in records.values() if not _is_decided(record)]:
        session.batches.apply_scan(batch.name, None, ScanPart(gone=gone))
    return has_changed or bool(added or gone)


def _is_decided(record: ItemRecord) -> bool:
    return "answers" in record.fields or record.status == "failed"


def _shows(record: ItemRecord, fields: Mapping[str, str], question: Question | None) -> bool:
    row = record.to_row()
    asked = (question.text, list(question.options)) if question else (None, [])
    return (row.question, row.options) == asked and row.result == json.loads(fields["given_result"])


def item_fields(match: Match, statement: str) -> dict[str, str]:
    """Its result is that of an unbooked document, so that programs which read results pass it by."""
    paid, amount = match.transaction, plain_amount(match.transaction.amount)
    result = Invoice(
        document_type="statement",
        vendor=paid.party or None,
        merchant=paid.party or None,
        issue_date=paid.date,
        date=paid.date,
        currency=paid.currency,
        notes=[match.reason],
    )
    party = shortened(" ".join((paid.party or paid.reference).split()), 40)
    return {
        "source": displayable(f"{statement}: {paid.date} {amount} {party}".rstrip()),
        "content": match.id,
        "row": json.dumps({"bank_amount": amount, "bank_reference": paid.reference}),
        "given_result": result.model_dump_json(),
    }


def add_items(session: Session, batch: str, items: Sequence[tuple[Match, Mapping[str, str]]]) -> None:
    first, part = (
        session.batches.number_origin(batch, os.fsdecode(_ORIGIN)) * POSITIONS_PER_ORIGIN,
        ScanPart(),
    )
    for match, fields in items:
        part.put(match.id, first + match.transaction.date.toordinal(), fields)
    session.batches.apply_scan(batch, None, part)
