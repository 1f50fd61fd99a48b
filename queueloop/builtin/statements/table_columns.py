"""Giving each column of a bank's table its role, from the header's names and the cells below."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

import regex

from queueloop.builtin.statements import table_words as vocabulary
from queueloop.builtin.statements.table_cells import is_blank, parse_amount, parse_column_date, parse_date
from queueloop.builtin.statements.table_names import GUESSED, language_of, roles_of
from queueloop.builtin.statements.table_rows import Row

DATE_ROLES = ("booking_date", "date", "value_date", "other_date")
MONEY_ROLES = ("net_amount", "billed_amount", "amount", "debit", "credit")
TEXT_ROLES = ("party", "payee", "payer", "description", "reference", "type")


@dataclass
class Columns:
    names: Sequence[str] = ()  # empty if the table has no header
    roles: dict[str, list[int]] = field(default_factory=dict)  # the best column first
    language: str | None = None  # of the header, if that is certain and not English
    is_inferred: bool = False  # from the cells alone

    def all(self, *roles: str) -> list[int]:
        return list(dict.fromkeys(column for role in roles for column in self.roles.get(role, ())))

    def first(self, *roles: str) -> int | None:
        return next((self.roles[role][0] for role in roles if self.roles.get(role)), None)

    def has(self, *roles: str) -> bool:
        return self.first(*roles) is not None

    def name(self, column: int | None) -> str:
        return self.names[column] if column is not None and column < len(self.names) else ""

    @property
    def money(self) -> list[int]:
        """The amount's column, or those of the debit and the credit."""
        return self.all("amount", "debit", "credit")


def holds_values(cells: Sequence[str]) -> bool:
    return any(parse_date(cell) or parse_amount(cell) for cell in cells if any(map(str.isdigit, cell)))


def is_header(cells: Sequence[str]) -> bool:
    """Whether it names a date and an amount, and holds neither."""
    if holds_values(cells):
        return False
    dates = {column for column, cell in enumerate(cells) if roles_of(cell).keys() & DATE_ROLES}
    money = {column for column, cell in enumerate(cells) if roles_of(cell).keys() & MONEY_ROLES}
    return bool(dates and money) and len(dates | money) > 1


def named_columns(names: Sequence[str], rows: Sequence[Row], *, trusts_names: bool = False) -> Columns | None:
    """None unless there is a column of dates and one of amounts, by their cells or with `trusts_names`."""
    dated = [row for row in rows if any(map(parse_column_date, row.cells))]
    ranked: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for column, name in enumerate(names):
        cells = [cell for row in dated if not is_blank(cell := row.cell(column))]
        for role, rank in roles_of(name).items():
            is_trusted = trusts_names and role in ("booking_date", "date", "amount") and rank != GUESSED
            if is_trusted or _fits(role, cells, is_guess=rank == GUESSED):
                ranked[role].append((rank, column))
    roles = {role: [column for _, column in sorted(found)] for role, found in ranked.items()}
    columns = Columns(names, roles, language_of(names))
    _drop_empty_columns(columns, dated)
    _choose_money(columns, dated)
    _choose_currency(columns)
    _prefer_converted(columns, dated)
    if not columns.has("direction") and (found := direction_column(columns, dated)) is not None:
        roles["direction"] = [found]
    _add_unnamed_roles(columns, _with_money(columns, dated))
    return columns if columns.has(*DATE_ROLES) and columns.money else None


def direction_column(columns: Columns, rows: Sequence[Row]) -> int | None:
    """A column of nothing but words such as D and C, whose name does not say so."""
    with_money = _with_money(columns, rows)
    for column in range(max((len(row.cells) for row in rows), default=0)):
        cells = [row.cell(column) for row in with_money]
        found = set(map(vocabulary.direction, filter(None, cells)))
        is_beside = not columns.name(column) and column - 1 in columns.money
        is_expected = is_beside or column in columns.all("type")
        # A list of card payments may say whether each card is a debit or a credit card.
        is_plain = len(found) == 2 and all(cells) and column not in columns.all("ignored")
        if found and 0 not in found and (is_expected or is_plain):
            return column
    return None


def _with_money(columns: Columns, rows: Sequence[Row]) -> list[Row]:
    money = columns.money
    return [row for row in rows if any(map(row.cell, money))]


def _add_unnamed_roles(columns: Columns, rows: Sequence[Row]) -> None:
    """Goes by the cells where a name is unknown or misleads."""
    roles, known = columns.roles, columns.all(*columns.roles)
    cells = {column: {row.cell(column) for row in rows} for column in range(len(columns.names))}
    unknown = {column: each for column, each in cells.items() if column not in known and any(each)}
    for column, each in unknown.items():
        statuses = {vocabulary.meaning("status", cell) for cell in each if cell}
        if statuses == {"booked", "not_booked"}:
            roles.setdefault("status", []).append(column)
        elif len(each) == 1 and vocabulary.currency_named(min(each)) and not columns.has("currency"):
            roles["currency"] = [column]
    if not columns.has("party", "payee", "description"):
        texts = sorted([*columns.all("reference"), *unknown], key=lambda each: -wordiness(cells[each]))
        roles["description"] = [each for each in texts[:1] if wordiness(cells[each]) > 3]
    # What is the same in every row, and stands before the date, is about the holder's own account.
    own = [each for each in range(columns.first(*DATE_ROLES) or 0) if len(cells[each]) == 1]
    roles["description"] = [each for each in columns.all("description") if each not in own] or columns.all(
        "description"
    )
    if not columns.has("account"):
        roles["account"] = [each for each in columns.all("party_account") if each in own]


def wordiness(cells: Iterable[str]) -> int:
    """A description has the most to say, whereas a code or the account's name repeats."""
    return sum(len(vocabulary.key(cell)) for cell in set(cells))


def _fits(role: str, cells: Sequence[str], *, is_guess: bool) -> bool:
    test: Callable[[str], object]
    if role in DATE_ROLES:
        test = parse_date if is_guess or role == "value_date" else parse_column_date
    elif role in (*MONEY_ROLES, "balance", "fee", "foreign_amount"):
        test = parse_amount
    elif role in ("currency", "foreign_currency"):
        test = vocabulary.currency_named
    elif role == "direction":
        test = vocabulary.direction
    elif role == "party_account":
        test = regex.compile(r"\d{4}").search
    else:
        return True
    passed = sum(map(bool, map(test, cells)))
    # One good cell keeps a debit or credit column, so that its bad cells are reported and not lost.
    return passed * 2 >= len(cells) or (role in ("debit", "credit") and (passed > 0 or not is_guess))


def _drop_empty_columns(columns: Columns, rows: Sequence[Row]) -> None:
    """An empty column yields to a filled one that can take its place."""
    for group in (
        DATE_ROLES,
        ("net_amount", "billed_amount", "amount"),
        ("debit",),
        ("credit",),
        ("balance",),
        ("currency",),
        ("direction",),
    ):
        filled = {each for each in columns.all(*group) if any(not is_blank(row.cell(each)) for row in rows)}
        if filled or group == ("direction",):
            for role in group:
                columns.roles[role] = [each for each in columns.all(role) if each in filled]


def _choose_money(columns: Columns, rows: Sequence[Row]) -> None:
    """Leaves either the amount, or the debit and the credit."""
    roles, dates = columns.roles, columns.all(*DATE_ROLES)
    taken = [*dates[:1], *columns.all("direction")]
    for role in MONEY_ROLES:
        roles[role] = [each for each in columns.all(role) if each not in taken]
    roles["amount"] = _amount_columns(columns, rows)
    sides = [*roles["debit"][:1], *roles["credit"][:1]]
    amount = columns.first("amount")
    is_complete = len(sides) == 2 and all(
        any(parse_amount(row.cell(side)) for side in sides)
        for row in rows
        if (found := parse_amount(row.cell(amount))) and not found.is_zero
    )
    if amount is None and len(sides) == 1 and any("-" in row.cell(sides[0]) for row in rows):
        roles.update(amount=sides, debit=[], credit=[])  # a signed column with a name such as Payments
    elif amount is None or is_complete:
        roles.update(amount=[], debit=roles["debit"][:1], credit=roles["credit"][:1])
    else:
        roles.update(debit=[], credit=[])


def _amount_columns(columns: Columns, rows: Sequence[Row]) -> list[int]:
    """There are several only if each has its own currency and they never share a row."""
    found = columns.all("amount")
    if columns.has("net_amount") and (columns.has("fee") or not found):  # without a fee, it is net of VAT
        columns.roles["fee"] = []
        return columns.all("net_amount")[:1]
    currencies = {each: vocabulary.currency_in(columns.name(each)) for each in found}
    if all(currencies.values()) and all(sum(bool(row.cell(each)) for each in found) <= 1 for row in rows):
        return columns.all("billed_amount")[:1] or found
    known = [each for each in found if roles_of(columns.name(each))["amount"] != GUESSED]
    found = known or (found if len(found) == 1 else [])
    of_balance = vocabulary.currency_in(columns.name(columns.first("balance")))

    def unlikeliness(column: int) -> tuple[int, bool, bool]:
        blanks = sum(is_blank(row.cell(column)) for row in rows)
        return blanks, not currencies[column], currencies[column] != of_balance

    best = [*columns.all("billed_amount"), *sorted(found, key=unlikeliness)][:1]
    if found and found[:1] != best and not columns.has("foreign_amount"):
        columns.roles["foreign_amount"] = found[:1]
    return best


def _choose_currency(columns: Columns) -> None:
    """Of several columns that are all called currency, each belongs to the amount on its left."""
    found, foreign = columns.all("currency"), columns.first("foreign_amount")
    if not columns.money:
        return
    own = max(columns.money)
    if len({columns.name(each) for each in found}) == 1:
        found.sort(key=lambda each: (abs(each - own), each < own))
    if foreign is not None and not columns.has("foreign_currency"):
        beside = [each for each in (foreign + 1, foreign - 1) if each in found and each != own + 1]
        if beside:
            columns.roles["foreign_currency"] = beside[:1]
            found.remove(beside[0])
    columns.roles["currency"] = found


def _prefer_converted(columns: Columns, rows: Sequence[Row]) -> None:
    """A column that repeats the amounts in one currency, and no others, has them all in that currency."""
    amount = columns.first("amount")
    if amount is None or columns.has("balance", "billed_amount", "received"):
        return
    codes = [vocabulary.currency_named(row.cell(amount + 1)) for row in rows]
    if not all(codes) or len(set(codes)) < 2:
        return
    sizes = [_size(row.cell(amount)) for row in rows]
    for column in sorted(set(range(len(columns.names))) - set(columns.all(*columns.roles))):
        others = [_size(row.cell(column)) for row in rows]
        seen = {(code, size == other) for code, size, other in zip(codes, sizes, others, strict=True)}
        if all(others) and len(seen) == len(set(codes)) and sum(is_same for _, is_same in seen) == 1:
            own = [each for each in columns.all("currency") if each != amount + 1]
            columns.roles.update(
                amount=[column], currency=own, foreign_amount=[amount], foreign_currency=[amount + 1]
            )
            return


def _size(cell: str) -> Decimal | None:
    return abs(amount.value(".")) if (amount := parse_amount(cell)) else None
