"""What goes when an item is deleted: all that came out of it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from queueloop.api.memories import jobs_of
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session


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
            for record in session.batches.all_items(batch):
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
