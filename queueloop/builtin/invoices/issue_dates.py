"""Picking the issue date by its label, and inferring the order of day and month."""

import datetime
import itertools
from collections import Counter
from dataclasses import dataclass

import regex

from queueloop.builtin.invoices.amount_roles import has_money, is_item_heading
from queueloop.builtin.invoices.dates import DateMatch, find_dates, without_dates
from queueloop.builtin.invoices.guess import Guess, ValueCandidate, rank
from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.lexicon import is_prose, lexicon, words

TIME = regex.compile(r"(?<![\d:])([01]?\d|2[0-3]):[0-5]\d")
_PLACE = regex.compile(r"(?:\p{Lu}[\p{L}.-]+ ?){1,3},(?: \p{L}{2,4})?")  # of a letter, as in "Lyon, le"
_COMBINED_LABEL = regex.compile(r"- ?/| (?:&|and|und|u\.|et|en|y|e) ")  # as in "delivery and invoice date"
_MARGIN = 0.04  # of the page, where a browser prints the date


@dataclass(frozen=True)
class PageDate:
    """A date on the page, with the tags of its label."""

    match: DateMatch
    cell: PageCell
    tags: frozenset[str]


def find_page_dates(layout: Layout) -> list[PageDate]:
    found = []
    for cell in layout.cells:
        matches, position = find_dates(cell.text), 0
        periods = [
            pair
            for pair in itertools.pairwise(matches)
            if regex.fullmatch(r" ?(?:[-–—~]|\p{L}{1,7}) ?", cell.text[pair[0].end : pair[1].start])
        ]
        for match in matches:
            before = cell.text[position : match.start]
            timed = TIME.search(cell.text, max(match.start - 9, 0), match.end + 8) is not None
            ends_period = not timed and regex.search(
                r"(?<![\w-])\d\d?\.?(?:[./]\d\d?\.?| \p{L}+)? ?[-–—] ?$", before
            )
            is_print_stamp = timed and not before and _is_in_margin(layout, cell)
            if ends_period or is_print_stamp or any(match in period for period in periods):
                tags = frozenset({"other"})
            else:
                # A till prints its own codes before the date and time.
                tags = _date_tags(layout, cell, regex.split(r"\d", before)[-1] if timed else before)
                if timed and not words(before) and not tags & {"date", "due", "issue"}:
                    tags = frozenset()
            found.append(PageDate(match, cell, tags))
            position = match.end
    return found


def _is_in_margin(layout: Layout, cell: PageCell) -> bool:
    """Whether a cell stands where a browser prints the date, beside the page's title or address."""
    is_outermost = (cell.box[1] < _MARGIN and cell.row == 0) or cell.box[3] > 1 - _MARGIN
    return is_outermost and len(layout.rows[cell.row]) > 1 and not layout.is_narrow


def _date_tags(layout: Layout, cell: PageCell, before: str) -> frozenset[str]:
    known = lexicon("references")
    if words(before):
        return _label_tags(before)
    beside = [other.text for other in layout.left(cell) if other.text.strip(" :")][:1]
    over = [c.text for c in itertools.islice(layout.above(cell), 1) if not is_item_heading(layout, c.row)]
    if has_money(layout.rows[cell.row]):
        over = [label for label in over if known.tags(label) != {"date"}]  # a column of charge dates
    for label in (*beside, *over):
        if not regex.search(r"\d{3}", label) and known.tags(label) - {"number", "of"} and not is_prose(label):
            return _label_tags(label)
    return frozenset()


def _label_tags(label: str) -> frozenset[str]:
    known = lexicon("references")
    # In "Customer 1175 Date:" only the last word labels the date; in "Order 17 of" the first does too.
    tail = regex.split(r"\d|[|·•;]", label)[-1]
    label = tail if tail.lstrip(" ,-–")[:1].isupper() and known.tags(tail) - {"of"} else label
    first = label.partition("/")[0]  # of "invoice date / delivery date"
    label = first if "date" in known.tags(first) else label
    tags = known.tags(" ".join(label.split()[-7:]))
    if {"invoice", "date"} <= tags and _COMBINED_LABEL.search(label):
        tags -= {"other"}
    if tags <= {"of"} and _PLACE.fullmatch(label.strip()):
        return frozenset({"date"})
    unknown = [word for word in known.unknown_words(label) if len(word) > 3]
    return tags | {"strange"} if unknown else tags


def guess_issue_date(layout: Layout, dates: list[PageDate], order: str | None) -> Guess[datetime.date]:
    rows = Counter(day for one in dates for day in one.match.days(order))
    found = [
        ValueCandidate(day, _issue_score(layout, one) + 0.5 * (rows[day] > 1), one.cell)
        for one in dates
        for day in one.match.days(order)
    ]
    # The only date on a document needs no label.
    guess = rank(found, min_score=1 if len(rows) == 1 else 2, margin=1)
    is_far_ahead = guess.value is not None and guess.value.year > datetime.date.today().year + 1
    return Guess(guess.candidates, guess.sure and not is_far_ahead)


def _issue_score(layout: Layout, date: PageDate) -> float:
    tags, cell = date.tags, date.cell
    own = bool(tags & {"invoice", "credit", "document"})
    if "due" in tags or "other" in tags:
        return -2
    if "paid" in tags or "order" in tags:
        return 2 if "paid" in tags else 1
    if "issue" in tags or (own and tags & {"date", "of"}):
        score = 5.0
    elif own or "date" in tags:
        score = 3.5
    elif has_money(layout.rows[cell.row]):
        score = 0.5  # of a line item or a payment
    else:
        is_alone = not words(without_dates(cell.text))
        score = 1 + is_alone + bool(TIME.search(layout.row_text(cell.row)))
    return score - ("strange" in tags) * min(1.5, score / 2) - is_prose(cell.text) - 1.5 * (cell.page > 1)


def infer_date_order(layout: Layout, dates: list[PageDate]) -> str | None:
    """The order of day and month, where the document's own dates allow only one."""
    in_digits = [one for one in dates if one.match.separator]
    spelled = {day for one in dates if not one.match.separator for day in one.match.readings.values()}
    shown: set[str] = set()
    for one in in_digits:
        readings = {order: day for order, day in one.match.readings.items() if order != "ymd"}
        echoed = [order for order, day in readings.items() if day in spelled]
        if len(readings) == 1 or len(echoed) == 1:
            shown.update(echoed or readings)
    return shown.pop() if len(shown) == 1 else None if shown else _order_by_terms(layout, in_digits)


def _order_by_terms(layout: Layout, dates: list[PageDate]) -> str | None:
    """The date order under which the due date agrees with payment terms such as "Net 30"."""
    text = " ".join(cell.text for cell in layout.cells)
    terms = {int(one or other) for one, other in regex.findall(r"(?i)\bnet ?(\d\d?)\b|\b(\d\d?) days", text)}
    fitting = {
        order
        for due in [one for one in dates if "due" in one.tags][:3]
        for start in dates[:10]
        for order in {"dmy", "mdy"} & due.match.readings.keys() & start.match.readings.keys()
        if (due.match.readings[order] - start.match.readings[order]).days in terms - {0}
    }
    return fitting.pop() if len(fitting) == 1 else None
