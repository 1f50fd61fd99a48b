"""The dashboard's link to Redis. While Redis is away it refuses at once, and it comes back by itself."""

import contextlib
import threading
import time
from dataclasses import replace
from typing import Self

import structlog

from queueloop.core.progress import OnProgress
from queueloop.errors import BatchStop, QueueloopError
from queueloop.export.webhook import notifying
from queueloop.settings import Settings
from queueloop.tracker.session import Session, open_session

_PATIENCE_SECONDS = 0.2
_PULSE_SECONDS = 0.5
# A Redis that hangs would keep each request for the socket's whole time-out.
_SILENT_SECONDS = 3.0

log = structlog.get_logger()


class RedisLink:
    def __init__(self, settings: Settings, on_progress: OnProgress, *, notifies: bool) -> None:
        """With `notifies`, it sends the webhook's events: a pause may cause one with no worker there."""
        self._notifies = notifies
        self.settings = settings
        self._on_progress = on_progress
        self._stack = contextlib.ExitStack()
        self._session: Session | None = None
        self._trouble: QueueloopError | None = None
        self._asked: float | None = None  # when the pulse that is under way began
        self._closing = threading.Event()
        self._pulse = threading.Thread(target=self._keep_asking, name="redis-pulse", daemon=True)

    def __enter__(self) -> Self:
        self._ask()
        self._on_progress = lambda _: None
        is_outage = isinstance(self._trouble, BatchStop) and self._trouble.cause == "outage"
        if self._trouble and not is_outage:  # waiting does not mend a wrong URL or password
            self._stack.close()
            raise self._trouble
        self._pulse.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._pulse.join(1)
        self._stack.close()

    def session(self) -> Session:
        asked, trouble = self._asked, self._trouble
        if trouble or not self._session:
            raise BatchStop("outage", str(trouble))
        if asked is not None and time.monotonic() - asked > _SILENT_SECONDS:
            raise BatchStop("outage", "Redis cannot be reached: it does not answer.")
        return self._session

    def _keep_asking(self) -> None:
        while not self._closing.wait(_PULSE_SECONDS):
            self._ask()

    def _ask(self) -> None:
        self._asked = time.monotonic()
        try:
            self._session = self._session or self._open()
            self._session.connection.check_format()
        except QueueloopError as error:
            if not self._trouble:
                log.warning("redis_away", cause=str(error))
            self._trouble = error
        else:
            if self._trouble:
                log.info("redis_back")
            self._trouble = None
        finally:
            self._asked = None

    def _open(self) -> Session:
        impatient = self.settings.model_copy(update={"redis_wait_seconds": _PATIENCE_SECONDS})
        session = self._stack.enter_context(open_session(impatient, self._on_progress))
        if self._notifies:
            self._stack.enter_context(notifying(session))
        return replace(session, settings=self.settings)
