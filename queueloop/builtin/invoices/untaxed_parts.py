"""The parts of a total that bear no tax, each with the reason that the document gives."""

import itertools
from collections.abc import Collection, Sequence
from decimal import Decimal

from queueloop.builtin.invoices.arithmetic import is_close, sum_of
from queueloop.builtin.invoices.lexicon import lexicon
from queueloop.builtin.invoices.line_rates import rates_of_lines
from queueloop.builtin.invoices.page_analysis import PageAnalysis
from queueloop.builtin.invoices.party_countries import find_party_countries
from queueloop.builtin.invoices.rate_table import possible_rates, stated_rates
from queueloop.builtin.invoices.schema import Tax, Untaxed
from queueloop.builtin.invoices.tax_countries import implied_rate
from queueloop.builtin.invoices.tax_parts import gross_of, untaxed_part, with_rounding
from queueloop.builtin.invoices.untaxed import find_notices, reason_in_row, strongest

MAX_UNTAXED_LINES = 3
MAX_LINES = 12  # among more, some would add up by chance


def untaxed_total(page: PageAnalysis, total: Decimal, tax: Decimal | None) -> list[Tax]:
    """All of a total, if the document says that it charges no tax."""
    notices = find_notices(page.layout)
    reasons = {one.reason for one in notices if not one.is_conditional}
    if "reverse_charge" in reasons and _is_only_shown(page, total, tax):
        return _with_withheld(page, total, "reverse_charge")
    taxes = [one for one in page.amounts.with_role("tax") if one.abs]
    if taxes and all("insurance_tax" in lexicon("untaxed").tags(one.label) for one in taxes):
        return [untaxed_part(total, "exempt")]
    if tax or (tax is None and _shows_tax(page, total)):
        return []
    countries = find_party_countries(page)
    if countries.vendor and countries.customer not in (None, countries.vendor):
        # Across a border and with no tax charged, the condition is met.
        reasons |= {one.reason for one in notices if one.reason == "reverse_charge"}
    reason = strongest(reasons)
    if reason in ("reverse_charge", "outside_scope"):
        return _with_withheld(page, total, reason)
    if tax is None and page.layout.is_till:
        return []  # a till prints the key to its codes whatever was bought
    lines = rates_of_lines(page, total, 0 * total, ()) if tax == 0 else []
    if lines and all(part.untaxed for part in lines):
        return lines
    is_at_zero = 0 in stated_rates(page) or (
        tax == 0 and {one.rate for one in page.amounts.all} - {None} == {0}
    )
    return [untaxed_part(total, reason if len(reasons) == 1 else None)] if reason or is_at_zero else []


def _with_withheld(page: PageAnalysis, total: Decimal, reason: Untaxed) -> list[Tax]:
    """The supply is worth more than the total where the customer withholds income tax."""
    nets = {one.abs for one in page.amounts.with_role("net")}
    for one in (one for one in page.amounts.all if one.abs and total + one.abs in nets):
        if one.role == "withheld" or "withheld" in lexicon("untaxed").tags(one.label):
            return [untaxed_part(total + one.abs, reason), untaxed_part(-one.abs, "outside_scope")]
    return [untaxed_part(total, reason)]


def _shows_tax(page: PageAnalysis, total: Decimal) -> bool:
    is_more_than_net = any(0 < one.abs < total for one in page.amounts.with_role("net")[-1:])
    has_amount = any(0 < one.abs < total for one in page.amounts.with_role("tax"))
    return is_more_than_net or has_amount or any(stated_rates(page))


def _is_only_shown(page: PageAnalysis, total: Decimal, tax: Decimal | None) -> bool:
    """Under a domestic reverse charge, a bill states the tax or the rate that it does not add."""
    amounts, rates = page.amounts, possible_rates(page)
    shown = [tax] if tax else [one.abs for one in amounts.with_role("tax") if one.abs]
    if any(implied_rate(total, one, rates) for one in shown):
        return not tax or not implied_rate(total - tax, tax, rates)
    nets = amounts.with_role("net")
    net = nets[-1].abs if nets else abs(page.table.sum)
    return not tax and net >= total and (not shown or any(implied_rate(net, one, rates) for one in shown))


def untaxed_rest(page: PageAnalysis, rest: Decimal) -> list[Tax]:
    """What is left beside the taxed parts, divided by the reasons that its rows give."""
    rows = dict.fromkeys(one.row for one in page.amounts.all)
    reasons = ((row, reason_in_row(page.layout, row)) for row in rows)
    explained = {
        (a.abs, reason): None for row, reason in reasons if reason for a in page.amounts.in_row(row) if a.abs
    }
    for count in range(1, MAX_UNTAXED_LINES + 1):
        for chosen in itertools.combinations([*explained][-MAX_LINES:], count):
            if is_close(sum_of(amount for amount, _ in chosen), rest):
                parts = [untaxed_part(amount, reason) for amount, reason in chosen]
                return with_rounding(parts, rest - gross_of(parts))
    return [untaxed_part(rest, None)]


def with_noted_reason(page: PageAnalysis, parts: Sequence[Tax]) -> list[Tax]:
    """Gives a note's reason to the untaxed parts that have none. Several reasons are a key to codes."""
    if all(part.rate != 0 or part.untaxed for part in parts):
        return list(parts)
    notes = (one for one in find_notices(page.layout) if not page.amounts.in_row(one.row))
    reasons: Collection[Untaxed] = {one.reason for one in notes if not one.is_conditional}
    reason = min(reasons) if len(reasons) == 1 else None
    return [untaxed_part(p.base, p.untaxed or reason) if p.rate == 0 and p.base else p for p in parts]
