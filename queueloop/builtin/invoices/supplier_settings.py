"""Parsing what a person sets in a supplier's profile."""

import re
from collections.abc import Callable, Sequence

from queueloop.builtin.invoices.field_parsers import InvalidValue, parse_field
from queueloop.builtin.invoices.lexicon import fold
from queueloop.core.validation import did_you_mean
from queueloop.errors import UsageError

MAX_TERMS = 365  # days
_MAX_LENGTH = 200
_DATE_ORDERS = ("dmy", "mdy", "ymd")
_TERMS = re.compile(r"(?:net ?)?([0-9]{1,3}) ?(?:d|days?)?(?: net)?", re.IGNORECASE)


def _text(text: str) -> str:
    if len(text) > _MAX_LENGTH or not text.isprintable():
        raise InvalidValue(f"give up to {_MAX_LENGTH} printable characters")
    return text


def _name(text: str) -> str:
    if not fold(text):
        raise InvalidValue("a name needs a letter or a digit")
    return _text(text)


def _terms(text: str) -> int:
    found = _TERMS.fullmatch(text)
    if not found or int(found[1]) > MAX_TERMS:
        raise InvalidValue(f"give 0 to {MAX_TERMS} days from the date of issue, as 30, “30 days” or “net 30”")
    return int(found[1])


def _one_of(choices: Sequence[str], text: str) -> str:
    for choice in sorted(choices, key=lambda choice: choice != text):
        if fold(choice) == fold(text):
            return choice
    raise InvalidValue(f"give one of {', '.join(choices)}")


def parse_setting(setting: str, typed: str, categories: Callable[[], Sequence[str]]) -> str | int | None:
    """None for an empty value, which clears the setting. Raises UsageError."""
    parsers: dict[str, Callable[[str], str | int]] = {
        "name": _name,
        "category": lambda text: _one_of(categories(), text),
        "account": _text,
        "tax_type": _text,
        "terms": _terms,
        "currency": lambda text: parse_field("currency", text),
        "date_order": lambda text: _one_of(_DATE_ORDERS, text),
    }
    if setting not in parsers:
        raise UsageError(
            f"A supplier has no setting {setting!r}{did_you_mean(setting, parsers)}. "
            f"There are: {', '.join(parsers)}."
        )
    text = " ".join(typed.split())
    try:
        return parsers[setting](text) if text else None
    except InvalidValue as reason:
        raise UsageError(f"{setting}: “{text[:60]}” cannot be used: {reason}.") from None
