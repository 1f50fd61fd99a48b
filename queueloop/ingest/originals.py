"""Reading an item's original file, and restoring it from the source if its blob is missing or damaged."""

import contextlib
import io
import socket
import threading
from collections.abc import Iterator
from pathlib import Path

from queueloop.documents.mail_head import mail_format
from queueloop.errors import ItemError
from queueloop.ingest.entries import Entry
from queueloop.ingest.sources.archives import file_entries
from queueloop.ingest.sources.bundles import bundle_entries, unpack
from queueloop.runtime.blobs import digest_of
from queueloop.tracker.records import ItemRecord, PieceFile
from queueloop.tracker.session import Session

# One pass over an archive or mbox restores all its items, so other threads wait rather than repeat it.
_restore_lock = threading.RLock()


def content_of(session: Session, batch: str, record: ItemRecord) -> bytes:
    """Blocking. Raises FileNotFoundError if neither the blob store nor the source has these exact bytes."""
    blobs = session.blobs(batch)
    with contextlib.suppress(FileNotFoundError):
        return blobs.get(record.blob)
    with _restore_lock:
        if not blobs.has(record.blob):
            _restore(session, batch, record)
    return blobs.get(record.blob)


def document_content_of(session: Session, batch: str, record: ItemRecord) -> bytes:
    """As `content_of`, but only the piece that the item stands for, if its file has several."""
    if (piece := record.piece) is None:
        return content_of(session, batch, record)
    blobs = session.blobs(batch)
    with contextlib.suppress(FileNotFoundError):
        return blobs.get(piece.blob)
    with _restore_lock, contextlib.suppress(ItemError):
        for content in _contents_inside(record, content_of(session, batch, record), piece):
            if digest_of(content) == piece.blob:
                return content
    raise FileNotFoundError(piece.name)


def has_input(session: Session, batch: str, record: ItemRecord) -> bool:
    if "row" in record.fields or "refusal" in record.fields:
        return True
    try:
        content_of(session, batch, record)
    except FileNotFoundError:
        return False
    return True


def why_missing(record: ItemRecord) -> str:
    lost = "Retention has dropped" if "pruned" in record.fields else "The blob store has lost"
    return (
        f"{lost} the file of {record.source}, and its source no longer holds it. Put it back among the "
        "sources and run the batch again; for a mailbox, add --since."
    )


def blob_store_id(session: Session) -> str:
    """An id of the blob store. A folder's includes the host name, since another host may not share it."""
    location = session.settings.blob_location
    host = "" if location.startswith("s3:") else socket.gethostname()
    return digest_of(f"{host} {location!r}".encode())[:12]


def _restore(session: Session, batch: str, record: ItemRecord) -> None:
    blobs, wanted = session.blobs(batch), {record.blob}
    if parent := record.is_child and session.batches.item(batch, record.fields["parent"]):
        contents = _contents_inside(parent, content_of(session, batch, parent), record.given_file)
    else:
        siblings = session.batches.items_from(batch, record.origin) if record.position else ()
        wanted |= {each.blob for each in siblings if "pruned" not in each.fields}
        contents = _contents_at_origin(session, batch, record)
    with contextlib.suppress(ItemError):
        for content in contents:
            if digest_of(content) in wanted:
                blobs.put(content)


def _contents_at_origin(session: Session, batch: str, record: ItemRecord) -> Iterator[bytes]:
    from queueloop.ingest.sources.scan import scan  # slow to import

    origin = Path(session.batches.origins(batch)[record.origin])
    if record.is_folder:
        found = bundle_entries([origin], exclude=[session.settings.home])
    else:
        found = scan([origin], split_tables=False)
    return (entry.content for entry in found if isinstance(entry, Entry) and entry.content is not None)


def _contents_inside(parent: ItemRecord, content: bytes, wanted: PieceFile) -> Iterator[bytes]:
    from queueloop.documents.page_ranges import cut_pages

    for inner in _files_inside(parent, content):
        if wanted.pages and digest_of(inner) == wanted.cut_from:
            yield from cut_pages(inner, [wanted.pages])
        yield inner


def _files_inside(parent: ItemRecord, content: bytes) -> Iterator[bytes]:
    """The file itself, then a folder's files, or a mail's attachments and what those hold."""
    from queueloop.documents.mail import attachment_contents

    yield content
    if parent.is_folder:
        yield from (member.content for member in unpack(content))
    elif "thread" in (parent.json("facts") or ()) or mail_format(content):
        for attached in attachment_contents(content):
            yield attached
            inner = file_entries(io.BytesIO(attached), "attachment.zip", Path())
            yield from (entry.content for entry in inner if entry.content is not None)
