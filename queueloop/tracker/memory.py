"""A job's memory as a person reads and edits it. An item's own use of it is in leases.py."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from queueloop.tracker.connection import RedisConnection


def claim_key(memory: str, slot: str, key: str) -> str:
    return json.dumps([memory, slot, key], separators=(",", ":"))


class JobMemory:
    def __init__(self, connection: RedisConnection, name: str) -> None:
        self._redis = connection
        self._name = name
        self._key = f"ql:memory:{name}"

    def get(self, key: str) -> Any:
        return json.loads(self._redis.do(lambda client: client.hget(self._key, key)) or "null")

    def entries(self) -> dict[str, Any]:
        stored = self._redis.do(lambda client: dict(client.hscan_iter(self._key, count=1000)))
        return {key: json.loads(value) for key, value in stored.items()}

    def edit(self, values: Mapping[str, Any], release: Iterable[tuple[str, str]] = ()) -> None:
        """Atomic. None deletes an entry, and any other value outlasts every batch.

        `release` gives up claims, each named by its slot and key.
        """
        self._redis.stamp_format()
        self._redis.run(
            "edit_memory",
            memory=self._name,
            set={key: json.dumps(value) for key, value in values.items() if value is not None},
            delete=[key for key, value in values.items() if value is None],
            release=[claim_key(self._name, slot, key) for slot, key in release],
        )


def forget_answers(connection: RedisConnection, batch: str, item: str) -> float | None:
    """Undoes what the item's answers have put in its job's memory. Returns since when that was there."""
    since: float | None = connection.run("forget_answers", batch=batch, item=item)
    return since


def has_kept_entries(connection: RedisConnection) -> bool:
    """Whether a person has set an entry of any job's memory."""
    return bool(connection.do(lambda client: client.exists("ql:memory_kept")))
