"""The pool of a command's worker processes: scaled to the demand, restarted when they exit or hang."""

import math
import secrets
import threading
import time
from collections.abc import Iterable
from typing import Protocol

import structlog

from queueloop.errors import QueueloopError
from queueloop.runtime.cpu import usable_cores
from queueloop.runtime.cpu_load import CpuSample, sample_cpu
from queueloop.runtime.kept_workers import KEPT_WORKERS, start_conditions
from queueloop.runtime.script_code import ScriptCode
from queueloop.runtime.worker_process import EXIT_RESTART, WorkerProcess, stop_workers
from queueloop.settings import Settings

_POLL_SECONDS = 1.0
_HUNG_AFTER_LEASES = 8  # a worker that has not ticked for this many lease times is killed and replaced
_MIN_ITEMS_PER_SLOT = 200  # with fewer, starting another process costs more CPU than it gains
_MAX_PROCESSES = 8  # one Redis cannot keep more busy
_WARM_UP_SECONDS = 2.0  # until then a worker is busy with imports, which another would not shorten
_SCALE_DOWN_AFTER_SECONDS = 60.0
_MAX_FAILED_STARTS = 3

log = structlog.get_logger()


def processes_for(runnable_items: int, cores: int) -> int:
    """The most that could be of use: two for 64 items at once, and four for 256."""
    return max(1, min(math.isqrt(runnable_items // 16), cores, _MAX_PROCESSES))


class FleetLike(Protocol):
    """The tracker's record of the workers: `tracker.fleet.Fleet`, which this layer may not import."""

    def runnable_items(self, batch: str | None, rounds: int) -> int: ...

    def seconds_since_tick(self) -> dict[str, float]: ...

    def heartbeat(self, batch: str) -> None: ...

    def deregister_dead(self, worker: str) -> None: ...

    def deregister(self, workers: Iterable[str]) -> None: ...


class WorkerPool:
    def __init__(
        self, settings: Settings, fleet: FleetLike, batch: str | None, *, standing: bool, attends: bool = True
    ) -> None:
        """A command that `attends` its batch keeps others from changing the job meanwhile."""
        self._attends = attends
        self._settings = settings
        self._fleet = fleet
        self._batch = batch
        self._standing = standing
        self.scripts: list[ScriptCode] = []  # of the batch's jobs; each worker is sent them
        self.changed = threading.Event()  # set when a worker runs out of work, or exits
        self._keeps_one = KEPT_WORKERS.is_enabled and batch is not None and not standing
        self._own_queue = f"caller.{secrets.token_hex(8)}" if self._keeps_one else None
        self._conditions = start_conditions(settings) if self._keeps_one else None
        self._cpu: CpuSample | None = None
        self.workers: list[WorkerProcess] = []
        self._draining: list[WorkerProcess] = []
        self._silent_polls: dict[str, int] = {}
        self._polled_at = self._all_needed_at = 0.0
        # A `worker_concurrency` set by the user limits the whole command, and only a single process can
        # enforce it.
        self._cores = 1 if "worker_concurrency" in settings.model_fields_set else usable_cores()

    def supervise(self) -> None:
        if not self.workers:
            self.workers.append(self._kept_worker() or self._start_worker())
        for index, worker in enumerate(self.workers):
            if (status := worker.exit_status) is not None:
                self.workers[index] = self._restart(worker, status)
                log.warning("worker_restarted", exit_status=status)
                self._fleet.deregister_dead(worker.name)
        if time.monotonic() - self._polled_at >= _POLL_SECONDS:
            self._polled_at = time.monotonic()
            if self._cores > 1:
                self._scale_to_demand()
            self._kill_hung_workers()
            if self._batch and self._attends:
                self._fleet.heartbeat(self._batch)

    def wait(self, seconds: float) -> None:
        """Returns early when `changed` is set."""
        self.changed.wait(seconds)
        self.changed.clear()

    def stop(self, *, is_idle: bool = False) -> None:
        if is_idle and self._keeps_one and self.workers:
            KEPT_WORKERS.keep(self.workers.pop(0), self._conditions)
        workers = [*self.workers, *self._draining]
        stop_workers(workers, self._settings.shutdown_seconds)
        self._fleet.deregister(worker.name for worker in workers)

    def _start_worker(self) -> WorkerProcess:
        return WorkerProcess(
            self._settings,
            self._batch,
            standing=self._standing,
            on_change=self.changed.set,
            scripts=self.scripts,
            own_queue=self._own_queue,
            attends=self._attends,
        )

    def _kept_worker(self) -> WorkerProcess | None:
        if worker := KEPT_WORKERS.take(self._settings) if self._keeps_one else None:
            self._own_queue = worker.own_queue
            worker.assign(self._batch, self.scripts, self.changed.set)
        return worker

    def _restart(self, ended: WorkerProcess, status: int) -> WorkerProcess:
        ended.close()
        failed_to_start = status > 0 and status != EXIT_RESTART and time.monotonic() - ended.started < 1.5
        failed_starts = ended.failed_starts + 1 if failed_to_start else 0
        if failed_starts >= _MAX_FAILED_STARTS:
            raise QueueloopError("The worker cannot start; see the lines above, or run `queueloop doctor`.")
        worker = self._start_worker()
        worker.failed_starts = failed_starts
        return worker

    def _scale_to_demand(self) -> None:
        wanted = processes_for(self._fleet.runnable_items(self._batch, _MIN_ITEMS_PER_SLOT), self._cores)
        if wanted >= len(self.workers):
            self._all_needed_at = time.monotonic()
        if self._is_short_of_cpu() and wanted > len(self.workers):
            self.workers.append(self._start_worker())
        if time.monotonic() - self._all_needed_at > _SCALE_DOWN_AFTER_SECONDS:
            surplus = self.workers.pop()
            surplus.drain()
            self._draining.append(surplus)
        for exited in [worker for worker in self._draining if worker.exit_status is not None]:
            exited.close()
            self._draining.remove(exited)

    def _is_short_of_cpu(self) -> bool:
        if any(time.monotonic() - worker.started < _WARM_UP_SECONDS for worker in self.workers):
            return False
        earlier, self._cpu = self._cpu, sample_cpu([worker.pid for worker in self.workers])
        return earlier is not None and self._cpu.needs_process(earlier)

    def _kill_hung_workers(self) -> None:
        # Count polls rather than elapsed time: after an outage or a laptop's sleep every worker looks silent,
        # and none should be killed for that.
        lease, seconds_since_tick = self._settings.lease_seconds, self._fleet.seconds_since_tick()
        workers = [*self.workers, *self._draining]
        self._silent_polls = {
            worker.name: self._silent_polls.get(worker.name, 0) + 1
            for worker in workers
            if seconds_since_tick.get(worker.name, math.inf) > lease
        }
        for worker in workers:
            if self._silent_polls.get(worker.name, 0) * _POLL_SECONDS > max(30, _HUNG_AFTER_LEASES * lease):
                worker.kill()
