"""Making a document's taxes into one part for each rate, which together give its total."""

from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal

from queueloop.builtin.invoices.arithmetic import CENT, sum_of
from queueloop.builtin.invoices.schema import Tax, Untaxed
from queueloop.builtin.invoices.tax_countries import implied_rate

MAX_ROUNDING = 5 * CENT  # how far cash rounding takes a total from the sum of its parts


def gross_of(parts: Iterable[Tax]) -> Decimal:
    return sum_of(amount for part in parts for amount in (part.base, part.amount))


def untaxed_part(base: Decimal, reason: Untaxed | None) -> Tax:
    return Tax(rate=Decimal(0), base=base, amount=abs(0 * base), untaxed=reason)


def negated(part: Tax) -> Tax:
    return part.model_copy(update={"base": part.base and -part.base, "amount": part.amount and -part.amount})


def unsigned(parts: list[Tax]) -> list[Tax]:
    """A credit's parts as those of a charge."""
    return [negated(part) for part in parts] if gross_of(parts) < 0 else parts


def withheld_from(total: Decimal, net: Decimal | None, tax: Decimal | None) -> Decimal:
    """Income tax that the customer withholds is taken off the total, and not off the base."""
    return max(abs(net) + tax - total, 0 * total) if net and tax else 0 * total


def rounding_slack(lines: int) -> Decimal:
    """How far a tax may be off where each line is rounded."""
    return max(CENT, min(CENT * lines / 2, MAX_ROUNDING))


def with_rounding(parts: Sequence[Tax], rounding: Decimal) -> list[Tax]:
    """With a few cents added to the base of the largest part."""
    largest = max(parts, key=lambda part: gross_of([part]))
    rounded = largest.model_copy(update={"base": sum_of((largest.base, rounding))})
    return [rounded if part is largest and rounding else part for part in parts]


def by_rate(parts: Sequence[Tax], total: Decimal, rates: Collection[Decimal]) -> list[Tax]:
    """The parts with what follows from them filled in, and no base counted twice.

    `total` is positive, and `rates` are those that a tax without a printed rate may have.
    """
    parts = [_with_amount(part) for part in parts]
    if len(open_parts := [part for part in parts if part.base is None]) == 1:
        rest = total - gross_of(parts)
        parts = [_with_base(part, rest, rates) if part in open_parts else part for part in parts]
    parts = [_with_rate(_with_own_base(part), rates) for part in parts]
    if gross_of(parts) > total + MAX_ROUNDING:
        parts = _stacked(parts)
    if gross_of(parts) > total + MAX_ROUNDING:
        parts = _nested(parts, total)
    return _merged(parts)


def _with_amount(part: Tax) -> Tax:
    if part.amount is not None or part.rate is None or (part.rate and part.base is None):
        return part
    return part.model_copy(update={"amount": round((part.base or 0) * part.rate / 100, 2)})


def _with_base(part: Tax, rest: Decimal, rates: Collection[Decimal]) -> Tax:
    """What is left of the total is the base, if it gives the tax."""
    fits = not part.amount or implied_rate(rest, part.amount, [part.rate] if part.rate else rates)
    return part.model_copy(update={"base": rest}) if fits and part.amount is not None else part


def _with_own_base(part: Tax) -> Tax:
    if part.base is not None or not part.rate or not part.amount:
        return part
    return part.model_copy(update={"base": round(part.amount * 100 / part.rate, 2)})


def _with_rate(part: Tax, rates: Collection[Decimal]) -> Tax:
    if part.rate is not None or not part.base or not part.amount:
        return part
    return part.model_copy(update={"rate": implied_rate(part.base, part.amount, rates)})


def _stacked(parts: Sequence[Tax]) -> list[Tax]:
    """Taxes on one base, such as CGST and SGST, as one at the sum of their rates."""
    groups: dict[object, list[Tax]] = {}
    for index, part in enumerate(parts):
        groups.setdefault((part.base,) if part.base and part.amount else index, []).append(part)
    return [
        Tax(
            rate=sum_of(one.rate for one in group) if all(one.rate for one in group) else None,
            base=group[0].base,
            amount=sum_of(one.amount for one in group),
        )
        if len(group) > 1
        else group[0]
        for group in groups.values()
    ]


def _nested(parts: list[Tax], total: Decimal) -> list[Tax]:
    """Two taxes, of which one is on the whole net amount and the other on all or some of it as well."""
    match sorted(parts, key=lambda part: part.base or 0):
        case [
            Tax(rate=Decimal() as extra_rate, base=Decimal() as base, amount=Decimal() as extra),
            Tax(rate=Decimal() as rate, amount=Decimal() as tax),
        ] if implied_rate(net := total - tax - extra, tax, [rate]):
            if implied_rate(net, extra, [extra_rate]):
                return [Tax(rate=rate + extra_rate, base=net, amount=tax + extra)]
            shared = round(base * rate / 100, 2)
            both = Tax(rate=rate + extra_rate, base=base, amount=shared + extra)
            return [both, Tax(rate=rate, base=net - base, amount=tax - shared)]
    return parts


def _merged(parts: Sequence[Tax]) -> list[Tax]:
    merged: dict[object, Tax] = {}
    for index, part in enumerate(parts):
        is_whole = None not in (part.rate, part.base, part.amount)
        key = (part.rate, part.untaxed) if is_whole else index
        if other := merged.get(key):
            sums = {"base": sum_of((other.base, part.base)), "amount": sum_of((other.amount, part.amount))}
            part = part.model_copy(update=sums)
        merged[key] = part
    return list(merged.values())
