"""The country of the firm whose books these are."""

from collections import Counter
from collections.abc import Collection, Iterable

from babel.numbers import get_territory_currencies

from queueloop.builtin.invoices.bill_options import BillOptions
from queueloop.builtin.invoices.company_names import legal_form, name_key
from queueloop.builtin.invoices.lexicon import fold, load_config
from queueloop.builtin.invoices.schema import Invoice
from queueloop.builtin.invoices.tax_countries import country_of_tax_id

MIN_VENDORS = 3  # fewer may all be abroad


def firm_country(documents: Iterable[Invoice], options: BillOptions) -> str | None:
    """The option, else what the firm's own address shows, else its other options, else its vendors."""
    if options.country:
        return options.country
    own: dict[str, str] = {}  # one vote for each other party, however many documents it has
    vendors: dict[str, str] = {}
    for values in documents:
        issuer = values.vendor_country or country_of_tax_id(values.vendor_tax_id)
        is_sale = values.document_type == "sale"
        party = name_key((values.customer if is_sale else values.vendor) or "")
        if country := issuer if is_sale else values.customer_country:
            own[party] = country
        if issuer and not is_sale:
            vendors[party] = issuer
    if country := _clear_majority(own.values()):
        return country
    possible = _allowed_by(options)
    if possible and len(possible) == 1:
        return min(possible)
    at_home = [country for country in vendors.values() if not possible or country in possible]
    is_enough = len(at_home) >= MIN_VENDORS or (possible and 2 * len(at_home) > len(vendors))
    return _clear_majority(at_home) if is_enough else None


def _clear_majority(countries: Collection[str]) -> str | None:
    (first, most), (_, next_most), *_ = [*Counter(countries).most_common(2), ("", 0), ("", 0)]
    return first if 2 * most > len(countries) and most >= 2 * next_most else None


def _allowed_by(options: BillOptions) -> set[str]:
    """The countries that fit the tax types, the currency and the legal form. Empty if any may."""
    config, known = load_config("vat"), load_config("countries")
    names = {*options.tax_types.values()}
    span = legal_form(options.company)
    form = fold(options.company[slice(*span)]) if span else ""
    forms = (codes for listed, codes in config["legal_forms"].items() if form in map(fold, listed.split(",")))
    signs = [
        # The names at 0% are too plain to be one country's.
        {
            code
            for code, types in config["xero"].items()
            if names & {types[k] for k in types if isinstance(k, int)}
        },
        {code for code in known if options.currency.upper() in get_territory_currencies(code)},
        {*next(forms, "").split()},
    ]
    return set.intersection(*filter(None, signs)) if any(signs) else set()
