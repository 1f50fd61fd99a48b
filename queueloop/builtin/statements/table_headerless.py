"""Giving columns their roles from the cells alone, for a table without a header that we know."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise

from stdnum import iban

from queueloop.builtin.statements.table_cells import Amount, is_blank, parse_amount, parse_date
from queueloop.builtin.statements.table_columns import Columns, direction_column
from queueloop.builtin.statements.table_rows import Row
from queueloop.builtin.statements.table_words import currency_named, meaning, words

MAX_MONEY_COLUMNS = 8


def looks_like_entry(row: Row) -> bool:
    return any(map(parse_date, row.cells)) and any(
        parse_amount(cell) and not parse_date(cell) for cell in row.cells
    )


def inferred_columns(sample: Sequence[Row]) -> Columns | None:
    """None unless one column, or one pair of columns, is plainly the amount."""
    rows = [row for row in sample if looks_like_entry(row)]
    cells = [
        [row.cell(column) for row in rows] for column in range(max((len(r.cells) for r in rows), default=0))
    ]
    dates = [column for column, each in enumerate(cells) if _is_date_column(each)]
    numbers = {
        column: [parse_amount(cell) for cell in each]
        for column, each in enumerate(cells)
        if column not in dates and _is_money_column(each)
    }
    if not dates or len(numbers) > MAX_MONEY_COLUMNS or not (roles := _money_roles(numbers)):
        return None
    columns = Columns(roles=roles | {"date": dates[:1], "other_date": dates[1:]}, is_inferred=True)
    if (found := direction_column(columns, rows)) is not None:
        columns.roles["direction"] = [found]
    taken = {*dates, *numbers, found}
    _add_text_roles(columns, {column: each for column, each in enumerate(cells) if column not in taken})
    return columns


def _is_date_column(cells: list[str]) -> bool:
    # Six digits are more often a sort code or a cheque's number.
    dates = [cell for cell in cells if parse_date(cell) and not (cell.isdigit() and len(cell) < 8)]
    is_sort_code = len(set(cells)) == 1 and len(cells) > 3 and len(cells[0]) == 8 and cells[0].count("-") == 2
    return len(dates) * 2 > len(cells) and not is_sort_code


def _is_money_column(cells: list[str]) -> bool:
    filled = [cell for cell in cells if not is_blank(cell)]
    amounts = [amount for amount in map(parse_amount, filled) if amount]
    is_money = any((each.has_mark or each.sign or each.currency) and not each.is_zero for each in amounts)
    return is_money and len(amounts) * 2 > len(filled)


def _money_roles(numbers: dict[int, list[Amount | None]]) -> dict[str, list[int]]:
    values = {column: list(map(_value, amounts)) for column, amounts in numbers.items()}
    full = [column for column, amounts in numbers.items() if sum(map(bool, amounts)) * 10 > len(amounts) * 8]
    options = [({"amount": [column]}, values[column]) for column in full]
    for left, right in pairwise(numbers):
        pairs = list(zip(values[left], values[right], strict=True))
        if right == left + 1 and not any(debit and credit for debit, credit in pairs):
            sums = [abs(credit) - abs(debit) for debit, credit in pairs]
            options.insert(0, ({"debit": [left], "credit": [right]}, sums))
    confirmed = [
        roles | {"balance": [column]}
        for roles, amounts in options
        for column in full
        if [column] not in roles.values() and _is_balance(values[column], amounts)
    ]
    if confirmed:
        return confirmed[0]
    if options and len(options[0][0]) == len(numbers):
        return options[0][0]
    return options[0][0] if len(options) == 1 and len(numbers) - len(options[0][0]) > 0 and full else {}


def _value(amount: Amount | None) -> Decimal:
    return max(amount.readings.values()) * (amount.sign or 1) if amount else Decimal(0)


def _is_balance(balances: list[Decimal], amounts: list[Decimal]) -> bool:
    steps = [abs(after - before) for before, after in pairwise(balances)]
    return any(
        sum(step == abs(amount) != 0 for step, amount in zip(steps, moved, strict=True)) * 2 > len(steps)
        for moved in (amounts[1:], amounts[:-1])
    )


def _add_text_roles(columns: Columns, cells: dict[int, list[str]]) -> None:
    texts = []
    for column, each in cells.items():
        filled = [cell for cell in each if not is_blank(cell)]
        if not filled:
            continue
        if all(map(currency_named, filled)):
            role = "currency"
        elif sum(map(iban.is_valid, filled)) * 2 > len(filled):
            role = "account" if len(set(each)) == 1 and not columns.has("account") else "party_account"
        elif all(meaning("status", cell) for cell in filled):
            role = "status"
        else:
            texts += [column] if any(map(words, filled)) else []
            continue
        columns.roles.setdefault(role, []).append(column)
    # The description has the most to say. A code or the account's name repeats.
    texts.sort(key=lambda column: -sum(len("".join(words(cell))) for cell in set(cells[column])))
    main = (
        sorted(texts[:2])
        if all(len(set(cells[each])) * 4 > len(cells[each]) * 3 for each in texts[:2])
        else []
    )
    texts = list(dict.fromkeys([*(each for each in main if max(map(len, cells[each])) > 4), *texts]))
    columns.roles.update(description=texts[:1], reference=sorted(texts[1:]))
