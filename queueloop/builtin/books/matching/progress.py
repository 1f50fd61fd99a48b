"""What has been settled and asked so far."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from queueloop.builtin.books.matching.bills import Bill, around
from queueloop.builtin.books.matching.differences import CENT
from queueloop.builtin.books.matching.fits import Fit, in_currency_of
from queueloop.builtin.books.matching.payments import Payment
from queueloop.builtin.books.matching.rates import Rates
from queueloop.builtin.books.matching.schema import Allocation, Status

MAX_CANDIDATES = 4


@dataclass(frozen=True)
class Outcome:
    status: Status
    reason: str
    allocations: tuple[Allocation, ...] = ()
    candidates: tuple[tuple[str, ...], ...] = ()
    misread: tuple[str, Decimal] | None = None  # a document, and its total as the bank has it


def shared_out(paid: Decimal, owed: Sequence[Decimal]) -> list[Decimal]:
    """In proportion to what is owed. The last share takes the rest, so that they add up."""
    total = sum(owed)
    shares = [
        amount if total in (0, paid) else (paid * amount / total).quantize(CENT) for amount in owed[:-1]
    ]
    return [*shares, paid - sum(shares)]


class Progress:
    def __init__(self, bills: dict[str, Bill], payments: Iterable[Payment]) -> None:
        self.bills = bills
        self.payments = sorted(payments, key=lambda payment: payment.day)
        self.outcomes: dict[Payment, Outcome] = {}
        self.confirmed: dict[str, tuple[Decimal, str | None]] = {}
        currencies = Counter(bill.document.currency for bill in bills.values() if bill.document.currency)
        self.rates = Rates(home=max(currencies, key=currencies.__getitem__, default=None))
        self._open: dict[str, list[Bill]] = {}

    def waiting(self) -> Iterator[Payment]:
        """The payments without an outcome, in date order."""
        self._open = defaultdict(list)
        for bill in self.bills.values():
            if bill.open:
                self._open[bill.party].append(bill)
        return (payment for payment in self.payments if payment not in self.outcomes)

    def open_bills(self, parties: Iterable[str], day: int, limit: int = 60) -> list[Bill]:
        """The open bills nearest to a day, in date order."""
        near = (
            bill for party in parties for bill in around(self._open.get(party, []), day, limit, limit // 6)
        )
        return sorted((bill for bill in near if bill.open), key=lambda bill: bill.order)

    def settle(
        self, payment: Payment, bill: Bill, fit: Fit, evidence: str, *, is_decided: bool = False
    ) -> None:
        self.allocate(payment, [(bill, fit.amount)], f"{evidence}, and {fit.reason}.", is_decided=is_decided)
        if fit.kind == "equal":
            bill.open = Decimal(0)  # though the total that was read may be more
        if fit.confirms:
            self.confirmed[bill.id] = fit.confirms
            amount, currency = fit.confirms
            if currency and payment.currency and currency != payment.currency:
                self.rates.learn(currency, payment.currency, payment.day, payment.amount / amount)

    def allocate(
        self,
        payment: Payment,
        parts: Sequence[tuple[Bill, Decimal]],
        reason: str,
        *,
        is_decided: bool = False,
    ) -> None:
        """The bank's amount is shared out in proportion, so that the shares add up to it."""
        shares = shared_out(payment.amount, [amount for _, amount in parts])
        allocations = []
        for (bill, amount), share in zip(parts, shares, strict=True):
            left = bill.open - amount
            bill.open = left if left * bill.total > 0 else Decimal(0)
            bill.paid.append((payment.day, amount, is_decided))
            allocations.append(Allocation(bill.id, amount, share))
        self.outcomes[payment] = Outcome("matched", reason, tuple(allocations))

    def ask(self, payment: Payment, candidates: Iterable[Iterable[Bill]], reason: str) -> None:
        sets = dict.fromkeys(tuple(bill.id for bill in bills) for bills in candidates)
        self.outcomes[payment] = Outcome("needs_review", reason, candidates=tuple(sets)[:MAX_CANDIDATES])

    def settle_or_query(self, payment: Payment, bill: Bill, fit: Fit, evidence: str) -> None:
        """Settles a bill that a payment is plainly for, unless its total looks misread."""
        if fit.kind not in ("misread", "close") or bill.document.is_total_certain:
            self.settle(payment, bill, fit, evidence)
            return
        total = (in_currency_of(payment, bill) or payment.amount) + bill.total - bill.open
        reason = f"{evidence}, but {fit.reason}. The total of {bill.label} may be misread."
        self.outcomes[payment] = Outcome("needs_review", reason, (), ((bill.id,),), (bill.id, total))
