"""An open connection to the tracker, with queueloop's own Redis running for as long as it is needed."""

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
from queueloop.runtime.embedded_redis.server import lack_of_space, shared_redis, why_redis_is_down
from queueloop.settings import Settings
from queueloop.tracker.batch_lock import BatchLock
from queueloop.tracker.batches import Batches
from queueloop.tracker.connection import RedisConnection
from queueloop.tracker.fleet import Fleet
from queueloop.tracker.schedules import Schedules
from queueloop.tracker.snapshot import refuse_half_restored

_FIRST_CONTACT_SECONDS = 3.0
_STORAGE_TURN_SECONDS = 8.0


@dataclass(frozen=True)
class Session:
    settings: Settings
    connection: RedisConnection
    batches: Batches
    fleet: Fleet
    actor: str | None = None  # for the log of changes; None is the user of this process

    def acting_as(self, actor: str) -> "Session":
        return replace(self, actor=actor)

    @property
    def own_home(self) -> Path | None:
        """The home that holds the batches. A Redis of the user's is shared by many, and moves with none."""
        return None if self.settings.redis_url else self.settings.home.resolve()

    @property
    def schedules(self) -> Schedules:
        return Schedules(self.connection)

    def blobs(self, batch: str) -> Blobs:
        return Blobs(self.settings.blob_location, batch)

    def cause_of(self, stop: BatchStop) -> BatchStop:
        """When queueloop's own Redis is away, its log says why."""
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
    """`waits` is for commands that may be started before their Redis is. `repairs` accepts any loss."""
    with contextlib.ExitStack() as stack:
        url = settings.redis_url or stack.enter_context(_own_redis(settings, on_progress, repairs))
        patience = settings.redis_wait_seconds
        connection = RedisConnection(
            url,
            patience=patience if waits else min(patience, _FIRST_CONTACT_SECONDS),
            why_away=lambda: None if settings.redis_url else lack_of_space(settings.home),
        )
        stack.callback(connection.close)
        if settings.redis_url:
            connection.check_server()
        connection.check_format()
        if not restores:
            refuse_half_restored(connection)
        connection.patience = patience
        yield Session(settings, connection, Batches(connection), Fleet(connection, settings.lease_seconds))


@contextlib.contextmanager
def storage_lock(session: Session, *, waits: bool = True) -> Iterator[bool]:
    """Backup, restore, delete and retention go one at a time. Yields whether it is this one's turn."""
    with BatchLock(session.connection, ":storage", _STORAGE_TURN_SECONDS) as turn:  # no batch has such a name
        if not (has_turn := turn.take()) and waits:
            structlog.get_logger().info("waiting", reason="A backup, restore or delete is under way.")
            while not (has_turn := turn.take()):
                time.sleep(0.1)
        yield has_turn


def _own_redis(
    settings: Settings, on_progress: OnProgress, repairs: bool
) -> contextlib.AbstractContextManager[str]:
    from queueloop.runtime.downloads import default_cache

    try:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        message = f"QUEUELOOP_HOME: cannot use {settings.home}: {error.strerror}."
        raise (disk_full(settings.home) if is_disk_full(error) else UsageError(message)) from error
    return shared_redis(settings.home, default_cache(), on_progress, repairs_at_any_loss=repairs)
