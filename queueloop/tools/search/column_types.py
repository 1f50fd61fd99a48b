"""Inferring a column's type and decimal mark from all of its values."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from queueloop.tools.search.amounts import EXACT_DIGITS, Amount, exact_decimal, read_amount
from queueloop.tools.search.limits import MAX_CELL_CHARACTERS
from queueloop.tools.search.rows import Value, value_text

_NO_VALUE = frozenset(("-", "--", "–", "—", "n/a", "#n/a", "na", "nan", "null", "none"))
_AMOUNT_LIKE = re.compile(r"\D{0,8}\d[\d.,'’\s]{0,30}\D{0,8}")
_MISREAD_BY_SQL = re.compile(r"\d[.,'’]\d|\d\s\d{3}\b|[$€£¥₹]")
_DATE = re.compile(r"\d\d?\.\d\d?\.\d{2,4}|\d{4}\.\d\d?\.\d\d?")
_UNITS_WITH_A_POINT = frozenset("$£¥")
_EXAMPLE_CHARACTERS = 20


@dataclass(frozen=True)
class SqlColumn:
    name: str
    kind: Literal["number", "boolean", "text", "unclear"]  # unclear: text that SQL would misread as numbers
    note: str = ""  # a number's unit, an example of text, or what is unclear
    mark: str = "."

    def to_sql(self, value: Value | None) -> str | float | None:
        if value is None:
            return None
        if self.kind in ("text", "unclear"):
            return value_text(value)[:MAX_CELL_CHARACTERS]
        if not isinstance(value, str):
            return float(value)
        return float(amount.readings[self.mark]) if (amount := read_amount(value)) else None


class ColumnProfile:
    """Sees each value of a column once, and keeps only counts and examples."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._count = self._booleans = self._amount_like_count = 0
        self._example = self._non_amount = self._ambiguous = ""
        self._could_be_misread = False
        self._units: set[str] = set()
        self._needed_marks: dict[str, str] = {}  # each decimal mark, with an example that needs it

    @property
    def marks(self) -> set[str]:
        """The decimal marks that a column of amounts is seen to use."""
        return set() if self._non_amount else set(self._needed_marks)

    def add(self, value: Value) -> None:
        text = value_text(value)
        if text.lower() in _NO_VALUE:
            return
        shown = " ".join(text[:100].split())
        shown = shown if len(shown) <= _EXAMPLE_CHARACTERS else shown[: _EXAMPLE_CHARACTERS - 1] + "…"
        self._count += 1
        self._booleans += isinstance(value, bool)
        self._example = self._example or shown
        amount = _amount(value)
        if amount or (_AMOUNT_LIKE.fullmatch(text) and not _DATE.fullmatch(text)):
            self._amount_like_count += 1
            self._could_be_misread = self._could_be_misread or bool(_MISREAD_BY_SQL.search(text))
        if not amount:
            self._non_amount = self._non_amount or shown
            return
        self._units.update(filter(None, [amount.unit]))
        if len(amount.readings) == 1:
            self._needed_marks.setdefault(next(iter(amount.readings)), shown)
        elif len(set(amount.readings.values())) > 1:
            self._ambiguous = self._ambiguous or shown

    def column(self, marks_of_table: set[str]) -> SqlColumn:
        if self._count and self._booleans == self._count:
            return SqlColumn(self.name, "boolean")
        holds_amounts = self._could_be_misread and 2 * self._amount_like_count >= self._count
        if not self._count or (self._non_amount and not holds_amounts):
            return SqlColumn(self.name, "text", self._example)
        marks = self.marks or ({"."} if self._units & _UNITS_WITH_A_POINT else marks_of_table)
        if reason := self._why_unclear(marks):
            return SqlColumn(self.name, "unclear", reason)
        return SqlColumn(self.name, "number", "".join(self._units), min(marks, default="."))

    def _why_unclear(self, marks: set[str]) -> str | None:
        if self._non_amount:
            return f"'{self._non_amount}' is not a plain amount"
        if len(self._units) > 1:
            return f"it mixes {' and '.join(sorted(self._units)[:3])}"
        if len(self._needed_marks) > 1:
            return f"it mixes '{self._needed_marks['.']}' and '{self._needed_marks[',']}'"
        if self._ambiguous and len(marks) != 1:
            return f"'{self._ambiguous}' may have decimals or thousands"
        return None


def _amount(value: Value) -> Amount | None:
    if isinstance(value, str):
        return read_amount(value)
    number = value if isinstance(value, Decimal) else exact_decimal(value)
    is_identifier = isinstance(value, int) and abs(value) >= 10**EXACT_DIGITS
    if isinstance(value, bool) or is_identifier or not number.is_finite():
        return None
    return Amount(dict.fromkeys(".,", number))
