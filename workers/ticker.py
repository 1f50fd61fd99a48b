"""The threads that keep a worker going: the tick, the renewal of its leases, and listening for new items."""

import contextlib
import threading
import time
from collections.abc import Callable

import structlog

from queueloop.core.tracebacks import explain
from queueloop.errors import QueueloopError
from queueloop.runtime.worker_process import WorkerConfig
from queueloop.tracker.fleet import Fleet

from .celery_app import Broker
from .task_runner import TaskRunner

_BUSY_TICK, _IDLE_TICK = 0.1, 0.4
_SHORTEST_TICK = 0.01  # however often items are added
_STALLED_SECONDS = 6.0

log = structlog.get_logger()


class Ticker:
    def __init__(
        self,
        fleet: Fleet,
        config: WorkerConfig,
        runner: TaskRunner,
        broker: Broker,
        on_consumer_stalled: Callable[[], None],
    ) -> None:
        self._fleet = fleet
        self._config = config
        self._runner = runner
        self._broker = broker
        self._on_consumer_stalled = on_consumer_stalled
        self._stalled_seconds = 0.0
        self._has_work = False
        self._pause = 0.0  # before the latest tick; without any time that the machine slept
        self.is_suspended = False
        self.batch = config.batch
        self._has_left = False
        self._ticking = threading.Lock()
        self._due = threading.Event()

    def leave_batch(self) -> None:
        """No tick follows until `take_batch`."""
        with self._ticking:
            self._has_left = True

    def take_batch(self, batch: str) -> None:
        self.batch, self._has_left = batch, False
        self._due.set()

    def tick_for_ever(self) -> None:
        is_failing = False
        while True:
            try:
                with self._ticking:
                    if not (self.is_suspended or self._has_left):  # so that nobody counts on this worker
                        self._tick()
                is_failing = False
            except Exception as error:  # the thread must live to tick again
                cause = explain(error)
                if not is_failing:
                    log.warning("tick_failed", cause=cause)
                is_failing = True
            self._wait()

    def listen_for_ever(self) -> None:
        for batch in self._fleet.batches_with_new_items():
            if self.batch in (None, batch):
                self._due.set()

    def renew_for_ever(self) -> None:
        while True:
            time.sleep(self._runner.settings.lease_seconds / 5)
            if tokens := self._runner.tokens():
                with contextlib.suppress(QueueloopError):  # the tick reports it
                    self._fleet.renew(tokens, self._runner.stopwatch.elapsed)

    def _wait(self) -> None:
        is_idle = self._has_left or (
            self._config.standing and not (self._runner.active_tasks or self._has_work)
        )
        started, longest = time.monotonic(), _IDLE_TICK if is_idle else _BUSY_TICK
        time.sleep(_SHORTEST_TICK)
        self._due.wait(longest - _SHORTEST_TICK)
        self._due.clear()
        self._pause = min(longest, time.monotonic() - started)

    def _tick(self) -> None:
        config, stopwatch, asked_at = self._config, self._runner.stopwatch, time.monotonic()
        free = self._fleet.tick(config.name, self.batch, standing=config.standing, elapsed=stopwatch.elapsed)
        stopwatch.restart(asked_at)
        self._has_work = any(count > 0 for count in free.values())
        if due := self._fleet.upkeep_due(self.batch):
            self._runner.start_upkeep(due)
        if self._runner.active_tasks:
            self._runner.shares.least_load = self._fleet.least_load()
        wanted = self._runner.shares.divide(self._runner.waiting_tasks.unfilled(free))
        if not wanted or self._runner.is_paused:
            self._stalled_seconds = 0
        elif self._broker.backlog() == 0:
            self._stalled_seconds = 0
            self._broker.send_tasks(wanted)
        else:
            # After a long outage Celery waits up to half a minute to reconnect. A fresh process is quicker.
            self._stalled_seconds = 0 if self._runner.active_tasks else self._stalled_seconds + self._pause
            if self._stalled_seconds > _STALLED_SECONDS:
                self._on_consumer_stalled()
