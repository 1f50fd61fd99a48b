"""A transaction, or one detail of a collective entry, with what its text says."""

import dataclasses
import datetime
import functools
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal

from queueloop.builtin.books.matching.bank_words import MAX_TEXT, fillers, listed, split_words, without_codes
from queueloop.builtin.books.matching.names import Tie
from queueloop.builtin.books.matching.rates import dollar_rates
from queueloop.builtin.books.matching.references import Proof
from queueloop.builtin.invoices.amounts import currency_signs, parse_amount
from queueloop.builtin.invoices.identifiers import compact
from queueloop.builtin.statements.schema import Transaction

_AMOUNT = r"\d{1,9}(?:[.,']\d{3}){0,3}(?:[.,]\d\d?)?(?![.,]?\d)"
_CURRENCY = r"(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])|US\$|[€£$]"
_MONEY = (
    re.compile(rf"(?P<currency>{_CURRENCY}) ?-?(?P<amount>{_AMOUNT})"),
    re.compile(rf"(?<![\d.,])(?P<amount>{_AMOUNT})-? ?(?P<currency>{_CURRENCY})"),
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAY = re.compile(rf"(?<!\d)(\d\d?)(?:(?:[/-]|\.(?=\d\d\.))(\d\d)(?!\d)| ?({'|'.join(_MONTHS)}))")
_BOOKING_DAYS = 8
_MAX_PURPOSES = 5
_NAMELESS = "?"
_BRITISH_IBAN = re.compile(r"(?:GB|IE)\d\d[A-Z]{4}(\d{14})")


@dataclass(eq=False)
class Payment:
    id: str  # of its transaction
    transaction: Transaction
    amount: Decimal  # signed as documents are: positive if the firm pays
    day: int
    words: frozenset[str]
    payee: str  # its name, without what varies from one payment to the next
    purpose: str  # the other words that may be a name
    names_payee: bool  # the bank's field for the party holds a name
    account: str  # empty if it is a processor's
    originals: list[tuple[Decimal, str | None]]  # what the amount may have been before the bank converted it
    parties: dict[str, Tie] = field(default_factory=dict)
    cited: dict[str, Proof] = field(default_factory=dict)  # by document
    hinted: set[str] = field(default_factory=set)  # the documents whose order or payment reference it gives

    @property
    def currency(self) -> str | None:
        return self.transaction.currency

    @functools.cached_property
    def is_card(self) -> bool:
        return self.says("card") or "*" in self.words

    @functools.cached_property
    def is_transfer(self) -> bool:
        return not self.is_card and (bool(self.account) or self.says("transfer"))

    @property
    def is_nameless(self) -> bool:
        return self.payee.startswith(_NAMELESS)

    @property
    def is_the_banks_own(self) -> bool:
        """Whether an entry that names nobody has words enough to tell its kind, as a bank's charges do."""
        return self.payee != _NAMELESS and not self.says("processor") and not self.is_card

    def says(self, tag: str) -> bool:
        return not self.words.isdisjoint(listed(tag))

    def tied(self, least: Tie = Tie.FIRM) -> tuple[str, ...]:
        return tuple(sorted(party for party, tie in self.parties.items() if tie >= least))

    def likeliest(self, least: Tie = Tie.SIMILAR) -> tuple[str, ...]:
        """A name that is plainly one party's is not another's that merely starts alike."""
        return self.tied(max([least, *self.parties.values()]))


def split_entry(entry: Transaction) -> list[Transaction]:
    """The details of a collective entry. If they do not add up to it, the entry with all their texts."""
    details = [detail for detail in entry.details if detail.amount]
    if sum(detail.amount for detail in details) != entry.amount:
        texts = [entry.reference, *(f"{detail.party} {detail.reference}" for detail in entry.details)]
        return [dataclasses.replace(entry, reference=" ".join(texts).strip())]
    return [
        dataclasses.replace(one, currency=one.currency or entry.currency, party=one.party or entry.party)
        for one in details
    ]


def read_payments(transactions: Iterable[tuple[str, Transaction]]) -> list[Payment]:
    """Each comes with the id of its entry."""
    payments = [_read_payment(key, transaction) for key, transaction in transactions]
    purposes = defaultdict(set)
    for payment in payments:
        if not payment.account:
            purposes[payment.payee].add(payment.purpose)
    for payment in payments:
        # What stands before many different names is a bank's or collector's phrase that is not listed.
        if not payment.account and len(purposes[payment.payee]) > _MAX_PURPOSES:
            payment.payee = payment.payee + payment.purpose if payment.purpose else _NAMELESS + payment.payee
            payment.names_payee = False
    return payments


def _read_payment(transaction_id: str, transaction: Transaction) -> Payment:
    party, reference = (split_words(without_codes(t)) for t in (transaction.party, transaction.reference))
    is_collected = not listed("processor").isdisjoint(party)
    name, place = _name(party, is_collected)
    subject, rest = _name(reference, is_collected)
    # With no name at all, the bank's own words tell one kind of entry from another.
    wording = [word for word in party + reference if word.isalpha() and word not in listed("month")]
    payment = Payment(
        id=transaction_id,
        transaction=transaction,
        amount=-transaction.amount,
        day=transaction.date.toordinal(),
        words=frozenset(party + reference),
        payee=name or subject or _NAMELESS + "".join(wording),
        purpose=place + subject + rest if name else rest,
        names_payee=bool(name),
        account="" if is_collected else account_key(transaction.party_account),
        originals=_originals(transaction),
    )
    if payment.is_card:
        payment.day = _purchase_date(transaction).toordinal()
    return payment


def _name(words: list[str], is_collected: bool) -> tuple[str, str]:
    """The words that may be a name. If a number follows two or more, what comes after it is apart."""
    tags = ["legal_form", "domain", "town", "fee", *["processor_name"] * is_collected]
    named: list[str] = []
    end = None
    for word in words:
        if word.isdigit() and len(named) > 1:
            end = end or len(named)
        elif word.isalpha() and word not in fillers() and not any(word in listed(tag) for tag in tags):
            named.append(word)
    if all(len(word) == 1 for word in named):
        return "", ""
    return "".join(named[:end]), "".join(named[end or len(named) :])


def _purchase_date(transaction: Transaction) -> datetime.date:
    """A card's text often gives the day of the purchase, which is a few days before its booking."""
    written = _DAY.findall(f"{transaction.party} {transaction.reference}"[:MAX_TEXT].lower())
    days = {(int(first), _MONTHS.index(name) + 1 if name else int(second)) for first, second, name in written}
    for before in range(min(_BOOKING_DAYS, transaction.date.toordinal()) if days else 0):
        date = transaction.date - datetime.timedelta(before)
        if (date.day, date.month) in days or (date.month, date.day) in days:
            return date
    return transaction.date


def account_key(account: str) -> str:
    """A British IBAN ends in the sort code and account number, which is all that some give."""
    key = compact(account) if account else ""
    british = _BRITISH_IBAN.fullmatch(key)
    return british[1] if british else key if len(key.strip("0X")) > 5 and not key.isalpha() else ""


def _originals(transaction: Transaction) -> list[tuple[Decimal, str | None]]:
    if transaction.foreign_amount:
        return [(transaction.foreign_amount.copy_sign(-transaction.amount), transaction.foreign_currency)]
    text = f"{transaction.party} {transaction.reference}"[:MAX_TEXT]
    found: list[tuple[Decimal, str | None]] = []
    for money in (money for pattern in _MONEY for money in pattern.finditer(text)):
        codes = currency_signs().get(money["currency"], [money["currency"]])[:4]
        foreign = [code for code in codes if code in dollar_rates() and code != transaction.currency]
        if foreign and (amount := parse_amount(money["amount"])):
            found += [(amount.copy_sign(-transaction.amount), code) for code in foreign]
    return found[:8]
