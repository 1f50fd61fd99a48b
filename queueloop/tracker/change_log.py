"""Stores the change log: who changed what. Entries stay after their batch is deleted."""

import json
import secrets
from collections.abc import Mapping
from typing import Any

from queueloop.tracker.connection import RedisConnection
from queueloop.tracker.scripts import storable


class ChangeLog:
    def __init__(self, connection: RedisConnection) -> None:
        self._redis = connection

    def add(self, batch: str, entry: Mapping[str, Any]) -> None:
        # The random token keeps two equal changes apart, while a retried Redis command adds no duplicate.
        self._redis.run("log_change", batch=batch, entry=json.dumps([secrets.token_hex(6), entry]))

    def latest(self, batch: str | None, count: int) -> list[dict[str, Any]]:
        """The newest entries, each with its `batch` and `time` added."""
        entries = []
        for stored, time in self._redis.run("list_changes", batch=batch and storable(batch), count=count):
            name, _, text = stored.partition(":")
            entries.append(json.loads(text)[1] | {"batch": name, "time": float(time)})
        return entries
