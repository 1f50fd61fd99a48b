"""Wakes those who wait for items. All who wait on one batch share one thread and one subscription."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from queueloop.errors import BatchStop
from queueloop.tracker.batches import Batches, BatchState
from queueloop.tracker.connection import RedisConnection
from queueloop.tracker.records import PENDING_SETS
from queueloop.tracker.subscription import messages

_POLL_SECONDS = 1.0


@dataclass(eq=False)
class Waiter:
    item: str
    deadline: float  # by time.monotonic()
    wake: Callable[[], object]  # called from another thread when the item is worth reading again
    is_stalled: bool = False  # the batch is stopped until after the deadline


_lock = threading.Lock()
_waiters: dict[tuple[RedisConnection, str], dict[str, set[Waiter]]] = {}  # by batch, and then by item


@contextlib.contextmanager
def watching(connection: RedisConnection, batch: str, waiter: Waiter) -> Iterator[None]:
    """An item may have ended before this, so read it once inside the block."""
    with _lock:
        if (connection, batch) not in _waiters:
            threading.Thread(target=_listen, args=(connection, batch), name="endings", daemon=True).start()
        by_item = _waiters.setdefault((connection, batch), {})
        by_item.setdefault(waiter.item, set()).add(waiter)
    try:
        yield
    finally:
        with _lock:
            by_item[waiter.item].remove(waiter)
            if not by_item[waiter.item]:
                del by_item[waiter.item]


def _listen(connection: RedisConnection, batch: str) -> None:
    polled = time.monotonic()
    for item in messages(connection, f"ended:{batch}", _POLL_SECONDS):
        with _lock:
            by_item = _waiters[connection, batch]
            for waiter in by_item.get(item or "", ()):
                waiter.wake()
            if item and time.monotonic() - polled < _POLL_SECONDS:
                continue
            if not (waiters := [waiter for each in by_item.values() for waiter in each]):
                del _waiters[connection, batch]
                return
        with contextlib.suppress(BatchStop):
            _poll(connection, batch, waiters)
        polled = time.monotonic()


def _poll(connection: RedisConnection, batch: str, waiters: Sequence[Waiter]) -> None:
    """Finds what no message tells: an ending during an outage, a deletion, a stop."""
    state, ids = Batches(connection).find(batch), [waiter.item for waiter in waiters]

    def scores(client: Any) -> Any:
        pipeline = client.pipeline(False)
        for name in (*PENDING_SETS, "running"):
            pipeline.zmscore(f"ql:b:{batch}:{name}", ids)
        return pipeline.execute()

    for waiter, *found in zip(waiters, *connection.do(scores), strict=True):
        waiter.is_stalled = state is not None and _is_stalled(state, waiter.deadline - time.monotonic())
        if waiter.is_stalled or all(score is None for score in found):
            waiter.wake()


def _is_stalled(state: BatchState, seconds: float) -> bool:
    """Not by a pause, since whoever paused the batch may resume it at any moment."""
    resumes_at = state.resumes_at
    is_stopped = state.summary.stopped_by not in (None, "user") and not state.summary.running
    return is_stopped and (resumes_at is None or resumes_at > state.now + seconds)
