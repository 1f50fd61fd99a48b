"""The idle workers that a Python program keeps between its calls, so that only the first pays for one."""

import contextlib
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from queueloop.runtime.worker_process import WorkerProcess, stop_workers
from queueloop.settings import Settings

_MOST_CALLS = 4
_LONGEST_WAIT_SECONDS = 5.0
# All that a worker reads of the settings. The model and the ceilings come with the batch.
_WORKER_SETTINGS = {
    "home",
    "redis_url",
    "blob_url",
    "max_monthly_cost",
    "lease_seconds",
    "backoff_seconds",
    "shutdown_seconds",
    "redis_wait_seconds",
    "worker_concurrency",
    "processes",
    "process_memory_mb",
    "log_level",
}


def start_conditions(settings: Settings) -> object:
    """What a worker takes over when it starts. After a change, such as a new API key, a new one is needed."""
    return settings.model_dump(include=_WORKER_SETTINGS), dict(os.environ), Path.cwd(), list(sys.path)


class KeptWorkers:
    def __init__(self) -> None:
        self.is_enabled = False
        self._changed = threading.Condition()
        self._idle: list[tuple[WorkerProcess, object]] = []
        self._calls = 0
        self._admitted_at = 0.0

    def has_one_for(self, settings: Settings) -> bool:
        return self._find(settings) is not None

    def take(self, settings: Settings) -> WorkerProcess | None:
        with self._changed:
            if found := self._find(settings):
                self._idle.remove(found)
            return found and found[0]

    def keep(self, worker: WorkerProcess, conditions: object) -> None:
        worker.assign(None, [], on_change=lambda: None)
        with self._changed:
            alike = [each for each in self._idle if each[1] == conditions]
            self._replace([(worker, conditions), *alike][:_MOST_CALLS])

    def stop(self) -> None:
        with self._changed:
            self._replace([])

    @contextlib.contextmanager
    def call_slot(self, while_waiting: Callable[[], None]) -> Iterator[None]:
        """Each call needs a worker, so many short ones take turns. Long ones hold up no other for good."""
        with self._changed:
            while self._calls >= _MOST_CALLS and time.monotonic() < self._admitted_at + _LONGEST_WAIT_SECONDS:
                while_waiting()
                self._changed.wait(0.1)
            self._calls, self._admitted_at = self._calls + 1, time.monotonic()
        try:
            yield
        finally:
            with self._changed:
                self._calls -= 1
                self._changed.notify()

    def forget(self) -> None:
        """In a forked process, which must neither use its parent's workers nor keep them alive."""
        for worker, _ in self._idle:
            worker.disown()
        self._changed, self._idle, self._calls = threading.Condition(), [], 0

    def _find(self, settings: Settings) -> tuple[WorkerProcess, object] | None:
        wanted = start_conditions(settings)
        return next((each for each in self._idle if each[0].exit_status is None and each[1] == wanted), None)

    def _replace(self, idle: list[tuple[WorkerProcess, object]]) -> None:
        surplus, self._idle = [each[0] for each in self._idle if each not in idle], idle
        stop_workers(surplus, 0)


KEPT_WORKERS = KeptWorkers()
os.register_at_fork(after_in_child=KEPT_WORKERS.forget)
