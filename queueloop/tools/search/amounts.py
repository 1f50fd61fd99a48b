"""Parsing amounts in any common notation, and converting floats to exact decimals."""

import math
import re
from decimal import Decimal
from typing import NamedTuple

import regex
from babel.numbers import is_currency

from queueloop.core.amounts import read_digits

EXACT_DIGITS = 15  # what a float holds
_MAX_LENGTH = 40

_UNIT = r"[A-Z]{0,2}\p{Sc}|[A-Z]{3}|%|kr\.?|zł|Kč|Fr\.|Rs\.?|円|元"
_FORMATTED = regex.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{_UNIT})? ?(?P<late_sign>-?)(?P<digits>[0-9.,][0-9.,' ]*?)"
    rf"(?P<last_sign>-?) ?(?P<after>{_UNIT})?"
)
_PLAIN = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]{1,2})?|-?[0-9](?:\.[0-9]+)?[eE][-+][0-9]{1,2}")
_TYPOGRAPHY = str.maketrans("−–’\xa0\u202f\u2009", "--'   ")


class Amount(NamedTuple):
    readings: dict[str, Decimal]  # the value under each decimal mark that is possible
    unit: str = ""


def read_amount(text: str) -> Amount | None:
    """None if the text is no amount. Identifiers such as `007` or a 16-digit number are not."""
    if len(text) > _MAX_LENGTH:
        return None
    if _PLAIN.fullmatch(text):
        return Amount(dict.fromkeys("." if "." in text else ".,", Decimal(text)))
    text = text.translate(_TYPOGRAPHY)
    in_brackets = text.startswith("(") and text.endswith(")")
    if not (found := _FORMATTED.fullmatch(text[1:-1] if in_brackets else text)):
        return None
    digits, unit = found["digits"], found["before"] or found["after"] or ""
    signs = found["sign"] + found["late_sign"] + found["last_sign"] + "-" * in_brackets
    is_telephone = signs == "+" and len(digits) > 7 and not {".", ","} & set(digits)
    is_other_code = re.fullmatch("[A-Z]{3}", unit) and not is_currency(unit)
    if len(signs) > 1 or (found["before"] and found["after"]) or is_telephone or is_other_code:
        return None
    readings = {
        mark: number.copy_negate() if signs == "-" else number
        for mark, number in read_digits(digits).items()
        if not re.match(f"0[^{mark}]", digits)
    }
    fits = readings and all(abs(number) < 10**EXACT_DIGITS for number in readings.values())
    return Amount(readings, unit) if fits else None


def exact_decimal(number: int | float) -> Decimal:
    """The decimal that a float stands for, without the noise of binary arithmetic."""
    if isinstance(number, int) or not math.isfinite(number):
        return Decimal(number)
    decimal = Decimal(f"{number:.{EXACT_DIGITS}g}")
    # Subtracting large amounts leaves noise within 15 digits: 1000000.1 - 1000000 = 0.09999999997...
    _, digits, exponent = decimal.as_tuple()
    if len(digits) > 11 and int(exponent) < -8 and abs(number - round(number, 4)) < 1e-8:
        return Decimal(f"{round(number, 4) + 0.0:.{EXACT_DIGITS}g}")
    return decimal
