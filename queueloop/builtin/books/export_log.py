"""The record of a batch's exports: what each has handed over."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from queueloop.builtin.books.bills import Firm
from queueloop.builtin.books.handover import ExportRecord, compare, handed_over
from queueloop.builtin.books.ledger import work_out
from queueloop.builtin.books.period import Period
from queueloop.builtin.books.stored_books import StoredBatch, reading_of
from queueloop.builtin.invoices.schema import is_booked
from queueloop.errors import UsageError

_EXPORT = "export"


def stored_exports(batch: StoredBatch) -> list[ExportRecord]:
    records = (ExportRecord.model_validate(stored) for stored in batch.records.all(_EXPORT).values())
    return sorted(records, key=lambda record: record.number)


def exports_of(batch: StoredBatch, firm: Firm) -> list[ExportRecord]:
    return stored_exports(batch) or list(_before_records(batch, firm))


def _before_records(batch: StoredBatch, firm: Firm) -> Iterator[ExportRecord]:
    """An earlier release kept only the time of the last export. It held what was booked by then."""
    if (time := batch.versions.state.number("exported")) is None:
        return
    documents = []
    for record in batch.items:
        is_unchanged = record.status == "completed" and float(record.fields["ended"]) <= time
        outcome = record.json("exported_outcome") or (is_unchanged and record.json("outcome"))
        if outcome and is_booked(outcome.get("result") or {}):
            reading = reading_of(batch, record, outcome)
            # One at a time, since that release booked a corrected invoice beside the first.
            reading = replace(reading, row=replace(reading.row, status="completed"))
            documents += work_out([reading], lambda _: firm.country)
    bills = list(compare(documents, {}, batch.name, lambda _: firm).bills.values())
    yield ExportRecord(
        number=0, batch=batch.name, time=time, written=[bill.id for bill in bills], bills=bills
    )


def next_record(period: Period, now: float) -> ExportRecord:
    known = handed_over(period.records)
    bills = {bill.id: bill for bill in (*period.bills.values(), *period.difference.changed)}
    changed = {bill.id for bill in period.difference.changed}
    return ExportRecord(
        number=max((record.number for record in period.records), default=0) + 1,
        batch=period.batch,
        time=now,
        month=period.request.month,
        only_new=period.request.only_new,
        written=[bill.id for bill in period.bills.values()],
        changes=period.difference.changes,
        bills=[bill for bill in bills.values() if bill.id in changed or known.get(bill.id) != bill],
    )


@contextmanager
def recording(batch: StoredBatch, earlier: Sequence[ExportRecord], record: ExportRecord) -> Iterator[None]:
    """It is recorded first. So after a crash its bills are not exported twice, and can be written again."""
    if earlier and earlier[0].number == 0:
        save(batch, earlier[0])
    if not save(batch, record.model_copy(update={"is_finished": False}), only_new=True):
        raise UsageError(f"Another export of {batch.name} has just begun. Run this one again after it.")
    try:
        yield
    except BaseException:
        batch.records.put(_EXPORT, str(record.number), None)
        raise
    save(batch, record)


def save(batch: StoredBatch, record: ExportRecord, *, only_new: bool = False) -> bool:
    return batch.records.put(_EXPORT, str(record.number), record.model_dump(mode="json"), only_new=only_new)
