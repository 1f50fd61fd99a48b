"""After a change in the dashboard: finish the batch's work and refresh its exports, in the background.

Each round has a process of its own, so that a long export slows no page.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Self

import structlog

from queueloop.api import exports, runs
from queueloop.core.logs import configure_logs
from queueloop.core.progress import Watcher
from queueloop.core.results import Summary
from queueloop.core.tracebacks import explain
from queueloop.dashboard.views import overview
from queueloop.errors import BatchStop, NotFound
from queueloop.export.destinations import Destination, remembered_destination
from queueloop.tracker.session import Session, open_session

_LOOK_SECONDS = 0.25
_REDIS_AWAY = 3  # a round's exit status

log = structlog.get_logger()


class BackgroundWork:
    """A batch has one round at a time, and the changes made during it share the next."""

    def __init__(self, session: Callable[[], Session]) -> None:
        self._session = session
        self._lock = threading.Lock()
        self._wanted: dict[str, bool] = {}  # by batch: whether there is work to do, besides the exports
        self._threads: dict[str, threading.Thread] = {}
        self._processes: set[subprocess.Popen[bytes]] = set()
        self._closing = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Calls in flight end and the exports are written. A second Ctrl-C gives that up."""
        self._closing.set()
        try:
            for thread in list(self._threads.values()):
                thread.join()
        finally:
            for process in list(self._processes):
                process.kill()

    def finish(self, batch: str) -> None:
        self._want(batch, works=True)

    def refresh(self, batch: str) -> None:
        self._want(batch, works=False)

    def _want(self, batch: str, *, works: bool) -> None:
        with self._lock:
            self._wanted[batch] = works or self._wanted.get(batch, False)
            if batch not in self._threads:
                self._threads[batch] = threading.Thread(target=self._tend, args=(batch,), daemon=True)
                self._threads[batch].start()

    def _tend(self, batch: str) -> None:
        while True:
            with self._lock:
                if batch not in self._wanted:
                    del self._threads[batch]
                    return
                works = self._wanted.pop(batch)
            try:
                self._round(batch, works)
            except BatchStop:
                if not self._closing.wait(4 * _LOOK_SECONDS):
                    self._want(batch, works=works)
            except NotFound:
                pass  # it has been deleted
            except Exception as error:
                log.error("upkeep_failed", batch=batch, cause=explain(error))

    def _round(self, batch: str, works: bool) -> None:
        session = self._session()
        while works and _has_work(session, batch) and _is_served(session, batch):
            if self._closing.wait(_LOOK_SECONDS):
                break
        works = works and _has_work(session, batch) and not self._closing.is_set()
        if not works and remembered_destination(session, batch) == Destination():
            return
        with subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import main; main()"],
            bufsize=0,
            stdin=subprocess.PIPE,
            start_new_session=True,  # out of reach of the terminal's Ctrl-C
        ) as process:
            assert process.stdin
            self._processes.add(process)
            with contextlib.suppress(BrokenPipeError):
                pickle.dump((session.settings, batch, works), process.stdin)
            while process.poll() is None and not self._closing.wait(0.05):
                pass
        self._processes.discard(process)
        if process.returncode == _REDIS_AWAY:
            raise BatchStop("outage", "Redis went away.")


def _has_work(session: Session, batch: str) -> bool:
    summary = session.batches.state(batch).summary
    return summary.left > 0 and summary.stopped_by is None


def _is_served(session: Session, batch: str) -> bool:
    return any(worker.alive and worker.batch in (None, batch) for worker in overview.workers(session))


class _UntilInputEnds(Watcher):
    """Interrupts the work when the dashboard closes standard input, or dies."""

    def __init__(self) -> None:
        self._reader = threading.Thread(target=os.read, args=(0, 1), daemon=True)
        self._reader.start()
        self._interrupted = False

    def counts(self, summary: Summary) -> None:
        if summary.left and not (self._interrupted or self._reader.is_alive()):
            self._interrupted = True
            raise KeyboardInterrupt


def main() -> None:
    """Its orders come on standard input, where no other user can read the secrets in them."""
    settings, batch, works = pickle.load(sys.stdin.buffer)
    configure_logs(settings.log_level or "info", terminal=sys.stderr.isatty())
    os.dup2(2, 1)  # a job's reports may print
    try:
        with open_session(settings) as session:
            if not works:
                exports.refresh(session, batch)
            elif problem := runs.finish_work(session, batch, _UntilInputEnds(), 0).export_problem:
                log.error("upkeep_failed", batch=batch, cause=problem)
            session.connection.check_format()  # `finish_work` returns quietly when Redis has gone
    except Exception as error:
        log.error("upkeep_failed", batch=batch, cause=explain(error))
        sys.exit(_REDIS_AWAY if isinstance(error, BatchStop) and error.cause == "outage" else 1)
