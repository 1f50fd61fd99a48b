"""Turning a leased item into what a job's code and the model see."""

import asyncio
import contextlib
import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any

from pydantic import TypeAdapter

from queueloop.core.document import Cell, Document, Line, Page
from queueloop.core.job_api import Item
from queueloop.documents.limits import NeedsOcr
from queueloop.documents.page_ranges import PageRange
from queueloop.errors import BatchStop, ItemError
from queueloop.ingest.sources.bundles import Member, unpack
from queueloop.item_work.interfaces import Worker
from queueloop.item_work.job_context import JobContext
from queueloop.jobs.job import Job
from queueloop.jobs.templates import render_input, row_values
from queueloop.loop.interfaces import Journal
from queueloop.runtime.isolation import IsolatedFailure
from queueloop.tracker.records import ItemRecord

READ_SECONDS = 300
IMAGE_PAGES = 4
_DOCUMENT = TypeAdapter(Document)


async def document_of(worker: Worker, context: JobContext, record: ItemRecord, journal: Journal) -> Document:
    """The whole file. The journal's "document" is the item's own, which may be a piece of it."""
    whole = note_name(record.blob)
    name = whole if "piece" in record.fields or journal.get(whole) else "document"
    read = partial(_listing, context, record) if record.is_folder else partial(_read, worker, context, record)
    return await read_once(context, journal, name, read)


async def keep_whole(context: JobContext, record: ItemRecord, journal: Journal, whole: Document) -> None:
    """Keeps it for `document_of`, before a piece takes its place."""
    journal.note(note_name(record.blob), await stored_entry(context, whole))
    await journal.flush()


async def read_once(
    context: JobContext, journal: Journal, name: str, read: Callable[[], Awaitable[Document]]
) -> Document:
    """Stored as a blob after the first read, since OCR is slow."""
    if entry := journal.get(name):
        with contextlib.suppress(FileNotFoundError):
            return await asyncio.to_thread(lambda: _DOCUMENT.validate_json(context.blobs.get(entry["blob"])))
    document = await read()
    journal.note(name, await stored_entry(context, document))
    await journal.flush()
    return document


async def stored_entry(context: JobContext, document: Document) -> dict[str, Any]:
    """Stores a document, and returns the journal's entry for it."""
    blob = await asyncio.to_thread(lambda: context.blobs.put(_DOCUMENT.dump_json(document)))
    return {"blob": blob, "cut_off": document.cut_off}


async def pages_cut_from(worker: Worker, content: bytes, ranges: Sequence[PageRange]) -> list[bytes]:
    return list(await _parse(worker, "page_ranges:cut_pages", content, ranges))


async def members_of(context: JobContext, record: ItemRecord) -> list[Member]:
    return await asyncio.to_thread(list, unpack(await content_of(context, record)))


async def preview_of(worker: Worker, member: Member) -> tuple[str, str]:
    """A file's format, and its text if that needs no OCR."""
    try:
        if member.error:
            raise member.error
        facts = member.facts or {}
        document: Document = await _parse(
            worker, "read:read_document", member.content, False, "thread" in facts, facts.get("encoding")
        )
    except NeedsOcr:
        return "pdf" if b"%PDF-" in member.content[:1024] else "image", ""
    except ItemError as error:
        return "unreadable", error.message
    return document.format, document.text


async def images_of(worker: Worker, context: JobContext, record: ItemRecord) -> tuple[bytes, ...]:
    piece = record.piece
    content = await (stored_blob(context, piece.blob) if piece else content_of(context, record))
    try:
        return tuple(await _parse(worker, "images:page_images", content, IMAGE_PAGES))
    except ItemError:
        return ()  # its text was read, and the model can work from that


def text_of(job: Job, item: Item) -> str:
    own: Mapping[str, Any] = row_values(item.row) if item.row is not None else {}
    if item.document:
        own = {"text": item.document.text} | ({"mail": mail} if (mail := item.document.mail) else {})
    if job.input is None:
        return own["text"] if item.document else json.dumps(item.row, ensure_ascii=False)
    try:
        return render_input(job.input, item.source, job.options, own)
    except ValueError as error:
        raise ItemError("unreadable", f"The job's `input` cannot be filled in: {error}") from None


def pages_of(job: Job, item: Item) -> list[tuple[int, str]]:
    """All that a model may see of the item, by the number of its page."""
    if item.document and job.input is None:
        return [(page.number, page.text) for page in item.document.pages]
    if item.row is not None and job.input is None:
        return [(1, "\n".join(f"{name}: {value}" for name, value in item.row.items()))]
    return [(1, text_of(job, item))]


async def content_of(context: JobContext, record: ItemRecord) -> bytes:
    return await _fetched(partial(context.original, record))


async def stored_blob(context: JobContext, digest: str) -> bytes:
    return await _fetched(partial(context.blobs.get, digest))


async def _fetched(fetch: Callable[[], bytes]) -> bytes:
    try:
        return await asyncio.to_thread(fetch)
    except OSError as error:
        raise BatchStop(
            "storage",
            f"A worker cannot read a stored file ({error.strerror}). Workers and the producer need the same "
            "QUEUELOOP_BLOB_URL or QUEUELOOP_HOME; running the batch again stores its files afresh.",
        ) from error


def note_name(blob: str) -> str:
    """Under which the journal keeps what was read from a whole file."""
    return f"read:{blob}"


async def _read(worker: Worker, context: JobContext, record: ItemRecord) -> Document:
    return await read_content(worker, await content_of(context, record), record.json("facts") or {})


async def read_content(worker: Worker, content: bytes, facts: Mapping[str, Any]) -> Document:
    try:
        document: Document = await _parse(
            worker, "read:read_document", content, False, "thread" in facts, facts.get("encoding")
        )
    except NeedsOcr:
        async with worker.cpu_lock.shared():
            document = await _parse(worker, "read:read_document", content, True)
    return document


async def _listing(context: JobContext, record: ItemRecord) -> Document:
    """A folder reads as the names of its files."""
    lines = tuple(Line((Cell(member.name, (0, 0, 1, 1)),)) for member in await members_of(context, record))
    return Document("text", (Page(1, lines),))


async def _parse(worker: Worker, function: str, *args: Any) -> Any:
    try:
        return await worker.isolation.call(f"queueloop.documents.{function}", *args, timeout=READ_SECONDS)
    except IsolatedFailure as failure:
        kind = "too_large" if failure.kind in ("timeout", "memory") else "unreadable"
        raise ItemError(kind, f"The file could not be read. {failure}") from failure
