"""Parsing a cell as a date or an amount. An ambiguous cell keeps all its readings."""

import datetime
import functools
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from itertools import product

import regex
from babel import Locale

from queueloop.builtin.statements.table_words import CACHE_SIZE, currency_named, direction, key
from queueloop.core.amounts import read_digits

FIXED = "fixed"  # the key of a date's reading that holds in any order
MAX_LENGTH = 60

_LANGUAGES = "en de de_AT fr nl es it pt sv da nb fi pl cs sk hu ro tr ca id el ru uk"
_EXCEL_EPOCH = datetime.date(1899, 12, 30)
_TIME = (
    r"(?:[ T,/:-]{1,3}(?:at |um )?(?:[ap]m )?\d\d?[:.h]\d\d(?:[:.]\d\d(?:[.,:]\d+)?)?(?: ?[ap]\.?m\.?)?"
    r"(?: ?[a-z]{1,4})?(?: ?[-+]\d\d?(?::?\d\d)?)?| \d{6})?(?:\[[^\]]*\])?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
_MONTH = r"(?P<name>\p{L}{3,12})"
_YEAR = r"'?(?P<year>\d{4}|\d\d)"
_GAP = r"[-/., ]{0,3}"
_DATES = [
    regex.compile(rf"(?:\p{{L}}{{2,10}}\.?,? )??{form}\.?(?: ?[rг]\.)?{_TIME}", regex.IGNORECASE)
    for form in (
        r"(?P<year>\d{4}) ?[-/.年년 ] ?(?P<month>\d\d?) ?[-/.月월 ] ?(?P<day>\d\d?)[日일]?",
        r"(?P<first>\d\d?)(?P<mark>[-/. ]) ?(?P<second>\d\d?)(?P=mark) ?" + _YEAR,
        r"(?P<year>(?:19|20)\d\d)(?P<month>0\d|1[012])(?P<day>\d\d)(?:\d{6})?",
        r"(?P<first>\d\d)(?P<second>\d\d)(?P<year>(?:19|20)?\d\d)",
        rf"{_DAY}{_GAP}(?:de |of )?{_MONTH}{_GAP}(?:de )?{_YEAR}",
        rf"{_MONTH}{_GAP}{_DAY}[-/., ]{{1,2}}{_YEAR}",
        rf"(?P<year>\d{{4}}){_GAP}{_MONTH}{_GAP}{_DAY}",
    )
]
_AMOUNT = regex.compile(
    r"(?P<before>[^\d]*?)(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)(?:[.,]-{1,2})?(?P<after>[^\d]*)"
)
_LOST_MARK = regex.compile(r"(?<=\d)\ufffd(?=\d{3})")
_AFFIX = regex.compile(r"\p{L}*\p{Sc}|\p{L}+\.?|\S")
_PLAIN_SIGNS = str.maketrans("−–—‐‑△▲’\\", "-------'¥")  # Shift JIS has its yen sign at the backslash


@dataclass(frozen=True)
class Amount:
    readings: Mapping[str, Decimal]  # unsigned, by decimal mark
    sign: int  # as printed: -1, 1 for a plus, or 0
    direction: int  # of a mark such as CR or DR, or 0
    currency: str
    has_mark: bool  # a decimal or thousands mark

    def value(self, mark: str) -> Decimal:
        """With its printed sign. `mark` matters only if there are two readings."""
        size = self.readings[mark] if mark in self.readings else next(iter(self.readings.values()))
        return -size if self.sign < 0 else size

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1

    @property
    def is_zero(self) -> bool:
        return not any(self.readings.values())


def is_blank(cell: str) -> bool:
    return not cell.strip("-–—*. ") or cell.casefold() in ("n/a", "na", "null", "none")


@functools.lru_cache(maxsize=CACHE_SIZE)
def parse_amount(cell: str) -> Amount | None:
    text = unicodedata.normalize("NFKC", cell[: MAX_LENGTH + 1]).translate(_PLAIN_SIGNS)
    # A thousands mark or a currency sign may have been lost to a wrong encoding.
    text = _LOST_MARK.sub("'", text).replace("\ufffd", "$")
    if len(text) > MAX_LENGTH or not (found := _AMOUNT.fullmatch(text)):
        return None
    before, digits, after = found["before"], found["digits"], found["after"]
    if digits[0] in ".,":
        # The dot of "Rs.500" belongs to the currency.
        digits = digits[1:] if before[-1:].isalpha() else f"0{digits}"
    readings = read_digits(digits)
    if digits[0] == "0" and digits[1:2] in readings:
        readings = {digits[1]: readings[digits[1]]}
    tokens = _AFFIX.findall(f"{before} {after}")
    signs = [token for token in tokens if token in ("-", "+")]
    named = [token for token in tokens if token not in ("-", "+", "(", ")")]
    currencies = [code for code in map(currency_named, named) if code is not None]
    marks = [direction(token) for token in named if currency_named(token) is None]
    if not readings or len(signs) > 1 or len(marks) > 1 or 0 in marks or len(digits) > 24:
        return None
    sign = -1 if "-" in signs or ("(" in before and ")" in after) else len(signs)
    return Amount(readings, sign, sum(marks), max(currencies, default=""), "." in digits or "," in digits)


@functools.lru_cache(maxsize=CACHE_SIZE)
def parse_date(cell: str) -> Mapping[str, datetime.date]:
    """The readings by order (dmy, mdy, ymd), or one under FIXED. A time is dropped."""
    if len(cell) > MAX_LENGTH:
        return {}
    text = unicodedata.normalize("NFKC", cell)
    for form in _DATES:
        if (found := form.fullmatch(text)) and (readings := _readings(found.groupdict())):
            return readings
    return {}


@functools.lru_cache(maxsize=CACHE_SIZE)
def parse_column_date(cell: str) -> Mapping[str, datetime.date]:
    """For a column that is named as a date, where a number of the right size is Excel's count of days."""
    if regex.fullmatch(r"[345]\d{4}(?:[.,]\d+)?", cell):
        return {FIXED: _EXCEL_EPOCH + datetime.timedelta(int(cell[:5]))}
    return parse_date(cell)


def _readings(parts: dict[str, str]) -> dict[str, datetime.date]:
    year = int(parts["year"])
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["second"])
        triples = {"dmy": (year, second, first), "mdy": (year, first, second)}
        if len(parts["year"]) == len(parts["first"]) == 2:
            triples["ymd"] = (first, second, year)
    else:
        month = _months().get(key(parts["name"]), 0) if "name" in parts else int(parts["month"])
        triples = {FIXED: (year, month, int(parts["day"]))}
    return {order: day for order, triple in triples.items() if (day := _valid_date(*triple))}


def _valid_date(year: int, month: int, day: int) -> datetime.date | None:
    if year < 100:
        year += 2000 if year < 70 else 1900
    try:
        return datetime.date(year, month, day) if 1970 <= year < 2070 else None
    except ValueError:
        return None


@functools.cache
def _months() -> dict[str, int]:
    """Leaves out a name that means different months in different languages."""
    numbers: dict[str, set[int]] = {"mrz": {3}, "maerz": {3}}
    for language, context, width in product(
        _LANGUAGES.split(), ("format", "stand-alone"), ("wide", "abbreviated")
    ):
        for number, name in Locale.parse(language).months[context][width].items():
            numbers.setdefault(key(name), set()).add(number)
    return {name: min(found) for name, found in numbers.items() if len(found) == 1}
