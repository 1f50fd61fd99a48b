"""One booked entry of a CAMT message, with the payments that it is made of."""

import datetime
from dataclasses import dataclass, replace
from decimal import Decimal
from xml.etree.ElementTree import Element

from queueloop.builtin.statements.camt_values import (
    SIGNS,
    account_at,
    date_at,
    money_at,
    signed_amount,
    text_at,
)
from queueloop.builtin.statements.schema import Transaction
from queueloop.builtin.statements.values import given, joined, tidy, unreadable

_AMOUNTS = ("Amt", *(f"AmtDtls/{kind}/Amt" for kind in ("TxAmt", "InstdAmt", "CntrValAmt", "PrtryAmt")))
_STRUCTURED = ("CdtrRefInf/Ref", "CdtrRefInf/CdtrRef", "RfrdDocInf/Nb", "RfrdDocInf/RfrdDocNb", "AddtlRmtInf")
_FULL_LINE = 140  # of unstructured remittance text, which then goes on in the next
_Money = tuple[Decimal, str | None]


@dataclass(frozen=True)
class Owner:
    """Whose statement it is."""

    account: str
    name: str
    currency: str | None


def booked_entry(entry: Element, owner: Owner, where: str) -> Transaction:
    amount, currency = signed_amount(entry, where)
    payments = entry.findall("NtryDtls/TxDtls") or entry.findall("TxDtls")
    amounts = _amounts(entry, where) + (_amounts(payments[0], where) if len(payments) == 1 else [])
    booked = _priced(
        Transaction(_booking_date(entry, where), amount, currency or owner.currency), amounts, owner.currency
    )
    is_reversal = text_at(entry, "RvslInd").lower() in ("true", "1")
    note = text_at(entry, "AddtlNtryInf")
    bank_id = given(text_at(entry, "AcctSvcrRef"))
    if len(payments) > 1:
        details = [_detail(payment, booked, owner, is_reversal, where) for payment in payments]
        return _collective(replace(booked, reference=note, bank_id=bank_id), details)
    if payments:
        booked = _described(booked, payments[0], owner, is_reversal)
    # The bank's note on an entry mostly repeats what the details say, or names the kind of payment.
    reference = booked.reference if booked.party and booked.reference else joined(booked.reference, note)
    booked = replace(booked, reference=reference, bank_id=bank_id or booked.bank_id)
    return _with_charges(booked, [entry, *payments], amounts, where)


def _booking_date(entry: Element, where: str) -> datetime.date:
    date = date_at(entry, "BookgDt", where) or date_at(entry, "ValDt", where)
    if date is None:
        raise unreadable(where, "date", "")
    return date


def _amounts(element: Element, where: str) -> list[_Money]:
    """Every form in which the amount is given, unsigned."""
    found = (money_at(element, path, where) for path in _AMOUNTS if text_at(element, path))
    return [(abs(money[0]), money[1]) for money in found if money]


def _priced(payment: Transaction, amounts: list[_Money], home: str | None) -> Transaction:
    """With its amount in the account's currency where that is given, and in any other as the foreign one."""
    at_home = (money for money in amounts if money[1] in (home, None))
    amount, currency = next(at_home, amounts[0]) if home else amounts[0]
    currency = currency or payment.currency
    sign = -1 if payment.amount < 0 else 1
    payment = replace(payment, amount=sign * amount if amount else amount, currency=currency)
    for foreign, unit in amounts:
        if foreign and unit not in (currency, None):
            return replace(payment, foreign_amount=sign * foreign, foreign_currency=unit)
    return payment


def _detail(payment: Element, entry: Transaction, owner: Owner, is_reversal: bool, where: str) -> Transaction:
    """One payment of a collective entry. Its amount is zero if the bank does not give it."""
    sign = SIGNS.get(text_at(payment, "CdtDbtInd"), -1 if entry.amount < 0 else 1)
    detail = _described(Transaction(entry.date, Decimal(sign), entry.currency), payment, owner, is_reversal)
    return _priced(detail, _amounts(payment, where) or [(Decimal(0), None)], entry.currency)


def _collective(entry: Transaction, details: list[Transaction]) -> Transaction:
    if len({(each.party, each.party_account) for each in details}) == 1:
        entry = replace(entry, party=details[0].party, party_account=details[0].party_account)
    # Some banks repeat the entry's amount on each of its details.
    if all(each.amount for each in details) and any(each.amount != entry.amount for each in details):
        references = (each.reference for each in details if entry.party)
        return replace(entry, reference=joined(entry.reference, *references), details=tuple(details))
    texts = (text for each in details for text in ("" if entry.party else each.party, each.reference))
    return replace(entry, reference=joined(entry.reference, *texts))


def _described(transaction: Transaction, payment: Element, owner: Owner, is_reversal: bool) -> Transaction:
    is_return = is_reversal or payment.find("RtrInf") is not None
    role = _other_role(payment, owner, transaction.amount < 0, is_return)
    party, ultimate = _name(payment, role), _name(payment, f"Ultmt{role}")
    reference = joined(
        _remittance(payment) or text_at(payment, "AddtlTxInf"),
        given(text_at(payment, "Refs/EndToEndId")),
        ultimate if party and ultimate != party else "",
        text_at(payment, "RtrInf/AddtlInf"),
        "" if party else text_at(payment, "AddtlTxInf"),
    )
    return replace(
        transaction,
        party=party or ultimate,
        party_account=account_at(payment, f"RltdPties/{role}Acct"),
        reference=reference,
        bank_id=given(text_at(payment, "Refs/AcctSvcrRef")),
    )


def _other_role(payment: Element, owner: Owner, is_out: bool, is_return: bool) -> str:
    """Whether the other party is the creditor or the debtor. A return mostly keeps the first roles."""
    usual, other = ("Cdtr", "Dbtr") if is_out != is_return else ("Dbtr", "Cdtr")
    account, other_account = (account_at(payment, f"RltdPties/{role}Acct") for role in (usual, other))
    name, other_name = _name(payment, usual), _name(payment, other)
    if owner.account and owner.account in (account, other_account):
        return other if account == owner.account != other_account else usual
    if owner.name and name.casefold() == owner.name.casefold():
        return other if other_name else usual
    is_named = name or account or _name(payment, f"Ultmt{usual}")
    is_stranger = other_name and other_name.casefold() != owner.name.casefold()
    return other if is_return and is_stranger and not is_named else usual


def _name(payment: Element, role: str) -> str:
    found = payment.find(f"RltdPties/{role}")
    if found is None:
        return ""
    return text_at(found, "Nm", "Pty/Nm", "Agt/FinInstnId/Nm", "PstlAdr/AdrLine", "Pty/PstlAdr/AdrLine")


def _remittance(payment: Element) -> str:
    lines = [line.text or "" for line in payment.iterfind("RmtInf/Ustrd")]
    unstructured = "".join(line if len(line) == _FULL_LINE else f"{line} " for line in lines)
    structured = (
        found.text or ""
        for part in payment.iterfind("RmtInf/Strd")
        for path in _STRUCTURED
        for found in part.iterfind(path)
    )
    return joined(tidy(unstructured), *structured)


def _with_charges(
    entry: Transaction, elements: list[Element], amounts: list[_Money], where: str
) -> Transaction:
    """Splits off charges that were booked with a payment, as its bill shows the amount without them."""
    paid = {amount for amount, currency in amounts if currency == entry.currency}
    for element in elements:
        for path in ("Chrgs/TtlChrgsAndTaxAmt", "Chrgs/Rcrd/Amt", "Chrgs/Amt"):
            found = [each for each in element.iterfind(path) if each.get("Ccy") == entry.currency]
            charges = sum((money[0] for each in found if (money := money_at(each, ".", where))), Decimal(0))
            if charges and abs(entry.amount + charges) in paid - {abs(entry.amount), 0}:
                payment = replace(entry, amount=entry.amount + charges)
                fee = Transaction(entry.date, -charges, entry.currency, reference="Bank charges")
                return replace(entry, details=(payment, fee))
    return entry
