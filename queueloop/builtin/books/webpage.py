"""The HTML export, report.html: what to review, then the sums, in one self-contained page."""

import calendar
import shlex
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from queueloop.builtin.books.documents import ReviewEntry, ReviewReason
from queueloop.builtin.books.period import Period
from queueloop.builtin.books.sums import NO_CURRENCY, NO_DATE, Sum, Sums, batch_warnings, decimal_places
from queueloop.core.atomic import replacing
from queueloop.core.results import Export
from queueloop.export.report_templates import report_template

MAX_LISTED = 5  # for each review reason; the workbook lists them all
MAX_ROWS = 100  # of each list of documents or payments
MAX_CATEGORIES = 20  # and suppliers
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
    period: Period = export.books.period
    documents = period.shown_by(export)
    sums, counts = Sums(documents, period.left_out(documents)), Counter[ReviewReason]()
    listed: defaultdict[ReviewReason, list[ReviewEntry]] = defaultdict(list)
    for entry in period.review_entries(documents):
        counts[entry.reason] += 1
        shown = listed[entry.reason]
        # An item's questions stay together.
        goes_on = entry.reason is ReviewReason.QUESTION and shown and shown[-1].item == entry.item
        if len(shown) < MAX_LISTED or goes_on:
            shown.append(entry)
    template = report_template(
        "page.html.j2", money=_money, category_bars=_category_bars, month_bars=_month_bars
    )
    html = template.render(
        batch=export.summary.batch,
        quoted_batch=shlex.quote(export.summary.batch),
        month=period.request.month and _month_name(period.request.month),
        total=sums.documents,
        booked=sums.booked,
        left_out=sums.left_out(),
        cautions=batch_warnings(export.summary),
        needs=[(reason.name, counts[reason], listed[reason]) for reason in ReviewReason if counts[reason]],
        currencies=sums.by_currency(),
        no_currency=NO_CURRENCY,
        has_statements=period.has_statements,
        without_document=[match.transaction for match, _ in period.without_document],
        unpaid=period.unpaid,
        paid=period.paid,
        max_rows=MAX_ROWS,
    )
    path = export.out / "report.html"
    with replacing(path) as file:
        file.write(html.encode("utf-8", "backslashreplace"))
    return path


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
