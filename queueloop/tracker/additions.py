"""Stores items that a program adds to a batch, and marks batches as standing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from queueloop.tracker.connection import FORMAT, RedisConnection
from queueloop.tracker.records import POSITIONS_PER_ORIGIN

MAX_PRIORITY = 1_000_000  # priority.lua has 20 bits for it


@dataclass(frozen=True)
class Addition:
    id: str
    fields: Mapping[str, str]
    priority: int


@dataclass(frozen=True)
class AddResult:
    """See add_items.lua."""

    verdict: Literal["ok", "conflict", "deleted", "deleting"]
    ids: Sequence[str] = ()
    new: int = 0
    first_today: bool = False
    given_id: str | None = None


def store_additions(
    connection: RedisConnection, batch: str, origin: Path, additions: Sequence[Addition]
) -> AddResult:
    items = [
        {
            "id": each.id,
            "priority": each.priority,
            "fields": [part for pair in each.fields.items() for part in pair],
            **{name: each.fields[name] for name in ("content", "given_id") if name in each.fields},
        }
        for each in additions
    ]
    terms = {"format": FORMAT, "origin": str(origin), "positions": POSITIONS_PER_ORIGIN}
    return AddResult(**connection.run("add_items", batch=batch, items=items, **terms))


def make_standing(connection: RedisConnection, batch: str) -> None:
    connection.run("make_standing", batch=batch, positions=POSITIONS_PER_ORIGIN)
