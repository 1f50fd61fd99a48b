"""A bank statement, whatever its format."""

import datetime
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal


@dataclass(frozen=True)
class Transaction:
    """One booked entry. Texts are as the bank gives them."""

    date: datetime.date  # of booking
    amount: Decimal  # negative for money out
    currency: str | None = None
    party: str = ""
    reference: str = ""
    party_account: str = ""  # an IBAN, or a sort code and account number
    bank_id: str = ""  # the bank's own id, which may be missing or repeat
    foreign_amount: Decimal | None = None  # before the bank converted it; signed as `amount` is
    foreign_currency: str | None = None
    details: tuple["Transaction", ...] = ()  # the payments of a collective entry, if it has several


@dataclass(frozen=True)
class Statement:
    """The transactions of one account in one file."""

    name: str  # of the file
    account: str  # empty if the file does not say
    transactions: tuple[Transaction, ...]
    warnings: tuple[str, ...] = ()  # such as balances that do not agree
    file_digest: str = ""  # tells a file that is read again from another of its name


@dataclass(frozen=True)
class StatementOptions:
    """What a table may leave open. Each is a flag of `queueloop match`."""

    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    money_out: Literal["negative", "positive"] | None = None
    decimal_mark: Literal[".", ","] | None = None
    encoding: str | None = None
    currency: str | None = None
