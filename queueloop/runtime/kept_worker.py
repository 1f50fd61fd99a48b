"""The idle worker that a Python program keeps between its calls, so that only the first pays for a start."""

import os
import sys
import threading
from pathlib import Path

from queueloop.runtime.worker_process import WorkerProcess, stop_workers
from queueloop.settings import Settings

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


class KeptWorker:
    def __init__(self) -> None:
        self.is_enabled = False
        self._lock = threading.Lock()
        self._idle: tuple[WorkerProcess, object] | None = None

    def is_ready_for(self, settings: Settings) -> bool:
        idle = self._idle
        return idle is not None and idle[0].exit_status is None and idle[1] == start_conditions(settings)

    def take(self, settings: Settings) -> WorkerProcess | None:
        with self._lock:
            if not (self._idle and self.is_ready_for(settings)):
                return None
            (worker, _), self._idle = self._idle, None
            return worker

    def keep(self, worker: WorkerProcess, conditions: object) -> None:
        worker.assign(None, [], on_change=lambda: None)
        self._replace((worker, conditions))

    def stop(self) -> None:
        self._replace(None)

    def forget(self) -> None:
        """In a forked process, which must neither use its parent's worker nor keep it alive."""
        if self._idle:
            self._idle[0].disown()
        self._lock, self._idle = threading.Lock(), None

    def _replace(self, idle: tuple[WorkerProcess, object] | None) -> None:
        with self._lock:
            earlier, self._idle = self._idle, idle
        if earlier:
            stop_workers([earlier[0]], 0)


KEPT_WORKER = KeptWorker()
os.register_at_fork(after_in_child=KEPT_WORKER.forget)
