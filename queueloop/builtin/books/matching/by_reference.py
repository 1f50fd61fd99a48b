"""Matches payments that quote the numbers of their documents."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from decimal import Decimal

from queueloop.builtin.books.matching import differences, fits
from queueloop.builtin.books.matching.bills import Bill
from queueloop.builtin.books.matching.names import Tie
from queueloop.builtin.books.matching.payments import Payment
from queueloop.builtin.books.matching.progress import Progress
from queueloop.builtin.books.matching.references import Proof
from queueloop.builtin.books.matching.subsets import SURE_CHANCE, adding_up
from queueloop.builtin.books.matching.timing import POSSIBLE, USUAL, date_cost

_MAX_PREFIX = 8  # letters that may belong to a number rather than to a name
_LIST_DAYS = 45  # within which the bills of one payment follow each other
_STANDING = 3  # so many payments of the whole with one number are a standing order that was never updated


def quoted_bills(progress: Progress, payment: Payment) -> list[Bill]:
    """Those that a payment is plainly for, whatever its amount."""
    parties = payment.likeliest() if payment.cited else ()
    is_anonymous = payment.is_nameless or (not payment.names_payee and len(payment.payee) <= _MAX_PREFIX)
    is_anonymous = is_anonymous and not payment.tied(Tie.BRAND)
    found = []
    for document, proof in payment.cited.items():
        bill = progress.bills[document]
        if proof is Proof.STRONG and (bill.party in parties or is_anonymous):
            found.append(bill)
        elif proof is Proof.FAIR and bill.party in parties:
            # A bare number may be a shop's or a till's, unless the date agrees.
            found += [bill] if date_cost(payment, bill) <= (USUAL if bill.is_receipt else POSSIBLE) else []
    return sorted(found, key=lambda bill: bill.order)


def quotes_its_bill(progress: Progress, payment: Payment) -> bool:
    """Not so a refund that quotes the invoice, nor a payment that quotes an old bill of another amount."""
    quoted = quoted_bills(progress, payment)
    is_repeat = sum(bill.total for bill in quoted) == payment.amount
    return is_repeat or any(bill.open * payment.amount > 0 for bill in quoted)


def forget_standing_references(progress: Progress) -> None:
    quoting = [
        (payment, document)
        for payment in progress.waiting()
        for document in payment.cited
        if payment.amount == progress.bills[document].total
    ]
    counts = Counter(document for _, document in quoting)
    for payment, document in quoting:
        bill = progress.bills[document]
        if (
            counts[document] >= _STANDING
            and payment.cited.pop(document) is Proof.STRONG
            and not payment.tied()
        ):
            payment.parties[bill.party] = Tie.FIRM


def match_equal(progress: Progress) -> None:
    """Surer numbers go first, so that a chance one cannot take their documents."""
    for least in (Proof.FAIR, Proof.SLIGHT):
        for payment in progress.waiting():
            if bills := _credible(progress, payment, least):
                _match_equal(progress, payment, bills)


def _credible(progress: Progress, payment: Payment, least: Proof) -> list[Bill]:
    """The open documents whose number would be enough together with the amount."""
    found = []
    for document in {*payment.cited, *(payment.hinted if len(payment.hinted) == 1 else ())}:
        bill, proof = progress.bills[document], payment.cited.get(document, Proof.SLIGHT)
        cost = date_cost(payment, bill)
        if bill.party in payment.likeliest():
            is_usual = cost <= USUAL and payment.parties[bill.party] > Tie.SIMILAR
            is_credible = proof is Proof.STRONG or (cost <= POSSIBLE if proof is Proof.FAIR else is_usual)
        elif payment.tied():
            is_credible = False  # two vendors may use one number
        else:
            is_credible = proof is Proof.STRONG or (
                proof is Proof.FAIR and not payment.names_payee and cost <= USUAL
            )
        if is_credible and proof >= least and bill.open:
            found.append(bill)
    return sorted(found, key=lambda bill: bill.order)


def _match_equal(progress: Progress, payment: Payment, bills: list[Bill]) -> None:
    if len(bills) > 1 and settle_sum(progress, payment, bills):
        return
    equal = [(bill, fit) for bill in bills if (fit := fits.equal_fit(payment, bill))]
    equal.sort(key=lambda pair: (-payment.cited.get(pair[0].id, 0), date_cost(payment, pair[0])))
    if len({bill.party for bill, _ in equal}) > 1:
        progress.ask(payment, ([bill] for bill, _ in equal), "Several parties use this number and amount.")
    elif equal:
        bill, fit = equal[0]
        # Slight numbers that fit several bills leave the choice to the dates.
        if len(equal) == 1 or payment.cited.get(bill.id, 0) > Proof.SLIGHT:
            settle_with_arrears(progress, payment, bill, fit, f"The reference names {bill.label}")
    elif len(bills) > 2:
        for places, chance in adding_up([bill.open for bill in bills], payment.amount)[:1]:
            if chance <= SURE_CHANCE:
                settle_sum(progress, payment, [bills[at] for at in places])


def settle_with_arrears(
    progress: Progress, payment: Payment, bill: Bill, fit: fits.Fit, evidence: str
) -> None:
    """An amount due that is more than the total also pays the earlier bills that make up the rest."""
    rest = (fits.in_currency_of(payment, bill) or fit.amount) - fit.amount
    if rest and not fit.confirms:
        others = [one for one in progress.open_bills([bill.party], bill.day, 8) if one.day < bill.day][::-1]
        if found := adding_up([one.open for one in others], rest, least=1):
            parts = [(others[at], others[at].open) for at in found[0].places[::-1]] + [(bill, fit.amount)]
            progress.allocate(payment, parts, f"{evidence}, and the amount due takes in earlier documents.")
            return
    progress.settle(payment, bill, fit, evidence)


def settle_sum(progress: Progress, payment: Payment, bills: Sequence[Bill]) -> bool:
    """Settles the quoted bills if they add up, with another option for one of their totals at most."""
    paid = {fits.in_currency_of(payment, bill) for bill in bills}
    if len(paid) > 1 or (amount := paid.pop()) is None:
        return False
    gap = amount - sum(bill.open for bill in bills)
    changed = [
        bill for bill in bills if gap and not bill.paid and bill.total + gap in bill.document.other_totals
    ]
    if gap and len(changed) != 1:
        return False
    parts = [(bill, bill.open + gap * (bill in changed)) for bill in bills]
    currency = next(code for stated, code in fits.stated_amounts(payment) if stated == amount)
    progress.confirmed |= {bill.id: (part, currency) for bill, part in parts if not bill.paid}
    progress.allocate(payment, parts, f"The reference names {labels(bills)}, which add up to the amount.")
    for bill in changed:
        bill.open = Decimal(0)
    return True


def labels(bills: Sequence[Bill]) -> str:
    more = f" and {len(bills) - 4} more" if len(bills) > 4 else ""
    return ", ".join(bill.label for bill in bills[:4]) + more


def match_unequal(progress: Progress) -> None:
    quoting = [
        (payment, bills) for payment in progress.waiting() if (bills := quoted_bills(progress, payment))
    ]
    sums: defaultdict[Bill, list[Decimal]] = defaultdict(list)
    for payment, bills in quoting:
        if len(bills) == 1:
            sums[bills[0]].append(fits.in_currency_of(payment, bills[0]) or Decimal(0))
    in_instalments = {
        bill
        for bill, parts in sums.items()
        if sum(parts) == bill.open and all(p * bill.open > 0 for p in parts)
    }
    for payment, quoted in quoting:
        bills = [bill for bill in quoted if bill.open]
        if len(bills) == 1 and (fit := fits.equal_fit(payment, bills[0])):
            progress.settle(payment, bills[0], fit, f"The reference names {bills[0].label}")
        elif len(quoted) == 1 and bills and bills[0] in in_instalments:
            part = fits.in_currency_of(payment, bills[0]) or payment.amount
            progress.allocate(
                payment, [(bills[0], part)], f"It is an instalment of {bills[0].label}, which it names."
            )
        elif bills and not (len(bills) > 1 and settle_sum(progress, payment, bills)):
            _match_unequal(progress, payment, bills)


def _match_unequal(progress: Progress, payment: Payment, bills: list[Bill]) -> None:
    fit = fits.unequal_fit(payment, bills[0], progress.rates) if len(bills) == 1 else None
    others = [
        bill
        for bill in progress.open_bills(
            {bill.party for bill in bills}, min(payment.day, bills[-1].day + _LIST_DAYS)
        )
        if bill not in bills and date_cost(payment, bill) <= POSSIBLE
    ]
    evidence = f"The reference names {labels(bills)}"
    is_discount = fit is not None and fit.kind == "discount"
    if not is_discount and _settle_with_others(progress, payment, bills, others):
        return
    equal = [[bill] for bill in others if date_cost(payment, bill) <= USUAL and fits.equal_fit(payment, bill)]
    if equal and not payment.says("part") and not is_discount:
        progress.ask(
            payment, [*equal[:3], bills], f"{evidence}, but the amount is that of {equal[0][0].label}."
        )
    elif fit and (fit.kind != "part" or _may_pay_part(payment, bills[0])):
        progress.settle_or_query(payment, bills[0], fit, evidence)
    elif len(bills) > 1 and (how := sum_explained(progress, payment, bills)):
        progress.allocate(payment, [(bill, bill.open) for bill in bills], f"{evidence}, and {how}.")
    elif any(bill.open * payment.amount > 0 for bill in bills):
        progress.ask(
            payment, [bills, *([bill] for bill in bills)], f"{evidence}, but the amount does not agree."
        )


def _may_pay_part(payment: Payment, bill: Bill) -> bool:
    """Any smaller amount would fit, so the date must too."""
    is_sure = payment.cited[bill.id] is Proof.STRONG or date_cost(payment, bill) <= USUAL
    return is_sure and not bill.is_receipt


def _settle_with_others(progress: Progress, payment: Payment, bills: list[Bill], others: list[Bill]) -> bool:
    """The list was cut off, or leaves out a credit note that was set against it."""
    if (paid := fits.in_currency_of(payment, bills[0])) is None:
        return False
    others = [
        bill for bill in others if fits.in_currency_of(payment, bill) == paid and bill.day <= payment.day
    ]
    rest = paid - sum(bill.open for bill in bills)
    if rest * paid < 0:
        others = [bill for bill in others if bill.open * paid < 0]
    amounts = [bill.open for bill in others]
    found = (
        [(amounts.index(rest),)]
        if rest in amounts
        else [one.places for one in adding_up(amounts, rest) if one.chance <= SURE_CHANCE]
    )
    if found:
        added = [others[at] for at in found[0]]
        reason = f"The reference names {labels(bills)}, and with {labels(added)} the amount agrees."
        progress.allocate(payment, [(bill, bill.open) for bill in bills + added], reason)
    return bool(found)


def sum_explained(progress: Progress, payment: Payment, bills: Sequence[Bill]) -> str | None:
    """Why a payment settles all these bills though it is not their sum."""
    total, paid = sum((bill.open for bill in bills), Decimal(0)), fits.in_currency_of(payment, bills[0])
    currencies = {bill.document.currency for bill in bills} - {None}
    if len(currencies) > 1 or total * payment.amount <= 0:
        return None
    if paid is None:
        fit = fits.converted_fit(payment, total, bills[0].document.currency, progress.rates)
        return fit.reason if fit else None
    # Credit notes are set off in full as often as not.
    credit = sum(bill.open for bill in bills if bill.open * total < 0)
    for apart in (0, credit):
        if percent := differences.discount(abs(paid - apart), abs(total - apart), len(bills)):
            return f"a discount of {percent.normalize():f}% was taken"
    return f"a fee of {paid - total} is included" if differences.is_fee(paid - total, abs(total)) else None
