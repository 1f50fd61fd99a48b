"""The words of a bank's text, and the lists of config/books that say what they mean."""

import functools
import re
from typing import Any

from queueloop.builtin.invoices import lexicon
from queueloop.core.config_files import read_config

MAX_TEXT = 2000  # characters that are read of a field; banks carry a few hundred at most
# A star is kept, as it parts a processor from the merchant, or a brand from its product.
_WORD = re.compile(r"[^\W\d_]+|\d+|\*")
_APOSTROPHE = re.compile("['’`\u0300-\u036f]")
_CODE = re.compile(r"(?<![^\W_])(?![^\W\d_]{4,}\d+\b|\d+[^\W\d_]{4,}\b)[^\W\d_]*\d[^\W_]*")
_NOT_A_NAME = ("filler", "title", "card", "invoice", "part", "returned", "refund", "month", "processor")


@functools.cache
def load_config(name: str) -> Any:
    return read_config("books", name)


@functools.cache
def listed(tag: str) -> frozenset[str]:
    """The words with this tag, here and among the words for the parties of an invoice."""
    shared = lexicon.load_config("parties")[tag] if tag in ("legal_form", "leading_form", "trade") else ""
    own = load_config("bank_words").get(tag, "")
    return frozenset(filter(None, map(lexicon.fold, [*own.split(), *shared.split(",")])))


@functools.cache
def fillers() -> frozenset[str]:
    """The words that stand around a name without being part of it."""
    currencies = (code.lower() for rates in load_config("rates").values() for code in rates)
    return frozenset({"*", "#", *currencies}.union(*map(listed, _NOT_A_NAME)))


def split_words(text: str) -> list[str]:
    """Runs of letters and runs of digits, without case or accents."""
    found = _WORD.findall(_APOSTROPHE.sub("", text[:MAX_TEXT]))
    return [word.lower() if word.isascii() else lexicon.fold(word) or "#" for word in found]


def without_codes(text: str) -> str:
    """Leaves out numbers, and codes such as 2K4LM9, which vary from one payment to the next."""
    return _CODE.sub(" 0 ", text[:MAX_TEXT])
