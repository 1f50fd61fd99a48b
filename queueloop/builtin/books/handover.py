"""What the accountant has been given, and how the books differ from that now."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel

from queueloop.builtin.books.bills import Bill, Firm, bill_of, digested, keys_of, own_number
from queueloop.builtin.books.documents import BookDocument, BookingStatus

_NOTHING = "0.00"


class Change(BaseModel):
    """A row of changes.csv."""

    change: str  # changed, withdrawn or restored
    number: str
    vendor: str
    date: str
    currency: str
    field: str
    old: str
    new: str
    reason: str
    file: str


def count_bills(changes: Iterable[Change]) -> int:
    return len({(change.number, change.file) for change in changes})


class ExportRecord(BaseModel):
    number: int  # within its batch
    batch: str
    time: float
    month: str | None = None
    only_new: bool = False
    written: list[str] = []  # the ids of the bills in bills.csv
    changes: list[Change] = []
    bills: list[Bill] = []  # those that are not as the batch's earlier records have them
    is_finished: bool = True


def handed_over(records: Iterable[ExportRecord]) -> dict[str, Bill]:
    """Each bill as it was last reported."""
    in_order = sorted(records, key=lambda record: (record.time, record.number))
    return {bill.id: bill for record in in_order for bill in record.bills}


@dataclass
class Difference:
    bills: dict[BookDocument, Bill] = field(default_factory=dict)  # of the batch's booked documents
    new: set[BookDocument] = field(default_factory=set)  # those that have never been handed over
    changes: list[Change] = field(default_factory=list)
    changed: list[Bill] = field(default_factory=list)  # as they are after those changes
    held: list[BookDocument] = field(default_factory=list)  # handed over, and now in doubt
    waiting: list[BookDocument] = field(default_factory=list)  # they may be the same as one of those


def compare(
    documents: Sequence[BookDocument], handed: Mapping[str, Bill], batch: str, firm_of: Callable[[str], Firm]
) -> Difference:
    """`documents` and `handed` are those of all batches, since a bill may pass to a copy in another."""
    earlier, difference = _assign(documents, handed), Difference()
    by_name = {name: one for one in documents for name in one.reading.follows}
    by_name |= {one.entry.name: one for one in documents}
    numbers = {bill.number.casefold() for bill in handed.values()}
    in_doubt = (one for one, bill in earlier.items() if one.link and not bill.is_withdrawn)
    doubted = {_head(one, by_name) for one in in_doubt}
    for document in documents:
        old, home = earlier.get(document), document.entry.item.batch
        if batch not in (home, old and old.batch):
            continue
        if document.status is not BookingStatus.BOOKED:
            difference.held += [document] if old and not old.is_withdrawn else []
            continue
        number = (old and _same_number(old, document)) or _unused_number(document, numbers)
        bill = bill_of(document, firm_of(home), old.id if old else _unused_id(document, handed), number)
        if home == batch:
            difference.bills[document] = bill
        if document in doubted and (old is None or old.is_withdrawn):
            difference.waiting.append(document)
        elif old is None:
            difference.new.add(document)
        elif old.is_deleted:
            _compare_with_deleted(old, bill, document, difference)
        elif bill != old:
            difference.changed.append(bill)
            difference.changes += _changes(old, bill)
    kept = {bill.id for bill in earlier.values()}
    for old in handed.values():
        if not (old.is_withdrawn or old.is_deleted) and old.id not in kept:
            _withdraw(old, by_name, batch, difference)
    return difference


def _same_number(old: Bill, document: BookDocument) -> str | None:
    own = own_number(document)
    if old.is_deleted:
        return own if old.number == digested(own.casefold()) else None
    return old.number if old.values["number"] == own else None


def _compare_with_deleted(old: Bill, bill: Bill, document: BookDocument, difference: Difference) -> None:
    """Of a deleted bill, only whether the total is the same can be told."""
    difference.changed.append(bill)  # so that the next export records it, and later changes show
    if old.is_withdrawn or old.total_digest != bill.total_digest:
        kind, before = ("restored", _NOTHING) if old.is_withdrawn else ("changed", "")
        reason = f"It is now taken from {document.row.source}. The earlier document has been deleted."
        difference.changes.append(_change(kind, bill, "total", before, bill.values["total"], reason))


def _withdraw(old: Bill, by_name: Mapping[str, BookDocument], batch: str, difference: Difference) -> None:
    """It is reported by its own batch, or by the one that hands over what takes its place."""
    document = by_name.get(old.item)
    head = document and _head(document, by_name)
    if batch in (old.batch, head and head.entry.item.batch):
        difference.changed.append(old.model_copy(update={"is_withdrawn": True}))
        reason = _why_withdrawn(document, head) if document and head else "Its file has been replaced."
        difference.changes.append(_change("withdrawn", old, "total", old.values["total"], _NOTHING, reason))


def _head(document: BookDocument, by_name: Mapping[str, BookDocument]) -> BookDocument:
    while document.link:
        document = by_name[document.link.to.name]
    return document


def _assign(documents: Sequence[BookDocument], handed: Mapping[str, Bill]) -> dict[BookDocument, Bill]:
    """Gives each bill to one document at most: its own item, else a copy or version, else one like it."""
    candidates = [one for one in documents if one.status is BookingStatus.BOOKED or one.status.is_open]
    candidates.sort(key=lambda one: one.status is not BookingStatus.BOOKED)
    # A bill that stands goes before one that was withdrawn.
    bills = sorted(handed.values(), key=lambda bill: bill.is_withdrawn)
    assigned: dict[BookDocument, Bill] = {}
    for marks_of_document, marks_of_bill in (
        (_own_names, lambda bill: [bill.item]),
        (_names_of_same_bill, lambda bill: [bill.item]),
        (_keys_and_digests, lambda bill: bill.keys),
    ):
        waiting: dict[str, list[BookDocument]] = {}
        for document in candidates:
            for mark in marks_of_document(document) if document not in assigned else ():
                waiting.setdefault(mark, []).append(document)
        left = []
        for bill in bills:
            found = (one for mark in marks_of_bill(bill) for one in waiting.get(mark, ()))
            if heir := next((one for one in found if one not in assigned), None):
                assigned[heir] = bill
            else:
                left.append(bill)
        bills = left
    return assigned


def _keys_and_digests(document: BookDocument) -> list[str]:
    keys = keys_of(document)
    return [*keys, *map(digested, keys)]


def _own_names(document: BookDocument) -> list[str]:
    return [document.entry.name, *document.reading.follows]


def _names_of_same_bill(document: BookDocument) -> list[str]:
    """An invoice that replaces one of another number is a new bill, and the other is withdrawn."""
    entry = document.entry
    same = (one for one in document.members if one.entry.number == entry.number or one.entry.is_receipt)
    return [name for member in same for name in _own_names(member)]


def _unused_number(document: BookDocument, used: set[str]) -> str:
    """Xero joins rows of one number, even from different vendors."""
    number = own_number(document) or document.row.id
    if used & {number.casefold(), digested(number.casefold())}:
        number = f"{number} ({document.row.id})"
    used.add(number.casefold())
    return number


def _unused_id(document: BookDocument, handed: Mapping[str, Bill]) -> str:
    """An item's first bill may have passed to a copy while the item was out of the books."""
    name = document.entry.name
    while name in handed:
        name += "+"
    return name


def _changes(old: Bill, new: Bill) -> Iterator[Change]:
    reason = "" if old.item == new.item else f"It is now taken from {new.source}."
    if old.is_withdrawn:
        yield _change("restored", old, "total", _NOTHING, new.values["total"], reason or "It counts again.")
    for name, value in new.values.items():
        if value != old.values[name] and not (old.is_withdrawn and name == "total"):
            before, after = (old.number, new.number) if name == "number" else (old.values[name], value)
            yield _change("changed", old, name, before, after, reason)


def _change(kind: str, bill: Bill, name: str, old: str, new: str, reason: str) -> Change:
    about = {key: bill.values[key] for key in ("vendor", "date", "currency")}
    return Change(
        change=kind,
        number=bill.number,
        field=name,
        old=old,
        new=new,
        reason=reason,
        file=bill.source,
        **about,
    )


def _why_withdrawn(document: BookDocument, head: BookDocument) -> str:
    if document.status is BookingStatus.REPLACED:
        return f"It is replaced by {head.values.invoice_number or head.row.source}, for {head.values.total}."
    if document.status is BookingStatus.NOT_BOOKABLE:
        return f"Its type is now {document.kind}, which is not booked."
    return document.remark or f"Its status is now: {document.status.lower()}."
