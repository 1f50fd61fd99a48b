"""The amounts of a table's rows as printed, before it is known which sign means money out."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from babel.numbers import get_currency_precision

from queueloop.builtin.statements import table_notes
from queueloop.builtin.statements.table_cells import Amount, is_blank, parse_amount
from queueloop.builtin.statements.table_layout import Table
from queueloop.builtin.statements.table_rows import Row
from queueloop.builtin.statements.table_words import currency_in, currency_named

_NUMBER_ROLES = ("amount", "debit", "credit", "balance", "fee")


@dataclass
class Entry:
    row: Row
    amount: Decimal
    currency: str | None
    balance: Decimal | None
    fee: Decimal
    account: str
    chain: tuple[str | None, ...]  # entries with the same chain share a running balance


def read_entries(table: Table, rows: Sequence[Row], mark: str) -> list[Entry]:
    """With a debit and a credit column, the amount is the credit less the debit."""
    columns = table.columns
    entries: list[Entry] = []
    factors = {column: _factor(table, rows, column) for column in columns.money}
    stated, account = stated_currency(table), table_notes.account_in(table.notes)
    for row in rows:
        amounts = {column: found for column in factors if (found := amount_at(table, row, column))}
        total = sum((each.value(mark) * factors[column] for column, each in amounts.items()), Decimal(0))
        currency = _currency(table, row, amounts) or stated
        balance, fee = (
            parse_amount(row.cell(columns.first("balance"))),
            amount_at(table, row, columns.first("fee")),
        )
        own = row.cell(columns.first("account")) if columns.has("account") else ""
        entries.append(
            Entry(
                row,
                total,
                currency,
                balance_value(balance, mark) if balance else None,
                fee.value(mark) if fee else Decimal(0),
                own or (entries[-1].account if entries else account),
                (own, currency, row.cell(columns.first("pocket"))),
            )
        )
    return entries


def amount_at(table: Table, row: Row, column: int | None) -> Amount | None:
    if is_blank(cell := row.cell(column)) or currency_named(cell) is not None:
        return None
    if not (amount := parse_amount(cell)):
        raise table.sheet.error(row, f"{cell[:60]!r} is not an amount.")
    return amount


def balance_value(balance: Amount, mark: str) -> Decimal:
    return -abs(balance.value(mark)) if balance.direction < 0 else balance.value(mark)


def stated_currency(table: Table) -> str | None:
    """The currency in the header or the notes."""
    names = map(table.columns.name, [*table.columns.money, *table.columns.all("balance")[:1]])
    return next(filter(None, map(currency_in, names)), None) or table_notes.currency_in(table.notes)


def decimal_mark(table: Table, rows: Sequence[Row], option: str | None) -> str:
    """The mark for amounts such as 1,234, which the table's other amounts nearly always show."""
    cells = [(row, row.cell(column)) for column in table.columns.all(*_NUMBER_ROLES) for row in rows]
    amounts = [(row, cell, amount) for row, cell in cells if (amount := parse_amount(cell))]
    doubtful = [(row, cell, amount) for row, cell, amount in amounts if amount.is_ambiguous]
    if not doubtful:
        return "."
    shown = _marks_shown(table, rows, _NUMBER_ROLES) or _marks_shown(
        table, rows, ("foreign_amount", "ignored")
    )
    if len(shown) == 1:
        return shown.pop()
    row, cell, amount = doubtful[0]
    currency = _currency(table, row, {0: amount}) or stated_currency(table)
    grouping = {"," if "," in cell else "." for _, cell, _ in doubtful}
    is_whole = not shown and _has_whole_amounts(table, [each for _, _, each in amounts], currency)
    if is_whole and grouping == {","}:
        return "."
    if is_whole and grouping == {"."} and table.sheet.separator:  # in a workbook, it may be a number cell
        return ","
    if option:
        return option
    raise table.sheet.error(
        row,
        f"the amount {cell} could be {amount.readings['.']} or {amount.readings[',']}. "
        "Say which with --decimal-mark . or --decimal-mark ,",
    )


def _marks_shown(table: Table, rows: Sequence[Row], roles: Sequence[str]) -> set[str]:
    amounts = (parse_amount(row.cell(column)) for column in table.columns.all(*roles) for row in rows)
    return {mark for each in amounts if each and len(each.readings) == 1 for mark in each.readings}


def _has_whole_amounts(table: Table, amounts: Sequence[Amount], currency: str | None) -> bool:
    """Some cards print every amount with three decimals, so the currency alone does not show it."""
    precision = get_currency_precision(currency) if currency else None
    if table.columns.language in ("ja", "zh", "ko") or precision == 0:
        return True
    return precision == 2 and any(not each.has_mark and not each.is_zero for each in amounts)


def _factor(table: Table, rows: Sequence[Row], column: int) -> int:
    """Banks print debits, and some credits, with either sign. The rarer sign in a column is a reversal."""
    if column in table.columns.all("amount"):
        return 1
    amounts = [each for row in rows if (each := amount_at(table, row, column)) and not each.is_zero]
    negative = sum(each.sign < 0 for each in amounts)
    printed = -1 if negative * 2 > len(amounts) else 1
    return -printed if column in table.columns.all("debit") else printed


def _currency(table: Table, row: Row, amounts: dict[int, Amount]) -> str | None:
    """A currency column beside an amount that names its own is that of the original payment."""
    printed = (each.currency for each in amounts.values())
    named = (currency_in(table.columns.name(column)) for column in amounts)
    return next(
        filter(None, (*printed, *named, currency_named(row.cell(table.columns.first("currency"))))), None
    )
