"""Which amount is the total: labels nominate, and arithmetic decides."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

from queueloop.builtin.invoices.arithmetic import Ledger
from queueloop.builtin.invoices.figures import SUMS, TOTALS, Figure, Role
from queueloop.builtin.invoices.guess import Candidate, Guess
from queueloop.builtin.invoices.lines import Table
from queueloop.builtin.invoices.sheet import Sheet
from queueloop.builtin.invoices.taxes import Breakdown, break_down
from queueloop.builtin.invoices.wording import lexicon

_LABEL_WEIGHTS: dict[Role | None, float] = {
    "grand": 4,
    "total": 3,
    "due": 3,
    "nett": 2,
    "paid": 1,
    "net": 0.5,
}
_MOST_CANDIDATES = 12


@dataclass(frozen=True)
class Total:
    """An amount that may be the total, with the evidence for and against it."""

    figure: Figure
    score: float
    proven: bool  # by a sum of other amounts
    tendered: bool
    repeated: bool
    interim: bool  # a net amount, one before rounding, or a balance
    breakdown: Breakdown | None
    unexplained_net: Figure | None
    misread: Decimal | None  # what net and tax make, if that is one digit away


def weigh_totals(sheet: Sheet, ledger: Ledger, table: Table) -> list[Total]:
    """Best first."""
    places: dict[Decimal, list[Figure]] = {}
    largest = sorted((f for f in ledger.figures if f.role is None), key=lambda f: -f.size)[:2]
    # Of equal labels the later one is nearer the end of the sum.
    for figure in sorted(
        [*reversed(ledger.having(*filter(None, _LABEL_WEIGHTS))), *largest], key=_weight, reverse=True
    ):
        places.setdefault(figure.size, []).append(figure)
    nominated = list(places.values())[:_MOST_CANDIDATES]
    counts = Counter(figure.size for figure in ledger.figures)
    totals = [_weigh(sheet, ledger, table, figures[:5], counts[figures[0].size]) for figures in nominated]
    return sorted(totals, key=lambda total: -total.score)


def _weight(figure: Figure) -> float:
    strange = len([word for word in lexicon("amounts").unknown_words(figure.label) if len(word) > 3])
    weight = _LABEL_WEIGHTS.get(figure.role, 0) * (0.7 if figure.in_column or figure.spot.is_sentence else 1)
    return weight * (1 - 0.15 * min(strange, 4)) if figure.size else min(weight, 0.6)


def _weigh(sheet: Sheet, ledger: Ledger, table: Table, figures: list[Figure], count: int) -> Total:
    best = figures[0]
    labelled = [figure for figure in figures if figure.role in TOTALS] or [best]
    breakdown = next(filter(None, (break_down(sheet, ledger, figure) for figure in labelled)), None)
    summed = any(
        any(ledger.chains(figure))
        or any(ledger.is_sum_of_totals(figure, part) for part in ledger.near(figure, *TOTALS)[:4])
        for figure in labelled
    )
    tendered = any(map(ledger.is_tendered, labelled))
    listed = table.matches is not None and abs(table.sum) == best.size
    paid = best.role != "paid" and any(figure.role == "paid" for figure in figures)
    balance = all(figure.role in ("due", "paid") for figure in figures) and any(
        ledger.is_balance(best, total)
        for total in ledger.having("grand", "total")[-6:]
        if total.size != best.size
    )
    interim = balance or ledger.leads_on(max(labelled, key=lambda figure: (not figure.in_column, figure.row)))
    evidence = [
        (3, summed or breakdown is not None),
        (3, tendered),
        (1.5, paid),
        (1.5, listed),
        (1, len({figure.row for figure in labelled}) > 1),
        (-6, interim),
    ]
    unexplained = None if summed else next(filter(None, map(ledger.unexplained_net, labelled)), None)
    misread = ledger.rounded_otherwise(best) or (None if summed or listed else ledger.near_miss(best))
    return Total(
        best,
        score=_weight(best) + sum(weight for weight, holds in evidence if holds),
        proven=summed or tendered or listed or paid or breakdown is not None,
        tendered=tendered,
        repeated=count > 1,
        interim=interim,
        breakdown=breakdown,
        unexplained_net=unexplained,
        misread=misread if best.spot.ocr and not tendered else None,
    )


def guess_total(sheet: Sheet, ledger: Ledger, totals: list[Total]) -> Guess[Decimal]:
    candidates = [Candidate(total.figure.size, total.score, total.figure.spot) for total in totals]
    if not totals:
        return Guess()
    best, *others = totals
    if best.misread:
        candidates.insert(1, Candidate(best.misread, best.score, best.figure.spot))
    stands_in = _stands_for_total(sheet, ledger, best)
    is_final = (best.figure.role in (*TOTALS, "paid") or best.tendered or stands_in) and not best.interim
    # What was read of a longer document may end on the sum of one page or one section.
    is_whole = not sheet.cut_off or (best.breakdown is not None and best.figure.role != "nett")
    is_doubted = best.misread is not None or _is_contradicted(ledger, best, others)
    return Guess(
        tuple(candidates), is_final and is_whole and not is_doubted and (stands_in or _leads(best, others))
    )


def _stands_for_total(sheet: Sheet, ledger: Ledger, best: Total) -> bool:
    """With no total printed: a net amount that is said to bear no tax, or a payment for all the items."""
    figure = best.figure
    others = [other for other in ledger.figures if other.size and other.size != figure.size]
    if figure.spot.ocr or any(one.role not in (None, "aside") or one.size > figure.size for one in others):
        return False
    if figure.role == "paid":
        return best.proven or not others
    return figure.role == "net" and any("untaxed" in lexicon("amounts").tags(s.text) for s in sheet.spots)


def _leads(best: Total, others: list[Total]) -> bool:
    # A rival is an amount that is also called a total, and that nothing shows to be part of this one.
    rivals = [one for one in others if one.figure.role in TOTALS and not one.interim and one.figure.size]
    if not best.proven:
        return best.score >= 2 and not rivals and (best.repeated or not best.figure.spot.ocr)
    # A sentence that nothing bears out does not unsettle a sum.
    rivals = [rival for rival in rivals if rival.proven or not rival.figure.spot.is_sentence]
    for rival in (rival for rival in rivals if not _is_a_part(rival.figure, best.figure)):
        is_larger = rival.figure.size > best.figure.size and not rival.figure.in_column
        if best.score - rival.score < (4 if is_larger else 2):
            return False
    return best.score >= 4


def _is_contradicted(ledger: Ledger, best: Total, others: list[Total]) -> bool:
    """Whether the amounts point to another total, as they do when its label was lost or is unknown."""
    total = best.figure
    if best.tendered:
        return False
    if any(other.tendered and other.figure.size for other in others):
        return True
    around = ledger.near(total, *SUMS, "tax", "charge", None)
    sizes = {figure.size for figure in around}
    after = [figure for figure in around if 0 < figure.row - total.row <= 5]
    if any(figure.role is None and figure.size - total.size in sizes - {figure.size} for figure in after):
        return True
    if total.role == "nett" and best.breakdown is None and any(figure.role == "tax" for figure in after[:1]):
        return True
    is_under_net = any(net.size > total.size for net in ledger.near(total, "net") if not net.in_column)
    # One label may serve two columns, such as the amount billed and the same in another currency.
    is_shared = any(one.role is None and one.size > total.size for one in ledger.in_row(total.row))
    return (is_under_net or is_shared) and not best.proven


def _is_a_part(figure: Figure, total: Figure) -> bool:
    """Whether a smaller figure reads as one line or one tax rate's share of a total."""
    return figure.size < total.size and (figure.role == "nett" or (figure.in_column and not total.in_column))


def amount_due(ledger: Ledger, total: Decimal) -> Decimal | None:
    """What is left to pay, where the document says so or shows the whole total as paid."""
    dues = [figure for figure in ledger.having("due") if not figure.in_column] or ledger.having("due")
    paid = [figure for figure in ledger.having("paid") if figure.size >= total and figure.size]
    if paid and (not dues or (dues[-1].size == total and paid[-1].row > dues[-1].row)):
        settled = any(figure.size == total for figure in paid) or ledger.having("change")
        return total * 0 if settled else None
    return dues[-1].value if dues else None
