"""Which rows of a statement repeat the transactions known of an account, if it is of that account."""

import datetime
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from decimal import Decimal

from queueloop.builtin.statements.likeness import ALIKE, likeness, same_account, text_of
from queueloop.builtin.statements.schema import Transaction

_MOST_COMPARED = 30  # equal amounts of one day whose texts are compared, each with each
_MOST_DAYS_APART = 4  # one format may give the day of purchase or the value date, and another that of booking


@dataclass(eq=False)
class Row:
    """A transaction, with the records of it in the statements so far."""

    transaction: Transaction  # the richest record
    statements: list[str]
    records: list[Transaction]  # the first is the first seen


@dataclass(eq=False)
class Days:
    """The rows of a statement or an account, by day and in the order of booking."""

    rows: dict[datetime.date, list[Row]] = field(default_factory=dict)
    # Days between a statement's first and last. Those two may have been cut in the middle.
    whole: set[datetime.date] = field(default_factory=set)

    def covers(self, ordinal: int) -> bool:
        day = datetime.date.fromordinal(ordinal) if 0 < ordinal <= datetime.date.max.toordinal() else None
        return day in self.rows or day in self.whole


Pairs = dict[Row, Row]  # a new row, and the known one that it repeats


def repeated_rows(new: Days, known: Days) -> Pairs:
    days = [day for day in new.rows if day in known.rows]
    by_day = {day: _paired(new.rows[day], known.rows[day]) for day in days}
    every = [pair for pairs in by_day.values() for pair in pairs.items()]
    kept_ids = sum(_share_id(*pair) for pair in every)
    ids_last = kept_ids > 0 and kept_ids >= sum(_differ_in_id(*pair) for pair in every)
    kept_texts = sum(_share_text(*pair) for pair in every)
    repeated: Pairs = {}
    for day, pairs in by_day.items():
        is_cut = day not in new.whole and day not in known.whole
        if is_cut:
            pairs = _on_cut_day(new, known, day, pairs, len(by_day) > 1)
        # Where texts are mostly the same to the letter, another text is another payment.
        least = ALIKE if is_cut and kept_texts else ALIKE / 2 if 2 * kept_texts > len(every) else 0
        for row, old in pairs.items():
            is_other = least > 0 and weight(row, old) < least
            if _share_id(row, old) or not (is_other or (ids_last and _differ_in_id(row, old))):
                repeated[row] = old
    return repeated | _on_other_days(new, known, repeated)


def weight(row: Row, old: Row) -> float:
    """How much a pair says for the two being of one account. Three equal amounts are enough by themselves."""
    if _share_text(row, old):
        return 1
    return max(1 / 3, *(likeness(row.transaction, record) for record in old.records))


def _paired(rows: list[Row], known: list[Row]) -> Pairs:
    """Pairs equal amounts of one day, the surest first."""
    pairs: Pairs = {}
    by_amount: dict[Decimal, tuple[list[Row], list[Row]]] = defaultdict(lambda: ([], []))
    for side, group in enumerate((rows, known)):
        for row in group:
            by_amount[row.transaction.amount][side].append(row)
    for left, right in by_amount.values():
        if len(left) == len(right) == 1:
            pairs |= {left[0]: right[0]} if _may_be_same(left[0], right[0]) else {}
            continue
        for find in (_by_id_and_text, _by_text, _by_id, _by_likeness, _by_order):
            if left and right:
                found = find(left, right)
                pairs |= found
                taken = set(found.values())
                left, right = [r for r in left if r not in found], [r for r in right if r not in taken]
    return pairs


def _by_key(rows: list[Row], known: list[Row], key: Callable[[Transaction], Hashable]) -> Pairs:
    waiting: dict[Hashable, deque[Row]] = defaultdict(deque)
    for old in known:
        for value in {key(record) for record in old.records}:
            waiting[value].append(old)
    taken: dict[Row, Row] = {}
    for row in rows:
        value = key(row.transaction)
        queue = waiting[value]
        while queue and queue[0] in taken:
            queue.popleft()
        if value and queue and _may_be_same(row, queue[0]):
            taken[queue.popleft()] = row
    return {row: old for old, row in taken.items()}


def _by_id_and_text(rows: list[Row], known: list[Row]) -> Pairs:
    return _by_key(rows, known, lambda each: each.bank_id and (each.bank_id, text_of(each), each.currency))


def _by_text(rows: list[Row], known: list[Row]) -> Pairs:
    return _by_key(rows, known, lambda each: (text_of(each), each.currency))


def _by_id(rows: list[Row], known: list[Row]) -> Pairs:
    return _by_key(rows, known, lambda each: each.bank_id)


def _by_order(rows: list[Row], known: list[Row]) -> Pairs:
    return _by_key(rows, known, lambda _: True)


def _by_likeness(rows: list[Row], known: list[Row]) -> Pairs:
    compared = [(row, old) for row in rows[:_MOST_COMPARED] for old in known[:_MOST_COMPARED]]
    compared.sort(key=lambda pair: -likeness(pair[0].transaction, pair[1].transaction))
    return _first_come(pair for pair in compared if _may_be_same(*pair))


def _first_come(candidates: Iterable[tuple[Row, Row]]) -> Pairs:
    pairs: Pairs = {}
    taken: set[Row] = set()
    for row, old in candidates:
        if row not in pairs and old not in taken:
            pairs[row] = old
            taken.add(old)
    return pairs


def _on_cut_day(new: Days, known: Days, day: datetime.date, pairs: Pairs, share_more_days: bool) -> Pairs:
    """Either may hold only a part of this day, so an equal payment may be a second one.

    Rows are repeats if one side has most of the other's, or if one side ends as the other begins.
    """
    certain = {row: old for row, old in pairs.items() if _share_id(row, old)}
    if 2 * len(pairs) <= min(len(new.rows[day]), len(known.rows[day])):
        ends = [(row, old) for old, row in _common_end(known, new, day)] or _common_end(new, known, day)
        pairs = _first_come([*certain.items(), *ends])
    # Some banks number the transactions anew in each download.
    if share_more_days or len({row.transaction.amount for row in pairs}) > 1:
        return pairs
    pairs = {row: old for row, old in pairs.items() if not _differ_in_id(row, old)}
    return {row: old for row, old in pairs.items() if row in certain or weight(row, old) >= ALIKE}


def _common_end(first: Days, second: Days, day: datetime.date) -> list[tuple[Row, Row]]:
    """The longest run of the day's amounts that ends `first` and begins `second`."""
    if first.covers(day.toordinal() + 1) and second.covers(day.toordinal() - 1):
        return []
    earlier, later = first.rows[day], second.rows[day]
    for start in range(max(0, len(earlier) - len(later)), len(earlier)):
        if all(_may_be_same(earlier[at], later[at - start]) for at in range(start, len(earlier))):
            return list(zip(earlier[start:], later, strict=False))
    return []


def _on_other_days(new: Days, known: Days, pairs: Pairs) -> Pairs:
    """Pairs a row that the other side lacks, though it has the whole day, with a like one of a day nearby."""
    taken = set(pairs.values())
    near = {day + datetime.timedelta(n) for day in new.rows for n in _distances(day)}
    waiting = defaultdict(list)
    for day in near & known.rows.keys():
        for old in known.rows[day]:
            if old not in taken:
                waiting[day, old.transaction.amount].append(old)
    amounts = {amount for _, amount in waiting}
    candidates = [
        (abs(distance), row, old)
        for day, rows in new.rows.items()
        for row in rows
        if row not in pairs and row.transaction.amount in amounts
        for distance in _distances(day)
        for other_day in [day + datetime.timedelta(distance)]
        for old in waiting.get((other_day, row.transaction.amount), [])[:_MOST_COMPARED]
        if distance and _is_moved(row, old, day in known.whole, other_day in new.whole)
    ]
    return _first_come((row, old) for _, row, old in sorted(candidates, key=lambda each: each[0]))


def _distances(day: datetime.date) -> range:
    is_real = datetime.MINYEAR < day.year < datetime.MAXYEAR
    return range(-_MOST_DAYS_APART, _MOST_DAYS_APART + 1) if is_real else range(1)


def _is_moved(row: Row, old: Row, known_lacks_it: bool, new_lacks_it: bool) -> bool:
    if not (known_lacks_it or new_lacks_it) or not _may_be_same(row, old) or _differ_in_id(row, old):
        return False
    # An equal text is of the same format, which would have given the same day.
    return weight(row, old) >= ALIKE and (_share_id(row, old) or not _share_text(row, old))


def _may_be_same(row: Row, old: Row) -> bool:
    one, other = row.transaction, old.transaction
    currencies = {one.currency, other.currency} - {None}
    if one.amount != other.amount or len(currencies) > 1:
        return False
    return same_account(one.party_account, other.party_account) is not False or _share_id(row, old)


def _share_text(row: Row, old: Row) -> bool:
    text = text_of(row.transaction)
    return any(text_of(record) == text for record in old.records)


def _share_id(row: Row, old: Row) -> bool:
    bank_id = row.transaction.bank_id
    return bool(bank_id) and any(record.bank_id == bank_id for record in old.records)


def _differ_in_id(row: Row, old: Row) -> bool:
    """Only ids of one kind can differ, as each format may have its own."""
    new = row.transaction
    if not new.bank_id or _share_id(row, old):
        return False
    return any(
        record.bank_id and (len(record.bank_id) == len(new.bank_id) or text_of(record) == text_of(new))
        for record in old.records
    )
