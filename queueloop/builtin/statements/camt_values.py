"""Single values of a CAMT message whose tags have lost their namespaces."""

import datetime
import re
from decimal import Decimal
from xml.etree.ElementTree import Element

from queueloop.builtin.statements.values import tidy, unreadable

_AMOUNT = re.compile(r"[+-]?(?:\d{1,18}(?:\.\d{0,8})?|\.\d{1,8}|\d{1,18},\d\d?)")
SIGNS = {"CRDT": 1, "DBIT": -1}


def text_at(element: Element, *paths: str) -> str:
    """The text at the first of the paths that has one."""
    for path in paths:
        if text := tidy(element.findtext(path) or ""):
            return text
    return ""


def account_at(element: Element, path: str) -> str:
    found = element.find(f"{path}/Id")
    return "" if found is None else text_at(found, "IBAN", "Othr/Id", "BBAN", "PrtryAcct/Id", "UPIC")


def money_at(element: Element, path: str, where: str) -> tuple[Decimal, str | None] | None:
    """An amount as it is written, and its currency."""
    found = element.find(path)
    if found is None:
        return None
    text = (found.text or "").strip()
    if not _AMOUNT.fullmatch(text):
        raise unreadable(where, "amount", text)
    return Decimal(text.replace(",", ".")), found.get("Ccy", "").strip().upper() or None


def signed_amount(element: Element, where: str) -> tuple[Decimal, str | None]:
    """Of an entry or a balance. The indicator of a reversal is already that of the way the money went."""
    money = money_at(element, "Amt", where)
    if money is None:
        raise unreadable(where, "amount", "")
    amount, currency = money
    direction = text_at(element, "CdtDbtInd").upper()
    if direction not in SIGNS:
        raise unreadable(where, "direction (CdtDbtInd)", direction)
    if amount < 0 and direction == "CRDT":
        raise unreadable(where, "credit", str(amount))
    return (abs(amount) if direction == "CRDT" else -abs(amount)), currency


def date_at(element: Element, path: str, where: str) -> datetime.date | None:
    """The day as the bank wrote it, whatever time zone follows."""
    text = text_at(element, f"{path}/Dt", f"{path}/DtTm", path)
    try:
        return datetime.date.fromisoformat(text[:10]) if text else None
    except ValueError:
        raise unreadable(where, "date", text) from None
