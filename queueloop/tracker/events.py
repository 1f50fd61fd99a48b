"""The endings and pauses that wait for a webhook."""

import json
from dataclasses import dataclass, field
from typing import Literal

from queueloop.core.results import Summary
from queueloop.tracker.connection import RedisConnection
from queueloop.tracker.records import summary_in


@dataclass(frozen=True)
class Event:
    id: str
    kind: Literal["ended", "paused"]
    time: float
    summary: Summary  # at that time
    stored: str = field(repr=False)


class Events:
    """Those of one batch, or of all. They are queued only for a day after someone has listened."""

    def __init__(self, connection: RedisConnection, batch: str | None) -> None:
        self._redis = connection
        self._batch = batch

    def listen(self) -> None:
        self._redis.run("take_event", batch=self._batch)

    def take(self, seconds: float, *, endings: bool = True) -> Event | None:
        """Nobody else gets it for `seconds`. Then it is due again, unless it was removed."""
        stored = self._redis.run("take_event", batch=self._batch, seconds=seconds, endings=endings)
        if stored is None:
            return None
        event = json.loads(stored)
        found = event["summary"]
        return Event(event["id"], event["kind"], found["now"], summary_in(event["batch"], found), stored)

    def remove(self, event: Event) -> None:
        self._redis.do(lambda client: client.zrem("ql:events", event.stored))

    def leave(self) -> None:
        """A listener to all batches is expected back, so what happens while it restarts is kept for it."""
        if self._batch:
            self._redis.do(lambda client: client.hdel("ql:listeners", self._batch))
