"""How a total divides into net and tax, by rate."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from queueloop.builtin.invoices.amounts import find_numbers
from queueloop.builtin.invoices.arithmetic import CENT, Ledger, close, subsets, sum_of
from queueloop.builtin.invoices.figures import Figure
from queueloop.builtin.invoices.schema import Tax
from queueloop.builtin.invoices.sheet import Sheet

_HIGHEST_RATE = 30


@dataclass(frozen=True)
class Breakdown:
    tax: Decimal
    parts: tuple[Tax, ...] = ()
    withheld: Decimal = Decimal(0)  # income tax that the customer keeps back, and that the total lacks


def break_down(sheet: Sheet, ledger: Ledger, total: Figure) -> Breakdown | None:
    """The tax in a total, where arithmetic bears it out."""
    rated = {
        figure: part
        for figure in ledger.near(total, "tax") + ledger.having("tax")[-6:]
        if figure.size and (part := _rated(sheet, ledger, figure, total))
    }
    parts = list({(part.rate, part.amount): figure for figure, part in rated.items()}.values())
    if chain := next((chain for chain in ledger.chains(total) if chain.taxes), None):
        tax = _sum(chain.taxes)
        # A document may print the sum of its taxes in one place, and each rate's share in another.
        shares = (chosen for chosen in (chain.taxes, *subsets(parts)) if {*chosen} <= rated.keys())
        by_rate = next((chosen for chosen in shares if close(_sum(chosen), tax)), chain.taxes)
        return Breakdown(
            tax,
            tuple(
                rated.get(one, Tax(rate=one.rate, amount=one.size))
                for one in sorted(by_rate, key=lambda f: f.row)
            ),
            _sum([term for term in chain.terms if term.role == "withheld"]),
        )
    for chosen in subsets(parts):
        gross = sum((rated[figure].base or 0) + figure.size for figure in chosen)
        if abs(gross - total.size) <= 5 * CENT:
            return Breakdown(_sum(chosen), tuple(rated[figure] for figure in chosen))
    return _unlabelled(ledger, total)


def _sum(figures: Sequence[Figure]) -> Decimal:
    return sum_of(figure.size for figure in figures)


def _rated(sheet: Sheet, ledger: Ledger, tax: Figure, total: Figure) -> Tax | None:
    """A tax with its rate and base, if a printed rate gives it from an amount nearby."""
    bare = [number.value for spot in sheet.rows[tax.row] for number in find_numbers(spot.text)]
    rates = (
        [tax.rate] if tax.rate else [rate for rate in bare if 0 < rate <= _HIGHEST_RATE and rate != tax.size]
    )
    rates = rates or sorted({figure.rate for figure in ledger.figures if figure.rate})[:6]
    amounts = [f.size for f in (*ledger.in_row(tax.row), *ledger.near(tax, "net", "nett")) if f is not tax]
    # A base that is printed comes before one that is worked out.
    for bases in (amounts, [gross - tax.size for gross in (total.size, *amounts)]):
        pairs = [(base, rate) for base in bases for rate in rates if base > 0]
        base, rate = min(
            pairs, key=lambda pair: abs(pair[0] * pair[1] / 100 - tax.size), default=(0 * CENT, CENT)
        )
        if close(round(base * rate / 100, 2 if "." in str(tax.size) else 0), tax.size):
            return Tax(rate=rate, base=base, amount=tax.size)
    return None


def _unlabelled(ledger: Ledger, total: Figure) -> Breakdown | None:
    """Two amounts of one row that make up the total at that row's rate, whatever their labels say."""
    for figure in ledger.figures:
        base = total.size - figure.size
        is_rated = figure.rate and figure.size and close(base * figure.rate / 100, figure.size)
        if is_rated and any(other.size == base for other in ledger.in_row(figure.row)):
            return Breakdown(figure.size, (Tax(rate=figure.rate, base=base, amount=figure.size),))
    return None
