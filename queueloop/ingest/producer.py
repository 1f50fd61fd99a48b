"""Sources into the tracker. A scan adds what is new, follows what moved, and supersedes what was edited."""

import contextlib
import json
import os
import secrets
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from queueloop.core.paths import displayable
from queueloop.ingest.changed_rows import ChangedRows, Earlier
from queueloop.ingest.entries import Bookmark, Emptied, Entry, Found, Skipped
from queueloop.ingest.identity import KnownItems, Match
from queueloop.ingest.mounts import look_at
from queueloop.jobs.job import Job
from queueloop.runtime.blobs import Blobs, digest_of
from queueloop.tracker.batches import Batches, ScanPart

_PART_ITEMS = 500
_PART_BYTES = 2_000_000
_PART_SECONDS = 0.2


@dataclass
class ScanReport:
    added: int = 0
    superseded: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    replaced: list[Path] = field(default_factory=list)  # empty folders in the place of those that held files
    unmounted: list[Path] = field(default_factory=list)  # the same, where a disk has gone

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
    ) -> None:
        """`restore` stores again the files that retention has dropped."""
        self._restore = restore
        self._job = job
        self._changed_rows: ChangedRows | None = None  # of the table that is being read
        self._filled: set[Path] = set()  # the sources in which something was found
        self._batches = batches
        self._blobs = blobs
        self._batch = batch
        self._sources = sources
        self._streams = streams
        # Named after its sources, so that a later scan of them finishes one that was cut short.
        self._scan: str | None = digest_of(b"\0".join(map(os.fsencode, sorted([*sources, *streams]))))[:12]
        self._report = ScanReport()
        self._part = ScanPart()
        self._part_bytes = 0
        self._sent_at = time.monotonic()
        self._applying: Future[None] | None = None

    def begin(self) -> None:
        """From now on the batch is not done until the scan has finished."""
        self._send()

    def enqueue(
        self,
        entries: Iterable[Found],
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
                    self._await_applied()
                    return self._report
                if isinstance(entry, Bookmark):
                    self._part.bookmarks[self._number_of(known, entry.origin)] = json.dumps(entry.value)
                    continue
                if isinstance(entry, Skipped):
                    self._report.skipped.append(entry)
                    readable &= not source.startswith(entry.source)  # it changed while it was read
                    continue
                if isinstance(entry, Emptied):
                    self._number_of(known, entry.origin)
                    self._note_found(entry.origin)
                    self._supersede(known, entry.origin, readable=True)
                    continue
                if entry.origin != origin:
                    if origin:
                        self._end_file(known, origin, readable, whole)
                    # Between two files, so that an edited file and its old version change places at once.
                    self._send_if_due()
                    origin, readable = entry.origin, True
                    self._begin_file(known, entry)
                elif entry.position or entry.origin in self._streams:
                    self._send_if_due()
                readable &= entry.error is None or entry.position > 0
                source = entry.source
                self._place(known, entry)
            if origin:
                self._end_file(known, origin, readable, whole)
            if whole:
                self._await_applied()
                self._note_absences(known)
        self._send(finished=whole)
        return self._report

    def add(self, entries: Iterable[Entry]) -> ScanReport:
        """For uploads. It supersedes nothing, and neither opens a scan nor finishes one."""
        self._scan = None
        with self._known_items() as known:
            for entry in entries:
                self._place(known, entry)
                self._send_if_due()
        self._send()
        return self._report

    def _known_items(self) -> KnownItems:
        batches, batch = self._batches, self._batch
        records = (record for holder in ("order", "superseded") for record in batches.items(batch, holder))
        return KnownItems(batches.origins(batch), records, self._streams)

    def _note_found(self, origin: Path) -> None:
        if len(self._filled) < len(self._sources):
            self._filled |= {*self._sources} & {origin, *origin.parents}

    def _begin_file(self, known: KnownItems, first: Entry) -> None:
        self._note_found(first.origin)
        if first.position and next(known.unseen_rows(self._number_of(known, first.origin)), None):
            self._changed_rows = ChangedRows(self._job, first.origin)

    def _end_file(self, known: KnownItems, origin: Path, readable: bool, whole: bool) -> None:
        if changed := self._changed_rows:
            self._changed_rows, number = None, self._number_of(known, origin)
            with contextlib.closing(changed):
                for entry, earlier in changed.paired(known.unseen_rows(number), is_whole=whole and readable):
                    self._place_changed_row(known, entry, number, earlier)
                    self._send_if_due()
        if whole:
            self._supersede(known, origin, readable)

    def _place(self, known: KnownItems, entry: Entry) -> None:
        fields, origin = _fields_of(entry), self._number_of(known, entry.origin)
        match = known.match(entry, fields["content"], origin)
        if match is None and entry.row is not None and self._changed_rows:
            self._changed_rows.add(entry)
            return
        match = match or known.new(entry, fields["content"], origin)
        if entry.content is not None and (self._restore or not match.is_pruned):
            # No sweep takes the blob of a known item, and on S3 to check one is to download it.
            is_settled = match.is_completed and not (match.has_changed or match.is_pruned)
            if not (is_settled and self._blobs.size(digest_of(entry.content)) == len(entry.content)):
                self._blobs.put(entry.content)
        self._put(match, fields)

    def _place_changed_row(
        self, known: KnownItems, entry: Entry, origin: int, earlier: Earlier | None
    ) -> None:
        fields = _fields_of(entry)
        if earlier and earlier.need != "new item":
            rework = None if earlier.need == "nothing" else earlier.need
            self._put(known.take(earlier.item, entry, origin), fields, rework)
            return
        if earlier and earlier.is_answered and (record := self._batches.item(self._batch, earlier.item)):
            fields |= {name: record.fields[name] for name in ("answers", "reviewed") if name in record.fields}
        self._put(known.new(entry, fields["content"], origin), fields)

    def _put(self, match: Match, fields: dict[str, str], rework: str | None = None) -> None:
        self._report.added += match.is_new
        if match.has_changed:
            self._part.put(match.id, match.place, fields, rework)
            self._part_bytes += len(fields.get("row", ""))

    def _note_absences(self, known: KnownItems) -> None:
        batches, batch = self._batches, self._batch
        folders = {
            source: look_at(batches, batch, source, has_files=source in self._filled)
            for source in self._sources
        }
        returned = [folder.mark_of_returned_files for folder in folders.values() if folder]
        edited = known.retire_edited_while_away(returned)
        self._part.gone += edited
        self._report.superseded += len(edited)
        for source, folder in folders.items():
            if folder:
                mark = folder.mark_of_absent_files or secrets.token_hex(4)
                batches.detach(batch, known.removed_files([source]), mark)
                if folder.is_replaced:
                    (self._report.unmounted if folder.is_unmounted else self._report.replaced).append(source)

    def _number_of(self, known: KnownItems, origin: Path) -> int:
        return known.number_of(origin, partial(self._batches.number_origin, self._batch))

    def _supersede(self, known: KnownItems, origin: Path, readable: bool) -> None:
        if origin in self._streams:
            return
        for item, was_refusal in known.retire_unseen(origin, only_refusals=not readable):
            self._part.gone.append(item)
            self._report.superseded += not was_refusal
            if len(self._part.gone) >= _PART_ITEMS:
                self._send()

    def _send_if_due(self) -> None:
        is_full = len(self._part.items) >= _PART_ITEMS or self._part_bytes >= _PART_BYTES
        if is_full or time.monotonic() - self._sent_at >= _PART_SECONDS:
            self._send_ahead()

    def _send(self, *, finished: bool = False) -> None:
        self._send_ahead(finished=finished)
        self._await_applied()

    def _send_ahead(self, *, finished: bool = False) -> None:
        """Redis applies one part while the next is read."""
        self._await_applied()
        part, applying = self._part, Future[None]()

        def apply() -> None:
            try:
                self._batches.apply_scan(self._batch, self._scan, part, finished=finished)
            except BaseException as error:
                applying.set_exception(error)
            else:
                applying.set_result(None)

        threading.Thread(target=apply, daemon=True).start()  # a pool's would hold up Ctrl-C in an outage
        self._applying = applying
        self._part, self._part_bytes, self._sent_at = ScanPart(), 0, time.monotonic()

    def _await_applied(self) -> None:
        if self._applying:
            self._applying.result()


def _fields_of(entry: Entry) -> dict[str, str]:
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
    if entry.facts:
        fields["facts"] = json.dumps(entry.facts)
    return fields | {"content": content}
