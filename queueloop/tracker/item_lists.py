"""Pages through a batch's sorted sets of items, in slices small enough not to block Redis."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from queueloop.core.results import Status
from queueloop.tracker.connection import RedisConnection
from queueloop.tracker.records import PENDING_SETS, ItemRecord
from queueloop.tracker.scripts import storable


class ListPosition(NamedTuple):
    """An item's position in a sorted set. Paging can continue from it after the item has left the set."""

    id: str
    score: str
    number: int = 0  # the rank from 1, in the direction of paging


@dataclass(frozen=True)
class ListSlice:
    items: list[tuple[ItemRecord, ListPosition]]
    last: ListPosition  # of the last item scanned, whether or not it matched


def set_names_for(status: Status | None, cause: str | None = None) -> tuple[str, ...]:
    """The sorted sets that together hold the items of this status and cause."""
    if cause is not None:
        return (f"failed:{storable(cause)}",) if status in (None, "failed") else ()
    return PENDING_SETS if status == "pending" else (status or "order",)


class ItemLists:
    def __init__(self, connection: RedisConnection) -> None:
        self._redis = connection

    def slices(
        self,
        batch: str,
        set_name: str,
        *,
        count: int,
        after: ListPosition | None = None,
        backward: bool = False,
        hints: Sequence[str] = (),
    ) -> Iterator[ListSlice]:
        """`hints` are lower-case ASCII strings. An item whose stored text lacks one is skipped."""
        while True:
            page = self._redis.run(
                "list_items",
                batch=batch,
                set=set_name,
                count=count,
                backward=backward,
                hints=hints or None,
                after=after and after.id,
                score=after and after.score,
            )
            if "last" not in page:
                return
            after = ListPosition(*page["last"])
            items = [(ItemRecord(at[0], fields), ListPosition(*at)) for at, fields in page["items"]]
            yield ListSlice(items, after)

    def first(
        self, batch: str, set_name: str, *, after: ListPosition | None = None, backward: bool = False
    ) -> ItemRecord | None:
        page = next(self.slices(batch, set_name, count=1, after=after, backward=backward), None)
        return page.items[0][0] if page else None

    def position_of(self, batch: str, set_name: str, item: str) -> ListPosition | None:
        score = self._redis.do(lambda client: client.zscore(f"ql:b:{batch}:{set_name}", storable(item)))
        return None if score is None else ListPosition(item, repr(score))

    def size(self, batch: str, set_name: str) -> int:
        return int(self._redis.do(lambda client: client.zcard(f"ql:b:{batch}:{set_name}")))

    def causes(self, batch: str, limit: int) -> dict[str, int]:
        """The commonest kinds of error among the failed items, with their counts."""
        found = self._redis.do(lambda client: client.zrevrange(f"ql:b:{batch}:causes", 0, limit - 1, True))
        return {cause: int(count) for cause, count in found}
