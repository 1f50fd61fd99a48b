"""The HTML export, report.html: what to review, then the sums, in one self-contained page."""

import calendar
import shlex
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from importlib.resources import files
from pathlib import Path

import jinja2

from queueloop.builtin.books.documents import BookingStatus, ReviewEntry, ReviewReason, book_documents
from queueloop.builtin.books.sums import NO_CURRENCY, NO_DATE, Sum, Sums, batch_warnings, decimal_places
from queueloop.core.atomic import replacing
from queueloop.core.results import Export

MAX_LISTED = 5  # for each review reason; the workbook lists them all
MAX_CATEGORIES = 20
MAX_MONTHS = 24


@dataclass(frozen=True)
class Bar:
    """A row of a chart. `start`, `width` and `zero` are per cent of the chart's width."""

    label: str
    sum: Sum
    start: float
    width: float
    zero: float


def page(export: Export) -> Path:
    sums, counts = Sums(), Counter[ReviewReason]()
    listed: defaultdict[ReviewReason, list[ReviewEntry]] = defaultdict(list)
    for document in book_documents(export):
        sums.add(document)
        has_room_for_questions = counts[ReviewReason.QUESTION] < MAX_LISTED  # a document's stay together
        for entry in document.review_entries():
            counts[entry.reason] += 1
            is_question = entry.reason is ReviewReason.QUESTION
            if has_room_for_questions if is_question else counts[entry.reason] <= MAX_LISTED:
                listed[entry.reason].append(entry)
    html = _template().render(
        batch=export.summary.batch,
        quoted_batch=shlex.quote(export.summary.batch),
        total=max(export.summary.total, sums.status_counts.total()),
        booked=sums.status_counts[BookingStatus.BOOKED],
        left_out=sums.left_out(export.summary),
        cautions=batch_warnings(export.summary),
        needs=[(reason.name, counts[reason], listed[reason]) for reason in ReviewReason if counts[reason]],
        currencies=sums.by_currency(),
        no_currency=NO_CURRENCY,
    )
    path = export.out / "report.html"
    with replacing(path) as file:
        file.write(html.encode("utf-8", "backslashreplace"))
    return path


def _template() -> jinja2.Template:
    folder = files("queueloop.config") / "reports"
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: (folder / name).read_text("utf-8")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        money=_money, number="{:,}".format, category_bars=_category_bars, month_bars=_month_bars
    )
    return environment.get_template("page.html.j2")


def _money(amount: Decimal) -> str:
    return f"{amount:,.{decimal_places(amount)}f}".replace("-", "−")


def _category_bars(categories: list[tuple[str, Sum]]) -> list[Bar]:
    if len(categories) > MAX_CATEGORIES:
        shown, rest = categories[: MAX_CATEGORIES - 1], categories[MAX_CATEGORIES - 1 :]
        categories = [*shown, (f"{len(rest):,} more", sum((one for _, one in rest), Sum()))]
    return _bars(categories)


def _month_bars(months: list[tuple[str, Sum]]) -> list[Bar]:
    named = [(_month_name(month), one) for month, one in months]
    if len(named) > MAX_MONTHS:
        rest, shown = named[: 1 - MAX_MONTHS], named[1 - MAX_MONTHS :]
        named = [("Earlier", sum((one for _, one in rest), Sum())), *shown]
    return _bars(named)


def _month_name(month: str) -> str:
    return month if month == NO_DATE else f"{calendar.month_abbr[int(month[5:])]} {month[:4]}"


def _bars(rows: Sequence[tuple[str, Sum]]) -> list[Bar]:
    totals = [Decimal(0), *(one.total for _, one in rows)]
    low, span = min(totals), max(totals) - min(totals)

    def share(amount: Decimal) -> float:
        return round(float(100 * amount / span), 2) if span else 0

    return [
        Bar(label, one, share(min(one.total, Decimal(0)) - low), share(abs(one.total)), share(-low))
        for label, one in rows
    ]
