"""Whether a title, stamp or field is said of the whole document, and not of a line or the terms."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import regex

from queueloop.builtin.invoices.amount_roles import PageAmount, has_money, is_item_heading
from queueloop.builtin.invoices.dates import without_dates
from queueloop.builtin.invoices.layout import PageCell
from queueloop.builtin.invoices.lexicon import fold, words
from queueloop.builtin.invoices.status_page import StatusPage, Weight, is_decorated, runs_on
from queueloop.builtin.invoices.status_words import (
    Claim,
    has_status_word,
    is_known,
    opens_terms,
    read_mark,
    status_lexicon,
    tags_of,
)

_WEB_OR_FIRM = regex.compile(
    r"@|www\.|\.com\b|\b(?:ltd|limited|llc|inc|gmbh|b\.?v|sarl|sas|s\.?r\.?l|s\.l)\b", regex.I
)
_NO_OR_COUNT = regex.compile(r":? ?(?:no|\d+)", regex.I)


def spaced_words(page: StatusPage) -> Iterator[PageCell]:
    """Letters so far apart that each is a cell: in a row, or large and across the page."""
    letters = [cell for cell in page.cells if len(cell.text) == 1 and cell.text.isalpha()]
    rows = itertools.groupby(letters, lambda cell: cell.row)
    pages = itertools.groupby(filter(page.is_stamp, letters), lambda cell: cell.page)
    for _, group in itertools.chain(rows, pages):
        if len(cells := sorted(group, key=lambda cell: cell.box[0])) > 3:
            yield replace(cells[0], text=" ".join(cell.text for cell in cells))


def find_mark(page: StatusPage, cell: PageCell) -> Claim | None:
    """The cell's claim, with the label to its left or above it."""
    claim = read_mark(cell.text)
    if claim and claim.names_its_subject:
        return claim
    above = [one for one in itertools.islice(page.layout.above(cell, 1), 1) if "status" in tags_of(one.text)]
    for label in (*page.layout.left(cell)[:1], *above):
        if words(label.text) and is_known(tags_of(label.text)) and not has_status_word(label.text):
            return read_mark(f"{label.text} {cell.text}") or claim
    return claim


def mark_weight(page: StatusPage, claim: Claim, cell: PageCell) -> Weight:
    if _is_name(page, claim, cell) or cites_another(page, claim, cell):
        return Weight.NONE
    if page.is_stamp(cell):
        return Weight.PLAIN
    if _is_fragment(page, claim, cell) or _is_label(page, claim, cell) or _is_value(page, claim, cell):
        return Weight.NONE
    if priced := [one for one in page.amounts.in_row(cell.row) if has_money([one.cell])]:
        return _priced_weight(page, claim, cell, priced)
    if _is_of_a_line(page, claim, cell):
        return Weight.NONE
    weight = Weight.PLAIN if claim.names_its_subject else _bare_weight(page, claim, cell)
    if claim.meaning in ("credit_note", "reversal"):
        return min(weight, _heading_weight(page, claim, cell))
    return weight


def cites_another(page: StatusPage, claim: Claim, cell: PageCell) -> bool:
    """Whether it names the invoice that this one replaces, or that this credit note reverses."""
    is_own_title = "credit_title" in claim.tags and page.has_title("credit_note")
    if "this" in claim.tags or "document" not in claim.tags or is_own_title:
        return False
    beside = [one.text for one in page.layout.right(cell)[:1] if regex.fullmatch(r"\S*\d\S*", one.text)]
    numbers = regex.findall(r"[\w/-]*\d[\w/-]*", without_dates(" ".join([cell.text, *beside])))
    others = [one for one in page.titles if one.cell and one.cell.row != cell.row and one.score >= 2]
    # A credit note that reverses an invoice, cited on a third document, leaves that one as it is.
    is_between_others = len(numbers) > 1 and page.is_below_total(cell) and page.has_title("invoice")
    if not numbers or not others or (claim.meaning in ("credit_note", "reversal") and not is_between_others):
        return False
    if "replaces" in status_lexicon("terms").tags(page.text):
        return True
    repeats = (one.text for one in page.cells if one.row != cell.row and not one.is_sentence)
    is_own = any(numbers[0] in regex.findall(r"[\w/-]+", text) for text in repeats)
    return not is_own and any(one.score >= 4 or (one.cell and one.cell.row < cell.row) for one in others)


def _bare_weight(page: StatusPage, claim: Claim, cell: PageCell) -> Weight:
    """For a word that does not say what it is said of."""
    is_set_off = page.is_large(cell) or is_decorated(cell)
    is_alone = all(len(one.text) == 1 for one in page.layout.rows[cell.row] if one.column != cell.column)
    in_letterhead = page.is_invoice and not page.is_below_total(cell)
    if not (is_alone or is_set_off or (in_letterhead and claim.meaning in ("void", "draft", "reversal"))):
        return Weight.NONE
    if claim.meaning == "draft" and not page.is_invoice:
        # On a bar's receipt it heads the beers.
        is_formal = not page.layout.is_till and page.amounts.with_role("net")
        return Weight.LIKELY if is_formal or not page.items else Weight.NONE
    if claim.meaning == "declined" and page.is_invoice and not page.is_near_a_card(cell):
        # A garage lists the work that was declined.
        return Weight.NONE if page.line_after(cell) and not is_set_off else Weight.POSSIBLE
    return Weight.PLAIN


def _heading_weight(page: StatusPage, claim: Claim, cell: PageCell) -> Weight:
    """A word such as "Refund" or "Annulation" also heads the terms, and ends a line of them."""
    if claim.tags & {"status", "approved"}:
        return Weight.PLAIN
    after = next(page.layout.below(cell), None)
    if not page.is_below_total(cell):
        heads_text = after and after.is_sentence and not (claim.names_its_subject or is_decorated(cell))
        return Weight.LIKELY if heads_text else Weight.PLAIN
    if is_decorated(cell):
        return Weight.LIKELY if page.items else Weight.PLAIN
    neighbours = (one for one in (page.line_before(cell), after) if one and not has_money([one]))
    if claim.ambiguous is not None or any(len(words(one.text)) > 3 for one in neighbours):
        return Weight.NONE
    return Weight.LIKELY if page.is_near_a_card(cell) or not page.items else Weight.NONE


def _priced_weight(page: StatusPage, claim: Claim, cell: PageCell, priced: list[PageAmount]) -> Weight:
    """Beside an amount, a status is that of one line, unless the amount is the whole total."""
    if page.total and all(one.abs != page.total.abs for one in priced):
        return Weight.NONE
    if "status" in claim.tags and len(page.items) < 2:
        return Weight.LIKELY if page.items else Weight.PLAIN
    if claim.ambiguous is not None or claim.meaning in ("draft", "credit_note", "refunded"):
        return Weight.NONE
    if not page.items:
        return Weight.LIKELY if page.is_invoice else Weight.PLAIN
    return Weight.LIKELY if page.is_below_total(cell) else Weight.NONE


def _is_name(page: StatusPage, claim: Claim, cell: PageCell) -> bool:
    """Whether the word is a logo, which the firm's name or address repeats."""
    if claim.names_its_subject:
        return False
    others = (one.text for one in page.cells if fold(cell.text) in fold(one.text) and not one.is_sentence)
    is_common = claim.meaning in ("draft", "hold") and claim.ambiguous is not None
    return any(_WEB_OR_FIRM.search(text) or (is_common and not read_mark(text)) for text in others)


def _is_fragment(page: StatusPage, claim: Claim, cell: PageCell) -> bool:
    """Whether the cell is a piece of running text, such as "VOID" over "AFTER 90 DAYS"."""
    if is_decorated(cell) or "status" in claim.tags:
        return False
    before = page.line_before(cell)
    ends_a_sentence = cell.text[0].islower() and cell.text.endswith((".", ","))
    # A letterhead has names and addresses, whose words can look like an unfinished sentence.
    is_in_text = before and (
        page.is_below_total(cell) or "open" in tags_of(before.text) or before.is_sentence
    )
    if ends_a_sentence or (before and is_in_text and runs_on(before, cell)):
        return True
    after = filter(None, (*page.layout.right(cell)[:1], page.line_after(cell)))
    is_open = not claim.names_its_subject and claim.meaning != "declined"
    return is_open and any(opens_terms(one.text) for one in after)


def _is_label(page: StatusPage, claim: Claim, cell: PageCell) -> bool:
    """Whether it heads a column, or labels a count or a date."""
    row, right = page.layout.rows[cell.row], page.layout.right(cell)[:1]
    if "status" in claim.tags:
        return False
    if is_item_heading(page.layout, cell.row) or sum(len(one.text) > 1 for one in row) > 3:
        return True
    if claim.names_its_subject:
        return any(fold(one.text) in ("no", "0", "") for one in right)
    if claim.meaning == "draft" and without_dates(cell.text) != cell.text:
        return True  # the day of a direct debit
    is_counted = "number" in claim.tags or any(_NO_OR_COUNT.fullmatch(one.text) for one in right)
    return not has_money(row) and (cell.text.endswith(":") or (is_counted and claim.meaning != "declined"))


def _is_value(page: StatusPage, claim: Claim, cell: PageCell) -> bool:
    """Whether it is the value of another field, as in "Reason: cancelled"."""
    if "status" in claim.tags or "document" in claim.tags or is_decorated(cell):
        return False
    left = page.layout.left(cell)[:1]
    labels = [*left, *filter(None, [page.line_before(cell)])]
    if any("policy" in tags_of(one.text) and not regex.search(r"\d|: ", one.text) for one in labels):
        return True
    is_beside = any(one.text.endswith(":") and one.overlap(cell) > -0.15 for one in left)
    return is_beside and not claim.names_its_subject


def _is_of_a_line(page: StatusPage, claim: Claim, cell: PageCell) -> bool:
    if not (page.total and page.items) or page.is_below_total(cell):
        return False
    if cell.row > page.table_top:
        is_whole = claim.tags & {"document", "payment"} and claim.meaning not in ("credit_note", "draft")
        return not is_whole or cell.row < page.items[-1].row
    # In an exchange, the word heads the goods that were brought back.
    is_exchange = page.items[0].value < 0 < page.total.value and page.items[0].row - cell.row < 4
    return is_exchange and "document" not in claim.tags
