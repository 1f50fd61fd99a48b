"""Classifying a document (invoice, receipt, reminder...) by its title and contents."""

import functools
from collections.abc import Iterator

import regex

from queueloop.builtin.invoices.amount_roles import PageAmount
from queueloop.builtin.invoices.amounts import find_numbers
from queueloop.builtin.invoices.arithmetic import AmountIndex
from queueloop.builtin.invoices.dates import without_dates
from queueloop.builtin.invoices.guess import Guess, ValueCandidate, certain, rank
from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.lexicon import is_prose, lexicon, load_config, words
from queueloop.builtin.invoices.schema import BOOKED_TYPES

_NO_TITLE = frozenset({"beside", "dunning", "disclaimer", "subject"})


@functools.lru_cache(maxsize=8)
def find_titles(layout: Layout) -> list[ValueCandidate[str]]:
    return [title for cell in layout.cells if cell.page <= 2 for title in _titles(layout, cell)]


def _titles(layout: Layout, cell: PageCell) -> Iterator[ValueCandidate[str]]:
    known = lexicon("titles")
    if not known.find(cell.text):
        return
    opening, _, subject = cell.text.partition(": ")
    is_reminder_letter = known.tags(opening) == {"subject"} and "reminder" in known.tags(subject)
    # In a double title such as "Invoice / Delivery note", the first part decides.
    title = without_dates(subject if is_reminder_letter else cell.text)
    first, *alternatives = regex.split(r" / |/(?=\p{L})", title)
    text = first if known.tags(first) - _NO_TITLE else " - ".join([first, *alternatives])
    for part in regex.split(r" [-–—|] ", text)[:3]:
        head, colon, _ = part.partition(":")
        phrases = [phrase for phrase in known.find(head) if phrase.tags - _NO_TITLE]
        if not phrases or is_prose(part):
            continue
        kind, after = min(phrases[0].tags), head[phrases[0].end :]
        unknown = known.unknown_words(head[: phrases[0].start])
        trailing = known.unknown_words(regex.split(r"\S*\d", after)[0])
        unknown += [word for word in trailing if len(word) > 1 and not (word.isupper() and len(word) <= 3)]
        large = min(cell.height / layout.median_height, 2) - 1
        # A reminder or a credit note names the invoice that it is about, and not the other way round.
        is_about_an_invoice = kind in ("reminder", "credit_note", "proforma")
        evidence = [
            (4, True),
            (3 * large, large > 0.15),
            (0.5, head.isupper()),
            (1.5, is_about_an_invoice),
            (1.5, is_about_an_invoice and len(phrases) > 1 and len(unknown) < 2),
            # "Quote no. 17" on an invoice refers to another document. A title stands alone, or is large.
            (-1.5, bool(colon or regex.search(r"\w", after)) or any(map(_is_value, layout.right(cell)[:1]))),
            (-1.5 * min(len(unknown), 3), True),
            (-2.5, len(layout.rows[cell.row]) > 3 and large < 0.4),
            (-3, any(number.is_money for number in find_numbers(without_dates(layout.row_text(cell.row))))),
            (-1, cell.page > 1),
        ]
        if (score := sum(weight for weight, holds in evidence if holds)) > 0:
            yield ValueCandidate(kind, score, cell)


def _is_value(cell: PageCell) -> bool:
    return bool(regex.match(r":|\S*\d\S*$", cell.text))


def guess_document_type(
    layout: Layout, amounts: AmountIndex, total: PageAmount | None, *, numbered: bool, only_receipts: bool
) -> Guess[str]:
    """`numbered` means that a number is labelled as the invoice number."""
    titles = find_titles(layout)
    booked = [title for title in titles if title.value in BOOKED_TYPES]
    best = max(booked, key=lambda title: title.score, default=None)
    paid, change = bool(amounts.with_role("paid")), bool(amounts.with_role("change"))
    negative = total is not None and total.value < 0 and total.role != "paid"
    credit_scores = [title.score for title in booked if title.value == "credit_note"]
    if negative or any(score > 2 and best and best.score - score < 1 for score in credit_scores):
        kind = "credit_note"
    elif only_receipts or change or (layout.is_narrow and (paid or not booked)):
        kind = "receipt"
    elif best:
        kind = "receipt" if best.value == "receipt" else "invoice"
    else:
        kind = "receipt" if paid and not numbered else "invoice"

    taxed = bool(amounts.with_role("tax"))
    evidence = [2.5 * numbered, 4 * change, 2 * (kind == "receipt"), 1 * taxed, best.score if best else 0]
    own = ValueCandidate(kind, max(evidence), best.cell if best else None)
    rival = _best_unbookable_type(layout, titles)
    if rival is None and kind != "credit_note" and total and _is_refunded(amounts, total):
        return Guess((ValueCandidate("credit_note", 0), own))
    if rival is None:
        return certain(kind, own.cell) if own.score > 1 else Guess((own, ValueCandidate("other", 0)))
    # A weak title such as "Quote no. 17" is enough when nothing suggests an invoice.
    is_lone_quote = rival.value == "quote" and own.score <= 1
    guess = rank([own, rival], min_score=3 if rival.score > own.score and not is_lone_quote else 2, margin=1)
    # Utilities and clinics call their bills statements.
    may_be_a_bill = guess.value == "statement" and bool(amounts.with_role("tax", "grand"))
    return Guess(guess.candidates, guess.sure and not may_be_a_bill and rival.cell is not None)


def _is_refunded(amounts: AmountIndex, total: PageAmount) -> bool:
    """Whether the whole total is labelled as refunded, as on a refund slip that prints no minus."""
    known = lexicon("amounts")
    labels = (amount.label for amount in amounts.all if amount.abs and amount.abs == total.abs)
    refunds = (label for label in labels if "refunded" in known.tags(label))
    return any(all(len(word) < 4 for word in known.unknown_words(label)) for label in refunds)


def _best_unbookable_type(layout: Layout, titles: list[ValueCandidate[str]]) -> ValueCandidate[str] | None:
    """The likeliest type that is not booked. It has no cell if it comes from a phrase, not a title."""
    booked = (title for title in titles if title.value in BOOKED_TYPES and title.score >= 2)
    first = next((title.cell.row for title in booked if title.cell), None)
    found = []
    for title in (title for title in titles if title.value not in BOOKED_TYPES):
        # Below an invoice's title, "Order" or "Remittance" is a reference or an attached slip.
        is_below = first is not None and title.cell and title.cell.row > first
        is_cited = is_below and title.value not in ("reminder", "proforma")
        found.append(ValueCandidate(title.value, title.score - 2.5 * bool(is_cited), title.cell))
    best = max((title for title in found if title.score >= 2), key=lambda title: title.score, default=None)
    phrases = lexicon("titles").tags(" ".join(cell.text for cell in layout.cells if cell.page == 1))
    if best is None and not any(title.score >= 4 for title in titles):
        if "dunning" in phrases:
            return ValueCandidate("reminder", 3)
        if "disclaimer" in phrases:
            return ValueCandidate("other", 3)
    return best


def payment_method(layout: Layout, amounts: AmountIndex) -> str | None:
    known = lexicon("payments")
    labels = [amount.label for amount in amounts.with_role("paid") if amount.abs]
    paid = (cell for cell in layout.cells if "paid" in lexicon("amounts").tags(cell.text))
    mentions = [layout.row_text(c.row) for c in paid if not is_prose(c.text) and len(words(c.text)) > 1]
    for texts in (labels, mentions):
        tags = {tag for text in texts for tag in known.tags(text)}
        if method := next((method for method in load_config("payments") if method in tags), None):
            return str(method)
    return "cash" if any(amount.abs for amount in amounts.with_role("change")) else None
