"""ISO 20022 account reports, statements and notifications: CAMT.052, 053 and 054, of any version."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from queueloop.builtin.statements.camt_entries import Owner, booked_entry
from queueloop.builtin.statements.camt_values import account_at, date_at, signed_amount, text_at
from queueloop.builtin.statements.periods import Balance, Period
from queueloop.builtin.statements.values import unreadable
from queueloop.documents.xml import local_name, parse_xml
from queueloop.errors import ItemError

MAX_ELEMENTS = 5_000_000  # about 100,000 entries with their details
_REPORTS = ("Stmt", "Rpt", "Ntfctn")
_NOT_BOOKED = ("PDNG", "INFO", "FUTR")


def read_camt(text: str, file: str) -> list[Period]:
    periods = [_period(report, file) for report in _reports(text)]
    if not periods:
        raise ItemError("unreadable", "The CAMT message holds no statement. Download it again.")
    return periods


def _reports(text: str) -> Iterator[Element]:
    # Some banking programs append one day's document to the last.
    for document in filter(str.strip, re.split(r"\ufeff?(?=<\?xml\s)", text)):
        root = parse_xml(document, MAX_ELEMENTS)
        for element in root.iter():
            element.tag = local_name(element)
        for message in root.iter():
            if message.tag.startswith("BkToCstmr"):
                yield from (child for child in message if child.tag in _REPORTS)


def _period(report: Element, file: str) -> Period:
    number = text_at(report, "Id", "ElctrncSeqNb")
    balance = report.find("Bal/Amt")
    currency = text_at(report, "Acct/Ccy") or (None if balance is None else balance.get("Ccy"))
    owner = Owner(account_at(report, "Acct"), text_at(report, "Acct/Ownr/Nm"), currency)
    transactions = []
    for position, entry in enumerate(report.iterfind("Ntry"), 1):
        where = f"Entry {position} of statement {number}".rstrip()
        status = text_at(entry, "Sts/Cd", "Sts/Prtry", "Sts").upper() or "BOOK"
        if status == "BOOK":
            transactions.append(booked_entry(entry, owner, where))
        elif status not in _NOT_BOOKED:
            raise unreadable(where, "status", status)
    opening, closing = _balances(report, currency, f"A balance of statement {number}".rstrip())
    warnings = _wrong_count(report, len(transactions), number)
    booked = tuple(transactions)
    return Period(file, owner.account, currency, number, booked, opening, closing, warnings, report.tag)


def _balances(report: Element, currency: str | None, where: str) -> tuple[Balance | None, Balance | None]:
    found: dict[str, list[Balance]] = {}
    for balance in report.iterfind("Bal"):
        kind = text_at(balance, "Tp/CdOrPrtry/Cd", "Tp/Cd")
        if kind in ("OPBD", "PRCD", "CLBD", "ITBD"):
            amount, unit = signed_amount(balance, where)
            if unit in (None, currency):
                found.setdefault(kind, []).append(Balance(amount, date_at(balance, "Dt", where)))
    openings, closings = found.get("OPBD") or found.get("PRCD", []), found.get("CLBD", [])
    # The pages of a long statement open and close with interim balances. So does a report within the day,
    # but that may leave out the entries of earlier reports.
    interim = found.get("ITBD", []) if report.tag == "Stmt" else []
    if not openings:
        openings, interim = interim[:1], interim[1:]
    closings = closings or interim
    return openings[0] if openings else None, closings[-1] if closings else None


def _wrong_count(report: Element, booked: int, number: str) -> tuple[str, ...]:
    """A notification has no balances, so its summary is the only sign of entries that are missing."""
    stated = text_at(report, "TxsSummry/TtlNtries/NbOfNtries")
    if report.find("Bal") is not None or not re.fullmatch(r"[0-9]{1,15}", stated):
        return ()
    listed = len(report.findall("Ntry"))
    if int(stated) in (listed, booked, len(report.findall("Ntry/NtryDtls/TxDtls"))):
        return ()
    return (f"Statement {number} says that it has {stated} entries, but lists {listed}. Download it again.",)
