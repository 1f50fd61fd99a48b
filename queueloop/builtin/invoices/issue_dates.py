"""Picking the issue date by its label, and inferring the order of day and month."""

import datetime
import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import regex

from queueloop.builtin.invoices.amount_roles import has_money, is_item_heading
from queueloop.builtin.invoices.dates import DateMatch, find_compact_dates, find_dates, without_dates
from queueloop.builtin.invoices.guess import Guess, Mention
from queueloop.builtin.invoices.layout import TIME, Layout, PageCell
from queueloop.builtin.invoices.lexicon import is_prose, lexicon, words
from queueloop.builtin.invoices.ranking import DOUBTED, bucket, features, rank_mentions

_PLACE = regex.compile(r"(?:\p{Lu}[\p{L}.-]+ ?){1,3},(?: \p{L}{2,4})?")  # of a letter, as in "Lyon, le"
_COMBINED_LABEL = regex.compile(r"- ?/| (?:&|and|und|u\.|et|en|y|e) ")  # as in "delivery and invoice date"
_USUAL_TERMS = (7, 8, 10, 14, 15, 20, 21, 28, 30, 31, 45, 60, 90)  # days
_MAX_DATES = 200
_MARGIN = 0.04  # of the page, where a browser prints the date


@dataclass(frozen=True)
class PageDate:
    """A date on the page, with the tags of its label."""

    match: DateMatch
    cell: PageCell
    tags: frozenset[str]


def find_page_dates(layout: Layout, language: str | None = None) -> list[PageDate]:
    found = []
    for cell in layout.cells:
        matches, position = [match.in_language(language) for match in find_dates(cell.text)], 0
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
                tags = frozenset({"other", "stamp" if is_print_stamp else "period"})
            else:
                # A till prints its own codes before the date and time.
                tags = _date_tags(layout, cell, regex.split(r"\d", before)[-1] if timed else before)
                if timed and not words(before) and not tags & {"date", "due", "issue"}:
                    tags = frozenset()
            found.append(PageDate(match, cell, tags))
            position = match.end
    return found + [one for one in _compact_dates(layout) if "date" in one.tags or not found]


def _compact_dates(layout: Layout) -> Iterator[PageDate]:
    for cell in layout.cells:
        for match in find_compact_dates(cell.text):
            tags = _date_tags(layout, cell, cell.text[: match.start])
            if "number" not in tags:
                yield PageDate(match, cell, tags | {"compact"})


def _is_in_margin(layout: Layout, cell: PageCell) -> bool:
    """Whether a cell stands where a browser prints the date, beside the page's title or address."""
    is_outermost = (cell.box[1] < _MARGIN and cell.row == 0) or cell.box[3] > 1 - _MARGIN
    return is_outermost and len(layout.rows[cell.row]) > 1 and not layout.is_till


def _date_tags(layout: Layout, cell: PageCell, before: str) -> frozenset[str]:
    known = lexicon("references")
    if words(before):
        return _label_tags(known.respell(before) if cell.ocr else before)
    beside = [other.text for other in layout.left(cell) if other.text.strip(" :")][:1]
    over = [
        c.text
        for c in itertools.islice(layout.above(cell, within=3), 1)
        if not is_item_heading(layout, c.row)
    ]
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
    opening = label.partition(",")[0]  # of "Date of issue, under section 12 of the Act:"
    if label.rstrip().endswith(":") and "date" in known.tags(opening) and not known.tags(tail) - {"of"}:
        label = opening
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
    """A date that can be read two ways is ranked by its first reading. The checks ask which it is."""
    found = [(days[0], one) for one in dates[:_MAX_DATES] if (days := one.match.days(order))]
    counts = Counter(day for day, _ in found)
    due = {day for day, one in found if "due" in one.tags}
    kinds = {_label_kind(one) for _, one in found}
    best_kind = next((kind for kind in ("issue", "document", "date") if kind in kinds), None)
    best_days = {day for day, one in found if _label_kind(one) == best_kind}
    mentions = [
        Mention(
            day,
            one.cell,
            _place_features(layout, one)
            | features(
                bucket("days printed", len(counts), 2, 3, 5),
                bucket("times printed", counts[day], 2, 4),
                best_label=_label_kind(one) == best_kind,
                only_best_label=best_days == {day},
                first=index == 0,
                due_follows=any((later - day).days in _USUAL_TERMS for later in due),
                also_due=day in due,
                latest=len(counts) > 1 and day == max(counts.keys() - due, default=None),
                far_from_others=len(counts) > 2
                and all(abs((day - d).days) > 200 for d in counts if d != day),
            ),
        )
        for index, (day, one) in enumerate(found)
    ]
    guess = rank_mentions("issue_date", layout, mentions, features(scan=layout.is_scan))
    is_far_ahead = guess.value is not None and guess.value.year > datetime.date.today().year + 1
    return replace(guess, sure=guess.sure and not is_far_ahead)


def _label_kind(date: PageDate) -> str:
    tags = date.tags
    own = bool(tags & {"invoice", "credit", "document"})
    if kind := next(
        (tag for tag in ("due", "stamp", "period", "other", "paid", "order") if tag in tags), None
    ):
        return kind
    if own and "strange" in tags and is_prose(date.cell.text):
        return "cited"  # "This replaces invoice 17 dated 3 May"
    if "issue" in tags or (own and tags & {"date", "of"}):
        return "issue"
    return "document" if own else "date" if "date" in tags else "none"


def _place_features(layout: Layout, date: PageDate) -> frozenset[str]:
    cell, kind = date.cell, _label_kind(date)
    row = layout.row_text(cell.row)
    near = " ".join(layout.row_text(n) for n in (cell.row - 1, cell.row + 1) if 0 <= n < len(layout.rows))
    return features(
        f"label {kind}",
        *([DOUBTED] if kind in ("due", "stamp", "period", "cited") else []),
        bucket("row", cell.row, 6, 16, 32),
        strange_label="strange" in date.tags,
        strange_date_label="strange" in date.tags and kind in ("date", "document"),
        compact="compact" in date.tags,
        alone=not words(without_dates(cell.text)),
        time=TIME.search(row),
        time_near=TIME.search(near),
        beside_money=has_money(layout.rows[cell.row]),
        prose=is_prose(cell.text),
        later_page=cell.page > 1,
        by_number={"invoice", "document", "credit"} & lexicon("references").tags(f"{row} {near}"),
        blurred=cell.confidence < 0.85,
    )


def infer_date_order(layout: Layout, dates: list[PageDate]) -> str | None:
    """The order of day and month, where the document's own dates allow only one."""
    in_digits = [one for one in dates if one.match.separator]
    spelled = {day for one in dates if not one.match.separator for day in one.match.readings.values()}
    shown: set[str] = set()
    for one in in_digits:
        readings = {order: day for order, day in one.match.readings.items() if order != "ymd"}
        echoed = [order for order, day in one.match.readings.items() if day in spelled]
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
