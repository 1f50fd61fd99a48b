"""Arithmetic on a document's amounts, to confirm or contradict a candidate for the total."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from queueloop.builtin.invoices.amount_roles import SUM_ROLES, TOTAL_ROLES, PageAmount, Role, has_money
from queueloop.builtin.invoices.lexicon import lexicon

CENT = Decimal("0.01")
_NEARBY_ROWS = 14  # rows; a block of totals is no longer
_MAX_TERMS = 4
_COLUMN_ROWS = 150
_MAX_CHOICES = 9  # keeps the search short, and chance sums rare
_SIGNS: dict[Role | None, tuple[int, ...]] = {
    "tax": (1,),
    "charge": (1,),
    "tip": (1,),
    "previous": (1, -1),
    "paid": (-1, 1),  # a deposit may also be one on bottles
    "discount": (-1,),
    "withheld": (-1,),
    "rounding": (1, -1),
    None: (1, -1),
}
_PARTS_OF_A_TOTAL = ("tax", "charge", "tip", "discount", "rounding")


@dataclass(frozen=True)
class Term:
    amount: PageAmount
    sign: int

    @property
    def value(self) -> Decimal:
        return self.sign * self.amount.abs


@dataclass(frozen=True)
class Addition:
    """Printed amounts that add up to a total."""

    start: PageAmount
    terms: tuple[Term, ...]  # from the top down

    @property
    def taxes(self) -> list[PageAmount]:
        return [term.amount for term in self.terms if term.amount.role == "tax"]

    @property
    def running_sums(self) -> list[Decimal]:
        return list(itertools.accumulate((term.value for term in self.terms), initial=self.start.abs))


def is_close(one: Decimal, other: Decimal, cents: int = 1) -> bool:
    """Equal but for rounding, which is to whole units where neither amount has cents."""
    whole = one.as_tuple().exponent == 0 and other.as_tuple().exponent == 0 and abs(other) >= 500
    return abs(one - other) <= (1 if whole else cents * CENT)


def sum_of(amounts: Iterable[Decimal | None]) -> Decimal:
    return sum(filter(None, amounts), Decimal(0))


def subsets(amounts: Sequence[PageAmount], max_size: int = _MAX_TERMS) -> Iterator[tuple[PageAmount, ...]]:
    for count in range(1, max_size + 1):
        yield from itertools.combinations(amounts[:_MAX_CHOICES], count)


class AmountIndex:
    """A document's amounts by row and role, and the sums that hold among them. Signs are ignored."""

    def __init__(self, amounts: list[PageAmount]) -> None:
        self.all = amounts
        self._by_row: dict[int, list[PageAmount]] = {}
        for amount in amounts:
            self._by_row.setdefault(amount.row, []).append(amount)

    def in_row(self, row: int) -> list[PageAmount]:
        return self._by_row.get(row, [])

    def with_role(self, *roles: Role) -> list[PageAmount]:
        return [amount for amount in self.all if amount.role in roles]

    def near(self, amount: PageAmount, *roles: Role | None) -> list[PageAmount]:
        """The other non-zero amounts with these roles in the nearby rows, nearest first."""
        rows = [amount.row + offset for offset in sorted(range(-_NEARBY_ROWS, _NEARBY_ROWS + 1), key=abs)]
        found = [other for row in rows for other in self.in_row(row) if other.role in roles]
        return [other for other in found if other is not amount and other.abs]

    def between(self, start: PageAmount, end: PageAmount) -> list[PageAmount]:
        """What may have been added to or taken from `start` on the way to `end`."""
        first, last = sorted((start.row, end.row))
        terms = [
            amount
            for row in range(first, last + 1)
            for amount in self.in_row(row)
            if amount.abs and amount.role in _SIGNS and amount not in (start, end)
            if amount.role or (first < row < last and amount is self.in_row(row)[-1])
        ]
        return sorted(terms, key=lambda term: term.role is None)

    def find_addition(
        self, start: PageAmount, end: PageAmount, terms: Sequence[PageAmount]
    ) -> Addition | None:
        for chosen in subsets(terms):
            if sum(term.role is None for term in chosen) > 2:
                continue  # enough amounts without a label add up to anything
            for signs in itertools.product(*(_SIGNS[term.role] for term in chosen)):
                reached = start.abs + sum(sign * term.abs for sign, term in zip(signs, chosen, strict=True))
                if is_close(reached, end.abs):
                    found = sorted(map(Term, chosen, signs), key=lambda term: term.amount.row)
                    return Addition(start, tuple(found))
        return None

    def additions_to(self, total: PageAmount) -> Iterator[Addition]:
        """Each way in which a subtotal plus taxes, charges and discounts gives this amount."""
        starts = [start for start in self.near(total, *SUM_ROLES) if start.abs != total.abs]
        starts = [start for start in starts if start.role != "due" or total.role == "due"]
        # With a single line item there may be no subtotal. That line stands over the tax.
        end = min((tax.row for tax in self.near(total, "tax") if tax.row < total.row), default=total.row)
        last_line = [amount for amount in self.near(total, None) if amount.row < end][:1]
        for start in [*starts[:6], *(self.in_row(line.row)[-1] for line in last_line if not starts)]:
            terms = self.between(start, total) if start.row <= total.row else []
            terms = [
                term
                for term in terms
                if term.role or ((start.role or term.row > end) and term.abs != start.abs)
            ]
            terms = [term for term in terms if term.role or term.abs != total.abs]
            if start.role in ("net", "nett"):
                terms += [tax for tax in self.near(start, "tax") if tax not in terms]
            if addition := self.find_addition(start, total, terms):
                yield addition
        # A table with a net amount for each rate.
        for nets in subsets([start for start in starts if start.role in ("net", "nett")][:5], max_size=3):
            merged = PageAmount(sum_of(net.abs for net in nets), nets[0].cell, role="net")
            if len(nets) > 1 and (addition := self.find_addition(merged, total, self.near(total, "tax")[:5])):
                yield addition

    def is_tendered(self, total: PageAmount) -> bool:
        """Whether the payment minus the change equals this amount."""
        below = [one for one in self.near(total, "paid", "change", None, "due") if one.row > total.row][:5]
        pairs = itertools.chain(
            itertools.product(self.near(total, "paid"), self.near(total, "change")),
            # Notes and coins are known by their round amount, where the labels are not.
            (pair for pair in itertools.combinations(below, 2) if pair[0].abs % 5 == 0 and total.abs % 5),
        )
        return any(paid.abs - change.abs == total.abs for paid, change in pairs)

    def payments_near(self, total: PageAmount) -> list[Decimal]:
        """What was paid: each payment, less the change if there is any."""
        change = next((one.abs for one in self.near(total, "change")), 0)
        return [one.abs - change for one in self.near(total, "paid")]

    def sum_of_lines(self) -> Decimal | None:
        """What the rows add up to, if none of them is a sum or a payment."""
        ends = [row[-1] for row in self._by_row.values() if row[-1].role != "aside" and row[-1].abs]
        ends = [one for one in ends if has_money([one.cell])] or ends
        if len(ends) < 2 or any(one.role not in (None, "aside", *_PARTS_OF_A_TOTAL) for one in self.all):
            return None
        if any(one.cell.is_sentence for one in ends) or lexicon("amounts").tags(ends[-1].label) & {"filler"}:
            return None
        values = [-one.abs if one.role == "discount" else one.value for one in ends]
        has_sum = any(2 * value == sum(values) for value in values) and len(set(values)) > 1
        has_sum = has_sum or any(len(self.column_to(one)) > 1 for one in ends[-4:])
        return None if has_sum else abs(sum_of(values))

    def is_row_sum(self, total: PageAmount) -> bool:
        """Whether two amounts of one row, the lesser small enough to be a tax, make this one."""
        pairs = itertools.combinations(sorted(one.abs for one in self.in_row(total.row)[-6:]), 2)
        return any(0 < 3 * tax < net and net + tax == total.abs for tax, net in pairs)

    def column_to(self, total: PageAmount) -> tuple[Term, ...]:
        """The amounts that end the rows above a sum and add up to it, whatever their labels."""
        rows = (self.in_row(row) for row in range(total.row - 1, max(total.row - _COLUMN_ROWS, 0) - 1, -1))
        ends = [row[-1] for row in rows if row and row[-1].role != "aside" and row[-1].abs]
        terms = [Term(one, -1 if one.value < 0 or one.role in ("discount", "paid") else 1) for one in ends]
        # A till may print a quantity and its price on a row of their own, further left.
        aligned = [term for term in terms if term.amount.cell.overlap(total.cell) > 0]
        for column, skipped in itertools.product((terms, aligned), ((*SUM_ROLES, "tax"), SUM_ROLES, ())):
            kept = [term for term in column if term.amount.role not in skipped]
            for count, reached in enumerate(itertools.accumulate(term.value for term in kept), 1):
                if total.abs and abs(reached) == total.abs:
                    # A credit's total may have another sign than its lines, and a balance may not.
                    is_balance = any(term.amount.role in ("paid", "previous") for term in kept[:count])
                    return tuple(kept[:count]) if reached == total.value or not is_balance else ()
        return ()

    def unexplained_net(self, total: PageAmount) -> PageAmount | None:
        """A subtotal printed above the total, if no subtotal adds up to that total."""
        if any(self.additions_to(total)):
            return None
        around = self.near(total, "net", "nett")
        nets = [net for net in around if 0 < total.row - net.row <= 8 and net.cell.page == total.cell.page]
        for net in (net for net in around if is_close(net.abs, total.abs)):
            # Equal subtotal and total mean that tax is included, unless its rate shows it is on top.
            forgotten = (
                tax.role == "tax" and tax.rate and tax.abs > 1 and is_close(net.abs * tax.rate / 100, tax.abs)
                for tax in self.between(net, total)
            )
            return net if net in nets and any(forgotten) else None
        return next((net for net in nets if not net.in_column), None)

    def misread_total(self, total: PageAmount) -> Decimal | None:
        """A net amount with its tax at a printed rate, if that differs from the total in one digit."""
        rates = {amount.rate for amount in self.all if amount.rate}
        for net, tax in itertools.product(self.near(total, "net", "nett"), self.near(total, "tax")):
            computed = net.abs + tax.abs
            wrong_digits = sum(a != b for a, b in itertools.zip_longest(str(computed), str(total.abs)))
            is_rated = any(is_close(net.abs * rate / 100, tax.abs) for rate in rates)
            if is_rated and wrong_digits == 1 and not is_close(computed, total.abs, cents=5):
                return computed
        return None

    def misrounded_total(self, total: PageAmount) -> Decimal | None:
        """Net plus tax plus rounding, if that is a multiple of 0.05 and the total is just off it."""
        step = 5 * CENT
        for net, tax, rounding in itertools.product(
            self.near(total, "net")[:3], self.near(total, "tax")[:3], self.near(total, "rounding")[:1]
        ):
            computed = net.abs + tax.abs + rounding.value
            is_near = rounding.row < total.row and is_close(computed, total.abs, cents=4)
            if is_near and total.abs % step and not computed % step:
                return computed
        return None

    def is_subtotal(self, amount: PageAmount) -> bool:
        """Whether a later total is this amount plus tax, rounding, a tip or other totals."""
        for later in self.near(amount, *TOTAL_ROLES):
            if later.abs == amount.abs or later.row < amount.row:
                continue
            if self.is_sum_of_totals(later, amount):
                return True
            if later.in_column:
                continue
            terms = [one for one in self.between(amount, later) if one.role in _PARTS_OF_A_TOTAL]
            rounded = abs(later.abs - amount.abs) <= 4 * CENT and later.abs % (5 * CENT) == 0
            if rounded or self.find_addition(amount, later, terms):
                return True
        return False

    def is_sum_of_totals(self, total: PageAmount, part: PageAmount) -> bool:
        """Whether `total` is the sum of the totals of sections or tax rates, including `part`."""
        others = [a for a in self.near(total, "grand", "total") if a.row < total.row and a is not part]
        is_part = part.role in ("grand", "total") and part.row < total.row
        return is_part and any(
            part.abs + sum(a.abs for a in rest) == total.abs for rest in subsets(others, 2)
        )

    def balance_terms(self, amount: PageAmount, total: PageAmount) -> tuple[PageAmount, ...]:
        """The payments and earlier balances that lead from the total to an amount, if any do."""
        adjustments = {a.abs: a for a in self.with_role("paid", "withheld", "previous", "rounding") if a.abs}
        for chosen in subsets([one for one in adjustments.values() if one is not amount], max_size=3):
            for signs in itertools.product(*((-1,) if one.role == "paid" else (1, -1) for one in chosen)):
                if is_close(total.abs + sum_of(term.value for term in map(Term, chosen, signs)), amount.abs):
                    return chosen
        return ()
