"""An invented year of documents and bank transactions, with which pays which."""

import datetime
import random
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from benchmarks import bank_texts
from queueloop.builtin.books.matching.schema import Payable
from queueloop.builtin.statements.schema import Transaction

START = datetime.date(2026, 1, 1)
CENT = Decimal("0.01")
_RATES = {"USD": 0.74, "EUR": 0.87}
_CASES = {
    "bill": 30, "receipt": 25, "subscription": 2, "several": 4, "instalments": 2, "discount": 3, "credit": 2,
    "refund": 1, "returned": 1, "collective": 1, "foreign": 4, "added": 2, "sale": 5, "unpaid": 6,
    "undocumented": 10, "decoy": 4,
}  # fmt: skip


@dataclass
class Company:
    name: str
    pattern: str
    serial: int
    account: str
    terms: int


@dataclass
class Year:
    rng: random.Random
    companies: list[Company] = field(default_factory=list)
    large: list[Company] = field(default_factory=list)  # between them, they get half of the cases
    documents: list[Payable] = field(default_factory=list)
    transactions: dict[str, Transaction] = field(default_factory=dict)
    truth: dict[str, tuple[str, frozenset[str]]] = field(default_factory=dict)  # the case, and what is paid
    case: str = ""
    _names: set[str] = field(default_factory=set)

    def company(self, namesake: Company | None = None) -> Company:
        rng = self.rng
        name = bank_texts.company(rng, namesake and namesake.name)
        while (start := " ".join(name.split()[:2])) in self._names:
            name = bank_texts.company(rng)
        self._names.add(start)
        serial = rng.choice((1, 1000, 1000, rng.randrange(100, 90000)))
        account = f"DE{rng.randrange(10**20):020}"
        return Company(name, bank_texts.number_pattern(rng), serial, account, rng.choice((0, 14, 30, 30)))

    def supplier(self) -> Company:
        return self.rng.choice(self.large if self.large and self.rng.random() < 0.5 else self.companies)

    def amount(self, typical: float = 5.3) -> Decimal:
        value = Decimal(self.rng.lognormvariate(typical, 1.0) + 1)
        return ((value // 10 + 1) * 10 if self.rng.random() < 0.2 else value).quantize(CENT)

    def document(
        self, party: Company, day: int, total: Decimal, kind: Any = "invoice", currency: str = "GBP"
    ) -> Payable:
        party.serial += self.rng.choice((1, 1, 2, 7))
        date, is_bill = START + datetime.timedelta(day), kind in ("invoice", "sale")
        due = date + datetime.timedelta(party.terms) if is_bill and party.terms else None
        numbers = (party.pattern.format(n=party.serial),)
        accounts = (party.account,) if kind == "invoice" and self.rng.random() < 0.5 else ()
        name = f"doc{len(self.documents)}"
        self.documents.append(
            Payable(name, kind, party.name, total, currency, date, due, numbers, (), accounts)
        )
        return self.documents[-1]

    def book(self, transaction: Transaction, paid: list[Payable]) -> None:
        key = f"t{len(self.transactions)}"
        self.transactions[key] = transaction
        self.truth[key] = self.case, frozenset(document.id for document in paid)

    def transfer(
        self, party: Company, day: int, amount: Decimal, paid: list[Payable], note: str = ""
    ) -> Transaction:
        rng = self.rng
        numbers = [document.numbers[0] for document in paid] or [party.pattern.format(n=party.serial + 500)]
        reference = bank_texts.quoted(rng, numbers) if rng.random() < 0.6 else rng.choice(("", "FERNHILL"))
        name, reference = bank_texts.bank_name(rng, party.name), f"{reference} {note}".strip()
        if rng.random() < 0.3:
            name, reference = "", f"{rng.choice(('FASTER PAYMENT TO', 'DD', 'BACS'))} {name} {reference}"
        account = party.account if rng.random() < 0.3 else ""
        return Transaction(START + datetime.timedelta(day), -amount, "GBP", name, reference, account)

    def pay(self, party: Company, day: int, amount: Decimal, paid: list[Payable], note: str = "") -> None:
        self.book(self.transfer(party, day, amount, paid, note), paid)

    def charge(
        self, party: Company, day: int, amount: Decimal, paid: list[Payable], note: str = "", **more: Any
    ) -> None:
        date = START + datetime.timedelta(day)
        text = bank_texts.card_text(self.rng, bank_texts.bank_name(self.rng, party.name), date)
        name, reference = (text, note) if self.rng.random() < 0.5 else ("", f"{text} {note}")
        booked = date + datetime.timedelta(self.rng.randrange(5))
        self.book(Transaction(booked, -amount, "GBP", name, reference, **more), paid)

    def due(self, party: Company, day: int) -> int:
        return day + self.rng.choice(
            (party.terms, party.terms + self.rng.randrange(20), self.rng.randrange(30))
        )


def generate(size: int, seed: int, large_suppliers: int = 0) -> Year:
    year = Year(rng := random.Random(seed))
    for _ in range(size // 12):
        namesake = rng.choice(year.companies) if year.companies and rng.random() < 0.1 else None
        year.companies.append(year.company(namesake))
    year.large = year.companies[:large_suppliers]
    while len(year.documents) < size:
        year.case = rng.choices(list(_CASES), list(_CASES.values()))[0]
        day = len(year.documents) * 365 // size
        globals()[f"_{year.case}"](year, year.supplier(), day)
    return year


def _bill(year: Year, party: Company, day: int) -> None:
    bill = year.document(party, day, year.amount())
    year.pay(party, year.due(party, day), bill.total, [bill])


def _receipt(year: Year, party: Company, day: int) -> None:
    receipt = year.document(party, day, year.amount(3), "receipt")
    year.charge(party, day, receipt.total, [receipt])


def _subscription(year: Year, _: Company, day: int) -> None:
    rng, party = year.rng, year.company()
    total, currency = (
        Decimal(rng.choice(("9.99", "20.00", "49.00", "120.00"))),
        rng.choice(("GBP", "GBP", "USD")),
    )
    first_paid, lag = rng.choice((0, 0, 3)), rng.choice((0, party.terms))
    for month in range(12):
        issued = day % 28 + round(month * 30.4)
        bills = [year.document(party, issued, total, currency=currency)] if rng.random() < 0.93 else []
        if month >= first_paid and currency == "USD":
            year.charge(party, issued, _converted(year, total, currency), bills)
        elif month >= first_paid:
            (year.pay if lag else year.charge)(party, issued + lag, total, bills)


def _several(year: Year, party: Company, day: int) -> None:
    bills = [year.document(party, day + 3 * at, year.amount()) for at in range(year.rng.randrange(2, 6))]
    year.pay(party, year.due(party, day + 12), sum(bill.total for bill in bills), bills)


def _instalments(year: Year, party: Company, day: int) -> None:
    bill = year.document(party, day, year.amount(7))
    first = (bill.total * Decimal(year.rng.choice(("0.5", "0.3", "0.62")))).quantize(CENT)
    year.pay(party, day + 5, first, [bill])
    year.pay(party, day + 35, bill.total - first, [bill])


def _discount(year: Year, party: Company, day: int) -> None:
    bill = year.document(party, day, year.amount(6))
    paid = (bill.total * year.rng.choice((98, 97)) / 100).quantize(CENT)
    year.pay(party, day + year.rng.randrange(10), paid, [bill], year.rng.choice(("", "abzgl. Skonto")))


def _credit(year: Year, party: Company, day: int) -> None:
    bill = year.document(party, day, year.amount(6))
    note = year.document(party, day + 4, -(bill.total / 7).quantize(CENT), "credit_note")
    if year.rng.random() < 0.5:
        year.pay(party, year.due(party, day + 4), bill.total + note.total, [bill, note])
    else:
        year.pay(party, day + 2, bill.total, [bill])
        year.pay(party, day + 12, note.total, [note], "REFUND")


def _refund(year: Year, party: Company, day: int) -> None:
    _receipt(year, party, day)
    year.charge(party, day + 9, -year.documents[-1].total, year.documents[-1:], "REFUND")


def _returned(year: Year, party: Company, day: int) -> None:
    bill = year.document(party, day, year.amount())
    for after, sign, note in ((0, 1, ""), (2, -1, "RETURNED DD"), (9, 1, "")):
        year.pay(party, day + party.terms + after, sign * bill.total, [bill], note)


def _collective(year: Year, _: Company, day: int) -> None:
    parties = [year.supplier() for _ in range(3)]
    bills = [year.document(party, day, year.amount()) for party in parties]
    details = tuple(year.transfer(p, day + 20, b.total, [b]) for p, b in zip(parties, bills, strict=True))
    total = sum(detail.amount for detail in details)
    year.book(Transaction(details[0].date, total, "GBP", "", "BULK PAYMENT", details=details), bills)


def _converted(year: Year, total: Decimal, currency: str) -> Decimal:
    return (total * Decimal(_RATES[currency] * year.rng.uniform(0.98, 1.04))).quantize(CENT)


def _foreign(year: Year, party: Company, day: int) -> None:
    currency = year.rng.choice(list(_RATES))
    bill = year.document(party, day, year.amount(4), year.rng.choice(("invoice", "receipt")), currency)
    stated = year.rng.choice(
        (
            {},
            {"note": f"{bill.total} {currency}"},
            {"foreign_amount": -bill.total, "foreign_currency": currency},
        )
    )
    year.charge(party, day, _converted(year, bill.total, currency), [bill], **stated)


def _added(year: Year, party: Company, day: int) -> None:
    if year.rng.random() < 0.5:
        receipt = year.document(party, day, year.amount(4), "receipt")
        year.charge(party, day, (receipt.total * Decimal("1.125")).quantize(CENT), [receipt])
    else:
        bill = year.document(party, day, year.amount(7))
        year.pay(party, year.due(party, day), bill.total + 15, [bill])


def _sale(year: Year, _: Company, day: int) -> None:
    customer = year.company()
    sale = year.document(customer, day, -year.amount(7), "sale")
    year.pay(customer, year.due(customer, day), sale.total, [sale])


def _unpaid(year: Year, party: Company, day: int) -> None:
    year.document(party, day, year.amount(4), year.rng.choice(("invoice", "receipt")))


def _undocumented(year: Year, party: Company, day: int) -> None:
    payee = year.rng.choice((party, year.company()))
    year.rng.choice((year.pay, year.charge))(payee, day, year.amount(4), [])


def _decoy(year: Year, party: Company, day: int) -> None:
    """An unpaid bill, and its amount paid to another supplier, a namesake or a stranger."""
    bill = year.document(party, day, year.amount())
    payee = year.rng.choice((year.rng.choice(year.companies), year.company(party), year.company()))
    if payee is not party:
        year.rng.choice((year.pay, year.charge))(payee, day + year.rng.randrange(10), bill.total, [])
