"""The worker processes of one command: as many as its work can use, each kept alive and ticking."""

import math
import time
from collections.abc import Iterable
from typing import Protocol

import structlog

from queueloop.runtime.cpu import usable_cores
from queueloop.runtime.worker_process import Supervisor, WorkerProcess, stop_together
from queueloop.settings import Settings

_LOOK_SECONDS = 1.0
_FROZEN_LEASES = 8  # a worker that has not ticked for this many lease times is replaced
_ROUNDS = 8  # with fewer items for each place, the work ends before a further process has started
_MOST_PROCESSES = 8  # more than one Redis keeps busy
_SPARE_SECONDS = 60.0  # that a process stays when it is no longer needed

log = structlog.get_logger()


def processes_for(demand: int, cores: int) -> int:
    """Two for 64 items at once, four for 256: a high concurrency mostly means slow calls."""
    return max(1, min(math.isqrt(demand // 16), cores, _MOST_PROCESSES))


class Registry(Protocol):
    """The tracker's record of the workers, which is `tracker.fleet.Fleet`."""

    def demand(self, batch: str | None, rounds: int) -> int: ...

    def silences(self) -> dict[str, float]: ...

    def heartbeat(self, batch: str) -> None: ...

    def deregister_dead(self, worker: str) -> None: ...

    def deregister(self, workers: Iterable[str]) -> None: ...


class WorkerPool:
    def __init__(self, settings: Settings, fleet: Registry, batch: str | None, *, standing: bool) -> None:
        self._settings = settings
        self._fleet = fleet
        self._batch = batch
        self._standing = standing
        self._supervisors: list[Supervisor] = []
        self._leaving: list[WorkerProcess] = []
        self._silent_looks: dict[str, int] = {}
        self._looked = self._all_needed = 0.0
        # That setting bounds a whole worker, and only one process can keep to it.
        self._cores = 1 if "worker_concurrency" in settings.model_fields_set else usable_cores()

    @property
    def workers(self) -> list[WorkerProcess]:
        return [supervisor.worker for supervisor in self._supervisors if supervisor.worker]

    def supervise(self) -> None:
        if not self._supervisors:
            self._add()
        for supervisor in self._supervisors:
            if ended := supervisor.keep_running():
                log.warning("worker_restarted", exit_status=ended.exit_status)
                self._fleet.deregister_dead(ended.name)
        if self._cores > 1:
            self._fit_to_demand()
        if time.monotonic() - self._looked >= _LOOK_SECONDS:
            self._looked = time.monotonic()
            self._replace_the_frozen()
            if self._batch:
                self._fleet.heartbeat(self._batch)

    def stop(self) -> None:
        workers = [*self.workers, *self._leaving]
        stop_together(workers, self._settings.shutdown_seconds)
        self._fleet.deregister(worker.name for worker in workers)

    def _add(self) -> None:
        self._supervisors.append(Supervisor(self._settings, self._batch, standing=self._standing))
        self._supervisors[-1].keep_running()

    def _fit_to_demand(self) -> None:
        wanted = processes_for(self._fleet.demand(self._batch, _ROUNDS), self._cores)
        if wanted >= len(self._supervisors):
            self._all_needed = time.monotonic()
        while wanted > len(self._supervisors):
            self._add()
        if time.monotonic() - self._all_needed > _SPARE_SECONDS and (spare := self._supervisors.pop().worker):
            spare.retire()
            self._leaving.append(spare)
        for gone in [worker for worker in self._leaving if worker.exit_status is not None]:
            gone.close()
            self._leaving.remove(gone)

    def _replace_the_frozen(self) -> None:
        # Looks are counted, not seconds, so that an outage or a laptop's sleep blames no worker.
        lease, silences = self._settings.lease_seconds, self._fleet.silences()
        workers = [*self.workers, *self._leaving]
        self._silent_looks = {
            worker.name: self._silent_looks.get(worker.name, 0) + 1
            for worker in workers
            if silences.get(worker.name, math.inf) > lease
        }
        for worker in workers:
            if self._silent_looks.get(worker.name, 0) * _LOOK_SECONDS > max(30, _FROZEN_LEASES * lease):
                worker.kill()
