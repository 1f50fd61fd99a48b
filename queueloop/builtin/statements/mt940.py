"""SWIFT MT940 statements.

The `mt-940` package is not used: it reads `12.50` as 12, and merges an entry without a type into the next.
"""

import calendar
import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal

from queueloop.builtin.statements.mt940_text import describe
from queueloop.builtin.statements.periods import Balance, Period
from queueloop.builtin.statements.schema import Transaction
from queueloop.builtin.statements.values import given, tidy, unreadable
from queueloop.errors import ItemError

# Only the format's own tags, since a line of text may well begin with the `:30:` of a time of day.
_TAG = re.compile(r"[ \t]*:(20|21|25P?|28C?|6[02][FM]?|6[145]|86|13D?|34F|90[CD]|NS):")
_ENVELOPE = re.compile(r"\{[1-3]:(?:[^{}\n]|\{[^{}\n]*\})*\}|\{4:")
_END = re.compile(r"\s*(?:-\}.*|-(?:XXX)?\s*|\$\s*)")
_AMOUNT = r"(?P<amount>\d{1,15}(?:,\d{0,4}|\.\d{1,2})?|,\d{1,4})(?![\d.,])"
_BALANCE = re.compile(rf"(?P<mark>[CD]) ?(?P<date>\d{{6}}) ?(?P<currency>[A-Z]{{3}})? ?{_AMOUNT}", re.I)
_ENTRY = re.compile(
    rf"(?P<date>\d{{6}})(?P<booked>\d{{4}}|\d{{6}})? {{0,4}}(?P<mark>[RE]?[CD])[A-Z]?\s?{_AMOUNT}"
    r" ?(?P<type>[A-Z][A-Z0-9 ]{3})?(?P<reference>.*?)(?://(?P<bank_id>.*))?(?:\n(?P<more>(?s:.*)))?",
    re.I,
)
_PROVISIONAL = "MT942 reports are provisional, so their entries are not read. Download the MT940 statement."


@dataclass
class _Field:
    tag: str
    line: int
    lines: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()


def read_mt940(text: str, file: str) -> list[Period]:
    messages = list(_messages(text))
    final = [message for message in messages if not _is_provisional(message)]
    if not final:
        raise ItemError("unsupported", _PROVISIONAL)
    periods: list[Period] = []
    for message in final:
        periods.append(_period(message, file, periods[-1] if periods else None))
    if len(final) < len(messages):
        periods.append(Period(file, periods[-1].account, None, "", (), warnings=(_PROVISIONAL,)))
    return periods


def _fields(text: str) -> Iterator[_Field]:
    if text.count("@@:") > text.count("\n"):  # the line end of German videotex, which some banks still use
        text = text.replace("@@", "\n")
    current = None
    for number, line in enumerate(re.split(r"\r*\n|\r", text), 1):
        if "{" in line and (headers := list(_ENVELOPE.finditer(line))):
            current, line = None, line[headers[-1].end() :]
        line = line.removeprefix("-") if line.startswith("-:20:") else line
        if tag := _TAG.match(line):
            current = _Field(tag[1], number, [line[tag.end() :]])
            yield current
        elif line.lstrip().startswith("-}"):
            current = None
        elif current and line.strip() and not _END.fullmatch(line):
            current.lines.append(line)


def _messages(text: str) -> Iterator[list[_Field]]:
    message: list[_Field] = []
    tags: set[str] = set()
    for each in list(_fields(text)):
        tag = each.tag[:2]
        # Further pages may leave out the header, and a few banks put a :20: before every entry.
        starts = tag in ("25", "60") and tags & {"60", "61", "62"}
        if starts or (tag in ("20", "61") and "62" in tags) or (tag == "20" and tags & {"34", "90"}):
            yield message
            message, tags = [], set()
        message.append(each)
        tags.add(tag)
    yield message


def _is_provisional(message: list[_Field]) -> bool:
    tags = {each.tag[:2] for each in message}
    return bool(tags & {"13", "34", "90"}) and not tags & {"60", "62"}


def _period(message: list[_Field], file: str, previous: Period | None) -> Period:
    first = {each.tag[:2]: each for each in reversed(message)}
    opening, opening_currency = _balance(first.get("60"))
    closing, closing_currency = _balance(first.get("62"))
    currency = opening_currency or closing_currency
    if "25" in first:
        account = tidy(first["25"].text.partition("\n")[0]).removesuffix(currency or "").strip(" /")
    else:
        account, currency = (previous.account, currency or previous.currency) if previous else ("", currency)
    number = tidy(first["28"].lines[0]) if "28" in first else ""
    transactions = tuple(_transaction(entry, notes, currency) for entry, notes in _entries(message))
    warnings = tuple(
        f"The statement at line {message[0].line} has no {name} balance (:{tag}F:), so the file may be cut "
        "off and entries missing. Download it again."
        for name, tag in (("closing", "62"), ("opening", "60"))
        if tag not in first
    )
    return Period(file, account, currency, number, transactions, opening, closing, warnings[:1])


def _balance(balance: _Field | None) -> tuple[Balance | None, str | None]:
    if balance is None:
        return None, None
    found = _BALANCE.match(balance.text)
    if not found:
        raise unreadable(f"Line {balance.line}", "balance", balance.text)
    return Balance(_signed(found), _date(found["date"])), (found["currency"] or "").upper() or None


def _entries(message: list[_Field]) -> list[tuple[_Field, list[str]]]:
    """Each :61: with the lines that describe it. A :86: after the closing balance is about the statement."""
    entries: list[tuple[_Field, list[str]]] = []
    for each in message:
        if each.tag == "61":
            entries.append((each, []))
        elif each.tag.startswith("62"):
            break
        elif entries and each.tag == "86":
            entries[-1][1].extend(each.lines)
        elif entries and each.tag == "NS":
            entries[-1][1].extend(re.sub(r"^\d\d", "", line) for line in each.lines)
    return entries


def _transaction(entry: _Field, notes: list[str], currency: str | None) -> Transaction:
    found = _ENTRY.fullmatch(entry.text)
    # With neither decimals nor a type after it, an amount may have been cut short.
    is_whole = found and (found["type"] or re.search(r"[.,]\d\d", found["amount"]) or notes)
    date = _booking_date(found["date"], found["booked"]) if found and is_whole else None
    if found is None or date is None:
        raise unreadable(f"Line {entry.line}", "entry", entry.text)
    booked = Transaction(date, _signed(found), currency, bank_id=given(found["bank_id"] or ""))
    return describe(booked, notes, found["reference"], tidy(found["more"] or ""))


def _signed(found: re.Match[str]) -> Decimal:
    amount = Decimal(found["amount"].replace(",", "."))
    return -amount if found["mark"].upper() in ("D", "RC", "ED") else amount


def _booking_date(value_date: str, booked: str | None) -> datetime.date | None:
    """The booking date has no year, and may be on the other side of New Year from the value date."""
    value = _date(value_date)
    if value is None or booked is None or booked == "0000":
        return value
    if len(booked) == 6:
        return _date(booked)
    years = (value.year, value.year - 1, value.year + 1)
    dates = [date for year in years if (date := _date(f"{year % 100:02}{booked}"))]
    return min(dates, key=lambda date: abs(date - value), default=None)


def _date(text: str) -> datetime.date | None:
    year, month, day = int(text[:2]), int(text[2:4]), int(text[4:])
    year += 2000 if year < 80 else 1900
    with suppress(ValueError):
        # Banks that count interest in months of 30 days have a 30 February.
        last = calendar.monthrange(year, month)[1]
        return datetime.date(year, month, min(day, last) if day <= 30 else day)
    return None
