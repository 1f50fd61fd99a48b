"""Whether a result's value is the expected one."""

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from typing import Any

NAME_FIELDS = ("vendor", "merchant", "customer", "name")
MAX_NAME_RATIO = 3

_ACCENTS = re.compile("[\u0300-\u036f]")
_STROKED_LETTERS = str.maketrans("øłđħı", "oldhi")  # Unicode does not split these into letter and accent

Rule = Callable[[str, Any, Any], bool]  # whether a field's expected value and its result agree


def matches(field: str, expected: object, got: object) -> bool:
    if expected is None or got is None:
        return expected is got
    if isinstance(expected, list):
        return isinstance(got, list) and same_members(field, expected, got, matches)
    if isinstance(expected, dict):
        return isinstance(got, dict) and all(matches(key, expected[key], got.get(key)) for key in expected)
    if isinstance(got, list | dict):
        return False
    kind = field.rpartition("_")[2]
    if (expected_number := number_in(expected)) is not None:
        got_number = number_in(got)
        if kind == "total":
            return got_number is not None and expected_number.copy_abs() == got_number.copy_abs()
        if not isinstance(expected, str):  # a number's point is not punctuation
            return expected_number == got_number
    shorter, longer = sorted((normalized(expected), normalized(got)), key=len)
    if not longer:
        return expected == got
    if kind in NAME_FIELDS:
        return shorter in longer and len(longer) <= MAX_NAME_RATIO * len(shorter)
    return shorter == longer


def same_members(field: str, expected: list[object], got: list[object], rule: Rule) -> bool:
    left = list(got)
    for member in expected:
        index = next((index for index, other in enumerate(left) if rule(field, member, other)), None)
        if index is None:
            return False
        del left[index]
    return not left


def number_in(value: object) -> Decimal | None:
    try:
        number = Decimal(str(value))
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


def normalized(value: object) -> str:
    """Letters and digits only. Marks other than accents stay: in many scripts they are the vowels."""
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", str(value)).casefold()).translate(_STROKED_LETTERS)
    return "".join(character for character in text if unicodedata.category(character)[0] in "LMN")
