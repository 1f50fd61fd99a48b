"""Making an item stand for the first document in its file, and giving each other one an item of its own."""

import json
import posixpath
from dataclasses import asdict, dataclass, replace
from typing import Any

from queueloop.core.document import Document
from queueloop.core.job_api import Item, Question
from queueloop.errors import ItemError
from queueloop.item_work import reading
from queueloop.item_work.interfaces import Worker
from queueloop.item_work.job_context import JobContext
from queueloop.item_work.splitting import Found, Splitter
from queueloop.loop import stored_endings
from queueloop.loop.interfaces import Interrupted, Journal
from queueloop.runtime.blobs import digest_of
from queueloop.tracker.leases import Lease, NewPiece
from queueloop.tracker.records import ItemRecord, PieceFile


@dataclass(frozen=True)
class OwnDocument:
    lease: Lease  # with the item's fields as they are now
    item: Item
    question: Question | None = None  # on where the document ends


async def own_document(
    worker: Worker, context: JobContext, lease: Lease, item: Item, journal: Journal
) -> OwnDocument:
    """Runs at each attempt, so that the pieces follow an answer or an edit of the job."""
    record = lease.item
    if item.document is None or record.is_folder or not (context.spec.job.split or record.is_split):
        return OwnDocument(lease, item)
    whole = Found(record.given_file, item.document)
    own, *others = await Splitter(worker, context, lease, item, journal).documents(whole)
    if not (own.path or others or record.is_split):
        return OwnDocument(lease, item, own.question)

    await reading.keep_whole(context, record, journal, item.document)
    fields = _own_fields(record, item, own)
    pieces = [await _new_piece(context, record, each) for each in others]
    if not await worker.leases.split_item(lease, fields, pieces):
        raise Interrupted
    if isinstance(own.document, ItemError):
        raise ItemError(own.document.kind, f"{own.file.name}: {own.document.message}")
    assert own.document  # only the last of several ranges is left unread
    journal.note("document", await reading.stored_entry(context, own.document))
    await journal.flush()
    kept = {name: value for name, value in {**record.fields, **fields}.items() if value is not None}
    item = replace(
        item,
        digest=own.file.blob if own.path else item.digest,
        document=own.document,
        facts={**item.facts, **own.facts},
        answers=stored_endings.answers_in(kept),
    )
    return OwnDocument(replace(lease, item=ItemRecord(record.id, kept)), item, own.question)


def _own_fields(record: ItemRecord, item: Item, own: Found) -> dict[str, str | None]:
    """None removes a field."""
    fields = {"piece": _as_json(own.file) if own.path else None}
    if own.file.identity == record.file.identity:
        return fields
    # Values that were given or found for other pages must not become this document's.
    answers = [answer for answer in item.answers if not answer.question.field]
    kept = stored_endings.ANSWERS.dump_json(answers).decode() if answers else None
    return fields | {"answers": kept, "reviewed": None, "carried": None}


async def _new_piece(context: JobContext, record: ItemRecord, found: Found) -> NewPiece:
    # An id sorts right after its parent's, so that results keep the order of the pages.
    mark = digest_of(json.dumps(found.file.identity).encode())[:6]
    path = found.path or f"/{posixpath.basename(found.file.name)}"
    fields = {name: record.fields[name] for name in ("job", "family", "goal") if name in record.fields}
    fields |= {"content": found.file.blob, "cut_out": _as_json(found.file), "path": path}
    # A mail's thread would have the piece read as a mail.
    inherited = {} if "thread" in (own := record.json("facts") or {}) else own
    if facts := {**inherited, **found.facts}:
        fields["facts"] = json.dumps(facts)
    notes: dict[str, Any] = {}
    if isinstance(found.document, Document):
        notes["document"] = await reading.stored_entry(context, found.document)
    return NewPiece(f"{record.id}{found.position}-{mark}", fields, notes)


def _as_json(file: PieceFile) -> str:
    return json.dumps(asdict(file))
