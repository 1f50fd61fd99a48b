"""Joining a header that is spread over two rows, and a date that is spread over three columns."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from queueloop.builtin.statements.table_cells import parse_date
from queueloop.builtin.statements.table_columns import holds_values, is_header
from queueloop.builtin.statements.table_names import GUESSED, roles_of
from queueloop.builtin.statements.table_rows import Row, Sheet
from queueloop.builtin.statements.table_words import meaning, words


def joined(sheet: Sheet) -> Sheet:
    rows: list[Row] = []
    for row in sheet.rows:
        if rows and (names := _joined_names(rows[-1].cells, row.cells)):
            rows[-1] = Row(rows[-1].number, names)
        else:
            rows.append(row)
    return replace(sheet, rows=_joined_dates(rows))


def _joined_names(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    """Empty unless the two rows make one header."""
    if sum(map(bool, lower)) < 2 or holds_values(lower) or holds_values(upper) or is_header(lower):
        return []
    names = [_name(*pair) for pair in zip_longest(upper, lower, fillvalue="")]
    adds_names = not is_header(upper) or all(roles_of(cell) for cell in lower if cell)
    return names if adds_names and is_header(names) else []


def _name(upper: str, lower: str) -> str:
    """As in "Value" above "date", and "Amount" above "Debit"."""
    both = f"{upper} {lower}".strip()
    known = (name for name in (both, lower, upper) if min(roles_of(name).values(), default=GUESSED) < GUESSED)
    return next(known, both)


def _joined_dates(rows: list[Row]) -> list[Row]:
    for index, header in enumerate(rows[:-1]):
        if not holds_values(header.cells) and (columns := _date_parts(header)):
            if any(map(parse_date, rows[index + 1].cells)):
                break
            named = header.changed(dict.fromkeys(columns, "") | {columns[0]: "Date"})
            return [*rows[:index], named, *(_with_date(row, columns) for row in rows[index + 1 :])]
    return rows


def _date_parts(header: Row) -> list[int | None]:
    """The first columns whose names end in year, month and day."""
    parts = [meaning("date_parts", "".join(words(cell)[-1:])) for cell in header.cells]
    wanted = ("year", "month", "day")
    return [parts.index(part) for part in wanted] if set(wanted) <= set(parts) else []


def _with_date(row: Row, columns: Sequence[int | None]) -> Row:
    date = "-".join(map(row.cell, columns))
    date = f"20{date}" if len(row.cell(columns[0])) == 2 else date
    return row.changed(dict.fromkeys(columns, "") | {columns[0]: date}) if parse_date(date) else row
