"""Giving each column of a bank's table its role, from the header's names and the cells below."""

import functools
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import regex

from queueloop.builtin.statements import table_words as vocabulary
from queueloop.builtin.statements.table_cells import is_blank, parse_amount, parse_column_date, parse_date
from queueloop.builtin.statements.table_rows import Row

DATE_ROLES = ("booking_date", "date", "value_date", "other_date")
MONEY_ROLES = ("billed_amount", "amount", "debit", "credit")
TEXT_ROLES = ("party", "payee", "payer", "description", "reference", "type")
MAX_NAME_LENGTH = 80

_GUESSED = 1000  # the rank of a role that only part of the name suggests
_TOKEN = regex.compile(r"\p{L}*\p{Sc}|\p{L}+")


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


def is_header(cells: Sequence[str]) -> bool:
    """Whether it names a date and an amount, and holds neither."""
    if any(parse_date(cell) or parse_amount(cell) for cell in cells if any(map(str.isdigit, cell))):
        return False
    dates = {column for column, cell in enumerate(cells) if _roles_of(cell).keys() & DATE_ROLES}
    money = {column for column, cell in enumerate(cells) if _roles_of(cell).keys() & MONEY_ROLES}
    return bool(dates and money) and len(dates | money) > 1


def named_columns(names: Sequence[str], rows: Sequence[Row]) -> Columns | None:
    """None unless there is a column of dates and one of amounts."""
    dated = [row for row in rows if any(map(parse_column_date, row.cells))]
    ranked: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for column, name in enumerate(names):
        cells = [cell for row in dated if not is_blank(cell := row.cell(column))]
        for role, rank in _roles_of(name).items():
            if _fits(role, cells, is_guess=rank == _GUESSED):
                ranked[role].append((rank, column))
    roles = {role: [column for _, column in sorted(found)] for role, found in ranked.items()}
    columns = Columns(names, roles, _language(names))
    _drop_empty_columns(columns, dated)
    _choose_money(columns, dated)
    _choose_currency(columns)
    if not columns.has("direction") and (found := direction_column(columns, dated)) is not None:
        roles["direction"] = [found]
    return columns if columns.has(*DATE_ROLES) and columns.money else None


def direction_column(columns: Columns, rows: Sequence[Row]) -> int | None:
    """A column of nothing but words such as D and C, whose name does not say so."""
    for column in range(max((len(row.cells) for row in rows), default=0)):
        cells = [row.cell(column) for row in rows if any(row.cell(each) for each in columns.money)]
        found = set(map(vocabulary.direction, filter(None, cells)))
        is_beside = not columns.name(column) and column - 1 in columns.money
        is_expected = is_beside or column in columns.all("type")
        if found and 0 not in found and (is_expected or (len(found) == 2 and all(cells))):
            return column
    return None


@functools.cache
def _known_names() -> dict[str, list[tuple[str, str, int]]]:
    """For each name, its languages, roles and ranks."""
    known = defaultdict(list)
    for language, roles in vocabulary.config("columns").items():
        for role, names in roles.items():
            for rank, name in enumerate(vocabulary.listed(names)):
                known[vocabulary.key(name)].append((language, role, rank))
    return dict(known)


def _entries(name: str) -> list[tuple[str, str, int]]:
    """Tries the whole name, then without its currency, then without a remark such as (UTC)."""
    bare = _TOKEN.sub(lambda token: "" if vocabulary.is_currency_word(token[0]) else token[0], name)
    forms = [name, bare, regex.sub(r"(?i)\s(?:in|en|em|i|w)\W*$", "", bare)]
    if not {"ignored", "foreign_amount"} & set(vocabulary.phrases_in("name_parts", name)):
        forms.append(regex.sub(r"[(（\[].*", "", bare))
    return next(filter(None, (_known_names().get(vocabulary.key(form)) for form in forms)), [])


@functools.lru_cache(maxsize=vocabulary.CACHE_SIZE)
def _roles_of(name: str) -> dict[str, int]:
    if len(name) > MAX_NAME_LENGTH or not name:
        return {}
    if entries := _entries(name):
        return {role: rank for _, role, rank in reversed(entries)}
    if vocabulary.currency_named(name.strip("()$ ") or name) is not None:
        return {"amount": _GUESSED, "currency": _GUESSED}
    parts = set(vocabulary.phrases_in("name_parts", name)) if len(name.split()) <= 6 else set()
    if {"debit", "credit"} <= parts:
        return {"amount": _GUESSED, "direction": _GUESSED}
    if "date" not in parts:
        parts.discard("value_date")
    role = next((role for role in vocabulary.config("words")["name_parts"] if role in parts), None)
    return {role: _GUESSED} if role else {}


def _language(names: Sequence[str]) -> str | None:
    languages = [{language for language, _, _ in _entries(name[:MAX_NAME_LENGTH])} for name in names]
    foreign = [each for each in languages if each and "en" not in each]
    if len(foreign) < 2:
        return None
    return max(vocabulary.config("columns"), key=lambda language: sum(language in each for each in foreign))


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
    for group in (DATE_ROLES, ("billed_amount", "amount"), ("balance",), ("currency",), ("direction",)):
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
    billed, amount = columns.first("billed_amount"), columns.first("amount")
    if billed is not None:
        roles["fee"] = []
        if amount is not None and not columns.has("foreign_amount"):
            roles["foreign_amount"] = [amount]
        roles["amount"] = [billed]
    sides = [*roles["debit"][:1], *roles["credit"][:1]]
    amount = columns.first("amount")
    is_complete = len(sides) == 2 and all(
        any(parse_amount(row.cell(side)) for side in sides)
        for row in rows
        if (found := parse_amount(row.cell(amount))) and not found.is_zero
    )
    if amount is None or is_complete:
        roles.update(amount=[], debit=roles["debit"][:1], credit=roles["credit"][:1])
    else:
        roles.update(amount=[amount], debit=[], credit=[])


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
        if beside and (len(found) > 1 or not columns.has("billed_amount") or abs(foreign - own) <= 2):
            columns.roles["foreign_currency"] = beside[:1]
            found.remove(beside[0])
    columns.roles["currency"] = found
