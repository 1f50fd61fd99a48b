"""Knowing a deleted item's file or row again by digests, so that a scan neither stores nor runs it again."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from queueloop.core.temporary_database import temporary_database
from queueloop.ingest.changed_rows import Row, model_input
from queueloop.jobs.job import Job
from queueloop.runtime.blobs import digest_of
from queueloop.tracker.records import ItemRecord

COLUMNS = (
    "columns:"  # starts the name of a tombstone that lists a table's columns. Any other name is an item's id
)
_MAX_COLUMN_SETS = 16  # of one table
_SCHEMA = """
CREATE TABLE keys (key TEXT, origin INT, id TEXT, PRIMARY KEY (key, origin, id)) WITHOUT ROWID;
CREATE INDEX by_id ON keys (id);
CREATE TABLE refused (key TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE ids (id TEXT PRIMARY KEY) WITHOUT ROWID;
"""


def tombstones_of(record: ItemRecord, job: Job, *, is_named: bool) -> dict[str, str]:
    """An input that a user named is refused each time it comes. An expired one stands for one copy."""
    keys, columns = [_exact_key(record.fields, record.origin)], {}
    if (row := record.json("row")) is not None:
        keys += _row_keys(row, job, record.origin, record.given_id, [frozenset(row)])
        names = {"origin": record.origin, "columns": sorted(row)}
        columns = {COLUMNS + _digest(names): json.dumps(names)}
    refused = _refused_keys(record.fields) if is_named else []
    tombstone = {"origin": record.origin, "keys": keys, "refused": refused}
    return {record.id: json.dumps(tombstone, separators=(",", ":"))} | columns


def is_expired(name: str, tombstone: Mapping[str, Any]) -> bool:
    return not (name.startswith(COLUMNS) or tombstone["refused"])


class DeletedInputs:
    """For one scan. The index is on disk, so memory stays flat."""

    def __init__(self, tombstones: Iterable[tuple[str, Any]], job: Job) -> None:
        self._job = job
        self._column_sets: dict[int, list[frozenset[str]]] = {}  # by origin
        self._unseen: Counter[int] = Counter()  # by origin
        self._db = temporary_database(_SCHEMA)
        for name, stored in tombstones:
            if not name.startswith(COLUMNS):
                self._add(name, **stored)
            elif len(known := self._column_sets.setdefault(stored["origin"], [])) < _MAX_COLUMN_SETS:
                known.append(frozenset(stored["columns"]))

    def close(self) -> None:
        self._db.close()

    def ids(self) -> Iterator[str]:
        return (item for (item,) in self._db.execute("SELECT id FROM ids"))

    def has_rows_of(self, origin: int) -> bool:
        return origin in self._column_sets and self._unseen[origin] > 0

    def holds(self, fields: Mapping[str, str], origin: int) -> bool:
        """Whether an entry that no item has was deleted, from this file or another."""
        if not self._unseen:
            return False
        key = _exact_key(fields, origin)
        if self._take("key = ? AND origin = ?", key, origin) or self._take("key = ?", key):
            return True
        return self.was_named(fields)

    def was_named(self, fields: Mapping[str, str]) -> bool:
        query = "SELECT 1 FROM refused WHERE key = ?"
        return any(self._db.execute(query, (one,)).fetchone() for one in _refused_keys(fields))

    def holds_changed(self, row: Row, given_id: str | None, origin: int) -> bool:
        """Whether it is a deleted row with other columns. Ask once the whole table has been read."""
        if not self.has_rows_of(origin):
            return False
        keys = _row_keys(row, self._job, origin, given_id, self._column_sets[origin])
        return any(self._take("key = ?", key) for key in keys)

    def _add(self, item: str, origin: int, keys: list[str], refused: list[str]) -> None:
        self._unseen[origin] += self._db.execute("INSERT OR IGNORE INTO ids VALUES (?)", (item,)).rowcount
        self._db.executemany("INSERT OR IGNORE INTO keys VALUES (?, ?, ?)", [(k, origin, item) for k in keys])
        self._db.executemany("INSERT OR IGNORE INTO refused VALUES (?)", zip(refused))

    def _take(self, where: str, *values: object) -> bool:
        if found := self._db.execute(f"SELECT id, origin FROM keys WHERE {where} LIMIT 1", values).fetchone():
            self._db.execute("DELETE FROM keys WHERE id = ?", found[:1])
            self._unseen[found[1]] -= 1
        return bool(found)


def _exact_key(fields: Mapping[str, str], origin: int) -> str:
    # Unreadable files with the same fault have equal content.
    return _digest([fields["content"], origin if "refusal" in fields else None])


def _refused_keys(fields: Mapping[str, str]) -> list[str]:
    names = () if "refusal" in fields else ("content", "given_id")
    return [_digest([name, fields[name]]) for name in names if name in fields]


def _row_keys(
    row: Row, job: Job, origin: int, given_id: str | None, column_sets: list[frozenset[str]]
) -> list[str]:
    """They outlast added or renamed columns, and changes that the model does not see, as in `ChangedRows`."""
    forms: list[object] = [
        {name: row[name] for name in names} for names in column_sets if names <= row.keys()
    ]
    forms.append(list(row.values()))
    # With actions or tools, an equal text may be another customer's row.
    if not (job.act or job.has_tools) and (shown := model_input(job, row)):
        forms.append(shown[0])
    return [_digest([form, given_id, origin]) for form in forms]


def _digest(value: object) -> str:
    return digest_of(json.dumps(value, sort_keys=True).encode())[:24]
