"""Reading from the tracker all that a batch's books rest on. They span the batches that share its memory."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pydantic import ValidationError

from queueloop.api.memories import open_memory
from queueloop.builtin.books.bank import Bank, StoredStatement
from queueloop.builtin.books.bills import Firm
from queueloop.builtin.books.documents import BookDocument, Reading, values_of
from queueloop.builtin.books.firm_country import firm_country
from queueloop.builtin.books.ledger import work_out
from queueloop.builtin.books.payment_questions import PAYMENT_NEEDS_NONE
from queueloop.builtin.invoices.bill_options import BillOptions
from queueloop.builtin.invoices.entries import ANY_REPEAT, Entry, are_two_firms, decisions_in
from queueloop.builtin.invoices.field_parsers import ALIASES
from queueloop.builtin.invoices.schema import Original
from queueloop.core.job_api import Answer, Question
from queueloop.core.stored_questions import questions_in
from queueloop.errors import NotFound, UsageError
from queueloop.jobs.spec import Spec
from queueloop.jobs.versions import JobVersions
from queueloop.loop.stored_endings import answers_in
from queueloop.tracker.batch_records import BatchRecords
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

STATEMENT, LATEST_STATEMENTS = "statement", "latest"  # kinds of a batch's records


@dataclass
class StoredBatch:
    name: str
    versions: JobVersions
    spec: Spec  # of the job that keeps its books
    records: BatchRecords
    items: list[ItemRecord] = field(default_factory=list)  # its documents, in the input's order
    payments: list[ItemRecord] = field(default_factory=list)  # the items that ask about a payment

    @property
    def company(self) -> str:
        return str(self.spec.job.options.get("company") or "")

    @property
    def has_been_matched(self) -> bool:
        return bool(self.records.all(LATEST_STATEMENTS))

    def statements(self) -> list[StoredStatement]:
        latest = set(self.records.all(LATEST_STATEMENTS).get("", ()))
        stored = self.records.all(STATEMENT).items()
        return [
            StoredStatement(key=key, batch=self.name, is_latest=key in latest, **one) for key, one in stored
        ]


class StoredBooks:
    def __init__(self, session: Session, batch: str) -> None:
        self._session = session
        self.own = own = open_batch(session, batch)
        self.batches = {batch: own} | {other.name: other for other in batches_sharing(session, own)}
        for each in self.batches.values():
            for record in session.batches.items(each.name):
                if record.is_given or each.versions.spec_of(record).job.keeps_books:
                    (each.payments if record.is_given else each.items).append(record)
        readings = [(reading_of(each, item), item) for each in self.batches.values() for item in each.items]
        self._readings = [reading for reading, _ in sorted(readings, key=lambda pair: _arrival(*pair))]
        self.firm_of = cache(self._firm_of)
        self.documents = work_out(self._readings, lambda name: self.firm_of(name).country)
        by_name = {document.entry.name: document for document in self.documents}
        self.own_documents = [by_name[f"{batch}/{record.id}"] for record in own.items]

    def open_bank(self) -> Bank:
        """Once only, as it adds the payments to the documents."""
        batches = self._of_same_firm(self.own.name)
        payments = sorted((one for each in batches.values() for one in each.payments), key=_ended)
        answers = {record.id: answer for record in payments if (answer := _latest_answer(record))}
        statements = [statement for each in batches.values() for statement in each.statements()]
        return Bank(self._documents_in(batches), statements, answers)

    def _documents_in(self, batches: Mapping[str, StoredBatch]) -> list[BookDocument]:
        return [document for document in self.documents if document.entry.item.batch in batches]

    def _of_same_firm(self, batch: str) -> dict[str, StoredBatch]:
        """A bookkeeper's clients are told apart by the option `company`."""
        own = self.batches[batch].company
        return {name: each for name, each in self.batches.items() if not are_two_firms(own, each.company)}

    def _firm_of(self, batch: str) -> Firm:
        spec, batches = self.batches[batch].spec, self._of_same_firm(batch)
        try:
            options = BillOptions.model_validate(spec.job.options)
        except ValidationError as error:
            problem = error.errors()[0]
            raise UsageError(f"The option {problem['loc'][0]} cannot be used: {problem['msg']}.") from None
        # The batch's own documents go first: another batch with no `company` may be another firm's.
        shown = (
            firm_country(
                (one.entry.values for one in self._readings if one.entry.item.batch in names), options
            )
            for names in ([batch], batches)
        )
        return Firm(
            options, next(filter(None, shown), None), cache(open_memory(self._session, spec.memory_name).get)
        )


def open_batch(session: Session, batch: str) -> StoredBatch:
    """Without its items."""
    versions = JobVersions(session, batch)
    if (spec := versions.books_job) is None:
        raise UsageError(f"{batch} is no batch of invoices or receipts.")
    return StoredBatch(batch, versions, spec, BatchRecords(session.connection, batch))


def batches_sharing(session: Session, own: StoredBatch) -> Iterator[StoredBatch]:
    for name in session.batches.names():
        try:
            other = open_batch(session, name) if name != own.name else None
        except (UsageError, NotFound):  # it keeps no books, or has just been deleted
            continue
        if other and other.spec.memory_name == own.spec.memory_name:
            yield other


def reading_of(batch: StoredBatch, record: ItemRecord, outcome: Mapping[str, Any] | None = None) -> Reading:
    kept = ("dismissed", "outcome", "recheck", "reviewed") if outcome is None else ()
    outcomes = (record.json(name) for name in kept)
    outcome = outcome or next((one for one in outcomes if one and one.get("result")), None) or {}
    answers = answers_in(record.fields)
    item = Original(batch=batch.name, id=record.id, source=record.source)
    fields = (answer.question.field for answer in answers)
    return Reading(
        record.to_row(),
        Entry(
            item,
            record.file.blob,
            values_of(outcome.get("result") or {}),
            decisions_in(answers),
            batch.company,
        ),
        has_values=bool(outcome),
        questions=questions_in(outcome or record.json("outcome") or {}),
        answered=frozenset(ALIASES.get(name, name) for name in fields if name),
        follows=[f"{batch.name}/{earlier}" for earlier in record.json("follows") or ()],
    )


def _arrival(reading: Reading, record: ItemRecord) -> tuple[bool, float]:
    """An earlier release kept no time of arrival, but what it took for a duplicate came second."""
    entry = reading.entry
    came_second = entry.decision(ANY_REPEAT) or (entry.values.duplicate_of and not entry.values.as_read)
    return bool(came_second), float(record.fields.get("arrived") or _ended(record))


def _ended(record: ItemRecord) -> float:
    return float(record.fields.get("ended", math.inf))


def _latest_answer(record: ItemRecord) -> Answer | None:
    if record.is_dismissed:
        return Answer(Question("It was dismissed."), PAYMENT_NEEDS_NONE)
    return next(reversed(answers_in(record.fields)), None)
