"""Parsing dates in text. An ambiguous date keeps all its possible readings."""

import datetime
import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import regex
from babel import Locale

from queueloop.builtin.invoices.lexicon import CACHE_SIZE, fold

_ERAS = {"令和": 2018, "平成": 1988, "民國": 1911}
_BUDDHIST_OFFSET = 543
# Loading a language costs time and memory, so the non-Latin ones load only for a non-ASCII word.
_IN_LATIN = "en de de_AT fr nl es ca it pt sv da nb fi pl cs sk hu ro hr sl tr et lv lt id ms"
_IN_OTHER_SCRIPTS = "el ru uk bg th ar he"

_YEAR = r"(?:19|20|25)\d\d"
_MONTH = r"(?P<name>\p{L}[\p{L}\p{M}]{2,11})\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|er|°|\.)?"
# A till may print the time right after the date, with no space.
_END = r"(?:(?=\d\d:\d\d|[,/]\d\d?:\d\d)|(?![\d:]|[.,/]\d))"
_TWO_NUMBERS = regex.compile(r"\d\D+\d")
_FORMATS = [
    regex.compile(rf"(?<!\d){form}", regex.IGNORECASE)
    for form in (
        rf"(?P<year>{_YEAR})(?P<mark>[-/.]) ?(?P<month>\d\d?)(?P=mark) ?(?P<day>\d\d?){_END}",
        rf"(?P<era>{'|'.join(_ERAS)})? ?(?P<year>\d{{1,4}}) ?[年년] ?(?P<month>\d\d?) ?[月월] ?"
        r"(?P<day>\d\d?)",
        rf"(?P<day>\d\d?) tháng (?P<month>\d\d?)(?: năm|,) (?P<year>{_YEAR})",
        rf"(?P<first>\d\d?) ?(?P<mark>[-/.]) ?(?P<second>\d\d?) ?(?P=mark) ?(?P<year>{_YEAR}){_END}",
        rf"(?<!(?<!\p{{L}})\p{{L}}{{1,3}}-?)"  # not a product code such as XE11-02-30
        rf"(?P<first>\d\d?)(?P<gap> ?(?P<mark>[-/.]) ?)(?P<second>\d\d?)(?P=gap)(?P<year>\d\d)(?!-\d){_END}",
        rf"{_DAY}[-/ ]{{0,3}}(?:de |of )?{_MONTH}[-/ ,]{{0,3}}(?:del? )?(?P<year>{_YEAR}){_END}",
        rf"(?<!\p{{L}}){_MONTH}[-/ ]?{_DAY}(?: ?, ?|[-/ ])(?P<year>{_YEAR}){_END}",
        rf"(?P<year>{_YEAR})[-./ ]{{1,2}}{_MONTH}[-/ ]{_DAY}{_END}",
        rf"(?<!(?<!\d)\d\d?:)"  # not the minutes of "16:27 Nov 14"
        rf"{_DAY}[-/ ]?{_MONTH}[-/ ]?['’]?(?P<year>\d\d){_END}",
        rf"(?<!\p{{L}}){_MONTH} ?{_DAY}(?: ?['’]|, )(?P<year>\d\d){_END}",
    )
]


@dataclass(frozen=True)
class DateMatch:
    # Keyed by order (dmy, mdy, ymd), or for a month's name by the languages in which it means that month.
    readings: dict[str, datetime.date]
    start: int
    end: int
    separator: str | None = None  # set only for a numeric date that does not show its order

    def days(self, order: str | None) -> list[datetime.date]:
        """The days that it can mean, given the order if that is known."""
        if order in self.readings:
            return [self.readings[order]]
        # YY/MM/DD is too rare to offer unless the order is known to be ymd.
        return list(dict.fromkeys(day for key, day in self.readings.items() if key != "ymd"))

    def in_language(self, language: str | None) -> "DateMatch":
        """The name "listopada" is November in Polish, and October in Croatian."""
        own = {key: day for key, day in self.readings.items() if language in key.split()}
        return replace(self, readings=own or self.readings)


@functools.cache
def _months(languages: str) -> dict[str, dict[int, str]]:
    """For each name, the months that it can mean and the languages in which it does."""
    months: dict[str, dict[int, str]] = defaultdict(dict, mrz={3: "de"}, maerz={3: "de"})
    for language, context, width in product(
        languages.split(), ("format", "stand-alone"), ("wide", "abbreviated")
    ):
        for number, name in Locale.parse(language).months[context][width].items():
            meanings = months[fold(regex.split("[ ’]", name)[-1])]  # Catalan has "de gener" and "d’agost"
            meanings[number] = f"{meanings.get(number, '')} {language}"
    # Without their vowel marks, Thai abbreviations of two letters stand for several months.
    return {name: meanings for name, meanings in months.items() if len(name) > 2}


@functools.lru_cache(maxsize=CACHE_SIZE)
def find_dates(text: str) -> Sequence[DateMatch]:
    found: list[DateMatch] = []
    if not _TWO_NUMBERS.search(text):
        return found
    for form in _FORMATS:
        for match in form.finditer(text, overlapped=True):
            start, end = match.span()
            parts = match.groupdict()
            if regex.fullmatch(rf"\d{regex.escape(parts.get('mark', '.'))}", text[max(start - 2, 0) : start]):
                continue  # the tail of a longer code
            readings = dict(_readings(parts))
            if readings and not any(start < other.end and other.start < end for other in found):
                found.append(DateMatch(readings, start, end, parts["mark"] if "first" in parts else None))
    return sorted(found, key=lambda date: date.start)


def is_month(word: str) -> bool:
    return fold(word) in _months(_IN_LATIN)


def find_compact_dates(text: str) -> list[DateMatch]:
    """Eight digits that can be a date, such as 27032018 or 20180327. Most are some other number."""
    found = []
    for match in regex.finditer(r"(?<![\w/.-])\d{8}(?![\w/.-])", text):
        digits = match[0]
        readings = dict(_readings({"year": digits[:4], "month": digits[4:6], "day": digits[6:]})) or dict(
            _readings({"first": digits[:2], "second": digits[2:4], "year": digits[4:]})
        )
        if readings and "20" in (digits[:2], digits[4:6]):
            found.append(DateMatch(readings, *match.span()))
    return found


def _readings(parts: dict[str, str]) -> Iterator[tuple[str, datetime.date]]:
    year = int(parts["year"]) + _ERAS.get(parts.get("era", ""), 0)
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["second"])
        triples = {"dmy": (year, second, first), "mdy": (year, first, second)}
        if len(parts["year"]) == 2:
            if parts["mark"] == "." and len(parts["first"] + parts["second"]) == 2 and year < 15:
                return  # a version, such as 2.4.10
            triples["ymd"] = (first, second, year)
    elif "name" in parts:
        name = fold(parts["name"])
        months = _months(_IN_LATIN if name.isascii() else _IN_OTHER_SCRIPTS).get(name, {})
        triples = {months[month]: (year, month, int(parts["day"])) for month in sorted(months)}
    else:
        triples = {"fixed": (year, int(parts["month"]), int(parts["day"]))}
    for key, triple in triples.items():
        if day := _valid_date(*triple):
            yield key, day


def _valid_date(year: int, month: int, day: int) -> datetime.date | None:
    if year < 100:
        year += 2000 if year < 70 else 1900
    elif year > 2500:
        year -= _BUDDHIST_OFFSET
    try:
        return datetime.date(year, month, day) if 1970 <= year < 2060 else None
    except ValueError:
        return None


def without_dates(text: str) -> str:
    """The text with its dates replaced by spaces, so that offsets stay the same."""
    for date in find_dates(text):
        text = text[: date.start] + " " * (date.end - date.start) + text[date.end :]
    return text
