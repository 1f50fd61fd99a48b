"""A document's total by VAT rate and treatment, and how Xero is told of them."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from babel.numbers import get_territory_currencies

from queueloop.builtin.invoices.arithmetic import is_close, sum_of
from queueloop.builtin.invoices.bill_options import BillOptions, Treatment
from queueloop.builtin.invoices.lexicon import load_config
from queueloop.builtin.invoices.schema import Invoice, Tax
from queueloop.builtin.invoices.tax_countries import country_of_tax_id, has_rates, rates_of
from queueloop.builtin.invoices.tax_parts import (
    MAX_ROUNDING,
    by_rate,
    gross_of,
    negated,
    unsigned,
    untaxed_part,
    with_rounding,
    withheld_from,
)

ZERO = Decimal(0)
_AT_RATE_ZERO = (Treatment.ZERO_RATED, Treatment.EXEMPT, Treatment.NO_VAT)
_DATE_FORMS = {"dmy": "%d/%m/%Y", "mdy": "%m/%d/%Y"}


@dataclass(frozen=True)
class VatRow:
    treatment: Treatment
    rate: Decimal | None  # 0 where no tax is charged, and None where it is not known
    net: Decimal
    tax: Decimal
    foreign_tax: Decimal = ZERO  # is part of `net`

    @property
    def gross(self) -> Decimal:
        return self.net + self.tax


def vat_rows(values: Invoice, country: str | None) -> list[VatRow]:
    """Rows that add up to the total, the largest first. `country` is the firm's."""
    if values.total is None:
        return []
    home = country or values.customer_country
    charging = values.tax_country or country_of_tax_id(values.vendor_tax_id) or values.vendor_country
    parts = _parts(values, abs(values.total), rates_of(charging or home))
    taxed = _treatment_of_tax(values, [part.rate for part in parts if part.rate], charging, home)
    is_charged = any(part.amount for part in parts)
    is_abroad = taxed is Treatment.FOREIGN if is_charged else bool(home and charging and charging != home)
    has_vat = not is_abroad and (charging or home) != "US"
    signed = map(negated, parts) if values.total < 0 else parts
    rows = (_taxed_row(part, taxed) if part.amount else _untaxed_row(part, has_vat) for part in signed)
    if (reduced := values.reverse_charge_rate) in rates_of(home)[1:]:
        rows = (
            replace(row, rate=reduced) if row.treatment is Treatment.REVERSE_CHARGE else row for row in rows
        )
    return sorted(_merged(rows), key=lambda row: -abs(row.gross))


def _parts(values: Invoice, total: Decimal, rates: Sequence[Decimal]) -> list[Tax]:
    """Parts that add up to a positive total exactly. If the taxes do not, the total as one part."""
    tax = None if values.tax is None else abs(values.tax)
    if tax is None and values.net is not None and abs(values.net) <= total:
        tax = total - abs(values.net)
    withheld = withheld_from(total, values.net, tax)
    listed = unsigned(values.taxes)
    if len(listed) == 1 and (rate := listed[0].rate) and rate > 0 and not gross_of(listed):
        at_most = round(total * rate / (100 + rate), 2)  # the user gave only a rate
        listed = [Tax(rate=rate, amount=min(tax or at_most, at_most))]
    for given in (listed, [Tax(amount=tax)]):
        for deducted in dict.fromkeys((ZERO, withheld)):
            parts = by_rate(given, total + deducted, rates)
            if whole := _filled_to(parts, total + deducted, tax):
                return [*whole, untaxed_part(-deducted, "outside_scope")] if deducted else whole
    return [Tax(base=total - (tax or 0), amount=tax)]


def _filled_to(parts: list[Tax], total: Decimal, tax: Decimal | None) -> list[Tax]:
    """With rounding added to the largest part, or a larger remainder as a part without tax."""
    if not parts or any(part.base is None or (part.amount is None and not part.untaxed) for part in parts):
        return []
    rest, charged = total - gross_of(parts), sum_of(part.amount for part in parts)
    if abs(rest) <= MAX_ROUNDING:
        return with_rounding(parts, rest)
    has_all_tax = tax is not None and is_close(charged, tax, cents=2)
    return [*parts, untaxed_part(rest, None)] if rest > 0 and has_all_tax else []


def _treatment_of_tax(
    values: Invoice, rates: Sequence[Decimal], charging: str | None, home: str | None
) -> Treatment:
    if home is None or charging == home:
        return Treatment.STANDARD
    if charging:
        # A vendor abroad may charge the rate of its customer's country.
        ours = rates_of(home) if rates_of(charging) else rates_of(home)[:1] if charging == "US" else ()
        is_ours = not values.tax_country and {*rates} <= {*ours} and {*rates} - {*rates_of(charging)}
        return Treatment.STANDARD if is_ours else Treatment.FOREIGN
    is_own_currency = values.currency in (None, *get_territory_currencies(home))
    if has_rates(home, rates):
        return Treatment.STANDARD if is_own_currency else Treatment.UNKNOWN
    return Treatment.UNKNOWN if is_own_currency else Treatment.FOREIGN


def _taxed_row(part: Tax, treatment: Treatment) -> VatRow:
    net, tax = part.base or ZERO, part.amount or ZERO
    if treatment is Treatment.FOREIGN:
        return VatRow(treatment, part.rate, net + tax, ZERO, foreign_tax=tax)
    return VatRow(treatment if part.rate else Treatment.UNKNOWN, part.rate or None, net, tax)


def _untaxed_row(part: Tax, has_vat: bool) -> VatRow:
    """`has_vat` is whether the vendor could have charged the VAT of the firm's country.

    Whether a purchase from abroad is under the reverse charge depends on what was bought, so that is
    claimed only where the document says it.
    """
    net = part.base or ZERO
    if part.untaxed in ("exempt", "reverse_charge"):
        return VatRow(Treatment(part.untaxed), ZERO, net, ZERO)
    if part.untaxed == "outside_scope" or not has_vat:
        return VatRow(Treatment.NO_VAT, ZERO, net, ZERO)
    if part.untaxed or part.rate == 0:
        return VatRow(Treatment.ZERO_RATED, ZERO, net, ZERO)
    if part.amount is None:
        return VatRow(Treatment.UNKNOWN, None, net, ZERO)
    return VatRow(Treatment.NO_VAT, ZERO, net, ZERO)


def _merged(rows: Iterable[VatRow]) -> list[VatRow]:
    merged: dict[tuple[Treatment, Decimal | None], VatRow] = {}
    for row in rows:
        if other := merged.get((row.treatment, row.rate)):
            row = replace(
                row,
                net=row.net + other.net,
                tax=row.tax + other.tax,
                foreign_tax=row.foreign_tax + other.foreign_tax,
            )
        merged[row.treatment, row.rate] = row
    return [row for row in merged.values() if row.net or row.tax] or [*merged.values()][:1]


def tax_type(row: VatRow, country: str | None, options: BillOptions) -> str:
    """The user's name for a row's tax type, else the one that Xero sets up in the firm's country."""
    keys: list[Decimal | Treatment] = [row.treatment]
    if row.treatment is Treatment.STANDARD and row.rate:
        # The name for the standard rate would have Xero work out too much tax at a reduced one.
        keys = [row.rate] if row.rate in rates_of(country)[1:] else [row.rate, row.treatment]
    elif row.treatment is Treatment.REVERSE_CHARGE and row.rate:
        keys = []  # likewise
    elif row.treatment in _AT_RATE_ZERO:
        keys.append(ZERO)
    tables = (options.tax_types, load_config("vat")["xero"].get(country, {}))
    return next((str(names[key]) for names in tables for key in keys if key in names), "")


def bill_date(day: datetime.date | None, country: str | None, options: BillOptions) -> str:
    """In the order of the firm's country. Where that is in doubt, as YYYY-MM-DD."""
    order, known = str(options.bill_dates), load_config("countries")
    if order == "auto" and country in known:
        order = known[country].get("order", "dmy")
    return day.strftime(_DATE_FORMS.get(order, "%Y-%m-%d")) if day else ""
