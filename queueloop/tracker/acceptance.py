"""Completing items in review without a worker."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from queueloop.tracker.connection import RedisConnection
from queueloop.tracker.records import ItemRecord


@dataclass(frozen=True)
class Acceptance:
    record: ItemRecord  # as the user saw it
    outcome: Mapping[str, Any]
    answers: str


def complete(connection: RedisConnection, batch: str, accepted: Sequence[Acceptance]) -> int:
    """Items that have changed meanwhile are left out, and not counted."""
    items = [
        {
            "id": each.record.id,
            "ended": each.record.fields["ended"],
            "outcome": json.dumps(each.outcome, separators=(",", ":")),
            "answers": each.answers,
        }
        for each in accepted
    ]
    return int(connection.run("accept", batch=batch, items=items))
