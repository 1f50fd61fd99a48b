"""Finding the total. Each printed sum is a candidate, with the witnesses that bear it out."""

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from queueloop.builtin.invoices.amount_roles import SUM_ROLES, TOTAL_ROLES, PageAmount, Role, unknown_words
from queueloop.builtin.invoices.amounts import find_rates
from queueloop.builtin.invoices.arithmetic import AmountIndex, is_close
from queueloop.builtin.invoices.charges import Charges, find_charges
from queueloop.builtin.invoices.guess import Guess, Mention
from queueloop.builtin.invoices.layout import Layout
from queueloop.builtin.invoices.lexicon import lexicon
from queueloop.builtin.invoices.line_items import LineItemTable
from queueloop.builtin.invoices.ranking import DOUBTED, bucket, features, rank_mentions
from queueloop.builtin.invoices.taxes import find_tax_breakdown

# In the order in which they are nominated, where a document has too many.
_NOMINATED: tuple[Role, ...] = ("grand", "total", "due", "nett", "paid", "net")
_MAX_LABELLED = 12
_MAX_OCCURRENCES = 5
_SUMS = frozenset({"summed", "taxed", "listed", "column", "row_sum"})
_WITNESSED = _SUMS | {"says_amount"}
_PAYMENTS = frozenset({"tendered", "paid"})


@dataclass(frozen=True)
class TotalCandidate:
    """An amount that may be the total, with the evidence for and against it."""

    amount: PageAmount
    charges: Charges  # what the document charges, if this is its last sum
    features: frozenset[str]
    unexplained_net: PageAmount | None = None

    @property
    def value(self) -> Decimal:
        return self.charges.total

    @property
    def is_summed(self) -> bool:
        return bool(self.features & _SUMS)

    @property
    def is_paid(self) -> bool:
        return bool(self.features & _PAYMENTS)


def find_totals(layout: Layout, amounts: AmountIndex, table: LineItemTable) -> list[TotalCandidate]:
    found = [_candidate(layout, amounts, table, same) for same in _nominated(amounts)]
    if any(one.amount.role in TOTAL_ROLES and not one.amount.cell.is_sentence for one in found):
        # Anyone can write a total in a sentence, so one needs a witness to compete with a total's own row.
        found = [one for one in found if not one.amount.cell.is_sentence or one.is_summed or one.is_paid]
    if (added := amounts.sum_of_lines()) is not None and not any(one.features & _WITNESSED for one in found):
        # No total is printed, or its label is unknown and the lines miss it.
        largest = max(amounts.all, key=lambda one: one.abs)
        lines = TotalCandidate(amounts.all[-1], Charges(added), features(DOUBTED, "label total", "column"))
        return [lines, TotalCandidate(largest, Charges(largest.abs), features(DOUBTED))]
    found = [*found, *_computed(amounts, found)]
    return [replace(one, features=one.features | _among(one, found)) for one in found]


def guess_total(layout: Layout, totals: list[TotalCandidate]) -> Guess[Decimal]:
    mentions = (Mention(one.value, one.amount.cell, one.features) for one in totals)
    return rank_mentions("total", layout, mentions, features(scan=layout.is_scan))


def _nominated(amounts: AmountIndex) -> list[list[PageAmount]]:
    """The places of each candidate amount, with its best label first."""
    places: dict[Decimal, list[PageAmount]] = {}
    # Of two equal labels the later wins: the final total is printed last.
    for amount in sorted(amounts.all, key=lambda one: (_label_rank(one), -one.row)):
        if amount.role != "aside":
            places.setdefault(amount.abs, []).append(amount)
    labelled = [same for same in places.values() if same[0].role in _NOMINATED][:_MAX_LABELLED]
    others = [same for same in places.values() if same[0].role not in _NOMINATED and same[0].abs]
    plain = [same for same in others if same[0].role in (None, "charge", "tax", "previous")]
    largest = sorted(plain, key=lambda same: -same[0].abs)[:3]
    last = sorted(plain, key=lambda same: -max(one.row for one in same))[:2]
    repeated = sorted((same for same in plain if len(same) > 1), key=len, reverse=True)[:2]
    return list({same[0]: same for same in (*labelled, *largest, *last, *repeated)}.values())


def _label_rank(amount: PageAmount) -> tuple[bool, bool, bool, int]:
    role = _NOMINATED.index(amount.role) if amount.role in _NOMINATED else len(_NOMINATED)
    is_weak = amount.in_column or amount.cell.is_sentence or unknown_words(amount) > 1
    return amount.role not in _NOMINATED, amount.role not in TOTAL_ROLES, is_weak, role


def _candidate(
    layout: Layout, amounts: AmountIndex, table: LineItemTable, same: list[PageAmount]
) -> TotalCandidate:
    best = same[0]
    labelled = [one for one in same[:_MAX_OCCURRENCES] if one.role in TOTAL_ROLES] or [best]
    charges = find_charges(amounts, labelled, is_till=layout.is_till)
    summed = any(
        any(amounts.additions_to(one))
        or _follows_by_rate(layout, amounts, one)
        or any(amounts.is_sum_of_totals(one, part) for part in amounts.near(one, *TOTAL_ROLES)[:4])
        for one in labelled
    )
    unexplained = None if summed else next(filter(None, map(amounts.unexplained_net, labelled)), None)
    witnesses = features(
        summed=summed,
        taxed=any(find_tax_breakdown(layout, amounts, one) for one in labelled),
        listed=table.matched_sum is not None and abs(table.sum) == best.abs,
        column=any(len(amounts.column_to(one)) > 1 for one in same[:_MAX_OCCURRENCES]),
        row_sum=any(map(amounts.is_row_sum, same[:_MAX_OCCURRENCES])),
        tendered=any(map(amounts.is_tendered, labelled)),
        paid=(best.role != "paid" and any(one.role == "paid" for one in same)) or charges.is_paid,
    )
    last = max(labelled, key=lambda one: (not one.in_column, one.row))
    against = features(
        subtotal=not charges.is_adjusted and amounts.is_subtotal(last),
        added_to=not charges.is_adjusted and _is_added_to(amounts, last),
        unexplained=unexplained,
        change_given=best.role == "paid" and any(amounts.near(best, "change")),
        under_net=any(net.abs > best.abs for net in amounts.near(best, "net") if not net.in_column),
        under_tax=any(tax.abs > best.abs for tax in amounts.near(best, "tax")),
        shared_label=any(one.role is None and one.abs > best.abs for one in amounts.in_row(best.row)),
    )
    found = witnesses | against | _label_features(layout, amounts, same)
    found |= features(bucket("witnesses", len(witnesses), 1, 2), adjusted=charges.is_adjusted)
    return TotalCandidate(best, charges, found, unexplained)


def _label_features(layout: Layout, amounts: AmountIndex, same: list[PageAmount]) -> frozenset[str]:
    best, roles = same[0], Counter(one.role for one in same)
    rivals = (one.abs for one in amounts.all if one.role not in ("aside", "paid", "change", "previous"))
    is_untaxed = best.role == "net" and any(
        "untaxed" in lexicon("amounts").tags(c.text) for c in layout.cells
    )
    return features(
        f"label {'total' if is_untaxed and not amounts.with_role(*TOTAL_ROLES) else best.role}",
        *(f"also {role}" for role in roles.keys() - {best.role, None}),
        bucket("rows", len({one.row for one in same}), 2, 3),
        bucket("unknown words", unknown_words(best) if best.role else 0, 1, 2),
        bucket("larger amounts", len({one for one in rivals if one > best.abs}), 1, 2, 4),
        labelled_twice=sum(roles[role] for role in TOTAL_ROLES) > 1,
        says_amount=best.role is None
        and "filler" in lexicon("amounts").tags(best.label)
        and not unknown_words(best),
        in_column=best.in_column,
        sentence=best.cell.is_sentence,
        zero=not best.abs and (best.role not in ("total", "grand") or best.in_column),
        large=best.cell.height > 1.2 * layout.median_height,
        currency=any(one.currency_sign for one in same),
        no_cents=best.abs.as_tuple().exponent == 0 and not best.currency_sign,
        ends_row=best is amounts.in_row(best.row)[-1],
        last_amount=amounts.all[-1] in same,
        only_amount=all(one.abs == best.abs or not (one.abs or one.role == "total") for one in amounts.all),
        blurred=max(one.cell.confidence for one in same) < 0.9,
        first_page=any(one.cell.page == amounts.all[0].cell.page for one in same),
    )


def _follows_by_rate(layout: Layout, amounts: AmountIndex, total: PageAmount) -> bool:
    """Whether a tax or a discount that is printed only as a percentage leads here from the subtotal."""
    for net in (one for one in amounts.near(total, "net", "nett")[:3] if 0 < total.row - one.row <= 5):
        bare = (
            row for row in range(net.row + 1, total.row + 1) if row == total.row or not amounts.in_row(row)
        )
        rates = [rate for row in bare for rate in find_rates(layout.row_text(row)) if rate]
        if any(
            is_close(net.abs * (100 + sign * rate) / 100, total.abs) for rate in rates for sign in (1, -1)
        ):
            return True
    return False


def _is_added_to(amounts: AmountIndex, total: PageAmount) -> bool:
    """Whether two amounts close below are something more, and the sum with it, whatever their labels."""
    below = (one for one in amounts.near(total, *SUM_ROLES, "tax", "charge", "tip", None))
    after = sorted((one for one in below if 0 < one.row - total.row <= 5), key=lambda one: one.row)[:8]
    return any(is_close(total.abs + more.abs, later.abs) for more, later in itertools.combinations(after, 2))


def _computed(amounts: AmountIndex, printed: list[TotalCandidate]) -> Iterator[TotalCandidate]:
    """What the arithmetic makes of a scanned total that is one digit off."""
    for one in printed:
        if (
            one.amount.cell.ocr
            and one.amount.role in (*TOTAL_ROLES, "paid")
            and "tendered" not in one.features
        ):
            misread = None if one.features & {"summed", "listed"} else amounts.misread_total(one.amount)
            if (value := amounts.misrounded_total(one.amount) or misread) is not None:
                yield TotalCandidate(one.amount, Charges(value), features("computed", DOUBTED))


def _among(one: TotalCandidate, found: list[TotalCandidate]) -> frozenset[str]:
    others = [other for other in found if other.value != one.value]
    finals = [
        other for other in others if other.amount.role in TOTAL_ROLES and (other.value or other.is_summed)
    ]
    finals = [other for other in finals if "subtotal" not in other.features and not other.amount.in_column]
    is_one_digit_off = any("computed" in other.features and other.amount is one.amount for other in others)
    return features(
        *(("one_digit_off", DOUBTED) if is_one_digit_off else ()),
        only_total=one.amount.role in TOTAL_ROLES and not finals,
        plain_total=one.amount.role in TOTAL_ROLES and not finals and not one.amount.cell.ocr,
        no_total=one.amount.role not in TOTAL_ROLES and not finals,
        other_tendered="tendered" not in one.features
        and any("tendered" in other.features and other.value for other in others),
        later_total=any(other.amount.row > one.amount.row for other in finals),
        larger_total=any(other.value > one.value for other in finals),
    )


def amount_due(amounts: AmountIndex, total: Decimal, evidence: TotalCandidate | None) -> Decimal | None:
    """What is left to pay, where the document says so or shows the whole total as paid."""
    dues = [amount for amount in amounts.with_role("due") if not amount.in_column] or amounts.with_role("due")
    paid = [amount for amount in amounts.with_role("paid") if amount.abs >= total and amount.abs]
    if paid and (not dues or (dues[-1].abs <= total and dues[-1].abs and paid[-1].row > dues[-1].row)):
        settled = any(amount.abs == total for amount in paid) or amounts.with_role("change")
        return total * 0 if settled else None
    if not dues and evidence and evidence.charges.carried:
        return evidence.amount.value
    return dues[-1].value if dues else None
