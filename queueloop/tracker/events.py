"""The queue of webhook events: a batch has ended or paused."""

import json
from dataclasses import dataclass, field
from typing import Literal

from queueloop.core.results import Summary
from queueloop.tracker.connection import RedisConnection
from queueloop.tracker.records import parse_summary


@dataclass(frozen=True)
class Event:
    id: str
    kind: Literal["ended", "paused"]
    time: float
    summary: Summary  # at that time
    stored: str = field(repr=False)


class Events:
    """The events of one batch, or of all. None are queued unless someone listened in the last day."""

    def __init__(self, connection: RedisConnection, batch: str | None) -> None:
        self._redis = connection
        self._batch = batch

    def listen(self) -> None:
        self._redis.run("take_event", batch=self._batch)

    def take(self, seconds: float, *, endings: bool = True) -> Event | None:
        """Hides the next due event from others for `seconds`. Unless removed, it is then due again."""
        stored = self._redis.run("take_event", batch=self._batch, seconds=seconds, endings=endings)
        if stored is None:
            return None
        event = json.loads(stored)
        found = event["summary"]
        return Event(event["id"], event["kind"], found["now"], parse_summary(event["batch"], found), stored)

    def remove(self, event: Event) -> None:
        self._redis.do(lambda client: client.zrem("ql:events", event.stored))

    def stop_listening(self) -> None:
        """A listener to all batches stays registered, so that it misses no event while it restarts."""
        if self._batch:
            self._redis.do(lambda client: client.hdel("ql:listeners", self._batch))
