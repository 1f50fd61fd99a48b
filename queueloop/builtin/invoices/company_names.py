"""Recognising, normalising and comparing company names."""

import difflib
import functools

import regex

from queueloop.builtin.invoices.amounts import find_numbers
from queueloop.builtin.invoices.dates import find_dates, without_dates
from queueloop.builtin.invoices.lexicon import CACHE_SIZE, country_names, fold, is_prose, lexicon, words

SEPARATORS = regex.compile(r" [|·•–—-] | ?[|·•] ?|; | / (?=.* / )")
_POSTCODE = regex.compile(
    r"(?<![\w/.#])(?:\d{4,6}|\d\d-\d{3}|\d{3} \d\d|\d{3,5}-\d{3,4}),? ?\p{Lu}\p{L}"  # before a town
    r"|\p{L},? (?:- )?\d{4,6}(?:-\d{4})?(?:$|,)"  # after one
    r"|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z][A-Z\d]\b|〒"
)
_STREET_ENDING = regex.compile(
    r"(?i)(stra(ss|ß)e|str\.?|weg|platz|gasse|allee|straat|laan|gatan|vägen|vej|katu) ?\d"
)
_GLUED_FORM = regex.compile(r"(?i)(?<=\p{L}{3})(sdn\.? ?bhd|gmbh)\b")


@functools.lru_cache(maxsize=CACHE_SIZE)
def legal_form(name: str) -> tuple[int, int] | None:
    """The span of the legal form (Ltd, GmbH). If that comes first, the span of the whole name."""
    span = None
    for phrase in lexicon("parties").find(name):
        form, rest = name[phrase.start : phrase.end], name[phrase.end :]
        if phrase.start == 0:
            if "leading_form" in phrase.tags and words(rest) and not form.islower():
                return 0, len(name)
        elif "legal_form" in phrase.tags and (len(form) > 3 or not form.islower() or "." in form):
            ends = not rest.strip(". ") or rest.lstrip(".").startswith((",", " (", "(", " -"))
            ends = ends or (len(form) > 2 and not form.islower() and rest.lstrip(". ")[:1].islower())
            if ends and name[phrase.start - 1] not in "-/@":
                span = phrase.start, phrase.end + rest.startswith(".")
    return span


def name_key(name: str) -> str:
    """A name without its legal form, case and punctuation."""
    while (form := legal_form(name)) and fold(name[: form[0]]):
        name = name[: form[0]]
    return fold(name)


def same_name(one: str, other: str) -> bool:
    """Allows for a legal form that is left out, and for a letter that OCR misread in a long name."""
    first, second = name_key(one), name_key(other)
    if min(len(first), len(second)) < 12:
        return first == second
    return difflib.SequenceMatcher(None, first, second).ratio() >= 0.95


def names_related(one: str, other: str) -> bool:
    """Whether one name is a short form of the other, as a brand is of its company."""
    short, long = sorted((name_key(one), name_key(other)), key=len)
    return same_name(one, other) or (len(short) >= 4 and short in long)


def names_agree(one: str, other: str) -> bool:
    """Whether both would do as one business's name: the longer adds little to the shorter."""
    short, long = sorted((name_key(one), name_key(other)), key=len)
    return same_name(one, other) or (
        short in long and (3 * len(short) >= len(long) or _is_brand(short, long))
    )


def _is_brand(short: str, long: str) -> bool:
    return len(short) >= 4 and long.startswith(short)


def names_resemble(one: str, other: str) -> bool:
    """Whether OCR could have made one name of the other."""
    return difflib.SequenceMatcher(None, fold(one), fold(other)).ratio() >= 0.8


@functools.lru_cache(maxsize=CACHE_SIZE)
def is_address(text: str) -> bool:
    text = without_dates(text)
    if any(number.is_money for number in find_numbers(text)):
        return False
    has_street = "street" in lexicon("parties").tags(text) and bool(regex.search(r"\d|,", text))
    return has_street or bool(_STREET_ENDING.search(text) or _POSTCODE.search(text))


@functools.lru_cache(maxsize=CACHE_SIZE)
def as_name(text: str) -> str | None:
    """The name that a text starts with, if it can be one."""
    if text.endswith(":") or find_dates(text[:20]):
        return None
    text = _GLUED_FORM.sub(r" \1", text).strip(" *=_~:-–,")
    text = regex.sub(r"^(?:©|\(c\)) ?(?:\d{4} )?| ?\([^()]*\d{3}[^()]*\)?$", "", text)
    form = legal_form(text)
    name = text[: form[1]] if form else text
    letters = sum(map(len, words(name)))
    is_code = regex.search(r"(?i)[@:#%]|www\.|(?<!^)\d{4}|^\S+[/-]\d+$", name)
    is_long_name = form and len(name.split()) < 14 and not regex.search(r"\b\p{Ll}{4}", name)
    if letters < 2 or (is_prose(name) and not is_long_name) or is_code or find_dates(name):
        return None
    tags = lexicon("parties").tags(name)
    if form:
        proper = name[: form[0]] or name
        starts_well = not proper[0].islower() or len(proper.split()) <= 2
        return name if starts_well and lexicon("titles").unknown_words(proper) else None
    if letters < 3 or 2 * letters < len(name) or len(name.split()) > 7 or name.endswith(("!", "?", "。")):
        return None
    if tags & {"never", "contact", "person"} or is_address(name) or is_all_labels(name):
        return None
    is_sentence = sum(word.islower() and len(word) > 3 for word in name.split()) > 2
    is_sentence = is_sentence or (len(name.split()) > 3 and bool(regex.search(r"\p{L}{5}\.$", name)))
    return None if is_sentence or any(number.is_money for number in find_numbers(name)) else name


def is_all_labels(text: str) -> bool:
    """Whether a text has only words that any bill may have, such as "Total" or "Ltd"."""
    rest = text
    for known in (*map(lexicon, ("titles", "references", "columns", "amounts")), country_names()):
        rest = " ".join(known.unknown_words(rest))
    parties = lexicon("parties")
    return not rest or not (parties.unknown_words(text) or parties.tags(text) & {"trade"})
