"""A new file under an old name: the same document downloaded again takes the old item's place."""

import json
from collections import defaultdict

from queueloop.api.manage import DISMISSED
from queueloop.builtin.books.documents import Reading
from queueloop.builtin.books.stored_books import StoredBooks
from queueloop.builtin.invoices.entries import Entry
from queueloop.builtin.invoices.schema import BOOKED_TYPES
from queueloop.core.job_api import Answer
from queueloop.loop.stored_endings import ANSWERS, answers_in
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

_FAULTS_OF_THE_FILE = ("unreadable", "unsupported", "needs_password", "too_large", "source_missing")
# What a person gave for these does not hold for a version that is printed differently.
_OF_ONE_VERSION = {"total", "net", "tax", "taxes", "amount_due", "lines", "currency", "iban", "bank_account"}
_VERSION_TYPES = (*BOOKED_TYPES, "void")

Version = tuple[ItemRecord, Reading]


def merge_downloads(session: Session, books: StoredBooks) -> bool:
    """Any other document stays in the books, though its file is gone. True if an item was superseded."""
    batch, records = books.own.name, {record.id: record for record in books.own.items}
    older: list[Version] = []
    present: defaultdict[int | str, list[Version]] = defaultdict(list)  # by origin, and by content
    for record, document in zip(books.own.items, books.own_documents, strict=True):
        if "ended" in record.fields and _is_overwritten(record, records):
            older.append((record, document.reading))
        elif "ended" in record.fields:
            for key in (record.origin, record.file.blob):
                present[key].append((record, document.reading))
    followers = {earlier: record.id for record in books.own.items for earlier in record.json("follows") or ()}
    changed: set[str] = set()  # their records are out of date
    for record, reading in older:
        versions = (*present[record.origin], *present[record.file.blob]) if reading.has_values else ()
        same = next(
            (one for one in versions if one[0].id not in changed and is_same_document(reading, one[1])), None
        )
        if same:
            is_replaced = _take_over(session, batch, (record, reading), same)
            changed.add(same[0].id)
        else:  # a page that was replaced comes back when its old file is read again
            is_back = record.id in followers and followers[record.id] not in changed
            is_replaced = is_back or _held_nothing(record, reading)
        if is_replaced and session.batches.supersede_version(batch, record):
            changed.add(record.id)
    return bool(changed)


def _is_overwritten(record: ItemRecord, records: dict[str, ItemRecord]) -> bool:
    parent = records.get(record.fields.get("parent", ""))
    return "overwritten" in record.fields or bool(parent and _is_overwritten(parent, records))


def _held_nothing(record: ItemRecord, reading: Reading) -> bool:
    return not reading.has_values and (record.cause in _FAULTS_OF_THE_FILE or record.is_dismissed)


def _is_printed_alike(old: Entry, new: Entry) -> bool:
    return old.values.as_read is not None and old.values.as_read == new.values.as_read


def is_same_document(earlier: Reading, later: Reading) -> bool:
    old, new = earlier.entry, later.entry
    if not later.has_values or _is_printed_alike(old, new):
        return later.has_values
    # A reminder or a delivery note shows its invoice's number and date.
    is_about_it = old.values.document_type in BOOKED_TYPES and new.values.document_type not in _VERSION_TYPES
    is_unsure = any(
        asked.field in ("document_type", "invoice_number", "issue_date") for asked in later.questions
    )
    if is_about_it or is_unsure or (old.vendor and new.vendor and not old.has_vendor_of(new)):
        return False
    marks = ((old.number or None, new.number or None), (old.values.issue_date, new.values.issue_date))
    if any(one and other and one != other for one, other in marks):
        return False
    if any(one for one, _ in marks) and not any(one and one == other for one, other in marks):
        return False
    if old.values.total == new.values.total:
        is_same_time = bool(old.number or old.values.time in (None, new.values.time))
        return old.is_receipt == new.is_receipt and is_same_time
    # Without the old printed values, a corrected total may be a misread one or an amended one. The user says.
    is_total_unclear = "total" in earlier.answered and old.values.as_read is None
    return bool(old.number and new.number) and old.is_credit == new.is_credit and not is_total_unclear


def _take_over(session: Session, batch: str, earlier: Version, later: Version) -> bool:
    """Gives the later item the earlier one's answers and its place in the books. Safe to run twice."""
    (old, old_reading), (new, new_reading) = earlier, later
    follows = new.json("follows") or []
    if old.id in follows and new.fields.get("took_over") == old.fields["ended"]:
        return True
    is_alike = (
        _is_printed_alike(old_reading.entry, new_reading.entry) or old_reading.entry.values.as_read is None
    )
    carried = [answer for answer in answers_in(old.fields) if is_alike or _holds_for_any_version(answer)]
    # A file that has come back has answers of its own, from before those of the item that it follows.
    has_returned = new.id in (old.json("follows") or ())
    answers = [*answers_in(new.fields), *carried] if has_returned else [*carried, *answers_in(new.fields)]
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
    if new.is_dismissed or (old.is_dismissed and is_alike):
        session.batches.abandon(batch, *DISMISSED, new.id, even_completed=True)
    return True


def _holds_for_any_version(answer: Answer) -> bool:
    return bool(answer.question.field) and answer.question.field not in _OF_ONE_VERSION


def _last_of_each(answers: list[Answer]) -> list[Answer]:
    return [answer for index, answer in enumerate(answers) if answer not in answers[index + 1 :]]
