"""Matches bank transactions to documents: decisions first, then from the surest evidence to the weakest."""

import copy
import dataclasses
from collections.abc import Mapping, Sequence

from queueloop.builtin.books.matching import by_difference, by_party, by_reference, doubts, returns
from queueloop.builtin.books.matching.bills import Bill, read_bills
from queueloop.builtin.books.matching.decided import allocate_decided
from queueloop.builtin.books.matching.evidence import Evidence
from queueloop.builtin.books.matching.payments import Payment, read_payment, split_entry
from queueloop.builtin.books.matching.progress import MAX_CANDIDATES, Outcome, Progress
from queueloop.builtin.books.matching.schema import Allocation, Decision, Match, Matching, NearMiss, Payable
from queueloop.builtin.statements.schema import Transaction

_STEPS = (
    by_reference.match_equal,  # again, with the names that were learned
    by_party.match_equal,
    by_reference.match_unequal,
    by_party.match_sums,
    by_difference.match_discounts_and_conversions,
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
    bills = read_bills(documents)
    decided = _usable(decisions, transactions, bills)
    payments = {
        key: [read_payment(key, one) for one in ([entry] if key in decided else split_entry(entry))]
        for key, entry in transactions.items()
    }
    progress = Progress(bills, (payment for each in payments.values() for payment in each if payment.amount))
    evidence = Evidence(bills)
    _learn_rates(progress)
    _apply_decisions(progress, evidence, decided)
    for payment in progress.waiting():
        evidence.read(payment)
    _match_undecided(progress, evidence)
    _close(progress, [payments[key][0] for key, decision in decided.items() if decision.ignores == "payee"])
    matches = [_combine(key, transactions[key], each, progress.outcomes) for key, each in payments.items()]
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
    # A payment that came back leaves its bill open for the repeat, so it is matched on copies of the bills.
    aside = Progress(
        {key: dataclasses.replace(bill, paid=[]) for key, bill in progress.bills.items()} if returned else {},
        returned,
    )
    aside.rates = copy.copy(progress.rates)
    for original, back in returned.items():
        progress.outcomes[original] = Outcome("no_document", f"It came back on {back.transaction.date}.")
        progress.outcomes[back] = Outcome(
            "no_document" if back.tied() else "ignored",
            f"It returns the payment of {original.transaction.date}.",
        )
    by_reference.forget_standing_references(progress)
    by_reference.match_equal(progress)
    _learn_names(progress, evidence)
    for step in _STEPS:
        step(progress)
        if step is by_party.match_equal:
            _learn_matched_rates(progress)
    for original in returned:
        evidence.recall(original)
    for step in _STEPS[:5]:
        step(aside)
    for original, outcome in aside.outcomes.items():
        if outcome.allocations:
            back = returned[original]
            undone = tuple(
                Allocation(one.document, -one.amount, -one.bank_amount) for one in outcome.allocations
            )
            progress.outcomes[back] = Outcome("matched", progress.outcomes[back].reason, undone)
            reason = f"{outcome.reason} {progress.outcomes[original].reason}"
            progress.outcomes[original] = Outcome("matched", reason, outcome.allocations)


def _learn_names(progress: Progress, evidence: Evidence) -> None:
    for payment, outcome in progress.outcomes.items():
        if payment.cited and outcome.allocations:
            evidence.learn(payment, (progress.bills[one.document] for one in outcome.allocations))
    for payment in progress.waiting():
        evidence.recall(payment)


def _learn_matched_rates(progress: Progress) -> None:
    for payment, outcome in progress.outcomes.items():
        for one in (
            outcome.allocations[:1] if payment.originals and not payment.transaction.foreign_amount else ()
        ):
            currency = progress.bills[one.document].document.currency
            if currency and payment.currency and (one.amount, currency) in payment.originals:
                progress.rates.learn(currency, payment.currency, payment.day, one.bank_amount / one.amount)


def _close(progress: Progress, ignored: Sequence[Payment]) -> None:
    """Gives an outcome to the payments that have none, and applies "this payee needs no document"."""
    payees = {payment.payee for payment in ignored} - {"?"}
    accounts = {payment.account for payment in ignored} - {""}
    suppliers = {
        bill.party: bill.document.party for bill in progress.bills.values() if bill.document.kind != "sale"
    }
    for payment in progress.payments:
        outcome = progress.outcomes.get(payment)
        supplier = next((suppliers[party] for party in payment.tied() if party in suppliers), None)
        is_settled = outcome and (
            outcome.status in ("matched", "ignored") or outcome.reason.startswith("You said")
        )
        if not is_settled and (payment.payee in payees or payment.account in accounts):
            outcome = Outcome("ignored", "You said that this payee needs no document.")
        elif not outcome and payment.amount > 0:
            outcome = Outcome(
                "no_document",
                f"No document of {supplier} fits it." if supplier else "No document was found for it.",
            )
        elif not outcome and supplier:
            outcome = Outcome("no_document", f"It comes from {supplier}, and there is no credit note for it.")
        progress.outcomes[payment] = outcome or Outcome(
            "ignored", "It is money in, and no document is for it."
        )


def _combine(
    key: str, entry: Transaction, payments: Sequence[Payment], outcomes: Mapping[Payment, Outcome]
) -> Match:
    """One match for an entry, from the outcomes of its details."""
    each = [(payment, outcomes[payment]) for payment in payments if payment in outcomes]
    if not each:
        return Match(key, entry, "ignored", "The amount is zero.")
    if len(each) == 1:
        one = each[0][1]
        return Match(key, entry, one.status, one.reason, one.allocations, one.candidates)
    reason = " ".join(
        f"{payment.transaction.party} {abs(payment.amount)}: {one.reason}".strip() for payment, one in each
    )
    allocations = tuple(allocation for _, one in each for allocation in one.allocations)
    undocumented = tuple(payment.transaction for payment, one in each if one.status == "no_document")
    if asked := [one.candidates for _, one in each if one.candidates]:
        sure = [allocation.document for allocation in allocations]
        ranks = range(MAX_CANDIDATES)
        sets = [[*sure, *(d for sets in asked for d in sets[min(rank, len(sets) - 1)])] for rank in ranks]
        distinct = list(dict.fromkeys(tuple(dict.fromkeys(one)) for one in sets))
        candidates = (
            (*distinct[: MAX_CANDIDATES - 1], tuple(dict.fromkeys(sure))) if sure else tuple(distinct)
        )
        return Match(key, entry, "needs_review", reason, (), candidates, undocumented)
    if allocations:
        return Match(key, entry, "matched", reason, allocations, (), undocumented)
    return Match(key, entry, "no_document" if undocumented else "ignored", reason, undocumented=undocumented)
