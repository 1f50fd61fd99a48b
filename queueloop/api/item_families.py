"""What goes when an item is deleted: its earlier versions, and all that came out of them."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from queueloop.api.memories import jobs_of
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

Cell = tuple[int, str, str]  # its origin, column and value


@dataclass
class Family:
    members: list[ItemRecord]  # the top item first
    adopted: list[dict[str, str]] = field(default_factory=list)  # children that stay, under another parent


class Families:
    def __init__(self, session: Session, batch: str) -> None:
        self._batches, self._batch = session.batches, batch
        self._children: dict[str, list[str]] = defaultdict(list)
        # Not every parent lists its children, so it takes a pass over the batch.
        if any(spec.children or spec.job.split for spec in jobs_of(session, batch)):
            for name in ("order", "superseded"):
                for record in session.batches.items(batch, name):
                    if record.is_child:
                        self._children[record.fields["parent"]].append(record.id)

    def of(self, top: ItemRecord, doomed: Collection[str] | None = None) -> Family:
        """Given all the top items that go, a child is left to another parent that stays."""
        family = Family([top])
        for parent in family.members:
            for child in self._records(self._children.get(parent.id, ())):
                others = () if doomed is None else {*(child.json("parents") or ())} - {*doomed, parent.id}
                if heir := next(self._records(sorted(others)), None):
                    source = heir.source + "/" + child.source.removeprefix(parent.source + "/")
                    family.adopted.append({"id": child.id, "parent": heir.id, "source": source})
                else:
                    family.members.append(child)
        return family

    def _records(self, ids: Iterable[str]) -> Iterator[ItemRecord]:
        return filter(None, (self._batches.item(self._batch, item) for item in ids))


def earlier_versions(session: Session, batch: str, records: Sequence[ItemRecord]) -> list[ItemRecord]:
    """The superseded items that have the id, the file or the line of one of these, or a cell of its alone."""
    names = {_name_of(record) for record in records}
    followed = {item for record in records for item in record.json("follows") or ()}
    cells = {cell for record in records for cell in _cells_of(record)}
    found, alike = [], []
    for old in session.batches.items(batch, "superseded"):
        if old.is_child:
            continue
        if _name_of(old) in names or old.id in followed:
            found.append(old)
        elif shared := cells.intersection(_cells_of(old)):
            alike.append((old.id, shared))
    if alike:  # rows above it may have come or gone since it was edited
        ids = {record.id for record in records}
        for other in session.batches.items(batch):
            cells.difference_update(_cells_of(other) if other.id not in ids else ())
        found += filter(None, (session.batches.item(batch, old) for old, shared in alike if shared & cells))
    return found


def _name_of(record: ItemRecord) -> object:
    return record.given_id or (record.origin, record.source)


def _cells_of(record: ItemRecord) -> Iterator[Cell]:
    row = {} if record.given_id else record.json("row") or {}
    for column, value in row.items():
        if value and value is not True:
            yield record.origin, column, json.dumps(value, sort_keys=True)
