"""Reading texts, numbers and dates from an e-invoice's XML elements."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from xml.etree.ElementTree import Element

from queueloop.errors import ItemError

_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,20}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})")
_DATE = re.compile(r"([0-9]{4})(-?)([0-9]{2})\2([0-9]{2})(?:[0-9]{4,6}|[TZ+-][0-9:.Z+-]*)?")


@dataclass(frozen=True)
class Node:
    """An XML element, with the currency and sign that apply to the amounts under it."""

    element: Element
    currency: str | None = None
    sign: int = 1

    def find_all(self, paths: str) -> list["Node"]:
        return [replace(self, element=one) for path in paths.split("|") for one in self.element.findall(path)]

    def texts(self, paths: str) -> Iterator[str]:
        return filter(None, (" ".join((node.element.text or "").split()) for node in self.find_all(paths)))

    def text(self, paths: str) -> str | None:
        return next(self.texts(paths), None)

    def text_within(self, outer: str, paths: str) -> str | None:
        return next((node.text(paths) for node in self.find_all(outer)), None)

    def currency_of(self, paths: str) -> str | None:
        return next((node.element.get("currencyID") for node in self.find_all(paths)), None)

    def number(self, paths: str) -> Decimal | None:
        return next((_number(text, paths) for text in self.texts(paths)), None)

    def amounts(self, paths: str) -> list[Decimal]:
        """Only those in the document's currency: tax may be repeated in the accounting currency."""
        return [
            _number(text, node.element.tag) * self.sign
            for node in self.find_all(paths)
            if node.element.get("currencyID", "").strip().upper() in ("", self.currency)
            for text in node.texts(".")
        ]

    def amount(self, paths: str) -> Decimal | None:
        return next(iter(self.amounts(paths)), None)

    def date(self, paths: str) -> str | None:
        if (text := self.text(paths)) is None:
            return None
        if parts := _DATE.fullmatch(text):
            with suppress(ValueError):
                return date(int(parts[1]), int(parts[3]), int(parts[4])).isoformat()
        raise malformed(paths, text, "a date")


def _number(text: str, paths: str) -> Decimal:
    if not _NUMBER.fullmatch(text):
        raise malformed(paths, text, "a number like 1234.56")
    return Decimal(text)


def malformed(paths: str, text: str, expected: str) -> ItemError:
    name = paths.split("|")[0].removesuffix("/*").rpartition("/")[2]
    return ItemError(
        "unreadable",
        f"The e-invoice's {name} is {text[:40]!r}, not {expected}. Ask the sender for a corrected one.",
    )
