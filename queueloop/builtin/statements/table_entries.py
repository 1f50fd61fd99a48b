"""Telling a table's entries from the notes around them. A row that could be an entry is never dropped."""

from collections import Counter
from dataclasses import replace

from queueloop.builtin.statements.table_cells import is_blank, parse_amount, parse_column_date
from queueloop.builtin.statements.table_columns import DATE_ROLES, TEXT_ROLES
from queueloop.builtin.statements.table_headerless import looks_like_entry
from queueloop.builtin.statements.table_layout import Table, is_pending_title, is_title, states_balance
from queueloop.builtin.statements.table_notes import cell_label, leading_label
from queueloop.builtin.statements.table_rows import Row
from queueloop.builtin.statements.table_words import direction, key, meaning

MAX_JOINED_TEXT = 2000
MAX_CODE_LENGTH = 3


def sort_rows(table: Table) -> None:
    """Fills in the table's entries and notes. Raises for a row that is neither."""
    for row in table.notes:
        if (
            _has_date(table, row)
            and _has_money(table, row)
            and not leading_label(row)
            and not states_balance(row)
        ):
            raise table.sheet.error(row, "this looks like a transaction, but stands above the header.")
    widths = Counter(len(row.cells) for row in table.body if _has_date(table, row))
    width = max(len(table.columns.names), *(width for width, _ in widths.most_common(1)), 0)
    follows_entry = False
    for row in _without_pending_section(table):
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


def _without_pending_section(table: Table) -> list[Row]:
    rows, title = [], None
    for row in table.body:
        if is_pending_title(row):
            title = row
        elif is_title(row) and meaning("status", row.cell(0)):
            title = None
        elif not title:
            rows.append(row)
    if title and title is not table.body[-1]:
        table.warnings.append(f"{table.sheet.place(title)}: the rows below {title.cell(0)!r} are left out.")
    return rows


def _has_date(table: Table, row: Row) -> bool:
    return any(parse_column_date(row.cell(column)) for column in table.columns.all(*DATE_ROLES))


def _has_money(table: Table, row: Row) -> bool:
    return any(parse_amount(row.cell(column)) for column in table.columns.money)


def _is_entry(table: Table, row: Row) -> bool:
    money = [cell for column in table.columns.money if not is_blank(cell := row.cell(column))]
    if states_balance(row) and not (money and _names_party(table, row)):
        return False
    if not _has_date(table, row):
        return _is_undated_entry(table, row, money)
    is_one_sided = len(table.columns.all("debit", "credit")) == 1
    is_zero = all((amount := parse_amount(cell)) and amount.is_zero for cell in money)
    if table.is_booked(row) and row.cell(table.date_column) and (not money or (is_zero and is_one_sided)):
        if not money and key(cell := row.cell(table.columns.first("amount"))):
            raise table.sheet.error(row, f"{cell!r} is not an amount.")
        _check_amount_is_not_elsewhere(table, row)
        if not money and table.texts(row) and not leading_label(row):
            table.warnings.append(f"{table.sheet.place(row)}: the row has no amount, and is left out.")
    return bool(money)


def _names_party(table: Table, row: Row) -> bool:
    """A payment's reference may well be "Final balance"."""
    codes = [cell for each in table.columns.all("type") if len(cell := row.cell(each)) <= MAX_CODE_LENGTH]
    return any(
        key(text) and not (cell_label(text) or direction(text) or text in codes) for text in table.texts(row)
    )


def _is_undated_entry(table: Table, row: Row, money: list[str]) -> bool:
    """Such an entry is pending, or takes its date from above, or is refused later."""
    date, label = row.cell(table.date_column), leading_label(row)
    amounts = [amount for amount in map(parse_amount, money) if amount]
    if (
        any(map(str.isdigit, date))
        and len(key(date)) <= len("september")
        and not leading_label(Row(0, [date]))
    ):
        if amounts or (money and table.entries):
            return True
    elif label in ("account", "currency", "invoice"):
        return any(amount.has_mark for amount in amounts) and bool(table.entries) and not key(date)
    elif label or (key(date) and not table.texts(row)):
        return False
    if not amounts and table.entries and looks_like_entry(row) and sum(map(bool, row.cells)) > 2:
        raise table.sheet.error(row, "this looks like a transaction, but its cells are in other columns.")
    return bool(amounts)


def _check_amount_is_not_elsewhere(table: Table, row: Row) -> None:
    known = [
        *table.columns.money,
        *table.columns.all("balance", "fee", "ignored", *DATE_ROLES),
    ]
    for column, cell in enumerate(row.cells):
        if column not in known and (amount := parse_amount(cell)) and amount.has_mark and not amount.is_zero:
            where = f"under {name!r}" if (name := table.columns.name(column)) else "in another column"
            raise table.sheet.error(row, f"the row has no amount, but {cell} stands {where}.")
    if table.texts(row) and table.sheet.separator and len(row.cells) <= min(table.columns.money):
        raise table.sheet.error(row, "the row ends before its amount. Download the statement again.")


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
    return filled <= set(table.columns.all(*TEXT_ROLES)) and not leading_label(row)


def _joined(entry: Row, more: Row) -> Row:
    texts = {column: f"{entry.cell(column)} {cell}" for column, cell in enumerate(more.cells) if cell}
    return entry.changed({column: text.strip()[:MAX_JOINED_TEXT] for column, text in texts.items()})
