"""A new file under an old name: the same document downloaded again takes the old item's place."""

import json
from collections import defaultdict

from queueloop.api.manage import DISMISSED
from queueloop.builtin.books.documents import Reading
from queueloop.builtin.books.stored_books import StoredBooks, answers_of
from queueloop.builtin.invoices.entries import Entry
from queueloop.core.job_api import Answer
from queueloop.loop.stored_endings import ANSWERS
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

_FAULTS_OF_THE_FILE = ("unreadable", "unsupported", "needs_password", "too_large", "source_missing")
# What a person gave for these does not hold for a version that is printed differently.
_OF_ONE_VERSION = {"total", "net", "tax", "taxes", "amount_due", "lines", "currency", "iban", "bank_account"}

Version = tuple[ItemRecord, Reading]


def merge_downloads(session: Session, books: StoredBooks) -> bool:
    """Any other document stays in the books, though its file is gone. True if an item was superseded."""
    batch, records = books.own.name, {record.id: record for record in books.own.items}
    older: list[Version] = []
    present: defaultdict[int, list[Version]] = defaultdict(list)  # by origin
    for record, document in zip(books.own.items, books.own_documents, strict=True):
        if "ended" in record.fields:
            (older if _is_overwritten(record, records) else present[record.origin]).append(
                (record, document.reading)
            )
    merged = False
    for record, reading in older:
        versions = present[record.origin] if reading.has_values else []
        same = next((one for one in versions if one[1].has_values and _is_same(reading, one[1])), None)
        if same:
            versions.remove(same)  # its record is out of date from here on
        is_replaced = (
            _take_over(session, batch, (record, reading), same) if same else _held_nothing(record, reading)
        )
        merged |= is_replaced and session.batches.supersede_version(batch, record)
    return merged


def _is_overwritten(record: ItemRecord, records: dict[str, ItemRecord]) -> bool:
    parent = records.get(record.fields.get("parent", ""))
    return "overwritten" in record.fields or bool(parent and _is_overwritten(parent, records))


def _held_nothing(record: ItemRecord, reading: Reading) -> bool:
    return not reading.has_values and record.cause in (*_FAULTS_OF_THE_FILE, DISMISSED[0])


def _is_printed_alike(old: Entry, new: Entry) -> bool:
    return old.values.as_read is not None and old.values.as_read == new.values.as_read


def _is_same(earlier: Reading, later: Reading) -> bool:
    old, new = earlier.entry, later.entry
    if _is_printed_alike(old, new):
        return True
    if old.vendor and new.vendor and not old.has_vendor_of(new):
        return False
    if old.days_after(new) or (old.number and new.number and old.number != new.number):
        return False
    if old.values.total == new.values.total:
        return old.is_receipt == new.is_receipt and bool(
            old.number or old.values.time in (None, new.values.time)
        )
    # Without the old printed values, a corrected total may be a misread one or an amended one. The user says.
    is_total_unclear = "total" in earlier.answered and old.values.as_read is None
    return bool(old.number and new.number) and old.is_credit == new.is_credit and not is_total_unclear


def _take_over(session: Session, batch: str, earlier: Version, later: Version) -> bool:
    """Gives the later item the earlier one's answers and its place in the books. Safe to run twice."""
    (old, old_reading), (new, new_reading) = earlier, later
    follows = new.json("follows") or []
    if (
        old.id in follows
        and "overwritten" not in new.fields
        and new.fields.get("took_over") == old.fields["ended"]
    ):
        return True
    is_alike = (
        _is_printed_alike(old_reading.entry, new_reading.entry) or old_reading.entry.values.as_read is None
    )
    carried = [answer for answer in answers_of(old) if is_alike or _holds_for_any_version(answer)]
    # A file that has come back has answers of its own, from before those of the item that it follows.
    has_returned = new.id in (old.json("follows") or ())
    answers = [*answers_of(new), *carried] if has_returned else [*carried, *answers_of(new)]
    fields = {
        "answers": ANSWERS.dump_json(_last_of_each(answers)).decode() if answers else None,
        "answer_starts": None,
        "follows": json.dumps(sorted({*follows, *(old.json("follows") or ()), old.id} - {new.id})),
        "took_over": old.fields["ended"],
        "arrived": old.fields.get("arrived") or old.fields["ended"],
        "recheck": new.fields.get("dismissed") or new.fields["outcome"],
        "reconciled": "{}",
    }
    if not session.batches.reopen(batch, [new], fields):
        return False
    if new.cause == DISMISSED[0] or (old.cause == DISMISSED[0] and is_alike):
        session.batches.abandon(batch, *DISMISSED, new.id, even_completed=True)
    return True


def _holds_for_any_version(answer: Answer) -> bool:
    return bool(answer.question.field) and answer.question.field not in _OF_ONE_VERSION


def _last_of_each(answers: list[Answer]) -> list[Answer]:
    return [answer for index, answer in enumerate(answers) if answer not in answers[index + 1 :]]
