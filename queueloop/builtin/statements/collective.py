"""A collective entry in one statement, whose payments another lists one by one."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal

from queueloop.builtin.statements.pairing import Row


def itemised(entries: list[Row], payments: list[Row], is_whole_day: bool) -> Iterator[tuple[Row, list[Row]]]:
    """Each of a day's `entries` that some of `payments` make up. Both are rows that nothing else repeats."""
    left = dict.fromkeys(payments)
    by_amount: dict[Decimal, list[Row]] = defaultdict(list)
    for row in reversed(payments):
        by_amount[row.transaction.amount].append(row)
    totals: dict[Decimal, Row] = {}
    for entry in entries:
        each = entry.transaction
        wanted = Counter(detail.amount for detail in each.details)
        if wanted and all(len(by_amount[amount]) >= count for amount, count in wanted.items()):
            parts = [by_amount[detail.amount].pop() for detail in each.details]
            for part in parts:
                del left[part]
            yield entry, parts
        elif not wanted and not each.party_account and (is_whole_day or not each.party):
            totals.setdefault(each.amount, entry)
    for parts in _groups(list(left)) if totals else ():
        total = sum((part.transaction.amount for part in parts), Decimal(0))
        if len(parts) > 1 and total in totals and all(part in left for part in parts):
            for part in parts:
                del left[part]
            yield totals.pop(total), parts


def _groups(payments: list[Row]) -> list[list[Row]]:
    """Payments that may have been booked together: those under one id, of one direction, or of one file."""
    groups: dict[tuple[object, ...], list[Row]] = defaultdict(list)
    for row in payments:
        each = row.transaction
        groups["id", each.bank_id].append(row)
        groups["direction", each.amount < 0].append(row)
        groups["file", row.statements[0], each.amount < 0].append(row)
    return list(groups.values())
