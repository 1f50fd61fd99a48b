"""Lists a batch's items, with filters, search and cursor pagination."""

import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal, get_args

from queueloop.api.item_search import Search, texts_in
from queueloop.core.results import Failure, OpenQuestion, Status
from queueloop.errors import NotFound, UsageError
from queueloop.tracker.item_lists import ItemLists, ListPosition, set_names_for
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

MAX_PAGE_SIZE = 500
SEARCH_SECONDS = 0.08
_PREVIEW_LENGTH = 200  # characters
_LAST_PAGE = "last"
_CURSOR_PATTERN = re.compile(
    r"([np])([0-2])_(-?\d{1,20}(?:\.\d{1,20})?(?:e\+\d\d)?)_([\w-]{1,100})", re.ASCII
)


Order = Literal["oldest", "newest"]


@dataclass(frozen=True)
class ItemLine:
    """An item in a list."""

    id: str
    source: str
    status: Status
    result: dict[str, Any] | None
    error: Failure | None
    question: str | None  # the first of `questions`
    questions: list[OpenQuestion]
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
    order: Order = "oldest"  # by end time for a final status, otherwise by input order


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
class _Cursor:
    set_index: int  # which of the filter's sorted sets
    position: ListPosition

    def encode(self, direction: str) -> str:
        return f"{direction}{self.set_index}_{self.position.score}_{self.position.id}"


class _FilterScan:
    """Scans a filter's sorted sets, one after the other. `back` reverses the filter's order."""

    def __init__(self, session: Session, batch: str, wanted: ItemFilter, *, back: bool = False) -> None:
        for name, allowed in (("status", (*get_args(Status), None)), ("order", get_args(Order))):
            if getattr(wanted, name) not in allowed:
                raise UsageError(f"{name}: give one of {', '.join(filter(None, allowed))}.")
        session.batches.state(batch)
        self.search = Search(wanted.search)
        self._batch, self._lists, self._back = batch, ItemLists(session.connection), back
        self._backward = (wanted.order == "newest") != back
        self._set_names = set_names_for(wanted.status, wanted.cause or None)
        self._indexes = range(len(self._set_names))[:: -1 if self._backward else 1]
        self._sizes = [self._lists.size(batch, set_name) for set_name in self._set_names]
        self.total = sum(self._sizes)

    def matches(self, after: _Cursor | None, count: int) -> Iterator[tuple[ItemRecord | None, _Cursor]]:
        """Yields each match. After each slice it yields None, with how far the scan has got."""
        if after and after.set_index not in self._indexes:
            raise UsageError("after: it belongs to another filter. Start from the first page.")
        for index in self._indexes[self._indexes.index(after.set_index) if after else 0 :]:
            for page in self._lists.slices(
                self._batch,
                self._set_names[index],
                count=count,
                after=after.position if after and after.set_index == index else None,
                backward=self._backward,
                hints=self.search.hints,
            ):
                for record, position in page.items:
                    if self.search.matches(record):
                        yield record, _Cursor(index, position)
                yield None, _Cursor(index, page.last)

    def rank_of(self, cursor: _Cursor) -> int:
        """The rank in the filter's order, from 1."""
        earlier = self._indexes[: self._indexes.index(cursor.set_index)]
        number = sum(self._sizes[index] for index in earlier) + cursor.position.number
        return max(1, min(self.total, self.total + 1 - number if self._back else number))

    def contains(self, item: str) -> bool:
        return any(self._lists.position_of(self._batch, set_name, item) for set_name in self._set_names)


def list_items(
    session: Session, batch: str, wanted: ItemFilter | None = None, after: str | None = None, limit: int = 50
) -> ItemPage:
    """`after` is the `next`, `previous` or `last` of an earlier page of the same filter."""
    if not 1 <= limit <= MAX_PAGE_SIZE:
        raise UsageError(f"limit: give a number from 1 to {MAX_PAGE_SIZE}.")
    wanted, (back, start) = wanted or ItemFilter(), _parse_cursor(after)
    scan = _FilterScan(session, batch, wanted, back=back)
    if scan.search.words:
        if back:
            raise UsageError("after: a search goes only forward. Start from the first page.")
        return _searched_page(session, batch, scan, start, limit)
    matches = scan.matches(start, limit)
    found = list(islice(((line_of(record), cursor) for record, cursor in matches if record), limit))
    if after and after != _LAST_PAGE and (not found or (back and len(found) < limit)):
        # Items have left the list since the cursor was made, so it points past one end.
        return list_items(session, batch, wanted, None if back else _LAST_PAGE, limit)
    if not found:
        return ItemPage([], 0, 0, None, None, None, cut_short=False)
    found = found[::-1] if back else found
    first, last = found[0][1], found[-1][1]
    has_more = scan.rank_of(last) < scan.total
    return ItemPage(
        items=[line for line, _ in found],
        total=scan.total,
        passed=scan.rank_of(last),
        next=last.encode("n") if has_more else None,
        previous=first.encode("p") if scan.rank_of(first) > 1 else None,
        last=_LAST_PAGE if has_more else None,
        cut_short=False,
    )


def all_items(session: Session, batch: str, wanted: ItemFilter) -> Iterator[ItemRecord]:
    """Every match, without the time limit of a page."""
    matches = _FilterScan(session, batch, wanted).matches(None, MAX_PAGE_SIZE)
    return (record for record, _ in matches if record)


def item_by_id(session: Session, batch: str, item: str) -> ItemRecord:
    """By its id, or else by the one that it was given."""
    session.batches.state(batch)
    found = session.batches.item_by_either_id(batch, item)
    return found or items_by_id(session, batch, [item])[0]


def items_by_id(session: Session, batch: str, items: Iterable[str]) -> list[ItemRecord]:
    session.batches.state(batch)
    records = []
    for item in dict.fromkeys(items):
        if not (record := session.batches.item(batch, item)):
            raise NotFound(f"The batch {batch} has no item with the id {item[:100]!r}.")
        records.append(record)
    return records


def next_to_review(session: Session, batch: str, after: str | None = None) -> str | None:
    """The next item in review after `after`, wrapping round to the oldest. Never `after` itself."""
    session.batches.state(batch)
    lists = ItemLists(session.connection)
    position = lists.position_of(batch, "needs_review", after) if after else None
    following = position and lists.first(batch, "needs_review", after=position)
    record = following or lists.first(batch, "needs_review")
    return record.id if record and record.id != after else None


def line_of(record: ItemRecord) -> ItemLine:
    row = record.to_row()
    values = (text[:_PREVIEW_LENGTH] for text in islice(filter(None, texts_in(row.input)), 20))
    return ItemLine(
        id=row.id,
        source=row.source,
        status=row.status,
        result=row.result,
        error=row.error,
        question=row.question,
        questions=row.questions,
        preview=" · ".join(values)[:_PREVIEW_LENGTH] or None,
        attempts=row.attempts,
        steps=row.steps,
        cost=row.cost,
        seconds=float(record.fields.get("seconds", 0)),
        ended=row.ended,
        parent=row.parent,
        job=row.job,
    )


def _searched_page(
    session: Session, batch: str, scan: _FilterScan, start: _Cursor | None, limit: int
) -> ItemPage:
    deadline, lines = time.monotonic() + SEARCH_SECONDS, []
    # Look up an exact id directly, since the scan might time out before reaching it.
    word, *others = scan.search.words
    by_id = None if others else session.batches.item(batch, word)
    if by_id and not start and scan.contains(by_id.id) and limit > 1:
        lines.append(line_of(by_id))
    for record, cursor in scan.matches(start, 100):
        if record and not (by_id and record.id == by_id.id and limit > 1):
            lines.append(line_of(record))
        is_full, passed = len(lines) == limit, scan.rank_of(cursor)
        if is_full or (time.monotonic() >= deadline and passed < scan.total):
            following = cursor.encode("n") if passed < scan.total else None
            return ItemPage(lines, scan.total, passed, following, None, None, cut_short=not is_full)
    return ItemPage(lines, scan.total, scan.total, None, None, None, cut_short=False)


def _parse_cursor(after: str | None) -> tuple[bool, _Cursor | None]:
    """Returns whether to page backwards, and from where."""
    if not after or after == _LAST_PAGE:
        return bool(after), None
    if not (parts := _CURSOR_PATTERN.fullmatch(after)):
        raise UsageError("after: give the `next`, `previous` or `last` of a page.")
    return parts[1] == "p", _Cursor(int(parts[2]), ListPosition(parts[4], parts[3]))
