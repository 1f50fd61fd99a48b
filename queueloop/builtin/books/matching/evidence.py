"""Ties payments to parties and documents by name, account and number, and learns from sure matches."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from queueloop.builtin.books.matching.bank_words import listed, without_codes
from queueloop.builtin.books.matching.bills import Bill
from queueloop.builtin.books.matching.names import NameIndex, Tie
from queueloop.builtin.books.matching.payments import Payment, account_key
from queueloop.builtin.books.matching.references import NumberIndex, Proof

_MAX_OWNERS = 4  # a name or account that stands for more parties is a collector's


class Evidence:
    def __init__(self, bills: Mapping[str, Bill]) -> None:
        every = bills.values()
        self._names = NameIndex({bill.document.party: bill.party for bill in every})
        self._numbers = NumberIndex((n, b.party, b.id) for b in every for n in b.document.numbers)
        self._references = NumberIndex((n, b.party, b.id) for b in every for n in b.document.references)
        self._accounts: defaultdict[str, set[str]] = defaultdict(set)
        self._payees: defaultdict[str, set[str]] = defaultdict(set)
        for bill in every:
            for account in bill.document.accounts:
                self._accounts[account_key(account)].add(bill.party)

    def read(self, payment: Payment) -> None:
        party, reference = payment.transaction.party, payment.transaction.reference
        payment.parties = {
            named: Tie.SIMILAR if _only_collects(named, payment) else tie
            for named, tie in self._named(payment).items()
        }
        self.recall(payment)
        text = f"{party} * {reference}" if reference else party
        if not payment.tied():
            # A customer or contract number stands in for a name, but does not overrule one.
            for owner in self._references.owners(text):
                payment.parties[owner] = Tie.FIRM if owner in payment.parties else Tie.BRAND
        payment.cited = self._numbers.cited(text, payment.likeliest())
        hints = self._references.cited(text, payment.likeliest())
        payment.hinted = {document for document, proof in hints.items() if proof > Proof.SLIGHT}

    def _named(self, payment: Payment) -> dict[str, Tie]:
        party, reference = payment.transaction.party, payment.transaction.reference
        found = dict(self._find(party))
        if payment.names_payee and Tie.FIRM in found.values():
            return found
        # A name in the reference counts for less if the bank says that someone else was paid.
        most = Tie.BRAND if payment.names_payee else Tie.FIRM
        for text in (reference, party + reference[:40]) if party and reference else (reference,):
            for named, tie in self._find(text).items():
                found[named] = max(found.get(named, Tie.NONE), min(tie, most))
        return found

    def _find(self, text: str) -> dict[str, Tie]:
        found = self._names.find(without_codes(text))
        if Tie.FIRM in found.values():
            return found
        with_digits = self._names.find(text)  # as in O2 or 3M
        return found | {party: tie for party, tie in with_digits.items() if tie > found.get(party, Tie.NONE)}

    def learn(self, payment: Payment, bills: Iterable[Bill]) -> None:
        parties = {bill.party for bill in bills}
        if payment.account:
            self._accounts[payment.account] |= parties
        if not payment.is_nameless:
            self._payees[payment.payee] |= parties

    def recall(self, payment: Payment) -> None:
        """Adds the parties that the payment's account or name is known to stand for."""
        by_account = self._accounts.get(payment.account) if payment.account else None
        for owners in (by_account, self._payees.get(payment.payee)):
            if owners and len(owners) <= _MAX_OWNERS:
                payment.parties |= dict.fromkeys(owners, Tie.FIRM)


def _only_collects(party: str, payment: Payment) -> bool:
    """Whether the party is the payment's processor, and a merchant is named beside it."""
    processors = (word for word in payment.words & listed("processor") if len(word) > 3)
    return party.startswith(tuple(processors)) and not payment.is_nameless and payment.payee[:4] not in party
