"""How a total divides into net and tax, by rate."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from queueloop.builtin.invoices.amount_roles import PageAmount
from queueloop.builtin.invoices.amounts import find_numbers
from queueloop.builtin.invoices.arithmetic import CENT, AmountIndex, is_close, subsets, sum_of
from queueloop.builtin.invoices.layout import Layout
from queueloop.builtin.invoices.schema import Tax

_MAX_RATE = 30


@dataclass(frozen=True)
class TaxBreakdown:
    tax: Decimal
    parts: tuple[Tax, ...] = ()
    withheld: Decimal = Decimal(0)  # income tax that the customer withholds, already taken off the total


def find_tax_breakdown(layout: Layout, amounts: AmountIndex, total: PageAmount) -> TaxBreakdown | None:
    """The tax in a total, if the arithmetic confirms it."""
    rated = {
        amount: part
        for amount in amounts.near(total, "tax") + amounts.with_role("tax")[-6:]
        if amount.abs and (part := _with_rate(layout, amounts, amount, total))
    }
    parts = list({(part.rate, part.amount): amount for amount, part in rated.items()}.values())
    if addition := next((addition for addition in amounts.additions_to(total) if addition.taxes), None):
        tax = _sum(addition.taxes)
        # A document may print the sum of its taxes in one place, and each rate's share in another.
        shares = (chosen for chosen in (addition.taxes, *subsets(parts)) if {*chosen} <= rated.keys())
        by_rate = next((chosen for chosen in shares if is_close(_sum(chosen), tax)), addition.taxes)
        in_order = sorted(by_rate, key=lambda amount: amount.row)
        taxes = tuple(rated.get(one, Tax(rate=one.rate, amount=one.abs)) for one in in_order)
        withheld = [term.amount for term in addition.terms if term.amount.role == "withheld"]
        return TaxBreakdown(tax, taxes, _sum(withheld))
    for chosen in subsets(parts):
        gross = sum((rated[amount].base or 0) + amount.abs for amount in chosen)
        if abs(gross - total.abs) <= 5 * CENT:
            return TaxBreakdown(_sum(chosen), tuple(rated[amount] for amount in chosen))
    return _unlabelled(amounts, total)


def _sum(amounts: Sequence[PageAmount]) -> Decimal:
    return sum_of(amount.abs for amount in amounts)


def _with_rate(layout: Layout, amounts: AmountIndex, tax: PageAmount, total: PageAmount) -> Tax | None:
    """A tax with its rate and base, if a printed rate gives it from an amount nearby."""
    bare = [number.value for cell in layout.rows[tax.row] for number in find_numbers(cell.text)]
    rates = [tax.rate] if tax.rate else [rate for rate in bare if 0 < rate <= _MAX_RATE and rate != tax.abs]
    rates = rates or sorted({amount.rate for amount in amounts.all if amount.rate})[:6]
    nearby = [a.abs for a in (*amounts.in_row(tax.row), *amounts.near(tax, "net", "nett")) if a is not tax]
    # Prefer a printed base to a computed one.
    for bases in (nearby, [gross - tax.abs for gross in (total.abs, *nearby)]):
        pairs = [(base, rate) for base in bases for rate in rates if base > 0]
        base, rate = min(
            pairs, key=lambda pair: abs(pair[0] * pair[1] / 100 - tax.abs), default=(0 * CENT, CENT)
        )
        if is_close(round(base * rate / 100, 2 if "." in str(tax.abs) else 0), tax.abs):
            return Tax(rate=rate, base=base, amount=tax.abs)
    return None


def _unlabelled(amounts: AmountIndex, total: PageAmount) -> TaxBreakdown | None:
    """Two amounts of one row that make up the total at that row's rate, whatever their labels say."""
    for amount in amounts.all:
        base = total.abs - amount.abs
        is_rated = amount.rate and amount.abs and is_close(base * amount.rate / 100, amount.abs)
        if is_rated and any(other.abs == base for other in amounts.in_row(amount.row)):
            return TaxBreakdown(amount.abs, (Tax(rate=amount.rate, base=base, amount=amount.abs),))
    return None
