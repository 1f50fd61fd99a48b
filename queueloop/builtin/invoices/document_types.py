"""Classifying a document (invoice, receipt, reminder...) by its title and contents."""

import functools
import textwrap
from collections.abc import Iterator

import regex

from queueloop.builtin.invoices.amount_roles import PageAmount, has_money
from queueloop.builtin.invoices.amounts import find_numbers
from queueloop.builtin.invoices.arithmetic import AmountIndex
from queueloop.builtin.invoices.dates import find_dates, without_dates
from queueloop.builtin.invoices.document_status import Status, find_statuses
from queueloop.builtin.invoices.guess import Guess, ValueCandidate, certain, rank
from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.lexicon import is_prose, lexicon, load_config, words
from queueloop.builtin.invoices.schema import BOOKED_TYPES
from queueloop.builtin.invoices.status_page import StatusPage, Weight
from queueloop.builtin.invoices.status_words import status_lexicon, tags_of

_NO_TITLE = frozenset({"beside", "dunning", "disclaimer", "subject"})
_PURCHASES = ("invoice", "receipt")
_HEAD_ROWS = 12


@functools.lru_cache(maxsize=8)
def find_titles(layout: Layout) -> list[ValueCandidate[str]]:
    titles = [title for cell in layout.cells if cell.page <= 2 for title in _titles(layout, cell)]
    first = next((title.cell for title in titles if title.value == "invoice"), None)
    return [title for title in titles if not (first and _is_cited_below(layout, title, first))]


def _is_cited_below(layout: Layout, title: ValueCandidate[str], invoice_title: PageCell) -> bool:
    """A credit note that a line under an invoice's amounts names by its number is another document."""
    cell = title.cell
    if not (cell and title.value == "credit_note" and cell.page == invoice_title.page):
        return False
    is_plain = cell.height < 1.15 * layout.median_height and regex.search(r"\d", cell.text)
    between = (other for row in layout.rows[invoice_title.row + 1 : cell.row] for other in row)
    return bool(is_plain) and has_money(list(between))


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
    titles = [title for title in find_titles(layout) if not _repeats_a_double_title(layout, title)]
    own = _booked_type(layout, amounts, total, titles, numbered=numbered, only_receipts=only_receipts)
    guess = _against_other_types(layout, amounts, total, titles, own)
    if guess.sure and guess.value not in BOOKED_TYPES:
        return guess  # a draft of a quote is a quote
    statuses = find_statuses(StatusPage(layout, amounts, total, titles))
    return _with_statuses(guess, statuses, is_invoice=numbered or any(t.value == "invoice" for t in titles))


def reason_for(guess: Guess[str]) -> str | None:
    """Why the document is, or may be, no ordinary invoice or receipt, as a sentence for the user."""
    cell = next((one.cell for one in guess.candidates if one.value not in _PURCHASES and one.cell), None)
    if cell is None:
        return None
    return f"The page says “{textwrap.shorten(cell.text.strip('*=#. '), 120, placeholder='…')}”."


def _repeats_a_double_title(layout: Layout, title: ValueCandidate[str]) -> bool:
    """Whether it is the wrapped end of a text such as "Tax invoice / Adjustment note"."""
    above = title.cell and next(layout.above(title.cell, within=1), None)
    return bool(above and above.text.endswith("/") and lexicon("titles").tags(above.text) - _NO_TITLE)


def _booked_type(
    layout: Layout,
    amounts: AmountIndex,
    total: PageAmount | None,
    titles: list[ValueCandidate[str]],
    *,
    numbered: bool,
    only_receipts: bool,
) -> ValueCandidate[str]:
    """Its type if it is booked, scored by the evidence that it is."""
    booked = sorted((title for title in titles if title.value in BOOKED_TYPES), key=lambda one: -one.score)
    best = booked[0] if booked else ValueCandidate("", 0)
    credit = next((title for title in booked if title.value == "credit_note"), None)
    paid, change = bool(amounts.with_role("paid")), bool(amounts.with_role("change"))
    cell = best.cell
    if credit and credit.score > 2 and best.score - credit.score < 1:
        kind, cell = "credit_note", credit.cell
    elif total and total.value < 0 and total.role != "paid":
        kind, cell = "credit_note", total.cell
    elif only_receipts or change or (layout.is_till and (paid or not booked)):
        kind = "receipt"
    elif booked:
        kind = "receipt" if best.value == "receipt" else "invoice"
    else:
        kind = "receipt" if paid and not (numbered or amounts.with_role("previous")) else "invoice"
    taxed = bool(amounts.with_role("tax"))
    evidence = [2.5 * numbered, 4 * change, 2 * (kind != "invoice"), 1 * taxed, best.score]
    return ValueCandidate(kind, max(evidence), cell)


def _against_other_types(
    layout: Layout,
    amounts: AmountIndex,
    total: PageAmount | None,
    titles: list[ValueCandidate[str]],
    own: ValueCandidate[str],
) -> Guess[str]:
    rival = _best_unbookable_title(titles)
    if rival is None:
        if hint := _unbookable_phrase(layout, amounts, titles):
            return Guess(rank([own, hint], min_score=0, margin=0).candidates)
        if own.score > 1:
            return certain(own.value, own.cell)
        hint = _other_title_word(layout)
        if hint is None and _has_the_makings_of_a_bill(layout, amounts, total):
            return certain(own.value, own.cell)
        return Guess((own, hint or ValueCandidate("other", 0)))
    is_statement = rival.value == "statement"
    if is_statement and total and _is_a_bill_for_a_period(layout, amounts):
        return certain("credit_note" if own.value == "credit_note" else "invoice", own.cell)
    # A weak title such as "Quote no. 17" is enough when nothing suggests an invoice.
    is_lone_quote = rival.value == "quote" and own.score <= 1
    guess = rank([own, rival], min_score=3 if rival.score > own.score and not is_lone_quote else 2, margin=1)
    may_be_a_bill = guess.value == "statement" and bool(
        amounts.with_role("tax", "grand") or _signs(layout) & {"billing", "ledger"} == {"billing"}
    )
    return Guess(guess.candidates, guess.sure and not may_be_a_bill)


def _with_statuses(guess: Guess[str], statuses: list[Status], *, is_invoice: bool) -> Guess[str]:
    is_credit = guess.value == "credit_note"
    if is_credit:
        # The reversal of an invoice is a credit note. That of a slip may undo a sale that was never booked.
        statuses = [s for s in statuses if s.kind != "credit_note" and not (s.is_reversal and is_invoice)]
    if not statuses:
        return guess
    best = statuses[0]
    said = [ValueCandidate(status.kind, status.weight, status.cell) for status in statuses]
    is_negative_invoice = is_credit and guess.cell is not None and has_money([guess.cell]) and is_invoice
    if (best.is_reversal and (is_credit or is_invoice)) or (best.kind == "void" and is_negative_invoice):
        said.insert(1, ValueCandidate("credit_note", 0, best.cell))
    elif best.weight == Weight.PLAIN and (best.kind != "credit_note" or _agree(statuses, guess)):
        return certain(best.kind, best.cell)
    ordered = [*guess.candidates[:1], *said] if best.weight == Weight.POSSIBLE else said
    options: dict[str, ValueCandidate[str]] = {}
    for candidate in (*ordered, *guess.candidates):
        options.setdefault(candidate.value, candidate)
    return Guess(tuple(options.values()))


def _agree(statuses: list[Status], guess: Guess[str]) -> bool:
    """A refund is booked, so nothing may suggest that it is not."""
    is_unopposed = guess.sure or set(guess.values) <= {*BOOKED_TYPES, "other"}
    return is_unopposed and all(status.kind == "credit_note" for status in statuses)


def _best_unbookable_title(titles: list[ValueCandidate[str]]) -> ValueCandidate[str] | None:
    booked = (title for title in titles if title.value in BOOKED_TYPES and title.score >= 2)
    first = next((title.cell.row for title in booked if title.cell), None)
    found = []
    for title in (title for title in titles if title.value not in BOOKED_TYPES):
        # Below an invoice's title, "Order" or "Remittance" is a reference or an attached slip.
        is_below = first is not None and title.cell and title.cell.row >= first
        is_cited = is_below and title.value not in ("reminder", "proforma")
        found.append(ValueCandidate(title.value, title.score - 2.5 * bool(is_cited), title.cell))
    return max((title for title in found if title.score >= 2), key=lambda title: title.score, default=None)


def _unbookable_phrase(
    layout: Layout, amounts: AmountIndex, titles: list[ValueCandidate[str]]
) -> ValueCandidate[str] | None:
    """What the running text suggests, where there is no clear title."""
    if any(title.score >= 4 for title in titles) or (
        amounts.with_role("previous") and amounts.with_role("grand")
    ):
        return None  # a bill with new charges may also say that the last is overdue
    cells = [cell for cell in layout.cells if cell.page == 1]
    text = " ".join(cell.text for cell in cells)
    # "This is not a bill" and "Do not pay" are also said of what is paid, or will be collected.
    is_paid = any(amount.abs for amount in amounts.with_role("paid", "change"))
    is_settled = is_paid or any(title.value == "receipt" for title in titles)
    is_settled = is_settled or "direct_debit" in lexicon("payments").tags(text)
    for tag, kind in (("dunning", "reminder"), *([] if is_settled else [("disclaimer", "other")])):
        for phrase in (phrase for phrase in lexicon("titles").find(text) if tag in phrase.tags):
            opening = text[max(phrase.start - 40, 0) : phrase.start].rpartition(". ")[2]
            if "condition" not in tags_of(opening):
                return ValueCandidate(kind, 3, layout.locate(text[phrase.start : phrase.end]))
    return None


def _other_title_word(layout: Layout) -> ValueCandidate[str] | None:
    """A word in the head of an untitled page that names another kind of paper."""
    for cell in (cell for cell in layout.cells if cell.row < _HEAD_ROWS):
        kinds = lexicon("titles").tags(cell.text) - _NO_TITLE - {*_PURCHASES}
        if kinds := kinds or status_lexicon("signs").tags(cell.text) & {"other"}:
            return ValueCandidate(min(kinds), 0, cell)
    return None


def _has_the_makings_of_a_bill(layout: Layout, amounts: AmountIndex, total: PageAmount | None) -> bool:
    is_named = any(lexicon("titles").tags(cell.text) & {*_PURCHASES} for cell in layout.cells)
    priced_rows = {amount.row for amount in amounts.all if amount.role or has_money([amount.cell])}
    is_labelled = total is not None and bool(
        total.role or (layout.is_slip and lexicon("amounts").tags(total.label))
    )
    if not (is_labelled or (is_named and priced_rows)) or "ledger" in _signs(layout):
        return False
    return len(priced_rows) > 1 or any(find_dates(cell.text) for cell in layout.cells)


def _is_a_bill_for_a_period(layout: Layout, amounts: AmountIndex) -> bool:
    """Utilities and clinics call their bills statements. A statement of account lists other documents."""
    rows = (layout.row_text(row) for row in {amount.row for amount in amounts.all})
    lists_invoices = any(find_dates(text) and _cites_a_document(text) for text in rows)
    signs = _signs(layout)
    has_tax = any("tax" in lexicon("amounts").tags(c.text) for c in layout.cells if not c.is_sentence)
    charges = "billing" in signs or (has_tax and bool(amounts.with_role("net")))
    return charges and not lists_invoices and "ledger" not in signs


def _cites_a_document(text: str) -> bool:
    """As "Invoice 1001" does, and "Previous bill 80.00" does not."""
    unpriced = regex.sub(r"\S*\d[.,]\d\d\b", "", without_dates(text))
    return tags_of(unpriced) >= {"document", "number"}


def _signs(layout: Layout) -> frozenset[str]:
    known = status_lexicon("signs")
    return frozenset(tag for cell in layout.cells if cell.page <= 2 for tag in known.tags(cell.text))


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
