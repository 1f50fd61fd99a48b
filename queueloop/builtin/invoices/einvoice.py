"""Parsing e-invoice XML: UBL, CII and ZUGFeRD."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from typing import Any
from xml.etree.ElementTree import Element

from queueloop.builtin.invoices.einvoice_paths import (
    CREDIT_NOTE_CODES,
    ENVELOPE,
    NOT_INVOICE_CODES,
    SYNTAX_BY_ROOT,
    Syntax,
)
from queueloop.documents.xml import local_name, parse_xml
from queueloop.errors import ItemError

_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,20}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})")
_DATE = re.compile(r"([0-9]{4})(-?)([0-9]{2})\2([0-9]{2})(?:[0-9]{4,6}|[TZ+-][0-9:.Z+-]*)?")
_IBAN = re.compile(r"[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}")
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


def read_einvoice(xml: str) -> dict[str, Any] | None:
    """None for XML that is not a CII, ZUGFeRD 1 or UBL invoice or credit note."""
    root = parse_xml(xml)
    if local_name(root) == ENVELOPE:
        root = next((child for child in root if local_name(child) in SYNTAX_BY_ROOT), root)
    paths = SYNTAX_BY_ROOT.get(local_name(root))
    if paths is None or not root.tag.startswith("{" + paths.namespace):
        return None
    for element in root.iter():
        element.tag = local_name(element)
    node = _Node(root)
    type_code = node.text(paths.type_code)
    if type_code in NOT_INVOICE_CODES:
        return None
    stated = node.text(paths.currency)
    node = replace(node, currency=stated.upper() if stated else node.currency_of(paths.amount_due))
    total = _total(node, paths)
    is_credit = root.tag.endswith("CreditNote") or type_code in CREDIT_NOTE_CODES or total < 0
    signed = replace(node, sign=-1 if is_credit and total >= 0 else 1)
    net, tax = _net_and_tax(signed, paths, total * signed.sign)
    return {
        "document_type": "credit_note" if is_credit else "invoice",
        **_parties(node, paths),
        "invoice_number": node.text(paths.invoice_number),
        "order_number": _order_number(node, paths),
        "issue_date": node.date(paths.issue_date),
        "due_date": node.date(paths.due_date),
        "currency": node.currency,
        "net": _format(net),
        "tax": _format(tax),
        "taxes": _taxes(signed, paths),
        "total": _format(total * signed.sign),
        "amount_due": _format(signed.amount(paths.amount_due)),
        "lines": _lines(signed, paths),
    }


@dataclass(frozen=True)
class _Node:
    """An XML element, with the currency and sign that apply to the amounts under it."""

    element: Element
    currency: str | None = None
    sign: int = 1

    def find_all(self, paths: str) -> list["_Node"]:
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
        raise _malformed(paths, text, "a date")


def _number(text: str, paths: str) -> Decimal:
    if not _NUMBER.fullmatch(text):
        raise _malformed(paths, text, "a number like 1234.56")
    return Decimal(text)


def _malformed(paths: str, text: str, expected: str) -> ItemError:
    name = paths.split("|")[0].removesuffix("/*").rpartition("/")[2]
    return ItemError(
        "unreadable",
        f"The e-invoice's {name} is {text[:40]!r}, not {expected}. Ask the sender for a corrected one.",
    )


def _format(number: Decimal | None) -> str | None:
    return None if number is None else f"{number or abs(number):f}"  # Zero has no sign.


def _parties(node: _Node, paths: Syntax) -> dict[str, str | None]:
    accounts = (account.replace(" ", "").upper() for account in node.texts(paths.iban))
    return {
        "vendor": node.text_within(paths.vendor, paths.party_name),
        "vendor_tax_id": node.text_within(paths.vendor, paths.party_tax_id),
        "iban": next(filter(_IBAN.fullmatch, accounts), None),
        "customer": node.text_within(paths.customer, paths.party_name),
    }


def _order_number(node: _Node, paths: Syntax) -> str | None:
    number = node.text(paths.order_number)
    return None if number in ("NA", "N/A") else number  # Peppol's filler for a required element


def _total(node: _Node, paths: Syntax) -> Decimal:
    """Plain UBL requires only the amount due."""
    if (total := node.amount(paths.total)) is not None:
        return total
    if (due := node.amount(paths.amount_due)) is not None:
        return due + sum(node.amounts(paths.prepaid)) - sum(node.amounts(paths.rounding))
    raise ItemError(
        "unreadable",
        f"The e-invoice has no total in its currency ({node.currency}). Ask the sender for a corrected one.",
    )


def _net_and_tax(node: _Node, paths: Syntax, total: Decimal) -> tuple[Decimal | None, Decimal | None]:
    net = node.amount(paths.net)
    parts = node.amounts(paths.tax) or node.amounts(f"{paths.taxes}/{paths.tax_amount}")
    if not parts:
        return net, None
    # Several tax totals are either separate taxes, or one tax repeated for the accounting currency.
    tax = parts[0] if net == total - parts[0] else sum(parts, Decimal())
    # Denmark's OIOUBL keeps the tax where the others keep the net amount.
    return total - tax if net == tax else net, tax


def _taxes(node: _Node, paths: Syntax) -> list[dict[str, str | None]]:
    return [
        {
            "rate": _format(tax.number(paths.tax_rate)),
            "base": _format(tax.amount(paths.tax_base)),
            "amount": _format(amount),
        }
        for tax in node.find_all(paths.taxes)
        if (amount := tax.amount(paths.tax_amount)) is not None
    ]


def _lines(node: _Node, paths: Syntax) -> list[dict[str, str | None]]:
    items = [
        _item(line, paths)
        for line in node.find_all(paths.lines)
        if line.amounts(paths.line_amount)
        and not (paths.line_is_summary and line.find_all(paths.line_is_summary))
    ]
    # The smallest profiles have no lines, and their adjustments alone would not add up to anything.
    if not items:
        return []
    return items + [_adjustment(found, paths) for path in paths.adjustments for found in node.find_all(path)]


def _item(line: _Node, paths: Syntax) -> dict[str, str | None]:
    quantity, price = line.number(paths.line_quantity), line.amount(paths.line_price)
    if price is not None and (units := line.number(paths.line_price_quantity)) and units != 1:
        price /= units
        if len(price.as_tuple().digits) > 20:  # The division does not come out even.
            price = Decimal(f"{price:.6f}")
    # A negative line has its sign on the price, whether the sender put it there or on the quantity.
    if quantity is not None and price is not None and quantity < 0:
        quantity, price = -quantity, -price
    return _line(line.text(paths.line_description), quantity, price, line.amount(paths.line_amount))


def _adjustment(node: _Node, paths: Syntax) -> dict[str, str | None]:
    indicator = node.text(paths.adjustment_is_charge) or "true"  # Logistics charges have none.
    if (is_charge := _BOOLEANS.get(indicator.lower())) is None:
        raise _malformed(paths.adjustment_is_charge, indicator, "true or false")
    amount = node.amount(paths.adjustment_amount) or Decimal()
    reason = node.text(paths.adjustment_reason) or ("Charge" if is_charge else "Allowance")
    return _line(reason, None, None, amount if is_charge else -amount)


def _line(
    description: str | None, quantity: Decimal | None, price: Decimal | None, amount: Decimal | None
) -> dict[str, str | None]:
    return {
        "description": description,
        "quantity": _format(quantity),
        "unit_price": _format(price),
        "amount": _format(amount),
    }
