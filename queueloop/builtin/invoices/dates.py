"""Parsing dates in text. An ambiguous date keeps all its possible readings."""

import datetime
import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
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
_END = r"(?:(?=\d\d:\d\d)|(?![\d:]|[.,/]\d))"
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
        rf"{_DAY}[-/ ]?{_MONTH}[-/ ]?['’]?(?P<year>\d\d){_END}",
        rf"(?<!\p{{L}}){_MONTH} ?{_DAY}(?: ?['’]|, )(?P<year>\d\d){_END}",
    )
]


@dataclass(frozen=True)
class DateMatch:
    # Keyed by order (dmy, mdy, ymd), or by month for a name, which may differ between languages.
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


@functools.cache
def _months(languages: str) -> dict[str, set[int]]:
    months: dict[str, set[int]] = defaultdict(set, mrz={3}, maerz={3})
    for language, context, width in product(
        languages.split(), ("format", "stand-alone"), ("wide", "abbreviated")
    ):
        for number, name in Locale.parse(language).months[context][width].items():
            months[fold(name.split()[-1])].add(number)  # Catalan has "de gener"
    # Without their vowel marks, Thai abbreviations of two letters stand for several months.
    return {name: numbers for name, numbers in months.items() if len(name) > 2}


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
        months = sorted(_months(_IN_LATIN if name.isascii() else _IN_OTHER_SCRIPTS).get(name, ()))
        triples = {f"month {month}": (year, month, int(parts["day"])) for month in months}
    else:
        triples = {"fixed": (year, int(parts["month"]), int(parts["day"]))}
    for key, triple in triples.items():
        if day := _valid_date(*triple):
            yield key, day


def _valid_date(year: int, month: int, day: int) -> datetime.date | None:
    if year < 100:
        year += 2000 if year < 80 else 1900
    elif year > 2500:
        year -= _BUDDHIST_OFFSET
    try:
        return datetime.date(year, month, day) if 1980 <= year < 2060 else None
    except ValueError:
        return None


def without_dates(text: str) -> str:
    """The text with its dates replaced by spaces, so that offsets stay the same."""
    for date in find_dates(text):
        text = text[: date.start] + " " * (date.end - date.start) + text[date.end :]
    return text
