"""Sums by currency, category, month, supplier and VAT rate, for the workbook and the HTML report."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from queueloop.builtin.books.documents import BookDocument, BookingStatus
from queueloop.builtin.invoices.bill_options import Treatment
from queueloop.core.results import Summary

NO_CATEGORY = "No category"
NO_CURRENCY = "Unknown currency"
NO_DATE = "No date"
NO_VENDOR = "Unknown vendor"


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
class VatSum:
    treatment: Treatment
    rate: Decimal | None
    documents: int = 0
    net: Decimal = Decimal(0)
    tax: Decimal = Decimal(0)
    foreign_tax: Decimal = Decimal(0)  # is part of `net`

    @property
    def label(self) -> str:
        return vat_label(self.treatment, self.rate)

    @property
    def total(self) -> Decimal:
        return self.net + self.tax


@dataclass
class CurrencySums:
    currency: str
    whole: Sum = field(default_factory=Sum)
    _categories: defaultdict[str, Sum] = field(default_factory=lambda: defaultdict(Sum))
    _months: defaultdict[str, Sum] = field(default_factory=lambda: defaultdict(Sum))
    _by_both: defaultdict[tuple[str, str], Sum] = field(default_factory=lambda: defaultdict(Sum))
    _suppliers: defaultdict[str, Sum] = field(default_factory=lambda: defaultdict(Sum))
    _names: dict[str, str] = field(default_factory=dict)  # of the suppliers
    _vat: dict[tuple[Treatment, Decimal | None], VatSum] = field(default_factory=dict)

    def add(self, document: BookDocument) -> None:
        values = document.values
        category, month = values.category or NO_CATEGORY, document.month or NO_DATE
        net, tax, total = (amount or Decimal(0) for amount in (values.net, values.tax, values.total))
        foreign = sum(row.foreign_tax for row in document.vat)  # is part of the cost
        one = Sum(1, net + foreign, tax - foreign, total, without_tax=values.tax is None)
        self.whole += one
        self._categories[category] += one
        self._months[month] += one
        self._by_both[month, category] += one
        supplier = values.supplier or document.entry.vendor
        self._suppliers[self._names.setdefault(supplier, values.vendor or NO_VENDOR)] += one
        for row in document.vat:
            rated = self._vat.setdefault((row.treatment, row.rate), VatSum(row.treatment, row.rate))
            rated.documents += 1
            rated.net += row.net
            rated.tax += row.tax
            rated.foreign_tax += row.foreign_tax

    def by_supplier(self) -> list[tuple[str, Sum]]:
        return sorted(self._suppliers.items(), key=lambda pair: (-pair[1].total, pair[0]))

    def by_vat(self) -> list[VatSum]:
        return sorted(
            self._vat.values(), key=lambda one: (list(Treatment).index(one.treatment), -(one.rate or 0))
        )

    def by_category(self) -> list[tuple[str, Sum]]:
        return sorted(self._categories.items(), key=lambda pair: (-pair[1].total, pair[0]))

    def by_month(self) -> list[tuple[str, Sum]]:
        return sorted(self._months.items())

    def by_month_and_category(self) -> list[tuple[tuple[str, str], Sum]]:
        return sorted(self._by_both.items())


class Sums:
    def __init__(self, documents: Sequence[BookDocument], not_shown: Mapping[str, int]) -> None:
        """`not_shown` counts the batch's further documents, by the reason why the export lacks them."""
        self._statuses = Counter(document.status for document in documents)
        self._not_shown = not_shown
        self._currencies: dict[str, CurrencySums] = {}
        self.booked = self._statuses[BookingStatus.BOOKED]
        self.documents = len(documents) + sum(not_shown.values())
        for document in documents:
            if document.status is BookingStatus.BOOKED:
                currency = document.values.currency or NO_CURRENCY
                self._currencies.setdefault(currency, CurrencySums(currency)).add(document)

    def by_currency(self) -> list[CurrencySums]:
        """The most used first, and the unknown one last."""
        return sorted(
            self._currencies.values(),
            key=lambda sums: (sums.currency == NO_CURRENCY, -sums.whole.documents, sums.currency),
        )

    def left_out(self) -> list[tuple[str, int]]:
        """Counts by the reason for being left out of the sums. The rest of the batch is booked."""
        reasons = (status for status in BookingStatus if status is not BookingStatus.BOOKED)
        return [*((str(status), self._statuses[status]) for status in reasons), *self._not_shown.items()]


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


def plain_amount(amount: Decimal) -> str:
    return f"{amount + 0:.{decimal_places(amount)}f}"


def vat_label(treatment: Treatment, rate: Decimal | None) -> str:
    return f"{treatment.label} {rate.normalize():f}%" if rate else treatment.label
