"""Checking that a quotation is in its source, and that a statement's numbers and names are in its quotes."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal

from queueloop.core.amounts import read_digits
from queueloop.tools.search.words import is_stop_word

MIN_QUOTE_CHARACTERS = 6
_MARKS = str.maketrans(
    dict.fromkeys('‘’‚‛`´“”„«»"', "'") | dict.fromkeys("‐‑‒–—−", "-") | dict.fromkeys("*\u00ad\u200b")
)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_GROUPED = re.compile(r"\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?")
_WORD = re.compile(r"[^\W\d_]+")
_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_MONTHS = "january february march april may june july august september october november december"
_SPELLED = {word: value for value, word in enumerate(_UNITS.split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), 2)
}
_MONTH_NUMBERS = {name[:length]: value for value, name in enumerate(_MONTHS.split(), 1) for length in (3, 9)}
_SPELLED_NUMBER = re.compile(rf"\b(?:({'|'.join(_TENS.split())})[- ](?=\w))?({'|'.join(_SPELLED)})\b")
_NOT_NAMES = {"yes", "no", "eur", "gbp", "usd", *_SPELLED}


def normalize_text(text: str) -> str:
    """Without the differences of case, spacing and typography that copying brings."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_MARKS).casefold().split())


def contains_quote(source: str, quote: str) -> bool:
    """Word for word. "120" is not in "1,120" or "120.50", nor "able" in "unable"."""
    sought = normalize_text(quote).strip(" '.,;:…")
    if len(sought) < (MIN_QUOTE_CHARACTERS if sought.isascii() else MIN_QUOTE_CHARACTERS // 2):
        return False
    before = r"(?<![a-z\d])" + (r"(?<!\d[.,])" if sought[0].isdigit() else "") if sought[0].isalnum() else ""
    after = (
        r"(?![a-z\d]|n't|'t)" + (r"(?![.,]\d)" if sought[-1].isdigit() else "")
        if sought[-1].isalnum()
        else ""
    )
    if not sought.isascii() and " " not in sought:  # a script without spaces
        before = after = ""
    return re.search(before + re.escape(sought) + after, normalize_text(source)) is not None


def unsupported_terms(statement: str, quotes: str, background: str = "", question: str = "") -> list[str]:
    """The statement's numbers that the quotes lack, and its names and years that all three texts lack.

    A number from the question counts only if the background has it too: asking about a price is no evidence.
    """
    quoted, around = normalize_text(quotes), normalize_text(f"{quotes} / {background} / {question}")
    known = _all_values(quoted)
    if asked := _all_values(normalize_text(question)):
        known |= asked & _all_values(normalize_text(background))
    known |= {Decimal(_MONTH_NUMBERS[word]) for word in _WORD.findall(quoted) if word in _MONTH_NUMBERS}
    known |= {Decimal(year) for year in re.findall(r"\b(?:19|20)\d\d\b", around)}
    known |= {Decimal(part) for date in re.findall(r"\d+\.\d+\.\d+", quoted) for part in date.split(".")}
    missing = [
        text for text, values in _numbers(normalize_text(statement)) if text != "one" and not values & known
    ]
    words = set(_WORD.findall(around))
    words |= {name for name, value in _MONTH_NUMBERS.items() if _has_month(around, name, value)}
    missing += [name for name in _names(statement) if not _forms(normalize_text(name)) & words]
    return list(dict.fromkeys(missing))


def _all_values(text: str) -> set[Decimal]:
    return {value for _, values in _numbers(text) for value in values}


def _forms(word: str) -> set[str]:
    return {word, word.removesuffix("s"), f"{word}s"}


def _has_month(text: str, name: str, number: int) -> bool:
    return bool(re.search(rf"\b{name[:3]}\b|\d[-./]0?{number}[-./]\d", text))


def _numbers(text: str) -> Iterator[tuple[str, set[Decimal]]]:
    """Each number with its possible values: 1,250 may be 1250 or 1.25."""
    for found in _GROUPED.findall(text):
        yield (
            found,
            _values(re.sub("[ ']", "", found)) | {Decimal(part) for part in re.findall(r"\d+", found)},
        )
    for found in _NUMBER.findall(_GROUPED.sub(" ", text)):
        yield found, _values(found)
    for spelled in _SPELLED_NUMBER.finditer(text):
        yield spelled[0], {Decimal(_SPELLED.get(spelled[1], 0) + _SPELLED[spelled[2]])}


def _values(number: str) -> set[Decimal]:
    is_code = re.search(r"[.,]\d\d[.,]", number)  # such as 900.04.503, which would pass for lakhs
    values = set() if is_code else set(read_digits(number).values())
    return values or {Decimal(part) for part in re.findall(r"\d+", number)}


def _names(statement: str) -> Iterator[str]:
    """Capitalised words. One that opens a sentence counts only beside another, or as the whole statement."""
    for sentence in re.split(r"(?<=[.!?:;])\s+|\n", unicodedata.normalize("NFKC", statement)):
        words = _WORD.findall(sentence)
        opens_a_name = len(words) == 1 or (len(words) > 1 and words[1][0].isupper() and len(words) <= 4)
        for word in words[0 if opens_a_name else 1 :]:
            if word[0].isupper() and word.casefold() not in _NOT_NAMES and not is_stop_word(word):
                yield word
