"""Mends OCR's slips in a name: from the page's other spellings, and by what letters and digits look alike."""

import difflib
import functools
from collections import Counter

import regex

from queueloop.builtin.invoices.contacts import find_domains
from queueloop.builtin.invoices.layout import CLEAR_PRINT, Layout, PageCell
from queueloop.builtin.invoices.lexicon import fold, lexicon, words

_MIN_LETTERS = 4
_MAX_CELLS = 400
_MANY_MISREAD = 3  # words
_MISREAD_FORMS = [
    (regex.compile(slip), right)
    for slip, right in {
        r"(?<=\b(?:d|z|s\. ?r)\.? ?(?:[o0]\. ?)?)0(?=\.|$)": "o",  # d.o.o., sp. z o.o., s.r.o.
        r"(?<=\b(?:D|Z|S\. ?R)[. ] ?(?:[O0]\. ?)?)0(?=\.|$)": "O",
        r"\b[S5][DO0ICU][NM](?=\W{0,2}[B8E][HM][DO0]\b)": "SDN",
        r"(?<=(?i:sdn)\W{0,2})[B8E][HMN][DO0]\b": "BHD",
        r"(?<=\p{L} )5(?=/B\b|\.[ALR]\b|\.p\.A\b)": "S",
        r"(?<=\p{L}.? )(?:[G6](?:rn|m|n)[bh6]H|GmbI-?I)\b": "GmbH",
        r"(?<=\p{L}.? )L[T1I7][DO0]\b(?=\.?$)": "LTD",
        r"(?<=\p{L}.? )[l1]nc\b(?=\.?$)": "Inc",
        r"(?<=\p{L}.? )8(?=\.V\b)": "B",
    }.items()
]


def mend_name(name: str) -> str:
    """Undoes OCR's usual slips: digits for letters within a word, and a misread legal form."""
    for slip, right in _MISREAD_FORMS:
        name = slip.sub(right, name)
    return regex.sub(r"[\p{L}\d]+", lambda word: _mend_word(word[0]), name)


def _mend_word(word: str) -> str:
    """Mends "She11" and "C0STA", and leaves "B2B", "A1" and "Formula1" as they are."""
    if not regex.fullmatch(r"\p{L}+(?:[015]{1,2}\p{L}+)+|\p{L}{2,}11|[05]\p{Ll}{3,}", word) or len(word) < 4:
        return word
    if word.isupper():
        return word.translate(str.maketrans("015", "OIS"))
    return word[0].translate(str.maketrans("05", "OS")) + word[1:].translate(str.maketrans("015", "ols"))


class PageSpellings:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        cells = layout.cells[:_MAX_CELLS]
        printed = [word for cell in cells for word in words(cell.text) if len(word) >= _MIN_LETTERS]
        self._counts = Counter(map(fold, printed))
        self._spelled = {fold(word): word for word in printed}
        self._domains = {fold(one.partition(".")[0]) for cell in cells for one in find_domains(cell.text)}

    @functools.cached_property
    def is_poorly_read(self) -> bool:
        """Whether OCR got several of the page's common words wrong, and so may have got a name wrong."""
        known = [lexicon(name) for name in ("amounts", "references", "columns", "titles", "parties")]
        unknown = (word for word in self._spelled if not any(one.find(word) for one in known))
        misread = [word for word in unknown if any(one.near_miss(word) for one in known)]
        return self._layout.is_scan and len(misread) >= _MANY_MISREAD

    def mend(self, name: str, cell: PageCell) -> str:
        if cell.confidence == 1 and not cell.ocr:
            return name
        is_hard_to_read = cell.height > 1.5 * self._layout.median_height or cell.confidence < CLEAR_PRINT
        return regex.sub(
            r"\p{L}{4,}", lambda word: self._respelled(word[0], is_hard_to_read), mend_name(name)
        )

    def _respelled(self, word: str, is_hard_to_read: bool) -> str:
        """A word that is printed once gives way to one a letter off that is better attested."""
        key = fold(word)
        if self._counts[key] > 1 or any(key in domain for domain in self._domains):
            return word
        if (
            (known := lexicon("parties").near_miss(word))
            and len(key) > 7
            and "trade" in lexicon("parties").tags(known)
        ):
            return known.upper() if word.isupper() else known.title()
        for other in difflib.get_close_matches(key, self._spelled, cutoff=0.8):
            is_attested = other in self._domains or self._counts[other] > 1 or is_hard_to_read
            if is_attested and key not in other and other not in key and _is_a_letter_off(key, other):
                return self._spelled[other].upper() if word[:2].isupper() else self._spelled[other].title()
        return word


def _is_a_letter_off(one: str, other: str) -> bool:
    kept = sum(block.size for block in difflib.SequenceMatcher(None, one, other).get_matching_blocks())
    return kept >= max(len(one), len(other)) - 1
