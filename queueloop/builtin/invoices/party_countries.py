"""The countries of the vendor, the customer and the tax that is charged, where the page shows them."""

import functools
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from decimal import Decimal

import regex
from babel.numbers import get_territory_currencies

from queueloop.builtin.invoices.country_signs import (
    PROOF,
    CountrySign,
    find_country_signs,
    names_customer,
    score_countries,
)
from queueloop.builtin.invoices.layout import PageCell
from queueloop.builtin.invoices.lexicon import country_names, lexicon
from queueloop.builtin.invoices.page_analysis import PageAnalysis
from queueloop.builtin.invoices.tax_countries import country_of_tax_id, has_rates, rates_of
from queueloop.builtin.invoices.vendor_locale import likely_countries

_VAT_NUMBER = regex.compile(r"\b[A-Z]{2,3}[ -]?\d(?:[ .]?\d){6,11}(?:[A-Z]{1,2}\d{0,2})?\b")
_MAX_SALES_TAX = 12  # per cent, in the US


@dataclass(frozen=True)
class PartyCountries:
    vendor: str | None
    customer: str | None
    registered: tuple[str, ...]  # where the vendor has a VAT number

    @property
    def rates(self) -> list[Decimal]:
        """Those that the vendor may charge, the likeliest first."""
        own = [rate for country in (self.vendor, *self.registered) for rate in rates_of(country)]
        return list(dict.fromkeys([*own, *rates_of(self.customer)[: 1 if self.vendor else None]]))


@functools.lru_cache(maxsize=8)
def find_party_countries(page: PageAnalysis) -> PartyCountries:
    parties, locale = page.parties, page.locale
    ours, theirs = _vat_countries(page)
    on_page = locale.countries if locale.strength >= PROOF else ()
    at_vendor, at_customer = _signs_in(page, parties.vendor_cells), _signs_in(page, parties.customer_cells)
    vendor = _at_address(at_vendor) or _only(on_page) or _only(ours)
    customer = _at_address(at_customer) or _only(theirs) or _at_home(at_customer, vendor)
    return PartyCountries(vendor, customer, tuple(ours))


def _only(countries: Iterable[str]) -> str | None:
    distinct = {*countries}
    return distinct.pop() if len(distinct) == 1 else None


def _signs_in(page: PageAnalysis, address: Collection[PageCell]) -> list[CountrySign]:
    return list(find_country_signs(page.layout, address, address)) if address else []


def _at_address(signs: Iterable[CountrySign]) -> str | None:
    # A firm may have a VAT number, a domain or a bank abroad.
    scores = score_countries(sign for sign in signs if sign.kind in ("name", "places", "pattern", "forms"))
    return _only(likely_countries(scores)) if max(scores.values(), default=0) >= PROOF else None


def _at_home(signs: Collection[CountrySign], vendor: str | None) -> str | None:
    """An address that names no country, with a postcode in the form of the vendor's, is in the vendor's."""
    has_postcode = any(sign.text.endswith("postcode") for sign in signs)
    return (
        vendor if has_postcode and all(vendor in sign.countries for sign in signs if sign.countries) else None
    )


def _vat_countries(page: PageAnalysis) -> tuple[list[str], list[str]]:
    """The countries of the vendor's VAT numbers, and of the customer's."""
    ours = [country_of_tax_id(page.tax_id.value if page.tax_id else None)]
    theirs: list[str | None] = []
    for cell in (cell for cell in page.layout.cells if _VAT_NUMBER.search(cell.text)):
        text = " ".join(
            [*(one.text for one in page.layout.left(cell)[:1] if cell.text[:2].isupper()), cell.text]
        )
        if "tax_id" in lexicon("identifiers").tags(text):
            is_theirs = cell in page.parties.customer_cells or names_customer(text)
            (theirs if is_theirs else ours).extend(map(country_of_tax_id, _VAT_NUMBER.findall(cell.text)))
    return list(dict.fromkeys(filter(None, ours))), list(filter(None, theirs))


def find_tax_country(page: PageAnalysis, rates: Collection[Decimal], currency: str | None) -> str | None:
    """Whose tax is charged, at these rates. There are none if the rate is not known."""
    countries = find_party_countries(page)
    vendor, customer = countries.vendor, countries.customer
    if (named := _named_at_tax(page)) and has_rates(named, rates):
        return named
    abroad = [one for one in countries.registered if one != vendor and has_rates(one, rates)]
    if customer != vendor and rates and {*rates} <= {*rates_of(customer)}:
        is_standard = rates_of(customer)[0] in rates
        if (rates_of(vendor) and not has_rates(vendor, rates)) or (vendor == "US" and is_standard):
            return customer
        if any("one_stop_shop" in lexicon("untaxed").tags(text) for text in page.layout.row_texts):
            return customer
    if vendor is None or not has_rates(vendor, rates):
        return _only(abroad)
    if vendor == "US" and max(rates, default=0) > _MAX_SALES_TAX:
        return _only(abroad)
    # Either country has the rate, and the VAT number may be the customer's. The currency decides.
    billed_in = [one for one in abroad if currency in get_territory_currencies(one)]
    return vendor if currency in get_territory_currencies(vendor) else _only(billed_in) or vendor


def _named_at_tax(page: PageAnalysis) -> str | None:
    """As in "UK VAT" or "VAT - Germany (19%)"."""
    labels = [amount.label for amount in page.amounts.with_role("tax") if amount.abs and not amount.in_column]
    named = [code for label in labels for code in country_names().tags(label)]
    return _only(named + ["GB" for label in labels if regex.search(r"\b(?:UK|GB)\b", label)])
