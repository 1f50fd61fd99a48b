"""The bank statements beside the books: which transaction pays which document."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import Any, Literal

from pydantic import BaseModel

from queueloop.builtin.books.documents import BookDocument, BookingStatus, Payment
from queueloop.builtin.books.matching.matcher import match
from queueloop.builtin.books.matching.schema import Decision, Match, Matching, Payable
from queueloop.builtin.books.payment_questions import NEAR_MISS, decision_in, near_miss_question
from queueloop.builtin.invoices.field_parsers import InvalidValue, parse_field
from queueloop.builtin.statements.overlap import distinct_transactions
from queueloop.builtin.statements.schema import Statement, Transaction
from queueloop.core.job_api import Answer, Question

_KINDS: dict[str, Literal["invoice", "receipt", "credit_note", "sale"]] = {
    "invoice": "invoice",
    "receipt": "receipt",
    "credit_note": "credit_note",
    "sale": "sale",
}


class StoredStatement(BaseModel):
    key: str
    batch: str
    added: float
    statement: Statement
    is_latest: bool = False  # it was given to the batch's last `match`


class Bank:
    def __init__(
        self,
        documents: Sequence[BookDocument],
        statements: Sequence[StoredStatement],
        answers: Mapping[str, Answer],
    ) -> None:
        """`answers` are the latest about each transaction. The documents get their `payments` here."""
        # A transaction's id rests on the order of the statements.
        self.statements = sorted(statements, key=lambda each: (each.added, each.batch, each.key))
        named = (replace(each.statement, name=str(index)) for index, each in enumerate(self.statements))
        listed = distinct_transactions(list(named))
        self._listed_in = {one.id: [self.statements[int(name)] for name in one.statements] for one in listed}
        self.documents = {one.entry.name: one for one in _payable(documents)} if listed else {}
        self.heads = {
            name: head
            for head in self.documents.values()
            for member in (head, *head.members)
            for name in (member.entry.name, *member.reading.follows)
        }
        decided = {name: decision_in(answer, self.heads) for name, answer in answers.items()}
        self.unclear = {name: answers[name].text for name, decision in decided.items() if decision is None}
        self._matching = _matching(
            tuple((one.id, one.transaction) for one in listed),
            tuple(map(_as_payable, self.documents.values())),
            tuple((name, decision) for name, decision in decided.items() if decision),
        )
        self.matches = {one.id: one for one in self._matching.matches}
        for one in self.matches.values():
            for part in one.allocations:
                paid = Payment(one.transaction.date, part.amount, part.bank_amount, one.transaction.currency)
                self.documents[part.document].payments.append(paid)

    def matches_of(self, batch: str, *, only_latest: bool = False) -> Iterator[tuple[Match, str]]:
        """Those in the batch's own statements, each with the name of the first that lists it."""
        for one in self.matches.values():
            listing = (each for each in self._listed_in[one.id] if each.batch == batch)
            if stored := next((each for each in listing if each.is_latest or not only_latest), None):
                yield one, stored.statement.name

    def settled_values(self, document: BookDocument) -> dict[str, str]:
        """The values in doubt that a payment bears out."""
        total, currency = self._matching.confirmed.get(document.entry.name, (None, None))
        doubted = {*document.values.from_bank, *(asked.field for asked in _doubts(document))}
        found = {"total": total and f"{abs(total):f}", "currency": currency}
        return {field: value for field, value in found.items() if value and field in doubted}

    def near_miss(self, document: BookDocument) -> Question | None:
        if not (miss := self._matching.near_misses.get(document.entry.name)):
            return None
        return near_miss_question(document, self.matches[miss.transaction].transaction, miss.total)

    def asked_through_documents(self, batch: str) -> set[str]:
        """The transactions whose doubt is a question on the total of one of the batch's documents."""
        misses = self._matching.near_misses.items()
        return {miss.transaction for name, miss in misses if self.documents[name].entry.item.batch == batch}


@functools.lru_cache(maxsize=1)  # one command opens the books several times, mostly unchanged
def _matching(
    transactions: tuple[tuple[str, Transaction], ...],
    documents: tuple[Payable, ...],
    decisions: tuple[tuple[str, Decision], ...],
) -> Matching:
    return match(dict(transactions), documents, dict(decisions))


def _payable(documents: Sequence[BookDocument]) -> Iterator[BookDocument]:
    sales: set[tuple[str, Decimal | None]] = set()
    for document in documents:
        values = document.values
        counts = not document.link and document.status not in (BookingStatus.FAILED, BookingStatus.DISMISSED)
        if not (counts and values.total and values.document_type in _KINDS):
            continue
        if values.document_type == "sale":  # the books do not look for copies among them
            if (key := (document.entry.number or document.entry.digest, values.total)) in sales:
                continue
            sales.add(key)
        yield document


def _as_payable(document: BookDocument) -> Payable:
    values = document.values
    assert values.total
    is_sale = values.document_type == "sale"
    sign = -1 if is_sale else 1
    versions = [values, *(member.values for member in document.members)]
    totals = (sign * abs(total).copy_sign(values.total) for total in _options(document, "total"))
    is_given = "total" in document.reading.answered or bool(document.prepayments)
    return Payable(
        id=document.entry.name,
        kind=_KINDS[values.document_type],
        party=(values.customer if is_sale else values.vendor) or "",
        total=sign * values.total,
        currency=values.currency,
        issue_date=values.issue_date,
        due_date=values.due_date,
        numbers=_distinct(one.invoice_number for one in versions),
        references=_distinct((values.payment_reference, values.order_number)),
        accounts=() if is_sale else _distinct((values.iban, values.bank_account)),
        amount_due=values.amount_due and sign * values.amount_due,
        other_totals=tuple(total for total in totals if total != sign * values.total),
        other_currencies=tuple(code for code in _options(document, "currency") if code != values.currency),
        is_total_certain=is_given or values.is_einvoice,
    )


def _distinct(texts: Iterator[str | None] | Sequence[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(text for text in texts if text))


def _doubts(document: BookDocument) -> list[Question]:
    """A near miss is the bank's own question, which the bank cannot answer."""
    return [asked for asked in document.reading.questions if asked.key != NEAR_MISS]


def _options(document: BookDocument, field: str) -> Iterator[Any]:
    for asked in _doubts(document):
        for option in asked.options if asked.field == field else ():
            with suppress(InvalidValue):
                yield parse_field(field, option)
