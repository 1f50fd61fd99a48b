"""What kind of document a sheet is, by its title and by what it holds."""

import functools
from collections.abc import Iterator

import regex

from queueloop.builtin.invoices.amount_roles import PageAmount
from queueloop.builtin.invoices.amounts import find_numbers
from queueloop.builtin.invoices.arithmetic import AmountIndex
from queueloop.builtin.invoices.dates import without_dates
from queueloop.builtin.invoices.guess import Candidate, Guess, certain, rank
from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.lexicon import is_prose, lexicon, load_config, words
from queueloop.builtin.invoices.schema import BOOKED_TYPES

_NO_TITLE = frozenset({"beside", "dunning", "disclaimer", "subject"})


@functools.lru_cache(maxsize=8)
def find_titles(layout: Layout) -> list[Candidate[str]]:
    return [title for cell in layout.cells if cell.page <= 2 for title in _titles(layout, cell)]


def _titles(layout: Layout, cell: PageCell) -> Iterator[Candidate[str]]:
    known = lexicon("titles")
    if not known.find(cell.text):
        return
    opening, _, subject = cell.text.partition(": ")
    is_reminder_letter = known.tags(opening) == {"subject"} and "reminder" in known.tags(subject)
    # A form that serves two purposes, "Invoice / Delivery note", is first of all the first.
    first, *alternatives = regex.split(
        r" / |/(?=\p{L})", without_dates(subject if is_reminder_letter else cell.text)
    )
    text = first if known.tags(first) - _NO_TITLE else " - ".join([first, *alternatives])
    for part in regex.split(r" [-–—|] ", text)[:3]:
        head, colon, _ = part.partition(":")
        phrases = [phrase for phrase in known.find(head) if phrase.tags - _NO_TITLE]
        if not phrases or is_prose(part):
            continue
        kind, after = min(phrases[0].tags), head[phrases[0].end :]
        unknown = known.unknown_words(head[: phrases[0].start])
        unknown += [
            word
            for word in known.unknown_words(regex.split(r"\S*\d", after)[0])
            if len(word) > 1 and not (word.isupper() and len(word) <= 3)
        ]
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
            yield Candidate(kind, score, cell)


def _is_value(cell: PageCell) -> bool:
    return bool(regex.match(r":|\S*\d\S*$", cell.text))


def guess_document_type(
    layout: Layout, amounts: AmountIndex, total: PageAmount | None, *, numbered: bool, only_receipts: bool
) -> Guess[str]:
    """`numbered` says that the sheet has a number labelled as an invoice's."""
    titles = find_titles(layout)
    booked = [title for title in titles if title.value in BOOKED_TYPES]
    best = max(booked, key=lambda title: title.score, default=None)
    paid, change = bool(amounts.with_role("paid")), bool(amounts.with_role("change"))
    negative = total is not None and total.value < 0 and total.role != "paid"
    if negative or any(
        title.value == "credit_note" and title.score > 2 and best and best.score - title.score < 1
        for title in booked
    ):
        kind = "credit_note"
    elif only_receipts or change or (layout.is_narrow and (paid or not booked)):
        kind = "receipt"
    elif best:
        kind = "receipt" if best.value == "receipt" else "invoice"
    else:
        kind = "receipt" if paid and not numbered else "invoice"

    taxed = bool(amounts.with_role("tax"))
    evidence = [2.5 * numbered, 4 * change, 2 * (kind == "receipt"), 1 * taxed, best.score if best else 0]
    own = Candidate(kind, max(evidence), best.cell if best else None)
    rival = _best_unbookable_type(layout, titles)
    if rival is None and kind != "credit_note" and total and _is_refunded(amounts, total):
        return Guess((Candidate("credit_note", 0), own))
    if rival is None:
        return certain(kind, own.cell) if own.score > 1 else Guess((own, Candidate("other", 0)))
    # "Quote no. 17" is title enough where nothing speaks of an invoice.
    is_lone_quote = rival.value == "quote" and own.score <= 1
    guess = rank([own, rival], min_score=3 if rival.score > own.score and not is_lone_quote else 2, margin=1)
    # Utilities and clinics call their bills statements.
    may_be_a_bill = guess.value == "statement" and bool(amounts.with_role("tax", "grand"))
    return Guess(guess.candidates, guess.sure and not may_be_a_bill and rival.cell is not None)


def _is_refunded(amounts: AmountIndex, total: PageAmount) -> bool:
    """Whether the whole total is said to go back, as on a till's refund slip that prints no minus."""
    known = lexicon("amounts")
    return any(
        "refunded" in known.tags(amount.label) and all(len(w) < 4 for w in known.unknown_words(amount.label))
        for amount in amounts.all
        if amount.abs and amount.abs == total.abs
    )


def _best_unbookable_type(layout: Layout, titles: list[Candidate[str]]) -> Candidate[str] | None:
    """The best sign that a sheet is not to be booked. One without a spot is only a turn of phrase."""
    first = next(
        (
            title.cell.row
            for title in titles
            if title.cell and title.value in BOOKED_TYPES and title.score >= 2
        ),
        None,
    )
    found = []
    for title in (title for title in titles if title.value not in BOOKED_TYPES):
        # Under an invoice's title, an order or a remittance slip is something that it cites or carries.
        is_cited = (
            first is not None
            and title.cell
            and title.cell.row > first
            and title.value not in ("reminder", "proforma")
        )
        found.append(Candidate(title.value, title.score - 2.5 * bool(is_cited), title.cell))
    best = max((title for title in found if title.score >= 2), key=lambda title: title.score, default=None)
    phrases = lexicon("titles").tags(" ".join(cell.text for cell in layout.cells if cell.page == 1))
    if best is None and not any(title.score >= 4 for title in titles):
        if "dunning" in phrases:
            return Candidate("reminder", 3)
        if "disclaimer" in phrases:
            return Candidate("other", 3)
    return best


def payment_method(layout: Layout, amounts: AmountIndex) -> str | None:
    known = lexicon("payments")
    labels = [amount.label for amount in amounts.with_role("paid") if amount.abs]
    mentions = [
        layout.row_text(cell.row)
        for cell in layout.cells
        if "paid" in lexicon("amounts").tags(cell.text)
        and not is_prose(cell.text)
        and len(words(cell.text)) > 1
    ]
    for texts in (labels, mentions):
        tags = {tag for text in texts for tag in known.tags(text)}
        if method := next((method for method in load_config("payments") if method in tags), None):
            return str(method)
    return "cash" if any(amount.abs for amount in amounts.with_role("change")) else None
