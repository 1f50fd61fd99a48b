"""Matching a table's changed rows to their existing items, so that they keep results and corrections.

Matching runs after the whole table is read. Any earlier, a new row could take the item of an unchanged row
further down.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

from queueloop.core.temporary_database import temporary_database
from queueloop.ingest.entries import Entry
from queueloop.jobs.job import Job
from queueloop.jobs.templates import render_input, row_values
from queueloop.runtime.blobs import digest_of

Row = dict[str, Any]
KeyFunction = Callable[[Row], Iterable[object]]
ColumnSets = list[frozenset[str]]
# An item's id, its row as JSON, whether a person answered for it, and the id that its user gave it.
MissingRow = tuple[str, str, bool, str | None]
Rework = Literal["nothing", "recheck", "redo", "new item"]

_MAX_COLUMN_SETS = 16
_MAX_CANDIDATES = 1000  # how many new rows a corrected row is compared with
_SCHEMA = """
CREATE TABLE new (position INTEGER PRIMARY KEY, source TEXT, row TEXT, item TEXT, edited INT, given_id TEXT);
CREATE TABLE missing (item TEXT PRIMARY KEY, row TEXT, answered INT, given_id TEXT, paired INT);
CREATE TABLE keys (key TEXT, position INT, PRIMARY KEY (key, position)) WITHOUT ROWID;
CREATE INDEX keys_by_row ON keys (position);
"""


@dataclass(frozen=True)
class OldItem:
    """The existing item of a changed row, and the work that the change calls for."""

    item: str
    is_answered: bool
    rework: Rework


class ChangedRows:
    """Collects one table's unmatched rows, in a temporary database, and pairs them with its missing rows."""

    def __init__(self, job: Job, origin: Path) -> None:
        self._job = job
        self._model_input = partial(model_input, job)
        self._origin = origin
        self._db = temporary_database(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def add(self, entry: Entry) -> None:
        values = (entry.position, entry.source, json.dumps(entry.row), entry.given_id)
        self._db.execute("INSERT INTO new VALUES (?, ?, ?, NULL, 0, ?)", values)

    @property
    def is_empty(self) -> bool:
        return self._db.execute("SELECT 1 FROM new").fetchone() is None

    def given_ids(self) -> list[str]:
        return [each for (each,) in self._db.execute("SELECT given_id FROM new WHERE given_id NOT NULL")]

    def paired(
        self, missing: Iterable[MissingRow], *, is_whole: bool
    ) -> Iterator[tuple[Entry, OldItem | None]]:
        """If the table was not read whole, the `missing` rows may be unread, so none counts as edited."""
        if self._db.executemany("INSERT INTO missing VALUES (?, ?, ?, ?, 0)", missing).rowcount > 0:
            old_columns, new_columns = self._column_sets("missing"), self._column_sets("new")
            if set(old_columns) != set(new_columns):
                self._pair(partial(_shared_cells, new_columns), partial(_shared_cells, old_columns))
                self._pair(_values, _values)
            if is_whole and self._job.input is not None:
                self._pair(self._model_input, self._model_input, edited=True)
        for position, source, text, item, before, answered, edited, given_id in self._db.execute(
            "SELECT position, source, new.row, item, missing.row, answered, edited, new.given_id "
            "FROM new LEFT JOIN missing USING (item) ORDER BY position"
        ):
            row = json.loads(text)
            earlier = item and OldItem(item, bool(answered), self._rework(json.loads(before), row, edited))
            yield Entry(source, self._origin, position, row=row, given_id=given_id), earlier

    def _rework(self, old: Row, new: Row, edited: bool) -> Rework:
        job = self._job
        if edited and (job.act or job.has_tools):
            return "new item"  # it may be another customer's row, whose actions must not count as done
        if not (edited or (self._model_input(new) and self._model_input(old) == self._model_input(new))):
            return "redo"
        return "recheck" if (job.propose or job.refine or job.checks) and not job.act else "nothing"

    def _column_sets(self, table: str) -> ColumnSets:
        found = Counter(frozenset(json.loads(row)) for (row,) in self._db.execute(f"SELECT row FROM {table}"))
        return [columns for columns, _ in found.most_common(_MAX_COLUMN_SETS)]

    def _pair(self, keys_of_missing: KeyFunction, keys_of_new: KeyFunction, *, edited: bool = False) -> None:
        db = self._db
        db.execute("DELETE FROM keys")
        # Rows with different ids are different rows, however alike they are.
        has_ids = all(
            db.execute(f"SELECT count(given_id) FROM {table}").fetchone()[0] for table in ("new", "missing")
        )
        own_id = "given_id" if has_ids else "NULL"
        unpaired = db.execute(f"SELECT position, row, {own_id} FROM new WHERE item IS NULL")
        keys = (
            (_digest([key, own]), at) for at, row, own in unpaired for key in keys_of_new(json.loads(row))
        )
        db.executemany("INSERT OR IGNORE INTO keys VALUES (?, ?)", keys)
        # Rows that a person corrected are matched first, each to the candidate with the most equal cells.
        for item, text, answered, own in db.execute(
            f"SELECT item, row, answered, {own_id} FROM missing WHERE NOT paired "
            "ORDER BY answered DESC, rowid"
        ):
            row = json.loads(text)
            candidates = [
                candidate
                for key in keys_of_missing(row)
                for candidate in db.execute(
                    "SELECT position, row FROM keys JOIN new USING (position) WHERE key = ? "
                    "ORDER BY position LIMIT ?",
                    (_digest([key, own]), _MAX_CANDIDATES if answered else 1),
                )
            ]
            if candidates:
                position, _ = max(candidates, key=lambda each: _equal_cell_count(row, json.loads(each[1])))
                db.execute("UPDATE new SET item = ?, edited = ? WHERE position = ?", (item, edited, position))
                db.execute("UPDATE missing SET paired = 1 WHERE item = ?", (item,))
                db.execute("DELETE FROM keys WHERE position = ?", (position,))


def model_input(job: Job, row: Row) -> list[str]:
    """The row as the job's `input` template renders it. Empty if there is none, or it fails."""
    try:
        return [render_input(job.input, "", job.options, row_values(row))] if job.input else []
    except ValueError:
        return []


def _shared_cells(others: ColumnSets, row: Row) -> Iterator[Row]:
    """Match keys that survive adding or removing columns: the cells shared with each other column set."""
    own = frozenset(row)
    return ({name: row[name] for name in own & other} for other in others if own < other or other < own)


def _values(row: Row) -> list[list[Any]]:
    """A match key that survives renaming columns."""
    return [list(row.values())]


def _equal_cell_count(first: Row, second: Row) -> int:
    return sum(name in second and second[name] == value for name, value in first.items())


def _digest(key: object) -> str:
    return digest_of(json.dumps(key, sort_keys=True).encode())[:32]
