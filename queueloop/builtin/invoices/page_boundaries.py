"""Deciding on which pages of a file another document begins."""

import datetime
from dataclasses import dataclass, field
from decimal import Decimal
from enum import IntEnum

from queueloop.builtin.invoices.page_marks import PageMarks, marks_of
from queueloop.core.document import Document

_MIN_QUOTED_NUMBER = 5  # characters; a shorter number turns up in any text
_MAX_OWN_DATES = 6  # readings; a page with more is a list of calls, hours or payments


class _Verdict(IntEnum):
    SAME = 0
    DOUBT = 1
    NEW = 2


@dataclass(frozen=True)
class Start:
    page: int
    is_sure: bool


@dataclass
class _Pages:
    """The pages of the document so far."""

    first: PageMarks  # the first that shows an amount, a title or a number
    last: PageMarks
    numbered: PageMarks | None = None
    totals: set[Decimal] = field(default_factory=set)
    amounts: set[Decimal] = field(default_factory=set)
    dates: set[datetime.date] = field(default_factory=set)
    times: set[str] = field(default_factory=set)

    def add(self, page: PageMarks) -> None:
        if not (self.amounts or self.first.is_bill or self.numbered):
            self.first = page
        self.last = page
        self.numbered = self.numbered or (page if page.number else None)
        self.totals |= page.totals
        self.amounts |= page.amounts
        self.dates |= page.dates
        self.times |= page.times

    @property
    def expects_more(self) -> bool:
        number, count = self.last.place or (0, 0)
        return number < (count or 0)


def find_starts(document: Document) -> list[Start]:
    """The pages after the first on which a document begins, or may."""
    marks = [marks_of(page) for page in document.pages]
    last_with_amount = max((at for at, page in enumerate(marks) if page.amounts), default=0)
    starts = []
    since_sure = since_doubt = _Pages(marks[0], marks[0])
    for at, page in enumerate(marks[: last_with_amount + 1]):
        # After a doubtful start, a page may go on from either document.
        verdict = min(_judge(since_sure, page), _judge(since_doubt, page))
        if verdict is not _Verdict.SAME:
            starts.append(Start(at + 1, verdict is _Verdict.NEW))
            since_doubt = _Pages(page, page)
        if verdict is _Verdict.NEW:
            since_sure = since_doubt
        since_doubt.add(page)
    return starts


def _judge(so_far: _Pages, page: PageMarks) -> _Verdict:
    if not so_far.amounts:
        return _Verdict.SAME  # a covering letter, or a head without its rows
    by_number = _by_number(so_far, page)
    if by_number is not None:
        return by_number
    if page.is_later_page or (so_far.expects_more and not page.place):
        return _Verdict.SAME
    if page.title is not None and not page.is_bill and not (page.is_paid and page.times):
        # Utilities and clinics call their bills statements.
        may_be_bill = page.title == "statement" and page.totals and not page.totals & so_far.totals
        is_apart = not _is_same_vendor(so_far, page) or (
            _is_other_day(so_far, page) and page.title == so_far.first.title
        )
        return _Verdict.DOUBT if may_be_bill and is_apart else _Verdict.SAME
    if page.totals & so_far.totals or (page.is_card_slip and page.amounts & so_far.totals):
        return _with_same_total(so_far, page)
    return _with_other_total(so_far, page)


def _by_number(so_far: _Pages, page: PageMarks) -> _Verdict | None:
    """None if the documents' numbers do not settle it."""
    known = so_far.numbered
    if known is None or known.number is None:
        return None
    is_quoted = len(known.number) >= _MIN_QUOTED_NUMBER and known.number in page.text
    if page.number == known.number or (is_quoted and not page.number):
        # Two vendors may use the same number, and a credit note names its invoice.
        is_other = page.is_bill and page.totals and not page.totals & so_far.amounts
        is_credit = page.title == "credit_note" and so_far.first.title != "credit_note"
        is_apart = _is_other_day(so_far, page) or page.first_row not in so_far.first.text
        is_later_page = page.is_later_page or so_far.expects_more
        if is_credit or (is_other and _is_other_day(so_far, page) and not _is_same_vendor(so_far, page)):
            return _Verdict.NEW
        is_whole = is_other and so_far.totals and not so_far.totals & page.amounts and not is_later_page
        return _Verdict.DOUBT if is_whole and is_apart else _Verdict.SAME
    if not (page.number and page.is_invoice_number and known.is_invoice_number):
        return None
    if page.title is not None and not page.is_bill:
        return None  # such as a statement that lists earlier invoices
    if page.is_later_page:
        return _Verdict.NEW if page.is_bill and page.totals and so_far.totals else _Verdict.SAME
    if _is_misread(page.number, known.number) and not _is_other_day(so_far, page):
        return None
    return _Verdict.NEW if page.is_bill or page.totals or page.dates else None


def _is_misread(one: str, other: str) -> bool:
    """Whether they differ only as OCR makes them, or one is the other without its prefix."""
    lookalikes = str.maketrans("oilsb", "01158")
    shorter, longer = sorted((one.translate(lookalikes), other.translate(lookalikes)), key=len)
    return longer.endswith(shorter) and len(shorter) >= min(len(longer), _MIN_QUOTED_NUMBER)


def _with_same_total(so_far: _Pages, page: PageMarks) -> _Verdict:
    """A copy, a payment slip or a card slip; or else the same thing bought again."""
    is_other_day = _is_other_day(so_far, page)
    if _share(page.words, so_far.first.words) > 0.7 and len(page.dates) <= _MAX_OWN_DATES:
        is_again = is_other_day or _is_other_time(so_far, page) or _is_other_number(so_far, page)
        return _Verdict.NEW if is_again else _Verdict.SAME
    if page.is_card_slip or not (page.is_bill or page.is_paid):
        return _Verdict.SAME
    if not _is_same_vendor(so_far, page) and (is_other_day or not page.amounts <= so_far.amounts):
        is_itemised = len(page.amounts - so_far.amounts) > 1
        return _Verdict.NEW if is_other_day and is_itemised else _Verdict.DOUBT
    return _Verdict.DOUBT if is_other_day and max(page.totals) not in so_far.totals else _Verdict.SAME


def _with_other_total(so_far: _Pages, page: PageMarks) -> _Verdict:
    is_list = len(page.dates) > _MAX_OWN_DATES and not page.is_bill
    is_dated = bool(page.dates) and not is_list
    opens = [page.is_bill, page.number is not None, page.place is not None, page.is_paid, bool(page.times)]
    signs = sum(opens) + is_dated
    is_same_vendor = _is_same_vendor(so_far, page)
    differs = _is_other_day(so_far, page) or _is_other_time(so_far, page) or _is_other_number(so_far, page)
    if is_list or not signs:
        return _Verdict.SAME
    if not (page.totals and so_far.totals):
        # Either may go on over several pages, so the new one must have a head of its own.
        has_head = (page.is_bill or page.is_invoice_number or bool(page.times)) and is_dated and differs
        if has_head and (so_far.totals or not is_same_vendor):
            return _Verdict.NEW if signs >= 3 or not is_same_vendor else _Verdict.DOUBT
        return _Verdict.SAME
    if max(page.totals) in so_far.amounts and not is_same_vendor and signs >= 2:
        return _Verdict.DOUBT  # perhaps the receipt for an expense that the invoice passes on
    if differs:
        is_twin = _share(page.words, so_far.first.words) > 0.5
        return _Verdict.NEW if signs >= 2 or is_twin else _Verdict.SAME if is_same_vendor else _Verdict.DOUBT
    if is_same_vendor:
        is_whole = is_dated and (page.is_bill or (page.is_paid and so_far.first.is_paid))
        return _Verdict.DOUBT if is_whole and not so_far.totals <= page.amounts else _Verdict.SAME
    if signs >= 2 and (page.is_bill or page.times or page.is_invoice_number):
        return _Verdict.NEW if is_dated else _Verdict.DOUBT
    return _Verdict.DOUBT if page.is_bill or (page.is_paid and (is_dated or page.is_till)) else _Verdict.SAME


def _is_other_day(so_far: _Pages, page: PageMarks) -> bool:
    return bool(page.dates and so_far.dates) and page.all_dates.isdisjoint(so_far.dates)


def _is_other_time(so_far: _Pages, page: PageMarks) -> bool:
    return bool(page.times and so_far.times) and page.times.isdisjoint(so_far.times)


def _is_other_number(so_far: _Pages, page: PageMarks) -> bool:
    known = so_far.numbered and so_far.numbered.number
    return bool(known and page.number and not _is_misread(known, page.number))


def _is_same_vendor(so_far: _Pages, page: PageMarks) -> bool:
    """Whether the page's first rows say mostly what the document has said already."""
    return 3 * len(page.letterhead & so_far.first.words) >= 2 * len(page.letterhead)


def _share(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / max(len(one | other), 1)
