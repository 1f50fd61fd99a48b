"""Countries by name and by VAT number, their rates, and whose tax a rate is."""

import functools
from collections.abc import Collection, Iterable
from decimal import Decimal

import regex
from babel import Locale

from queueloop.builtin.invoices.arithmetic import is_close
from queueloop.builtin.invoices.identifiers import compact
from queueloop.builtin.invoices.lexicon import country_names, fold, load_config

_PREFIX = regex.compile(r"(CHE|[A-Z]{2})(?=[A-Z]{0,2}\d)[A-Z\d]{8,13}$")


def country_code(name: str) -> str | None:
    """The ISO code for a code or a usual name."""
    known = _codes_by_name().get(fold(name))
    return known or min(
        () if country_names().unknown_words(name) else country_names().tags(name), default=None
    )


@functools.cache
def _codes_by_name() -> dict[str, str]:
    regions = {"EU", "EZ", "UN", "QO", "ZZ", "XA", "XB"}
    names = {code: name for code, name in Locale("en").territories.items() if code.isalpha()}
    codes = {fold(text): code for code in names.keys() - regions for text in (code, names[code])}
    others = load_config("vat")["other_names"]
    return codes | {fold(name): code for code, listed in others.items() for name in listed.split(",")}


def country_of_tax_id(tax_id: str | None) -> str | None:
    match, config = _PREFIX.match(compact(tax_id or "")), load_config("vat")
    prefix = match[1] if match else ""
    return prefix if prefix in config["prefixed"].split() else config["other_prefixes"].get(prefix)


@functools.cache
def rates_of(country: str | None) -> tuple[Decimal, ...]:
    """The standard rate first. Empty where the rates are not known."""
    by_name = load_config("countries").get(country, {}).get("taxes", {})
    listed = load_config("vat")["rates"].get(country) or [
        rate for rates in by_name.values() for rate in rates
    ]
    return tuple(dict.fromkeys(Decimal(str(rate)) for rate in listed))


def has_rates(country: str | None, rates: Iterable[Decimal]) -> bool:
    """Whether a country may charge all these rates."""
    return not rates_of(country) or {*rates} <= {*rates_of(country)}


def implied_rate(base: Decimal, tax: Decimal, rates: Collection[Decimal]) -> Decimal | None:
    """The one rate that gives this tax. A cent or two may be lost where each line is rounded."""
    cents = 2 if abs(base) >= 20 else 1
    fitting = [
        rate for rate in rates if is_close(round(abs(base) * rate / 100, _places(tax)), abs(tax), cents)
    ]
    return fitting[0] if len(fitting) == 1 else None


def _places(amount: Decimal) -> int:
    return len(format(amount, "f").partition(".")[2])
