"""Running a leased item in a worker, where its calls are paid for and it may have to wait."""

from collections.abc import Callable
from functools import partial

import structlog

from queueloop.errors import BatchStop
from queueloop.item_work import reading
from queueloop.item_work.item_run import ItemRun
from queueloop.item_work.job_context import JobContext
from queueloop.item_work.journal import ItemJournal
from queueloop.loop.interfaces import Interrupted, ModelHandle, Parked
from queueloop.models.choice import ModelChoice
from queueloop.tracker.leases import Lease

from .budget import ItemBudget
from .context import WorkerContext
from .routing import ItemRoute

log = structlog.get_logger()


async def run_item(worker: WorkerContext, lease: Lease, before_finish: Callable[[], object]) -> None:
    run = ItemRun(worker, lease, partial(_open_model, worker))
    with structlog.contextvars.bound_contextvars(batch=lease.batch, item=lease.item.id, attempt=run.attempt):
        try:
            ending = await run.ending()
            before_finish()
            await run.finish(ending)
        except Parked as parked:
            before_finish()
            await run.release(fields=parked.fields, park=parked.group)
        except Interrupted:
            await run.release()
        except BatchStop as stop:
            log.info("batch_stopped", cause=stop.cause)
            await worker.leases.stop(lease.batch, stop, standing=worker.yields_to_run, token=lease.token)
            await run.release()


async def _open_model(
    worker: WorkerContext, context: JobContext, lease: Lease, journal: ItemJournal, choice: ModelChoice
) -> ModelHandle:
    job, record = context.spec.job, lease.item
    client = await worker.clients.client(choice)
    budget = ItemBudget(worker, context, lease, journal, client)
    # A job's own `input` decides all that leaves the machine.
    has_images = "row" not in record.fields and not record.is_folder and job.input is None
    images = await reading.images_of(worker, context, record) if has_images and client.sees_images else ()
    is_routed = (context.spec.batch_api or context.spec.pack > 1) and job.loop == "task"
    route = ItemRoute(worker, context, lease, journal, client, budget) if is_routed else None
    timeout, backoff = job.limits.model_timeout, worker.settings.backoff_seconds
    return ModelHandle(client, budget, timeout, backoff, images, route)
