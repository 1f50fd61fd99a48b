"""The SQL tables, described for a prompt."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from functools import lru_cache

from queueloop.core.formatting import counted
from queueloop.tools.search.column_types import SqlColumn
from queueloop.tools.search.limits import MAX_DESCRIPTION_CHARACTERS
from queueloop.tools.search.tables import SqlTable

_MIN_LINE_LENGTH = 200


def describe_tables(tables: Sequence[SqlTable]) -> str:
    """To fit the limit, it drops examples first, then the last columns, then the last tables."""
    for with_examples in (True, False):
        lines = [_line(table, with_examples) for table in tables]
        if len(text := "\n".join(lines)) <= MAX_DESCRIPTION_CHARACTERS:
            return text
    shown = lines[: MAX_DESCRIPTION_CHARACTERS // _MIN_LINE_LENGTH]
    others = [table.name for table in tables[len(shown) :]]
    last = [_truncate(f"{counted(len(others), 'more table')}: {', '.join(others)}", 400)] if others else []
    room = (MAX_DESCRIPTION_CHARACTERS - len("".join(last))) // len(shown) - 1
    return "\n".join([*(_truncate(line, room) for line in shown), *last])


def _truncate(line: str, room: int) -> str:
    return line if len(line) <= room else line[: room - 3].rpartition(", ")[0] + ", …"


def _line(table: SqlTable, with_examples: bool) -> str:
    columns = (f"{_sql_name(column.name)} {_type(column, with_examples)}" for column in table.columns)
    return f"{_sql_name(table.name)} ({counted(table.rows, 'row')}): {', '.join(('source text', *columns))}"


def _type(column: SqlColumn, with_example: bool) -> str:
    match column.kind:
        case "number":
            return f"number in {column.note}" if column.note else "number"
        case "boolean":
            return "0 or 1"
        case "unclear":
            return "text (cannot be summed)"
        case "text":
            return f"text like '{column.note}'" if with_example and column.note else "text"


@lru_cache(maxsize=4096)
def _sql_name(name: str) -> str:
    """Quoted if SQLite takes it for a keyword."""
    with closing(sqlite3.connect(":memory:")) as scratch:
        try:
            is_plain = scratch.execute(f'SELECT {name} FROM (SELECT 7 AS "{name}")').fetchone() == (7,)
        except sqlite3.Error:
            is_plain = False
    return name if is_plain else f'"{name}"'
