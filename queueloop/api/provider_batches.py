"""A batch's provider batches as a command sees them, and cancelling those that are not wanted."""

import asyncio
import contextlib
import time
from concurrent.futures import ThreadPoolExecutor

import structlog

from queueloop.errors import BatchStop
from queueloop.tracker.provider_batches import Overview, ProviderBatches
from queueloop.tracker.session import Session

_CANCEL_SECONDS = 20

log = structlog.get_logger()


def overview_of(session: Session, batch: str) -> Overview:
    return ProviderBatches(session.connection, batch).overview()


def cancel_provider_batches(session: Session, batch: str) -> None:
    """For a stopped batch with no unfinished items. Waits a little for what the provider has finished.

    What is left is done by the next worker.
    """
    if overview_of(session, batch).records:
        # In a thread of its own, because the caller's may have an event loop running.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, _cancel(session, batch)).result()


async def _cancel(session: Session, batch: str) -> None:
    from queueloop.routes.dispatcher import Dispatcher

    deadline = time.monotonic() + _CANCEL_SECONDS
    try:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(2 * _CANCEL_SECONDS):
                while overview_of(session, batch).records and time.monotonic() < deadline:
                    await Dispatcher(session, batch).run(lambda: time.monotonic() > deadline)
                    await asyncio.sleep(0.2)  # a worker is doing it
    except BatchStop as stop:
        log.warning("provider_batch_not_cancelled", cause=stop.message)
