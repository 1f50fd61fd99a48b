"""Inferring the vendor's country, and from it the date order and the currency."""

import datetime
import functools
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import regex
from babel.numbers import get_territory_currencies

from queueloop.builtin.invoices.amount_roles import PageAmount, has_money
from queueloop.builtin.invoices.amounts import currency_pattern, currency_signs
from queueloop.builtin.invoices.guess import Guess, ValueCandidate, certain
from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.lexicon import Lexicon, country_names, fold, is_prose, lexicon, load_config

_PHONE = regex.compile(r"(?<![\w+])\(?\+ ?(\d[\d ().-]{7,})")
_DOMAIN = regex.compile(r"(?:@|www\.|//)[\w.-]+?\.((?:com?\.)?[a-z]{2})(?![\w.-]*\w)")
_PREFIXED_NUMBER = regex.compile(r"\b([A-Z]{2}) ?U?\d(?: ?\d){7}|\b([A-Z]{2})\d\d ?[A-Z]{4} ?\d{4}")


@dataclass(frozen=True)
class VendorLocale:
    countries: tuple[str, ...]  # those that the vendor may be in
    language_order: str | None  # of dates, if the language has one
    is_export: bool  # the customer is in another country

    @property
    def country_order(self) -> str | None:
        orders = {load_config("countries")[country].get("order", "dmy") for country in self.countries}
        return orders.pop() if len(orders) == 1 else None

    def currencies(self, day: datetime.date | None) -> list[str]:
        tender = (get_territory_currencies(country, day)[-1:] for country in self.countries)
        return list(dict.fromkeys(code for codes in tender for code in codes))


@functools.cache
def _country_words() -> Lexicon:
    countries = load_config("countries")
    return Lexicon({code: facts.get("words", "").split(",") for code, facts in countries.items()})


def find_vendor_locale(
    layout: Layout, vendors: Collection[PageCell], customers: Collection[PageCell]
) -> VendorLocale:
    """`vendors` and `customers` are the cells of the two parties' addresses."""
    everywhere: Counter[str] = Counter()
    at_vendor: Counter[str] = Counter()
    for cell in layout.cells:
        if cell not in customers:
            countries = set(_countries(layout, cell))
            everywhere.update(countries)
            at_vendor.update(countries if cell in vendors else ())
    votes = at_vendor or everywhere
    most = max(votes.values(), default=0)
    likely = tuple(code for code, count in votes.most_common() if 3 * count > most)
    at_customer = {code for cell in customers for code in _countries(layout, cell)}
    is_export = bool(likely and at_customer) and at_customer.isdisjoint(likely)
    return VendorLocale(likely, _language_order(layout), is_export)


def _countries(layout: Layout, cell: PageCell) -> Iterator[str]:
    text, known = cell.text, load_config("countries")
    if not cell.ocr and has_money(layout.rows[cell.row]):
        return  # "Flight to Singapore" says nothing about the vendor
    for phrase in _country_words().find(text):
        word = text[phrase.start : phrase.end]
        if len(word) > 3 or word == word.upper():  # EIN is a tax number, and "ein" is German
            yield from phrase.tags
    for phrase in country_names().find(text):
        before, after = text[: phrase.start].rpartition(",")[2], text[phrase.end :].strip()
        if not is_prose(before) and not after[:1].isalpha():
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


def _language_order(layout: Layout) -> str | None:
    seen = {
        (tag, fold(cell.text[phrase.start : phrase.end]))
        for cell in layout.cells
        for phrase in lexicon("languages").find(cell.text)
        for tag in phrase.tags
    }
    leader = Counter(tag for tag, _ in seen).most_common(1)
    return next((tag for tag, count in leader if count >= 2 and tag != "english"), None)


def guess_currency(
    layout: Layout, amounts: list[PageAmount], total: PageCell | None, local: list[str], default: str | None
) -> Guess[str]:
    """`local` holds the currencies of the vendor's possible countries."""
    at_total = [a.currency_sign for a in amounts if total and a.cell is total and a.currency_sign]
    at_total += _standalone_signs(layout.row_text(total.row)) if total and not at_total else []
    at_amounts = [amount.currency_sign for amount in amounts if amount.currency_sign]
    anywhere = [sign for cell in layout.cells for sign in _standalone_signs(cell.text)]
    meanings = currency_signs()
    named = list(dict.fromkeys(meanings[c][0] for c in at_amounts + anywhere if len(meanings[c]) == 1))
    signs = Counter(at_total[-1:] or at_amounts or anywhere)
    if not signs:
        return _one_of(local or ([default] if default else []))
    sign, count = signs.most_common(1)[0]
    possible = meanings[sign]
    if any(2 * times > count and not {*meanings[other]} & {*possible} for other, times in signs.items()):
        return _one_of([code for other in signs for code in meanings[other][:1]])
    usual = load_config("currencies")["usual"].get(sign)
    for hint in (possible, named, local, [default], [usual]):
        narrowed = [code for code in possible if code in hint]
        if len(narrowed) == 1:
            return certain(narrowed[0])
        if narrowed and hint is not possible:
            return _one_of(narrowed)
    return _one_of(possible)


def _standalone_signs(text: str) -> list[str]:
    ambiguous = load_config("currencies")["only_beside_amounts"]
    return [sign for sign in currency_pattern().findall(text) if sign not in ambiguous]


def _one_of(codes: list[str]) -> Guess[str]:
    distinct = list(dict.fromkeys(codes))
    return Guess(tuple(ValueCandidate(code, 0) for code in distinct), sure=len(distinct) == 1)
