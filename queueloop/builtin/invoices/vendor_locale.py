"""Inferring the vendor's country and language, and from them the date order and the currency."""

import datetime
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from babel.numbers import get_territory_currencies

from queueloop.builtin.invoices.amount_roles import PageAmount, decimal_mark, has_money
from queueloop.builtin.invoices.amounts import currency_pattern, currency_signs
from queueloop.builtin.invoices.country_signs import (
    HINT,
    PROOF,
    SIGN,
    CountrySign,
    countries_with,
    find_country_signs,
    score_countries,
)
from queueloop.builtin.invoices.dates import find_dates
from queueloop.builtin.invoices.guess import Guess, ValueCandidate, certain
from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.lexicon import fold, lexicon, load_config

_YEAR_FIRST_LANGUAGES = frozenset({"ja", "zh", "ko", "hu", "sv", "lt"})


@dataclass(frozen=True)
class VendorLocale:
    countries: tuple[str, ...] = ()  # those that the vendor may be in, the likeliest first
    language_order: str | None = None  # of dates, if the language has one
    is_export: bool = False  # the customer is in another country
    language: str | None = None  # Babel's code
    scores: Mapping[str, int] = field(default_factory=dict)  # of every country with a sign on the page
    is_unlike_us: bool = False  # in its language, its dates, its decimal mark or its signs of a country

    @property
    def country_order(self) -> str | None:
        orders = {load_config("countries")[country].get("order", "dmy") for country in self.countries}
        return orders.pop() if len(orders) == 1 else None

    @property
    def strength(self) -> int:
        return max(self.scores.values(), default=0)

    def currencies(self, day: datetime.date | None) -> list[str]:
        return _tender(self.countries, day)

    def allows(self, currency: str) -> bool:
        """Whether nothing rules out every country of a currency."""
        return not self.scores or currency in _tender(_leaders(self.scores))

    def likeliest_first(self, currencies: Iterable[str]) -> list[str]:
        ranked = _tender(sorted(self.scores, key=lambda country: -self.scores[country]))
        return sorted(currencies, key=lambda code: ranked.index(code) if code in ranked else len(ranked))


_UNKNOWN = VendorLocale()


def _tender(countries: Iterable[str], day: datetime.date | None = None) -> list[str]:
    tender = (get_territory_currencies(country, day)[-1:] for country in countries)
    return list(dict.fromkeys(code for codes in tender for code in codes))


def find_vendor_locale(
    layout: Layout, vendors: Collection[PageCell], customers: Collection[PageCell]
) -> VendorLocale:
    """`vendors` and `customers` are the cells of the two parties' addresses."""
    own = [cell for cell in layout.cells if cell not in customers]
    counts = _words_by_language(own)
    most = max(counts.values(), default=0)
    languages = [code for code, count in counts.most_common() if count >= 2 and 3 * count > 2 * most]
    scores = score_countries([*find_country_signs(layout, own, vendors), *_language_signs(counts, languages)])
    likely = likely_countries(scores)
    at_customer = likely_countries(score_countries(find_country_signs(layout, customers, customers)))
    is_foreign = bool(likely) and "US" not in (*likely, *at_customer)
    leaders = [code for code in languages if counts[code] == most]
    orders = {None if code == "en" else "ymd" if code in _YEAR_FIRST_LANGUAGES else "dmy" for code in leaders}
    return VendorLocale(
        countries=likely,
        language_order=orders.pop() if len(orders) == 1 else None,
        is_export=bool(likely and at_customer) and {*at_customer}.isdisjoint(likely),
        language=leaders[0] if len(leaders) == 1 else None,
        scores=scores,
        is_unlike_us=is_foreign or most > counts["en"] or _has_foreign_numbers(layout),
    )


def _words_by_language(cells: Iterable[PageCell]) -> Counter[str]:
    seen = {
        (language, fold(cell.text[phrase.start : phrase.end]))
        for cell in cells
        for phrase in lexicon("languages").find(cell.text)
        for language in phrase.tags
    }
    return Counter(language for language, _ in sorted(seen))


def _language_signs(counts: Counter[str], leading: list[str]) -> list[CountrySign]:
    """Beside English, a second language is a hint."""
    spoken = countries_with("speaks")
    second = [code for code, _ in counts.most_common(2) if counts[code] > 2 and leading == ["en"]]
    return [
        CountrySign("language", "language", spoken[code], SIGN if counts[code] > counts["en"] else HINT)
        for code in (*leading, *second)
        if code in spoken
    ]


def _leaders(scores: Mapping[str, int]) -> list[str]:
    top = max(scores.values(), default=0)
    close = (code for code, score in scores.items() if score > top - SIGN or 4 * score >= 3 * top)
    return sorted(close, key=lambda code: -scores[code])


def likely_countries(scores: Mapping[str, int]) -> tuple[str, ...]:
    known = load_config("countries")
    return tuple(
        code
        for code in _leaders(scores)
        if all(scores.get(other, 0) < scores[code] for other in known[code].get("second_to", ()))
    )


def _has_foreign_numbers(layout: Layout) -> bool:
    """Whether dates start with the day, or amounts have a decimal comma."""
    dates = (date for cell in layout.cells for date in find_dates(cell.text) if date.separator)
    is_day_first = any("dmy" in date.readings and "mdy" not in date.readings for date in dates)
    return is_day_first or decimal_mark(layout) == ","


def guess_currency(
    layout: Layout,
    amounts: list[PageAmount],
    total: PageCell | None,
    local: list[str],
    default: str | None,
    *,
    locale: VendorLocale = _UNKNOWN,
    remembered: str | None = None,
) -> Guess[str]:
    """`local` holds the currencies of the vendor's possible countries, and `default` is the user's option."""
    meanings = currency_signs()
    preferred = remembered or (default if default and locale.allows(default) else None)
    at_total, on_page = _printed_signs(layout, amounts, total, local if locale.strength >= PROOF else [])
    signs = Counter(at_total[-1:] or on_page)
    if not signs:
        is_weak = 0 < locale.strength < SIGN
        chosen = preferred or (default if is_weak else None)
        return certain(chosen) if chosen else _one_of(local, may_be_sure=not is_weak)
    sign, count = signs.most_common(1)[0]
    possible = meanings[sign]
    if any(2 * times > count and not {*meanings[other]} & {*possible} for other, times in signs.items()):
        return _one_of([code for other in signs for code in locale.likeliest_first(meanings[other])[:1]])
    named, converted = ([], []) if len(possible) == 1 else _named_currencies(layout, total, possible)
    if named or len(possible) == 1:
        return _one_of(locale.likeliest_first(named or possible))
    is_till = _is_till(layout, amounts)
    if preferred and (preferred in possible or (remembered and is_till and sign == "$")):
        return certain(preferred)
    if sign == "$":
        return _dollar(amounts, local, locale, converted, is_till=is_till)
    return _one_of(
        [code for code in local if code in possible] + converted or locale.likeliest_first(possible)
    )


def _dollar(
    amounts: list[PageAmount], local: list[str], locale: VendorLocale, converted: list[str], *, is_till: bool
) -> Guess[str]:
    """What a bare `$` means. `converted` holds the dollars that are named at another amount."""
    dollars = locale.likeliest_first(currency_signs()["$"])
    taxes = [amount for amount in amounts if amount.role == "tax"]
    at_home = [code for code in local if code in dollars]
    # A phone number's form alone does not outweigh a date that starts with the day.
    if at_home == ["USD"] and locale.strength < PROOF and locale.is_unlike_us:
        return _one_of(dollars)
    if at_home:
        # Countries with a dollar of their own mostly bill abroad in the American one.
        abroad = ["USD"] if locale.is_export and not any(tax.abs for tax in taxes) else []
        return _one_of([*abroad, *at_home, *([] if is_till else converted)])
    if is_till and locale.strength >= PROOF:
        # Tills are sold abroad with their maker's sign still set, but they charge local tax in local money.
        return _one_of(local if taxes and locale.strength >= PROOF + SIGN else [*local, "USD"])
    if converted or not locale.is_unlike_us:
        return _one_of(converted or ["USD"])
    return _one_of(["USD", *local, *dollars] if locale.strength >= PROOF else dollars)


def _is_till(layout: Layout, amounts: list[PageAmount]) -> bool:
    is_scan = any(cell.ocr for cell in layout.cells)
    return is_scan and (layout.is_till or any(amount.role == "change" for amount in amounts))


def _printed_signs(
    layout: Layout, amounts: list[PageAmount], total: PageCell | None, local: list[str]
) -> tuple[list[str], list[str]]:
    """The signs at the total, and those at any amount or else anywhere."""
    at_total = [a.currency_sign for a in amounts if total and a.cell is total and a.currency_sign]
    at_total += _standalone_signs(layout.row_text(total.row)) if total and not at_total else []
    at_amounts = [amount.currency_sign for amount in amounts if amount.currency_sign]
    anywhere = [sign for cell in layout.cells for sign in _standalone_signs(cell.text)]
    misread = set()
    if local and any(cell.ocr for cell in layout.cells):
        misread = {sign for sign in {*at_amounts, *anywhere} if _is_misread(sign, local, at_total, anywhere)}
    at_total, at_amounts, anywhere = (
        [sign for sign in signs if sign not in misread] for signs in (at_total, at_amounts, anywhere)
    )
    return at_total, at_amounts or anywhere


def _is_misread(sign: str, local: list[str], at_total: list[str], anywhere: list[str]) -> bool:
    """Whether a foreign sign in a scan is more likely a slip, a product's code or a conversion."""
    meanings = {*currency_signs()[sign]}
    if meanings & {*local} or anywhere.count(sign) > 1:
        return False
    return sign not in at_total or (
        sign.isalpha() and not meanings & {*load_config("currencies")["international"]}
    )


def _named_currencies(
    layout: Layout, total: PageCell | None, possible: list[str]
) -> tuple[list[str], list[str]]:
    """The meanings of a shared sign that are named: for the bill, and at another amount after the total."""
    named: dict[str, None] = {}
    converted: dict[str, None] = {}
    billed = _digits(total.text) if total else ""
    for number, row in enumerate(layout.rows):
        signs = [currency_signs()[sign] for cell in row for sign in currency_pattern().findall(cell.text)]
        for code in (codes[0] for codes in signs if len(codes) == 1 and codes[0] in possible):
            is_after = total is not None and number > total.row and has_money(row)
            (converted if is_after and billed not in _digits(layout.row_text(number)) else named)[code] = None
    return list(named), list(converted)


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))


def _standalone_signs(text: str) -> list[str]:
    ambiguous = load_config("currencies")["only_beside_amounts"]
    return [sign for sign in currency_pattern().findall(text) if sign not in ambiguous]


def _one_of(codes: list[str], *, may_be_sure: bool = True) -> Guess[str]:
    distinct = list(dict.fromkeys(codes))
    return Guess(tuple(ValueCandidate(code, 0) for code in distinct), may_be_sure and len(distinct) == 1)
