"""Matches payments that are tied to a party, but whose amount is not that of any of its documents."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from queueloop.builtin.books.matching import differences, fits
from queueloop.builtin.books.matching.bills import Bill
from queueloop.builtin.books.matching.by_party import party_evidence, report_missing_bills
from queueloop.builtin.books.matching.by_reference import labels, quotes_its_bill, sum_explained
from queueloop.builtin.books.matching.names import Tie
from queueloop.builtin.books.matching.payments import Payment
from queueloop.builtin.books.matching.progress import Progress
from queueloop.builtin.books.matching.timing import USUAL, date_cost, is_on_the_spot, pair_by_date

_MARGIN = 0.15  # by which the best option's cost must beat the next
# Among more open documents than this, such a fit may well be chance.
_MAX_OPEN = {"discount": 40, "converted": 40, "added": 3, "more": 3, "misread": 6, "close": 1, "part": 2}


class _Option(NamedTuple):
    cost: float
    payment: Payment
    bill: Bill
    fit: fits.Fit
    is_plain: bool  # it needs no question, if it has no rival


def match_discounts(progress: Progress) -> None:
    _match(progress, ("discount",))


def match_conversions(progress: Progress) -> None:
    _match_foreign_series(progress)
    _match(progress, ("converted",))


def match_discounted_sums(progress: Progress) -> None:
    for payment in progress.waiting():
        bills = [
            bill for bill in _timely(progress, payment) if bill.day <= payment.day and not bill.is_receipt
        ]
        if 1 < len(bills) < 8 and fits.in_currency_of(payment, bills[0]):
            how = sum_explained(progress, payment, bills)
            if how and "discount" in how:
                reason = f"{party_evidence(bills[0])}. It pays {labels(bills)}, and {how}."
                progress.allocate(payment, [(bill, bill.open) for bill in bills], reason)


def _match_foreign_series(progress: Progress) -> None:
    """A subscription in another currency costs a little more or less each month, so dates pair it."""
    series: defaultdict[tuple[str, Decimal, str | None], list[Bill]] = defaultdict(list)
    for bill in progress.bills.values():
        if bill.open:
            series[bill.party, bill.open, bill.document.currency].append(bill)
    groups = defaultdict(list)
    for payment in progress.waiting():
        foreign = (bill for bill in _timely(progress, payment) if _conversion(progress, payment, bill))
        keys = {(bill.party, bill.open, bill.document.currency) for bill in foreign}
        if len(keys) == 1 and len(series[key := keys.pop()]) > 1:
            groups[key].append(payment)
    for key, payments in groups.items():
        pairs, without_bill = pair_by_date(payments, series[key]) if len(payments) > 1 else ([], [])
        for payment, bill in pairs:
            if fit := _conversion(progress, payment, bill):
                progress.settle(payment, bill, fit, party_evidence(bill))
        report_missing_bills(progress, without_bill, series[key][0])


def _conversion(progress: Progress, payment: Payment, bill: Bill) -> fits.Fit | None:
    if fits.currencies_agree(bill.document.currency, payment.currency or progress.rates.home):
        return None
    fit = fits.unequal_fit(payment, bill, progress.rates)
    return fit if fit and fit.kind == "converted" else None


def match_other_differences(progress: Progress) -> None:
    _match(progress, ("added", "more", "misread", "close", "part"))


def _timely(progress: Progress, payment: Payment) -> list[Bill]:
    if quotes_its_bill(progress, payment):
        return []
    near = progress.open_bills(payment.likeliest(Tie.BRAND), payment.day, 42)
    return [bill for bill in near if date_cost(payment, bill) <= USUAL]


def _options(progress: Progress, payment: Payment, kinds: tuple[str, ...]) -> Iterator[_Option]:
    bills = _timely(progress, payment)
    alike = Counter(bill.is_receipt for bill in bills)
    most = max(_MAX_OPEN[kind] for kind in kinds)
    for bill in (bill for bill in bills if alike[bill.is_receipt] <= most):
        if bill.document.currency == payment.currency and (
            "converted" in kinds or ("discount" in kinds and not 0.85 < payment.amount / bill.open < 1)
        ):
            continue  # most bills, and cheaply
        fit = fits.unequal_fit(payment, bill, progress.rates)
        if not fit or fit.kind not in kinds or alike[bill.is_receipt] > _MAX_OPEN[fit.kind]:
            continue
        cost = date_cost(payment, bill)
        is_firm = payment.parties[bill.party] is Tie.FIRM
        if fit.kind == "part":
            is_said = payment.says("part") or bill.id in payment.hinted
            is_usual = differences.is_usual_part(abs(fit.amount), abs(bill.total))
            if is_firm and not bill.is_receipt and (is_said or is_usual or fit.amount % 50 == 0):
                yield _Option(cost + fit.cost, payment, bill, fit, is_said and len(bills) == 1)
        elif fit.kind == "converted":
            # A card is charged within days. The later the payment, the less a rough amount shows.
            lag = abs(payment.day - bill.day)
            is_prompt = lag <= 7 or (not payment.is_card and cost < 0.5)
            if is_prompt or cost < 0.4:
                yield _Option(cost + fit.cost + min(lag, 10) * 0.03, payment, bill, fit, is_prompt)
        elif is_firm or fit.kind == "discount" or (fit.kind != "close" and _may_be_branch(payment, bill)):
            is_named = is_firm or is_on_the_spot(payment, bill)
            is_plain = fit.kind == "discount" or (cost < 0.6 and is_named and fit.kind != "more")
            # Round amounts often differ in one digit, and a near amount may be another month's.
            if fit.kind == "misread" and payment.amount % 5 == 0 and bill.open % 5 == 0:
                is_plain = False
            if fit.kind == "close" and bill.document.is_total_certain:
                is_plain = False
            yield _Option(cost + fit.cost, payment, bill, fit, is_plain)


def _may_be_branch(payment: Payment, bill: Bill) -> bool:
    """Whether a name that goes on differently may still be the party's, with no equal amount to show it."""
    return payment.parties[bill.party] is Tie.LIKELY or payment.is_card or is_on_the_spot(payment, bill)


def _match(progress: Progress, kinds: tuple[str, ...]) -> None:
    options = [option for payment in progress.waiting() for option in _options(progress, payment, kinds)]
    options.sort(key=lambda option: option.cost)
    related: defaultdict[Payment | Bill, list[_Option]] = defaultdict(list)
    for option in options:
        related[option.payment].append(option)
        related[option.bill].append(option)
    taken: set[Bill] = set()

    def live(key: Payment | Bill) -> list[_Option]:
        return [
            one for one in related[key][:50] if one.payment not in progress.outcomes and one.bill not in taken
        ]

    for option in options:
        cost, payment, bill, fit, is_plain = option
        if payment in progress.outcomes or bill in taken:
            continue
        rivals = [
            one
            for one in live(payment) + live(bill)
            if one.cost < cost + _MARGIN
            and (one.bill.open, one.payment.amount) != (bill.open, payment.amount)
            and not _can_share(option, one, live(one.payment))
        ]
        if is_plain and not rivals:
            taken.add(bill)
            progress.settle_or_query(payment, bill, fit, party_evidence(bill))
        else:
            reason = f"{party_evidence(bill)}. It may pay {bill.label}: {fit.reason}."
            progress.ask(payment, [[bill], *([one.bill] for one in live(payment))], reason)


def _can_share(option: _Option, rival: _Option, others: list[_Option]) -> bool:
    """Whether a rival payment has another bill of the same amount to go to."""
    return rival.payment is not option.payment and any(
        one.bill is not option.bill and one.bill.open == option.bill.open for one in others
    )
