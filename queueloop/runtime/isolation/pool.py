"""A pool of killable processes, which grows and shrinks with its callers."""

import asyncio
import pickle
import time
from collections import Counter, deque
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from queueloop.runtime.cpu import usable_cores
from queueloop.runtime.isolation.process import Host, IsolatedFailure, IsolatedProcess
from queueloop.runtime.isolation.usage import UsageMonitor

_TICK_SECONDS = 0.05
_IDLE_SECONDS = 60.0
_QUICK_SECONDS = 0.005  # for a function this quick, waiting is faster than starting a process
_LONG_SECONDS = 0.1  # unless its current call has already taken this long
_IMPORT_SECONDS = 1.0  # an import is waited for this long, since a new process would have to import too
_STUCK_SECONDS = 3.0
_UNUSED = "unused"  # the revision of a process that has run no job's code yet


@dataclass(frozen=True)
class Scope:
    """Whose code a process runs. Two scopes never share a process."""

    folder: str | None = None  # searched first for modules
    revision: str = ""


class CodeRunner(Protocol):
    """`Isolation`, or in a user's test the test's own process."""

    async def call(
        self, function: str, *args: Any, timeout: float, scope: Scope = ..., host: Host | None = None
    ) -> Any: ...


class _Target(NamedTuple):
    scope: Scope
    function: str


@dataclass(eq=False)
class _Slot:
    scope: Scope
    process: IsolatedProcess
    starting: asyncio.Task[None] | None = None
    target: _Target | None = None
    since: float = field(default_factory=time.monotonic)  # when it last became busy or idle

    @property
    def idle(self) -> bool:
        return self.target is None and self.starting is None


class Isolation:
    """A pool for the callers of one event loop. It grows only while more processes would shorten a wait."""

    def __init__(self, *, processes: int, memory_mb: int, warm_up: str = "os:getpid") -> None:
        """`warm_up` is called in a process that is started ahead, to do its imports."""
        self._warm_up = warm_up
        self._max_processes = processes
        # One function never takes the last process, so that hung tools cannot hold up the checks.
        self._max_per_function = processes - 1 if processes >= 4 else processes
        self._memory_mb = memory_mb
        self._slots: list[_Slot] = []
        self._waiting: dict[_Target, deque[asyncio.Future[_Slot]]] = {}
        self._running: Counter[_Target] = Counter()
        self._last_seconds: dict[_Target, float] = {}
        self._starved_scope: Scope | None = None  # needs a process, but the pool is full
        self._exiting: set[asyncio.Future[None]] = set()
        self._next_tick: asyncio.TimerHandle | None = None
        self._monitor = UsageMonitor()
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
        request = pickle.dumps((function, pickle.dumps(args)))
        slot = await self._acquire(_Target(scope, function))
        try:
            return await slot.process.call(request, timeout, host)
        finally:
            self._release(slot)

    def keep_one(self, scope: Scope) -> None:
        """Starts the idle time of one of the scope's processes afresh."""
        if slot := next((slot for slot in self._slots_of(scope) if slot.idle), None):
            slot.since = time.monotonic()

    def retire(self, scopes: Collection[Scope]) -> None:
        """Ends their processes, whose modules may hold stale data. From now on, one is started ahead."""
        for slot in [slot for slot in self._slots if slot.scope in scopes]:
            self._discard(slot)
        for folder in {scope.folder for scope in scopes}:
            self._start_ahead(folder)

    def _start_ahead(self, folder: str | None) -> None:
        if not self._slots_of(unused := Scope(folder, _UNUSED)):
            self._start(unused)
            if self._next_tick is None:
                self._tick()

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
            self._discard(slot)
        await asyncio.gather(*self._exiting)

    async def _acquire(self, target: _Target) -> _Slot:
        if self._closed:
            raise RuntimeError("The pool of isolated processes is closed.")
        waiter: asyncio.Future[_Slot] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(target, deque()).append(waiter)
        self._assign_idle(target.scope)
        if self._next_tick is None:
            self._tick()
        try:
            return await waiter
        except asyncio.CancelledError:
            if not waiter.cancelled() and waiter.exception() is None:
                self._release(waiter.result())
            raise

    def _release(self, slot: _Slot) -> None:
        assert slot.target
        self._running[slot.target] -= 1
        self._last_seconds[slot.target] = slot.process.last_call_seconds
        slot.target, slot.since = None, time.monotonic()
        starved = self._starved_scope
        if starved and len(self._slots_of(slot.scope)) > 2 * len(self._slots_of(starved)):
            self._starved_scope = None
            self._discard(slot)
            self._start(starved)
        elif not slot.process.is_reusable():
            self._discard(slot)
        self._assign_idle(slot.scope)

    def _assign_idle(self, scope: Scope) -> None:
        """Gives idle processes to waiting callers, first to the function with the fewest running calls."""
        for slot in self._slots_of(scope):  # oldest first, so that spare ones stay idle and are reaped
            if not slot.idle:
                continue
            targets = [target for target in self._waiting_targets() if target.scope == scope]
            if not targets:
                return
            if not slot.process.is_alive():
                self._discard(slot)
                continue
            slot.target, slot.since = min(targets, key=self._running.__getitem__), time.monotonic()
            self._running[slot.target] += 1
            self._waiting[slot.target] = self._waiting.pop(slot.target)  # to the back, so that ties rotate
            self._waiting[slot.target].popleft().set_result(slot)

    def _waiting_targets(self) -> list[_Target]:
        """The targets that have a waiting caller and are under their limit of processes."""
        for target, queue in list(self._waiting.items()):
            while queue and queue[0].done():  # cancelled
                queue.popleft()
            if not queue:
                del self._waiting[target]
        return [target for target in self._waiting if self._running[target] < self._max_per_function]

    def _tick(self) -> None:
        self._next_tick = asyncio.get_running_loop().call_later(_TICK_SECONDS, self._tick)
        now = time.monotonic()
        for slot in list(self._slots):
            slot.process.enforce_limits()
            if slot.idle and now - slot.since > _IDLE_SECONDS and slot.scope.revision != _UNUSED:
                self._discard(slot)
        self._monitor.refresh([slot.process.usage for slot in self._slots if slot.process.is_busy])
        self._starved_scope = None
        for target in self._waiting_targets():
            for _ in range(self._extra_processes_for(target, now)):
                self._start(target.scope)
        if not self._slots and not self._waiting:
            self._next_tick.cancel()
            self._next_tick = None

    def _extra_processes_for(self, target: _Target, now: float) -> int:
        """How many more processes the callers that wait for `target` should get."""
        slots = self._slots_of(target.scope)
        for slot in slots:
            quick = slot.target and self._last_seconds.get(slot.target, 0) < _QUICK_SECONDS
            seconds = now - slot.since - min(slot.process.import_seconds, _IMPORT_SECONDS)
            if slot.starting or (quick and seconds < _LONG_SECONDS):
                return 0
        peers = [slot for slot in slots if slot.target == target]
        computing = sum(slot.process.usage.is_computing for slot in peers)
        # More processes do not help once the cores are busy, unless all these calls seem stuck.
        # `seconds_used` leaves out import time, since a new process would have to import too.
        if computing >= usable_cores() and any(slot.process.seconds_used < _STUCK_SECONDS for slot in peers):
            return 0
        room = self._max_per_function - len(peers)
        return min(len(self._waiting.get(target, ())), room, max(1, len(peers) - computing))

    def _start(self, scope: Scope) -> None:
        if self._closed:
            return
        if scope.revision != _UNUSED and (ahead := self._slots_of(Scope(scope.folder, _UNUSED))):
            ahead[0].scope = scope
            self._assign_idle(scope)
            self._start_ahead(scope.folder)
            return
        if len(self._slots) >= self._max_processes:
            idle = next((slot for slot in self._slots if slot.idle and slot.scope != scope), None)
            if idle is None:
                self._starved_scope = self._starved_scope or scope
                return
            self._discard(idle)
        slot = _Slot(scope, IsolatedProcess(scope.folder, self._memory_mb))
        slot.starting = asyncio.create_task(self._finish_starting(slot))
        self._slots.append(slot)

    async def _finish_starting(self, slot: _Slot) -> None:
        try:
            await slot.process.start()
            if slot.scope.revision == _UNUSED:
                await slot.process.call(pickle.dumps((self._warm_up, pickle.dumps(()))), _STUCK_SECONDS, None)
        except (IsolatedFailure, OSError) as failure:
            self._discard(slot)
            self._fail_waiter(slot.scope, failure)
        else:
            slot.starting, slot.since = None, time.monotonic()
            self._assign_idle(slot.scope)

    def _fail_waiter(self, scope: Scope, cause: Exception) -> None:
        """Fails one waiting caller, unless the scope has other processes that it can wait for."""
        target = next((target for target in self._waiting_targets() if target.scope == scope), None)
        if target and not self._slots_of(scope):
            failure = IsolatedFailure("crashed", f"No process could be started for it. {cause}")
            self._waiting[target].popleft().set_exception(failure)

    def _discard(self, slot: _Slot) -> None:
        if slot in self._slots:
            self._slots.remove(slot)
            if exited := slot.process.kill():
                self._exiting.add(exited)
                exited.add_done_callback(self._exiting.discard)

    def _slots_of(self, scope: Scope) -> list[_Slot]:
        return [slot for slot in self._slots if slot.scope == scope]
