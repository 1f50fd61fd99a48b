"""The ways in which a document's other amounts can bear out, or contradict, a total."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from queueloop.builtin.invoices.figures import SUMS, TOTALS, Figure, Role

CENT = Decimal("0.01")
_NEAR = 14  # rows; a block of totals is no longer
_MOST_TERMS = 4
_MOST_CHOICES = 9  # keeps the search short, and chance sums rare
_SIGNS: dict[Role | None, tuple[int, ...]] = {
    "tax": (1,),
    "charge": (1,),
    "discount": (-1,),
    "withheld": (-1,),
    "rounding": (1, -1),
    None: (1, -1),
}


@dataclass(frozen=True)
class Chain:
    """Printed amounts that add up to a total."""

    start: Figure
    terms: tuple[Figure, ...]

    @property
    def taxes(self) -> list[Figure]:
        return [term for term in self.terms if term.role == "tax"]


def close(one: Decimal, other: Decimal, cents: int = 1) -> bool:
    """Equal but for rounding, which is to whole units where neither amount has cents."""
    whole = one.as_tuple().exponent == 0 and other.as_tuple().exponent == 0 and abs(other) >= 500
    return abs(one - other) <= (1 if whole else cents * CENT)


def sum_of(amounts: Iterable[Decimal | None]) -> Decimal:
    return sum(filter(None, amounts), Decimal(0))


def subsets(figures: Sequence[Figure], most: int = _MOST_TERMS) -> Iterator[tuple[Figure, ...]]:
    for count in range(1, most + 1):
        yield from itertools.combinations(figures[:_MOST_CHOICES], count)


class Ledger:
    """A document's figures, and the sums that hold among them. Signs are left aside."""

    def __init__(self, figures: list[Figure]) -> None:
        self.figures = figures
        self._by_row: dict[int, list[Figure]] = {}
        for figure in figures:
            self._by_row.setdefault(figure.row, []).append(figure)

    def in_row(self, row: int) -> list[Figure]:
        return self._by_row.get(row, [])

    def having(self, *roles: Role) -> list[Figure]:
        return [figure for figure in self.figures if figure.role in roles]

    def near(self, figure: Figure, *roles: Role | None) -> list[Figure]:
        """The other figures with these roles around one, nearest first, without zeros."""
        rows = sorted(
            range(figure.row - _NEAR, figure.row + _NEAR + 1), key=lambda row: abs(row - figure.row)
        )
        found = [other for row in rows for other in self.in_row(row) if other.role in roles]
        return [other for other in found if other is not figure and other.size]

    def between(self, start: Figure, end: Figure) -> list[Figure]:
        """What may have been added to or taken from `start` on the way to `end`."""
        first, last = sorted((start.row, end.row))
        terms = [
            figure
            for row in range(first, last + 1)
            for figure in self.in_row(row)
            if figure.size and figure.role in _SIGNS and figure not in (start, end)
            if figure.role or (first < row < last and figure is self.in_row(row)[-1])
        ]
        return sorted(terms, key=lambda term: term.role is None)

    def reach(self, start: Figure, end: Figure, terms: Sequence[Figure]) -> Chain | None:
        for chosen in subsets(terms):
            if sum(term.role is None for term in chosen) > 2:
                continue  # enough amounts without a label add up to anything
            for signs in itertools.product(*(_SIGNS[term.role] for term in chosen)):
                reached = start.size + sum(sign * term.size for sign, term in zip(signs, chosen, strict=True))
                if close(reached, end.size):
                    return Chain(start, chosen)
        return None

    def chains(self, total: Figure) -> Iterator[Chain]:
        """Each subtotal from which taxes, charges and discounts lead to this figure."""
        starts = [start for start in self.near(total, *SUMS) if start.size != total.size]
        # With a single line item there may be no subtotal.
        last_line = [figure for figure in self.near(total, None) if figure.row < total.row][:1]
        for start in [*starts[:6], *(self.in_row(line.row)[-1] for line in last_line if not starts)]:
            terms = self.between(start, total) if start.row <= total.row else []
            terms = [term for term in terms if term.role or (start.role and term.size < total.size)]
            if start.role in ("net", "nett"):
                terms += [tax for tax in self.near(start, "tax") if tax not in terms]
            if chain := self.reach(start, total, terms):
                yield chain
        # A table with a net amount for each rate.
        for nets in subsets([start for start in starts if start.role in ("net", "nett")][:5], most=3):
            merged = Figure(sum_of(net.size for net in nets), nets[0].spot, role="net")
            if len(nets) > 1 and (chain := self.reach(merged, total, self.near(total, "tax")[:5])):
                yield chain

    def is_tendered(self, total: Figure) -> bool:
        """Whether what was handed over, less the change, is this amount."""
        return any(
            paid.size - change.size == total.size
            for paid in self.near(total, "paid")
            for change in self.near(total, "change")
        )

    def unexplained_net(self, total: Figure) -> Figure | None:
        """The subtotal over a total, if neither it nor any other leads there."""
        if any(self.chains(total)):
            return None
        around = self.near(total, "net", "nett")
        nets = [net for net in around if 0 < total.row - net.row <= 8 and net.spot.page == total.spot.page]
        for net in (net for net in around if close(net.size, total.size)):
            # The tax is part of the subtotal, unless its rate shows that it should have been added.
            forgotten = (
                tax.role == "tax" and tax.rate and tax.size > 1 and close(net.size * tax.rate / 100, tax.size)
                for tax in self.between(net, total)
            )
            return net if net in nets and any(forgotten) else None
        return next((net for net in nets if not net.in_column), None)

    def near_miss(self, total: Figure) -> Decimal | None:
        """A net amount with its tax at a printed rate, if that differs from the total in one digit."""
        rates = {figure.rate for figure in self.figures if figure.rate}
        for net, tax in itertools.product(self.near(total, "net", "nett"), self.near(total, "tax")):
            made = net.size + tax.size
            wrong_digits = sum(a != b for a, b in itertools.zip_longest(str(made), str(total.size)))
            is_rated = any(close(net.size * rate / 100, tax.size) for rate in rates)
            if is_rated and wrong_digits == 1 and not close(made, total.size, cents=5):
                return made
        return None

    def rounded_otherwise(self, total: Figure) -> Decimal | None:
        """What net, tax and rounding make, if that is a round amount and the total only nearly is."""
        step = 5 * CENT
        for net, tax, rounding in itertools.product(
            self.near(total, "net")[:3], self.near(total, "tax")[:3], self.near(total, "rounding")[:1]
        ):
            made = net.size + tax.size + rounding.value
            is_near = rounding.row < total.row and close(made, total.size, cents=4)
            if is_near and total.size % step and not made % step:
                return made
        return None

    def leads_on(self, figure: Figure) -> bool:
        """Whether this is only a step towards a later total, before tax, rounding or a tip."""
        for later in self.near(figure, *TOTALS):
            if later.size == figure.size or later.row < figure.row:
                continue
            if self.is_sum_of_totals(later, figure):
                return True
            if later.in_column:
                continue
            terms = [term for term in self.between(figure, later) if term.role not in (None, "withheld")]
            rounded = abs(later.size - figure.size) <= 4 * CENT and later.size % (5 * CENT) == 0
            if rounded or self.reach(figure, later, terms):
                return True
        return False

    def is_sum_of_totals(self, total: Figure, part: Figure) -> bool:
        """Whether a figure adds up the totals of sections or of tax rates, with `part` among them."""
        others = [
            one for one in self.near(total, "grand", "total") if one.row < total.row and one is not part
        ]
        is_part = part.role in ("grand", "total") and part.row < total.row
        return is_part and any(
            part.size + sum(one.size for one in chosen) == total.size for chosen in subsets(others, 2)
        )

    def is_balance(self, figure: Figure, total: Figure) -> bool:
        """Whether a figure is what is left of a total after payments, with any earlier bill added."""
        moves = {
            other.size: other
            for other in self.having("paid", "withheld", "previous", "rounding")
            if other.size
        }
        return any(
            close(
                total.size + sum(sign * move.size for sign, move in zip(signs, chosen, strict=True)),
                figure.size,
            )
            for chosen in subsets(list(moves.values()), most=3)
            for signs in itertools.product(*((-1,) if move.role == "paid" else (1, -1) for move in chosen))
        )
