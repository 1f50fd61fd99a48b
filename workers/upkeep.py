"""Work on a batch that belongs to no item. Any worker may do it, so each step is guarded in the tracker."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence

import structlog

from queueloop.core.tracebacks import explain
from queueloop.errors import BatchStop
from queueloop.tracker import threshold_steps

from .context import WorkerContext


async def _dispatch(worker: WorkerContext, batch: str) -> None:
    from queueloop.routes.dispatcher import Dispatcher

    await Dispatcher(worker.session, batch, standing=worker.yields_to_run).run(lambda: worker.draining)


# By the names that list_upkeep.lua gives. Each is called again at a later tick for as long as it is due.
_KINDS: dict[str, Callable[[WorkerContext, str], Awaitable[None]]] = {
    "batch_api": _dispatch,
    "threshold": lambda worker, batch: threshold_steps.advance(worker.leases.threshold_groups, batch),
}
_BACKOFFS_AFTER_FAILURE = 5

log = structlog.get_logger()


class Upkeep:
    def __init__(self, worker: WorkerContext) -> None:
        self._worker = worker
        self.tasks: dict[tuple[str, str], asyncio.Task[None]] = {}
        self._retry_at: dict[tuple[str, str], float] = {}

    def start(self, due: Mapping[str, Sequence[str]]) -> None:
        now = time.monotonic()
        self._retry_at = {work: at for work, at in self._retry_at.items() if at > now}
        for work in ((batch, kind) for batch, kinds in due.items() for kind in kinds):
            if not (work in self.tasks or work in self._retry_at or self._worker.draining):
                self.tasks[work] = asyncio.create_task(self._run(*work))

    async def _run(self, batch: str, kind: str) -> None:
        worker = self._worker
        try:
            await _KINDS[kind](worker, batch)
            return
        except BatchStop as stop:
            log.info("batch_stopped", batch=batch, cause=stop.cause)
            await worker.leases.stop(batch, stop, standing=worker.yields_to_run)
        except Exception as error:  # one batch must not end the service of all
            log.error("upkeep_failed", batch=batch, cause=explain(error))
        finally:
            del self.tasks[batch, kind]
        self._retry_at[batch, kind] = (
            time.monotonic() + _BACKOFFS_AFTER_FAILURE * worker.settings.backoff_seconds
        )
