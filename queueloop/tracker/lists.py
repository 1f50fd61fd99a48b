"""Reading a batch's items a stretch at a time, so that no walk keeps Redis busy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from queueloop.core.results import Status
from queueloop.tracker.connection import RedisConnection
from queueloop.tracker.records import PENDING_SETS, ItemRecord
from queueloop.tracker.scripts import storable


class ListPosition(NamedTuple):
    """Where an item lay in a list. A walk can go on from there even when the item has left."""

    id: str
    score: str
    number: int = 0  # from 1, in the direction of the walk


@dataclass(frozen=True)
class ListSlice:
    items: list[tuple[ItemRecord, ListPosition]]
    last: ListPosition  # the last that was looked at


def holders_of(status: Status | None, cause: str | None = None) -> tuple[str, ...]:
    """The lists that together hold these items."""
    if cause is not None:
        return (f"failed:{storable(cause)}",) if status in (None, "failed") else ()
    return PENDING_SETS if status == "pending" else (status or "order",)


class Lists:
    def __init__(self, connection: RedisConnection) -> None:
        self._redis = connection

    def walk(
        self,
        batch: str,
        holder: str,
        *,
        count: int,
        after: ListPosition | None = None,
        backward: bool = False,
        hints: Sequence[str] = (),
    ) -> Iterator[ListSlice]:
        """With `hints`, lower-case ASCII, it leaves out items whose stored text lacks one of them."""
        while True:
            page = self._redis.run(
                "list_items",
                batch=batch,
                set=holder,
                count=count,
                backward=backward,
                hints=hints or None,
                after=after and after.id,
                score=after and after.score,
            )
            if "last" not in page:
                return
            after = ListPosition(*page["last"])
            yield ListSlice(
                [(ItemRecord(spot[0], item), ListPosition(*spot)) for spot, item in page["items"]], after
            )

    def first(
        self, batch: str, holder: str, *, after: ListPosition | None = None, backward: bool = False
    ) -> ItemRecord | None:
        stretch = next(self.walk(batch, holder, count=1, after=after, backward=backward), None)
        return stretch.items[0][0] if stretch else None

    def spot_of(self, batch: str, holder: str, item: str) -> ListPosition | None:
        score = self._redis.do(lambda client: client.zscore(f"ql:b:{batch}:{holder}", storable(item)))
        return None if score is None else ListPosition(item, repr(score))

    def size(self, batch: str, holder: str) -> int:
        return int(self._redis.do(lambda client: client.zcard(f"ql:b:{batch}:{holder}")))

    def causes(self, batch: str, most: int) -> dict[str, int]:
        """The commonest kinds of error among the failed items, with their counts."""
        found = self._redis.do(lambda client: client.zrevrange(f"ql:b:{batch}:causes", 0, most - 1, True))
        return {cause: int(count) for cause, count in found}
