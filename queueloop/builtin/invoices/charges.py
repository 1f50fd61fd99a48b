"""From a printed sum to what the document charges: with a tip, and without earlier balances or payments."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from queueloop.builtin.invoices.amount_roles import SUM_ROLES, TOTAL_ROLES, PageAmount, unknown_words
from queueloop.builtin.invoices.arithmetic import Addition, AmountIndex, Term, is_close, subsets, sum_of
from queueloop.builtin.invoices.lexicon import lexicon

_TIP_ROWS = 6  # under the total
_SMALL_SHARE = Decimal("0.15")  # of the total
_ROUNDING = Decimal("0.05")


@dataclass(frozen=True)
class Charges:
    total: Decimal
    carried: tuple[PageAmount, ...] = ()  # balances and payments that the printed sum holds, and `total` not
    added: tuple[PageAmount, ...] = ()  # a tip or a fee that is printed after the sum
    is_paid: bool = False  # a payment bears out what was added
    unclear: tuple[Term, ...] = ()  # amounts with no role, each with what `total` gains if read otherwise

    @property
    def is_adjusted(self) -> bool:
        return bool(self.carried or self.added)


def find_charges(amounts: AmountIndex, places: Sequence[PageAmount], *, is_till: bool) -> Charges:
    """`places` are those of one printed sum."""
    if balance := _as_balance(amounts, places):
        return balance
    printed = places[0].abs
    additions = [addition for place in places for addition in amounts.additions_to(place)]
    addition = min(additions, key=lambda one: len(list(_unclear(one))), default=None)
    unclear = list(_unclear(addition)) if addition else []
    if is_till and any(printed in amounts.payments_near(place) for place in places):
        unclear = []  # what was paid at a till was charged, whatever it was for
    listed = _listed_balances(amounts, [addition.start] if addition else places)
    unclear += [term for term in listed if unknown_words(term.amount) > 1 + _is_arrears(term.amount)]
    listed = [term for term in listed if term not in unclear or _is_arrears(term.amount)]
    carried = [term for term in (addition.terms if addition else ()) if _is_carried(term, addition)] + listed
    # After the tax, a levy or a fee is small. A large amount is more likely to be a balance or a payment.
    taxed = max((tax.row for tax in addition.taxes), default=None) if addition else None
    after = (
        term for term in unclear if term not in carried and taxed is not None and term.amount.row > taxed
    )
    carried += [term for term in after if term.amount.abs > _SMALL_SHARE * printed]
    start = places[0].value if listed and not addition else printed  # an overpaid account is negative
    if carried and (total := start - sum_of(term.value for term in carried)) > 0:
        other = (term if term in carried else Term(term.amount, -term.sign) for term in unclear)
        return Charges(total, tuple(term.amount for term in carried), unclear=tuple(other))
    charges = Charges(printed, unclear=tuple(Term(term.amount, -term.sign) for term in unclear))
    held = {term.amount for one in additions for term in one.terms}
    return _with_tip(amounts, places, held, charges) if places[0].role in SUM_ROLES else charges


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
    is_balance = "due" in tags or (unknown_words(amount) == 0 and bool(tags & {"total", "filler"}))
    return _is_arrears(amount) or is_balance


def _is_arrears(amount: PageAmount) -> bool:
    return "arrears" in lexicon("amounts").tags(amount.label)


def _listed_balances(amounts: AmountIndex, sums: Sequence[PageAmount]) -> list[Term]:
    """Balances and payments that stand among the lines which make a sum."""
    column = next(filter(None, map(amounts.column_to, sums)), ())
    found = [
        term for term in column if _is_carried(term) or (not term.amount.role and _is_arrears(term.amount))
    ]
    has_balance = any(term.amount.role != "paid" for term in found)
    return found if has_balance or all(one.role == "due" for one in sums) else []


def _as_balance(amounts: AmountIndex, places: Sequence[PageAmount]) -> Charges | None:
    """An amount due that is a total printed elsewhere, less payments, plus any earlier balance."""
    if any(one.role not in ("due", "paid") for one in places):
        return None
    for total in reversed(amounts.with_role("grand", "total")[-6:]):
        if total.abs and total.abs != places[0].abs and (terms := amounts.balance_terms(places[0], total)):
            is_rounded = all(term.role == "rounding" for term in terms)
            return None if is_rounded else Charges(total.abs, terms)
    return None


def _unclear(addition: Addition) -> Iterator[Term]:
    """The terms whose part neither a label nor the arithmetic shows."""
    if addition.start.role == "net" and unknown_words(addition.start) > 1:
        return  # a line such as "Base rent for May", and so the amounts after it are lines too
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
    amounts: AmountIndex, places: Sequence[PageAmount], held: set[PageAmount], plain: Charges
) -> Charges:
    """`held` are the amounts that the printed sum already holds."""
    first, *_, last = sorted([*places, *places], key=lambda one: one.row)
    near = amounts.near(first, "tip", "charge", None, "total", "grand", "due")
    below = [
        one for one in near if 0 < one.row - first.row <= _TIP_ROWS and one not in held and one.value > 0
    ]
    payments = amounts.payments_near(first)
    extras = [one for one in below if one.role in ("tip", "charge")]
    for chosen in subsets(extras, max_size=2):
        total = first.abs + sum_of(one.abs for one in chosen)
        if total in payments or any(one.abs == total and one.row > chosen[0].row for one in near):
            return replace(plain, total=total, added=chosen, is_paid=total in payments)
    if first.role not in TOTAL_ROLES:
        return plain
    # A tip may have been charged, and so may any amount that the payment holds.
    is_settled = any(one.abs == first.abs and one.row > first.row for one in amounts.near(first, "paid"))
    is_itemised = first.abs in itertools.accumulate(one.value for one in amounts.all if one.row > first.row)
    paid_rows = [one.row for one in amounts.near(first, "paid") if one.abs == first.abs]
    tips = (
        one
        for one in extras
        if one.role == "tip" and one.row > max([last.row, *paid_rows]) and not is_itemised
    )
    unknown = (one for one in below if one.role is None and first.abs + one.abs in payments)
    if more := next(tips, None) or next((one for one in unknown if not is_settled), None):
        doubt = (*plain.unclear, Term(more, -1))
        return replace(plain, total=first.abs + more.abs, added=(more,), unclear=doubt)
    return plain
