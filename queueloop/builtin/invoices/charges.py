"""From a printed sum to what the document charges: with a tip, and without earlier balances or payments."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from queueloop.builtin.invoices.amount_roles import PageAmount, unknown_words
from queueloop.builtin.invoices.arithmetic import Addition, AmountIndex, Term, is_close, subsets, sum_of
from queueloop.builtin.invoices.lexicon import lexicon

_TIP_ROWS = 6  # under the total
_ROUNDING = Decimal("0.05")


@dataclass(frozen=True)
class Charges:
    total: Decimal
    carried: tuple[PageAmount, ...] = ()  # balances and payments that the printed sum holds, and `total` not
    added: tuple[PageAmount, ...] = ()  # a tip or a fee that is printed after the sum
    is_paid: bool = False  # a payment bears out what was added
    unclear: tuple[Term, ...] = ()  # amounts with no role, each with what `total` gains without it

    @property
    def is_adjusted(self) -> bool:
        return bool(self.carried or self.added)


def find_charges(amounts: AmountIndex, places: Sequence[PageAmount]) -> Charges:
    """`places` are those of one printed sum."""
    printed = places[0].abs
    additions = [addition for place in places for addition in amounts.additions_to(place)]
    addition = min(additions, key=lambda one: len(list(_unclear(one))), default=None)
    listed = _listed_balances(amounts, [addition.start] if addition else places)
    carried = [
        *(term for term in (addition.terms if addition else ()) if _is_carried(term, addition)),
        *listed,
    ]
    unclear = tuple(Term(term.amount, -term.sign) for term in _unclear(addition)) if addition else ()
    if carried and (total := printed - sum_of(term.value for term in carried)) > 0:
        return Charges(total, tuple(term.amount for term in carried), unclear=unclear)
    if not addition and (balance := _as_balance(amounts, places)):
        return balance
    held = {term.amount for one in additions for term in one.terms}
    return _with_tip(amounts, max(places, key=lambda one: -one.row), held, unclear)


def _is_carried(term: Term, addition: Addition | None = None) -> bool:
    amount = term.amount
    if amount.role == "previous":
        return is_earlier_balance(amount)
    # Before the tax a credit lowers the price, and so may a voucher anywhere.
    is_taxed = addition is not None and any(tax.row > amount.row for tax in addition.taxes)
    is_payment = amount.role == "paid" and "voucher" not in lexicon("amounts").tags(amount.label)
    return is_payment and term.sign < 0 and not is_taxed


def is_earlier_balance(amount: PageAmount) -> bool:
    """True of "Previous balance" and "Arrears", and not of "Changes to previous drawings"."""
    tags = lexicon("amounts").tags(amount.label)
    return "arrears" in tags or (unknown_words(amount) == 0 and bool(tags & {"due", "total", "filler"}))


def _listed_balances(amounts: AmountIndex, sums: Sequence[PageAmount]) -> list[Term]:
    """Balances and payments that stand among the lines which make a sum."""
    column = next(filter(None, map(amounts.column_to, sums)), ())
    found = [term for term in column if _is_carried(term) and unknown_words(term.amount) <= 1]
    has_balance = any(term.amount.role == "previous" for term in found)
    return found if has_balance or all(one.role == "due" for one in sums) else []


def _as_balance(amounts: AmountIndex, places: Sequence[PageAmount]) -> Charges | None:
    """An amount due that is a total printed elsewhere, less payments, plus any earlier balance."""
    if any(one.role not in ("due", "paid") for one in places):
        return None
    for total in reversed(amounts.with_role("grand", "total")[-6:]):
        if total.abs and total.abs != places[0].abs and (terms := amounts.balance_terms(places[0], total)):
            return Charges(total.abs, terms)
    return None


def _unclear(addition: Addition) -> Iterator[Term]:
    """The terms whose part neither a label nor the arithmetic shows."""
    for term in addition.terms:
        amount = term.amount
        has_role = amount.role is not None and not (amount.role == "paid" and term.sign > 0)
        if has_role and (amount.role != "previous" or is_earlier_balance(amount)):
            continue
        is_rated = amount.rate is not None and any(
            is_close(base * amount.rate / 100, amount.abs, cents=2) for base in addition.running_sums
        )
        is_taxed = any(
            tax.row > amount.row and _is_levied_on(tax, amount, addition) for tax in addition.taxes
        )
        if not (is_rated or is_taxed or amount.abs <= _ROUNDING):
            yield term


def _is_levied_on(tax: PageAmount, amount: PageAmount, addition: Addition) -> bool:
    """An amount that bears tax is a charge of this bill. Without a rate, its place before the tax must do."""
    base = addition.start.abs + sum_of(t.value for t in addition.terms if t.amount.row <= amount.row)
    bases = (base, *(later for later in addition.running_sums if later != addition.start.abs))
    return tax.rate is None or any(is_close(one * tax.rate / 100, tax.abs, cents=2) for one in bases)


def _with_tip(
    amounts: AmountIndex, total: PageAmount, held: set[PageAmount], unclear: tuple[Term, ...]
) -> Charges:
    below = [
        one for one in amounts.near(total, "tip", "charge", None) if 0 < one.row - total.row <= _TIP_ROWS
    ]
    extras = [one for one in below if one.role and one not in held and one.value > 0]
    payments = amounts.payments_near(total)
    sums = [
        *payments,
        *(one.abs for one in amounts.near(total, "total", "grand", "due") if one.row > total.row),
    ]
    for chosen in subsets(extras, max_size=2):
        if (with_tip := total.abs + sum_of(one.abs for one in chosen)) in sums:
            return Charges(with_tip, added=chosen, is_paid=with_tip in payments, unclear=unclear)
    tip = next((one for one in extras if one.role == "tip"), None)
    if tip and not any(tip.row < one.row for one in amounts.near(total, "paid") if one.abs == total.abs):
        return Charges(total.abs + tip.abs, added=(tip,), unclear=(*unclear, Term(tip, -1)))
    # An amount with an unknown label may be a tip too, if the payment holds it.
    unknown = (one for one in below if one.role is None and total.abs + one.abs in payments)
    more = () if total.abs in payments else tuple(Term(one, 1) for one in unknown)[:1]
    return Charges(total.abs, unclear=(*unclear, *more))
