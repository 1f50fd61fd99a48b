"""When a bill must be paid: a printed date, or else the one that its terms lead to."""

import calendar
import datetime
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from queueloop.builtin.invoices.dates import without_dates
from queueloop.builtin.invoices.guess import ValueCandidate, rank
from queueloop.builtin.invoices.issue_dates import PageDate
from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.lexicon import Phrase, is_prose, lexicon, words
from queueloop.builtin.invoices.sentences import Sentence, clause_around, find_sentences

_COUNT = regex.compile(r"(?<![\d.,/-])\(?(\d{1,3})\)?[ -]?$")
_NET = regex.compile(
    r"(?i)(?P<early>\b\d(?:[.,]\d)?(?:/|% ?)\d\d?,? ?)?(?:\bnett?o?[ -]?|\bn/)(?P<days>\d{1,3})"
    r"(?![\d%]|[.,:/]\d| \d| ?(?:[%€$£]|k?g\b|lbs?\b|oz\b|ml\b))"
)
_DAY_OF_MONTH = regex.compile(r"(?<![\d.,])(\d\d?)(?:st|nd|rd|th|er|e|\.|°)?(?: \p{L}{1,3}){0,3} ?$")
_DAY_AFTER_MONTH_END = regex.compile(r",? (?:le|al|\+) ?(\d\d?)\b(?![./-]\d)")
_UNITS = frozenset({"days", "working_days", "weeks"})
_SUBJECTS = frozenset({"pay", "debit", "late", "other"})
_MAX_DAYS = 180
_COUNTING_SLACK = 3  # days
_PRINTED, _IN_WORDS, _COLLECTED = 3, 2, 1


@dataclass(frozen=True)
class _Deadline:
    start: int  # in its sentence
    end: int
    days: tuple[datetime.date, ...]  # several if it can be read two ways
    score: float


class _Wording:
    """A sentence, after the label that stands beside or over it."""

    def __init__(self, layout: Layout, sentence: Sentence) -> None:
        self.sentence = sentence
        label = _label(layout, sentence.cells[0][0]) if sentence.cells[0][1] == 0 else ""
        self.offset = len(label)
        self.text = label + sentence.text
        self.phrases = lexicon("terms").find(self.text)

    def within(self, start: int, end: int) -> list[Phrase]:
        return [phrase for phrase in self.phrases if start <= phrase.start < end]

    def tags(self, start: int, end: int) -> set[str]:
        return {tag for phrase in self.within(start, end) for tag in phrase.tags}

    def clause(self, start: int, end: int) -> tuple[int, int]:
        return clause_around(self.text, start, end, self.phrases)

    def tags_right_before(self, position: int) -> frozenset[str]:
        last = self.within(0, position)[-1:]
        return last[0].tags if last and not words(self.text[last[0].end : position]) else frozenset()

    def subject(self, start: int, end: int) -> set[str]:
        """What the deadline at a span is for: `pay`, `debit`, both, or neither."""
        first, last = self.clause(start, end)
        own = self.tags(first, last)
        if "other" in own or "late" in self.tags(first, start):
            return set()
        earlier = [phrase.tags for phrase in self.within(0, first) if phrase.tags & _SUBJECTS][-1:]
        return (own & {"pay", "debit"}) or {tag for tags in earlier for tag in tags & {"pay", "debit"}}


def _label(layout: Layout, cell: PageCell) -> str:
    beside = [other for other in layout.left(cell) if other.text != ":"][:1]
    if is_prose(cell.text) or ":" in cell.text:
        return ""
    for other in itertools.chain(beside, itertools.islice(layout.above(cell, within=1.5), 1)):
        is_label = len(words(other.text)) <= 4 and not any(map(str.isdigit, other.text))
        if is_label and lexicon("terms").tags(other.text) & (_SUBJECTS | {"discount"}):
            return f"{other.text}: "
    return ""


def find_due_date(
    layout: Layout, dates: list[PageDate], order: str | None, issued: datetime.date | None
) -> datetime.date | None:
    order = order or _order_of(issued, dates)
    by_cell = {cell: list(own) for cell, own in itertools.groupby(dates, lambda date: date.cell)}
    printed: list[ValueCandidate[datetime.date]] = []
    from_terms: list[ValueCandidate[datetime.date]] = []
    for sentence in find_sentences(layout):
        own = [date for cell, _ in sentence.cells for date in by_cell.get(cell, ())]
        if own or lexicon("terms").find(sentence.text):
            wording = _Wording(layout, sentence)
            dated = list(_printed_dates(layout, wording, own, order))
            counted = list(_terms(wording, issued)) if issued else []
            for deadline in _without_discount(wording, [*dated, *counted]):
                days = (day for day in deadline.days if not issued or day >= issued)
                found = printed if deadline in dated else from_terms
                found += (ValueCandidate(day, deadline.score) for day in days)
    # The terms choose between two printed dates, or between two readings of one.
    agreed = {candidate.value for candidate in from_terms}
    printed = [ValueCandidate(one.value, one.score + 0.25 * (one.value in agreed)) for one in printed]
    guess = rank(printed or from_terms, min_score=0, margin=0.25)
    return guess.value if guess.sure else None


def _order_of(issued: datetime.date | None, dates: list[PageDate]) -> str | None:
    """The order in which the issue date is printed."""
    readings = (reading for date in dates if date.match.separator for reading in date.match.readings.items())
    orders = {order for order, day in readings if day == issued}
    return orders.pop() if len(orders) == 1 else None


def _without_discount(wording: _Wording, deadlines: list[_Deadline]) -> list[_Deadline]:
    """Of a sentence's deadlines, those for the full amount."""
    tags = wording.tags(0, len(wording.text))
    if len({deadline.days for deadline in deadlines}) < 2:
        return [deadline for deadline in deadlines if not _is_discounted(wording, deadline)]
    if not tags & {"discount", "at_once", "net"} and "%" not in wording.text:
        return deadlines
    # The last may be given twice, in days and as a date, and vendors count the days in different ways.
    last = max(max(deadline.days) for deadline in deadlines)
    return [deadline for deadline in deadlines if (last - max(deadline.days)).days <= _COUNTING_SLACK]


def _is_discounted(wording: _Wording, deadline: _Deadline) -> bool:
    own = wording.tags(*wording.clause(deadline.start, deadline.end))
    is_offer = "discount" in wording.tags(0, len(wording.text)) and "%" in wording.text
    has_rate = regex.match(r"[ :-]*\d(?:[.,]\d+)? ?%", wording.text[deadline.end :])  # as in "14 days 3%"
    return not own & {"net", "no_discount"} and bool("discount" in own or is_offer or has_rate)


def _printed_dates(
    layout: Layout, wording: _Wording, dates: list[PageDate], order: str | None
) -> Iterator[_Deadline]:
    for date in dates:
        place = wording.sentence.place_of(date.cell, date.match.start)
        if place is None or not (days := tuple(date.match.days(order))):
            continue
        start = wording.offset + place
        end = start + date.match.end - date.match.start
        subject, lead = wording.subject(start, end), wording.tags_right_before(start)
        is_labelled = "due" in date.tags and "other" not in date.tags
        if is_labelled and (subject or not is_prose(wording.text)):
            score: float = _IN_WORDS if is_prose(date.cell.text) else _PRINTED
        elif "by" in lead and (subject or wording.tags(*wording.clause(start, end)) & {"no_discount", "net"}):
            score = _IN_WORDS
        elif "debit" in subject and lead & {"on", "debit"} and not _dates_mandate(wording.text[:start]):
            score = _COLLECTED
        else:
            continue
        # In a table of terms, the discount stands in a cell of its own.
        beside = lexicon("terms").tags(" ".join(cell.text for cell in layout.right(date.cell)))
        yield _Deadline(start, end, days, score - 0.5 * ("discount" in beside))


def _dates_mandate(before: str) -> bool:
    """True of "direct debit mandate of", and of "invoice of" in a sentence about a direct debit."""
    last = " ".join(before.split()[-3:])
    return "mandat" in last.lower() or bool(lexicon("references").tags(last) & {"invoice", "order", "issue"})


def _terms(wording: _Wording, issued: datetime.date) -> Iterator[_Deadline]:
    counted = [*_net_terms(wording, issued), *_counted_terms(wording, issued)]
    yield from counted
    for phrase in wording.phrases:
        if "pay" not in wording.subject(phrase.start, phrase.end):
            continue
        if "next_month" in phrase.tags and (day := _in_next_month(wording, phrase, issued)):
            yield _Deadline(phrase.start, phrase.end, (day,), _IN_WORDS)
        elif "at_once" in phrase.tags and not counted and not _UNITS & wording.tags(0, len(wording.text)):
            yield _Deadline(phrase.start, phrase.end, (issued,), _COLLECTED)


def _net_terms(wording: _Wording, issued: datetime.date) -> Iterator[_Deadline]:
    """Terms such as "Net 30", which need no other word where they stand alone."""
    for match in _NET.finditer(wording.text):
        rest, count = wording.text[: match.start()] + wording.text[match.end() :], int(match["days"])
        is_alone = not lexicon("terms").unknown_words(rest) and not regex.search(r"\d", rest)
        is_usual = count <= 120 and (count % 5 == 0 or count % 7 == 0) and "netto" not in match[0].lower()
        has_subject = "pay" in wording.subject(*match.span()) and count <= _MAX_DAYS
        if has_subject or match["early"] or (is_alone and is_usual):
            yield _Deadline(*match.span(), (_after(wording, match.end(), issued, count),), _IN_WORDS)


def _counted_terms(wording: _Wording, issued: datetime.date) -> Iterator[_Deadline]:
    for unit in (phrase for phrase in wording.phrases if phrase.tags & _UNITS):
        start, count = _count_before(wording, unit)
        if not 0 <= count <= _MAX_DAYS:
            continue
        first, last = wording.clause(start, unit.end)
        tags, lead = wording.tags(first, last), wording.tags_right_before(start)
        is_own_term = tags & {"net", "no_discount", "month_end", "after_month_end"} and not tags & _SUBJECTS
        is_led = bool(
            lead & {"within", "pay", "net", "by"}
            or not words(wording.text[first:start])
            or regex.search(r"(?i)(?:\ba|:) ?$", wording.text[:start])  # as in "pago a 30 días"
        )
        if is_own_term or (is_led and "pay" in wording.subject(start, unit.end)):
            if "working_days" in unit.tags:
                day = _after_working_days(issued, count)
            else:
                day = _after(wording, unit.end, issued, count * (7 if "weeks" in unit.tags else 1))
            yield _Deadline(start, unit.end, (day,), _IN_WORDS)


def _count_before(wording: _Wording, unit: Phrase) -> tuple[int, int]:
    """Where the number before a unit starts, and its value or -1. It may be spelled, as in "thirty (30)"."""
    digits = _COUNT.search(without_dates(wording.text), 0, unit.start)
    start = digits.start() if digits else unit.start
    if spelled := next(filter(str.isdigit, wording.tags_right_before(start)), None):
        return wording.within(0, start)[-1].start, int(digits[1] if digits else spelled)
    return start, int(digits[1]) if digits else -1


def _after(wording: _Wording, position: int, issued: datetime.date, count: int) -> datetime.date:
    following = wording.within(position, position + 30)
    days = datetime.timedelta(count)
    if any("after_month_end" in phrase.tags for phrase in following):
        return _month_end(issued) + days
    if ending := next((phrase for phrase in following if "month_end" in phrase.tags), None):
        # Thirty days stand for a month here, whatever its length.
        end = _month_end(issued + days) if count % 30 else _month_end(issued, count // 30)
        more = _DAY_AFTER_MONTH_END.match(wording.text, ending.end)
        return end + datetime.timedelta(int(more[1]) if more else 0)
    return issued + days


def _after_working_days(issued: datetime.date, count: int) -> datetime.date:
    days = (issued + datetime.timedelta(n) for n in itertools.count(1))
    return [issued, *itertools.islice((day for day in days if day.weekday() < 5), count)][-1]


def _in_next_month(wording: _Wording, phrase: Phrase, issued: datetime.date) -> datetime.date | None:
    end = _month_end(issued, 1)
    if (match := _DAY_OF_MONTH.search(wording.text, 0, phrase.start)) and int(match[1]):
        return end.replace(day=min(int(match[1]), end.day))
    is_end = wording.text[phrase.start :].lower().startswith("end ")
    return end if is_end or wording.tags(phrase.start - 20, phrase.start) & {"end", "month_end"} else None


def _month_end(day: datetime.date, months_later: int = 0) -> datetime.date:
    year, month = divmod(12 * day.year + day.month - 1 + months_later, 12)
    return datetime.date(year, month + 1, calendar.monthrange(year, month + 1)[1])
