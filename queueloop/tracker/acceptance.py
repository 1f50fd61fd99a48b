"""Marks accepted items in review as completed, without a worker."""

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


def complete_accepted(connection: RedisConnection, batch: str, accepted: Sequence[Acceptance]) -> int:
    """Returns how many were completed. An item that has changed since it was read is skipped."""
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
