"""Keeps a worker up for each batch that takes items through the API, unless another worker serves it.

Starting one for each request would add seconds to every answer.
"""

import contextlib
import threading
import time
from collections.abc import Callable
from typing import Self

import structlog

from queueloop.api.work import has_standing_worker
from queueloop.core.results import Summary
from queueloop.core.tracebacks import explain
from queueloop.dashboard.background import BackgroundWork
from queueloop.errors import BatchStop
from queueloop.runtime.worker_pool import WorkerPool
from queueloop.tracker.batches import BatchState
from queueloop.tracker.session import Session

_POLL_SECONDS = 0.5
_IDLE_SECONDS = 86400  # a worker that has had nothing to do for this long is stopped
# An export writes the whole batch, so a large one is written less often.
_EXPORT_SECONDS, _EXPORT_SECONDS_PER_ITEM = 5.0, 0.001

log = structlog.get_logger()


class StandingWorkers:
    def __init__(self, session: Callable[[], Session], background: BackgroundWork, *, resumes: bool) -> None:
        """With `resumes`, it takes up the batches with added items that have work left."""
        self._session = session
        self._background = background
        self._resumes = resumes
        self._lock = threading.Lock()
        self._threads: dict[str, threading.Thread] = {}
        self._needed_at: dict[str, float] = {}
        self._closing = threading.Event()

    def __enter__(self) -> Self:
        if self._resumes:
            threading.Thread(target=self._resume, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        """Waits for calls in flight. After a second Ctrl-C the workers end with this process."""
        with self._lock:
            self._closing.set()
        for thread in list(self._threads.values()):
            thread.join()

    def serve(self, batch: str) -> None:
        with self._lock:
            self._needed_at[batch] = time.monotonic()
            if batch not in self._threads and not self._closing.is_set():
                self._threads[batch] = threading.Thread(target=self._keep_served, args=(batch,), daemon=True)
                self._threads[batch].start()

    def _resume(self) -> None:
        while not self._closing.is_set():
            with contextlib.suppress(BatchStop):
                for state in self._session().batches.states():
                    if state.has_added_items and state.summary.left:
                        self.serve(state.summary.batch)
                return
            self._closing.wait(_POLL_SECONDS)

    def _keep_served(self, batch: str) -> None:
        served, last_cause = _ServedBatch(batch, self._background), None
        try:
            while not self._closing.is_set():
                started = time.monotonic()
                try:
                    session = self._session()
                    state = session.batches.find(batch)
                    if self._release_if_unneeded(batch, state, started):
                        return
                    if state:
                        served.supervise(session, state)
                except BatchStop:
                    pass  # the dashboard logs the outage
                except Exception as error:
                    if (cause := explain(error)) != last_cause:
                        log.error("upkeep_failed", batch=batch, cause=(last_cause := cause))
                self._closing.wait(_POLL_SECONDS)
        finally:
            served.close()

    def _release_if_unneeded(self, batch: str, state: BatchState | None, read_at: float) -> bool:
        with self._lock:
            if state and state.summary.left:
                self._needed_at[batch] = read_at
            if read_at - self._needed_at[batch] <= (_IDLE_SECONDS if state else 0):
                return False
            del self._threads[batch], self._needed_at[batch]
            return True


class _ServedBatch:
    def __init__(self, batch: str, background: BackgroundWork) -> None:
        self._batch = batch
        self._background = background
        self._pool: WorkerPool | None = None
        self._exported: Summary | None = None
        self._export_due = time.monotonic()

    def supervise(self, session: Session, state: BatchState) -> None:
        now, summary = time.monotonic(), state.summary
        if state.script or (self._pool and has_standing_worker(session, self._batch)):
            self._stop_pool()
        elif not self._pool and summary.left and not session.fleet.serves(self._batch):
            self._pool = WorkerPool(
                session.settings, session.fleet, self._batch, standing=True, attends=False
            )
        if self._pool:
            self._pool.supervise()
        is_settled = not summary.left or (summary.stopped_by and not summary.running)
        if is_settled and summary != self._exported and now >= self._export_due:
            self._exported = summary
            self._export_due = now + max(_EXPORT_SECONDS, _EXPORT_SECONDS_PER_ITEM * summary.total)
            self._background.refresh(self._batch)

    def close(self) -> None:
        self._stop_pool()
        self._background.refresh(self._batch)

    def _stop_pool(self) -> None:
        if pool := self._pool:
            self._pool = None
            pool.stop()
