"""Matches bank transactions to documents: decisions first, then from the surest evidence to the weakest."""

import dataclasses
import decimal
from collections import defaultdict
from collections.abc import Mapping, Sequence

from queueloop.builtin.books.matching import by_difference, by_party, by_reference, doubts, results, returns
from queueloop.builtin.books.matching.bills import Bill, read_bills
from queueloop.builtin.books.matching.decided import allocate_decided
from queueloop.builtin.books.matching.evidence import Evidence
from queueloop.builtin.books.matching.payments import read_payments, split_entry
from queueloop.builtin.books.matching.progress import Outcome, Progress
from queueloop.builtin.books.matching.recurrence import recurring_payees
from queueloop.builtin.books.matching.schema import Decision, Matching, NearMiss, Payable
from queueloop.builtin.statements.schema import Transaction

_DIGITS = 100  # so that an account number misread as an amount cannot overflow
_SURE_STEPS = (
    by_reference.match_equal,
    by_party.match_equal,
    by_reference.match_unequal,
    by_difference.match_discounts,  # first, so that no sum takes a bill that is paid
    by_party.match_sums,
    by_difference.match_conversions,
    by_difference.match_discounted_sums,
)
_LATER_STEPS = (
    by_party.match_instalments,
    by_party.match_sums,  # again, among fewer open bills
    returns.match_refunds,
    doubts.ask_paid_twice,
    by_difference.match_other_differences,
    doubts.ask_weak_ties,
    doubts.ask_equal_amounts,
)


def match(
    transactions: Mapping[str, Transaction], documents: Sequence[Payable], decisions: Mapping[str, Decision]
) -> Matching:
    """Transactions and decisions are by transaction id. The order of the documents does not matter."""
    with decimal.localcontext(prec=_DIGITS):
        return _match(transactions, read_bills(documents), decisions)


def _match(
    transactions: Mapping[str, Transaction], bills: dict[str, Bill], decisions: Mapping[str, Decision]
) -> Matching:
    decided = _usable(decisions, transactions, bills)
    payments = read_payments(
        (key, one)
        for key, entry in transactions.items()
        for one in ([entry] if key in decided else split_entry(entry))
    )
    progress = Progress(bills, (payment for payment in payments if payment.amount))
    evidence = Evidence(bills)
    _learn_rates(progress)
    _apply_decisions(progress, evidence, decided)
    for payment in progress.waiting():
        evidence.read(payment)
    _match_undecided(progress, evidence)
    results.explain_the_rest(progress)
    results.ignore_payees(progress, decided)
    by_entry = defaultdict(list)
    for payment in payments:
        if payment.amount:
            by_entry[payment.id].append((payment.transaction, progress.outcomes[payment]))
    matches = [results.combine(key, entry, by_entry[key]) for key, entry in transactions.items()]
    near_misses = {
        outcome.misread[0]: NearMiss(payment.id, outcome.misread[1])
        for payment, outcome in progress.outcomes.items()
        if outcome.misread and outcome.misread[0] not in progress.confirmed
    }
    return Matching(matches, dict(sorted(progress.confirmed.items())), near_misses)


def _usable(
    decisions: Mapping[str, Decision], transactions: Mapping[str, Transaction], bills: Mapping[str, Bill]
) -> dict[str, Decision]:
    usable = {}
    for key, decision in decisions.items():
        known = tuple(dict.fromkeys(document for document in decision.documents if document in bills))
        if key in transactions and (known or decision.ignores or not decision.documents):
            usable[key] = dataclasses.replace(decision, documents=known)
    return usable


def _learn_rates(progress: Progress) -> None:
    for payment in progress.payments:
        amount, currency = payment.transaction.foreign_amount, payment.transaction.foreign_currency
        if amount and currency and payment.currency:
            progress.rates.learn(currency, payment.currency, payment.day, abs(payment.amount / amount))


def _apply_decisions(progress: Progress, evidence: Evidence, decisions: Mapping[str, Decision]) -> None:
    for payment in progress.waiting():
        if (decision := decisions.get(payment.id)) is None:
            continue
        if bills := [progress.bills[document] for document in decision.documents]:
            allocate_decided(progress, payment, bills)
            if len({bill.party for bill in bills}) == 1:
                evidence.learn(payment, bills)
        elif decision.ignores:
            progress.outcomes[payment] = Outcome(
                "ignored", f"You said that this {decision.ignores} needs no document."
            )
        else:
            progress.outcomes[payment] = Outcome(
                "no_document", "You said that it pays none of the documents."
            )


def _match_undecided(progress: Progress, evidence: Evidence) -> None:
    returned = returns.find_returns(progress)
    aside = returns.set_aside(progress, returned)
    by_reference.forget_standing_references(progress)
    by_reference.match_equal(progress)
    for payment, outcome in progress.outcomes.items():
        if payment.cited and outcome.allocations:
            evidence.learn(payment, (progress.bills[one.document] for one in outcome.allocations))
    for payment, bill in recurring_payees(progress):
        evidence.learn(payment, [bill])
    for payment in progress.payments:
        evidence.recall(payment)
    for step in _SURE_STEPS:
        step(aside)
    returns.book_returns(progress, aside, returned)
    for step in (*_SURE_STEPS, *_LATER_STEPS):
        step(progress)
