"""A job's memory as a person reads and edits it. An item's own use of it is in leases.py."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from queueloop.tracker.connection import RedisConnection
from queueloop.tracker.records import ItemRecord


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

    def rewrite(self, key: str, change: Callable[[Any], Any]) -> None:
        _rewrite_field(self._redis, self._key, key, change)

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


def lessons_of(record: ItemRecord) -> dict[tuple[str, str], str]:
    """The memory and key of each entry that the item's answers have changed, and the field that says how."""
    fields = (name for name in record.fields if name.startswith("taught:"))
    return {tuple(json.loads(name.removeprefix("taught:"))): name for name in fields}


def rewrite_lesson(
    connection: RedisConnection, batch: str, item: str, field: str, change: Callable[[Any], Any]
) -> None:
    """Changes the item's copies of an entry, from before and after its answers."""

    def changed(write: dict[str, Any]) -> dict[str, Any]:
        copies = (name for name in ("old", "new") if write.get(name))
        return write | {name: json.dumps(change(json.loads(write[name]))) for name in copies}

    _rewrite_field(connection, f"ql:b:{batch}:item:{item}", field, changed)


def _rewrite_field(connection: RedisConnection, key: str, field: str, change: Callable[[Any], Any]) -> None:
    swap = (
        "if redis.call('HGET', KEYS[1], ARGV[1]) == ARGV[2] then "
        "redis.call('HSET', KEYS[1], ARGV[1], ARGV[3]) end"
    )
    while stored := connection.do(lambda client: client.hget(key, field)):
        if (new := change(json.loads(stored))) == json.loads(stored):
            return
        connection.do(lambda client: client.eval(swap, 1, key, field, stored, json.dumps(new)))


def has_kept_entries(connection: RedisConnection) -> bool:
    """Whether a person has set an entry of any job's memory."""
    return bool(connection.do(lambda client: client.exists("ql:memory_kept")))
