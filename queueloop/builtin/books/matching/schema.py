"""What matching is given, and what it gives back."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from queueloop.builtin.statements.schema import Transaction

Status = Literal["matched", "needs_review", "no_document", "ignored"]


@dataclass(frozen=True)
class Payable:
    """A document, as far as a payment can show it."""

    id: str
    kind: Literal["invoice", "receipt", "credit_note", "sale"]
    party: str  # the vendor, or the customer of a sale
    total: Decimal  # positive if the firm pays it: negative on a credit note or a sale
    currency: str | None = None
    issue_date: datetime.date | None = None
    due_date: datetime.date | None = None
    numbers: tuple[str, ...] = ()  # its own first, then those of its receipt and of what it replaced
    references: tuple[str, ...] = ()  # weaker, as several bills may share one: order and payment references
    accounts: tuple[str, ...] = ()  # the vendor's
    amount_due: Decimal | None = None  # as printed; it may hold arrears, or leave out a deposit
    other_totals: tuple[Decimal, ...] = ()  # the further options of an open question
    other_currencies: tuple[str, ...] = ()
    is_total_certain: bool = False  # a person or an e-invoice gave it, so no near miss questions it


@dataclass(frozen=True)
class Decision:
    """What a person has said of a transaction."""

    documents: tuple[str, ...] = ()  # the ids of those that it pays; none if it pays none of them
    ignores: Literal["payment", "payee"] | None = None  # this one needs no document, or none to its payee


@dataclass(frozen=True)
class Allocation:
    document: str
    amount: Decimal  # the part of the document's total that is settled, in its currency and with its sign
    bank_amount: Decimal  # the same part in the transaction's currency, with the same sign


@dataclass(frozen=True)
class Match:
    id: str
    transaction: Transaction
    status: Status
    reason: str  # a sentence for the bookkeeper
    allocations: tuple[Allocation, ...] = ()  # if matched
    candidates: tuple[tuple[str, ...], ...] = ()  # in review: the sets of documents that it may pay
    undocumented: tuple[Transaction, ...] = ()  # the details of a collective entry that have no document


@dataclass(frozen=True)
class NearMiss:
    """A payment is plainly for this document, but its amount suggests that the total was misread."""

    transaction: str
    total: Decimal  # as the bank has it, signed as the document's is


@dataclass(frozen=True)
class Matching:
    matches: list[Match]  # one for each transaction, in their order
    # By document: the total and currency that a payment of the whole bears out.
    confirmed: Mapping[str, tuple[Decimal, str | None]] = field(default_factory=dict)
    near_misses: Mapping[str, NearMiss] = field(default_factory=dict)  # by document
