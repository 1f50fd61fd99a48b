"""`Session`: an open connection to the tracker. Opening one starts the embedded Redis if it is needed."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import structlog

from queueloop.core.progress import OnProgress
from queueloop.errors import BatchStop, UsageError, is_disk_full
from queueloop.runtime.blobs import Blobs
from queueloop.runtime.disk import disk_full
from queueloop.runtime.embedded_redis.server import disk_full_error_if_any, shared_redis, why_redis_is_down
from queueloop.settings import Settings
from queueloop.tracker.batch_lock import BatchLock
from queueloop.tracker.batches import Batches
from queueloop.tracker.connection import RedisConnection
from queueloop.tracker.fleet import Fleet
from queueloop.tracker.schedules import Schedules
from queueloop.tracker.snapshot import refuse_half_restored

_CONNECT_SECONDS = 3.0
_STORAGE_LOCK_SECONDS = 8.0


@dataclass(frozen=True)
class Session:
    settings: Settings
    connection: RedisConnection
    batches: Batches
    fleet: Fleet
    actor: str | None = None  # who the change log names; None is the user of this process

    def acting_as(self, actor: str) -> "Session":
        return replace(self, actor=actor)

    @property
    def own_home(self) -> Path | None:
        """The home folder if it holds the embedded Redis. None with `redis_url`, which many homes share."""
        return None if self.settings.redis_url else self.settings.home.resolve()

    @property
    def schedules(self) -> Schedules:
        return Schedules(self.connection)

    def blobs(self, batch: str) -> Blobs:
        return Blobs(self.settings.blob_location, batch)

    def with_outage_reason(self, stop: BatchStop) -> BatchStop:
        """Adds the reason to an outage. For the embedded Redis it is read from the server's log."""
        if stop.cause != "outage":
            return stop
        if self.settings.redis_url:
            hint = "Its log says why; a Redis whose disk is full exits."
            return BatchStop(stop.cause, f"{stop.message.rstrip('.')}. {hint}", stop.retry_in)
        why = why_redis_is_down(self.settings.home)
        return why if isinstance(why, BatchStop) else BatchStop("storage", str(why))


@contextlib.contextmanager
def open_session(
    settings: Settings,
    on_progress: OnProgress = lambda _: None,
    *,
    waits: bool = False,
    restores: bool = False,
    repairs: bool = False,
) -> Iterator[Session]:
    """`waits` retries a Redis that is not up yet. `repairs` repairs its files however much is lost."""
    with contextlib.ExitStack() as stack:
        url = settings.redis_url or stack.enter_context(_embedded_redis(settings, on_progress, repairs))
        retry_seconds = settings.redis_wait_seconds
        connection = RedisConnection(
            url,
            retry_seconds=retry_seconds if waits else min(retry_seconds, _CONNECT_SECONDS),
            lasting_failure=lambda: None if settings.redis_url else disk_full_error_if_any(settings.home),
        )
        stack.callback(connection.close)
        if settings.redis_url:
            connection.check_server()
        connection.check_format()
        if not restores:
            refuse_half_restored(connection)
        connection.retry_seconds = retry_seconds
        yield Session(settings, connection, Batches(connection), Fleet(connection, settings.lease_seconds))


@contextlib.contextmanager
def storage_lock(session: Session, *, waits: bool = True) -> Iterator[bool]:
    """Lets one backup, restore, delete or retention pass run at a time. Yields whether it was acquired."""
    with BatchLock(session.connection, ":storage", _STORAGE_LOCK_SECONDS) as lock:  # no batch has such a name
        if not (acquired := lock.try_acquire()) and waits:
            structlog.get_logger().info("waiting", reason="A backup, restore or delete is under way.")
            while not (acquired := lock.try_acquire()):
                time.sleep(0.1)
        yield acquired


def _embedded_redis(
    settings: Settings, on_progress: OnProgress, repairs: bool
) -> contextlib.AbstractContextManager[str]:
    from queueloop.runtime.downloads import default_cache

    try:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        message = f"QUEUELOOP_HOME: cannot use {settings.home}: {error.strerror}."
        raise (disk_full(settings.home) if is_disk_full(error) else UsageError(message)) from error
    return shared_redis(settings.home, default_cache(), on_progress, force_repair=repairs)
