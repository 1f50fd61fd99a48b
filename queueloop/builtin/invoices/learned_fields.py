"""Learns where a supplier prints each field from a confirmed document, and reads its later ones there."""

import datetime
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from pydantic import BaseModel

from queueloop.builtin.invoices import anchors
from queueloop.builtin.invoices.anchors import Anchor, Spot, anchor_of, find_anchored, label_words
from queueloop.builtin.invoices.guess import Guess
from queueloop.builtin.invoices.layout import PageCell
from queueloop.builtin.invoices.lexicon import fold, lexicon
from queueloop.builtin.invoices.page_analysis import PageAnalysis
from queueloop.builtin.invoices.total_doubts import find_total_doubt

_MAX_TERMS = 3
_SEARCHED_AMOUNTS = 10
# These say something about one document, and nothing about the supplier's next.
_ONE_OFF_TYPES = frozenset({"credit_note", "void", "draft", "declined", "hold", "reminder", "sale"})


class LearnedField(BaseModel):
    """How one confirmed document showed a field."""

    label: str  # for people
    item: str
    is_answered: bool  # a person gave the value, so it overrides the rules. Otherwise it settles their doubt
    anchors: list[Anchor] = []  # several for a total that is a sum; none for a number that is not printed
    adds_lines: bool = False  # the supplier prints no total
    known_labels: list[str] = []  # of the amounts that bore on the total
    waives: str | None = None  # the kind of doubt that the user dismissed
    # For a field that stands in no one place: what the rules made of the page, and what was right.
    read: list[str] = []
    value: str | None = None


@dataclass(frozen=True)
class LearnedValue:
    value: Any
    cell: PageCell | None
    is_firm: bool  # the layout is as it was
    field: LearnedField


def learn_field(
    page: PageAnalysis, field: str, value: Any, guess: Guess[Any], item: str, *, is_answered: bool
) -> LearnedField | None:
    """None if nothing on the page explains the value."""
    learned = LearnedField(label="", item=item, is_answered=is_answered)
    if field == "document_type":
        is_lasting = is_answered and not _ONE_OFF_TYPES & {value, *guess.values}
        update = {"label": guess.cell.text if guess.cell else "", "read": _as_read(guess), "value": value}
        return learned.model_copy(update=update) if is_lasting else None
    if value is None:
        return (
            learned.model_copy(update={"label": "(none)", "is_answered": guess.sure}) if is_answered else None
        )
    if field == "total" and abs(value) == page.amounts.sum_of_lines():
        return learned.model_copy(update={"label": "(the sum of the lines)", "adds_lines": True})
    if field == "total":
        learned = _learn_total(page, abs(value), learned)
    else:
        learned.anchors = list(itertools.islice(_anchors_of(page, field, value, guess), 1))
    learned.label = " ".join(f"{'+-'[one.sign < 0]} {one.label}" for one in learned.anchors).lstrip("+ ")
    return learned if learned.anchors else None


def read_learned(
    page: PageAnalysis, field: str, guess: Guess[Any], learned: LearnedField
) -> LearnedValue | None:
    """None if the document does not have the layout that was learned."""
    if field == "document_type":
        return (
            LearnedValue(learned.value, guess.cell, True, learned)
            if learned.read == _as_read(guess)
            else None
        )
    if learned.adds_lines:
        total = page.amounts.sum_of_lines()
        return None if total is None else LearnedValue(total, None, True, learned)
    if not learned.anchors:
        return LearnedValue(None, None, True, learned)
    if field == "total":
        return _read_total(page, learned)
    (anchor,) = learned.anchors
    if page.names_corrected and "invoice" in lexicon("references").tags(anchor.label):
        return None
    found = find_anchored(page.layout, anchor, _spots(page, field, anchor.form))
    return found and LearnedValue(found[0].value, found[0].cell, found[1], learned)


def _as_read(guess: Guess[Any]) -> list[str]:
    return [*guess.values, label_words(guess.cell.text) if guess.cell else ""]


def _spots(page: PageAnalysis, field: str, form: str) -> list[Spot]:
    return (
        anchors.date_spots(page, form) if field == "issue_date" else anchors.number_spots(page.layout, form)
    )


def _anchors_of(
    page: PageAnalysis, field: str, value: datetime.date | str, guess: Guess[Any]
) -> Iterator[Anchor]:
    forms = [anchors.number_form(value)] if isinstance(value, str) else anchors.date_forms(page, value)
    for form in forms:
        spots = _spots(page, field, form)
        same = [spot for spot in spots if fold(str(spot.value)) == fold(str(value))]
        if same:
            yield anchor_of(page.layout, _likeliest(same, guess), spots, form)


def _likeliest(spots: Sequence[Spot], guess: Guess[Any]) -> Spot:
    """Of several places with the value, the one that the rules rank highest, or else the first."""
    ranked = [mention.cell for mention in guess.mentions]
    return min(spots, key=lambda spot: ranked.index(spot.cell) if spot.cell in ranked else len(ranked))


def _learn_total(page: PageAnalysis, total: Decimal, learned: LearnedField) -> LearnedField:
    spots = anchors.amount_spots(page)
    # Cash that is handed over matches the total only by chance.
    cash = {one.cell for one in page.amounts.with_role("paid") if page.amounts.with_role("change")}
    same = [spot for spot in reversed(spots) if spot.value == total]
    if printed := [spot for spot in same if spot.cell not in cash]:
        terms = [(_likeliest(printed, page.total), 1)]
    elif same or _mends_a_slip(page, total):
        return learned
    else:
        terms = next(_sums_to(page, total, spots), [])
    learned.anchors = [anchor_of(page.layout, spot, spots, sign=sign) for spot, sign in terms]
    learned.known_labels = _bearing_labels(page, [spot for spot, _ in terms])
    doubt = find_total_doubt(page, total) if learned.is_answered else None
    learned.waives = doubt.kind if doubt and doubt.kind not in ("misread", "witness") else None
    return learned


def _mends_a_slip(page: PageAnalysis, total: Decimal) -> bool:
    """A total that the supplier or OCR got wrong once says nothing about the layout."""
    evidence = page.evidence_for(total)
    doubt = find_total_doubt(page, page.total.value) if page.total.value is not None else None
    is_misread = evidence is not None and "computed" in evidence.features
    return is_misread or (doubt is not None and doubt.kind != "role" and total in doubt.options)


def _sums_to(page: PageAnalysis, total: Decimal, spots: list[Spot]) -> Iterator[list[tuple[Spot, int]]]:
    """Labelled amounts that make a total which is not printed, first those that start from a sum."""
    at = {(spot.cell, spot.value): spot for spot in spots}
    sums = [one.amount for one in page.totals[:3]]
    last = [one for one in page.amounts.all if one.abs and one.label][-_SEARCHED_AMOUNTS:]
    found = [at[one.cell, one.abs] for one in dict.fromkeys((*sums, *last)) if (one.cell, one.abs) in at]
    for count in range(1, _MAX_TERMS):
        for first, *rest in itertools.combinations(found, count + 1):
            for signs in itertools.product((-1, 1), repeat=count):
                if (
                    first.value + sum(sign * one.value for sign, one in zip(signs, rest, strict=True))
                    == total
                ):
                    yield [(first, 1), *zip(rest, signs, strict=True)]


def _bearing_labels(page: PageAnalysis, spots: Sequence[Spot]) -> list[str]:
    """The labels of what could make the amounts at these spots another total than the document's."""
    if not spots:
        return []
    charges = [one.charges for one in page.totals if one.amount.abs == spots[0].value]
    amounts = [
        a for one in charges for a in (*one.carried, *one.added, *(term.amount for term in one.unclear))
    ]
    if len(spots) > 1 and not amounts:
        rows = [spot.cell.row for spot in spots]
        amounts = [one for one in page.amounts.all if one.abs and min(rows) <= one.row <= max(rows) + 2]
    rounding = (one for one in page.amounts.with_role("rounding") if one.abs and one.row > spots[0].cell.row)
    return sorted({label_words(one.label) for one in (*amounts, *rounding)})


def _read_total(page: PageAnalysis, learned: LearnedField) -> LearnedValue | None:
    spots = anchors.amount_spots(page)
    found = [find_anchored(page.layout, anchor, spots, is_amount=True) for anchor in learned.anchors]
    if found[0] is None:
        return None
    # A later term, such as arrears, need not be on every document.
    terms = [(one[0], anchor.sign) for one, anchor in zip(found, learned.anchors, strict=True) if one]
    is_known = {*_bearing_labels(page, [spot for spot, _ in terms])} <= {*learned.known_labels}
    if not is_known and page.totals and abs(page.totals[0].amount.abs - terms[0][0].value) < 1:
        return None  # the rules start from the same sum, rounded or not, and know more about what is new
    total = sum(sign * spot.value for spot, sign in terms)
    is_firm = is_known and total >= 0 and all(one[1] for one in found if one)
    return LearnedValue(total, terms[0][0].cell, is_firm, learned)
