"""A job's functions, well and badly behaved."""

from __future__ import annotations

import os
import re
import socket
import time
from datetime import date
from decimal import Decimal
from pathlib import Path

from queueloop import Item, ItemError, StillStarting, ToolOutput
from queueloop.runtime.isolation import ask_host


def due(day: date, /, amount: Decimal, json: bool = False):
    """Say when a payment is due.

    Args:
        day: The invoice's date.
    """
    return {"weekday": day.weekday(), "double": amount * 2, "json": json}


async def whoami(item: Item, idempotency_key: str) -> str:
    return f"{item.id} {idempotency_key} {ask_host('memory')}"


def price(item: str) -> str:
    return f"{item} costs 3"


def flood(characters: int, cut_off: str | None = None) -> ToolOutput:
    return ToolOutput("x" * characters, cut_off)


def misbehave(how: str) -> str:
    if how == "spin":
        re.match("(a+)+$", "a" * 99 + "b")
    if how == "abort":
        os.abort()
    if how == "raise":
        raise KeyError("customer")
    if how == "give up":
        raise ItemError("unreadable", "It is torn.")
    return "fine"


def warm_up(log: str, calls: int) -> str:
    with Path(log).open("a") as file:
        file.write("x")
    if len(Path(log).read_text()) < calls:
        raise StillStarting("Loading the index.")
    return "ready"


def pay(ledger: str, then: str = "return", payee: str = "shop") -> str:
    if then != "forget":
        with Path(ledger).open("a") as file:
            file.write(f"{payee}\n")
    if then == "abort":
        os.abort()
    if then == "hang":
        time.sleep(600)
    return "paid"


def pay_once(ledger: str, idempotency_key: str) -> str:
    Path(ledger).write_text(idempotency_key)
    return "paid"


def is_paid(ledger: str, payee: str = "shop") -> bool:
    return Path(ledger).exists() and payee in Path(ledger).read_text()


def is_paid_to(ledger: str, payee: str) -> bool:
    return is_paid(ledger, payee)


def cannot_tell(**args) -> bool:
    raise ConnectionError(f"no bank for {sorted(args)}")


def submit() -> None: ...


def opaque(connection: socket.socket) -> None: ...


def nameless(*values: int) -> None: ...
