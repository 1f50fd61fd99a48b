"""Dividing a sheet into tables, and each table's rows into entries and the notes around them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from queueloop.builtin.statements.table_cells import is_blank, parse_amount, parse_column_date
from queueloop.builtin.statements.table_columns import (
    DATE_ROLES,
    TEXT_ROLES,
    Columns,
    is_header,
    named_columns,
)
from queueloop.builtin.statements.table_headerless import inferred_columns, looks_like_entry
from queueloop.builtin.statements.table_notes import account_in, label_of, starts_with_label
from queueloop.builtin.statements.table_rows import Row, Sheet
from queueloop.builtin.statements.table_words import key, meaning

SAMPLE_ROWS = 2000
MAX_JOINED_TEXT = 2000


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
    starts = [index for index, row in enumerate(sheet.rows) if is_header(row.cells)]
    tables: list[Table] = []
    above = sheet.rows[: starts[0]] if starts else []
    for start, end in pairwise([*starts, len(sheet.rows)]):
        header, body = sheet.rows[start], sheet.rows[start + 1 : end]
        last = tables[-1] if tables else None
        below = _next_preamble(body) if end < len(sheet.rows) else []
        body = body[: len(body) - len(below)]
        if any(map(_is_pending_title, above[-2:])):
            pass
        elif (
            last and last.columns.names == header.cells and account_in(above) in ("", account_in(last.notes))
        ):
            last.body += [*above, *body]
        elif columns := named_columns(header.cells, body[:SAMPLE_ROWS]):
            tables.append(Table(sheet, columns, above, body))
        elif last:
            last.body += [*above, *body]
        else:
            above += [header, *body, *below]
            continue
        above = below
    return tables


def inferred_tables(sheet: Sheet) -> list[Table]:
    columns = inferred_columns([row for row in sheet.rows[:SAMPLE_ROWS] if not _states_balance(row)])
    return [Table(sheet, columns, [], sheet.rows)] if columns else []


def sort_rows(table: Table) -> None:
    """Fills in the table's entries and notes. Raises for a row that is neither."""
    for row in table.notes:
        if _has_date(table, row) and _has_money(table, row) and not _states_balance(row):
            raise table.sheet.error(row, "this looks like a transaction, but stands above the header.")
    widths = Counter(len(row.cells) for row in table.body if _has_date(table, row))
    width = max(len(table.columns.names), *(width for width, _ in widths.most_common(1)), 0)
    follows_entry = False
    for row in table.body:
        if row.fault:
            raise table.sheet.error(row, row.fault)
        row = _fitted(table, row, width) if table.sheet.separator and _has_date(table, row) else row
        if _is_entry(table, row):
            table.entries.append(row)
            follows_entry = True
        elif follows_entry and _continues(table, row):
            table.entries[-1] = _joined(table.entries[-1], row)
        else:
            table.notes.append(row)
            follows_entry = False


def _next_preamble(body: Sequence[Row]) -> list[Row]:
    """The last rows, from one that names an account or announces pending entries."""
    found: list[Row] = []
    for index in range(len(body) - 1, max(len(body) - 30, 0) - 1, -1):
        if looks_like_entry(body[index]) and not starts_with_label(body[index]):
            break
        title = body[index]
        if account_in([title]) or _is_pending_title(title) or (index == len(body) - 1 and _is_title(title)):
            found = list(body[index:])
    return found


def _is_title(row: Row) -> bool:
    return bool(row.cell(0)) and not any(row.cells[1:])


def _is_pending_title(row: Row) -> bool:
    return _is_title(row) and meaning("status", row.cell(0)) == "not_booked"


def _has_date(table: Table, row: Row) -> bool:
    return any(parse_column_date(row.cell(column)) for column in table.columns.all(*DATE_ROLES))


def _has_money(table: Table, row: Row) -> bool:
    return any(parse_amount(row.cell(column)) for column in table.columns.money)


def _states_balance(row: Row) -> bool:
    return label_of(row) in ("opening", "closing", "balance")


def _is_entry(table: Table, row: Row) -> bool:
    money = [cell for column in table.columns.money if not is_blank(cell := row.cell(column))]
    if _states_balance(row) and len({key(text) for text in table.texts(row)} - {""}) <= 2:
        return False
    if _has_date(table, row):
        if not money and table.is_booked(row) and not starts_with_label(row):
            _check_has_no_amount(table, row)
        return bool(money)
    if starts_with_label(row):
        return False
    if _has_money(table, row):
        return True
    if looks_like_entry(row) and sum(map(bool, row.cells)) > 2 and table.entries:
        raise table.sheet.error(row, "this looks like a transaction, but its cells are in other columns.")
    return False


def _check_has_no_amount(table: Table, row: Row) -> None:
    """A dated row without an amount is a remark, unless its amount has slipped or the row is cut off."""
    known = table.columns.all("balance", "foreign_amount", "fee", *DATE_ROLES)
    slipped = [
        cell
        for column, cell in enumerate(row.cells)
        if column not in known and (amount := parse_amount(cell)) and amount.has_mark
        if column in table.columns.all(*TEXT_ROLES) or not table.columns.name(column)
    ]
    if slipped:
        raise table.sheet.error(row, f"the amount is missing, and {slipped[0]} stands in another column.")
    if table.texts(row) and table.sheet.separator and len(row.cells) <= min(table.columns.money):
        raise table.sheet.error(row, "the row ends before its amount. Download the statement again.")
    if table.texts(row):
        table.warnings.append(f"{table.sheet.place(row)}: the row has no amount, and is left out.")


def _fitted(table: Table, row: Row, width: int) -> Row:
    """Joins the pieces of a text that holds the separator and has no quotes."""
    names, separator = table.columns.names, table.sheet.separator
    extra = len(row.cells) - width
    if names and extra <= 0 and _splits_amount(table, row):
        extra = len(row.cells) - len(names)
    if extra <= 0 or (
        not any(row.cells[width:]) and _has_money(table, row) and not _splits_amount(table, row)
    ):
        return row
    for column in sorted(table.columns.all(*TEXT_ROLES), reverse=True):
        pieces = row.cells[column : column + extra + 1]
        fitted = replace(
            row, cells=[*row.cells[:column], separator.join(pieces), *row.cells[column + extra + 1 :]]
        )
        is_text = not any(map(parse_amount, pieces)) or (
            column > max(table.columns.money) and separator != ","
        )
        if is_text and _has_money(table, fitted) and not _splits_amount(table, fitted):
            return fitted
    raise table.sheet.error(
        row,
        f"the row has {len(row.cells)} cells, where {len(row.cells) - extra} are expected. "
        f"Put quotes around each text or amount that holds {separator!r}.",
    )


def _splits_amount(table: Table, row: Row) -> bool:
    """Whether an amount such as 12,50 or 1,250.00 may have been split at its comma."""
    return table.sheet.separator == "," and any(
        (amount := parse_amount(row.cell(column)))
        and not amount.has_mark
        and row.cell(column + 1)[:2].isdigit()
        for column in table.columns.money
    )


def _continues(table: Table, row: Row) -> bool:
    """Whether it holds only more text for the entry above."""
    filled = {column for column, cell in enumerate(row.cells) if cell}
    return filled <= set(table.columns.all(*TEXT_ROLES)) and not starts_with_label(row)


def _joined(entry: Row, more: Row) -> Row:
    texts = {column: f"{entry.cell(column)} {cell}" for column, cell in enumerate(more.cells) if cell}
    return entry.changed({column: text.strip()[:MAX_JOINED_TEXT] for column, text in texts.items()})
