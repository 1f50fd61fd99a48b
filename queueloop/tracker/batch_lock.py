"""The batch lock: one run at a time works on a batch, so that two do not share a ceiling or a digest."""

import contextlib
import secrets
import threading
import time
from collections.abc import Callable
from typing import Self

import structlog

from queueloop.errors import BatchStop
from queueloop.tracker.connection import RedisConnection

log = structlog.get_logger()


class BatchLock:
    """Once it is acquired, a thread renews it until the `with` block ends."""

    def __init__(self, connection: RedisConnection, batch: str, seconds: float) -> None:
        self.token = secrets.token_hex(8)
        self.poll_seconds = min(1, seconds / 8)  # seconds between renewals, or between tries
        self.lost = False
        self._redis = connection
        self._batch = batch
        self._seconds = seconds
        self._ended = threading.Event()
        self._renewal: threading.Thread | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        if self._renewal:
            self._renewal.join(2)
            if not self._renewal.is_alive():  # otherwise Redis is down, and the lock expires by itself
                with contextlib.suppress(BatchStop):
                    self._redis.run("unlock_batch", batch=self._batch, token=self.token)

    def try_acquire(self) -> bool:
        acquired = self._lock_or_renew()
        if acquired and not self._renewal:
            self._renewal = threading.Thread(target=self._keep_renewing, name="batch-lock", daemon=True)
            self._renewal.start()
        return acquired

    def acquire(self, while_waiting: Callable[[], None] = lambda: None) -> None:
        if not self.try_acquire():
            log.warning("waiting_for_another_run", batch=self._batch)
            while not self.try_acquire():
                while_waiting()
                time.sleep(self.poll_seconds / 4)

    def _lock_or_renew(self) -> bool:
        return bool(self._redis.run("lock_batch", batch=self._batch, token=self.token, seconds=self._seconds))

    def _keep_renewing(self) -> None:
        while not self._ended.wait(self.poll_seconds):
            with contextlib.suppress(BatchStop):  # nobody else can acquire it while Redis is down
                self.lost |= not self._lock_or_renew()
