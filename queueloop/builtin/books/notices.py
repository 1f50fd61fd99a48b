"""What the user is told after an export of the books."""

from collections.abc import Iterator, Sequence

from queueloop.builtin.books.documents import BookDocument
from queueloop.builtin.books.handover import ExportRecord, count_bills
from queueloop.builtin.books.period import Period
from queueloop.core.formatting import counted

_MAX_NAMED = 5


def notices_on(period: Period, record: ExportRecord | None, *, is_handover: bool) -> Iterator[str]:
    if record:
        yield f"This is export {record.number}, with {counted(len(record.written), 'bill')}."
    changed = counted(count_bills(period.difference.changes), "bill")
    if is_handover and period.difference.changes:
        yield f"changes.csv has {changed} to change by hand."
    elif period.difference.changes:
        yield f"The next `export` reports changes to {changed} that went out before."
    if not period.request.only_new and (
        old := len(period.bills.keys() - {*period.difference.new, *period.difference.waiting})
    ):
        yield f"This bills.csv repeats {counted(old, 'exported bill')}. Import that of `export --new`."
    included = period.bills if is_handover else {}
    held = dict.fromkeys(period.difference.held if is_handover else ())
    unfinished = (one for one in period.documents if is_handover and one.status.is_open and period.holds(one))
    listed = {
        "In this export, but late for a month that was exported before": [
            one for one in period.late if one in included
        ],
        "Late for a month that has been exported; use `export --new`, with no --month or with theirs": [
            one for one in period.late if one not in included
        ],
        "In no month's export, for want of a date": period.undated,
        "Exported before, and left as they were until they are completed again": list(held),
        "Not handed over until the question about an exported copy or version is answered": [
            one for one in period.difference.waiting if is_handover and one not in included
        ],
        "Not in this export, as they are not completed": [one for one in unfinished if one not in held],
    }
    yield from (f"{heading}: {_named(documents)}." for heading, documents in listed.items() if documents)
    for earlier in period.records:
        if not earlier.is_finished:
            again = f"queueloop export {earlier.batch} --again {earlier.number} --out DIR"
            yield f"Export {earlier.number} was interrupted, and its bills are in no later one. Run: {again}"


def _named(documents: Sequence[BookDocument]) -> str:
    names = [one.row.source + (f" ({one.month})" if one.month else "") for one in documents[:_MAX_NAMED]]
    more = len(documents) - len(names)
    return ", ".join(names) + (f" and {more:,} more" if more else "")
