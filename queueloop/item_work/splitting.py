"""Finding the documents in an item's file with the job's `split`: files inside it, and ranges of pages."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from queueloop.core.document import Document
from queueloop.core.job_api import Item, Piece, Question
from queueloop.core.paths import displayable
from queueloop.documents.page_ranges import PageRange
from queueloop.errors import ItemError
from queueloop.item_work import reading
from queueloop.item_work.interfaces import Worker
from queueloop.item_work.job_code import JobCode
from queueloop.item_work.job_context import JobContext
from queueloop.loop.interfaces import CodeFailed, Journal
from queueloop.tracker.leases import Lease
from queueloop.tracker.records import PieceFile

_MAX_DEPTH = 5  # of files inside files
_MAX_NAME_LENGTH = 200


@dataclass(frozen=True)
class Found:
    """One document of the item's file."""

    file: PieceFile
    document: Document | ItemError | None  # None if it has yet to be read
    path: str = ""  # what follows the item's source, such as "/scan.pdf/page 2"
    position: str = ""  # sorts as the documents stand in the file
    facts: Mapping[str, Any] = field(default_factory=dict)
    question: Question | None = None


class Splitter:
    def __init__(
        self, worker: Worker, context: JobContext, lease: Lease, item: Item, journal: Journal
    ) -> None:
        self._worker = worker
        self._context = context
        self._lease = lease
        self._item = item
        self._journal = journal

    async def documents(self, whole: Found) -> list[Found]:
        """At least one."""
        # The files inside a piece's own file have been given out by its parent.
        depth = _MAX_DEPTH if "cut_out" in self._lease.item.fields else 0
        found = await self._within(whole, depth, is_first=True) or [whole]
        return list({each.file.identity: each for each in reversed(found)}.values())[::-1]

    async def _within(self, whole: Found, depth: int, *, is_first: bool) -> list[Found]:
        pieces = await self._pieces(whole, is_first)
        if any(piece.first_page > 1 for piece in pieces):
            return await self._by_pages(whole, pieces)
        found: list[Found] = []
        for number, piece in enumerate(pieces, 1):
            if piece.spare and found:
                continue
            if piece.content is None:
                found.append(replace(whole, question=piece.question))
            elif depth < _MAX_DEPTH:
                inner = await self._opened(whole, number, piece, piece.content)
                held = await self._within(inner, depth + 1, is_first=is_first and not found)
                found += held or ([] if piece.optional else [inner])
        return found

    async def _pieces(self, whole: Found, is_first: bool) -> Sequence[Piece]:
        if not isinstance(whole.document, Document):
            return []
        item = replace(
            self._item,
            source=self._item.source + whole.path,
            digest=whole.file.blob if whole.path else self._item.digest,
            document=whole.document,
            facts={**self._item.facts, **whole.facts},
            answers=self._item.answers if is_first else (),  # they are about the item's own document
        )
        file = whole.file.blob if whole.path else None
        try:
            return await JobCode(self._worker, self._context, self._lease, item, file).split()
        except CodeFailed as failure:
            raise ItemError("crashed", str(failure)) from failure

    async def _opened(self, whole: Found, number: int, piece: Piece, content: bytes) -> Found:
        blob = await asyncio.to_thread(self._context.blobs.put, content)
        name = displayable(piece.name or f"file {number}")[-_MAX_NAME_LENGTH:]
        document: Document | ItemError
        try:
            read = partial(reading.read_content, self._worker, content, {})
            document = await reading.read_once(self._context, self._journal, reading.note_name(blob), read)
        except ItemError as error:
            document = error
        path, position = f"{whole.path}/{name}", f"{whole.position}.{number:04}"
        return Found(PieceFile(blob, name), document, path, position, {**whole.facts, **piece.facts})

    async def _by_pages(self, whole: Found, pieces: Sequence[Piece]) -> list[Found]:
        document = whole.document
        assert isinstance(document, Document)
        starts = [piece.first_page for piece in pieces]
        _check_starts(starts, document)
        # The last piece takes the unread pages too, and is read afresh within limits of its own.
        ends = [*(start - 1 for start in starts[1:]), None if document.cut_off else len(document.pages)]
        ranges = list(zip(starts, ends, strict=True))
        cuts = await reading.pages_cut_from(self._worker, await self._content(whole), ranges)
        found = []
        for piece, pages, cut in zip(pieces, ranges, cuts, strict=True):
            blob = await asyncio.to_thread(self._context.blobs.put, cut)
            found.append(
                Found(
                    PieceFile(blob, whole.file.name, whole.file.blob, pages),
                    _pages_of(document, pages),
                    f"{whole.path}/{_name_of(pages)}",
                    f"{whole.position}.{pages[0]:04}",
                    {**whole.facts, **piece.facts},
                    piece.question,
                )
            )
        return found

    async def _content(self, whole: Found) -> bytes:
        if whole.path:
            return await reading.stored_blob(self._context, whole.file.blob)
        return await reading.content_of(self._context, self._lease.item)


def _check_starts(starts: list[int], document: Document) -> None:
    is_in_order = starts[0] == 1 and starts == sorted(set(starts)) and starts[-1] <= len(document.pages)
    if not (is_in_order and document.format in ("pdf", "image")):
        raise ItemError(
            "crashed", "`split` must give rising first pages of a PDF or a TIFF, beginning with page 1."
        )


def _pages_of(document: Document, pages: PageRange) -> Document | None:
    first, last = pages
    if last is None:
        return None
    kept = enumerate(document.pages[first - 1 : last], 1)
    return Document(document.format, tuple(replace(page, number=number) for number, page in kept))


def _name_of(pages: PageRange) -> str:
    first, last = pages
    if last is None:
        return f"pages from {first}"
    return f"page {first}" if first == last else f"pages {first}-{last}"
