"""The queue of the webhook's `item.ended` events. See item_events.lua."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from queueloop.tracker.connection import RedisConnection
from queueloop.tracker.records import ItemRecord

HOLD_SECONDS = 6  # for which an event stays with a sender that has died


@dataclass(frozen=True)
class ItemEvent:
    batch: str
    item: ItemRecord  # its state and outcome at that ending, and its names

    @property
    def time(self) -> float:
        return float(self.item.fields["time"])

    @property
    def id(self) -> str:
        return hashlib.sha256(f"{self.batch}:{self.item.id}:{self.time}".encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Sent:
    event: ItemEvent
    longest_wait: float | None = None  # until its next try; None if it was delivered


class ItemEvents:
    """Of one batch, or of all. None are queued unless someone has listened in the last week."""

    def __init__(self, connection: RedisConnection, batch: str | None, backoff_seconds: float) -> None:
        self._redis = connection
        self._batch = batch
        self._backoff = backoff_seconds

    def take(
        self, count: int, *, sent: Iterable[Sent] = (), held: Iterable[ItemEvent] = (), hurry: bool = False
    ) -> tuple[list[ItemEvent], int]:
        """Up to `count` events that are due, and how many items have an event that is not delivered.

        `held` ones stay with the caller. `hurry` makes those due that wait after a failure.
        """
        found = self._redis.run(
            "take_item_events",
            batch=self._batch,
            count=count,
            hold=HOLD_SECONDS,
            backoff=self._backoff,
            hurry=hurry,
            held=[_name_of(event) for event in held],
            sent=[_name_of(one.event) | {"longest_wait": one.longest_wait or False} for one in sent],
        )
        events = [ItemEvent(one["batch"], ItemRecord(one["item"], one["fields"])) for one in found["events"]]
        return events, found["left"]


def _name_of(event: ItemEvent) -> dict[str, Any]:
    return {"batch": event.batch, "item": event.item.id, "time": event.item.fields["time"]}
