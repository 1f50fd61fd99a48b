"""What one document says: its number, date, items and sums. Amounts are in cents."""

from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

from training.invented.supplier import Supplier

_NUMBERS = ["{n}", "{n}", "{n:06}", "{p}-{n:04}", "{p}{n:05}", "{Y}-{n:04}", "{p}-{Y}-{n:03}", "{n}/{Y}"]
_NUMBERS += ["{Y}{n:05}", "{p}/{Y}/{m:02}/{n}", "{n:010}", "{p} {Y}/{n}", "7C{n:X}E-{m:04}"]
_TILL_NUMBERS = ["{n}", "{n}", "{n:06}", "{p}{n:08}", "{n}/01/2", "002-{n:05}", "{Y}{m:02}{n:06}"]


@dataclass(frozen=True)
class Item:
    name: str
    quantity: int
    price: int
    rate: float

    @property
    def amount(self) -> int:
        return self.quantity * self.price


class Sale:
    def __init__(self, seller: Supplier, issue: int, random: Random) -> None:
        self.seller, self.random = seller, random
        days = int(seller.between("first day", 0, 3300)) + issue % 60 * 30 + random.randrange(25)
        self.date = date(2015, 1, 1) + timedelta(days)
        self.due = self.date + timedelta(seller.pick("days to pay", [7, 14, 14, 30, 30, 45]))
        self.is_credit = not seller.has_till and self.happens(0.08)
        self.number = self._number(issue)
        self.taxed = seller.often("taxed", 0.85)
        adds_tax = 1 if seller.country in ("US", "CA") else 0.3 if seller.language == "en" else 0.03
        self.adds_tax = self.taxed and seller.often("adds tax", adds_tax if seller.has_till else 0.88)
        self.items = self._items()
        self.subtotal = sum(item.amount for item in self.items)
        self.discount = self.part(self.subtotal, random.choice([0.05, 0.1, 0.2])) * self.happens(0.13)
        self.shipping = self._price(4, 30) if not seller.has_till and self.happens(0.15) else 0
        self.taxes = self._taxes()
        self.tax = sum(tax for _, _, tax in self.taxes)
        self.charge = self.subtotal - self.discount + self.shipping + self.tax * self.adds_tax
        rounds = seller.has_till and seller.often("rounds", 0.7 if seller.country in ("MY", "CH") else 0.08)
        self.rounding = round(self.charge / 5) * 5 - self.charge if rounds else 0
        self.takes_tips = seller.has_till and seller.often("tips", 0.3 if seller.country == "US" else 0.04)
        tipped = self.takes_tips and self.happens(0.6)
        self.tip = self.part(self.charge, random.uniform(0.1, 0.22)) if tipped else 0
        self.total = self.charge + self.rounding + self.tip
        account = "none" if self.is_credit else seller.weighted("account", none=78, paid=14, arrears=8)
        self.paid = self.part(self.total, random.choice([0, 0.3, 0.5, 1, 1])) * (account == "paid")
        self.arrears = self.part(self.total, random.uniform(0.3, 2)) * (
            account == "arrears" and self.happens(0.7)
        )

    def happens(self, share: float) -> bool:
        return self.random.random() < share

    def part(self, cents: int, share: float) -> int:
        step = 100 if self.seller.whole else 1
        return round(cents * share / step) * step

    def code(self, length: int) -> str:
        return str(self.random.randrange(10 ** (length - 1), 10**length))

    def earlier_day(self, most: int = 20) -> str:
        return self.seller.day(self.date - timedelta(self.random.randrange(most)))

    def sentence(self, text: str) -> str:
        seller = self.seller
        return text.format(
            vendor=seller.vendor,
            date=seller.day(self.due),
            amount=seller.money(self.total + self.arrears - self.paid),
            less=seller.money(self.part(self.total, 0.98)),
            small=seller.money(self._price(1, 40)),
            large=seller.money(self._price(100, 900)),
        )

    def tax_label(self, rate: float) -> str:
        pattern = self.seller.pick("tax label", ["{0} {1:g}%", "{0} ({1:g}%)", "{1:g}% {0}", "{0}"])
        return pattern.format(self.seller.tax, rate)

    def _number(self, issue: int) -> str:
        seller = self.seller
        if seller.often("no number", 0.25 if seller.has_till else 0.02):
            return ""
        count = int(10 ** seller.between("first number", 1.5, 5.7)) + issue * 17 + self.random.randrange(17)
        prefix = seller.pick(
            "prefix", ["INV", "INV", "R", "F", "RE", "A", "SI", seller.coined("p")[:2].upper()]
        )
        pattern = seller.pick("number", _TILL_NUMBERS if seller.has_till else _NUMBERS)
        return pattern.format(n=count, p=prefix, Y=self.date.year, m=self.date.month)

    def _price(self, low: float, high: float) -> int:
        cents = 100 * low * (high / low) ** self.random.random() * int(self.seller.words["scale"])
        step = 100 if self.seller.whole else self.seller.pick("price step", [1, 1, 10, 50, 100])
        return max(1, round(cents / step)) * step

    def _items(self) -> list[Item]:
        seller, random = self.seller, self.random
        rates = [float(rate) for rate in seller.options("rates")]
        mixed = seller.country not in ("US", "CA") and seller.often("several rates", 0.3)
        count = random.randint(12, 28) if self.happens(0.07) else random.choice([1, 1, 2, 2, 3, 3, 4, 5, 7])
        return [
            Item(
                random.choice(seller.options("goods" if seller.has_till else "items")),
                random.choice([1, 1, 1, 1, 2, 3] if seller.has_till else [1, 1, 1, 2, 3, 5, 10, 24]),
                self._price(0.8, 28) if seller.has_till else self._price(3, 900),
                random.choice(rates[:2]) if mixed else rates[0],
            )
            for _ in range(count)
        ]

    def _taxes(self) -> list[tuple[float, int, int]]:
        """The rate, net amount and tax of each rate in use."""
        rates = sorted({item.rate for item in self.items}) if self.taxed else []
        left = self.subtotal - self.discount + self.shipping
        taxes = []
        for rate in rates:
            share = sum(item.amount for item in self.items if item.rate == rate) / self.subtotal
            base = left if rate == rates[-1] else self.part(self.subtotal - self.discount, share)
            left -= base
            tax = self.part(base, rate / (100 if self.adds_tax else 100 + rate))
            taxes.append((rate, base if self.adds_tax else base - tax, tax))
        return taxes

    def tax_table(self) -> list[list[str]]:
        rate, net, gross = self.seller.word("summary").split(";")
        rows = [[f"{r:g}%", *map(self.seller.figure, (n, tax, n + tax))] for r, n, tax in self.taxes]
        width = 4 if self.seller.often("gross column", 0.6) else 3
        return [row[:width] for row in [[rate, net, self.seller.tax, gross], *rows]] if rows else []
