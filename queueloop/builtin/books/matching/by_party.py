"""Matches payments that are tied to a party, and whose amounts agree to the cent."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from decimal import Decimal

from queueloop.builtin.books.matching import fits
from queueloop.builtin.books.matching.bills import Bill, around, by_party_and_amount
from queueloop.builtin.books.matching.by_reference import labels, quotes_its_bill, settle_with_arrears
from queueloop.builtin.books.matching.names import Tie
from queueloop.builtin.books.matching.payments import Payment
from queueloop.builtin.books.matching.progress import Outcome, Progress
from queueloop.builtin.books.matching.subsets import POSSIBLE_CHANCE, SURE_CHANCE, Subset, adding_up
from queueloop.builtin.books.matching.timing import (
    POSSIBLE,
    QUARTERLY,
    USUAL,
    date_cost,
    is_just_after,
    is_on_the_spot,
    is_recurring,
    pair_by_date,
)

# Whether the amount is as booked (an original goes first), the parties, the amount and its currency.
_Group = tuple[bool, tuple[str, ...], Decimal, str]
_APART_DAYS = 45  # equal bills that are closer are a series
_MAX_QUIET = 100  # among more documents of one party, an equal amount at an odd date may be chance


def party_evidence(bill: Bill) -> str:
    return f"The name or account is that of {bill.document.party or 'the party'}"


def match_equal(progress: Progress) -> None:
    every = by_party_and_amount(progress.bills.values())
    counts = Counter(bill.party for bill in progress.bills.values())
    for least in (Tie.FIRM, Tie.BRAND):
        groups: defaultdict[_Group, list[Payment]] = defaultdict(list)
        for payment in progress.waiting():
            parties = payment.likeliest(least)
            if parties and not quotes_its_bill(progress, payment):
                for amount, currency in fits.stated_amounts(payment):
                    groups[amount == payment.amount, parties, amount, currency or ""].append(payment)
        for group in sorted(groups, key=lambda group: (group[0], len(group[1]), group)):
            bills = [bill for party in group[1] for bill in every.get((party, group[2]), ())]
            is_busy = any(counts[party] > _MAX_QUIET for party in group[1])
            _match_group(progress, groups[group], sorted(bills, key=lambda bill: bill.order), is_busy)


def _match_group(progress: Progress, group: list[Payment], every: list[Bill], is_busy: bool) -> None:
    payments = [payment for payment in dict.fromkeys(group) if payment not in progress.outcomes]
    bills = [bill for bill in every if payments and bill.open and fits.equal_fit(payments[0], bill)]
    if not bills:
        return
    is_unique = len(every) == len(payments) == 1 and not is_busy
    if is_unique and date_cost(payments[0], bills[0]) <= _latest(payments[0], bills[0]):
        pairs = [(payments[0], bills[0])]
    else:
        pairs, without_bill = pair_by_date(payments, bills)
        report_missing_bills(progress, without_bill, bills[0])
    paired = {bill for _, bill in pairs}
    unpaired = [bill for bill in bills if bill not in paired][:50]
    for payment, bill in pairs:
        cost = date_cost(payment, bill)
        rivals = [one for one in unpaired if one.party != bill.party and date_cost(payment, one) < cost + 0.3]
        if rivals:
            progress.ask(
                payment, ([one] for one in (bill, *rivals)), "The name and amount fit several parties."
            )
        elif payment.parties[bill.party] < Tie.FIRM and len(pairs) == 1 and not _is_prompt(payment, bill):
            continue  # only the start of the name agrees, so it is left for a question
        elif _is_earlier_month(progress, payment, bill, every):
            reason = f"The amount recurs, and {bill.label} may have been paid before the statement starts."
            progress.ask(payment, [[bill]], reason)
        elif not _is_in_series(bill, every) and (others := _as_likely(progress, payment, bill, unpaired)):
            progress.ask(payment, ([one] for one in (bill, *others)), "Several open bills have this total.")
        elif fit := fits.equal_fit(payment, bill):
            settle_with_arrears(progress, payment, bill, fit, party_evidence(bill))


def _latest(payment: Payment, bill: Bill) -> float:
    """A transfer may come months late. A card is charged at the purchase."""
    return USUAL if not bill.is_receipt and (payment.is_card or bill.due == bill.day) else POSSIBLE


def _is_in_series(bill: Bill, every: Sequence[Bill]) -> bool:
    near = around(every, bill.day, 2, 1)
    return any(one is not bill and abs(one.day - bill.day) <= _APART_DAYS for one in near)


def _as_likely(progress: Progress, payment: Payment, bill: Bill, unpaired: Sequence[Bill]) -> list[Bill]:
    """The equal bills of other months that the payment may as well be for."""
    if bill.is_receipt or payment.is_card or bill.id in payment.hinted or is_just_after(payment, bill.due):
        return []
    others = [one for one in unpaired if one.day <= payment.day and date_cost(payment, one) <= 1.5]
    # A quarterly bill from before the statement was paid then.
    start = progress.payments[0].day
    return [one for one in others if one.day >= start or not is_recurring(bill.day - one.day, QUARTERLY)]


def report_missing_bills(progress: Progress, payments: Sequence[Payment], other: Bill) -> None:
    reason = f"It goes to {other.document.party} regularly, and this period's document is missing."
    progress.outcomes |= {
        payment: Outcome("no_document", reason) for payment in payments if payment.amount > 0
    }


def _is_prompt(payment: Payment, bill: Bill) -> bool:
    """A shop's name goes on with its branch, and a card's text with its town."""
    if bill.is_receipt or payment.is_card or bill.id in payment.hinted:
        return date_cost(payment, bill) <= USUAL
    if is_on_the_spot(payment, bill) and not bill.document.accounts:
        return True
    is_timely = is_just_after(payment, bill.day) or is_just_after(payment, bill.due)
    return is_timely and payment.parties[bill.party] is Tie.LIKELY


def _is_earlier_month(progress: Progress, payment: Payment, bill: Bill, every: Sequence[Bill]) -> bool:
    """Whether a monthly bill was due well before the statement starts, and has no successor."""
    expected = bill.due or bill.day + 7
    if not bill.day or payment.day - expected < 20 or expected >= progress.payments[0].day:
        return False
    newer = any(bill.day + 20 < one.day <= payment.day for one in every[:200])
    return not newer and any(is_recurring(one.day - bill.day) for one in every[:200])


def match_sums(progress: Progress) -> None:
    """One payment for several bills, net of credit notes."""
    for payment in progress.waiting():
        if quotes_its_bill(progress, payment):
            continue
        found: list[tuple[float, list[Bill]]] = []
        for party in payment.likeliest(Tie.BRAND):
            by_amount = defaultdict(list)
            for bill in progress.open_bills([party], payment.day):
                cost = date_cost(payment, bill)
                if bill.day <= payment.day + 2 and cost <= (USUAL if bill.is_receipt else 1.5):
                    by_amount[fits.in_currency_of(payment, bill)].append(bill)
            for amount, bills in by_amount.items():
                if any(bill.open == amount for bill in bills):
                    continue  # the others would only cancel out
                subsets = adding_up([bill.open for bill in bills], amount) if amount else []
                found += [(_chance(subset, bills), [bills[at] for at in subset.places]) for subset in subsets]
        found = sorted((one for one in found if one[0] <= POSSIBLE_CHANCE), key=lambda one: one[0])
        if found and found[0][0] <= SURE_CHANCE and (len(found) == 1 or found[1][0] > 3 * found[0][0]):
            bills = found[0][1]
            reason = f"{party_evidence(bills[0])}, and {labels(bills)} add up to the amount."
            progress.allocate(payment, [(bill, bill.open) for bill in bills], reason)
        elif found:
            progress.ask(
                payment, (bills for _, bills in found), "Several documents of this party add up to it."
            )


def _chance(subset: Subset, bills: Sequence[Bill]) -> float:
    """All that is open is what a payer would choose, however round the amounts."""
    if len(subset.places) == len(bills):
        return min(subset.chance, SURE_CHANCE / 4)
    return subset.chance * max(1, len(bills) / 15)


def match_instalments(progress: Progress) -> None:
    """Several payments that add up to one bill."""
    by_bill: defaultdict[Bill, list[Payment]] = defaultdict(list)
    for payment in progress.waiting():
        if not quotes_its_bill(progress, payment):
            for bill in progress.open_bills(payment.tied(), payment.day, 12):
                part = fits.in_currency_of(payment, bill)
                if (
                    part
                    and not bill.is_receipt
                    and 0 < part / bill.open <= 1
                    and date_cost(payment, bill) <= POSSIBLE
                ):
                    by_bill[bill].append(payment)
    rivals = Counter(payment for payments in by_bill.values() for payment in payments)
    for bill in sorted(by_bill, key=lambda bill: bill.order):
        payments = [payment for payment in by_bill[bill] if payment not in progress.outcomes][:24]
        parts = [fits.in_currency_of(payment, bill) or payment.amount for payment in payments]
        for places, chance in adding_up(parts, bill.open, least=1 if bill.paid else 2)[:1]:
            is_all = len(places) == len(parts) and max(rivals[payment] for payment in payments) <= 3
            is_even = max(parts[at] for at in places) - min(parts[at] for at in places) < Decimal("0.1")
            if is_all or chance * rivals[payments[places[0]]] <= (
                POSSIBLE_CHANCE if is_even else SURE_CHANCE
            ):
                reason = f"{party_evidence(bill)}, and {len(places)} payments add up to {bill.label}."
                for at in places:
                    progress.allocate(payments[at], [(bill, parts[at])], reason)
