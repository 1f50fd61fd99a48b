"""The ways in which a bank may write a company's name."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from queueloop.builtin.books.matching.bank_words import listed, load_config, split_words

_EXPANDED = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe", "æ": "ae", "œ": "oe"})
_VOWELS = str.maketrans("", "", "aeiou")
_DOUBLED = re.compile(r"(.)\1+")
_MAX_NAME = 120
_SLIP_SIZES = range(7, 30)  # shorter words that differ in one letter are different names
_MAX_FORM_WORDS = 5  # as in "S. de R.L."


def name_words(name: str) -> list[str]:
    """A name without its legal form and joining words."""
    words = [word for word in split_words(name[:_MAX_NAME]) if word != "*"]
    if len(words) > 1 and (words[0] in listed("leading_form") or words[0] in listed("title")):
        words = words[1:]
    while size := _legal_form_size(words):
        words = words[:-size]
    return without_joining(words)


def _legal_form_size(words: Sequence[str]) -> int:
    sizes = range(min(_MAX_FORM_WORDS, len(words) - 1), 0, -1)
    return next((size for size in sizes if "".join(words[-size:]) in listed("legal_form")), 0)


def without_joining(words: Sequence[str]) -> list[str]:
    return [word for word in words if word not in listed("joining")] or list(words)


def expanded(name: str) -> str:
    return name.lower().translate(_EXPANDED)


def full_spellings(name: str) -> list[list[str]]:
    """The words of a name, with its umlauts plain, expanded and dropped, and with more or fewer words."""
    lower = name[:_MAX_NAME].lower()
    found = []
    for text in dict.fromkeys((lower, expanded(lower), lower.encode("ascii", "ignore").decode())):
        if words := name_words(text):
            found.append(words)
            if words[-1] in listed("corporate") and words[-1] not in listed("trade"):
                found.append(_brand(words))
            # Joining words and legal forms remain where a bank has removed the spaces.
            found += [split_words(text), split_words(text.replace("&", " and "))]
    return [list(words) for words in dict.fromkeys(map(tuple, found))]


def _brand(words: Sequence[str]) -> list[str]:
    brand = list(words)
    while len(brand) > 1 and brand[-1] in listed("corporate"):
        brand.pop()
    return brand


def brand_word(name: str) -> str:
    """The word that says it all, as in Shell UK Oil. Smith Plumbing has none, as its trade tells it apart."""
    words = list(itertools.dropwhile(lambda word: len(word) < 3, name_words(name)))
    rest = ("".join(words[1:2]), "".join(words[1:3]))
    is_plain = any(word in listed(tag) for word in rest for tag in ("corporate", "outlet", "town"))
    return words[0] if is_plain else ""


def short_spellings(name: str) -> Iterator[str]:
    """The brand, a trading name, and a person's name turned round or with an initial."""
    words = name_words(name)
    yield "".join(_brand(words))
    if len(brand := brand_word(name)) > 5:
        yield from (brand, brand + "s")
    for part in re.split(r"(?i) t/a | trading as | dba |[(),]| - ", name[:_MAX_NAME]):
        if len(named := name_words(part)) > 1 or (named and name.startswith(part)):
            yield "".join(named)
    if len(words) in (2, 3):
        initials = "".join(word[0] for word in words[:-1])
        if words[-1] not in listed("trade") or len(words) == 3:
            yield from (initials + words[-1], words[-1] + initials, words[-1] + "".join(words[:-1]))
        yield words[0][0] + "".join(words[1:])


def aliases(name: str) -> list[str]:
    starts = list(itertools.accumulate(name_words(name)))
    known = load_config("bank_words")["aliases"]
    return [alias for start in starts if start in known for alias in known[start].split(", ")]


def acronyms(name: str) -> set[str]:
    every = split_words(name[:_MAX_NAME])
    words = name_words(name)
    up_to_form = every[: len(every) - _legal_form_size(every)]
    return {"".join(word[0] for word in each) for each in (words, up_to_form, every) if len(words) > 1}


def consonants(text: str) -> str:
    return _DOUBLED.sub(r"\1", text.translate(_VOWELS))


def is_shortened(short: str, long: str) -> bool:
    """Whether leaving out letters makes one of the other."""
    letters = iter(long)
    return all(letter in letters for letter in short)


class Speller:
    """Mends a long word of a name in which one letter is wrong, missing, added or swapped."""

    def __init__(self, names: Iterable[str]) -> None:
        self._words = {word for name in names for word in name_words(name) if len(word) in _SLIP_SIZES}
        self._near = {slip: word for word in sorted(self._words) for slip in _slips(word)}

    def mend(self, words: Iterable[str]) -> tuple[str, ...]:
        return tuple(map(self._mend, words))

    def _mend(self, word: str) -> str:
        if len(word) + 1 not in _SLIP_SIZES or word in self._words or not word.isalpha():
            return word
        return next((self._near[slip] for slip in _slips(word) if slip in self._near), word)


def _slips(word: str) -> list[str]:
    return [word, *(word[:at] + word[at + 1 :] for at in range(1, len(word)))]
