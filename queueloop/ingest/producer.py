"""Writing a scan to the tracker: new entries are added, moved ones followed, and edited ones superseded."""

import contextlib
import json
import os
import secrets
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from queueloop.core.paths import displayable
from queueloop.errors import ItemError
from queueloop.ingest.changed_rows import ChangedRows, MissingRow, OldItem
from queueloop.ingest.deleted_inputs import DeletedInputs
from queueloop.ingest.entries import Bookmark, EmptySource, Entry, Lull, ScanEvent, Skipped
from queueloop.ingest.identity import PYTHON_ROWS, KnownItems, Match
from queueloop.ingest.mounts import inspect_folder
from queueloop.ingest.python_rows import PythonRows
from queueloop.jobs.job import Job
from queueloop.runtime.blobs import Blobs, digest_of
from queueloop.tracker.batches import Batches, ScanPart
from queueloop.tracker.records import POSITIONS_PER_ORIGIN

_PART_ITEMS = 500
_PART_BYTES = 2_000_000
_PART_SECONDS = 0.2


@dataclass
class ScanReport:
    added: int = 0
    superseded: int = 0
    deleted: int = 0  # entries that were left out, since their items have been deleted
    skipped: list[Skipped] = field(default_factory=list)
    replaced: list[Path] = field(default_factory=list)  # source folders swapped for an empty one
    unmounted: list[Path] = field(default_factory=list)  # source folders whose disk is not mounted
    notes: list[str] = field(default_factory=list)  # what --where and a source batch left out

    @property
    def problem(self) -> str | None:
        names = ", ".join(displayable(str(path)) for path in self.unmounted)
        return f"The disk that held {names} is not mounted, so nothing there was read." if names else None


class Producer:
    def __init__(
        self,
        batches: Batches,
        blobs: Blobs,
        batch: str,
        sources: Sequence[Path],
        streams: Sequence[Path] = (),
        *,
        restore: bool,
        job: Job,
        rows: PythonRows | None = None,
        on_stored: Callable[[list[str]], object] = lambda _: None,
    ) -> None:
        """`restore` stores again the files that retention has dropped.

        `rows` is told each row's item, and `on_stored` those items, once the tracker has them.
        """
        self._rows = rows
        self._on_stored = on_stored
        self._row_items: list[tuple[int, str, str]] = []
        self._pairs_by_columns = False
        self._restore = restore
        self._job = job
        self._changed_rows: ChangedRows | None = None  # of the table that is being read
        self._nonempty_sources: set[Path] = set()
        self._batches = batches
        self._blobs = blobs
        self._batch = batch
        self._sources = sources
        self._streams = streams
        # The id derives from the sources, so that a later scan of them closes one that was interrupted.
        self._scan_id: str | None = digest_of(b"\0".join(map(os.fsencode, sorted([*sources, *streams]))))[:12]
        self._report = ScanReport()
        self._part = ScanPart()
        self._part_bytes = 0
        self._flushed_at = time.monotonic()
        self._pending_flush: Future[None] | None = None

    def begin(self) -> None:
        """Opens the scan. The batch cannot count as done until the scan has finished."""
        self._flush()

    def enqueue(
        self,
        entries: Iterable[ScanEvent],
        *,
        whole: bool = True,
        cancelled: Callable[[], bool] = lambda: False,
    ) -> ScanReport:
        """`whole` is False for a sample, which neither supersedes anything nor finishes the scan."""
        with self._known_items() as known:
            origin: Path | None = None
            readable, source = True, ""
            for entry in entries:
                if cancelled():
                    self._wait_for_flush()
                    return self._report
                if isinstance(entry, Lull):
                    self._pair_so_far(known)
                    if self._row_items:
                        self._flush_in_background()
                    continue
                if isinstance(entry, Bookmark):
                    self._part.bookmarks[self._origin_number(known, entry.origin)] = json.dumps(entry.value)
                    continue
                if isinstance(entry, Skipped):
                    self._report.skipped.append(entry)
                    readable &= not source.startswith(entry.source)  # it changed while it was read
                    continue
                if isinstance(entry, EmptySource):
                    self._origin_number(known, entry.origin)
                    self._mark_source_nonempty(entry.origin)
                    self._supersede(known, entry.origin, readable=True)
                    continue
                if entry.origin != origin:
                    if origin:
                        self._end_file(known, origin, readable, whole)
                    # Flush between files, so that an edited file and its old item are swapped in one update.
                    self._flush_if_due()
                    origin, readable = entry.origin, True
                    self._begin_file(known, entry)
                elif entry.position or entry.origin in self._streams:
                    self._flush_if_due()
                readable &= entry.error is None or entry.position > 0
                source = entry.source
                self._add_entry(known, entry)
            if origin:
                self._end_file(known, origin, readable, whole)
            if whole:
                self._wait_for_flush()
                self._mark_missing_files(known)
        self._flush(finished=whole)
        return self._report

    def add(self, entries: Iterable[Entry]) -> ScanReport:
        """For uploads. It supersedes nothing, and neither opens a scan nor finishes one."""
        self._scan_id = None
        with self._known_items() as known:
            for entry in entries:
                self._add_entry(known, entry)
                self._flush_if_due()
        self._flush()
        return self._report

    @contextlib.contextmanager
    def _known_items(self) -> Iterator[KnownItems]:
        batches, batch = self._batches, self._batch
        records = batches.all_items(batch)
        with contextlib.closing(KnownItems(batches.origins(batch), records, self._streams)) as known:
            # After the items, so that one which is deleted meanwhile is not missed by both.
            self._deleted = DeletedInputs(batches.tombstones(batch), self._job)
            with contextlib.closing(self._deleted):
                known.reserve_ids(self._deleted.ids())
                yield known

    def _mark_source_nonempty(self, origin: Path) -> None:
        if len(self._nonempty_sources) < len(self._sources):
            self._nonempty_sources |= {*self._sources} & {origin, *origin.parents}

    def _begin_file(self, known: KnownItems, first: Entry) -> None:
        self._mark_source_nonempty(first.origin)
        number = self._origin_number(known, first.origin)
        old = next(known.unseen_rows(number), None) if first.position else None
        if old and self._rows and self._rows.is_open_ended and not (old[3] and first.given_id):
            # Without ids or a last row, only a change of columns can be followed.
            self._pairs_by_columns = json.loads(old[1]).keys() != (first.row or {}).keys()
        if old or (first.position and self._deleted.has_rows_of(number)):
            self._changed_rows = ChangedRows(self._job, first.origin)

    def _pair_so_far(self, known: KnownItems) -> None:
        """Changed rows wait for their table's last row, but not if that may never come."""
        changed = self._changed_rows
        if changed and self._rows and self._rows.is_open_ended and not changed.is_empty:
            number = self._origin_number(known, PYTHON_ROWS)
            missing = known.unseen_rows(number, None if self._pairs_by_columns else changed.given_ids())
            self._add_changed_rows(known, number, missing, is_whole=not self._pairs_by_columns)
            self._changed_rows = ChangedRows(self._job, PYTHON_ROWS)

    def _end_file(self, known: KnownItems, origin: Path, readable: bool, whole: bool) -> None:
        if self._changed_rows:
            number = self._origin_number(known, origin)
            self._add_changed_rows(known, number, known.unseen_rows(number), is_whole=whole and readable)
        if whole:
            self._supersede(known, origin, readable)

    def _add_changed_rows(
        self, known: KnownItems, origin: int, missing: Iterable[MissingRow], *, is_whole: bool
    ) -> None:
        changed, self._changed_rows = self._changed_rows, None
        assert changed
        with contextlib.closing(changed):
            for entry, earlier in changed.paired(missing, is_whole=is_whole):
                self._add_changed_row(known, entry, origin, earlier)
                self._flush_if_due()

    def _add_entry(self, known: KnownItems, entry: Entry) -> None:
        fields, origin = item_fields(entry), self._origin_number(known, entry.origin)
        match = known.match(entry, fields["content"], origin)
        if match is None and self._scan_id and self._deleted.holds(fields, origin):  # an upload is meant
            self._leave_out_deleted()
            return
        if match is None and entry.given_id and self._is_id_of_added_item(known, entry.given_id):
            error = ItemError("unreadable", f"An item with other input was added as {entry.given_id!r}.")
            source = f"{entry.given_id} (row {entry.position})"
            self._add_entry(known, Entry(source, entry.origin, entry.position, error=error))
            return
        if match is None and entry.row is not None and self._changed_rows:
            self._changed_rows.add(entry)
            return
        match = match or known.new(entry, fields["content"], origin)
        if entry.content is not None and (self._restore or not match.is_pruned):
            # `put` verifies an existing blob, which on S3 means downloading it. Cleanup never deletes a known
            # item's blob, so for a completed, unchanged item the size is check enough.
            is_unchanged = match.is_completed and not (match.has_changed or match.is_pruned)
            if not (is_unchanged and self._blobs.size(digest_of(entry.content)) == len(entry.content)):
                self._blobs.put(entry.content)
        self._buffer(match, fields)

    def _leave_out_deleted(self) -> None:
        self._report.deleted += 1
        if self._rows:
            self._rows.left_out += 1

    def _is_id_of_added_item(self, known: KnownItems, given_id: str) -> bool:
        """The program that added it must not be given another row's result."""
        holder = bool(known.added_origins) and self._batches.item_with_given_id(self._batch, given_id)
        return bool(holder and holder.origin in known.added_origins)

    def _add_changed_row(self, known: KnownItems, entry: Entry, origin: int, earlier: OldItem | None) -> None:
        fields = item_fields(entry)
        if not earlier and self._deleted.holds_changed(entry.row or {}, entry.given_id, origin):
            self._leave_out_deleted()
            return
        if earlier and earlier.rework != "new item":
            rework = None if earlier.rework == "nothing" else earlier.rework
            self._buffer(known.reassign(earlier.item, entry, origin), fields, rework)
            return
        if earlier and earlier.is_answered and (record := self._batches.item(self._batch, earlier.item)):
            fields |= {name: record.fields[name] for name in ("answers", "reviewed") if name in record.fields}
        self._buffer(known.new(entry, fields["content"], origin), fields)

    def _buffer(self, match: Match, fields: dict[str, str], rework: str | None = None) -> None:
        self._report.added += match.is_new
        if self._rows:
            self._row_items.append((match.place % POSITIONS_PER_ORIGIN, match.id, fields["content"]))
        if match.has_changed:
            self._part.put(match.id, match.place, fields, rework)
            self._part_bytes += len(fields.get("row", ""))

    def _mark_missing_files(self, known: KnownItems) -> None:
        batches, batch = self._batches, self._batch
        folders = {
            source: inspect_folder(batches, batch, source, has_files=source in self._nonempty_sources)
            for source in self._sources
        }
        returned = [folder.mark_of_returned_files for folder in folders.values() if folder]
        edited = known.supersede_edited_while_absent(returned)
        for item in edited:
            self._set_aside(item, was_error=False)
        for source, folder in folders.items():
            if folder:
                for part in known.rewritten_parts(source):
                    self._supersede(known, part, readable=True)
                mark = folder.mark_of_absent_files or secrets.token_hex(4)
                batches.detach(batch, known.removed_files(source), mark)
                if folder.is_replaced:
                    (self._report.unmounted if folder.is_unmounted else self._report.replaced).append(source)

    def _origin_number(self, known: KnownItems, origin: Path) -> int:
        return known.origin_number(origin, partial(self._batches.number_origin, self._batch))

    def _supersede(self, known: KnownItems, origin: Path, readable: bool) -> None:
        if origin in self._streams:
            return
        for item, was_error in known.supersede_unseen(origin, only_errors=not readable):
            self._set_aside(item, was_error)

    def _set_aside(self, item: str, was_error: bool) -> None:
        """Whether a new file under an old name is the same document, the books decide once it is read."""
        stays = self._job.keeps_books and not was_error
        ids = self._part.overwritten if stays else self._part.gone
        ids.append(item)
        self._report.superseded += not (was_error or stays)
        if len(ids) >= _PART_ITEMS:
            self._flush()

    def _flush_if_due(self) -> None:
        is_full = len(self._part.items) >= _PART_ITEMS or self._part_bytes >= _PART_BYTES
        if is_full or time.monotonic() - self._flushed_at >= _PART_SECONDS:
            self._flush_in_background()

    def _flush(self, *, finished: bool = False) -> None:
        self._flush_in_background(finished=finished)
        self._wait_for_flush()

    def _flush_in_background(self, *, finished: bool = False) -> None:
        """Sends the buffered part in a thread, so that the scan reads on while Redis applies it."""
        self._wait_for_flush()
        part, row_items, applying = self._part, self._row_items, Future[None]()
        self._row_items = []

        def apply() -> None:
            try:
                self._batches.apply_scan(self._batch, self._scan_id, part, finished=finished)
                if self._rows:
                    self._on_stored([item for _, item, _ in row_items])
                    self._rows.note_items(row_items)
            except BaseException as error:
                applying.set_exception(error)
            else:
                applying.set_result(None)

        # Not a pool: its threads are joined at exit, so Ctrl-C would hang while Redis is down.
        threading.Thread(target=apply, daemon=True).start()
        self._pending_flush = applying
        self._part, self._part_bytes, self._flushed_at = ScanPart(), 0, time.monotonic()

    def _wait_for_flush(self) -> None:
        if self._pending_flush:
            self._pending_flush.result()


def item_fields(entry: Entry) -> dict[str, str]:
    fields = {"source": entry.source}
    if entry.error:
        fields["refusal"] = json.dumps({"kind": entry.error.kind, "message": entry.error.message})
        content = "!" + digest_of(fields["refusal"].encode())[:32]
    elif entry.row is not None:
        fields["row"] = json.dumps(entry.row, ensure_ascii=False, separators=(",", ":"))
        content = digest_of(json.dumps(entry.row, sort_keys=True).encode())
    else:
        content = digest_of(entry.content or b"")
        if entry.identity:
            fields["blob"], content = content, entry.identity
    if entry.key:
        fields["key"] = entry.key
    if entry.given_id:
        fields["given_id"] = entry.given_id
    if entry.facts:
        fields["facts"] = json.dumps(entry.facts)
    return fields | {"content": content}
