"""A result's net, tax and amounts by rate: as printed, and made to fit the total."""

from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

from queueloop.builtin.invoices.amount_roles import TOTAL_ROLES
from queueloop.builtin.invoices.amounts_by_rate import amounts_by_rate
from queueloop.builtin.invoices.arithmetic import is_close, sum_of
from queueloop.builtin.invoices.page_analysis import PageAnalysis
from queueloop.builtin.invoices.party_countries import find_party_countries, find_tax_country
from queueloop.builtin.invoices.rate_table import stated_rates
from queueloop.builtin.invoices.reading import InvoiceReading
from queueloop.builtin.invoices.schema import Invoice, Tax
from queueloop.builtin.invoices.tax_parts import negated, unsigned, untaxed_part, withheld_from
from queueloop.builtin.invoices.taxes import find_tax_breakdown
from queueloop.builtin.invoices.untaxed_parts import untaxed_total


def printed_net_and_tax(
    reading: InvoiceReading, total: Decimal
) -> tuple[Decimal | None, Decimal | None, list[Tax]]:
    page, taxes = reading.page, reading.page.amounts.with_role("tax")
    # A total that is not printed, such as one that the user worked out, stands in for the printed one.
    printed = [one for one in page.amounts.all if one.abs == total and one.role in TOTAL_ROLES]
    evidence = page.evidence_for(total)
    tips = sum_of(one.abs for one in evidence.charges.added) if evidence else 0
    stand_ins = [
        replace(one.amount, value=total - tips) for one in ([evidence] if evidence else page.totals[:1])
    ]
    found = (find_tax_breakdown(page.layout, page.amounts, one) for one in (*printed[-5:], *stand_ins))
    if breakdown := next(filter(None, found), None):
        net = total - breakdown.tax + breakdown.withheld
        return net, breakdown.tax, [part.model_copy() for part in breakdown.parts]
    if taxes and not any(tax.abs for tax in taxes):
        return total, total * 0, []
    return None, None, []


def reconcile_net_and_tax(result: Invoice, reading: InvoiceReading, given: Mapping[str, Any]) -> None:
    """Makes net plus tax equal the total. If the user gave one of them, the other is derived."""
    if result.total is None:
        return
    total, answered = abs(result.total), reading.answers.values.keys() & {"net", "tax"}
    adds_up = result.net is not None and result.tax is not None and abs(result.net + result.tax) == total
    if result.tax is not None and answered == {"tax"}:
        result.net = total - abs(result.tax)
    elif result.net is not None and answered == {"net"}:
        result.tax = total - abs(result.net)
    elif not answered and not adds_up and given.keys() & {"net", "tax", "total"}:
        result.net, result.tax, result.taxes = printed_net_and_tax(reading, total)
    by_rate = sum_of(part.amount for part in result.taxes)
    is_given = "taxes" in reading.answers.values or (reading.einvoice and not answered)
    if not is_given and not is_close(abs(by_rate), abs(result.tax or 0 * total), cents=2):
        result.taxes = []
    if not reading.einvoice:
        if not is_given:
            _divide_by_rate(result, reading.page, total, is_answered=bool(answered))
        _set_countries(result, reading.page)
        is_reversed = any(part.untaxed == "reverse_charge" for part in result.taxes) and not result.tax
        rates = [rate for rate in stated_rates(reading.page) if rate] if is_reversed else []
        result.reverse_charge_rate = rates[0] if len(rates) == 1 else None


def _divide_by_rate(result: Invoice, page: PageAnalysis, total: Decimal, *, is_answered: bool) -> None:
    """Sets `taxes`, and also net and tax where only the rates show them."""
    tax = None if result.tax is None else abs(result.tax)
    withheld = withheld_from(total, result.net, tax)
    printed = unsigned(result.taxes)
    untaxed = [] if is_answered and tax else untaxed_total(page, total, tax)
    parts = untaxed or ([] if tax == 0 else amounts_by_rate(page, total + withheld, tax, printed))
    if not parts:
        return
    if untaxed or tax is None:
        result.tax = sum_of(part.amount for part in parts) or 0 * total
        result.net = total - result.tax
    elif withheld:
        parts.append(untaxed_part(-withheld, "outside_scope"))
    # The result takes its sign from its amounts of tax, which a part without tax lacks.
    result.taxes = [negated(part) for part in parts] if result.document_type == "credit_note" else parts


def _set_countries(result: Invoice, page: PageAnalysis) -> None:
    countries = find_party_countries(page)
    result.vendor_country, result.customer_country = countries.vendor, countries.customer
    rates = [part.rate for part in result.taxes if part.rate]
    result.tax_country = find_tax_country(page, rates, result.currency) if result.tax else None
