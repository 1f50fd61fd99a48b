"""Building the search index of the folders, files and earlier batches that a research job looks in."""

import os
import sqlite3
import tempfile
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import asdict, replace
from functools import cache, partial
from pathlib import Path

import structlog

from queueloop.core.encoding import decode
from queueloop.core.paths import displayable
from queueloop.core.progress import OnProgress, Progress
from queueloop.core.validation import check_batch_name
from queueloop.errors import QueueloopError, UsageError
from queueloop.export.reports import counts_in_sums
from queueloop.export.table import ResultLine
from queueloop.ingest.entries import EmptySource, Entry, Skipped
from queueloop.ingest.search_index.batch_results import (
    CountsInSums,
    add_result,
    exported_batch,
    is_result_line,
    repeats_results,
    with_typed_decimals,
)
from queueloop.ingest.search_index.document_reader import DocumentOrError, StartReading, document_reader
from queueloop.ingest.search_index.read_cache import ReadCache
from queueloop.ingest.sources.scan import check_sources, scan
from queueloop.ingest.sources.tables import is_table
from queueloop.jobs.versions import batch_rows, stored_spec
from queueloop.runtime.isolation import resolve
from queueloop.tools.search.index import SearchIndex
from queueloop.tools.search.writer import IndexWriter
from queueloop.tracker.session import Session

_READ = "queueloop.documents.read:read_document"
_READ_AHEAD = 6
_MAX_LISTED = 5  # how many gaps, batches or attachments a message lists

log = structlog.get_logger()


def check_search_sources(sources: Sequence[str]) -> None:
    """All that can be checked without Redis."""
    if not sources:
        raise UsageError("There is nothing to search. Name a folder, a file or an earlier batch.")
    for source in sources:
        if _is_path(source):
            check_sources([source])
            continue
        try:
            check_batch_name(source)
        except UsageError:
            raise UsageError(_not_found(source)) from None


def build_index(
    session: Session,
    sources: Sequence[str],
    *,
    exclude: Sequence[Path],
    encoding: str | None = None,
    on_progress: OnProgress | None = None,
    for_batch: str | None = None,
) -> tuple[bytes, str]:
    """The SQLite file, and a digest of what it holds."""
    check_search_sources(sources)
    roots = check_sources([source for source in sources if _is_path(source)])
    batches = [_known_batch(session, source) for source in dict.fromkeys(sources) if not _is_path(source)]
    settings = session.settings
    read_cache = ReadCache(settings.home)
    with document_reader(_READ, read_cache, settings.process_memory_mb) as start_reading:
        index = _written_index(
            session, sources, roots, batches, start_reading, [*exclude, settings.home], encoding, on_progress
        )
    if for_batch:
        read_cache.note_use_by(for_batch)
    return index


def index_of_files(
    sources: Sequence[str], exclude: Sequence[Path], start_reading: StartReading
) -> tuple[bytes, str]:
    """As `build_index`, without Redis or a home."""
    return _written_index(None, sources, check_sources(sources), [], start_reading, exclude, None, None)


def _written_index(
    session: Session | None,
    sources: Sequence[str],
    roots: Sequence[Path],
    batches: Sequence[str],
    start_reading: StartReading,
    exclude: Sequence[Path],
    encoding: str | None,
    on_progress: OnProgress | None,
) -> tuple[bytes, str]:
    with tempfile.TemporaryDirectory(prefix="queueloop-index-") as folder:
        path = Path(folder, "index.sqlite")
        try:
            with IndexWriter(path) as writer:
                builder = _IndexBuilder(session, writer, start_reading, on_progress or (lambda _: None))
                for batch in batches:
                    builder.add_batch(batch)
                builder.add_files(roots, [*exclude, Path(folder)], encoding)
        except sqlite3.OperationalError as error:
            raise QueueloopError(
                f"Cannot write the search index in {path.parent.parent}: {error}."
            ) from error
        gaps = SearchIndex(path).gaps()
        first = [f"{source}: {why}" for source, why in gaps[:_MAX_LISTED]]
        if not writer.passage_count:
            names = ", ".join(map(displayable, sources))
            raise UsageError(
                "\n".join([f"Nothing in {names} could be read, so there is nothing to search.", *first])
            )
        if gaps:
            log.warning("index_has_gaps", count=len(gaps), first=first)
        return path.read_bytes(), writer.digest


class _IndexBuilder:
    def __init__(
        self,
        session: Session | None,
        writer: IndexWriter,
        start_reading: StartReading,
        on_progress: OnProgress,
    ) -> None:
        self._session = session
        self._writer = writer
        self._start_reading = start_reading
        self._on_progress = on_progress
        self._pending_reads: deque[tuple[str, Future[DocumentOrError]]] = deque()
        self._batches: dict[str, Path | None] = {}  # each with its results.jsonl, or None if read from Redis
        self._exported_batch = cache(exported_batch)
        self._stored_job = cache(partial(_stored_job, session))

    def add_batch(self, batch: str) -> None:
        self._on_progress(Progress(f"Indexing {batch}"))
        assert self._session
        self._batches[batch] = None
        for row in batch_rows(self._session, batch):
            self._add_result(batch, asdict(row))

    def add_files(self, roots: Sequence[Path], exclude: Sequence[Path], encoding: str | None) -> None:
        repeats = cache(partial(repeats_results, roots=roots))
        taken: set[str] = set()
        for root in roots:
            self._on_progress(Progress(f"Indexing {displayable(root.name)}"))
            for found in _scan_with_unique_names(root, exclude, taken, encoding):
                if isinstance(found, Skipped):
                    self._writer.add_gap(found.source, f"It was skipped, because {found.reason}.")
                elif not repeats(found.origin):
                    self._add_entry(found)
        while self._pending_reads:
            self._add_next_document()

    def _add_entry(self, entry: Entry) -> None:
        if entry.error:
            self._writer.add_gap(entry.source, entry.error.message)
        elif entry.row is None:
            content, facts = entry.content or b"", entry.facts or {}
            if "encoding" in facts:  # the reader and its cache take only bytes, so convert to UTF-8
                content = decode(content, facts["encoding"]).encode()
            self._pending_reads.append((entry.source, self._start_reading(content, "thread" in facts)))
            if len(self._pending_reads) > _READ_AHEAD:
                self._add_next_document()
        elif not (batch := self._exported_batch(entry.origin)):
            row = with_typed_decimals(entry.row, entry.column_types) if entry.column_types else entry.row
            self._writer.add_row(_file_of(entry), entry.source, row)
        elif self._batches.setdefault(batch, entry.origin) != entry.origin:
            if entry.position == 1:
                self._writer.add_gap(_file_of(entry), f"It is left out, because {batch} is indexed already.")
        elif is_result_line(entry.row):
            self._add_result(batch, entry.row)
        else:
            self._writer.add_gap(entry.source, "The line is not an item's result.")

    def _add_next_document(self) -> None:
        source, reading = self._pending_reads.popleft()
        if isinstance(document := reading.result(), str):
            self._writer.add_gap(source, document)
            return
        self._writer.add_document(source, document)
        attachments = document.mail.attachments if document.mail else ()
        if names := [each.name or each.media_type for each in attachments if not each.embedded]:
            self._writer.add_gap(
                source, f"Its attachments are not searched: {', '.join(names[:_MAX_LISTED])}."
            )
        if is_table(source):
            self._writer.add_gap(source, "It is searched, but not summed. Take it out of its archive.")

    def _add_result(self, batch: str, record: ResultLine) -> None:
        table, counts = self._stored_job(batch, record.get("job")) or _guessed_job(batch, record)
        add_result(self._writer, batch, table, record, counts)


def _stored_job(session: Session | None, batch: str, child: str | None) -> tuple[str, CountsInSums] | None:
    """The job's name, and which of its results count."""
    if not (session and session.batches.find(batch)):
        return None
    spec = stored_spec(session, batch)
    job = spec.children.get(child) if child else spec
    return (job.name, counts_in_sums(job)) if job else None


def _guessed_job(batch: str, record: ResultLine) -> tuple[str, CountsInSums]:
    """An export does not name its job, but an invoice is known by its fields."""
    result = record["result"]
    if isinstance(result, dict) and {"document_type", "duplicate_of"} <= result.keys():
        return record.get("job") or "invoices", resolve("queueloop:invoices.is_booked")
    return record.get("job") or batch, lambda _: True


def _scan_with_unique_names(
    root: Path, exclude: Sequence[Path], taken: set[str], encoding: str | None
) -> Iterator[Entry | Skipped]:
    """Scans `root`. A file name that an earlier source already used is prefixed with the folder's name."""
    folder = displayable((root if root.is_dir() else root.parent).name)
    names = set()
    for found in scan([root], split_tables=True, exclude=exclude, with_exports=True, encoding=encoding):
        if isinstance(found, EmptySource):
            name = found.origin.relative_to(root) if root.is_dir() else root.name
            found = Skipped(displayable(str(name)), "it has no rows")
        while _file_of(found) in taken:
            found = replace(found, source=f"{folder}/{found.source}")
        names.add(_file_of(found))
        yield found
    taken |= names


def _file_of(found: Entry | Skipped) -> str:
    is_row = isinstance(found, Entry) and found.row is not None
    return found.source.rpartition(":")[0] if is_row else found.source


def _is_path(source: str) -> bool:
    return os.path.lexists(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser raises on `~$a.xlsx`)


def _known_batch(session: Session, source: str) -> str:
    if session.batches.find(source):
        return source
    names = session.batches.names()
    more = "; `queueloop status` lists the others" if len(names) > _MAX_LISTED else ""
    choices = (
        f"The batches are {', '.join(names[:_MAX_LISTED])}{more}." if names else "There are no batches yet."
    )
    raise UsageError(f"{_not_found(source)} {choices}")


def _not_found(source: str) -> str:
    return f"Cannot search {displayable(source)!r}: there is no folder, file or batch of that name."
