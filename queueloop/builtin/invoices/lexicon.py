"""Finds the phrases of config/invoices in text, ignoring case, accents, spacing and OCR look-alikes."""

import functools
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import regex
from babel import Locale

from queueloop.core.config_files import read_config

# Scripts without spaces are read a character at a time. OCR reads some letters as 0 and 1.
_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}#№]"
    r"|(?:[[\p{L}\p{M}°]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]]"
    r"|(?<=\p{L})[01](?=\p{L}{2})|(?<=\p{L}{2}1?)1(?=1?[#: ]))+"
    r"|\d+",
    regex.V1,
)
_PLAIN_LETTERS = str.maketrans("łøđı°", "lodio")
_LOOKALIKES = str.maketrans("01i", "oll")
# Characters that worn print and OCR turn into each other.
_CONFUSABLE = ("tlfr", "ceog", "ao", "dlo", "uvw", "s5", "b8", "nh", "mn", "qo")
_MAX_WORD_LENGTH = 40
_MIN_NEAR_MISS = 6  # letters; shorter words are often one letter apart
_SHORT_TAILS = ("nr", "no", "id", "dt", "ht", "rm")  # any other two letters may as well end a name
_JOINED_ENDINGS = ("ungs", "trags", "schrifts", "keits")
_ADDRESS_LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt", "sv", "da", "nb", "pl", "cs")
# For the caches of per-cell results, which many rules ask for.
CACHE_SIZE = 8192


@functools.lru_cache(maxsize=CACHE_SIZE)
def fold(text: str) -> str:
    """The letters and digits of a text, without case or accents."""
    letters = unicodedata.normalize("NFKD", text.casefold()).translate(_PLAIN_LETTERS)
    return "".join(letter for letter in letters if letter.isalnum() or letter == "#")


def words(text: str) -> list[str]:
    return [word for word in _WORD.findall(text) if not word.isdigit()]


@functools.lru_cache(maxsize=CACHE_SIZE)
def is_prose(text: str) -> bool:
    return sum(any(map(str.isalpha, word)) for word in text.split()) > 8


@dataclass(frozen=True)
class Phrase:
    tags: frozenset[str]
    start: int
    end: int


class Lexicon:
    def __init__(self, phrases: Mapping[str, Sequence[str]], *, compounds: bool = False) -> None:
        """With `compounds`, a word that is made of known phrases has the tags of them all."""
        self._compounds = compounds
        self.find = functools.lru_cache(maxsize=CACHE_SIZE)(self._find)
        self._listed = [phrase for listed in phrases.values() for phrase in listed]
        self._tags: dict[str, frozenset[str]] = {}
        for tag, listed in phrases.items():
            for key in filter(None, (_key(fold(phrase)) for phrase in listed)):
                self._tags[key] = self._tags.get(key, frozenset()) | {tag}
        self._prefixes = {
            key[:end].translate(_LOOKALIKES) for key in self._tags for end in range(1, len(key) + 1)
        }

    def _find(self, text: str) -> Sequence[Phrase]:
        """The known phrases in a text from left to right, each as long as it can be."""
        tokens = _tokens(text)
        found: list[Phrase] = []
        for index, (key, start, end) in enumerate(tokens):
            if found and start < found[-1].end:
                continue
            if phrase := self._longest(tokens, index):
                found.append(phrase)
            elif self._compounds and len(key) <= _MAX_WORD_LENGTH:
                # A compound's first part keeps its joining s when it stands apart, as in "Rechnungs-Nr."
                stem = key.removesuffix("s") if key.endswith(_JOINED_ENDINGS) else key
                if tags := self._split_compound(stem, parts=4):
                    found.append(Phrase(tags, start, end))
        return found

    def tags(self, text: str) -> frozenset[str]:
        return frozenset(tag for phrase in self.find(text) for tag in phrase.tags)

    def unknown_words(self, text: str) -> list[str]:
        rest, position = [], 0
        for phrase in self.find(text):
            rest.append(text[position : phrase.start])
            position = phrase.end
        return words(" ".join([*rest, text[position:]]))

    def respell(self, text: str) -> str:
        """The text with each unknown word replaced by the known one that OCR may have made it from."""
        for word in self.unknown_words(text):
            key = _key(fold(word))
            spellings = (
                key[:index] + other + key[index + 1 :]
                for index, letter in enumerate(key if 5 <= len(key) <= _MAX_WORD_LENGTH else "")
                for group in _CONFUSABLE
                for other in (group if letter in group else "")
            )
            if known := next((one for one in spellings if one in self._tags), None):
                text = text.replace(word, known)
        return text

    def near_miss(self, word: str) -> str | None:
        """The known word that an unknown one differs from in one letter, as "receift" does from "receipt"."""
        key = fold(word)
        if not _MIN_NEAR_MISS <= len(key) <= _MAX_WORD_LENGTH or _key(key) in self._tags:
            return None
        return next(
            filter(
                None, (self._with_gap.get(_key(f"{key[:at]} {key[at + 1 :]}")) for at in range(len(key) - 1))
            ),
            None,
        )

    @functools.cached_property
    def _with_gap(self) -> dict[str, str]:
        # A last letter is left out of this, as it is often an ending.
        long = (word for word in map(fold, self._listed) if len(word) >= _MIN_NEAR_MISS)
        return {_key(f"{word[:at]} {word[at + 1 :]}"): word for word in long for at in range(len(word) - 1)}

    def _longest(self, tokens: tuple[tuple[str, int, int], ...], first: int) -> Phrase | None:
        longest, joined = None, ""
        for index in range(first, len(tokens)):
            joined += tokens[index][0]
            if joined.translate(_LOOKALIKES) not in self._prefixes or tokens[index][0].isdigit():
                break
            if tags := self._tags.get(_key(joined)):
                longest = Phrase(tags, tokens[first][1], tokens[index][2])
        return longest

    def _split_compound(self, word: str, parts: int) -> frozenset[str]:
        if _key(word) in self._tags or parts == 1:
            return self._tags.get(_key(word), frozenset())
        for cut in range(len(word) - 2, 2, -1):
            if head := self._tags.get(_key(word[:cut])):
                # Germanic compounds may have an s between their parts.
                for rest in (word[cut:], word[cut:].removeprefix("s")):
                    if (len(rest) > 2 or rest in _SHORT_TAILS) and (
                        tail := self._split_compound(rest, parts - 1)
                    ):
                        return head | tail
        return frozenset()


def _key(folded: str) -> str:
    """Merges OCR look-alikes (0/o, 1/i/l), except in short words, where that would merge real words."""
    return folded.translate(_LOOKALIKES) if len(folded) > 3 else folded


@functools.lru_cache(maxsize=CACHE_SIZE)
def _tokens(text: str) -> tuple[tuple[str, int, int], ...]:
    return tuple((fold(word[0]), *word.span()) for word in _WORD.finditer(text))


@functools.cache
def load_config(name: str) -> Any:
    return read_config("invoices", name)


def phrase_lists(section: Mapping[str, str]) -> dict[str, list[str]]:
    return {tag: listed.split(",") for tag, listed in section.items()}


@functools.cache
def lexicon(name: str) -> Lexicon:
    return Lexicon(phrase_lists(load_config(name)), compounds=name in ("amounts", "references"))


@functools.cache
def country_names() -> Lexicon:
    names = [Locale.parse(language).territories for language in _ADDRESS_LANGUAGES]
    return Lexicon({code: [named[code] for named in names] for code in load_config("countries")})
