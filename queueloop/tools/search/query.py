"""Running a model's SQL: one SELECT on the data tables, within limits."""

import re
import sqlite3
import time
from collections.abc import Sequence

from queueloop.errors import UsageError
from queueloop.tools.search import limits
from queueloop.tools.search.amounts import exact_decimal
from queueloop.tools.search.exact_sums import install_exact_sums
from queueloop.tools.search.quotations import normalize_text
from queueloop.tools.search.rows import storable
from queueloop.tools.search.table_description import describe_tables
from queueloop.tools.search.tables import SqlTable

_ONLY_SELECT = "Only one SELECT on the listed tables is allowed."
_QUOTED = re.compile(r"""'[^']*'|`[^`]*`|--[^\n]*|/\*.*?\*/|"([^"`]*)\"""", re.S)
_COMPUTES = re.compile(
    r"\b(?:sum|total|avg|min|max|round|abs|cast)\s*\(|\b(?:between|order\s+by)\b|<(?!>)|(?<!<)>|[-+/%]"
    r"|(?<!select)[\w)`]\s*+(?<!select )\*",
    re.I,
)
_REFUSED_FUNCTIONS = frozenset(("load_extension", "fts3_tokenizer", "randomblob", "zeroblob"))
_STEPS_PER_DEADLINE_CHECK = 1000


def run_query(database: sqlite3.Connection, tables: Sequence[SqlTable], sql: str, seconds: float) -> str:
    """Installs an authorizer and limits on the connection, so do not reuse it."""
    from queueloop.tools.search.lineage import check_lineage  # its parser is slow to import

    if not tables:
        raise UsageError("There are no tables to query. Search instead.")
    if len(sql) > limits.MAX_SQL_CHARACTERS:
        raise UsageError(f"The query is longer than {limits.MAX_SQL_CHARACTERS:,} characters. Shorten it.")
    # SQLite would take a misspelt "name" for a string, and answer as if nothing were wrong.
    sql = _QUOTED.sub(lambda found: found[0] if found[1] is None else f"`{found[1]}`", storable(sql))
    authorizer, deadline = _Authorizer(tables, sql), time.monotonic() + seconds
    install_exact_sums(database, authorizer.errors.append)
    database.text_factory = lambda raw: raw.decode(errors="replace")
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limits.MAX_VALUE_BYTES)
    database.setlimit(sqlite3.SQLITE_LIMIT_LIKE_PATTERN_LENGTH, limits.MAX_SHOWN_CELL_CHARACTERS)
    database.set_progress_handler(lambda: time.monotonic() > deadline, _STEPS_PER_DEADLINE_CHECK)
    database.set_authorizer(authorizer.authorize)
    try:
        cursor = database.execute(sql)
        if not authorizer.reads_table:
            raise UsageError("The query reads nothing from a table. SELECT columns or COUNT(*) FROM one.")
        check_lineage(
            sql, {table.name: ["source", *(each.name for each in table.columns)] for table in tables}
        )
        return _format_rows(cursor)
    except sqlite3.Error as error:
        if authorizer.errors:
            raise UsageError(authorizer.errors[0]) from None
        if time.monotonic() > deadline:
            raise UsageError(f"The query took more than {seconds:g} s. Write a simpler one.") from None
        raise UsageError(_explain_error(str(error).rstrip("."), tables)) from None


class _Authorizer:
    def __init__(self, tables: Sequence[SqlTable], sql: str) -> None:
        self.errors: list[str] = []
        self._columns = {table.name: {column.name: column for column in table.columns} for table in tables}
        self._computes = bool(_COMPUTES.search(" ".join(_QUOTED.sub("x", sql).split())))
        self.reads_table = False

    def authorize(self, action: int, first: str | None, second: str | None, *_: str | None) -> int:
        error: str | None = None
        if action == sqlite3.SQLITE_READ:
            error = self._check_read((first or "").lower(), second or "")
        elif action == sqlite3.SQLITE_FUNCTION:
            error = f"The function {second} is not allowed." if second in _REFUSED_FUNCTIONS else None
        elif action != sqlite3.SQLITE_SELECT:
            error = _ONLY_SELECT
        if error:
            self.errors.append(error)
        return sqlite3.SQLITE_DENY if error else sqlite3.SQLITE_OK

    def _check_read(self, table: str, name: str) -> str | None:
        if table not in self._columns:
            is_subquery = not name and not table.startswith(("_", "sqlite_", "pragma_"))
            return None if is_subquery else _ONLY_SELECT
        self.reads_table = True
        column = self._columns[table].get(name)
        if column and column.kind == "unclear" and self._computes:
            return (
                f"{table}.{name} cannot be summed, compared or sorted, because {column.note}. "
                "Leave that column out of a query that computes, or list its values as they are."
            )
        return None


def values_in(quote: str, sql: str) -> str:
    """The values in a quotation from a query's rows, without the column names, which the model chose."""
    written, values = _letters(sql), []
    pieces = normalize_text(quote).split(": ")
    for number, piece in enumerate(pieces, 1):
        parts = piece.split(", ")
        # A name ends at a colon, or where the quotation does. What follows a colon is a value.
        starts = range(len(pieces) > 1 and number == len(pieces), len(parts))
        name_at = next((at for at in starts if _letters("".join(parts[at:])) in written), len(parts))
        values.append(", ".join(parts[:name_at]))
    return " / ".join(filter(None, values))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, normalize_text(text)))


def _explain_error(error: str, tables: Sequence[SqlTable]) -> str:
    if error.startswith(("no such column", "no such table")):
        return f"{error}. Text goes in 'single quotes'. The tables are:\n{describe_tables(tables)}"
    if "as a window function" in error:
        return f"{error}. Use GROUP BY or a subquery."
    return f"SQLite cannot run the query: {error}."


def _format_rows(cursor: sqlite3.Cursor) -> str:
    # Only a value may follow a colon.
    names = [" ".join(column[0].replace("`", "").replace(":", " ").split()) for column in cursor.description]
    lines: list[str] = []
    room = limits.MAX_SHOWN_BYTES
    for row in cursor:
        line = ", ".join(f"{name}: {_format_cell(value)}" for name, value in zip(names, row, strict=True))
        room -= len(line.encode()) + 1
        if room < 0 and not lines:
            raise UsageError(
                f"One row is longer than {limits.MAX_SHOWN_BYTES:,} bytes. Select fewer columns."
            )
        if room < 0 or len(lines) == limits.MAX_SHOWN_ROWS:
            cap = f"{limits.MAX_SHOWN_ROWS} rows or {limits.MAX_SHOWN_BYTES:,} bytes"
            lines.append(f"[More rows follow: at most {cap} are shown. Use COUNT, SUM or WHERE.]")
            break
        lines.append(line)
    return "\n".join(lines) or "No rows match."


def _format_cell(value: object) -> str:
    if isinstance(value, int | float):
        return f"{exact_decimal(value):f}"
    text = "NULL" if value is None else " ".join(str(value).split())
    limit = limits.MAX_SHOWN_CELL_CHARACTERS
    return text if len(text) <= limit else f"{text[:limit]} [cut]"
