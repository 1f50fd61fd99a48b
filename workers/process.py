"""A worker process. Its supervisor sends its config on standard input, and it ends when that closes."""

import contextlib
import gc
import importlib
import os
import queue
import select
import signal
import sys
import threading
import time
from collections import deque
from typing import NamedTuple

import psutil
import structlog

from queueloop.core.logs import configure_logs
from queueloop.core.slow_imports import slow_imports
from queueloop.core.tracebacks import log_unexpected, traceback_of
from queueloop.errors import QueueloopError
from queueloop.runtime.open_files import allow_many_connections
from queueloop.runtime.script_code import ScriptCode
from queueloop.runtime.worker_process import EXIT_RESTART, IDLE_LINE, WorkerConfig, receive
from queueloop.settings import Settings
from queueloop.tracker.session import Session, open_session

from .celery_app import Broker
from .log_buffer import LogBuffer
from .task_runner import TaskRunner
from .ticker import Ticker

_ORPHAN_GRACE = 1.0  # seconds left to calls in flight once the supervisor is gone
_NEEDED_SOON = (
    "kombu.transport.redis",
    "celery.app.amqp",
    "celery.worker.worker",
    "celery.worker.consumer",
    "queueloop.models.client",
)

log = structlog.get_logger()


class _Assignment(NamedTuple):
    batch: str | None
    scripts: list[ScriptCode]  # held here for the isolated processes that ask for them
    is_idle: bool = False


class _Exit:
    """The first reason to end, and how long calls in flight may still take."""

    def __init__(self) -> None:
        self.status: int | None = None
        self.deadline = float("inf")
        self._requests: queue.SimpleQueue[None] = queue.SimpleQueue()  # unlike an Event, safe in signals

    def request(self, status: int, grace: float) -> None:
        self.deadline = min(self.deadline, time.monotonic() + grace)
        self.status = status if self.status is None else self.status
        self.wake()

    def wake(self) -> None:
        self._requests.put(None)

    def wait(self, seconds: float) -> None:
        with contextlib.suppress(queue.Empty):
            self._requests.get(timeout=seconds)


def serve(session: Session, config: WorkerConfig, ending: _Exit, assignments: deque[_Assignment]) -> None:
    runner = TaskRunner(session, config)

    def work(batch: str) -> bool:
        has_more = ticker.batch in (None, batch) and runner.work(batch)
        if not (has_more or runner.active_tasks):
            sys.stderr.write(IDLE_LINE)
        return has_more

    queue_name = config.own_queue or (f"batch.{config.batch}" if config.batch else "all")
    broker = Broker(session.connection.address, queue_name, work)
    grace = session.settings.shutdown_seconds
    ticker = Ticker(
        session.fleet, config, runner, broker, on_consumer_stalled=lambda: ending.request(EXIT_RESTART, grace)
    )

    def consume() -> None:
        try:
            broker.consume(config.name, runner.shares.slots)
        except BaseException as error:
            log.warning("celery_ended", exception=traceback_of(error))
        ending.request(EXIT_RESTART, grace)

    def leave_batch() -> None:
        ticker.leave_batch()
        deadline = time.monotonic() + grace
        if runner.finish_tasks(lambda: min(deadline, ending.deadline)):
            session.fleet.deregister([config.name])
            runner.forget_jobs()
        else:
            ending.request(EXIT_RESTART, 0)

    for job in (consume, ticker.tick_for_ever, ticker.renew_for_ever, ticker.listen_for_ever):
        threading.Thread(target=job, daemon=True).start()
    log.info("worker_started", worker=config.name, pid=os.getpid())
    supervisor = psutil.Process(os.getppid())
    while ending.status is None:
        while len(assignments) > 1:
            assignments.popleft()
            if batch := assignments[0].batch:
                runner.pause(False)
                ticker.take_batch(batch)
            else:
                leave_batch()
        if (is_suspended := _is_suspended(supervisor)) != ticker.is_suspended:
            runner.pause(is_suspended or assignments[0].is_idle)
            ticker.is_suspended = is_suspended
            log.info("worker_suspended" if is_suspended else "worker_continued", worker=config.name)
        ending.wait(0.1)
    runner.drain(lambda: ending.deadline)
    if config.own_queue:
        ticker.leave_batch()
        session.fleet.drop_queue(config.own_queue)
    session.fleet.deregister([config.name])


def main() -> None:
    gc.set_threshold(20_000)  # items in flight hold many objects, and frequent collection finds few to free
    _import_while_waiting()
    if not (received := receive(sys.stdin.buffer)):
        return  # the command ended before it had any work
    message = received[0]
    config, settings = WorkerConfig(**message["config"]), Settings(**message["settings"])
    assignments = deque([_Assignment(config.batch, received[1])])  # the present one is first
    sys.path += [folder for folder in message["path"] if folder not in sys.path]
    sys.stderr = logs = LogBuffer(sys.stderr)
    configure_logs(config.log_level, terminal=config.terminal)
    allow_many_connections()
    ending = _Exit()
    signal.signal(signal.SIGTERM, lambda *_: ending.request(0, settings.shutdown_seconds))
    signal.signal(signal.SIGINT, lambda *_: ending.request(0, 0))

    def watch_supervisor() -> None:
        while later := receive(sys.stdin.buffer):
            batch = later[0]["batch"]
            assignments.append(_Assignment(batch, later[1], is_idle=batch is None))
            ending.wake()
        ending.request(0, _ORPHAN_GRACE)
        time.sleep(_ORPHAN_GRACE + 10)
        os._exit(1)  # nobody is left to kill a worker that hangs on its way out

    threading.Thread(target=watch_supervisor, daemon=True).start()
    try:
        with open_session(settings, waits=True) as session:
            serve(session, config, ending, assignments)
    except QueueloopError as error:
        log.error("worker_cannot_run", cause=str(error))
        ending.request(EXIT_RESTART, 0)
    except Exception as error:
        log.error("worker_failed", fault=log_unexpected(error))
        ending.request(1, 0)
    logs.drain(1)
    os._exit(ending.status or 0)  # Celery's threads would keep the process alive


def _import_while_waiting() -> None:
    """A worker that was spawned early has time to spare until its config comes."""
    with slow_imports(), contextlib.suppress(Exception):  # whatever needs a broken module reports it
        for module in _NEEDED_SOON:
            if not select.select([sys.stdin], [], [], 0)[0]:
                importlib.import_module(module)


def _is_suspended(supervisor: psutil.Process) -> bool:
    """Ctrl-Z does not reach a worker's own session, and would freeze its calls in flight if it did."""
    try:
        return supervisor.status() == psutil.STATUS_STOPPED
    except psutil.Error:
        return False  # it is gone, and the worker is about to end
