"""Starts scheduled runs when they are due. Every worker polls, and the batch lock lets one start it."""

import contextlib
import pickle
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import structlog

from queueloop.core.cron import next_time
from queueloop.core.tracebacks import explain
from queueloop.errors import BatchStop, UsageError
from queueloop.scheduler import scheduled_run
from queueloop.scheduler.schedule import read_schedule
from queueloop.scheduler.scheduled_run import RunResult, ScheduledRun
from queueloop.settings import Settings, settings_file
from queueloop.tracker.batch_lock import BatchLock
from queueloop.tracker.schedules import DueRun
from queueloop.tracker.session import Session

_MAX_STARTS = 3  # of a run's process, which may be killed for using too much memory

log = structlog.get_logger()


def checked_schedules(settings: Settings) -> list[ScheduledRun]:
    """Raises UsageError, naming the field of any mistake."""
    path = settings_file()
    checked = []
    for name, table in settings.schedules.items():
        try:
            folder = path.parent if path else Path.cwd()
            scheduled = ScheduledRun.of(name, read_schedule(name, table), folder, settings)
            for source in scheduled.check():
                log.warning("source_absent", schedule=name, field=f"schedules.{name}.sources", source=source)
        except UsageError as error:
            raise UsageError(f"{path or 'QUEUELOOP_SCHEDULES'}: {error}") from None
        checked.append(scheduled)
    return checked


@contextlib.contextmanager
def running_schedules(session: Session, scheduled: Sequence[ScheduledRun]) -> Iterator[None]:
    """Polls each in its own thread. A run that the block's end interrupts is resumed by the next worker."""
    file = f"{socket.gethostname()}:{settings_file() or ''}".encode(errors="replace").decode()
    schedules, names = session.schedules, {each.name for each in scheduled}
    for state in schedules.all():
        if state.file == file and state.name not in names:
            schedules.remove(state.name)
    stopping = threading.Event()
    timers = [_Timer(session, each, file, stopping) for each in scheduled]
    for timer in timers:
        timer.start()
    try:
        yield
    finally:
        stopping.set()
        for timer in timers:
            timer.join(5)


class _Timer(threading.Thread):
    def __init__(self, session: Session, run: ScheduledRun, file: str, stopping: threading.Event) -> None:
        super().__init__(name=f"schedule-{run.name}", daemon=True)
        self._session = session
        self._schedules = session.schedules
        self._run = run
        self._file = file
        self._stopping = stopping
        self._log = log.bind(schedule=run.name)
        self._is_planned = False
        self._due = self._next_by_own_clock()  # cached, to notice a missed run while Redis is down

    def run(self) -> None:
        failing_since = None
        while True:
            with BatchLock(
                self._session.connection, self._run.name, self._run.settings.lease_seconds
            ) as lock:
                try:
                    self._run_if_due(lock)
                    failing_since = None
                except Exception as error:  # the thread must survive to start later runs
                    failing_since = failing_since or time.monotonic()
                    self._report_if_missed(error, time.monotonic() - failing_since)
            if self._stopping.wait(lock.poll_seconds):
                return

    def _run_if_due(self, lock: BatchLock) -> None:
        name, schedule = self._run.name, self._run.schedule
        state = self._schedules.find(name)
        if not self._is_planned or not state or state.clock_was_wrong:
            self._schedules.plan(name, schedule.cron, schedule.timezone, self._file)
            self._is_planned = True
            return
        self._due = state.due
        if not (
            state.needs_run and lock.try_acquire() and (due_run := self._schedules.start_run(state, lock))
        ):
            return
        self._due = due_run.following
        self._log.info("firing_taken_over" if state.running_since else "firing_started")
        if result := self._run_with_restarts(due_run, lock):
            (self._log.warning if result[0] else self._log.info)("firing_ended", exit_status=result[0])
            self._record(result, lock)

    def _run_with_restarts(self, due_run: DueRun, lock: BatchLock) -> RunResult | None:
        """None when it is left to another worker."""
        for _ in range(_MAX_STARTS):
            if result := self._run_in_subprocess(due_run, lock):
                return result
            if self._stopping.is_set() or lock.lost:
                return None
            self._log.warning("firing_died")
        cause = (
            f"The run's process died {_MAX_STARTS} times, perhaps for lack of memory. See the worker's log."
        )
        self._run.digest_sender().report_failure(cause)
        return 1, cause

    def _run_in_subprocess(self, due_run: DueRun, lock: BatchLock) -> RunResult | None:
        with subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {scheduled_run.__name__} import main; main()"],
            cwd=self._run.folder,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # out of reach of the terminal's Ctrl-C
        ) as process:
            assert process.stdin and process.stdout
            with contextlib.suppress(BrokenPipeError):
                pickle.dump((self._run, due_run), process.stdin)
            while process.poll() is None:
                if self._stopping.wait(0.05) or lock.lost:
                    process.kill()
                    process.wait()
            output = process.stdout.read()
        result: RunResult | None = pickle.loads(output) if output else None
        return result

    def _record(self, result: RunResult, lock: BatchLock) -> None:
        while True:
            with contextlib.suppress(BatchStop):
                return self._schedules.end_run(self._run.name, lock, *result)
            if self._stopping.wait(lock.poll_seconds):
                return None

    def _report_if_missed(self, error: Exception, failing_for: float) -> None:
        """Reports each missed run once. The run still starts as soon as it can."""
        if time.time() < self._due or failing_for < self._run.settings.redis_wait_seconds:
            return
        self._due = self._next_by_own_clock()
        cause = explain(self._session.with_outage_reason(error) if isinstance(error, BatchStop) else error)
        self._log.error("firing_missed", cause=cause)
        with contextlib.suppress(UsageError, OSError):
            self._run.digest_sender().report_failure(f"The run could not start. {cause}")

    def _next_by_own_clock(self) -> float:
        return next_time(self._run.schedule.cron, self._run.schedule.timezone, time.time())
