"""Waits for one item to end, in a thread or in an event loop."""

import asyncio
import contextlib
import threading
import time
from functools import partial

from queueloop.api.listing import item_by_id
from queueloop.errors import BatchStop
from queueloop.tracker.endings import Waiter, watching
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session


def wait_for_item(session: Session, batch: str, item: str, seconds: float) -> ItemRecord:
    """Returns when the item is completed, failed or in review. `item` is its id, or the one it was given.

    It returns the item as it is when the time is up, when the item is superseded, or when the batch is
    stopped for longer than the wait by anything but a pause. It raises NotFound if the item is deleted.
    """
    woken = threading.Event()
    waiter = Waiter(item_by_id(session, batch, item).id, time.monotonic() + seconds, woken.set)
    with watching(session.connection, batch, waiter):
        while not (record := _read_if_over(session, batch, waiter)):
            woken.wait(min(waiter.deadline - time.monotonic(), threading.TIMEOUT_MAX))
            woken.clear()
    return record


async def await_item(session: Session, batch: str, item_id: str, seconds: float) -> ItemRecord:
    """As `wait_for_item`, by the item's id. It holds no thread while it waits."""
    woken, loop = asyncio.Event(), asyncio.get_running_loop()
    waiter = Waiter(item_id, time.monotonic() + seconds, partial(_set_from_thread, loop, woken))
    with watching(session.connection, batch, waiter):
        while not (record := await asyncio.to_thread(_read_if_over, session, batch, waiter)):
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(woken.wait(), waiter.deadline - time.monotonic())
            woken.clear()
    return record


def _set_from_thread(loop: asyncio.AbstractEventLoop, event: asyncio.Event) -> None:
    with contextlib.suppress(RuntimeError):  # the loop has closed
        loop.call_soon_threadsafe(event.set)


def _read_if_over(session: Session, batch: str, waiter: Waiter) -> ItemRecord | None:
    is_last_read = waiter.is_stalled or time.monotonic() >= waiter.deadline
    try:
        record = session.batches.item(batch, waiter.item) or item_by_id(session, batch, waiter.item)
    except BatchStop:
        if is_last_read:
            raise
        return None  # the waiter is woken again when Redis is back
    return (
        record if is_last_read or record.superseded or record.status not in ("pending", "running") else None
    )
