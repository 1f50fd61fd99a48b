"""Finding the total. Labels give the candidates, and arithmetic ranks them."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

from queueloop.builtin.invoices.amount_roles import SUM_ROLES, TOTAL_ROLES, PageAmount, Role
from queueloop.builtin.invoices.arithmetic import AmountIndex
from queueloop.builtin.invoices.guess import Guess, ValueCandidate
from queueloop.builtin.invoices.layout import Layout
from queueloop.builtin.invoices.lexicon import lexicon
from queueloop.builtin.invoices.line_items import LineItemTable
from queueloop.builtin.invoices.taxes import TaxBreakdown, find_tax_breakdown

_LABEL_WEIGHTS: dict[Role | None, float] = {
    "grand": 4,
    "total": 3,
    "due": 3,
    "nett": 2,
    "paid": 1,
    "net": 0.5,
}
_MAX_CANDIDATES = 12


@dataclass(frozen=True)
class TotalCandidate:
    """An amount that may be the total, with the evidence for and against it."""

    amount: PageAmount
    score: float
    proven: bool  # by a sum of other amounts
    tendered: bool
    repeated: bool
    interim: bool  # a net amount, one before rounding, or a balance
    breakdown: TaxBreakdown | None
    unexplained_net: PageAmount | None
    misread: Decimal | None  # what net and tax make, if that is one digit away


def score_totals(layout: Layout, amounts: AmountIndex, table: LineItemTable) -> list[TotalCandidate]:
    """Best first."""
    places: dict[Decimal, list[PageAmount]] = {}
    largest = sorted((a for a in amounts.all if a.role is None), key=lambda a: -a.abs)[:2]
    # Reversed, so that of two equal labels the later wins: the final total is printed last.
    labelled = reversed(amounts.with_role(*filter(None, _LABEL_WEIGHTS)))
    for amount in sorted([*labelled, *largest], key=_label_weight, reverse=True):
        places.setdefault(amount.abs, []).append(amount)
    nominated = list(places.values())[:_MAX_CANDIDATES]
    counts = Counter(amount.abs for amount in amounts.all)
    totals = [_score(layout, amounts, table, same[:5], counts[same[0].abs]) for same in nominated]
    return sorted(totals, key=lambda total: -total.score)


def _label_weight(amount: PageAmount) -> float:
    unknown = len([word for word in lexicon("amounts").unknown_words(amount.label) if len(word) > 3])
    weight = _LABEL_WEIGHTS.get(amount.role, 0) * (0.7 if amount.in_column or amount.cell.is_sentence else 1)
    return weight * (1 - 0.15 * min(unknown, 4)) if amount.abs else min(weight, 0.6)


def _score(
    layout: Layout, amounts: AmountIndex, table: LineItemTable, occurrences: list[PageAmount], count: int
) -> TotalCandidate:
    best = occurrences[0]
    labelled = [amount for amount in occurrences if amount.role in TOTAL_ROLES] or [best]
    breakdown = next(filter(None, (find_tax_breakdown(layout, amounts, amount) for amount in labelled)), None)
    summed = any(
        any(amounts.additions_to(amount))
        or any(amounts.is_sum_of_totals(amount, part) for part in amounts.near(amount, *TOTAL_ROLES)[:4])
        for amount in labelled
    )
    tendered = any(map(amounts.is_tendered, labelled))
    listed = table.matched_sum is not None and abs(table.sum) == best.abs
    paid = best.role != "paid" and any(amount.role == "paid" for amount in occurrences)
    balance = all(amount.role in ("due", "paid") for amount in occurrences) and any(
        amounts.is_balance(best, total)
        for total in amounts.with_role("grand", "total")[-6:]
        if total.abs != best.abs
    )
    interim = balance or amounts.is_subtotal(max(labelled, key=lambda a: (not a.in_column, a.row)))
    evidence = [
        (3, summed or breakdown is not None),
        (3, tendered),
        (1.5, paid),
        (1.5, listed),
        (1, len({amount.row for amount in labelled}) > 1),
        (-6, interim),
    ]
    unexplained = None if summed else next(filter(None, map(amounts.unexplained_net, labelled)), None)
    misread = amounts.misrounded_total(best) or (None if summed or listed else amounts.misread_total(best))
    return TotalCandidate(
        best,
        score=_label_weight(best) + sum(weight for weight, holds in evidence if holds),
        proven=summed or tendered or listed or paid or breakdown is not None,
        tendered=tendered,
        repeated=count > 1,
        interim=interim,
        breakdown=breakdown,
        unexplained_net=unexplained,
        misread=misread if best.cell.ocr and not tendered else None,
    )


def guess_total(layout: Layout, amounts: AmountIndex, totals: list[TotalCandidate]) -> Guess[Decimal]:
    candidates = [ValueCandidate(total.amount.abs, total.score, total.amount.cell) for total in totals]
    if not totals:
        return Guess()
    best, *others = totals
    if best.misread:
        candidates.insert(1, ValueCandidate(best.misread, best.score, best.amount.cell))
    stands_in = _stands_for_total(layout, amounts, best)
    is_final = (best.amount.role in (*TOTAL_ROLES, "paid") or best.tendered or stands_in) and not best.interim
    # In a cut-off document, the last total may be that of one page or section.
    is_whole = not layout.cut_off or (best.breakdown is not None and best.amount.role != "nett")
    is_doubted = best.misread is not None or _is_contradicted(amounts, best, others)
    is_sure = is_final and is_whole and not is_doubted and (stands_in or _is_clear_winner(best, others))
    return Guess(tuple(candidates), is_sure)


def _stands_for_total(layout: Layout, amounts: AmountIndex, best: TotalCandidate) -> bool:
    """With no total printed: a net amount that is said to bear no tax, or a payment for all the items."""
    amount = best.amount
    others = [other for other in amounts.all if other.abs and other.abs != amount.abs]
    if amount.cell.ocr or any(one.role not in (None, "aside") or one.abs > amount.abs for one in others):
        return False
    if amount.role == "paid":
        return best.proven or not others
    return amount.role == "net" and any("untaxed" in lexicon("amounts").tags(c.text) for c in layout.cells)


def _is_clear_winner(best: TotalCandidate, others: list[TotalCandidate]) -> bool:
    # A rival is an amount that is also called a total, and that nothing shows to be part of this one.
    rivals = [one for one in others if one.amount.role in TOTAL_ROLES and not one.interim and one.amount.abs]
    if not best.proven:
        return best.score >= 2 and not rivals and (best.repeated or not best.amount.cell.ocr)
    # An unconfirmed amount in a sentence does not compete with a proven total.
    rivals = [rival for rival in rivals if rival.proven or not rival.amount.cell.is_sentence]
    for rival in (rival for rival in rivals if not _is_partial_sum(rival.amount, best.amount)):
        is_larger = rival.amount.abs > best.amount.abs and not rival.amount.in_column
        if best.score - rival.score < (4 if is_larger else 2):
            return False
    return best.score >= 4


def _is_contradicted(amounts: AmountIndex, best: TotalCandidate, others: list[TotalCandidate]) -> bool:
    """Whether the amounts point to another total, as they do when its label was lost or is unknown."""
    total = best.amount
    if best.tendered:
        return False
    if any(other.tendered and other.amount.abs for other in others):
        return True
    around = amounts.near(total, *SUM_ROLES, "tax", "charge", None)
    sizes = {amount.abs for amount in around}
    after = [amount for amount in around if 0 < amount.row - total.row <= 5]
    if any(amount.role is None and amount.abs - total.abs in sizes - {amount.abs} for amount in after):
        return True
    if total.role == "nett" and best.breakdown is None and any(amount.role == "tax" for amount in after[:1]):
        return True
    is_under_net = any(net.abs > total.abs for net in amounts.near(total, "net") if not net.in_column)
    # One label may serve two columns, such as the amount billed and the same in another currency.
    is_shared = any(one.role is None and one.abs > total.abs for one in amounts.in_row(total.row))
    return (is_under_net or is_shared) and not best.proven


def _is_partial_sum(amount: PageAmount, total: PageAmount) -> bool:
    """Whether a smaller amount reads as one line or one tax rate's share of a total."""
    return amount.abs < total.abs and (amount.role == "nett" or (amount.in_column and not total.in_column))


def amount_due(amounts: AmountIndex, total: Decimal) -> Decimal | None:
    """What is left to pay, where the document says so or shows the whole total as paid."""
    dues = [amount for amount in amounts.with_role("due") if not amount.in_column] or amounts.with_role("due")
    paid = [amount for amount in amounts.with_role("paid") if amount.abs >= total and amount.abs]
    if paid and (not dues or (dues[-1].abs == total and paid[-1].row > dues[-1].row)):
        settled = any(amount.abs == total for amount in paid) or amounts.with_role("change")
        return total * 0 if settled else None
    return dues[-1].value if dues else None
