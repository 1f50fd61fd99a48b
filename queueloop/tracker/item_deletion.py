"""Deleting single items from Redis, and the tombstones by which a scan knows their inputs again."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any

from queueloop.tracker.connection import RedisConnection
from queueloop.tracker.scripts import storable

_PAGE_SIZE = 1000


@dataclass
class Removal:
    """One family of delete_items.lua."""

    ids: list[str]
    tombstones: dict[str, str] = field(default_factory=dict)
    blobs: list[str] = field(default_factory=list)
    adopted: list[dict[str, str]] = field(default_factory=list)


def remove_items(
    connection: RedisConnection, batch: str, removals: Sequence[Removal], due: float | None
) -> list[bool]:
    connection.stamp_format()
    return list(connection.run("delete_items", batch=batch, families=[*map(asdict, removals)], due=due))


class Tombstones:
    def __init__(self, connection: RedisConnection, batch: str) -> None:
        self._redis = connection
        self._key = f"ql:b:{batch}:tombstones"

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        """Each name with its value. One may come twice."""
        cursor = None
        while cursor != 0:
            cursor, page = self._page(cursor or 0)
            yield from ((name, json.loads(text)) for name, text in page.items())

    def has(self, name: str) -> bool:
        return bool(self._redis.do(lambda client: client.hexists(self._key, storable(name))))

    def drop(self, names: Collection[str]) -> None:
        remaining = iter(names)
        while page := list(islice(remaining, _PAGE_SIZE)):
            self._redis.do(lambda client: client.hdel(self._key, *page))

    def _page(self, cursor: int) -> Any:
        return self._redis.do(lambda client: client.hscan(self._key, cursor, count=_PAGE_SIZE))
