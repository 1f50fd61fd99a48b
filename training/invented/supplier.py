"""An invented business: its names, its customer, and how it writes labels, amounts and dates."""

import re
import unicodedata
from datetime import date

from babel.dates import get_month_names

from training.invented.habits import Habits


class Supplier(Habits):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.has_till = self.often("till", 0.5)
        self.tax = self.word("tax")
        self.colon = self.pick("colon", [":", ":", ":", "", "", " :" if self.has_till else ""])
        cheap_unit = int(self.words["scale"]) > 5
        self.whole = self.often("no cents", 0.25 if cheap_unit else 0 if self.has_till else 0.05)
        self._choose_names()
        named = self.person("customer") if self.often("private customer", 0.3) else self.business("customer")
        formal = named != self.person("customer") and self.often("customer form", 0.7)
        self.customer = self.with_form(named, "customer") if formal else named
        plain = re.sub("[^a-z]", "", unicodedata.normalize("NFKD", self.brand.lower()))
        host = self.coined("host").lower() if self.often("other host", 0.15) else plain
        self.site = f"{host}.{self.words['domain']}"
        self.mail = f"{plain}@{self.word('mail')}" if self.often("free mail", 0.2) else f"info@{self.site}"

    def _choose_names(self) -> None:
        """The brand is what a logo shows, the vendor the true field, the other name a second right one."""
        name = self.business("vendor")
        self.naming = (
            self.weighted("naming", plain=48, logo=17, both=20, operator=9, footer=6)
            if self.has_till
            else self.weighted("naming", plain=40, logo=7, both=30, operator=6, footer=8, person=9)
        )
        self.brand = self.person("vendor") if self.naming == "person" else name
        if self.naming in ("both", "logo") and self.often("short brand", 0.6):
            self.brand = self.stem("vendor")
        owner = self.business("owner", trade=True) if self.naming == "operator" else name
        self.legal = self.with_form(owner, "vendor")
        if self.naming in ("logo", "person") or (self.naming == "plain" and self.often("no form", 0.45)):
            self.legal = self.brand
        self.vendor = self.brand if self.has_till and self.naming == "footer" else self.legal
        names = {self.brand, self.legal} - {self.vendor}
        has_two = self.naming in ("both", "operator") or (self.has_till and self.naming == "footer")
        self.other_name = names.pop() if has_two else ""

    def logo(self, split: float) -> list[str]:
        text = self.pick(
            "logo case", [self.brand.upper(), self.brand.upper(), self.brand, self.brand.lower()]
        )
        return text.split(" ", 1) if self.often("split logo", split) else [text]

    def coined(self, use: str) -> str:
        count = self.pick(f"length {use}", [2, 2, 3])
        return "".join(self.pick(f"{use} {n}", self.options("syllables")) for n in range(count)).title()

    def stem(self, use: str) -> str:
        kind = self.weighted(f"stem {use}", coined=10, family=7, initials=2, numbered=1)
        if kind == "initials":
            return "".join(self.pick(f"initial {use} {n}", "ABCDEGHKLMPRSTW") for n in range(3))
        if kind == "numbered":
            return f"{self.coined(use)} {self.digits('##', use)}"
        return self.coined(use) if kind == "coined" else self.word("last", use)

    def business(self, use: str, trade: bool = False) -> str:
        stem = self.stem(use)
        if use == "vendor" and self.often("bare name", 0.25):
            return stem
        if use == "customer" and stem == self.stem("vendor"):
            stem = self.coined("namesake")
        kind = self.word("shops" if self.has_till and not trade else "trades", use)
        leads = self.language != "en" and kind[0].isupper() and self.often(f"trade first {use}", 0.5)
        return f"{kind} {stem}" if leads else f"{stem} {kind}"

    def with_form(self, name: str, use: str) -> str:
        return f"{name} {self.word('forms', use)}".replace(" ,", ",")

    def person(self, use: str) -> str:
        family = self.coined(use) if self.often(f"rare name {use}", 0.5) else self.word("last", f"of {use}")
        return f"{self.word('first', use)} {family}"

    def named(self, key: str) -> str:
        """A third party, such as a bank or a carrier."""
        return self.word(key).format(name=self.coined(key))

    def address(self, use: str) -> list[str]:
        number = int(self.between(f"house {use}", 1, 240))
        street = self.word("streets", use).format(n=number, name=self.word("last", f"street {use}"))
        return [street, self.digits(self.word("cities", use), use)]

    def tax_id(self, use: str = "vendor") -> str:
        return self.digits(self.word("tax_id"), use)

    def contacts(self) -> list[str]:
        phone = self.pick("phone", ["Tel. 0### ######", "Tel: 0#-#### ####", "(###) ###-####"])
        lines = [(self.digits(phone), 0.7), (f"www.{self.site}", 0.35), (self.tax_id(), 0.6)]
        lines.append((self.mail, 0.1 if self.has_till else 0.5))
        return [line for line, share in lines if self.often(f"prints {line}", share)]

    def label(self, field: str, key: str) -> str:
        """The label of the number, date or total: for a tenth of suppliers an odd one or none."""
        if self.often("odd", 0.11) and self.often(f"odd {field}", 0.65):
            odd = self.word("odd").split(";")[["number", "date", "total"].index(field)]
            return "" if self.often(f"no label {field}", 0.35) else odd
        return self.word(key).format(tax=self.tax)

    def labelled(self, label: str, value: str = "") -> str:
        return f"{label}{self.colon} {value}".strip() if label else value

    def figure(self, cents: int) -> str:
        thousands, decimal = tuple(self.words["marks"])
        if self.has_till and self.often("decimal point", 0.25):
            thousands, decimal = "", "."
        marks = {ord(","): thousands if self.often("groups", 0.8) else "", ord("."): decimal}
        return f"{cents / 100:,.{0 if self.whole else 2}f}".translate(marks)

    def money(self, cents: int) -> str:
        unit = self.words["currency"] if self.often("currency code", 0.2) else self.word("symbol")
        if self.words["marks"][1] == "," and self.often("unit last", 0.8):
            return f"{self.figure(cents)} {unit}"
        return f"{'-' * (cents < 0)}{unit}{' ' * (len(unit) > 1)}{self.figure(abs(cents))}"

    def day(self, day: date) -> str:
        return self.word("date_formats").format(
            d=f"{day:%d}",
            D=day.day,
            m=f"{day:%m}",
            M=day.month,
            y=f"{day:%y}",
            Y=day.year,
            Month=get_month_names("wide", locale=self.language)[day.month],
            Mon=get_month_names("abbreviated", locale=self.language)[day.month],
        )
