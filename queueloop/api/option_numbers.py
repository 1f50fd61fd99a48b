"""Telling an option's number from a value, in what a person typed."""

import re
import unicodedata
from decimal import Decimal

from queueloop.core.formatting import counted, shortened
from queueloop.core.job_api import Question
from queueloop.errors import UsageError

_BARE_NUMBER = re.compile(r"([1-9][0-9]{0,2})\.?")
_NAMED_NUMBER = re.compile(r"option ?([0-9]{1,3})|([0-9]{1,3})\)(.*)", re.IGNORECASE | re.DOTALL)
_WHOLE_AMOUNT = re.compile(r"[0-9]+(?:[.,]00?)?")
_SMALL_INTEGER = re.compile(r"[0-9]{1,2}")
_SLIP = 2  # a number this far past the last option is more likely a slip than a value


def meant_by(typed: str, question: Question) -> str:
    """The option that `typed` names, or else the value that it gives. Raises UsageError if unclear."""
    text, options = typed.strip(), question.options
    spelt = {option.casefold(): option for option in options}
    name, equals, value = (part.strip() for part in text.partition("="))
    is_marked_value = equals and (name == question.field or (not name and value.isdecimal()))
    if options and (bare := _BARE_NUMBER.fullmatch(unicodedata.normalize("NFKC", text))):
        return _option_or_value(int(bare[1]), question)
    if text.casefold() in spelt:
        return spelt[text.casefold()]
    if is_marked_value:
        return spelt.get(value.casefold(), value)
    if options and (named := _NAMED_NUMBER.fullmatch(text)):
        number, rest = int(named[1] or named[2]), "".join((named[3] or "").split())
        if 0 < number <= len(options) and rest in ("", "".join(options[number - 1].split())):
            return options[number - 1]
        if not rest:
            raise _no_such_option(number, question)
    return text


def _option_or_value(number: int, question: Question) -> str:
    options = question.options
    equal = [option for option in options if _is_equal(option, number)]
    if number > len(options):
        if number <= len(options) + _SLIP and not equal:
            raise _no_such_option(number, question)
        return str(number)
    picked = options[number - 1]
    if picked not in equal and (equal or any(map(_SMALL_INTEGER.fullmatch, options))):
        raise UsageError(
            f"{number} could be option {number}, which is “{shortened(picked, 60)}”, or the value {number}. "
            f"Write “option {number}” or “{question.field or ''}={number}”."
        )
    return picked


def _is_equal(option: str, number: int) -> bool:
    return bool(_WHOLE_AMOUNT.fullmatch(option)) and Decimal(option.replace(",", ".")) == number


def _no_such_option(number: int, question: Question) -> UsageError:
    has_amounts = any(re.fullmatch(r"-?[0-9]+\.[0-9]+", option) for option in question.options)
    return UsageError(
        f"There is no option {number}: the question has {counted(len(question.options), 'option')}. "
        f"For the value {number}, write {f'{number}.00 or ' * has_amounts}{question.field or ''}={number}."
    )
