"""Reading a label as a person or a spreadsheet wrote it. The result's value says which type is meant."""

import contextlib
import datetime
import json
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from queueloop.core.amounts import read_digits
from queueloop.core.formatting import as_text
from queueloop.errors import UsageError
from queueloop.export.matching import matches, normalized, number_in, same_members

_TRUTH_VALUES = {
    **dict.fromkeys(("true", "t", "yes", "y", "wahr", "ja", "vrai", "oui", "verdadero", "si"), True),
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
# Punctuation that tells classes apart, as in A+, C# and <18.
_SIGNS = re.compile(r"^[<>≤≥]=?|[-+#]{1,3}$")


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

    def matches(self, field: str, label: Any, got: Any) -> bool:
        if isinstance(got, list):
            return any(same_members(field, members, got, self.matches) for members in _lists_in(label))
        if isinstance(got, dict):
            wanted = _json_in(label) if isinstance(label, str) else label
            return isinstance(wanted, dict) and all(self.matches(k, wanted[k], got.get(k)) for k in wanted)
        if label is None or isinstance(label, list | dict):
            return matches(field, label, got)
        text = _cleaned(as_text(label))
        if got is None:
            return text.casefold() in _NOTHING
        if isinstance(got, bool):
            number = number_in(text)
            return got == (_TRUTH_VALUES.get(normalized(text)) if number is None else number)
        if not isinstance(got, str):
            numbers = self._numbers_in(text) if isinstance(label, str) else [label]
            return any(matches(field, number, got) for number in numbers)
        return self._matches_text(field, label, text, _cleaned(got))

    def _matches_text(self, field: str, label: Any, text: str, got: str) -> bool:
        if text == got:
            return True
        if _ISO_DATE.fullmatch(got) and (date := self._date_in(text)):
            return date.isoformat() == got
        if (moment := _moment_in(got)) and (wanted := _moment_in(text)):
            return moment == wanted
        if not isinstance(label, str | bool):
            return matches(field, label, got)
        # Leading zeros make a code, which is compared as text.
        if _PLAIN_NUMBER.fullmatch(got) and not re.match(r"0\d", text) and (found := self._numbers_in(text)):
            return any(matches(field, number, got) for number in found)
        if isinstance(label, bool) and normalized(got) in _TRUTH_VALUES:
            return _TRUTH_VALUES[normalized(got)] is label
        return _SIGNS.findall(text) == _SIGNS.findall(got) and matches(field, text, got)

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
    return " ".join(unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'").split())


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
