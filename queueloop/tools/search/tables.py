"""Writing rows to SQL tables. They are staged first, because a column's type depends on all its values."""

import json
import pickle
import re
import sqlite3
from collections.abc import Callable, Collection, Iterator
from dataclasses import asdict, dataclass, field

from queueloop.tools.search.column_types import ColumnProfile, SqlColumn
from queueloop.tools.search.limits import MAX_COLUMNS, MAX_TABLES
from queueloop.tools.search.rows import Cells, FlatRow
from queueloop.tools.search.total_rows import TotalRowDetector

_FILE_EXTENSION = re.compile(r"\.[A-Za-z]{3,6}$")
_MAX_NAME_LENGTH = 60
# Whole numbers are REAL too, or dividing them would drop the remainder.
_SQL_TYPES = {"number": "REAL", "boolean": "INTEGER", "text": "TEXT COLLATE NOCASE", "unclear": "TEXT"}


@dataclass(frozen=True)
class SqlTable:
    name: str
    rows: int
    columns: list[SqlColumn]  # after `source`, which every table has


@dataclass
class _StagedTable:
    name: str
    profiles: dict[str, ColumnProfile] = field(default_factory=dict)


class TableWriter:
    def __init__(self, database: sqlite3.Connection, add_gap: Callable[[str, str], None]) -> None:
        self._database = database
        self._add_gap = add_gap
        self._staged: dict[tuple[str, str], _StagedTable] = {}
        self._gaps: dict[tuple[str, str], None] = {}
        database.execute("CREATE TABLE _tables (name TEXT, row_count INTEGER, columns TEXT)")
        database.execute("CREATE TEMP TABLE _staged (name TEXT, source TEXT, cells BLOB)")
        database.execute("CREATE INDEX temp._staged_by_name ON _staged (name)")

    def add(self, table: str, source: str, row: FlatRow) -> None:
        self._add(table, "", source, row.cells)
        for part, rows in row.lists.items():
            for cells in rows:
                self._add(table, part, source, cells)

    def finish(self) -> None:
        for staged in self._staged.values():
            self._write(staged)
        for source, why in self._gaps:
            self._add_gap(source, why)

    def _add(self, table: str, part: str, source: str, cells: Cells) -> None:
        if (table, part) not in self._staged:
            if len(self._staged) == MAX_TABLES:
                self._gaps[table, f"It is searched, but SQL has only the first {MAX_TABLES} tables."] = None
                return
            taken = {staged.name for staged in self._staged.values()}
            self._staged[table, part] = _StagedTable(
                _identifier(f"{_FILE_EXTENSION.sub('', table)} {part}", taken)
            )
        staged = self._staged[table, part]
        for key, value in cells.items():
            if key not in staged.profiles:
                if len(staged.profiles) == MAX_COLUMNS:
                    why = f"It is searched, but SQL has only {MAX_COLUMNS} of its columns."
                    self._gaps[table, why] = None
                    continue
                taken = {"source", *(profile.name for profile in staged.profiles.values())}
                staged.profiles[key] = ColumnProfile(_identifier(key, taken))
            staged.profiles[key].add(value)
        self._database.execute(
            "INSERT INTO _staged VALUES (?, ?, ?)", (staged.name, source, pickle.dumps(cells))
        )

    def _write(self, staged: _StagedTable) -> None:
        marks = {mark for profile in staged.profiles.values() for mark in profile.marks}
        columns = {key: profile.column(marks) for key, profile in staged.profiles.items()}
        types = "".join(f', "{column.name}" {_SQL_TYPES[column.kind]}' for column in columns.values())
        self._database.execute(f'CREATE TABLE "{staged.name}" (source TEXT{types})')
        inserted = self._database.executemany(
            f'INSERT INTO "{staged.name}" VALUES (?{", ?" * len(columns)})', self._rows(staged, columns)
        )
        described = json.dumps([asdict(column) for column in columns.values()])
        self._database.execute(
            "INSERT INTO _tables VALUES (?, ?, ?)", (staged.name, inserted.rowcount, described)
        )

    def _rows(
        self, staged: _StagedTable, columns: dict[str, SqlColumn]
    ) -> Iterator[list[str | float | None]]:
        totals = TotalRowDetector()
        select = "SELECT source, cells FROM _staged WHERE name = ? ORDER BY rowid"
        for source, pickled in self._database.execute(select, (staged.name,)):
            cells = pickle.loads(pickled)
            values = [column.to_sql(cells.get(key)) for key, column in columns.items()]
            if totals.is_total(cells, values):
                self._gaps[source, "It is the total of the rows above it, so SQL leaves it out."] = None
            else:
                yield [source, *values]


def stored_tables(database: sqlite3.Connection) -> list[SqlTable]:
    return [
        SqlTable(name, rows, [SqlColumn(**column) for column in json.loads(columns)])
        for name, rows, columns in database.execute("SELECT * FROM _tables ORDER BY rowid")
    ]


def _identifier(text: str, taken: Collection[str]) -> str:
    """Never begins with `_`, as the index's own tables do."""
    name = re.sub(r"[\W_]+", "_", text.lower())[-_MAX_NAME_LENGTH:].strip("_") or "unnamed"
    name = f"n_{name}" if name[0].isdigit() or name.startswith(("sqlite", "pragma")) else name
    numbered = (f"{name}_{number}" for number in range(2, len(taken) + 2))
    return name if name not in taken else next(each for each in numbered if each not in taken)
