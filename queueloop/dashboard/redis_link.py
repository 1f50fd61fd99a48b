"""The dashboard's Redis session, with a health check: requests fail fast in an outage, and recover after."""

import contextlib
import threading
import time
from dataclasses import replace
from typing import Self

import structlog

from queueloop.core.progress import OnProgress
from queueloop.errors import BatchStop, QueueloopError
from queueloop.export.webhook import sending_events
from queueloop.settings import Settings
from queueloop.tracker.session import Session, open_session

_RETRY_SECONDS = 0.2
_CHECK_EVERY_SECONDS = 0.5
# A check that takes this long counts as an outage, so that requests do not wait for the socket's timeout.
_HUNG_SECONDS = 3.0

log = structlog.get_logger()


class RedisLink:
    def __init__(self, settings: Settings, on_progress: OnProgress, *, notifies: bool) -> None:
        """With `notifies`, it sends webhook events: pausing a batch raises one even when no worker runs."""
        self._notifies = notifies
        self.settings = settings
        self._on_progress = on_progress
        self._stack = contextlib.ExitStack()
        self._session: Session | None = None
        self._error: QueueloopError | None = None
        self._check_started: float | None = None  # of the health check in progress
        self._closing = threading.Event()
        self._checker = threading.Thread(target=self._keep_checking, name="redis-health-check", daemon=True)

    def __enter__(self) -> Self:
        self._check()
        self._on_progress = lambda _: None
        is_outage = isinstance(self._error, BatchStop) and self._error.cause == "outage"
        if self._error and not is_outage:  # waiting does not fix a wrong URL or password
            self._stack.close()
            raise self._error
        self._checker.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._checker.join(1)
        self._stack.close()

    def session(self) -> Session:
        started, error = self._check_started, self._error
        if error or not self._session:
            raise BatchStop("outage", str(error))
        if started is not None and time.monotonic() - started > _HUNG_SECONDS:
            raise BatchStop("outage", "Redis cannot be reached: it does not answer.")
        return self._session

    def _keep_checking(self) -> None:
        while not self._closing.wait(_CHECK_EVERY_SECONDS):
            self._check()

    def _check(self) -> None:
        self._check_started = time.monotonic()
        try:
            self._session = self._session or self._open()
            self._session.connection.check_format()
        except QueueloopError as error:
            if not self._error:
                log.warning("redis_away", cause=str(error))
            self._error = error
        else:
            if self._error:
                log.info("redis_back")
            self._error = None
        finally:
            self._check_started = None

    def _open(self) -> Session:
        fail_fast = self.settings.model_copy(update={"redis_wait_seconds": _RETRY_SECONDS})
        session = self._stack.enter_context(open_session(fail_fast, self._on_progress))
        if self._notifies:
            self._stack.enter_context(sending_events(session))
        return replace(session, settings=self.settings)
