"""A worker's one asyncio loop, on which Celery's tasks claim and run items."""

import asyncio
import concurrent.futures
import contextlib
import random
import secrets
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import structlog

from queueloop.core.tracebacks import explain
from queueloop.errors import BatchStop
from queueloop.runtime.worker_process import WorkerConfig
from queueloop.tracker.leases import Lease
from queueloop.tracker.session import Session

from .context import WorkerContext
from .fair_share import FairShare
from .item_run import run_item
from .upkeep import Upkeep
from .waiting_tasks import WaitingTasks

# Ending a task and sending the next costs as much CPU as an item. So a task runs for a minute, and ends
# after a few seconds only when another batch or a less busy worker could use its slot.
_TASK_SECONDS, _LONGEST_TASK = 5.0, 60.0

log = structlog.get_logger()


class TaskRunner:
    def __init__(self, session: Session, config: WorkerConfig) -> None:
        self.settings = session.settings
        self.shares = FairShare(self.settings.worker_concurrency)
        self._standing = config.standing
        self._worker = WorkerContext(session, config.name)
        self._upkeep = Upkeep(self._worker)
        self.waiting_tasks = WaitingTasks()
        self.stopwatch = self._worker.leases.stopwatch
        self._tasks: set[asyncio.Task[object]] = set()
        self._tokens: set[str] = set()
        self._started = time.monotonic()
        self._loop = asyncio.new_event_loop()
        # Threads start on demand, about one for each item that is waiting for a blob or a search.
        # With only a few, a blob store that hangs would hold up name lookups too.
        self._loop.set_default_executor(concurrent.futures.ThreadPoolExecutor(self.shares.slots + 8))
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    @property
    def active_tasks(self) -> int:
        return len(self._tasks)

    @property
    def is_paused(self) -> bool:
        return self._worker.draining

    def pause(self, paused: bool) -> None:
        """While paused it claims no item and sends no call. Replies to calls in flight are kept."""
        self._worker.draining = paused

    def tokens(self) -> set[str]:
        return self._tokens.copy()

    def start_upkeep(self, due: Mapping[str, Sequence[str]]) -> None:
        self._loop.call_soon_threadsafe(self._upkeep.start, due)

    def work(self, batch: str) -> bool:
        """The Celery task: claims and runs items for a while. Returns whether there may be more to do."""
        task = object()
        if self.is_paused or not self.waiting_tasks.admit(task, batch):
            return False  # a tick sends another message if one is needed
        try:
            return asyncio.run_coroutine_threadsafe(self._claim_and_run(batch, task), self._loop).result()
        except concurrent.futures.CancelledError:
            return False
        except Exception as error:  # Celery would hide it
            log.warning("task_failed", cause=explain(error))
            return False
        finally:
            self.waiting_tasks.leave(task)

    def finish_tasks(self, deadline: Callable[[], float]) -> bool:
        """Takes nothing new, and says whether the calls in flight ended by the deadline. That may move."""
        self.pause(True)
        while (is_busy := bool(self._tasks or self._upkeep.tasks)) and time.monotonic() < deadline():
            time.sleep(0.01)
        return not is_busy

    def forget_jobs(self) -> None:
        asyncio.run_coroutine_threadsafe(self._worker.forget_jobs(), self._loop).result()

    def drain(self, deadline: Callable[[], float]) -> None:
        self.finish_tasks(deadline)
        with contextlib.suppress(TimeoutError):
            asyncio.run_coroutine_threadsafe(self._close(), self._loop).result(timeout=8)

    async def _claim_and_run(self, batch: str, task: object) -> bool:
        current = asyncio.current_task()
        assert current
        self._tasks.add(current)
        self.shares.taken[batch] += 1
        # Tasks are short just after start-up, so that workers that start together even out their load.
        # The random spread keeps them from all ending at once.
        now, spread = time.monotonic(), random.uniform(0.7, 1.3)
        earliest = now + min(_TASK_SECONDS * spread, now - self._started + 0.5)
        latest = now + _LONGEST_TASK * spread
        claim: asyncio.Task[Lease | None] | None = None
        token = ""  # of the latest claim

        def claim_next() -> asyncio.Task[Lease | None] | None:
            nonlocal claim, token
            is_due = time.monotonic() >= (earliest if self.shares.should_yield else latest)
            if not (claim or self.is_paused or is_due or self.shares.is_over(batch)):
                # Renew the token from now on: the lease starts in Redis, and the reply may be read late.
                self._tokens.add(token := secrets.token_hex(12))
                claim = asyncio.create_task(
                    self._worker.leases.claim(batch, standing=self._standing, token=token)
                )
            return claim

        try:
            while asked := claim_next():
                lease, claim = await asked, None
                self.waiting_tasks.leave(task)
                if lease is None:
                    return False
                try:
                    # The next claim then follows this item's finish in the same round trip.
                    await run_item(self._worker, lease, before_finish=claim_next)
                finally:
                    self._tokens.discard(lease.token)
            if self.shares.is_over(batch):
                return False
            return not self.shares.is_contested  # when batches compete, the tick decides which gets the slot
        except BatchStop as stop:
            await self._worker.leases.stop(batch, stop)
            return False
        finally:
            if claim:
                claim.cancel()
            self._tokens.discard(token)
            self._tasks.discard(current)
            self.shares.taken -= Counter([batch])

    async def _close(self) -> None:
        running = [*self._tasks, *self._upkeep.tasks.values()]
        for current in running:
            current.cancel()
        await asyncio.gather(*running, return_exceptions=True)
        await self._worker.close()
