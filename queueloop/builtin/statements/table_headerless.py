"""Giving columns their roles from the cells alone, for a table without a header that we know."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

from queueloop.builtin.statements.table_cells import Amount, is_blank, parse_amount, parse_date
from queueloop.builtin.statements.table_columns import Columns, direction_column, wordiness
from queueloop.builtin.statements.table_notes import IBAN
from queueloop.builtin.statements.table_rows import Row
from queueloop.builtin.statements.table_words import currency_named, meaning, words

MAX_NUMBER_COLUMNS = 12

Numbers = dict[int, list[Amount | None]]  # by column
Roles = dict[str, list[int]]


def looks_like_entry(row: Row) -> bool:
    return any(map(parse_date, row.cells)) and any(
        parse_amount(cell) and not parse_date(cell) for cell in row.cells
    )


def inferred_columns(sample: Sequence[Row]) -> Columns | None:
    """None unless one column, or one pair of columns, is plainly the amount."""
    rows = [row for row in sample if looks_like_entry(row)]
    width = max((len(row.cells) for row in rows), default=0)
    cells = [[row.cell(column) for row in rows] for column in range(width)]
    dates = [column for column, each in enumerate(cells) if _is_date_column(each)]
    numbers = {
        column: [parse_amount(cell) for cell in each]
        for column, each in enumerate(cells)
        if column not in dates and _is_number_column(each)
    }
    if not dates or len(numbers) > MAX_NUMBER_COLUMNS:
        return None
    if not (roles := _confirmed_roles(numbers, _direction_of(cells[dates[0]])) or _plain_roles(numbers)):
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


def _is_number_column(cells: list[str]) -> bool:
    filled = [cell for cell in cells if not is_blank(cell)]
    amounts = [amount for amount in map(parse_amount, filled) if amount]
    return len(amounts) * 2 > len(filled) and not all(each.is_zero for each in amounts)


def _candidates(numbers: Numbers) -> Iterator[tuple[Roles, list[Decimal]]]:
    """Each pair of columns that never share a row, and each column that is filled, with its amounts."""
    for left, right in pairwise(numbers):
        pairs = list(zip(map(_value, numbers[left]), map(_value, numbers[right]), strict=True))
        if right == left + 1 and not any(debit and credit for debit, credit in pairs):
            yield {"debit": [left], "credit": [right]}, [debit + credit for debit, credit in pairs]
    for column, amounts in numbers.items():
        if sum(map(bool, amounts)) * 10 > len(amounts) * 8:
            yield {"amount": [column]}, list(map(_value, amounts))


def _direction_of(dates: list[str]) -> int:
    """1 if the table runs oldest first, -1 if newest first, and 0 if that is not clear."""
    first, last = parse_date(dates[0]), parse_date(dates[-1])
    orders = first.keys() & last.keys() - {"ymd"}
    ways = {(first[order] < last[order]) - (first[order] > last[order]) for order in orders}
    return ways.pop() if len(ways) == 1 else 0


def _confirmed_roles(numbers: Numbers, way: int) -> Roles | None:
    """The amounts by which a balance moves, from one column to the next or from row to row."""
    values = {column: list(map(_value, amounts)) for column, amounts in numbers.items()}
    candidates = [
        (roles, amounts, [column for column in values if [column] not in roles.values()])
        for roles, amounts in _candidates(numbers)
    ]
    for roles, amounts, others in candidates:
        for before in (column for column in others if column + 1 in others):
            moves = zip(values[before], amounts, values[before + 1], strict=True)
            # Side by side, the three could as well be an amount, a fee and their sum.
            is_apart = roles.get("amount") not in ([before - 1], [before + 2])
            if is_apart and all(start + amount == end for start, amount, end in moves):
                return roles | {"balance": [before + 1]}
    for roles, amounts, others in candidates:
        for column in others:
            if ways := _balance_ways(values[column], amounts):
                # Against the dates, it is the balance before each entry, which only an account prints.
                is_before = way and way not in ways and "amount" in roles
                return roles | {"bank" if is_before else "balance": [column]}
    return None


def _plain_roles(numbers: Numbers) -> Roles | None:
    """The only columns that are written as money. Sparse ones, such as a foreign amount, yield to signs."""
    money = {
        column: amounts
        for column, amounts in numbers.items()
        if any(each and (each.has_mark or each.sign or each.currency) for each in amounts)
    }
    found = list(_candidates(money))
    if found and (len(found[0][0]) == len(money) or (len(found) == 1 and min(found[0][1]) < 0)):
        return found[0][0]
    return _roles_before_balance(money)


def _roles_before_balance(money: Numbers) -> Roles | None:
    """Where rows are missing, a balance is known by coming last, being larger, and not sharing the signs."""
    last = max(money, default=0)
    balances = list(map(_value, money.get(last, ())))
    for roles, amounts in _candidates({column: each for column, each in money.items() if column != last}):
        is_larger = sum(balances) > sum(map(abs, amounts))
        if len(roles) == len(money) - 1 and min(amounts) < 0 < min(balances) and is_larger:
            return roles | {"balance": [last]}
    return None


def _value(amount: Amount | None) -> Decimal:
    return max(amount.readings.values()) * (amount.sign or 1) if amount else Decimal(0)


def _balance_ways(balances: list[Decimal], amounts: list[Decimal]) -> list[int]:
    """The directions through the table in which most balances follow from the amounts."""
    steps = [abs(after - before) for before, after in pairwise(balances)]
    return [
        way
        for way, moved in ((1, amounts[1:]), (-1, amounts[:-1]))
        if sum(step == abs(amount) != 0 for step, amount in zip(steps, moved, strict=True)) * 2 > len(steps)
    ]


def _add_text_roles(columns: Columns, cells: dict[int, list[str]]) -> None:
    texts = []
    for column, each in cells.items():
        filled = [cell for cell in each if not is_blank(cell)]
        if not filled:
            continue
        if all(map(currency_named, filled)):
            role = "currency"
        elif sum(bool(IBAN.fullmatch(cell)) for cell in filled) * 2 > len(filled):
            role = "account" if len(set(each)) == 1 and not columns.has("account") else "party_account"
        elif all(meaning("status", cell) for cell in filled):
            role = "status"
        else:
            texts += [column] if any(map(words, filled)) else []
            continue
        columns.roles.setdefault(role, []).append(column)
    texts.sort(key=lambda column: -wordiness(cells[column]))
    names = [each + 1 for each in columns.all("party_account") if each + 1 in texts]
    columns.roles.update(party=names, description=texts[:1], reference=sorted(texts[1:]))
