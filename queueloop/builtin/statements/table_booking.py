"""Choosing the rows that were booked, and what each did to the account."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from queueloop.builtin.statements.table_amounts import Entry, read_entries
from queueloop.builtin.statements.table_balances import Balances, as_read, negated
from queueloop.builtin.statements.table_cells import is_blank, parse_amount, parse_column_date
from queueloop.builtin.statements.table_columns import DATE_ROLES
from queueloop.builtin.statements.table_layout import Table
from queueloop.builtin.statements.table_rows import Row
from queueloop.builtin.statements.table_signs import apply_signs
from queueloop.builtin.statements.table_words import config, key, meaning


def booked_entries(table: Table, mark: str, money_out: str | None) -> list[Entry]:
    """Signed, and with their fees. Adds to the table's warnings."""
    rows = _without_sums(table, [row for row in table.entries if _is_booked(table, row)], mark)
    entries = read_entries(table, rows, mark)
    balances = Balances(table, entries, mark)
    apply_signs(table, entries, balances, money_out)
    _charge_fees(table, entries, balances)
    _fill_dates(table, entries, balances)
    _warn_of_unknown_status(table, rows)
    table.warnings += balances.warnings()
    return entries


def _is_booked(table: Table, row: Row) -> bool:
    if effect := row.cell(table.columns.first("effect")):
        return key(effect) != str(config("words")["no_effect"])
    if not table.is_booked(row):
        return False
    has_other_date = any(parse_column_date(row.cell(each)) for each in table.columns.all(*DATE_ROLES))
    if is_blank(row.cell(table.date_column)) and has_other_date:
        table.warnings.append(f"{table.sheet.place(row)}: the row has no booking date yet, and is left out.")
        return False
    return True


def _without_sums(table: Table, rows: list[Row], mark: str) -> list[Row]:
    """Drops a last row without a date that only adds up the columns."""

    def is_sum(column: int) -> bool:
        *values, last = (each.value(mark) if (each := parse_amount(row.cell(column))) else 0 for row in rows)
        return abs(sum(values)) == abs(last)

    if len(rows) > 1 and not parse_column_date(rows[-1].cell(table.date_column)):
        is_named = len(rows) == 2 and table.texts(rows[-1])
        if not is_named and all(map(is_sum, table.columns.money)):
            return rows[:-1]
    return rows


def _charge_fees(table: Table, entries: Sequence[Entry], balances: Balances) -> None:
    charged = [entry for entry in entries if entry.fee]
    if not charged:
        return
    factor = -1 if sum(entry.fee < 0 for entry in charged) * 2 > len(charged) else 1

    def with_fee(entry: Entry) -> Decimal:
        return entry.amount - entry.fee * factor

    gain = len(balances.breaks(as_read)) - len(balances.breaks(with_fee))
    if gain < 0:
        return
    if not gain:
        table.warnings.append(
            f"{table.sheet.place(charged[0].row)}: no balance shows whether the amount includes the fee of "
            f"{abs(charged[0].fee)}. Fees are taken to be charged on top."
        )
    for entry in charged:
        entry.amount = with_fee(entry)


def _fill_dates(table: Table, entries: Sequence[Entry], balances: Balances) -> None:
    """Some banks print each day's date once. Only the balances can show that such rows are transactions."""
    column, date = table.date_column, ""
    amount_of = max((as_read, negated), key=balances.agreeing)
    steps = [step for step in balances.steps(amount_of) if step.holds(amount_of)]
    confirmed = {entry.row.number for step in steps for entry in step.entries}
    for entry in entries:
        if not is_blank(entry.row.cell(column)):
            date = entry.row.cell(column)
        elif date and entry.row.number in confirmed:
            cells = [entry.row.cell(each) for each in range(max(len(entry.row.cells), column + 1))]
            entry.row = replace(entry.row, cells=[*cells[:column], date, *cells[column + 1 :]])
        else:
            raise table.sheet.error(entry.row, f"the amount {entry.amount} has no date.")


def _warn_of_unknown_status(table: Table, rows: Sequence[Row]) -> None:
    first_rows = {row.cell(table.columns.first("status")): row for row in reversed(rows)}
    unknown = [status for status in first_rows if status and not meaning("status", status)]
    if len(first_rows) > 1:
        table.warnings += [
            f"{table.sheet.place(first_rows[status])}: rows with the status {status[:40]!r} are taken as booked."
            for status in unknown[:3]
        ]
