"""The dates of issue and of payment, told from a document's other dates by their labels."""

import datetime
import itertools
from collections import Counter
from dataclasses import dataclass

import regex

from queueloop.builtin.invoices.dates import Written, find_dates, without_dates
from queueloop.builtin.invoices.figures import has_money, is_item_heading
from queueloop.builtin.invoices.guess import Candidate, Guess, rank
from queueloop.builtin.invoices.sheet import Sheet, Spot
from queueloop.builtin.invoices.wording import is_prose, lexicon, words

TIME = regex.compile(r"(?<![\d:])([01]?\d|2[0-3]):[0-5]\d")
_PLACE = regex.compile(r"(?:\p{Lu}[\p{L}.-]+ ?){1,3},(?: \p{L}{2,4})?")  # of a letter, as in "Lyon, le"
_SHARED = regex.compile(r"- ?/| (?:&|and|und|u\.|et|en|y|e) ")  # as in "delivery and invoice date"
_MARGIN = 0.04  # of the page, where a browser prints the date


@dataclass(frozen=True)
class Dated:
    """A date on the sheet, with the tags of its label."""

    written: Written
    spot: Spot
    tags: frozenset[str]


def find_dated(sheet: Sheet) -> list[Dated]:
    found = []
    for spot in sheet.spots:
        dates, position = find_dates(spot.text), 0
        periods = [
            pair
            for pair in itertools.pairwise(dates)
            if regex.fullmatch(r" ?(?:[-–—~]|\p{L}{1,7}) ?", spot.text[pair[0].end : pair[1].start])
        ]
        for written in dates:
            before = spot.text[position : written.start]
            timed = TIME.search(spot.text, max(written.start - 9, 0), written.end + 8) is not None
            ends_period = not timed and regex.search(
                r"(?<![\w-])\d\d?\.?(?:[./]\d\d?\.?| \p{L}+)? ?[-–—] ?$", before
            )
            is_print_stamp = timed and not before and _is_in_margin(sheet, spot)
            if ends_period or is_print_stamp or any(written in period for period in periods):
                tags = frozenset({"other"})
            else:
                # A till prints its own codes before the date and time.
                tags = _date_tags(sheet, spot, regex.split(r"\d", before)[-1] if timed else before)
                tags = (
                    frozenset()
                    if timed and not words(before) and not tags & {"date", "due", "issue"}
                    else tags
                )
            found.append(Dated(written, spot, tags))
            position = written.end
    return found


def _is_in_margin(sheet: Sheet, spot: Spot) -> bool:
    """Whether a cell stands where a browser prints the date, beside the page's title or address."""
    is_outermost = (spot.box[1] < _MARGIN and spot.row == 0) or spot.box[3] > 1 - _MARGIN
    return is_outermost and len(sheet.rows[spot.row]) > 1 and not sheet.narrow


def _date_tags(sheet: Sheet, spot: Spot, before: str) -> frozenset[str]:
    known = lexicon("references")
    if words(before):
        return _label_tags(before)
    beside = [other.text for other in sheet.left(spot) if other.text.strip(" :")][:1]
    over = [
        other.text
        for other in itertools.islice(sheet.above(spot), 1)
        if not is_item_heading(sheet, other.row)
    ]
    if has_money(sheet.rows[spot.row]):
        over = [label for label in over if known.tags(label) != {"date"}]  # that heads the dates of charges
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
    if {"invoice", "date"} <= tags and _SHARED.search(label):
        tags -= {"other"}
    if tags <= {"of"} and _PLACE.fullmatch(label.strip()):
        return frozenset({"date"})
    strange = [word for word in known.unknown_words(label) if len(word) > 3]
    return tags | {"strange"} if strange else tags


def guess_issue_date(sheet: Sheet, dated: list[Dated], order: str | None) -> Guess[datetime.date]:
    rows = Counter(day for one in dated for day in one.written.read(order))
    found = [
        Candidate(day, _issue_score(sheet, one) + 0.5 * (rows[day] > 1), one.spot)
        for one in dated
        for day in one.written.read(order)
    ]
    # The only date on a document needs no label.
    guess = rank(found, enough=1 if len(rows) == 1 else 2, lead=1)
    is_far_ahead = guess.value is not None and guess.value.year > datetime.date.today().year + 1
    return Guess(guess.candidates, guess.sure and not is_far_ahead)


def _issue_score(sheet: Sheet, dated: Dated) -> float:
    tags, spot = dated.tags, dated.spot
    own = bool(tags & {"invoice", "credit", "document"})
    if "due" in tags or "other" in tags:
        return -2
    if "paid" in tags or "order" in tags:
        return 2 if "paid" in tags else 1
    if "issue" in tags or (own and tags & {"date", "of"}):
        score = 5.0
    elif own or "date" in tags:
        score = 3.5
    elif has_money(sheet.rows[spot.row]):
        score = 0.5  # of a line item or a payment
    else:
        is_alone = not words(without_dates(spot.text))
        score = 1 + is_alone + bool(TIME.search(sheet.row_text(spot.row)))
    return score - ("strange" in tags) * min(1.5, score / 2) - is_prose(spot.text) - 1.5 * (spot.page > 1)


def due_date(dated: list[Dated], order: str | None) -> Guess[datetime.date]:
    due = (one for one in dated if "due" in one.tags and not one.tags & {"other"})
    found = (
        Candidate(day, -is_prose(one.spot.text), one.spot) for one in due for day in one.written.read(order)
    )
    return rank(found, enough=-1, lead=1)


def order_shown(sheet: Sheet, dated: list[Dated]) -> str | None:
    """The order of day and month, where the document's own dates allow only one."""
    in_digits = [one for one in dated if one.written.mark]
    spelled = {day for one in dated if not one.written.mark for day in one.written.readings.values()}
    shown: set[str] = set()
    for one in in_digits:
        readings = {order: day for order, day in one.written.readings.items() if order != "ymd"}
        echoed = [order for order, day in readings.items() if day in spelled]
        if len(readings) == 1 or len(echoed) == 1:
            shown.update(echoed or readings)
    return shown.pop() if len(shown) == 1 else None if shown else _order_by_terms(sheet, in_digits)


def _order_by_terms(sheet: Sheet, dated: list[Dated]) -> str | None:
    """The order in which the due date is as many days after another date as the terms say."""
    text = " ".join(spot.text for spot in sheet.spots)
    terms = {int(one or other) for one, other in regex.findall(r"(?i)\bnet ?(\d\d?)\b|\b(\d\d?) days", text)}
    fitting = {
        order
        for due in [one for one in dated if "due" in one.tags][:3]
        for start in dated[:10]
        for order in {"dmy", "mdy"} & due.written.readings.keys() & start.written.readings.keys()
        if (due.written.readings[order] - start.written.readings[order]).days in terms - {0}
    }
    return fitting.pop() if len(fitting) == 1 else None
