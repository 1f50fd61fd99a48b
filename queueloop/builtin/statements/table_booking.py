"""Choosing the rows that were booked, and what each did to the account."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise

from queueloop.builtin.statements.table_amounts import Entry, read_entries
from queueloop.builtin.statements.table_balances import Balances, as_read, negated
from queueloop.builtin.statements.table_cells import is_blank, parse_amount, parse_column_date
from queueloop.builtin.statements.table_columns import DATE_ROLES
from queueloop.builtin.statements.table_layout import Table
from queueloop.builtin.statements.table_notes import label_of
from queueloop.builtin.statements.table_rows import Row
from queueloop.builtin.statements.table_signs import apply_signs
from queueloop.builtin.statements.table_totals import total_warnings
from queueloop.builtin.statements.table_words import config, direction, key, meaning


def booked_entries(table: Table, mark: str, money_out: str | None) -> list[Entry]:
    """Signed, and with their fees. Adds to the table's warnings."""
    rows = _without_sums(table, _without_reserved(table, _booked_rows(table, mark)), mark)
    if table.columns.has("received") and table.columns.has("foreign_currency"):
        rows = [side for row in rows for side in _own_sides(table, row)]
    entries = read_entries(table, rows, mark)
    balances = Balances(table, entries, mark)
    apply_signs(table, entries, balances, money_out)
    _charge_fees(table, entries, balances)
    _fill_dates(table, entries, balances)
    _warn_of_unknown_status(table, rows)
    table.warnings += balances.warnings() + total_warnings(table, entries, mark)
    return entries


def _booked_rows(table: Table, mark: str) -> list[Row]:
    """A payment service may call a row pending although the balances after it count it."""
    booked = {row.number for row in table.entries if _is_booked(table, row)}
    dated = [row for row in table.entries if parse_column_date(row.cell(table.date_column))]
    if table.columns.has("balance") and any(row.number not in booked for row in dated):
        rows = [row for row in dated if row.number in booked or row.cell(table.columns.first("balance"))]
        counted = []
        for step in Balances(table, read_entries(table, rows, mark), mark).steps(as_read):
            if step.holds(as_read) and step.before != step.after:
                counted.append(step)
        # At the end of the table, the balance may be only what is available.
        followed = {(step.entries[0].chain, step.before) for step in counted if step.row.number in booked}
        booked |= {step.row.number for step in counted if (step.entries[0].chain, step.after) in followed}
    return [row for row in table.entries if row.number in booked]


def _without_reserved(table: Table, rows: list[Row]) -> list[Row]:
    """Rows at one end that alone lack both the balance and one of the dates are not booked yet."""
    balance = table.columns.first("balance")
    lacking = [is_blank(row.cell(balance)) for row in rows]
    is_at_end = sum(before != after for before, after in pairwise(lacking)) == 1
    dates = table.columns.all(*DATE_ROLES)[1:]
    if not is_at_end or all([is_blank(row.cell(each)) for row in rows] != lacking for each in dates):
        return rows
    table.warnings.append(
        f"{table.sheet.place(rows[lacking.index(True)])}: rows with no balance and only one of their dates "
        "are taken to be pending, and are left out."
    )
    return [row for row in rows if not is_blank(row.cell(balance))]


def _own_sides(table: Table, row: Row) -> list[Row]:
    """For a transfer with a sent and a received amount. An exchange within the account has both sides."""
    first = table.columns.first
    way = row.cell(first("direction"))
    received = row.changed({first("direction"): "+", first("fee"): ""})
    for own, other in ((first("amount"), first("received")), (first("currency"), first("foreign_currency"))):
        received = received.changed({own: row.cell(other), other: row.cell(own)})
    if key(way) == config("words")["own_exchange"]:
        return [row.changed({first("direction"): "-"}), received]
    return [received if direction(way) > 0 else row]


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
    """Drops a last row that only adds up the columns, if it has no date or is called the total."""

    def is_sum(column: int) -> bool:
        *values, last = (each.value(mark) if (each := parse_amount(row.cell(column))) else 0 for row in rows)
        return abs(sum(values)) == abs(last)

    is_total = len(rows) > 2 and label_of(rows[-1]) == "total"
    if is_total or (len(rows) > 1 and not parse_column_date(rows[-1].cell(table.date_column))):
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
    if not gain and not table.columns.has("received"):
        table.warnings.append(
            f"{table.sheet.place(charged[0].row)}: no balance shows whether the amount includes the fee of "
            f"{abs(charged[0].fee)}. Fees are taken to be charged on top."
        )
    for entry in charged:
        entry.amount = with_fee(entry)


def _fill_dates(table: Table, entries: Sequence[Entry], balances: Balances) -> None:
    """Some banks print each day's date once. Only the balances can show that such rows are transactions."""
    column, date = table.date_column, ""
    if not any(is_blank(entry.row.cell(column)) for entry in entries):
        return
    amount_of = max((as_read, negated), key=balances.agreeing)
    steps = [step for step in balances.steps(amount_of) if step.holds(amount_of)]
    confirmed = {entry.row.number for step in steps for entry in step.entries}
    for entry in entries:
        if not is_blank(entry.row.cell(column)):
            date = entry.row.cell(column)
        elif date and entry.row.number in confirmed:
            entry.row = entry.row.changed({column: date})
        else:
            raise table.sheet.error(entry.row, f"the amount {entry.amount} has no date.")


def _warn_of_unknown_status(table: Table, rows: Sequence[Row]) -> None:
    first_rows = {row.cell(table.columns.first("status")): row for row in reversed(rows)}
    unknown = [status for status in first_rows if status and not meaning("status", status)]
    if len(first_rows) > 1:
        table.warnings += [
            f"{table.sheet.place(first_rows[status])}: the status {status[:40]!r} is taken to mean booked."
            for status in unknown[:3]
        ]
