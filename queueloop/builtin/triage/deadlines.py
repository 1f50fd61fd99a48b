"""Parsing deadlines. Relative ones such as "by Friday" count from the mail's date."""

import calendar
import contextlib
import functools
import re
from datetime import date, timedelta

from babel.dates import get_day_names, get_month_names

from queueloop.builtin.triage.cues import cue

_LANGUAGES = ("en", "de", "fr", "es", "it", "nl")
_FRIDAY = 4
_NEAR = timedelta(days=120)
_CLOCK = r"\d\d?(?::\d\d)? ?(?:[ap]\.?m\.?|uhr)(?: [A-Z]{1,2}[SD]?T\b)?|\d\d?:\d\d"
_DAY = r"(?P<day>\d\d?)(?!\d)(?:st|nd|rd|th|er|\.)?"
_YEAR = r"(?:,? (?:de )?(?P<year>\d{4}))?"


def find_deadline(text: str, sent: date | None) -> date | None:
    """The earliest that has not passed when the mail was sent."""
    text = " ".join(text.split())
    lead = rf"{cue('due')}(?:[ :,]{{1,3}}(?:{_CLOCK}|{cue('filler')})){{0,4}}[ :,]{{1,3}}"
    days = [parse_day(text[one.end() : one.end() + 60], sent) for one in re.finditer(lead, text, re.I)]
    if sent:
        spans = re.finditer(rf"{cue('within')} (\d{{1,3}}) (\w+ ?\w*)", text, re.I)
        days += [_after(sent, int(span[1]), span[2].lower()) for span in spans]
    return min((day for day in days if day and (sent is None or day >= sent)), default=None)


def parse_day(text: str, sent: date | None) -> date | None:
    """The day that a text begins with. None if it names none, or could mean two."""
    text = text.strip().lower()
    first, _, rest = text.replace(",", " ").partition(" ")
    # In "Friday, 14 March" the date counts, since the Friday may be weeks away.
    written = rest.strip().removeprefix("the ").removeprefix("den ") if first in _weekdays() else text
    try:
        if readings := _dates(written, sent):
            near = [day for day in readings if sent and sent <= day <= sent + _NEAR]
            return next((days[0] for days in (readings, near) if len(days) == 1), None)
        return _relative(text, sent) if sent else None
    except OverflowError:  # a mail that claims to be from the year 9999
        return None


def _dates(text: str, sent: date | None) -> list[date]:
    if match := re.match(r"(\d{4})-(\d\d)-(\d\d)", text):
        return _valid_dates(match[1], [(int(match[2]), int(match[3]))], sent)
    if match := re.match(r"(\d\d?)([./])(\d\d?)(?:\2(\d{4}|\d\d)\b|(?<=\d)(?:\.(?!\d)|(?<=/\d\d)\b))", text):
        day, month = int(match[1]), int(match[3])
        return _valid_dates(match[4], [(month, day)] + [(day, month)] * (match[2] == "/"), sent)
    for form in (rf"{_DAY} ?(?:of |de )?(?P<month>[^\W\d]+)\.?{_YEAR}", rf"(?P<month>\w+)\.? {_DAY}{_YEAR}"):
        if (match := re.match(form, text)) and match["month"] in _months():
            return _valid_dates(match["year"], [(_months()[match["month"]], int(match["day"]))], sent)
    if sent and (match := re.match(r"(\d\d?)(?:st|nd|rd|th)(?:[.,;?!]|$| (?:at|so|and|please)\b)", text)):
        day = int(match[1])
        return _valid_dates(None, [(sent.month if day >= sent.day else sent.month % 12 + 1, day)], sent)
    return []


def _valid_dates(year: str | None, months_and_days: list[tuple[int, int]], sent: date | None) -> list[date]:
    days = set()
    for month, day in months_and_days:
        with contextlib.suppress(ValueError):
            if year:
                days.add(date(int(year) + (2000 if len(year) == 2 else 0), month, day))
            elif sent:
                # "It was due by 3 May", written in June, does not mean next year's.
                this_year = date(sent.year, month, day)
                days.add(this_year if (sent - this_year).days < 180 else date(sent.year + 1, month, day))
    return sorted(days)


def _relative(text: str, sent: date) -> date | None:
    # "By end of day Friday" means Friday.
    if (today := re.match(rf"{cue('today')}[ ,]*(?:on )?", text)) is not None:
        return parse_day(text[today.end() :], sent) or sent
    monday = sent - timedelta(days=sent.weekday())
    named = {
        "tomorrow": sent + timedelta(days=1),
        "end_of_week": max(sent, monday + timedelta(days=_FRIDAY)),
        "end_of_next_week": monday + timedelta(days=7 + _FRIDAY),
        "end_of_month": sent.replace(day=calendar.monthrange(sent.year, sent.month)[1]),
    }
    if day := next((day for name, day in named.items() if re.match(cue(name), text)), None):
        return day
    match = re.match(rf"({cue('next')} )?(\w+)( next week)?", text)
    if not match or (weekday := _weekdays().get(match[2])) is None:
        return None
    if match[1] or match[3]:
        return monday + timedelta(days=7 + weekday)
    return sent + timedelta(days=(weekday - sent.weekday() - 1) % 7 + 1)


def _after(sent: date, count: int, unit: str) -> date | None:
    with contextlib.suppress(OverflowError):
        if unit.startswith(("business day", "working day", "werktag")):
            later = (sent + timedelta(days=ahead) for ahead in range(1, 2 * count + 3))
            return [sent, *(day for day in later if day.weekday() <= _FRIDAY)][count]
        if unit.startswith(("day", "tag", "jour", "día", "dagen")):
            return sent + timedelta(days=count)
        if unit.startswith(("week", "woche", "semaine")):
            return sent + timedelta(weeks=count)
        if unit.startswith(("hour", "stunde", "heure")):
            return sent + timedelta(days=count // 24)
    return None


@functools.cache
def _months() -> dict[str, int]:
    return {"sept": 9} | {
        name.lower().rstrip("."): number
        for language in _LANGUAGES
        for width in ("abbreviated", "wide")
        for number, name in get_month_names(width, locale=language).items()
    }


@functools.cache
def _weekdays() -> dict[str, int]:
    # "Sat" and "Sun" are more often other words.
    return {"mon": 0, "tue": 1, "wed": 2, "thu": 3, "fri": 4} | {
        name.lower(): number
        for language in _LANGUAGES
        for number, name in get_day_names("wide", locale=language).items()
    }
