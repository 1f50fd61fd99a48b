"""Rows as SQL tables. They wait in a temporary table, because a column's type depends on all its values."""

import json
import pickle
import re
import sqlite3
from collections.abc import Callable, Collection, Iterator
from dataclasses import asdict, dataclass, field

from queueloop.tools.search.columns import Column, Survey
from queueloop.tools.search.limits import MAX_COLUMNS, MAX_TABLES
from queueloop.tools.search.rows import Cells, FlatRow
from queueloop.tools.search.totals import Totals

_FILE_ENDING = re.compile(r"\.[A-Za-z]{3,6}$")
_LONGEST_NAME = 60
# Whole numbers are REAL too, or dividing them would drop the remainder.
_SQL_TYPES = {"number": "REAL", "boolean": "INTEGER", "text": "TEXT COLLATE NOCASE", "unclear": "TEXT"}


@dataclass(frozen=True)
class Table:
    name: str
    rows: int
    columns: list[Column]  # after `source`, which every table has


@dataclass
class _Draft:
    name: str
    surveys: dict[str, Survey] = field(default_factory=dict)


class TableWriter:
    def __init__(self, database: sqlite3.Connection, add_gap: Callable[[str, str], None]) -> None:
        self._database = database
        self._add_gap = add_gap
        self._drafts: dict[tuple[str, str], _Draft] = {}
        self._gaps: dict[tuple[str, str], None] = {}
        database.execute("CREATE TABLE _tables (name TEXT, row_count INTEGER, columns TEXT)")
        database.execute("CREATE TEMP TABLE _waiting (name TEXT, source TEXT, cells BLOB)")
        database.execute("CREATE INDEX temp._waiting_by_name ON _waiting (name)")

    def add(self, table: str, source: str, row: FlatRow) -> None:
        self._add(table, "", source, row.cells)
        for part, rows in row.lists.items():
            for cells in rows:
                self._add(table, part, source, cells)

    def finish(self) -> None:
        for draft in self._drafts.values():
            self._write(draft)
        for source, why in self._gaps:
            self._add_gap(source, why)

    def _add(self, table: str, part: str, source: str, cells: Cells) -> None:
        if (table, part) not in self._drafts:
            if len(self._drafts) == MAX_TABLES:
                self._gaps[table, f"It is searched, but SQL has only the first {MAX_TABLES} tables."] = None
                return
            taken = {draft.name for draft in self._drafts.values()}
            self._drafts[table, part] = _Draft(_identifier(f"{_FILE_ENDING.sub('', table)} {part}", taken))
        draft = self._drafts[table, part]
        for key, value in cells.items():
            if key not in draft.surveys:
                if len(draft.surveys) == MAX_COLUMNS:
                    self._gaps[table, f"It is searched, but SQL has only {MAX_COLUMNS} of its columns."] = (
                        None
                    )
                    continue
                taken = {"source", *(survey.name for survey in draft.surveys.values())}
                draft.surveys[key] = Survey(_identifier(key, taken))
            draft.surveys[key].see(value)
        self._database.execute(
            "INSERT INTO _waiting VALUES (?, ?, ?)", (draft.name, source, pickle.dumps(cells))
        )

    def _write(self, draft: _Draft) -> None:
        marks = {mark for survey in draft.surveys.values() for mark in survey.marks}
        columns = {key: survey.column(marks) for key, survey in draft.surveys.items()}
        types = "".join(f', "{column.name}" {_SQL_TYPES[column.kind]}' for column in columns.values())
        self._database.execute(f'CREATE TABLE "{draft.name}" (source TEXT{types})')
        inserted = self._database.executemany(
            f'INSERT INTO "{draft.name}" VALUES (?{", ?" * len(columns)})', self._rows(draft, columns)
        )
        described = json.dumps([asdict(column) for column in columns.values()])
        self._database.execute(
            "INSERT INTO _tables VALUES (?, ?, ?)", (draft.name, inserted.rowcount, described)
        )

    def _rows(self, draft: _Draft, columns: dict[str, Column]) -> Iterator[list[str | float | None]]:
        totals = Totals()
        waiting = "SELECT source, cells FROM _waiting WHERE name = ? ORDER BY rowid"
        for source, pickled in self._database.execute(waiting, (draft.name,)):
            cells = pickle.loads(pickled)
            values = [column.stored(cells.get(key)) for key, column in columns.items()]
            if totals.is_total(cells, values):
                self._gaps[source, "It is the total of the rows above it, so SQL leaves it out."] = None
            else:
                yield [source, *values]


def stored_tables(database: sqlite3.Connection) -> list[Table]:
    return [
        Table(name, rows, [Column(**column) for column in json.loads(columns)])
        for name, rows, columns in database.execute("SELECT * FROM _tables ORDER BY rowid")
    ]


def _identifier(text: str, taken: Collection[str]) -> str:
    """Never begins with `_`, as the index's own tables do."""
    name = re.sub(r"[\W_]+", "_", text.lower())[-_LONGEST_NAME:].strip("_") or "unnamed"
    name = f"n_{name}" if name[0].isdigit() or name.startswith(("sqlite", "pragma")) else name
    numbered = (f"{name}_{number}" for number in range(2, len(taken) + 2))
    return name if name not in taken else next(each for each in numbered if each not in taken)
