"""The word lists for banks' tables, and how cells are compared with them."""

import functools
import unicodedata
from collections.abc import Iterator
from typing import Any

import regex
from babel.numbers import list_currencies

from queueloop.core.config_files import read_config

CACHE_SIZE = 16_384
COMMON_CURRENCIES = ("EUR", "USD", "GBP", "CHF")  # no word is spelt like these
MAX_PHRASE_WORDS = 6
MAX_TEXT = 300  # characters of a cell that are searched for words

TOKEN = regex.compile(r"\p{L}*\p{Sc}|\p{L}+")  # a word, or a currency sign such as US$
_WORD = regex.compile(r"\p{L}+")
_ACCENT = regex.compile(r"\p{M}")
_PLAIN_LETTERS = str.maketrans("łøđı", "lodi")


@functools.cache
def config(name: str) -> Any:
    return read_config("statements", f"table_{name}")


@functools.lru_cache(maxsize=CACHE_SIZE)
def words(text: str) -> tuple[str, ...]:
    """Without case, accents, digits or punctuation."""
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", text[:MAX_TEXT].casefold()))
    return tuple(_WORD.findall(plain.translate(_PLAIN_LETTERS)))


@functools.lru_cache(maxsize=CACHE_SIZE)
def key(text: str) -> str:
    return "".join(words(text))


def listed(text: str) -> list[str]:
    return [each.strip() for each in text.split(",")]


@functools.cache
def meanings(section: str) -> dict[str, str]:
    """For the key of each phrase in a section of the word list, the name that it is listed under."""
    return {key(each): name for name, text in config("words")[section].items() for each in listed(text)}


def meaning(section: str, text: str) -> str | None:
    return meanings(section).get(key(text))


def phrases_in(section: str, text: str) -> Iterator[str]:
    """The meanings of the section's phrases in a text, from left to right and each as long as it can be."""
    known, found, start = meanings(section), words(text), 0
    while start < len(found):
        ends = range(min(start + MAX_PHRASE_WORDS, len(found)), start, -1)
        end = next((end for end in ends if "".join(found[start:end]) in known), None)
        if end:
            yield known["".join(found[start:end])]
        start = end or start + 1


def direction(cell: str) -> int:
    """-1 for money out, 1 for money in, and 0 if the cell says neither."""
    if cell in ("-", "+"):
        return int(f"{cell}1")
    if any(map(str.isdigit, cell)):
        return 0
    found = {meaning("direction", word) for word in words(cell)}  # it may say so in two languages
    way = meaning("direction", cell) or (found.pop() if len(found) == 1 else None)
    return {"out": -1, "in": 1}.get(way or "", 0)


@functools.lru_cache(maxsize=CACHE_SIZE)
def currency_named(text: str) -> str | None:
    """The ISO code. It is empty for a sign that several currencies share, and None for any other text."""
    if (code := text.upper().strip("$€£")) in _currency_codes():
        return code
    sign: str | None = config("words")["currency_signs"].get(text.casefold().rstrip("."))
    return sign


@functools.lru_cache(maxsize=CACHE_SIZE)
def currency_in(text: str) -> str | None:
    """The one currency that a column's name or a line of the preamble mentions."""
    tokens = TOKEN.findall(text[:MAX_TEXT])
    found = {currency_named(token) for token in tokens if is_currency_word(token)} - {""}
    return found.pop() if len(found) == 1 else None


def is_currency_word(token: str) -> bool:
    """Stricter than `currency_named`, for a word among others."""
    if token.upper() in _currency_codes():
        is_common = token.upper() in COMMON_CURRENCIES
        return is_common or (token.isupper() and token not in listed(config("words")["not_currencies"]))
    return currency_named(token) is not None and token.casefold() not in ("r", "fr")


@functools.cache
def _currency_codes() -> frozenset[str]:
    return frozenset(list_currencies())
