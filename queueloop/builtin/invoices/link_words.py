"""A text as a row of tags, such as "this invoice replaces invoice code", to match patterns against."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from queueloop.builtin.invoices.amounts import find_numbers
from queueloop.builtin.invoices.dates import find_dates
from queueloop.builtin.invoices.document_numbers import leading_number
from queueloop.builtin.invoices.lexicon import CACHE_SIZE, Lexicon, fold, load_config, phrase_lists

# "Rechnung-Nr.12" is a label and a number, and "INV-12" a number.
_CODE_START = regex.compile(r"(?<![\p{Latin}\d])(?!\p{L}\p{Ll}{4,}[.-]|\p{L}+-Nr)(?=(?:[A-Z]{1,4} )?\S*\d)\w")
_RATE_OR_ORDINAL = regex.compile(r"(?P<rate>\d[\d.,]* ?%)|^\d\d?(?:\.|st|nd|rd|th|e|er)(?= \p{L})")
_REST = regex.compile(
    r"(?P<comma>[,;()]|(?<= )[-–—/](?= )|(?<=\p{Ll})\.(?= ))|(?P<and>&)|(?P<word>[\p{L}\d]+)"
)
_MASK = "\0"
# These count as two words.
_COMPOUNDS = {
    "corrected_invoice": ("corrected", "invoice"),
    "original_invoice": ("original", "invoice"),
    "advance_invoice": ("advance", "invoice"),
    "final_invoice": ("final", "invoice"),
}
_NO_INVOICE = ("statement", "fact", "nota")  # as a label each is one, but not in a sentence


@dataclass(frozen=True)
class Token:
    tag: str
    start: int
    end: int


@dataclass(frozen=True)
class Wording:
    text: str
    tokens: tuple[Token, ...]  # without fillers

    @functools.cached_property
    def shape(self) -> str:
        """Each tag has a space after it."""
        return "".join(f"{token.tag} " for token in self.tokens)

    @property
    def all_codes(self) -> list[str]:
        return [self.text[token.start : token.end] for token in self.tokens if token.tag == "code"]

    def has(self, *tags: str) -> bool:
        return any(token.tag in tags for token in self.tokens)

    def token_at(self, position: int) -> Token:
        """`position` is one in `shape`."""
        return self.tokens[self.shape.count(" ", 0, position)]

    def codes(self, match: regex.Match[str], group: str = "cited") -> list[str]:
        starts = match.starts(group) if group in match.re.groupindex else []
        return [self.text[token.start : token.end] for token in map(self.token_at, starts)]


def pattern(tags: str) -> regex.Pattern[str]:
    """A pattern over a shape, in which each lower-case word is a whole tag, and CITED a list of numbers."""
    listed = tags.replace("CITED", "(?P<cited>code) (?:date? (?:comma|and)+ (?P<cited>code))*")
    whole = regex.sub(r"(?<![<a-z_])[a-z_]+", r"(?:\\b\g<0>[ ])", listed)
    return regex.compile(whole.replace("ANY", r"(?:\b\w+[ ])"), regex.VERBOSE)


@functools.cache
def link_lexicon(section: str) -> Lexicon:
    return Lexicon(phrase_lists(load_config("links")[section]))


@functools.cache
def _lists() -> dict[str, list[str]]:
    own, titles, status = load_config("links"), phrase_lists(load_config("titles")), load_config("status")
    labels, links = phrase_lists(load_config("references")), phrase_lists(status["links"])
    terms = phrase_lists(status["terms"])
    lists = phrase_lists(own["cues"] | own["words"])
    lists["invoice"] += [word for word in labels["invoice"] if fold(word) not in _NO_INVOICE]
    lists["this"] += links["this"]
    lists["filler"] += [*labels["number"], *labels["of"], *links["is"]]
    others = (titles[kind] for kind in ("quote", "proforma", "order", "delivery_note"))
    return lists | {
        "condition": terms["condition"],
        "credit": titles["credit_note"],
        "receipt": titles["receipt"],
        "other": [*terms["draft"], *(title for listed in others for title in listed)],
    }


@functools.cache
def _all_words() -> Lexicon:
    return Lexicon(_lists(), compounds=True)


def names_an_invoice(text: str) -> bool:
    return any(tag.endswith("invoice") for tag in _all_words().tags(text))


@functools.lru_cache(maxsize=CACHE_SIZE)
def read_wording(text: str) -> Wording:
    found: list[Token] = []
    rest = text
    for find in (_dates, _rates, _codes, _amounts, _phrases, _others):
        letters = list(rest)
        for token in find(rest):
            found.append(token)
            letters[token.start : token.end] = _MASK * (token.end - token.start)
        rest = "".join(letters)
    kept = (token for token in found if token.tag != "filler")
    return Wording(text, tuple(sorted(kept, key=lambda token: token.start)))


def _dates(text: str) -> Iterator[Token]:
    # Before a colon, a date would be taken for the start of a time.
    return (Token("date", date.start, date.end) for date in find_dates(text.replace(": ", "; ")))


def _rates(text: str) -> Iterator[Token]:
    return (Token(match.lastgroup or "filler", *match.span()) for match in _RATE_OR_ORDINAL.finditer(text))


def _codes(text: str) -> Iterator[Token]:
    end = 0
    money = [number for number in find_numbers(text) if number.is_money and number.currency_sign]
    for start in (match.start() for match in _CODE_START.finditer(text)):
        if start < end or any(number.start <= start < number.end for number in money):
            continue
        code = leading_number(text[start:]) or ""
        prefix = code.partition(" ")[0]
        if code and not (prefix.isalpha() and _all_words().tags(prefix) - {"invoice"}):
            yield Token("code", start, end := start + len(code))
        else:
            end = next((n.end + start for n in find_numbers(text[start:])[:1] if n.start == 0), end)


def _amounts(text: str) -> Iterator[Token]:
    return (Token("money", number.start, number.end) for number in find_numbers(text) if number.is_money)


def _phrases(text: str) -> Iterator[Token]:
    # A digit ends a phrase, so none runs across what is masked.
    for phrase in _all_words().find(regex.sub(f"(?<={_MASK}){_MASK}(?={_MASK})", "7", text)):
        first = next(tag for tag in _lists() if tag in phrase.tags)
        yield from (Token(tag, phrase.start, phrase.end) for tag in _COMPOUNDS.get(first, (first,)))


def _others(text: str) -> Iterator[Token]:
    return (Token(match.lastgroup or "word", *match.span()) for match in _REST.finditer(text))
