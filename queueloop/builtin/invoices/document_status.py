"""Whether a document says that it is void, a draft, declined, a hold or a refund.

Each claim on the page is weighed by its place, and then limited by what the rest of the page says against it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import regex

from queueloop.builtin.invoices.amount_roles import TOTAL_ROLES, PageAmount
from queueloop.builtin.invoices.layout import PageCell
from queueloop.builtin.invoices.lexicon import lexicon, load_config, words
from queueloop.builtin.invoices.status_marks import cites_another, find_mark, mark_weight, spaced_words
from queueloop.builtin.invoices.status_page import StatusPage, Weight, is_decorated, subject_of
from queueloop.builtin.invoices.status_words import (
    Claim,
    has_status_word,
    is_refund_label,
    read_misread_stamp,
    read_sentences,
    read_subject,
    status_lexicon,
    tags_of,
)

_TYPES = {"reversal": "void", "failed": "declined", "refunded": "credit_note"}
_PRECEDENCE = ("void", "declined", "draft", "hold", "credit_note")
_ZERO = regex.compile(r"(?<![\d.,])0[.,]00")


@dataclass(frozen=True)
class Status:
    kind: str
    weight: Weight
    cell: PageCell
    is_reversal: bool = False


def find_statuses(page: StatusPage) -> list[Status]:
    """What the document says of itself, the weightiest first."""
    found = [status for status in (*_claimed(page), *_refunded(page)) if status.weight]
    return sorted(found, key=lambda status: (-status.weight, _PRECEDENCE.index(status.kind)))


def _claimed(page: StatusPage) -> Iterator[Status]:
    for cell in (*page.cells, *spaced_words(page)):
        for claim, weight in (pair for pair in _claims(page, cell) if pair[1]):
            kind = _TYPES.get(claim.meaning, claim.meaning)
            limits = (_LIMITS[kind](page, claim, cell), _ambiguity_limit(page, claim, cell))
            yield Status(kind, min(weight, *limits), cell, claim.meaning == "reversal")


def _claims(page: StatusPage, cell: PageCell) -> Iterator[tuple[Claim, Weight]]:
    if subject := subject_of(cell):
        for claim in filter(None, (read_subject(subject), *read_sentences(subject))):
            yield claim, Weight.NONE if cites_another(page, claim, cell) else Weight.PLAIN
    elif not has_status_word(cell.text) and not status_lexicon("sentences").find(cell.text):
        if cell.ocr and page.is_stamp(cell) and (misread := read_misread_stamp(cell.text)):
            yield misread, min(Weight.LIKELY, mark_weight(page, misread, cell))
    else:
        sentences = list(read_sentences(page.paragraph(cell)))
        yield from ((claim, _sentence_weight(page, claim, cell)) for claim in sentences)
        if (mark := find_mark(page, cell)) and not (sentences and "your" in mark.tags):
            yield mark, mark_weight(page, mark, cell)


def _sentence_weight(page: StatusPage, claim: Claim, cell: PageCell) -> Weight:
    if claim.meaning == "credit_note" or cites_another(page, claim, cell):
        return Weight.NONE
    is_titled = page.has_title("invoice", "receipt")
    if claim.meaning in ("void", "draft", "refunded"):
        if "document" in claim.tags:  # a voucher or a ticket is void in many cases
            is_sure = "bill" in claim.tags and ("this" in claim.tags or not is_titled)
            return Weight.PLAIN if is_sure else Weight.LIKELY
        return Weight.POSSIBLE if is_titled and "this" not in claim.tags else Weight.PLAIN
    if page.has_title("invoice"):
        return Weight.POSSIBLE  # it is owed, whatever became of a payment
    return Weight.LIKELY if is_titled and page.items else Weight.PLAIN


def _ambiguity_limit(page: StatusPage, claim: Claim, cell: PageCell) -> Weight:
    if (entry := claim.ambiguous) is None:
        return Weight.PLAIN
    signs = status_lexicon("ambiguous").tags(page.text)
    if f"never_with {entry}" in signs:
        return Weight.NONE
    is_pointed = claim.names_its_subject or is_decorated(cell)
    is_confirmed = f"plain_with {entry}" in signs
    if claim.meaning == "credit_note":
        is_confirmed = is_confirmed or is_pointed or bool(_refunds(page))
    elif claim.meaning == "declined":
        is_confirmed = is_confirmed or "payment" in claim.tags
    if cell.row == 0 and not is_pointed:  # where the vendor's name stands
        return Weight.POSSIBLE if is_confirmed else Weight.NONE
    if is_confirmed:
        return Weight.PLAIN
    is_watermark = page.is_stamp(cell) and cell.box[3] > 0.3
    is_doubt = load_config("status")["ambiguous"][entry].get("doubt")
    return Weight.LIKELY if is_doubt or is_pointed or is_watermark else Weight.NONE


def _void_limit(page: StatusPage, claim: Claim, cell: PageCell) -> Weight:
    if any(title.value == "credit_note" and title.score > 2 for title in page.titles):
        # A credit note says that the invoice or the order is cancelled.
        is_stamp = page.is_stamp(cell) or (cell.text.isupper() and not claim.names_its_subject)
        is_own = is_stamp or claim.tags & {"credit_title", "status"}
        return Weight.PLAIN if is_own and claim.meaning == "void" else Weight.NONE
    has_fee = any(one.abs and "fee" in status_lexicon("signs").tags(one.label) for one in page.amounts.all)
    if has_fee and "document" not in claim.tags and not page.is_stamp(cell):
        return Weight.NONE
    # Below a sale, what was cancelled may be one try to pay. On a card slip, it is the void that is approved.
    is_a_try = page.items and page.is_below_total(cell) and "payment" in claim.tags
    return _declined_limit(page, claim, cell) if is_a_try else Weight.PLAIN


def _declined_limit(page: StatusPage, claim: Claim, cell: PageCell) -> Weight:
    if subject_of(cell):
        return Weight.PLAIN
    approvals = [one.row for one in page.cells if _is_approval(page, one)]
    later = [one for one in page.amounts.with_role("paid", "change") if one.abs and one.row > cell.row]
    is_cash = any(one.role == "change" or "cash" in lexicon("payments").tags(one.label) for one in later)
    if is_cash or any(row >= cell.row for row in approvals):
        return Weight.NONE
    if claim.meaning == "failed" and "payment" not in claim.tags and (page.items or page.is_invoice):
        return Weight.POSSIBLE  # the result of a test that is billed
    return Weight.LIKELY if approvals or (later and page.items) else Weight.PLAIN


def _is_approval(page: StatusPage, cell: PageCell) -> bool:
    if "approved" not in status_lexicon("terms").tags(cell.text) or has_status_word(cell.text):
        return False
    is_stated = len(words(cell.text)) < 5 and tags_of(cell.text).isdisjoint({"open", "condition"})
    return is_stated and not _ZERO.search(page.layout.row_text(cell.row))


def _hold_limit(page: StatusPage, claim: Claim, cell: PageCell) -> Weight:
    """A fuel pump or a restaurant also prints these words on the receipt for what it then charges."""
    is_taxed = any(one.abs for one in page.amounts.with_role("tax"))
    if "this" in claim.tags or subject_of(cell):
        return Weight.POSSIBLE if is_taxed else Weight.PLAIN
    signs = {
        tag for one in page.cells if not one.is_sentence for tag in status_lexicon("signs").tags(one.text)
    }
    if "completion" in signs or (page.items and page.is_below_total(cell)):
        return Weight.NONE
    return Weight.POSSIBLE if is_taxed or signs & {"tip", "fuel"} else Weight.PLAIN


def _draft_limit(page: StatusPage, claim: Claim, cell: PageCell) -> Weight:
    """Nobody pays a draft and gets change."""
    return Weight.POSSIBLE if _has_change(page) else Weight.PLAIN


def _refund_limit(page: StatusPage, claim: Claim, cell: PageCell) -> Weight:
    if claim.meaning == "refunded":
        is_slip = not (page.has_title("invoice", "receipt") or page.is_invoice or page.items)
        return Weight.PLAIN if is_slip else Weight.LIKELY
    is_titled_otherwise = page.has_title("invoice") and "document" not in claim.tags and not _refunds(page)
    return Weight.LIKELY if is_titled_otherwise or _has_change(page) else Weight.PLAIN


def _has_change(page: StatusPage) -> bool:
    """Whether the customer paid more than the total. A till also prints a refund as change."""
    paid = page.amounts.with_role("paid")
    is_overpaid = any(page.total and one.value > page.total.abs for one in paid)
    return is_overpaid and any(one.abs for one in page.amounts.with_role("change"))


_LIMITS = {
    "void": _void_limit,
    "declined": _declined_limit,
    "draft": _draft_limit,
    "hold": _hold_limit,
    "credit_note": _refund_limit,
}


def _refunds(page: StatusPage) -> list[PageAmount]:
    return [one for one in page.amounts.all if one.abs and is_refund_label(one.label)]


def _refunded(page: StatusPage) -> Iterator[Status]:
    """Amounts that are labelled as refunded, as on a refund slip that prints no minus."""
    refunds, total = _refunds(page), page.total
    is_charged = any(one not in refunds for one in page.amounts.with_role(*TOTAL_ROLES, "paid"))
    for refund in refunds:
        if total is None or (refund.value < 0 and refund.row < total.row and page.items):
            continue  # one returned line
        if refund.abs == total.abs:
            weight = Weight.LIKELY if is_charged or page.has_title("invoice") else Weight.PLAIN
        elif refund.row > total.row and refund.abs < total.abs and "refunded" in tags_of(refund.label):
            weight = Weight.POSSIBLE
        else:
            continue
        row = " ".join(cell.text for cell in page.layout.rows[refund.row])
        yield Status("credit_note", weight, replace(refund.cell, text=row))
