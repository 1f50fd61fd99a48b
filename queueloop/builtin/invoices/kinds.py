"""What kind of document a sheet is, by its title and by what it holds."""

import functools
from collections.abc import Iterator

import regex

from queueloop.builtin.invoices.amounts import find_numbers
from queueloop.builtin.invoices.arithmetic import Ledger
from queueloop.builtin.invoices.dates import without_dates
from queueloop.builtin.invoices.figures import Figure
from queueloop.builtin.invoices.guess import Candidate, Guess, certain, rank
from queueloop.builtin.invoices.schema import BOOKED_TYPES
from queueloop.builtin.invoices.sheet import Sheet, Spot
from queueloop.builtin.invoices.wording import data, is_prose, lexicon, words

_NO_TITLE = frozenset({"beside", "dunning", "disclaimer", "subject"})


@functools.lru_cache(maxsize=8)
def find_titles(sheet: Sheet) -> list[Candidate[str]]:
    return [title for spot in sheet.spots if spot.page <= 2 for title in _titles(sheet, spot)]


def _titles(sheet: Sheet, spot: Spot) -> Iterator[Candidate[str]]:
    known = lexicon("titles")
    if not known.find(spot.text):
        return
    opening, _, subject = spot.text.partition(": ")
    is_reminder_letter = known.tags(opening) == {"subject"} and "reminder" in known.tags(subject)
    # A form that serves two purposes, "Invoice / Delivery note", is first of all the first.
    first, *alternatives = regex.split(
        r" / |/(?=\p{L})", without_dates(subject if is_reminder_letter else spot.text)
    )
    text = first if known.tags(first) - _NO_TITLE else " - ".join([first, *alternatives])
    for part in regex.split(r" [-–—|] ", text)[:3]:
        head, colon, _ = part.partition(":")
        phrases = [phrase for phrase in known.find(head) if phrase.tags - _NO_TITLE]
        if not phrases or is_prose(part):
            continue
        kind, after = min(phrases[0].tags), head[phrases[0].end :]
        strange = known.unknown_words(head[: phrases[0].start])
        strange += [
            word
            for word in known.unknown_words(regex.split(r"\S*\d", after)[0])
            if len(word) > 1 and not (word.isupper() and len(word) <= 3)
        ]
        large = min(spot.height / sheet.usual_height, 2) - 1
        # A reminder or a credit note names the invoice that it is about, and not the other way round.
        is_about_an_invoice = kind in ("reminder", "credit_note", "proforma")
        evidence = [
            (4, True),
            (3 * large, large > 0.15),
            (0.5, head.isupper()),
            (1.5, is_about_an_invoice),
            (1.5, is_about_an_invoice and len(phrases) > 1 and len(strange) < 2),
            # "Quote no. 17" on an invoice refers to another document. A title stands alone, or is large.
            (-1.5, bool(colon or regex.search(r"\w", after)) or any(map(_is_value, sheet.right(spot)[:1]))),
            (-1.5 * min(len(strange), 3), True),
            (-2.5, len(sheet.rows[spot.row]) > 3 and large < 0.4),
            (-3, any(number.money for number in find_numbers(without_dates(sheet.row_text(spot.row))))),
            (-1, spot.page > 1),
        ]
        if (score := sum(weight for weight, holds in evidence if holds)) > 0:
            yield Candidate(kind, score, spot)


def _is_value(spot: Spot) -> bool:
    return bool(regex.match(r":|\S*\d\S*$", spot.text))


def guess_kind(
    sheet: Sheet, ledger: Ledger, total: Figure | None, *, numbered: bool, only_receipts: bool
) -> Guess[str]:
    """`numbered` says that the sheet has a number labelled as an invoice's."""
    titles = find_titles(sheet)
    booked = [title for title in titles if title.value in BOOKED_TYPES]
    best = max(booked, key=lambda title: title.score, default=None)
    paid, change = bool(ledger.having("paid")), bool(ledger.having("change"))
    negative = total is not None and total.value < 0 and total.role != "paid"
    if negative or any(
        title.value == "credit_note" and title.score > 2 and best and best.score - title.score < 1
        for title in booked
    ):
        kind = "credit_note"
    elif only_receipts or change or (sheet.narrow and (paid or not booked)):
        kind = "receipt"
    elif best:
        kind = "receipt" if best.value == "receipt" else "invoice"
    else:
        kind = "receipt" if paid and not numbered else "invoice"

    taxed = bool(ledger.having("tax"))
    signs = [2.5 * numbered, 4 * change, 2 * (kind == "receipt"), 1 * taxed, best.score if best else 0]
    own = Candidate(kind, max(signs), best.spot if best else None)
    rival = _unbooked(sheet, titles)
    if rival is None and kind != "credit_note" and total and _is_refunded(ledger, total):
        return Guess((Candidate("credit_note", 0), own))
    if rival is None:
        return certain(kind, own.spot) if own.score > 1 else Guess((own, Candidate("other", 0)))
    # "Quote no. 17" is title enough where nothing speaks of an invoice.
    is_lone_quote = rival.value == "quote" and own.score <= 1
    guess = rank([own, rival], enough=3 if rival.score > own.score and not is_lone_quote else 2, lead=1)
    # Utilities and clinics call their bills statements.
    may_be_a_bill = guess.value == "statement" and bool(ledger.having("tax", "grand"))
    return Guess(guess.candidates, guess.sure and not may_be_a_bill and rival.spot is not None)


def _is_refunded(ledger: Ledger, total: Figure) -> bool:
    """Whether the whole total is said to go back, as on a till's refund slip that prints no minus."""
    known = lexicon("amounts")
    return any(
        "refunded" in known.tags(figure.label) and all(len(w) < 4 for w in known.unknown_words(figure.label))
        for figure in ledger.figures
        if figure.size and figure.size == total.size
    )


def _unbooked(sheet: Sheet, titles: list[Candidate[str]]) -> Candidate[str] | None:
    """The best sign that a sheet is not to be booked. One without a spot is only a turn of phrase."""
    first = next(
        (
            title.spot.row
            for title in titles
            if title.spot and title.value in BOOKED_TYPES and title.score >= 2
        ),
        None,
    )
    found = []
    for title in (title for title in titles if title.value not in BOOKED_TYPES):
        # Under an invoice's title, an order or a remittance slip is something that it cites or carries.
        is_cited = (
            first is not None
            and title.spot
            and title.spot.row > first
            and title.value not in ("reminder", "proforma")
        )
        found.append(Candidate(title.value, title.score - 2.5 * bool(is_cited), title.spot))
    best = max((title for title in found if title.score >= 2), key=lambda title: title.score, default=None)
    phrases = lexicon("titles").tags(" ".join(spot.text for spot in sheet.spots if spot.page == 1))
    if best is None and not any(title.score >= 4 for title in titles):
        if "dunning" in phrases:
            return Candidate("reminder", 3)
        if "disclaimer" in phrases:
            return Candidate("other", 3)
    return best


def payment_method(sheet: Sheet, ledger: Ledger) -> str | None:
    known = lexicon("payments")
    labels = [figure.label for figure in ledger.having("paid") if figure.size]
    told = [
        sheet.row_text(spot.row)
        for spot in sheet.spots
        if "paid" in lexicon("amounts").tags(spot.text)
        and not is_prose(spot.text)
        and len(words(spot.text)) > 1
    ]
    for texts in (labels, told):
        tags = {tag for text in texts for tag in known.tags(text)}
        if method := next((method for method in data("payments") if method in tags), None):
            return str(method)
    return "cash" if any(figure.size for figure in ledger.having("change")) else None
