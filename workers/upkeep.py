"""Work on a batch that belongs to no item. Any worker may do it, so each step is guarded in the tracker."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence

import structlog

from queueloop.core.tracebacks import explain
from queueloop.errors import BatchStop
from queueloop.tracker import threshold_steps

from .context import WorkerContext

# By the names that list_upkeep.lua gives. Each is called again at a later tick for as long as it is due.
_KINDS: dict[str, Callable[[WorkerContext, str], Awaitable[None]]] = {
    "threshold": lambda worker, batch: threshold_steps.advance(worker.leases.threshold_groups, batch),
}

log = structlog.get_logger()


class Upkeep:
    def __init__(self, worker: WorkerContext) -> None:
        self._worker = worker
        self.tasks: dict[tuple[str, str], asyncio.Task[None]] = {}

    def start(self, due: Mapping[str, Sequence[str]]) -> None:
        for batch, kinds in due.items():
            for kind in kinds:
                if (batch, kind) not in self.tasks and not self._worker.draining:
                    self.tasks[batch, kind] = asyncio.create_task(self._run(batch, kind))

    async def _run(self, batch: str, kind: str) -> None:
        worker = self._worker
        try:
            await _KINDS[kind](worker, batch)
        except BatchStop as stop:
            log.info("batch_stopped", batch=batch, cause=stop.cause)
            await worker.leases.stop(batch, stop, standing=worker.serves_all)
            await asyncio.sleep(worker.settings.backoff_seconds)
        except Exception as error:  # one batch must not end the service of all
            log.error("upkeep_failed", batch=batch, cause=explain(error))
            await asyncio.sleep(worker.settings.backoff_seconds)
        finally:
            del self.tasks[batch, kind]
