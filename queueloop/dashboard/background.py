"""Finishes a batch's work and refreshes its exports in the background, after a change in the dashboard.

Each round runs in a subprocess, so that a long export does not slow the pages.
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
from queueloop.api.books import reconcile
from queueloop.core.logs import configure_logs
from queueloop.core.progress import Watcher
from queueloop.core.results import Summary
from queueloop.core.tracebacks import explain
from queueloop.errors import BatchStop, NotFound
from queueloop.export.destinations import Destination, matches_folder, remembered_destination
from queueloop.tracker.session import Session, open_session

_POLL_SECONDS = 0.25
_EXIT_REDIS_DOWN = 3

log = structlog.get_logger()


class BackgroundWork:
    """Runs one round at a time for each batch. Changes made during a round share the next one."""

    def __init__(self, session: Callable[[], Session]) -> None:
        self._session = session
        self._lock = threading.Lock()
        self._requested: dict[str, bool] = {}  # by batch: whether there is work to do, besides the exports
        self._threads: dict[str, threading.Thread] = {}
        self._processes: set[subprocess.Popen[bytes]] = set()
        self._closing = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Waits for calls in flight and for the exports. A second Ctrl-C kills the subprocesses."""
        self._closing.set()
        try:
            for thread in list(self._threads.values()):
                thread.join()
        finally:
            for process in list(self._processes):
                process.kill()

    def finish(self, batch: str) -> None:
        self._request(batch, has_work=True)

    def refresh(self, batch: str) -> None:
        self._request(batch, has_work=False)

    def _request(self, batch: str, *, has_work: bool) -> None:
        with self._lock:
            self._requested[batch] = has_work or self._requested.get(batch, False)
            if batch not in self._threads:
                self._threads[batch] = threading.Thread(target=self._run_rounds, args=(batch,), daemon=True)
                self._threads[batch].start()

    def _run_rounds(self, batch: str) -> None:
        while True:
            with self._lock:
                if batch not in self._requested:
                    del self._threads[batch]
                    return
                has_work = self._requested.pop(batch)
            try:
                self._run_round(batch, has_work)
            except BatchStop:
                if not self._closing.wait(4 * _POLL_SECONDS):
                    self._request(batch, has_work=has_work)
            except NotFound:
                pass  # it has been deleted
            except Exception as error:
                log.error("upkeep_failed", batch=batch, cause=explain(error))

    def _run_round(self, batch: str, has_work: bool) -> None:
        session = self._session()
        while has_work and _has_work(session, batch) and session.fleet.serves(batch):
            if self._closing.wait(_POLL_SECONDS):
                break
        reconciled = not self._closing.is_set() and reconcile(session, batch)
        has_work = (has_work or reconciled) and _has_work(session, batch) and not self._closing.is_set()
        has_folders = remembered_destination(session, batch) != Destination() or matches_folder(
            session, batch
        )
        if not (has_work or has_folders):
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
                pickle.dump((session.settings, batch, has_work), process.stdin)
            while process.poll() is None and not self._closing.wait(0.05):
                pass
        self._processes.discard(process)
        if process.returncode == _EXIT_REDIS_DOWN:
            raise BatchStop("outage", "Redis went away.")


def _has_work(session: Session, batch: str) -> bool:
    state = session.batches.state(batch)
    return state.summary.left > 0 and state.summary.stopped_by is None and not state.script


class _InterruptOnStdinClose(Watcher):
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
    """The subprocess. Its settings come on standard input, since other users could read secrets in argv."""
    settings, batch, has_work = pickle.load(sys.stdin.buffer)
    configure_logs(settings.log_level or "info", terminal=sys.stderr.isatty())
    os.dup2(2, 1)  # a job's reports may print
    try:
        with open_session(settings) as session:
            if not has_work:
                exports.refresh(session, batch)
            elif problem := runs.finish_work(
                session, batch, _InterruptOnStdinClose(), 0, waits_for_provider=True
            ).exported.problem:
                log.error("upkeep_failed", batch=batch, cause=problem)
            session.connection.check_format()  # raises in an outage, which `finish_work` does not
    except Exception as error:
        log.error("upkeep_failed", batch=batch, cause=explain(error))
        sys.exit(_EXIT_REDIS_DOWN if isinstance(error, BatchStop) and error.cause == "outage" else 1)
