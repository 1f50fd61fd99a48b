"""A pool of killable processes, which grows and shrinks with its callers."""

import asyncio
import pickle
import time
from collections import Counter, deque
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from queueloop.runtime.cpu import usable_cores
from queueloop.runtime.isolation.process import Host, IsolatedFailure, IsolatedProcess
from queueloop.runtime.isolation.usage import Meter

_TICK_SECONDS = 0.05
_IDLE_SECONDS = 60.0
_QUICK_SECONDS = 0.005  # callers of a function this quick are better off in a queue than in a new process
_LONG_SECONDS = 0.1
_STUCK_SECONDS = 3.0


@dataclass(frozen=True)
class Scope:
    """Whose code a process runs. Two scopes never share a process."""

    folder: str | None = None  # searched first for modules
    revision: str = ""


class _Work(NamedTuple):
    scope: Scope
    function: str


@dataclass(eq=False)
class _Slot:
    scope: Scope
    process: IsolatedProcess
    starting: asyncio.Task[None] | None = None
    work: _Work | None = None
    since: float = field(default_factory=time.monotonic)  # when it last became busy or idle

    @property
    def idle(self) -> bool:
        return self.work is None and self.starting is None


class Isolation:
    """A pool for the callers of one event loop. It grows only while more processes would shorten a wait."""

    def __init__(self, *, processes: int, memory_mb: int) -> None:
        self._most = processes
        # One function never takes the last process, so that hung tools cannot hold up the checks.
        self._most_for_one_function = processes - 1 if processes >= 4 else processes
        self._memory_mb = memory_mb
        self._slots: list[_Slot] = []
        self._waiting: dict[_Work, deque[asyncio.Future[_Slot]]] = {}
        self._running: Counter[_Work] = Counter()
        self._last_seconds: dict[_Work, float] = {}
        self._crowded_out: Scope | None = None  # needs a process, but the pool is full
        self._dying: set[asyncio.Future[None]] = set()
        self._next_tick: asyncio.TimerHandle | None = None
        self._meter = Meter()
        self._closed = False

    async def call(
        self,
        function: str,
        *args: Any,
        timeout: float,
        scope: Scope = Scope(),
        host: Host | None = None,
    ) -> Any:
        """Run "module:name". Time spent waiting for a process, an import or `host` is not counted."""
        request = pickle.dumps((function, args))
        slot = await self._acquire(_Work(scope, function))
        try:
            return await slot.process.call(request, timeout, host)
        finally:
            self._release(slot)

    async def close(self) -> None:
        """Kills every process. Calls under way fail, and those still waiting are cancelled."""
        self._closed = True
        if self._next_tick:
            self._next_tick.cancel()
        for queue in self._waiting.values():
            for waiter in queue:
                waiter.cancel()
        starts = [slot.starting for slot in self._slots if slot.starting]
        for start in starts:
            start.cancel()
        await asyncio.gather(*starts, return_exceptions=True)
        for slot in list(self._slots):
            self._retire(slot)
        await asyncio.gather(*self._dying)

    async def _acquire(self, work: _Work) -> _Slot:
        if self._closed:
            raise RuntimeError("The pool of isolated processes is closed.")
        waiter: asyncio.Future[_Slot] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(work, deque()).append(waiter)
        self._hand_out(work.scope)
        if self._next_tick is None:
            self._tick()
        try:
            return await waiter
        except asyncio.CancelledError:
            if not waiter.cancelled() and waiter.exception() is None:
                self._release(waiter.result())
            raise

    def _release(self, slot: _Slot) -> None:
        assert slot.work
        self._running[slot.work] -= 1
        self._last_seconds[slot.work] = slot.process.last_call_seconds
        slot.work, slot.since = None, time.monotonic()
        crowded = self._crowded_out
        if crowded and len(self._slots_of(slot.scope)) > 2 * len(self._slots_of(crowded)):
            self._crowded_out = None
            self._retire(slot)
            self._start(crowded)
        elif not slot.process.is_reusable():
            self._retire(slot)
        self._hand_out(slot.scope)

    def _hand_out(self, scope: Scope) -> None:
        """Gives idle processes to the callers whose function is running least."""
        for slot in self._slots_of(scope):  # oldest first, so that spare ones stay idle and are reaped
            if not slot.idle:
                continue
            works = [work for work in self._unserved() if work.scope == scope]
            if not works:
                return
            if not slot.process.is_alive():
                self._retire(slot)
                continue
            slot.work, slot.since = min(works, key=self._running.__getitem__), time.monotonic()
            self._running[slot.work] += 1
            self._waiting[slot.work] = self._waiting.pop(slot.work)  # equals take turns
            self._waiting[slot.work].popleft().set_result(slot)

    def _unserved(self) -> list[_Work]:
        """The work that has a caller waiting and may have another process."""
        for work, queue in list(self._waiting.items()):
            while queue and queue[0].done():  # cancelled
                queue.popleft()
            if not queue:
                del self._waiting[work]
        return [work for work in self._waiting if self._running[work] < self._most_for_one_function]

    def _tick(self) -> None:
        self._next_tick = asyncio.get_running_loop().call_later(_TICK_SECONDS, self._tick)
        now = time.monotonic()
        for slot in list(self._slots):
            slot.process.inspect()
            if slot.idle and now - slot.since > _IDLE_SECONDS:
                self._retire(slot)
        self._meter.refresh([slot.process.usage for slot in self._slots if slot.process.is_busy])
        self._crowded_out = None
        for work in self._unserved():
            for _ in range(self._shortage(work, now)):
                self._start(work.scope)
        if not self._slots and not self._waiting:
            self._next_tick.cancel()
            self._next_tick = None

    def _shortage(self, work: _Work, now: float) -> int:
        """How many more processes the callers that wait for `work` should get."""
        slots = self._slots_of(work.scope)
        for slot in slots:
            quick = slot.work and self._last_seconds.get(slot.work, 0) < _QUICK_SECONDS
            if slot.starting or (quick and now - slot.since < _LONG_SECONDS):
                return 0
        peers = [slot for slot in slots if slot.work == work]
        computing = sum(slot.process.usage.is_computing for slot in peers)
        # A long import is no sign of being stuck: further processes would only import too.
        if computing >= usable_cores() and any(slot.process.seconds_used < _STUCK_SECONDS for slot in peers):
            return 0
        room = self._most_for_one_function - len(peers)
        return min(len(self._waiting.get(work, ())), room, max(1, len(peers) - computing))

    def _start(self, scope: Scope) -> None:
        if self._closed:
            return
        if len(self._slots) >= self._most:
            spare = next((slot for slot in self._slots if slot.idle and slot.scope != scope), None)
            if spare is None:
                self._crowded_out = self._crowded_out or scope
                return
            self._retire(spare)
        slot = _Slot(scope, IsolatedProcess(scope.folder, self._memory_mb))
        slot.starting = asyncio.create_task(self._finish_starting(slot))
        self._slots.append(slot)

    async def _finish_starting(self, slot: _Slot) -> None:
        try:
            await slot.process.start()
        except (IsolatedFailure, OSError) as failure:
            self._retire(slot)
            self._refuse(slot.scope, failure)
        else:
            slot.starting, slot.since = None, time.monotonic()
            self._hand_out(slot.scope)

    def _refuse(self, scope: Scope, cause: Exception) -> None:
        """Fails a caller, unless the scope has other processes to wait for."""
        work = next((work for work in self._unserved() if work.scope == scope), None)
        if work and not self._slots_of(scope):
            failure = IsolatedFailure("crashed", f"No process could be started for it. {cause}")
            self._waiting[work].popleft().set_exception(failure)

    def _retire(self, slot: _Slot) -> None:
        if slot in self._slots:
            self._slots.remove(slot)
            if gone := slot.process.kill():
                self._dying.add(gone)
                gone.add_done_callback(self._dying.discard)

    def _slots_of(self, scope: Scope) -> list[_Slot]:
        return [slot for slot in self._slots if slot.scope == scope]
