"""The signs of a country in a page's text, and how much they weigh together."""

import functools
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

import regex
from babel.numbers import get_territory_currencies

from queueloop.builtin.invoices.amount_roles import has_money
from queueloop.builtin.invoices.amounts import currency_pattern, find_rates
from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.lexicon import (
    Lexicon,
    Phrase,
    country_names,
    fold,
    is_prose,
    lexicon,
    load_config,
    words,
)

HINT, SIGN, PROOF = 1, 2, 3
_MAX_OF_A_KIND = 2  # so that a list of branches does not outweigh an address

_PHONE = regex.compile(r"(?:(?<![\w+])\(?\+ ?|(?<=(?i:tel|fax|phone)\W{0,3})(?:\+|00))(\d[\d ().-]{7,})")
_DOMAIN = regex.compile(r"(?:(?:@|www\.|//)[\w.-]+?|\w(?=\.com?\.))\.((?:com?\.)?[a-z]{2})(?![\w.-]*\w)")
_PREFIXED_NUMBER = regex.compile(r"\b([A-Z]{2}) ?U?\d(?: ?\d){7}|\b([A-Z]{2})\d\d ?[A-Z]{4} ?\d{4}")
# Outside Europe no tax number starts with its country, and these start many other numbers.
_PREFIXES = "AT BE BG CH CY CZ DE DK EE ES FI FR GB GR HR HU IE IT LT LU LV MT NL PL PT RO SE SK"
_ENDS_A_PART = regex.compile(r"(?:^|[,\d|·•(/–-]|\b[A-Z]{2}|\w{4}\.)\W*$")
_STARTS_A_PART = regex.compile(r"$| ?[,.\d|·•()/–-]| [A-Z]{1,3}(?:\d|\b(?<!ST|RD|AVE|DR|BAR|INN))")
# Without the codes that are also those of countries, or of states in Australia, Brazil or Italy.
_US_STATE = r", ?(?:AK|AZ|DC|FL|GA|HI|IA|IL|K[SY]|LA|MD|N[CDEHJMVY]|O[HKR]|SD|T[NX]|UT|W[IVY])\b"
_FORMS = {
    "town and state": (SIGN, regex.compile(rf"\p{{L}}{{3}}{_US_STATE}\.?$")),
    "north american phone": (
        SIGN,
        regex.compile(r"(?<![\d-])(?:1-)?(?:\([2-9]\d\d\) ?|[2-9]\d\d[-.])\d{3}[-.]\d{4}(?![\d-])"),
    ),
    "month first": (
        HINT,
        regex.compile(r"(?<![\d/])(?:0?[1-9]|1[0-2])/(?:1[3-9]|2\d|3[01])/(?:20)?\d\d(?![\d/])"),
    ),
    "apostrophe in amounts": (HINT, regex.compile(r"\d['’]\d{3}\.\d\d")),
    "five digit postcode": (HINT, regex.compile(r"(?:^|, ?)\d{5} ?\p{Lu}\p{L}{2}[\p{L} ,.-]*$")),
    "four digit postcode": (HINT, regex.compile(r"(?:^|, ?)[1-9]\d{3} ?\p{Lu}\p{L}{2}[\p{L}-]*$")),
}
# These are found in too many countries to suggest one, but they choose among those that other signs suggest.
_TOO_COMMON = frozenset({"vat", "five digit postcode", "four digit postcode"})


@dataclass(frozen=True)
class CountrySign:
    kind: str
    text: str
    countries: frozenset[str]
    weight: int


def score_countries(signs: Iterable[CountrySign]) -> Counter[str]:
    """Each distinct sign counts once."""
    weights: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    suggested: set[str] = set()
    for sign in signs:
        suggested.update(() if sign.text in _TOO_COMMON else sign.countries)
        for country in sign.countries:
            seen = weights[country, sign.kind]
            seen[sign.text] = max(sign.weight, seen.get(sign.text, 0))
    scores = Counter({country: 0 for country in load_config("countries") if country in suggested})
    for (country, _), seen in weights.items():
        if country in suggested:
            scores[country] += sum(sorted(seen.values())[-_MAX_OF_A_KIND:])
    return scores


def find_country_signs(
    layout: Layout, cells: Iterable[PageCell], address: Collection[PageCell]
) -> Iterator[CountrySign]:
    """The signs in `cells`. Those in `address` weigh twice, and item lines have only taxes and labels."""
    priced = {number for number, row in enumerate(layout.rows) if has_money(row)}
    for cell in cells:
        row = cell.row
        is_between = bool({row - 1, row - 2} & priced and {row + 1, row + 2} & priced)
        is_item = row in priced or (is_between and cell not in address)
        yield from _tax_signs(cell.text, layout.row_text(row))
        yield from _currency_signs(cell.text)
        yield from _form_signs(cell.text, is_item=is_item)
        if is_item:
            yield from _term_signs(cell) if len(words(cell.text)) <= 3 else ()
        elif not names_customer(cell.text):
            is_address = cell in address
            for sign in (*_term_signs(cell), *_place_signs(cell, is_address), *_number_signs(cell.text)):
                factor = 2 if is_address and sign.weight > HINT else 1
                yield CountrySign(sign.kind, sign.text, sign.countries, factor * sign.weight)


@functools.cache
def countries_with(fact: str) -> dict[str, frozenset[str]]:
    """Each value that is listed under a fact, with its countries."""
    found: dict[str, set[str]] = defaultdict(set)
    for code, facts in load_config("countries").items():
        listed = facts.get(fact, ())
        for value in str(listed).split(",") if isinstance(listed, str | int) else listed:
            found[value.strip()].add(code)
    return {value: frozenset(codes) for value, codes in found.items()}


@functools.cache
def _phrases(fact: str) -> Lexicon:
    """Each phrase is its own tag."""
    return Lexicon({phrase: [phrase] for phrase in countries_with(fact)})


def _countries_of(fact: str, phrase: Phrase) -> frozenset[str]:
    return frozenset(code for tag in phrase.tags for code in countries_with(fact)[tag])


def names_customer(text: str) -> bool:
    """True of "Your VAT number: ...", wherever it stands."""
    tags = lexicon("identifiers").tags(text)
    return "theirs" in tags and bool(tags & {"tax_id", "iban", "account"})


def _term_signs(cell: PageCell) -> Iterator[CountrySign]:
    for fact, weight in (("words", PROOF), ("hints", HINT)):
        for phrase in _phrases(fact).find(cell.text):
            written = cell.text[phrase.start : phrase.end]
            # EIN is a tax number, "ein" is German, and "EIN" is German too on a till that prints capitals.
            is_label = written.isupper() and (
                written != "EIN" or regex.match(r"\W*\d\d-?\d{7}", cell.text[phrase.end :])
            )
            if (
                len(written) > 3
                or not written.isascii()
                or is_label
                or (weight == HINT and written.istitle())
            ):
                yield CountrySign(fact, min(phrase.tags), _countries_of(fact, phrase), weight)
    yield from _run_together(cell, "words", PROOF)


def _run_together(cell: PageCell, fact: str, weight: int) -> Iterator[CountrySign]:
    """A phrase that ends a long word, since OCR loses spaces."""
    for word in (fold(word) for word in words(cell.text) if cell.ocr and len(word) > 10):
        endings = (_long_phrases(fact).get(word[start:]) for start in range(4, len(word) - 5))
        if phrase := next(filter(None, endings), None):
            yield CountrySign(fact, phrase, countries_with(fact)[phrase], weight)


@functools.cache
def _long_phrases(fact: str) -> dict[str, str]:
    return {fold(phrase): phrase for phrase in countries_with(fact)}


def _place_signs(cell: PageCell, is_address: bool) -> Iterator[CountrySign]:
    """A place counts as a whole part of an address: not in "Glasgow Road", "Via Roma" or "Made in China"."""
    text, places = cell.text, _phrases("places").find(cell.text)
    names = [n for n in country_names().find(text) if not any(p.start < n.start < p.end for p in places)]
    for phrase in (*places, *names):
        before, after = text[: phrase.start], text[phrase.end :]
        others = [other for other in (*places, *names) if other is not phrase]
        starts = _ENDS_A_PART.search(before) or any(0 <= phrase.start - one.end < 2 for one in others)
        ends = _STARTS_A_PART.match(after) or any(0 <= one.start - phrase.end < 2 for one in others)
        last_part = before.rpartition(",")[2]
        has_postcode = regex.search(r"\d{4}|\d[A-Z]{2}\b", last_part) and not is_prose(last_part)
        is_in_phrase = regex.search(r"(?i)\b(?:in|of|from|to|aus|de|en) $", before)
        if text[phrase.start].islower() or not ends or regex.match(_US_STATE, after):
            continue
        if phrase in names and (starts or has_postcode or (is_address and not after and not is_in_phrase)):
            yield CountrySign("name", min(phrase.tags), phrase.tags, PROOF)
        elif phrase in places and (starts or has_postcode):
            yield CountrySign("places", min(phrase.tags), _countries_of("places", phrase), SIGN)
    yield from _run_together(cell, "places", SIGN) if regex.search(r"\d{4}", text) else ()


def _number_signs(text: str) -> Iterator[CountrySign]:
    for digits in (regex.sub(r"\D", "", number) for number in _PHONE.findall(text)):
        for prefix in {digits[:1], digits[:2], digits[:3]} & countries_with("phone").keys():
            shared = {"CA"} if prefix == "1" else set()
            yield CountrySign("phone", prefix, countries_with("phone")[prefix] | shared, PROOF)
    for domain in _DOMAIN.findall(text.lower()):
        if code := _domains().get(domain) or _domains().get(domain[-2:]):
            yield CountrySign("domain", code, frozenset({code}), SIGN)
    for prefix in {vat or iban for vat, iban in _PREFIXED_NUMBER.findall(text)} & {*_PREFIXES.split()}:
        yield CountrySign("prefix", prefix, frozenset({prefix}), SIGN)
    if regex.search(r"\d|, ?\p{Lu}", text):
        for pattern, code in _patterns():
            if pattern.search(text):
                yield CountrySign("pattern", code, frozenset({code}), PROOF)


@functools.cache
def _domains() -> dict[str, str]:
    return {facts.get("domain", code.lower()): code for code, facts in load_config("countries").items()}


@functools.cache
def _patterns() -> list[tuple[regex.Pattern[str], str]]:
    countries = load_config("countries").items()
    return [(regex.compile(facts["pattern"]), code) for code, facts in countries if "pattern" in facts]


def _form_signs(text: str, *, is_item: bool) -> Iterator[CountrySign]:
    for name, (weight, pattern) in _FORMS.items():
        if (not is_item or name == "apostrophe in amounts") and pattern.search(text):
            yield CountrySign("forms", name, countries_with("forms")[name], weight)


def _tax_signs(text: str, row: str) -> Iterator[CountrySign]:
    for name in _phrases("taxes").tags(text):
        charging, rates = countries_with("taxes")[name], set(find_rates(row))
        usual = {code: load_config("countries")[code]["taxes"][name] for code in charging}
        at_rate = frozenset(code for code in charging if rates & {Decimal(str(r)) for r in usual[code]})
        yield CountrySign("taxes", name, charging, 0 if name in _TOO_COMMON else HINT)
        yield CountrySign("rate", name, at_rate, SIGN)


def _currency_signs(text: str) -> Iterator[CountrySign]:
    for sign in currency_pattern().findall(text):
        if country := _national_signs().get(sign):
            yield CountrySign("currency", country, frozenset({country}), HINT)


@functools.cache
def _national_signs() -> dict[str, str]:
    """The currency signs that only one country uses."""
    listed, found = load_config("currencies"), {}
    tender = {country: get_territory_currencies(country) for country in load_config("countries")}
    for sign, codes in listed["signs"].items():
        users = [country for country, own in tender.items() if {*own} & {*codes}]
        if len(users) == 1 and sign not in listed["only_beside_amounts"]:
            found[sign] = users[0]
    return found
