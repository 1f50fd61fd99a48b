"""The journal of one leased item: what the loop has recorded, and what still waits to be written to Redis."""

from collections.abc import Mapping
from typing import Any

from queueloop.item_work.interfaces import Tracker
from queueloop.loop.interfaces import Interrupted
from queueloop.tracker.leases import Lease


class ItemJournal:
    def __init__(self, leases: Tracker, lease: Lease) -> None:
        self.entries = lease.journal
        self.notes: dict[str, Any] = {}
        self.texts: dict[str, Any] = {}
        self._leases = leases
        self._lease = lease

    def get(self, name: str) -> Any:
        return self.entries.get(name)

    def note(self, name: str, value: Any) -> None:
        self.entries[name] = self.notes[name] = value

    def share(self, name: str, value: Any) -> None:
        self.texts[name] = value

    async def flush(self) -> None:
        await self._write({})

    async def record(self, name: str, fact: Any) -> Any:
        await self._write({name: fact})
        return self.entries[name]

    def take_notes(self) -> dict[str, Any]:
        notes, self.notes = self.notes, {}
        return notes

    def merge_written(self, facts: Mapping[str, Any], answer: Mapping[str, Any]) -> None:
        self.entries |= {**facts, **answer["earlier"]}
        if not answer["held"]:
            raise Interrupted

    async def _write(self, facts: Mapping[str, Any]) -> None:
        self.merge_written(facts, await self._leases.record(self._lease, facts, self.take_notes()))
