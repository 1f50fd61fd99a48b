"""Scans a batch's sources and enqueues their items: once, as a sample, or whenever they change (--watch)."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

from queueloop.api.manage import redo_outdated
from queueloop.api.plan import BatchPlan
from queueloop.api.selected_entries import selected_entries, source_batches_hash
from queueloop.ingest.entries import Entry, ScanEvent
from queueloop.ingest.producer import Producer, ScanReport
from queueloop.tracker.session import Session

_WATCH_SECONDS = 2.0


@dataclass(frozen=True)
class ScanResult:
    report: ScanReport
    population: int | None = None  # of a sample: how many items the sources hold


class SourceScanner:
    """Scans in a thread, so that work starts before the scan ends."""

    def __init__(
        self, session: Session, plan: BatchPlan, *, sample: int | None, redo: bool, watch: bool
    ) -> None:
        self.outcome: Future[ScanResult] = Future()
        self.latest = ScanResult(ScanReport())
        self._session = session
        self._plan = plan
        self._sample = sample
        self._redo = redo
        self._watch = watch
        self._notes: list[str] = []
        self._cancelled = threading.Event()
        self._producer().begin()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def cancel(self) -> None:
        self._cancelled.set()
        self._thread.join(2)

    def _run(self) -> None:
        try:
            seen = self._sources_hash() if self._watch else 0
            self.latest = self._scan_sample(self._sample) if self._sample else self._scan()
            if self._redo and not self._cancelled.is_set():
                # After the scan, since that restores pruned files and supersedes edited ones.
                redo_outdated(self._session, self._plan)
            while self._watch and not self._cancelled.wait(_WATCH_SECONDS):
                self._session.fleet.heartbeat(self._plan.batch)
                if (current := self._sources_hash()) != seen or self.latest.report.skipped:
                    seen, self.latest = current, self._scan()
        except BaseException as error:
            self.outcome.set_exception(error)
        else:
            self.latest.report.notes = self._notes
            self.outcome.set_result(self.latest)

    def _producer(self) -> Producer:
        batch = self._plan.batch
        streams = [mailbox.origin for mailbox in self._plan.mailboxes]
        redoes = self._redo and self._session.batches.state(batch).summary.outdated > 0
        return Producer(
            self._session.batches,
            self._session.blobs(batch),
            batch,
            [*self._plan.sources, *self._plan.selection.origins],
            streams,
            restore=redoes,
            job=self._plan.spec.job,
            rows=self._plan.rows,
            # Rows from a generator may have no last one to wait for.
            on_stored=lambda items: redoes and redo_outdated(self._session, self._plan, items),
        )

    def _entries(self) -> Iterator[ScanEvent]:
        return selected_entries(self._session, self._plan, self._notes)

    def _scan(self) -> ScanResult:
        return ScanResult(self._producer().enqueue(self._entries(), cancelled=self._cancelled.is_set))

    def _scan_sample(self, size: int) -> ScanResult:
        """Spread evenly, since the first rows of a table are seldom typical."""
        population = sum(1 for _ in self._readable())
        if population <= size:
            return ScanResult(self._scan().report, population)
        picks = {index * population // size for index in range(size)}
        entries = (entry for index, entry in enumerate(self._readable()) if index in picks)
        report = self._producer().enqueue(entries, whole=False, cancelled=self._cancelled.is_set)
        return ScanResult(report, population)

    def _readable(self) -> Iterator[Entry]:
        return (entry for entry in self._entries() if isinstance(entry, Entry) and not entry.error)

    def _sources_hash(self) -> int:
        """Changes when a file's size or ctime does, and once a minute if a source is a mailbox or a batch."""
        minute = int(time.monotonic() / 60) if self._plan.has_mailbox or self._plan.selection.batches else 0
        minute += source_batches_hash(self._session, self._plan)
        return minute + sum(map(hash, _file_stats(self._plan.sources, self._plan.own_paths.__contains__)))


def _file_stats(paths: list[Path], is_own: Callable[[Path], bool]) -> Iterator[tuple[Path, int, int]]:
    visited: set[tuple[int, int]] = set()
    unvisited = list(paths)
    while unvisited:
        path = unvisited.pop()
        try:
            stat = path.stat()
            if not path.is_dir():
                yield path, stat.st_size, stat.st_ctime_ns
            elif (stat.st_dev, stat.st_ino) not in visited:
                visited.add((stat.st_dev, stat.st_ino))
                unvisited += [inner for inner in map(Path, os.scandir(path)) if not is_own(inner)]
        except OSError:
            continue  # the scan itself reports what cannot be read
