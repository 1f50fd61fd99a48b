"""A run's rows as they end, for `for` and for `async for`."""

import asyncio
import contextlib
import time
import weakref
from collections.abc import AsyncGenerator, Callable, Generator, Iterator
from itertools import islice
from typing import Generic, TypeVar

from queueloop.core.temporary_database import temporary_database
from queueloop.errors import UsageError
from queueloop.ingest.python_rows import StoredRow
from queueloop.python_api.background import BackgroundRun
from queueloop.python_api.batch import Batch
from queueloop.python_api.batch_rows import BatchRow, RowReader
from queueloop.python_api.call import POLL_SECONDS, Call, Finished, warn_unless_completed
from queueloop.python_api.keep_alive import connected
from queueloop.tracker.item_lists import ItemLists, ListPosition
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

T = TypeVar("T")

_ENDED = ("completed", "failed", "needs_review")
_PAGE = 200
_ROWS_AHEAD = 2000  # of a generator, beyond those that have been yielded


class Stream(Generic[T]):
    """Leaving the loop stops the spending. Another loop goes on from there."""

    def __init__(self, call: Call, output: type[T] | None) -> None:
        self._call = call
        self._output = output
        self._yielded = _IdSet()
        self._finished: Finished | None = None
        self._for_next: Generator[BatchRow[T]] | None = None
        self._for_anext: AsyncGenerator[BatchRow[T]] | None = None
        if rows := call.inputs.rows:
            rows.is_open_ended = not call.inputs.is_finite

    @property
    def batch(self) -> Batch[T]:
        if not self._call.plan:
            raise UsageError("A stream has a batch once it has been iterated.")
        return Batch.of_call(self._call, self._output, self._finished)

    def __iter__(self) -> Generator[BatchRow[T]]:
        inputs = self._call.inputs
        with self._call.running() as (run, draw), contextlib.closing(self._finder(run)) as finder:
            while not (run.wait(0) or self._is_cut_short(run)):
                reads = not inputs.is_read and self._may_read() and inputs.read_without_blocking()
                found = finder.new_rows()
                for row in found:
                    yield self._counted(row)
                draw()
                run.wait(0 if found or reads else POLL_SECONDS)
            run.stop()
            self._end(run)
            yield from map(self._counted, finder.remaining_rows())

    async def __aiter__(self) -> AsyncGenerator[BatchRow[T]]:
        async with self._call.arunning(self._may_read) as (run, tick):
            with contextlib.closing(self._finder(run)) as finder:
                while not (run.wait(0) or self._is_cut_short(run)):
                    for row in await asyncio.to_thread(finder.new_rows):
                        yield self._counted(row)
                    await tick()
                await run.astop()
                self._end(run)
                remaining = finder.remaining_rows()
                while page := await asyncio.to_thread(lambda: list(islice(remaining, _PAGE))):
                    for row in page:
                        yield self._counted(row)

    def __next__(self) -> BatchRow[T]:
        self._for_next = self._for_next or self.__iter__()
        return next(self._for_next)

    async def __anext__(self) -> BatchRow[T]:
        self._for_anext = self._for_anext or self.__aiter__()
        return await anext(self._for_anext)

    def close(self) -> None:
        """Stops a run that `next` has begun."""
        if self._for_next:
            self._for_next.close()

    async def aclose(self) -> None:
        if self._for_anext:
            await self._for_anext.aclose()

    def _finder(self, run: BackgroundRun[Finished]) -> "_EndedRows[T]":
        return _EndedRows(self._call, run, self._output, self._yielded.__contains__)

    def _counted(self, found: tuple[str, BatchRow[T]]) -> BatchRow[T]:
        self._yielded.add(found[0])
        return found[1]

    def _may_read(self) -> bool:
        inputs, settings, plan = self._call.inputs, self._call.settings, self._call.plan
        # These wait for many rows before any ends. A batch keeps its escalation without the keyword.
        waits_for_many = self._call.options.get("sample") or (
            plan and (plan.spec.batch_api or plan.spec.escalation)
        )
        needs_all = inputs.is_finite or waits_for_many
        ahead = (inputs.rows.count - inputs.rows.left_out if inputs.rows else 0) - self._yielded.count
        return bool(needs_all) or ahead < _ROWS_AHEAD + 2 * (settings.concurrency or 0) * (settings.pack or 1)

    def _is_cut_short(self, run: BackgroundRun[Finished]) -> bool:
        """A run waits for its last row, which a stopped batch would never let us reach."""
        return bool(
            run.summary and run.summary.stopped_by and not (self._call.inputs.is_read or self._may_read())
        )

    def _end(self, run: BackgroundRun[Finished]) -> None:
        self._finished = run.outcome.result()
        if run.is_interrupted:
            warn_unless_completed(self._finished.summary)


class _EndedRows(Generic[T]):
    """Finds the rows that have ended and have not been yielded, each with its item's id."""

    def __init__(
        self,
        call: Call,
        run: BackgroundRun[Finished],
        output: type[T] | None,
        was_yielded: Callable[[str], bool],
    ) -> None:
        self._call = call
        self._run = run
        self._output = output
        self._was_yielded = was_yielded
        self._stack = contextlib.ExitStack()
        self._opened: tuple[Session, str, RowReader[T]] | None = None
        self._last_ended: dict[str, ListPosition] = {}
        self._last_position = 0
        self._due = 0.0

    def close(self) -> None:
        self._stack.close()

    def new_rows(self) -> list[tuple[str, BatchRow[T]]]:
        summary, given = self._run.summary, self._call.inputs.rows
        # Until the scan of a file ends, an item that has ended may be of a row that is no longer there.
        if not summary or (summary.enqueuing and not given) or time.monotonic() < self._due:
            return []
        found = {
            record.id: (record, stored) for record, stored in (*self._newly_stored(), *self._newly_ended())
        }
        self._due = 0 if found else time.monotonic() + POLL_SECONDS
        return list(
            self._rows(iter(found.values()), even_outdated=not self._call.options.get("redo_outdated", True))
        )

    def remaining_rows(self) -> Iterator[tuple[str, BatchRow[T]]]:
        return self._rows(self._open()[2].records(), even_outdated=True)

    def _open(self) -> tuple[Session, str, RowReader[T]]:
        if not self._opened:
            assert self._call.plan
            session, batch = self._stack.enter_context(connected(self._call.settings)), self._call.plan.batch
            self._opened = session, batch, RowReader(session, batch, self._output, self._call.inputs.rows)
        return self._opened

    def _newly_stored(self) -> Iterator[tuple[ItemRecord, StoredRow | None]]:
        """Among them are those that an earlier run has done."""
        if given := self._call.inputs.rows:
            page = list(islice(given.stored(self._last_position), _PAGE))
            self._last_position = page[-1].position if page else self._last_position
            yield from self._open()[2].with_records(page)

    def _newly_ended(self) -> Iterator[tuple[ItemRecord, StoredRow | None]]:
        session, batch, reader = self._open()
        for state in _ENDED:
            pages = ItemLists(session.connection).slices(
                batch, state, count=_PAGE, after=self._last_ended.get(state)
            )
            for page in islice(pages, 1):
                self._last_ended[state] = page.last
                for record, _ in page.items:
                    if (stored := reader.given_row(record)) or not self._call.inputs.rows:
                        yield record, stored

    def _rows(
        self, found: Iterator[tuple[ItemRecord, StoredRow | None]], *, even_outdated: bool
    ) -> Iterator[tuple[str, BatchRow[T]]]:
        reader = self._open()[2]
        for record, stored in found:
            is_current = even_outdated or not reader.versions.is_outdated(record)
            if record.status in _ENDED and is_current and not self._was_yielded(record.id):
                yield record.id, reader.row(record, stored)


class _IdSet:
    """On disk, so that memory stays flat."""

    def __init__(self) -> None:
        self.count = 0
        self._db = temporary_database("CREATE TABLE ids (id TEXT PRIMARY KEY) WITHOUT ROWID")
        weakref.finalize(self, self._db.close)

    def add(self, item: str) -> None:
        self.count += self._db.execute("INSERT OR IGNORE INTO ids VALUES (?)", (item,)).rowcount

    def __contains__(self, item: str) -> bool:
        return self._db.execute("SELECT 1 FROM ids WHERE id = ?", (item,)).fetchone() is not None
