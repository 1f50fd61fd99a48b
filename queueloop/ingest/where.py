"""The conditions of --where, and whether a row meets them."""

import re
import shlex
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from functools import cached_property
from itertools import groupby
from typing import Any

from queueloop.errors import UsageError

ABSENT = object()  # what a path leads to where an object lacks its key
NO_PARENT = object()  # and where a null or an empty list ends it early

_CONDITION = re.compile(r"\s*(?P<field>[^=]*?)\s*(?P<operator>!=|==?)\s*(?P<value>.*?)\s*", re.S)
_QUOTED = re.compile(r"""(["'])(.*)\1""", re.S)
# As text, 007 and 12e3 are more likely codes than numbers, and 1,234 could be either of two numbers.
_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+][0-9]+)?")
_COMMA_GROUPS = re.compile(r"[-+]?[0-9]{1,3}(?:(?:,[0-9]{3})+\.[0-9]+|(?:,[0-9]{3}){2,})")
_DECIMAL_COMMA = re.compile(r"[-+]?(?:[0-9]{1,3}(?:\.[0-9]{3})+,[0-9]+|[0-9]+,(?![0-9]{3}$)[0-9]+)")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True, order=True)
class Condition:
    field: str
    is_negated: bool
    value: str
    is_quoted: bool  # the value is text, and must be equal letter for letter

    def __str__(self) -> str:
        value = f'"{self.value}"' if self.is_quoted else self.value
        return f"{self.field}{'!=' if self.is_negated else '='}{value}"

    def holds_for(self, row: Mapping[str, Any]) -> bool:
        return any(map(self._equals, cells_at(row, self.field))) != self.is_negated

    def _equals(self, cell: Any) -> bool:
        if isinstance(cell, str) and _composed(cell) == self.value:
            return True
        if self.is_quoted:
            return False
        word = self.value.lower()
        if cell in (None, "", ABSENT, NO_PARENT):
            return word in ("", "null")
        if isinstance(cell, bool):
            return _TRUTH.get(word) is cell
        if word in ("true", "false"):
            return isinstance(cell, str) and cell.lower() == word  # a spreadsheet writes TRUE
        return self._number is not None and _number_in(str(cell)) == self._number

    def differs_only_in_case(self, row: Mapping[str, Any]) -> bool:
        texts = (cell for cell in cells_at(row, self.field) if isinstance(cell, str))
        return any(
            text.strip().casefold() == self.value.casefold() and not self._equals(text) for text in texts
        )

    @cached_property
    def _number(self) -> Decimal | None:
        return _number_in(self.value)


@dataclass(frozen=True)
class Where:
    conditions: tuple[Condition, ...] = ()  # sorted, so that the order of the flags does not matter

    @classmethod
    def parse(cls, texts: Sequence[str]) -> "Where":
        return cls(tuple(sorted(set(map(_parse, [texts] if isinstance(texts, str) else texts)))))

    def __bool__(self) -> bool:
        return bool(self.conditions)

    def __str__(self) -> str:
        return " ".join(f"--where {shlex.quote(str(each))}" for each in self.conditions)

    @property
    def fields(self) -> list[str]:
        return list(dict.fromkeys(each.field for each in self.conditions))

    def matches(self, row: Mapping[str, Any]) -> bool:
        """All conditions must hold, but several `=` on one field are alternatives."""
        groups = groupby(self.conditions, lambda each: (each.field, each.is_negated))
        return all(
            (all if is_negated else any)(each.holds_for(row) for each in group)
            for (_, is_negated), group in groups
        )


def cells_at(value: Any, path: str | None) -> Iterator[Any]:
    """What a dotted path leads to. A list stands for each of its members, and a key may itself hold dots."""
    if isinstance(value, list):
        for member in value or [None]:
            yield from cells_at(member, path)
    elif path is None:
        yield value
    elif not isinstance(value, Mapping):
        yield NO_PARENT if value is None else ABSENT
    elif path in value:
        yield from cells_at(value[path], None)
    elif keys := [key for key in value if path.startswith(f"{key}.")]:
        key = max(keys, key=len)
        yield from cells_at(value[key], path[len(key) + 1 :])
    else:
        yield ABSENT


def paths_in(value: Any, prefix: str = "") -> Iterator[str]:
    if isinstance(value, list):
        for member in value:
            yield from paths_in(member, prefix)
    elif isinstance(value, Mapping):
        for key, part in value.items():
            yield prefix + key
            yield from paths_in(part, f"{prefix}{key}.")


def _parse(text: str) -> Condition:
    found = _CONDITION.fullmatch(_composed(text.encode(errors="replace").decode()))
    if not found or not found["field"] or found["field"].endswith(("<", ">")):
        raise UsageError(f"--where takes FIELD=VALUE or FIELD!=VALUE, not {text!r}.")
    quoted = _QUOTED.fullmatch(found["value"])
    value = quoted[2] if quoted else found["value"]
    return Condition(found["field"], found["operator"] == "!=", value, bool(quoted))


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _number_in(text: str) -> Decimal | None:
    if _COMMA_GROUPS.fullmatch(text):
        text = text.replace(",", "")
    elif _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(".", "").replace(",", ".")
    try:
        return Decimal(text) if _NUMBER.fullmatch(text) else None
    except InvalidOperation:  # an exponent past its limit
        return None
