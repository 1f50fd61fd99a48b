"""A result's net, tax and amounts by rate: as printed, and made to fit the total."""

from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

from queueloop.builtin.invoices.amount_roles import TOTAL_ROLES
from queueloop.builtin.invoices.arithmetic import is_close, sum_of
from queueloop.builtin.invoices.reading import InvoiceReading
from queueloop.builtin.invoices.schema import Invoice, Tax
from queueloop.builtin.invoices.taxes import find_tax_breakdown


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
