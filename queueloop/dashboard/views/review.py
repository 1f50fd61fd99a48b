"""Loads an item's document and page images for review, and locates field values in the document."""

import asyncio
import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from pydantic import TypeAdapter, ValidationError

from queueloop.api.manage import find_item
from queueloop.core.document import Box, Document
from queueloop.errors import ItemError, NotFound, UsageError
from queueloop.ingest.originals import document_content_of
from queueloop.runtime.isolation import IsolatedFailure, Isolation
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

IMAGE_FORMATS = ("pdf", "image")
_RENDER_SECONDS = 60
_MIN_SEARCH_LENGTH = 3  # characters; a shorter text matches almost anywhere
_MAX_CELLS_SEARCHED = 5000


@dataclass(frozen=True)
class Location:
    """As in a result's `found_at`."""

    page: int
    box: Box


_DOCUMENT = TypeAdapter(Document)
_LOCATION = TypeAdapter(Location)


def stored_document(session: Session, batch: str, record: ItemRecord) -> Document | None:
    """What a worker read in the item's file. None for a row, and for a file that is unread or dropped."""
    if entry := session.batches.journal(batch, record.id).get("document"):
        with contextlib.suppress(FileNotFoundError):
            return _DOCUMENT.validate_json(session.blobs(batch).get(entry["blob"]))
    return None


async def page_image(session: Session, isolation: Isolation, batch: str, item: str, number: int) -> bytes:
    """A JPEG, levelled as when it was read so that the boxes fit. A killable subprocess renders it."""

    def load() -> tuple[bytes, Document]:
        record = find_item(session, batch, item)
        document = stored_document(session, batch, record)
        if not (document and document.format in IMAGE_FORMATS and 1 <= number <= len(document.pages)):
            raise NotFound(f"There is no picture of a page {number} of {record.source}.")
        try:
            return document_content_of(session, batch, record), document
        except FileNotFoundError:
            raise NotFound(f"The file of {record.source} is no longer stored.") from None

    content, document = await asyncio.to_thread(load)
    levelling = document.pages[number - 1].levelling
    try:
        jpeg: bytes = await isolation.call(
            "queueloop.documents.images:deskewed_page_image",
            content,
            number,
            levelling,
            timeout=_RENDER_SECONDS,
        )
    except (IsolatedFailure, ItemError) as failure:
        raise UsageError(f"The page cannot be drawn. {failure}") from failure
    return jpeg


class ValueLocator:
    def __init__(self, document: Document, result: Mapping[str, Any]) -> None:
        found_at = result.get("found_at")
        self._found_at = found_at if isinstance(found_at, Mapping) else {}
        self._result = result
        self._cells = list(islice(_cells(document), _MAX_CELLS_SEARCHED))

    def field(self, name: str) -> Location | None:
        """The location in the result's `found_at`, or else the one found by searching for the value."""
        try:
            return _LOCATION.validate_python(self._found_at.get(name))
        except ValidationError:
            value = self._result.get(name)
            return self.text(str(value)) if type(value) in (str, int, float) else None

    def text(self, text: str) -> Location | None:
        """The shortest cell that contains it, ignoring case and punctuation: 1234.50 is in "1.234,50 €"."""
        needle = _normalised(text)
        if len(needle) < _MIN_SEARCH_LENGTH:
            return None
        matches = [(len(cell), location) for cell, location in self._cells if _contains(cell, needle)]
        return min(matches, key=lambda match: match[0])[1] if matches else None


def _cells(document: Document) -> Iterator[tuple[str, Location]]:
    for page in document.pages:
        for line in page.lines:
            yield from ((_normalised(cell.text), Location(page.number, cell.box)) for cell in line.cells)


def _normalised(text: str) -> str:
    return "".join(filter(str.isalnum, text[:1000].casefold()))


def _contains(cell: str, needle: str) -> bool:
    before, found, after = cell.partition(needle)
    # 12.50 is not in 112.50.
    is_inside_number = (before[-1:].isdigit() and needle[0].isdigit()) or (
        after[:1].isdigit() and needle[-1].isdigit()
    )
    return bool(found) and not is_inside_number
