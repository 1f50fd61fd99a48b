"""What the readers of CAMT, MT940 and OFX do alike with texts and amounts."""

import re
from decimal import ROUND_HALF_UP, Decimal

from babel.numbers import get_currency_precision

from queueloop.errors import ItemError

# What the standards have banks write where there is no reference.
_PLACEHOLDER = re.compile(r"NOT ?PROVIDED|NONREF|NOREF|NONE|NULL|N/A|EREF|PREF|MARF|KREF\+?|0*|-+", re.I)


def tidy(text: str) -> str:
    return " ".join(text.split())


def given(reference: str) -> str:
    """The reference, or nothing if it only says that there is none."""
    reference = tidy(reference)
    return "" if _PLACEHOLDER.fullmatch(reference) else reference


def joined(*texts: str) -> str:
    """The texts in a row, without those whose words an earlier one already has."""
    whole = ""
    for text in map(tidy, texts):
        if text and f" {text} " not in f" {whole[:2000]} ":
            whole += f" {text}"
    return whole.lstrip()


def rounded(amount: Decimal, currency: str) -> Decimal:
    return amount.quantize(Decimal(1).scaleb(-get_currency_precision(currency)), ROUND_HALF_UP)


def unreadable(where: str, what: str, value: str) -> ItemError:
    fault = f"has {tidy(value)[:60]!r} as its {what}, which cannot be read" if value else f"has no {what}"
    return ItemError("unreadable", f"{where} {fault}. Download the statement again, and do not edit it.")
