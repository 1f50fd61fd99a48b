"""What a person needs to judge an item: its document, its fields, and where their values stand."""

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
from queueloop.ingest.originals import content_of
from queueloop.runtime.isolation import IsolatedFailure, Isolation
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

PICTURED_FORMATS = ("pdf", "image")
_RENDER_SECONDS = 60
_SHORTEST_SOUGHT = 3  # characters; less is found anywhere
_MOST_CELLS_SEARCHED = 5000


@dataclass(frozen=True)
class Location:
    """As in a result's `found_at`."""

    page: int
    box: Box


_DOCUMENT = TypeAdapter(Document)
_PLACE = TypeAdapter(Location)


def stored_document(session: Session, batch: str, record: ItemRecord) -> Document | None:
    """What a worker read in the item's file. None for a row, and for a file that is unread or dropped."""
    if entry := session.batches.journal(batch, record.id).get("document"):
        with contextlib.suppress(FileNotFoundError):
            return _DOCUMENT.validate_json(session.blobs(batch).get(entry["blob"]))
    return None


async def page_image(session: Session, isolation: Isolation, batch: str, item: str, number: int) -> bytes:
    """A JPEG on which the page's boxes lie right. The file is opened in a process that can be killed."""

    def load() -> tuple[bytes, Document]:
        record = find_item(session, batch, item)
        document = stored_document(session, batch, record)
        if not (document and document.format in PICTURED_FORMATS and 1 <= number <= len(document.pages)):
            raise NotFound(f"There is no picture of a page {number} of {record.source}.")
        try:
            return content_of(session, batch, record), document
        except FileNotFoundError:
            raise NotFound(f"The file of {record.source} is no longer stored.") from None

    content, document = await asyncio.to_thread(load)
    levelling = document.pages[number - 1].levelling
    try:
        jpeg: bytes = await isolation.call(
            "queueloop.documents.images:level_page_image", content, number, levelling, timeout=_RENDER_SECONDS
        )
    except (IsolatedFailure, ItemError) as failure:
        raise UsageError(f"The page cannot be drawn. {failure}") from failure
    return jpeg


class Finder:
    """Where values stand in a document."""

    def __init__(self, document: Document, result: Mapping[str, Any]) -> None:
        found_at = result.get("found_at")
        self._stated = found_at if isinstance(found_at, Mapping) else {}
        self._result = result
        self._cells = list(islice(_cells(document), _MOST_CELLS_SEARCHED))

    def field(self, name: str) -> Location | None:
        """Where the job says that it found the value, or else where the value is written."""
        try:
            return _PLACE.validate_python(self._stated.get(name))
        except ValidationError:
            value = self._result.get(name)
            return self.text(str(value)) if type(value) in (str, int, float) else None

    def text(self, text: str) -> Location | None:
        """The shortest cell that holds it, whatever the case and the marks: 1234.50 is in "1.234,50 €"."""
        sought = _folded(text)
        if len(sought) < _SHORTEST_SOUGHT:
            return None
        holders = [(len(folded), place) for folded, place in self._cells if _holds(folded, sought)]
        return min(holders, key=lambda holder: holder[0])[1] if holders else None


def _cells(document: Document) -> Iterator[tuple[str, Location]]:
    for page in document.pages:
        for line in page.lines:
            yield from ((_folded(cell.text), Location(page.number, cell.box)) for cell in line.cells)


def _folded(text: str) -> str:
    return "".join(filter(str.isalnum, text[:1000].casefold()))


def _holds(cell: str, sought: str) -> bool:
    before, found, after = cell.partition(sought)
    # 12.50 is not in 112.50.
    runs_on = (before[-1:].isdigit() and sought[0].isdigit()) or (
        after[:1].isdigit() and sought[-1].isdigit()
    )
    return bool(found) and not runs_on
