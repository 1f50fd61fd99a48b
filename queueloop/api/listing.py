"""A batch's items by a filter, a page at a time."""

import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal, get_args

from queueloop.api.item_search import Search, texts_in
from queueloop.core.results import Failure, Status
from queueloop.errors import NotFound, UsageError
from queueloop.tracker.lists import ListPosition, Lists, holders_of
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

MOST_LINES = 500
BUDGET_SECONDS = 0.08
_PREVIEW = 200  # characters
_LAST_PAGE = "last"
_CURSOR = re.compile(r"([np])([0-2])_(\d{1,20}(?:\.\d{1,20})?(?:e\+\d\d)?)_([\w-]{1,100})", re.ASCII)


Order = Literal["oldest", "newest"]


@dataclass(frozen=True)
class ItemLine:
    """An item in a list."""

    id: str
    source: str
    status: Status
    result: dict[str, Any] | None
    error: Failure | None
    question: str | None
    preview: str | None  # the start of a table row's values
    attempts: int
    steps: int
    cost: float | None
    seconds: float
    ended: float | None
    parent: str | None
    job: str | None


@dataclass(frozen=True)
class ItemFilter:
    status: Status | None = None
    cause: str | None = None  # a kind of error, which implies the status failed
    search: str = ""  # words that must all occur in the id, source, row, result, error or question
    order: Order = "oldest"  # by the time of ending for a status that is an ending, else as in the input


@dataclass(frozen=True)
class ItemPage:
    """`next`, `previous` and `last` are values for `after`, or None where there is no such page."""

    items: list[ItemLine]
    total: int  # items of the status and cause, whatever the search
    passed: int  # how many of them lie before `next`: the number of the page's last item, or those searched
    next: str | None
    previous: str | None
    last: str | None
    cut_short: bool  # the search ran out of time before the page was full, and goes on at `next`


@dataclass(frozen=True)
class _Place:
    holder: int  # which of the filter's lists
    spot: ListPosition

    def cursor(self, direction: str) -> str:
        return f"{direction}{self.holder}_{self.spot.score}_{self.spot.id}"


class _Walk:
    """Over the lists of a filter, one after the other. `back` goes against the filter's order."""

    def __init__(self, session: Session, batch: str, wanted: ItemFilter, *, back: bool = False) -> None:
        for name, allowed in (("status", (*get_args(Status), None)), ("order", get_args(Order))):
            if getattr(wanted, name) not in allowed:
                raise UsageError(f"{name}: give one of {', '.join(filter(None, allowed))}.")
        session.batches.state(batch)
        self.search = Search(wanted.search)
        self._batch, self._lists, self._back = batch, Lists(session.connection), back
        self._backward = (wanted.order == "newest") != back
        self._holders = holders_of(wanted.status, wanted.cause or None)
        self._indexes = range(len(self._holders))[:: -1 if self._backward else 1]
        self._sizes = [self._lists.size(batch, holder) for holder in self._holders]
        self.total = sum(self._sizes)

    def steps(self, after: _Place | None, count: int) -> Iterator[tuple[ItemRecord | None, _Place]]:
        """Each match, and between them, without an item, how far the walk has looked."""
        if after and after.holder not in self._indexes:
            raise UsageError("after: it belongs to another filter. Start from the first page.")
        for index in self._indexes[self._indexes.index(after.holder) if after else 0 :]:
            for stretch in self._lists.walk(
                self._batch,
                self._holders[index],
                count=count,
                after=after.spot if after and after.holder == index else None,
                backward=self._backward,
                hints=self.search.hints,
            ):
                for record, spot in stretch.items:
                    if self.search.matches(record):
                        yield record, _Place(index, spot)
                yield None, _Place(index, stretch.last)

    def number_of(self, place: _Place) -> int:
        """In the filter's order, from 1."""
        earlier = self._indexes[: self._indexes.index(place.holder)]
        number = sum(self._sizes[index] for index in earlier) + place.spot.number
        return max(1, min(self.total, self.total + 1 - number if self._back else number))

    def holds(self, item: str) -> bool:
        return any(self._lists.spot_of(self._batch, holder, item) for holder in self._holders)


def list_items(
    session: Session, batch: str, wanted: ItemFilter | None = None, after: str | None = None, limit: int = 50
) -> ItemPage:
    """`after` is the `next`, `previous` or `last` of an earlier page of the same filter."""
    if not 1 <= limit <= MOST_LINES:
        raise UsageError(f"limit: give a number from 1 to {MOST_LINES}.")
    wanted, (back, start) = wanted or ItemFilter(), _read_cursor(after)
    walk = _Walk(session, batch, wanted, back=back)
    if walk.search.words:
        if back:
            raise UsageError("after: a search goes only forward. Start from the first page.")
        return _searched_page(session, batch, walk, start, limit)
    steps = walk.steps(start, limit)
    found = list(islice(((line_of(record), place) for record, place in steps if record), limit))
    if after and after != _LAST_PAGE and (not found or (back and len(found) < limit)):
        # Items have left since the link was made, so it leads past one end.
        return list_items(session, batch, wanted, None if back else _LAST_PAGE, limit)
    if not found:
        return ItemPage([], 0, 0, None, None, None, cut_short=False)
    found = found[::-1] if back else found
    first, last = found[0][1], found[-1][1]
    has_more = walk.number_of(last) < walk.total
    return ItemPage(
        items=[line for line, _ in found],
        total=walk.total,
        passed=walk.number_of(last),
        next=last.cursor("n") if has_more else None,
        previous=first.cursor("p") if walk.number_of(first) > 1 else None,
        last=_LAST_PAGE if has_more else None,
        cut_short=False,
    )


def all_items(session: Session, batch: str, wanted: ItemFilter) -> Iterator[ItemRecord]:
    """Every match, however long that takes."""
    return (record for record, _ in _Walk(session, batch, wanted).steps(None, MOST_LINES) if record)


def item_by_id(session: Session, batch: str, item: str) -> ItemRecord:
    return items_by_id(session, batch, [item])[0]


def items_by_id(session: Session, batch: str, items: Iterable[str]) -> list[ItemRecord]:
    session.batches.state(batch)
    records = []
    for item in dict.fromkeys(items):
        if not (record := session.batches.item(batch, item)):
            raise NotFound(f"The batch {batch} has no item with the id {item[:100]!r}.")
        records.append(record)
    return records


def next_to_review(session: Session, batch: str, after: str | None = None) -> str | None:
    """The item that has waited longest, or the one that follows `after`, which is never `after` itself."""
    session.batches.state(batch)
    lists = Lists(session.connection)
    spot = lists.spot_of(batch, "needs_review", after) if after else None
    record = (spot and lists.first(batch, "needs_review", after=spot)) or lists.first(batch, "needs_review")
    return record.id if record and record.id != after else None


def line_of(record: ItemRecord) -> ItemLine:
    row = record.to_row()
    values = (text[:_PREVIEW] for text in islice(filter(None, texts_in(row.input)), 20))
    return ItemLine(
        id=row.id,
        source=row.source,
        status=row.status,
        result=row.result,
        error=row.error,
        question=row.question,
        preview=" · ".join(values)[:_PREVIEW] or None,
        attempts=row.attempts,
        steps=row.steps,
        cost=row.cost,
        seconds=float(record.fields.get("seconds", 0)),
        ended=row.ended,
        parent=row.parent,
        job=row.job,
    )


def _searched_page(session: Session, batch: str, walk: _Walk, start: _Place | None, limit: int) -> ItemPage:
    deadline, lines = time.monotonic() + BUDGET_SECONDS, []
    # An id is found at once, wherever it lies.
    word, *others = walk.search.words
    named = None if others else session.batches.item(batch, word)
    if named and not start and walk.holds(named.id) and limit > 1:
        lines.append(line_of(named))
    for record, place in walk.steps(start, 100):
        if record and not (named and record.id == named.id and limit > 1):
            lines.append(line_of(record))
        is_full, passed = len(lines) == limit, walk.number_of(place)
        if is_full or (time.monotonic() >= deadline and passed < walk.total):
            following = place.cursor("n") if passed < walk.total else None
            return ItemPage(lines, walk.total, passed, following, None, None, cut_short=not is_full)
    return ItemPage(lines, walk.total, walk.total, None, None, None, cut_short=False)


def _read_cursor(after: str | None) -> tuple[bool, _Place | None]:
    """Whether it leads back, and from where."""
    if not after or after == _LAST_PAGE:
        return bool(after), None
    if not (parts := _CURSOR.fullmatch(after)):
        raise UsageError("after: give the `next`, `previous` or `last` of a page.")
    return parts[1] == "p", _Place(int(parts[2]), ListPosition(parts[4], parts[3]))
