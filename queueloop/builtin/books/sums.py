"""Sums by currency, category and month, for the workbook and the HTML report."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from decimal import Decimal

from queueloop.builtin.books.documents import BookDocument, BookingStatus
from queueloop.builtin.invoices.schema import Invoice
from queueloop.core.results import Summary

NO_CATEGORY = "No category"
NO_CURRENCY = "Unknown currency"
NO_DATE = "No date"


@dataclass(frozen=True)
class Sum:
    documents: int = 0
    net: Decimal = Decimal(0)
    tax: Decimal = Decimal(0)
    total: Decimal = Decimal(0)
    without_tax: int = 0  # the number of documents that state no tax

    @property
    def not_split(self) -> Decimal:
        """The part of the total that the documents give as neither net nor tax."""
        return self.total - self.net - self.tax

    def __add__(self, other: "Sum") -> "Sum":
        return Sum(
            self.documents + other.documents,
            self.net + other.net,
            self.tax + other.tax,
            self.total + other.total,
            self.without_tax + other.without_tax,
        )


@dataclass
class CurrencySums:
    currency: str
    whole: Sum = field(default_factory=Sum)
    _categories: defaultdict[str, Sum] = field(default_factory=lambda: defaultdict(Sum))
    _months: defaultdict[str, Sum] = field(default_factory=lambda: defaultdict(Sum))
    _by_both: defaultdict[tuple[str, str], Sum] = field(default_factory=lambda: defaultdict(Sum))

    def add(self, values: Invoice) -> None:
        category = values.category or NO_CATEGORY
        month = values.issue_date.isoformat()[:7] if values.issue_date else NO_DATE
        net, tax, total = (amount or Decimal(0) for amount in (values.net, values.tax, values.total))
        one = Sum(1, net, tax, total, without_tax=values.tax is None)
        self.whole += one
        self._categories[category] += one
        self._months[month] += one
        self._by_both[month, category] += one

    def by_category(self) -> list[tuple[str, Sum]]:
        return sorted(self._categories.items(), key=lambda pair: (-pair[1].total, pair[0]))

    def by_month(self) -> list[tuple[str, Sum]]:
        return sorted(self._months.items())

    def by_month_and_category(self) -> list[tuple[tuple[str, str], Sum]]:
        return sorted(self._by_both.items())


class Sums:
    def __init__(self) -> None:
        self.status_counts: Counter[BookingStatus] = Counter()
        self._currencies: dict[str, CurrencySums] = {}

    def add(self, document: BookDocument) -> None:
        self.status_counts[document.status] += 1
        if document.status is BookingStatus.BOOKED:
            currency = document.values.currency or NO_CURRENCY
            self._currencies.setdefault(currency, CurrencySums(currency)).add(document.values)

    def by_currency(self) -> list[CurrencySums]:
        """The most used first, and the unknown one last."""
        return sorted(
            self._currencies.values(),
            key=lambda sums: (sums.currency == NO_CURRENCY, -sums.whole.documents, sums.currency),
        )

    def left_out(self, summary: Summary) -> list[tuple[str, int]]:
        """Counts by the reason for being left out of the sums. The rest of the batch is booked."""
        reasons = (status for status in BookingStatus if status is not BookingStatus.BOOKED)
        counts = [(str(status), self.status_counts[status]) for status in reasons]
        earlier = summary.total - self.status_counts.total()
        return [*counts, ("In an earlier export", earlier)] if earlier > 0 else counts


def batch_warnings(summary: Summary) -> list[str]:
    """Reasons why the sums may be incomplete or out of date."""
    stopped = f"The batch has stopped. {summary.stop_message or f'Cause: {summary.stopped_by}.'}"
    applies = {
        stopped: summary.stopped_by,
        f"Still to be read: {summary.left:,} of {summary.total:,} documents.": summary.left,
        "Documents are still being added.": summary.enqueuing,
        f"Read under a job or model that has since changed: {summary.outdated:,}.": summary.outdated,
    }
    return [warning for warning, cause in applies.items() if cause]


def decimal_places(amount: Decimal) -> int:
    """Two, or as many as it takes to show the amount exactly."""
    return max(2, len(f"{amount:f}".partition(".")[2].rstrip("0")))
