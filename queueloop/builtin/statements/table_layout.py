"""Dividing a sheet into tables."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from queueloop.builtin.statements.table_columns import (
    DATE_ROLES,
    TEXT_ROLES,
    Columns,
    is_header,
    named_columns,
)
from queueloop.builtin.statements.table_headerless import inferred_columns, looks_like_entry
from queueloop.builtin.statements.table_notes import account_in, label_of, leading_label
from queueloop.builtin.statements.table_rows import Row, Sheet
from queueloop.builtin.statements.table_spread import joined
from queueloop.builtin.statements.table_words import meaning

SAMPLE_ROWS = 2000


@dataclass
class Table:
    sheet: Sheet
    columns: Columns
    notes: list[Row]  # the preamble, the footer, and rows of balances and totals
    body: list[Row]  # all below the header
    entries: list[Row] = field(default_factory=list)  # booked or not
    warnings: list[str] = field(default_factory=list)

    @property
    def date_column(self) -> int:
        return self.columns.all(*DATE_ROLES)[0]

    def texts(self, row: Row) -> list[str]:
        return [text for column in self.columns.all(*TEXT_ROLES) if (text := row.cell(column))]

    def is_booked(self, row: Row) -> bool:
        cells = [row.cell(column) for column in (*self.columns.all("status"), self.date_column)]
        return not any(meaning("status", cell) == "not_booked" for cell in cells)


def named_tables(sheet: Sheet) -> list[Table]:
    """A repeated header continues its table, unless the lines above it name another account."""
    sheet = joined(sheet)
    starts = [index for index, row in enumerate(sheet.rows) if is_header(row.cells)]
    tables: list[Table] = []
    above = sheet.rows[: starts[0]] if starts else []
    for start, end in pairwise([*starts, len(sheet.rows)]):
        header, body = sheet.rows[start], sheet.rows[start + 1 : end]
        last = tables[-1] if tables else None
        below = _next_preamble(body) if end < len(sheet.rows) else []
        body = body[: len(body) - len(below)]
        if any(map(is_pending_title, above[-2:])):
            pass
        elif last and _continues(last, header, above):
            last.body += [*above, *body]
        elif columns := _columns(header, body[:SAMPLE_ROWS]):
            tables.append(Table(sheet, columns, above, body))
        elif last:
            last.body += [*above, *body]
        else:
            above += [header, *body, *below]
            continue
        above = below
    return tables


def inferred_tables(sheet: Sheet) -> list[Table]:
    columns = inferred_columns([row for row in sheet.rows[:SAMPLE_ROWS] if not states_balance(row)])
    return [Table(sheet, columns, [], sheet.rows)] if columns else []


def _continues(table: Table, header: Row, above: Sequence[Row]) -> bool:
    account = account_in(above)
    return table.columns.names == header.cells and (not account or account == account_in(table.notes))


def _columns(header: Row, rows: Sequence[Row]) -> Columns | None:
    """Where a named column's cells cannot be read, that must be reported, and no other column taken."""
    found = named_columns(header.cells, rows)
    if not found and any(map(looks_like_entry, rows)):
        return named_columns(header.cells, rows, trusts_names=True)
    return found


def _next_preamble(body: Sequence[Row]) -> list[Row]:
    """The last rows, from one that names an account or announces pending entries."""
    found: list[Row] = []
    for index in range(len(body) - 1, max(len(body) - 30, 0) - 1, -1):
        if looks_like_entry(body[index]) and not leading_label(body[index]):
            break
        title = body[index]
        if account_in([title]) or is_pending_title(title) or (index == len(body) - 1 and is_title(title)):
            found = list(body[index:])
    return found


def is_title(row: Row) -> bool:
    return bool(row.cell(0)) and not any(row.cells[1:])


def is_pending_title(row: Row) -> bool:
    return is_title(row) and meaning("status", row.cell(0)) == "not_booked"


def states_balance(row: Row) -> bool:
    return label_of(row) in ("opening", "closing", "balance")
