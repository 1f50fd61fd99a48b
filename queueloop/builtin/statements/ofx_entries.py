"""The booked entries of one OFX account, after the bank's corrections."""

import datetime
import re
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

from queueloop.builtin.statements.schema import StatementOptions, Transaction
from queueloop.builtin.statements.values import given, joined, rounded, tidy, unreadable
from queueloop.errors import ItemError

Values = dict[str, str]

# The format allows either decimal mark and no grouping, but some banks group all the same.
_NUMBER = re.compile(
    r"(?P<sign>[+-]?)(?:(?P<plain>\d{0,18})(?:[.,](?P<decimals>\d{0,12}))?"
    r"|(?P<grouped>\d{1,3}(?P<mark>[.,'])\d{3}(?:(?P=mark)\d{3}){0,4})(?!(?P=mark))[.,](?P<cents>\d{1,4}))"
)
_DATE = re.compile(r"(19\d\d|20\d\d)-?(\d\d)-?(\d\d)")
_OUT = ("DEBIT", "ATM", "POS", "FEE", "SRVCHG", "CHECK", "CASH", "DIRECTDEBIT", "REPEATPMT")
_IN = ("CREDIT", "DEP", "DIRECTDEP", "DIV")


def booked_entries(
    entries: list[Values], currency: str | None, options: StatementOptions
) -> tuple[list[Transaction], list[str]]:
    """Also returns warnings."""
    kept, warnings = _corrected(entries)
    transactions = [_transaction(entry, currency, f"Transaction {number}") for number, entry in kept.items()]
    types = [entry.get("TRNTYPE", "").upper() for entry in kept.values()]
    typed = list(zip(types, transactions, strict=True))
    debits = [each.amount for kind, each in typed if kind == "DEBIT" and each.amount]
    if not debits or min(debits) < 0 or options.money_out == "negative":
        return transactions, warnings
    if all(each.amount >= 0 and kind in (*_OUT, *_IN) for kind, each in typed):
        warnings.append("The amounts have no signs, so each one's direction was taken from its type.")
        return [_negated(each) if kind in _OUT else each for kind, each in typed], warnings
    if any(each.amount < 0 for kind, each in typed if kind in _OUT):
        return transactions, warnings  # the debits are refunds
    if options.money_out == "positive":
        return [_negated(each) for each in transactions], warnings
    raise ItemError(
        "unreadable",
        "Its debits are positive, which in OFX means money in. If they are money out, give "
        "--money-out positive. If not, give --money-out negative.",
    )


def _corrected(entries: list[Values]) -> tuple[dict[int, Values], list[str]]:
    """The entries that stand, by their number in the file."""
    kept = {n: entry for n, entry in enumerate(entries, 1) if entry.get("TRNTYPE", "").upper() != "HOLD"}
    numbers: dict[str, list[int]] = {}
    for number, entry in kept.items():
        numbers.setdefault(entry.get("FITID", ""), []).append(number)
    warnings = []
    for number, entry in enumerate(entries, 1):
        wrong, action = entry.get("CORRECTFITID"), entry.get("CORRECTACTION", "").upper()
        if not wrong or action not in ("REPLACE", "DELETE"):
            continue
        corrected = next((each for each in numbers.get(wrong, ()) if each != number), None)
        if corrected is None:
            warnings.append(
                f"Transaction {number} {action.lower()}s the bank's transaction {wrong}, which is not in "
                "this file. If an earlier statement has it, replace both with one download."
            )
        else:
            numbers[wrong].remove(corrected)
            kept.pop(corrected, None)
        if action == "DELETE":
            kept.pop(number, None)
    return kept, warnings


def _transaction(entry: Values, currency: str | None, where: str) -> Transaction:
    amount = _number(entry.get("TRNAMT", ""))
    if amount is None:
        raise unreadable(where, "amount", entry.get("TRNAMT", ""))
    name, longer = tidy(entry.get("NAME", "")), tidy(entry.get("EXTDNAME", ""))
    party = longer if longer.startswith(name) else name
    numbers = (given(entry.get(tag, "")) for tag in ("CHECKNUM", "REFNUM"))
    reference = joined(
        entry.get("MEMO", ""),
        "" if longer == party else longer,
        *(number for number in numbers if number != entry.get("FITID")),
    )
    account = joined(*(entry.get(f"BANKACCTTO.{tag}", "") for tag in ("BANKID", "ACCTID")))
    account = account or entry.get("CCACCTTO.ACCTID", "")
    bank_id = given(entry.get("FITID", ""))
    booked = Transaction(_date(entry, where), amount, currency, party, reference, account, bank_id)
    return _converted(booked, entry)


def _converted(booked: Transaction, entry: Values) -> Transaction:
    """Under CURRENCY the amount is foreign, and under ORIGCURRENCY the bank has converted it."""
    group = "CURRENCY" if "CURRENCY.CURSYM" in entry else "ORIGCURRENCY"
    foreign = entry.get(f"{group}.CURSYM", "").upper()
    rate = _number(entry.get(f"{group}.CURRATE", ""))
    if not foreign or foreign == booked.currency:
        return booked
    if not rate or rate == 1 or not Decimal("1e-6") < rate < 10**6 or booked.currency is None:
        return replace(booked, currency=foreign) if group == "CURRENCY" else booked
    if group == "CURRENCY":
        amount = rounded(booked.amount * rate, booked.currency)
        return replace(booked, amount=amount, foreign_amount=booked.amount, foreign_currency=foreign)
    return replace(booked, foreign_amount=rounded(booked.amount / rate, foreign), foreign_currency=foreign)


def _negated(each: Transaction) -> Transaction:
    return replace(each, amount=-each.amount, foreign_amount=each.foreign_amount and -each.foreign_amount)


def _number(text: str) -> Decimal | None:
    found = _NUMBER.fullmatch("".join(text.split()).replace("\u2212", "-"))
    if not found or not re.search(r"\d", text):
        return None
    whole = re.sub(r"\D", "", found["plain"] or found["grouped"] or "0")
    return Decimal(f"{found['sign']}{whole}.{found['decimals'] or found['cents'] or ''}") + 0


def _date(entry: Values, where: str) -> datetime.date:
    """The day as the bank wrote it. Moving it to another time zone would not be the bank's day."""
    text = entry.get("DTPOSTED") or entry.get("DTUSER", "")
    if found := _DATE.match(text):
        with suppress(ValueError):
            return datetime.date(*map(int, found.groups()))
    raise unreadable(where, "date", text)
