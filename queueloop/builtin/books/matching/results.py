"""Turns the outcomes of payments into one match for each transaction."""

from collections.abc import Mapping, Sequence

from queueloop.builtin.books.matching.payments import Payment
from queueloop.builtin.books.matching.progress import MAX_CANDIDATES, Outcome, Progress
from queueloop.builtin.books.matching.schema import Decision, Match
from queueloop.builtin.statements.schema import Transaction


def explain_the_rest(progress: Progress) -> None:
    bills = progress.bills.values()
    suppliers = {bill.party: bill.document.party for bill in bills if bill.document.kind != "sale"}
    for payment in progress.waiting():
        supplier = next((suppliers[party] for party in payment.tied() if party in suppliers), None)
        if payment.amount > 0:
            reason = f"No document of {supplier} fits it." if supplier else "No document was found for it."
            outcome = Outcome("no_document", reason)
        elif supplier:
            outcome = Outcome("no_document", f"It comes from {supplier}, and there is no credit note for it.")
        else:
            outcome = Outcome("ignored", "It is money in, and no document is for it.")
        progress.outcomes[payment] = outcome


def ignore_payees(progress: Progress, decisions: Mapping[str, Decision]) -> None:
    ignored = [
        one for one in progress.payments if one.id in decisions and decisions[one.id].ignores == "payee"
    ]
    # Entries that name nobody are alike only if they have the same words, and a processor's never are.
    payees = {name for one in ignored if not one.is_nameless or one.is_the_banks_own for name in _names(one)}
    accounts = {one.account for one in ignored if one.account}
    for payment in progress.payments:
        is_open = payment.id not in decisions and progress.outcomes[payment].status != "matched"
        if is_open and (payees.intersection(_names(payment)) or payment.account in accounts):
            progress.outcomes[payment] = Outcome("ignored", "You said that this payee needs no document.")


def _names(payment: Payment) -> tuple[str, str]:
    """One format gives a name and its purpose apart, and another in one text."""
    return payment.payee, payment.payee + payment.purpose


def combine(key: str, entry: Transaction, each: Sequence[tuple[Transaction, Outcome]]) -> Match:
    """`each` has the outcome of the entry, or those of its details."""
    if not each:
        return Match(key, entry, "ignored", "The amount is zero.")
    if len(each) == 1:
        one = each[0][1]
        return Match(key, entry, one.status, one.reason, one.allocations, one.candidates)
    reason = " ".join(f"{detail.party} {abs(detail.amount)}: {one.reason}".strip() for detail, one in each)
    allocations = tuple(allocation for _, one in each for allocation in one.allocations)
    undocumented = tuple(detail for detail, one in each if one.status == "no_document")
    if asked := [one.candidates for _, one in each if one.candidates]:
        candidates = _joint_candidates([allocation.document for allocation in allocations], asked)
        return Match(key, entry, "needs_review", reason, (), candidates, undocumented)
    if allocations:
        return Match(key, entry, "matched", reason, allocations, (), undocumented)
    return Match(key, entry, "no_document" if undocumented else "ignored", reason, (), (), undocumented)


def _joint_candidates(
    sure: list[str], asked: list[tuple[tuple[str, ...], ...]]
) -> tuple[tuple[str, ...], ...]:
    """The sure documents with each detail's likeliest, then with its next, and last by themselves."""
    ranks = range(MAX_CANDIDATES - bool(sure))
    sets = [sure + [one for sets in asked for one in sets[min(rank, len(sets) - 1)]] for rank in ranks]
    return tuple(dict.fromkeys(tuple(dict.fromkeys(one)) for one in [*sets, sure] if one))
