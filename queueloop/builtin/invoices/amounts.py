"""Parsing amounts of money in any national format and sign convention."""

import datetime
import functools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

import regex
from babel.core import get_global
from babel.numbers import get_territory_currencies, list_currencies

from queueloop.builtin.invoices.lexicon import CACHE_SIZE, load_config
from queueloop.core.amounts import read_digits

_NUMBER = regex.compile(
    r"""
    (?<!\d|\d[.,:/]|\d-(?=\d+(?![.,]?\d)))
    (?P<digits>
        [1-9]\d?(?:,\d\d){1,4},\d{3}(?:\.\d{1,2})?                        # lakhs and crores
      | [1-9]\d{0,2}(?P<mark>[ .,'’])\d{3}(?:(?P=mark)\d{3}){0,3}(?:[.,]\d{1,4}|:\d\d)?
      | \d{1,12}(?:[.,]\d{1,6}|[.,][ ]\d\d(?=[ ]?\p{L}{0,3}$)|€\d\d)?
      | (?<![\p{L}.])\.\d\d
    )
    (?P<whole>[.,:/][-–—=]{1,2}(?!\d))?                                   # 12,- is twelve
    (?!\d|[.,:/]\d|-\d)
    """,
    regex.VERBOSE,
)
_PER_CENT = regex.compile(r"(?<![\d.,])(\d{1,2}(?:[.,]\d{1,3})?) ?%|%(\d{1,2})(?![\d.,])")
_LETTER = regex.compile(r"\p{Latin}|\p{Cyrillic}")
_MAX_AFFIX_LENGTH = 12
_PREFIX_ONLY_SIGNS = ("R", "S/")  # after an amount, these are tax codes on a till receipt


@dataclass(frozen=True)
class NumberMatch:
    value: Decimal
    start: int
    end: int
    currency_sign: str | None  # or code, printed beside the number
    is_money: bool  # it has cents or a currency sign


@functools.cache
def currency_codes() -> frozenset[str]:
    return frozenset(list_currencies())


@functools.cache
def currency_signs() -> dict[str, list[str]]:
    """Each sign or code that marks money on a page, with the currencies that it can mean."""
    since = datetime.date(1999, 1, 1)
    territories = get_global("territory_currencies")
    codes = {code for one in territories for code in get_territory_currencies(one, since, datetime.date.max)}
    listed = load_config("currencies")
    return {code: [code] for code in sorted(codes - set(listed["never"]))} | dict(listed["signs"])


@functools.cache
def currency_pattern() -> regex.Pattern[str]:
    signs = sorted(currency_signs(), key=len, reverse=True)
    lettered = "|".join(regex.escape(sign) for sign in signs if _LETTER.match(sign))
    symbols = "|".join(regex.escape(sign) for sign in signs if not _LETTER.match(sign))
    return regex.compile(rf"(?<!\p{{L}})(?:{lettered})(?!\p{{L}})|{symbols}")


@functools.cache
def _affix_patterns() -> tuple[regex.Pattern[str], regex.Pattern[str]]:
    sign = rf"(?P<sign>{currency_pattern().pattern})"
    # A dash between spaces separates a label from its amount. It is a minus only where the value starts.
    minus = r"(?P<minus>(?<![-\p{L}\d])[-–△▲]|(?:^|(?<=: ))[-–] |\(-\) ?|\./\. ?|\bCR )"
    dollar = r"(?:(?<=[A-Z]{3} ?)\$ ?)?"  # as in CAD $12
    before = rf"(?r)(?P<open>[(<])?{minus}?(?:{sign}\.? ?{dollar}(?P<minus>[-–] ?)?)?(?P<open>[(<])?$"
    credit = r"(?P<minus>-(?![-\p{L}\d])| -$| ?(?:CR|Cr|cr)\b| (?:in )?credit$)"
    after = rf"(?P<close>[)>])?{credit}?(?: ?{sign}(?! ?\d))?(?P<close>[)>])?{credit}?"
    return regex.compile(before), regex.compile(after)


@functools.lru_cache(maxsize=CACHE_SIZE)
def find_numbers(text: str, decimal_mark: str | None = None) -> Sequence[NumberMatch]:
    """All numbers but percentages. "1.234" is read as 1234 unless `decimal_mark` is "."."""
    return tuple(_numbers(text, decimal_mark))


def _numbers(text: str, decimal_mark: str | None) -> Iterator[NumberMatch]:
    before_pattern, after_pattern = _affix_patterns()
    for match in _NUMBER.finditer(text):
        start, end = match.span()
        if text[end:].lstrip().startswith("%") or (start == 1 and text[0] == "%"):
            continue
        before = before_pattern.search(text, max(0, start - _MAX_AFFIX_LENGTH), start)
        after = after_pattern.match(text, end)
        assert before is not None and after is not None  # every part of both is optional
        value = _parse_digits(match["digits"], decimal_mark)
        is_closing_dash = before["sign"] == "¥" and after["minus"] == "-"  # it ends a sum in yen
        if before["minus"] or (after["minus"] and not is_closing_dash) or (before["open"] and after["close"]):
            value = -value
        sign = before["sign"] or (after["sign"] if after["sign"] not in _PREFIX_ONLY_SIGNS else None)
        cents = value.as_tuple().exponent == -2 or bool(match["whole"])
        is_ambiguous = sign in load_config("currencies")["only_beside_amounts"]
        if sign and is_ambiguous and regex.fullmatch("[A-Z]|[A-Z]{3}", sign):
            sign = None if match["digits"].isdigit() else sign  # R12 is more often a code than twelve rand
        yield NumberMatch(value, before.start(), after.end(), sign, cents or sign is not None)


def _parse_digits(digits: str, decimal_mark: str | None) -> Decimal:
    digits = regex.sub(r"[ '’]", "", digits).replace("€", ",").replace(":", ",")
    if not (readings := read_digits(digits)):  # 1.234.56 uses one mark for both thousands and decimals
        *groups, last = regex.split(r"[.,]", digits)
        return Decimal(f"{''.join(groups)}.{last}")
    if digits[-4:-3] in readings and min(readings.values()) < 1:  # 0.125 has no thousands
        return readings[digits[-4]]
    return readings.get(decimal_mark or "", max(readings.values()))


def decimal_mark_of(texts: Iterable[str]) -> str | None:
    """The decimal mark in these texts, or None if it more often separates thousands."""
    cents: Counter[str] = Counter()
    thousands: Counter[str] = Counter()
    for text in texts:
        for match in _NUMBER.finditer(text):
            if (tail := regex.search(r"([.,])(\d{2,3})$", match["digits"])) and "%" not in text:
                (cents if len(tail[2]) == 2 else thousands)[tail[1]] += 1
    return next((mark for mark, count in cents.most_common(1) if count >= thousands[mark]), None)


def find_rates(text: str) -> list[Decimal]:
    return [Decimal((after or before).replace(",", ".")) for after, before in _PER_CENT.findall(text)]


def parse_amount(text: str, decimal_mark: str | None = None) -> Decimal | None:
    """The amount that a text consists of, with or without a currency."""
    text = " ".join(text.replace("−", "-").split()).removeprefix("+")
    numbers = find_numbers(text, decimal_mark)
    if len(numbers) != 1:
        return None
    rest = text[: numbers[0].start] + text[numbers[0].end :]
    return None if currency_pattern().sub("", rest.upper()).strip(" .") else numbers[0].value
