"""The tracker of one test: an item and its children, in dicts. It follows the scripts in tracker/lua."""

import json
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from queueloop.tracker.leases import Lease, NewPiece
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.threshold_groups import ThresholdGroups

BATCH = "test"


@dataclass
class StoredItem:
    id: str
    fields: dict[str, str]
    journal: dict[str, Any] = field(default_factory=dict)
    awaits: Sequence[str] = ()

    @property
    def record(self) -> ItemRecord:
        return ItemRecord(self.id, dict(self.fields))

    def update(self, fields: Mapping[str, str | None]) -> None:
        """None removes a field."""
        self.fields = {name: value for name, value in {**self.fields, **fields}.items() if value is not None}


class DictTracker:
    def __init__(self, item: str, fields: Mapping[str, str]) -> None:
        self.top = StoredItem(item, {**fields, "set": "pending"})
        self.items = {item: self.top}
        self.memories: dict[str, dict[str, Any]] = defaultdict(dict)
        self._claims: dict[tuple[str, str], tuple[str, str, Any]] = {}  # by item and slot

    @property
    def threshold_groups(self) -> ThresholdGroups:
        raise NotImplementedError("A test has no --escalate-to.")

    def claim(self) -> Lease | None:
        """The oldest item that can go on, so that the order of the requests is always the same."""
        for item in self.items.values():
            if self._is_pending(item.id) and not any(map(self._is_pending, item.awaits)):
                return Lease(BATCH, item.id, "", item.record, _stored(item.journal))
        return None

    def reopen(self, fields: Mapping[str, str | None]) -> None:
        ended = dict.fromkeys(("outcome", "ended"))
        self.top.update({**ended, **fields, "set": "pending", "attempts_before": self.top.fields["attempts"]})

    async def finish(
        self,
        lease: Lease,
        ending: str,
        *,
        outcome: Mapping[str, Any] | None = None,
        fields: Mapping[str, str] | None = None,
        notes: Mapping[str, Any] | None = None,
        awaits: Sequence[str] | None = None,
        **_: Any,
    ) -> bool:
        item = self.items[lease.item.id]
        ended = {} if ending == "pending" else {"outcome": json.dumps(outcome), "ended": str(time.time())}
        item.update({**(fields or {}), **ended, "set": ending})
        item.journal |= _stored(notes or {})
        item.awaits = awaits or ()
        return True

    async def record(
        self, lease: Lease, facts: Mapping[str, Any], notes: Mapping[str, Any]
    ) -> dict[str, Any]:
        journal = self.items[lease.item.id].journal
        earlier = {name: journal[name] for name in facts if name in journal}
        journal |= _stored({**notes, **facts, **earlier})
        return {"held": True, "earlier": earlier}

    async def get_memory(self, lease: Lease, memory: str, key: str) -> Any:
        return _stored(self.memories[memory].get(key))

    async def set_memory(
        self,
        lease: Lease,
        memory: str,
        key: str,
        value: Any,
        *,
        once: bool = False,
        taught_by: str | None = None,
    ) -> Any:
        if not (once and key in self.memories[memory]):
            self.memories[memory][key] = _stored(value)
        return _stored(self.memories[memory][key])

    async def claim_unique_key(self, lease: Lease, memory: str, slot: str, key: str, value: Any) -> Any:
        self._claims.pop((lease.item.id, slot), None)
        for (holder, held_slot), (held_in, held, its_value) in self._claims.items():
            is_live = holder in self.items and self.items[holder].fields["set"] != "failed"
            if is_live and (held_in, held_slot, held) == (memory, slot, key):
                return _stored(its_value)
        self._claims[lease.item.id, slot] = memory, key, _stored(value)
        return None

    async def add_children(
        self, lease: Lease, children: Sequence[tuple[str, Mapping[str, str]]], *, as_tasks: bool = False
    ) -> list[str]:
        parent = lease.item
        owner = parent.id if as_tasks else parent.fields.get("owner")
        owned = {"owner": owner, "depth": str(self.items[owner].record.count("depth") + 1)} if owner else {}
        for child, fields in children:
            stored = StoredItem(child, {**fields, **owned, "parent": parent.id, "set": "pending"})
            self.items.setdefault(child, stored)
        return [child for child, _ in children]

    async def split_item(
        self, lease: Lease, fields: Mapping[str, str | None], pieces: Sequence[NewPiece]
    ) -> bool:
        parent = lease.item
        ids = await self.add_children(
            lease,
            [(each.id, {**each.fields, "source": parent.source + each.fields["path"]}) for each in pieces],
        )
        for piece in pieces:
            self.items[piece.id].journal = _stored(piece.notes) | self.items[piece.id].journal
        for dropped in set(parent.json("pieces") or ()) - set(ids):
            del self.items[dropped]
        self.items[parent.id].update({**fields, "pieces": json.dumps(ids) if ids else None})
        return True

    async def tasks(self, lease: Lease) -> list[ItemRecord]:
        """Each sub-task, followed by the children that it has added."""
        owned = [item for item in self.items.values() if item.fields.get("owner") == lease.item.id]
        return [
            each.record
            for task in owned
            if task.fields["parent"] == lease.item.id
            for each in (task, *(added for added in owned if added.fields["parent"] == task.id))
        ]

    async def supersede_subtasks(self, lease: Lease, fingerprint: str) -> bool:
        return True  # the job does not change during a test

    async def reserve_for_synthesis(self, lease: Lease, terms: Mapping[str, Any]) -> None:
        """There are no ceilings."""

    async def recheck_related(self, lease: Lease, field: str, values: Sequence[str]) -> None:
        """There are no other items in review that the answer could have been given for."""

    def _is_pending(self, item: str) -> bool:
        return item in self.items and self.items[item].fields["set"] == "pending"


def _stored(value: Any) -> Any:
    """As it would come back from Redis."""
    return json.loads(json.dumps(value))
