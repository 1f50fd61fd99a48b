"""Reading a label as a person or a spreadsheet wrote it. The result's value says which type is meant."""

import contextlib
import datetime
import json
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from queueloop.comparison.field_types import FieldType
from queueloop.core.amounts import read_digits
from queueloop.core.formatting import as_text
from queueloop.errors import UsageError
from queueloop.export.matching import number_in, same_members

_TRUTH_VALUES = {
    **dict.fromkeys(("true", "t", "yes", "y", "wahr", "ja", "vrai", "oui", "verdadero", "si", "sí"), True),
    **dict.fromkeys(("false", "f", "no", "n", "falsch", "nein", "faux", "non", "falso"), False),
}
_NOTHING = ("null", "none")
_NO_LABEL = re.compile(
    r"|NaN|#N/A|#(?:DIV/0|VALUE|REF|NUM|NULL)!|#NAME\?"
)  # as programs write a missing value
_NUMBER = re.compile(r"([-+(]?)[$€£¥]? ?([-+]?)([\d.,' ]{1,40}?) ?[$€£¥%]?([-)]?)")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?")
_MIDNIGHT = r"(?:[T ]0?0:00(?::00(?:\.0+)?)?(?:Z|\+00:00)?)?"
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)" + _MIDNIGHT)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)" + _MIDNIGHT)
_WITH_MONTH_NAME = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d %b %y")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_SPACE_BESIDE_OTHER = re.compile(r"(?<!\w) | (?!\w)|(?<=\d) (?=[^\W\d])|(?<=[^\W\d]) (?=\d)")
_OTHER_NUMBERS = ("<super>", "<sub>", "<fraction>")  # NFKC would make 102 of 10²
_ANY_TYPE = FieldType()


class LabelColumn:
    """The whole column settles what one label cannot: the decimal mark, and whether the day comes first."""

    def __init__(self, name: str, labels: Iterable[Any]) -> None:
        self._name = name
        texts = {_cleaned(label) for label in labels if isinstance(label, str)}
        readings = [_number_readings(text) for text in texts]
        self._decimal_mark = "," if {"".join(each) for each in readings if len(each) == 1} == {","} else "."
        dates = {text: _date_readings(text) for text in texts}
        self._date_orders = {order for each in dates.values() if len(each) == 1 for order in each} - {""}
        self._ambiguous_dates = sorted(text for text, each in dates.items() if len(set(each.values())) > 1)

    def check_dates(self) -> None:
        if self._ambiguous_dates and len(self._date_orders) != 1:
            raise UsageError(
                f"The column {self._name} does not show whether the day or the month comes first in "
                f"{self._ambiguous_dates[0]}. Write its dates as YYYY-MM-DD."
            )

    def matches(self, label: Any, got: Any, kind: FieldType = _ANY_TYPE) -> bool:
        if kind.members and (kind.is_enum or got in kind.members):
            return self._members_named(label, kind) == [got]
        return self._reads_as(label, got, kind)

    def fits_enum(self, label: Any, kind: FieldType) -> bool:
        """Whether it names exactly one member of the field's enum, if there is one."""
        if kind.element.is_enum:
            lists = _lists_in(label)
            return any(all(self.fits_enum(each, kind.element) for each in members) for members in lists)
        if isinstance(wanted := _object_in(label), dict) and kind.fields:
            return all(
                value is None or self.fits_enum(value, kind.field(key)) for key, value in wanted.items()
            )
        return not kind.is_enum or len(self._members_named(label, kind)) == 1

    def _members_named(self, label: Any, kind: FieldType) -> list[Any]:
        """The closest reading wins, so that `low` is not also `Low`."""
        text, texts = as_text(label), [each for each in kind.members if isinstance(each, str)]
        for form in (str, _cleaned, _folded):
            wanted = form(text)
            if found := [each for each in texts if label is not None and form(each) == wanted]:
                return found
        return [each for each in kind.members if self._reads_as(label, each, _ANY_TYPE)]

    def _reads_as(self, label: Any, got: Any, kind: FieldType) -> bool:
        if isinstance(got, list):
            return any(
                same_members("", members, got, lambda _, one, other: self.matches(one, other, kind.element))
                for members in _lists_in(label)
            )
        if isinstance(got, dict):
            wanted = _object_in(label)
            keys = wanted or got  # `{}` says that it has nothing
            return wanted is not None and all(
                self.matches(wanted.get(k), got.get(k), kind.field(k)) for k in keys
            )
        if label is None or isinstance(label, list | dict):
            return label is got
        text = _cleaned(as_text(label))
        if got is None:
            return text.casefold() in _NOTHING
        if isinstance(got, bool):
            number = number_in(text)
            return got == (_TRUTH_VALUES.get(text.casefold()) if number is None else number)
        if not isinstance(got, str):
            return number_in(got) in (
                self._numbers_in(text) if isinstance(label, str) else [number_in(label)]
            )
        return self._matches_text(label, text, _cleaned(got), kind)

    def _matches_text(self, label: Any, text: str, got: str, kind: FieldType) -> bool:
        if _folded(text) == _folded(got):
            return True
        if _ISO_DATE.fullmatch(got) and (date := self._date_in(text)):
            return date.isoformat() == got
        if (moment := _moment_in(got)) and (wanted := _moment_in(text)):
            return moment == wanted
        if isinstance(label, bool):
            return _TRUTH_VALUES.get(got.casefold()) is label
        if not _PLAIN_NUMBER.fullmatch(got):
            return False
        if not isinstance(label, str):  # a cell that holds a number has lost how it was written
            return number_in(label) == Decimal(got)
        # Leading zeros make a code, which is compared as text.
        return kind.is_decimal and not re.match(r"0\d", text) and Decimal(got) in self._numbers_in(text)

    def _numbers_in(self, text: str) -> list[Decimal]:
        """A percentage may stand for 15 or for 0.15."""
        readings = _number_readings(text)
        number = readings.get(self._decimal_mark, next(iter(readings.values()), number_in(text)))
        return [] if number is None else [number, number / 100] if text.endswith("%") else [number]

    def _date_in(self, text: str) -> datetime.date | None:
        if re.fullmatch(r"\d{5}", text):  # a spreadsheet's count of days
            return datetime.date(1899, 12, 30) + datetime.timedelta(int(text))
        readings = _date_readings(text)
        if len(set(readings.values())) > 1:
            self.check_dates()
            return readings.get(next(iter(self._date_orders), ""))
        return next(iter(readings.values()), None)


def is_blank(label: Any) -> bool:
    return label is None or (isinstance(label, str) and bool(_NO_LABEL.fullmatch(label.strip())))


def _cleaned(text: str) -> str:
    if not text.isascii():
        plain = (
            each
            if unicodedata.decomposition(each).startswith(_OTHER_NUMBERS)
            else unicodedata.normalize("NFKC", each)
            for each in text
        )
        text = unicodedata.normalize("NFC", "".join(plain)).replace("−", "-").replace("’", "'")
    return " ".join(text.split())


def _folded(text: str) -> str:
    """Up to case and spacing. A space between two digits or two letters stays."""
    return _SPACE_BESIDE_OTHER.sub("", _cleaned(text.casefold()).casefold())


def _number_readings(text: str) -> dict[str, Decimal]:
    if not (found := _NUMBER.fullmatch(text)):
        return {}
    readings = read_digits(found[3])
    if re.match(r"0[.,]", found[3]):  # no thousands begin with a zero
        readings = {mark: value for mark, value in readings.items() if mark == found[3][1]}
    signs = found[1] + found[2] + found[4]
    return {mark: -value if "-" in signs or signs == "()" else value for mark, value in readings.items()}


def _date_readings(text: str) -> dict[str, datetime.date]:
    """By what comes first, "day" or "month". The key is empty where the form leaves no doubt."""
    parts: dict[str, tuple[str, ...]] = {}
    if found := _YEAR_FIRST.fullmatch(text):
        parts = {"": found.groups()}
    elif found := _YEAR_LAST.fullmatch(text):
        first, mark, second, year = found.groups()
        year = str(datetime.datetime.strptime(year, "%y").year) if len(year) == 2 and year.isascii() else year
        parts = {"day": (year, second, first)} | ({} if mark == "." else {"month": (year, first, second)})
    readings = {}
    for order, numbers in parts.items():
        with contextlib.suppress(ValueError):
            readings[order] = datetime.date(*map(int, numbers))
    if not parts and len(text) < 30 and text[-2:].isdigit():
        words = " ".join(re.sub(r"[-,.]|(?<=\d)(?:st|nd|rd|th)", " ", text).split())
        for form in _WITH_MONTH_NAME:
            with contextlib.suppress(ValueError):
                return {"": datetime.datetime.strptime(words, form).date()}
    return readings


def _moment_in(text: str) -> datetime.datetime | None:
    with contextlib.suppress(ValueError):
        return datetime.datetime.fromisoformat(text) if _ISO_DATE.match(text) else None
    return None


def _json_in(text: str) -> Any:
    with contextlib.suppress(ValueError, RecursionError):
        return json.loads(text)
    return None


def _object_in(label: Any) -> dict[str, Any] | None:
    value = _json_in(label) if isinstance(label, str) else label
    return value if isinstance(value, dict) else None


def _lists_in(label: Any) -> list[list[Any]]:
    """Each way to read it as a list, since a member may itself hold a comma."""
    if not isinstance(label, str):
        return [label if isinstance(label, list) else [label]]
    if isinstance(members := _json_in(label), list):
        return [members]
    text = label.strip()
    inner = text[1:-1] if text.startswith("[") and text.endswith("]") else text
    splits = (re.split(separators, inner) for separators in (r"[;|\n]", r"[,;|\n]"))
    lists = [[part.strip(" \r'\"") for part in parts if part.strip()] for parts in splits]
    return lists + ([[]] if text.casefold() in _NOTHING else [])
