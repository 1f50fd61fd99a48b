"""The admission queue: a process's calls for one batch and model wait here; only the first polls Redis."""

import asyncio
import bisect
import math
import random
import time
from collections.abc import Awaitable, Callable
from operator import itemgetter

ReserveResult = tuple[str, float | None]  # reserve.lua's verdict and seconds
_Order = tuple[int, float]  # the negated priority, and the item's rank

_POLL_SECONDS = 0.1
_MAX_WAIT_SECONDS = 0.5  # so that a pause or a shutdown reaches the calls that are waiting
_BACKOFF_STEP = 0.005  # each "wait" in a row adds this much jitter, so that many workers do not flood Redis
_STAGGER_SECONDS, _STAGGERED_CALLS, _MAX_STAGGER_SECONDS = 0.002, 64, 0.25


class AdmissionQueue:
    def __init__(self) -> None:
        self._waiters: list[tuple[_Order, asyncio.Future[None]]] = []  # sorted
        self._timer: asyncio.TimerHandle | None = None
        self._needs_free_slot = False  # the next call can go only when one in flight ends
        self._waits_in_a_row = 0
        self._stagger_lock: asyncio.Lock | None = asyncio.Lock()
        self._staggered = 0
        self._stagger_ends = time.monotonic() + _MAX_STAGGER_SECONDS

    async def admit(
        self,
        reserve: Callable[[], Awaitable[ReserveResult]],
        position: int | None = None,
        *,
        priority: int = 0,
        rank: int = 0,
    ) -> str:
        """Calls `reserve` until it stops saying "wait". Calls wait by priority, and then by rank.

        With `position` 0 the call goes first among those of its priority, and with 1 it lets one call pass.
        """
        await self._stagger()
        order: _Order = (-priority, rank if position is None else -math.inf)
        seconds: float | None = 0
        try:
            if self._waiters:
                joined = max(order, self._waiters[0][0]) if position else order
                await self._wait_in_queue(joined, bisect.insort_right)
            while (verdict := await reserve())[0] == "wait":
                self._waits_in_a_row += 1
                self._schedule_wake(verdict[1])
                await self._wait_in_queue(order, bisect.insort_left)
            if verdict[0] == "granted":
                self._waits_in_a_row, seconds = 0, verdict[1]
            return verdict[0]
        finally:
            if seconds == 0:
                self._wake(2)  # each wakes two more, so the queue drains fast when nothing limits it
            else:
                self._schedule_wake(seconds)

    def call_ended(self) -> None:
        self._stagger_lock = None
        if self._needs_free_slot:
            self._wake(1)

    async def _stagger(self) -> None:
        """Spaces out the first calls, so that a provider's refusal arrives before all have been sent."""
        if self._stagger_lock:
            async with self._stagger_lock:
                self._staggered += 1
                if self._staggered <= _STAGGERED_CALLS and time.monotonic() < self._stagger_ends:
                    await asyncio.sleep(_STAGGER_SECONDS)

    async def _wait_in_queue(self, order: _Order, insert: Callable[..., None]) -> None:
        waiter = asyncio.get_running_loop().create_future()
        insert(self._waiters, (order, waiter), key=itemgetter(0))
        await waiter

    def _schedule_wake(self, seconds: float | None) -> None:
        self._needs_free_slot = seconds is None
        if seconds is None:
            seconds = _POLL_SECONDS * (0.5 + random.random())
        jitter = random.random() * min(_POLL_SECONDS, _BACKOFF_STEP * (self._waits_in_a_row - 2))
        seconds = max(seconds, jitter)
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(min(seconds, _MAX_WAIT_SECONDS), self._wake, 1)

    def _wake(self, count: int) -> None:
        """Every call that is woken wakes the next, now or on a timer, so the queue never stalls."""
        while count and self._waiters:
            if not (waiter := self._waiters.pop(0)[1]).done():
                waiter.set_result(None)
                count -= 1
