"""Where a document comes from, and so how it writes dates and what its money is."""

import datetime
import functools
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import regex
from babel.numbers import get_territory_currencies

from queueloop.builtin.invoices.amounts import currency_signs, sign_pattern
from queueloop.builtin.invoices.figures import Figure, has_money
from queueloop.builtin.invoices.guess import Candidate, Guess, certain
from queueloop.builtin.invoices.sheet import Sheet, Spot
from queueloop.builtin.invoices.wording import Lexicon, country_names, data, fold, is_prose, lexicon

_PHONE = regex.compile(r"(?<![\w+])\(?\+ ?(\d[\d ().-]{7,})")
_DOMAIN = regex.compile(r"(?:@|www\.|//)[\w.-]+?\.((?:com?\.)?[a-z]{2})(?![\w.-]*\w)")
_PREFIXED_NUMBER = regex.compile(r"\b([A-Z]{2}) ?U?\d(?: ?\d){7}|\b([A-Z]{2})\d\d ?[A-Z]{4} ?\d{4}")


@dataclass(frozen=True)
class Origin:
    countries: tuple[str, ...]  # those that the vendor may be in
    language_order: str | None  # of dates, if the language has one
    is_export: bool  # the customer is in another country

    @property
    def country_order(self) -> str | None:
        orders = {data("countries")[country].get("order", "dmy") for country in self.countries}
        return orders.pop() if len(orders) == 1 else None

    def currencies(self, day: datetime.date | None) -> list[str]:
        tender = (get_territory_currencies(country, day)[-1:] for country in self.countries)
        return list(dict.fromkeys(code for codes in tender for code in codes))


@functools.cache
def _country_words() -> Lexicon:
    return Lexicon({code: facts.get("words", "").split(",") for code, facts in data("countries").items()})


def find_origin(sheet: Sheet, vendors: Collection[Spot], customers: Collection[Spot]) -> Origin:
    """`vendors` and `customers` are the cells of the two parties' addresses."""
    everywhere: Counter[str] = Counter()
    at_vendor: Counter[str] = Counter()
    for spot in sheet.spots:
        if spot not in customers:
            countries = set(_countries(sheet, spot))
            everywhere.update(countries)
            at_vendor.update(countries if spot in vendors else ())
    votes = at_vendor or everywhere
    most = max(votes.values(), default=0)
    likely = tuple(code for code, count in votes.most_common() if 3 * count > most)
    at_customer = {code for spot in customers for code in _countries(sheet, spot)}
    return Origin(
        likely, _language_order(sheet), bool(likely and at_customer) and at_customer.isdisjoint(likely)
    )


def _countries(sheet: Sheet, spot: Spot) -> Iterator[str]:
    text, known = spot.text, data("countries")
    if not spot.ocr and has_money(sheet.rows[spot.row]):
        return  # "Flight to Singapore" says nothing about the vendor
    for phrase in _country_words().find(text):
        word = text[phrase.start : phrase.end]
        if len(word) > 3 or word == word.upper():  # EIN is a tax number, and "ein" is German
            yield from phrase.tags
    for phrase in country_names().find(text):
        if (
            not is_prose(text[: phrase.start].rpartition(",")[2])
            and not text[phrase.end :].strip()[:1].isalpha()
        ):
            yield from phrase.tags
    phones = [regex.sub(r"\D", "", number) for number in _PHONE.findall(text)]
    domains = _DOMAIN.findall(text.lower())
    prefixes = {vat or iban for vat, iban in _PREFIXED_NUMBER.findall(text)} - {"NO", "ID", "IN", "SI", "CO"}
    for code, facts in known.items():
        own = facts.get("domain", code.lower())
        if (
            code in prefixes
            or any(domain == own or domain.endswith(f".{own}") for domain in domains)
            or any(phone.startswith(str(facts.get("phone"))) for phone in phones)
            or ("pattern" in facts and _compiled(facts["pattern"]).search(text))
        ):
            yield code


@functools.cache
def _compiled(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern)


def _language_order(sheet: Sheet) -> str | None:
    seen = {
        (tag, fold(spot.text[phrase.start : phrase.end]))
        for spot in sheet.spots
        for phrase in lexicon("languages").find(spot.text)
        for tag in phrase.tags
    }
    leader = Counter(tag for tag, _ in seen).most_common(1)
    return next((tag for tag, count in leader if count >= 2 and tag != "english"), None)


def guess_currency(
    sheet: Sheet, figures: list[Figure], total: Spot | None, local: list[str], default: str | None
) -> Guess[str]:
    """`local` holds the currencies of the vendor's possible countries."""
    at_total = [f.sign for f in figures if total and f.spot is total and f.sign]
    at_total += _loose_signs(sheet.row_text(total.row)) if total and not at_total else []
    at_amounts = [figure.sign for figure in figures if figure.sign]
    anywhere = [sign for spot in sheet.spots for sign in _loose_signs(spot.text)]
    meanings = currency_signs()
    named = list(dict.fromkeys(meanings[s][0] for s in at_amounts + anywhere if len(meanings[s]) == 1))
    signs = Counter(at_total[-1:] or at_amounts or anywhere)
    if not signs:
        return _one_of(local or ([default] if default else []))
    sign, count = signs.most_common(1)[0]
    possible = meanings[sign]
    if any(2 * times > count and not {*meanings[other]} & {*possible} for other, times in signs.items()):
        return _one_of([code for other in signs for code in meanings[other][:1]])
    usual = data("currencies")["usual"].get(sign)
    for hint in (possible, named, local, [default], [usual]):
        narrowed = [code for code in possible if code in hint]
        if len(narrowed) == 1:
            return certain(narrowed[0])
        if narrowed and hint is not possible:
            return _one_of(narrowed)
    return _one_of(possible)


def _loose_signs(text: str) -> list[str]:
    return [
        sign for sign in sign_pattern().findall(text) if sign not in data("currencies")["only_beside_amounts"]
    ]


def _one_of(codes: list[str]) -> Guess[str]:
    distinct = list(dict.fromkeys(codes))
    return Guess(tuple(Candidate(code, 0) for code in distinct), sure=len(distinct) == 1)
