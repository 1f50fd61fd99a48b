"""Pairing a table's new rows with the rows that it has lost, where they are the same rows in a new form.

It waits until every unchanged row has been found, or a new row could take the item of one further down.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

from queueloop.ingest.entries import Entry
from queueloop.jobs.job import Job
from queueloop.jobs.templates import render_input, row_values
from queueloop.runtime.blobs import digest_of

Row = dict[str, Any]
Keys = Callable[[Row], Iterable[object]]
Columns = list[frozenset[str]]

_MOST_COLUMN_SETS = 16
_MOST_RIVALS = 1000  # new rows that are compared with a corrected one
_SCHEMA = """
CREATE TABLE new (position INTEGER PRIMARY KEY, source TEXT, row TEXT, item TEXT, edited INT);
CREATE TABLE lost (item TEXT PRIMARY KEY, row TEXT, answered INT, paired INT);
CREATE TABLE keys (key TEXT, position INT, PRIMARY KEY (key, position)) WITHOUT ROWID;
CREATE INDEX keys_by_row ON keys (position);
"""


@dataclass(frozen=True)
class Earlier:
    """The item that a row was, and what its new form needs."""

    item: str
    is_answered: bool
    need: Literal["nothing", "recheck", "redo", "new item"]


class ChangedRows:
    """Of one table. The rows are held on disk."""

    def __init__(self, job: Job, origin: Path) -> None:
        self._job = job
        self._origin = origin
        self._db = sqlite3.connect("")
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def add(self, entry: Entry) -> None:
        values = (entry.position, entry.source, json.dumps(entry.row))
        self._db.execute("INSERT INTO new VALUES (?, ?, ?, NULL, 0)", values)

    def paired(
        self, lost: Iterable[tuple[str, str, bool]], *, is_whole: bool
    ) -> Iterator[tuple[Entry, Earlier | None]]:
        """`lost` gives each one's item, row, and whether a person has answered for it.

        Unless the table was read whole, those may be rows that were only not reached.
        """
        if self._db.executemany("INSERT INTO lost VALUES (?, ?, ?, 0)", lost).rowcount > 0:
            had, has = self._column_sets("lost"), self._column_sets("new")
            if set(had) != set(has):
                self._pair(partial(_shared_cells, has), partial(_shared_cells, had))
                self._pair(_values, _values)
            if is_whole and self._job.input is not None:
                self._pair(self._inputs, self._inputs, edited=True)
        for position, source, text, item, before, answered, edited in self._db.execute(
            "SELECT position, source, new.row, item, lost.row, answered, edited "
            "FROM new LEFT JOIN lost USING (item) ORDER BY position"
        ):
            row = json.loads(text)
            earlier = item and Earlier(item, bool(answered), self._need(json.loads(before), row, edited))
            yield Entry(source, self._origin, position, row=row), earlier

    def _need(self, old: Row, new: Row, edited: bool) -> Literal["nothing", "recheck", "redo", "new item"]:
        job = self._job
        if edited and (job.act or job.has_tools):
            return "new item"  # it may be another customer's row, whose actions must not count as done
        if not (edited or (self._inputs(new) and self._inputs(old) == self._inputs(new))):
            return "redo"
        return "recheck" if (job.propose or job.refine or job.checks) and not job.act else "nothing"

    def _inputs(self, row: Row) -> list[str]:
        """What the model is shown of the row, where that is not all of it."""
        try:
            job = self._job
            return [render_input(job.input, "", job.options, row_values(row))] if job.input else []
        except ValueError:
            return []

    def _column_sets(self, table: str) -> Columns:
        found = Counter(frozenset(json.loads(row)) for (row,) in self._db.execute(f"SELECT row FROM {table}"))
        return [columns for columns, _ in found.most_common(_MOST_COLUMN_SETS)]

    def _pair(self, keys_of_lost: Keys, keys_of_new: Keys, *, edited: bool = False) -> None:
        db = self._db
        db.execute("DELETE FROM keys")
        unpaired = db.execute("SELECT position, row FROM new WHERE item IS NULL")
        keys = ((_digest(key), at) for at, row in unpaired for key in keys_of_new(json.loads(row)))
        db.executemany("INSERT OR IGNORE INTO keys VALUES (?, ?)", keys)
        # Rows with a correction choose first, and take the rival that is most like them.
        for item, text, answered in db.execute(
            "SELECT item, row, answered FROM lost WHERE NOT paired ORDER BY answered DESC, rowid"
        ):
            row = json.loads(text)
            rivals = [
                rival
                for key in keys_of_lost(row)
                for rival in db.execute(
                    "SELECT position, row FROM keys JOIN new USING (position) WHERE key = ? "
                    "ORDER BY position LIMIT ?",
                    (_digest(key), _MOST_RIVALS if answered else 1),
                )
            ]
            if rivals:
                position, _ = max(rivals, key=lambda rival: _equal_cells(row, json.loads(rival[1])))
                db.execute("UPDATE new SET item = ?, edited = ? WHERE position = ?", (item, edited, position))
                db.execute("UPDATE lost SET paired = 1 WHERE item = ?", (item,))
                db.execute("DELETE FROM keys WHERE position = ?", (position,))


def _shared_cells(others: Columns, row: Row) -> Iterator[Row]:
    """For columns that were added, or removed."""
    own = frozenset(row)
    return ({name: row[name] for name in own & other} for other in others if own < other or other < own)


def _values(row: Row) -> list[list[Any]]:
    """For columns that were renamed."""
    return [list(row.values())]


def _equal_cells(first: Row, second: Row) -> int:
    return sum(name in second and second[name] == value for name, value in first.items())


def _digest(key: object) -> str:
    return digest_of(json.dumps(key, sort_keys=True).encode())[:32]
