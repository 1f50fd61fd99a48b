"""Telling an item's earlier versions from other superseded items. In doubt, an item is not one."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from queueloop.core.formatting import as_text
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

Cell = tuple[str, str]  # its column, and its value as JSON

_ID_COLUMN = re.compile(r"(?i:(?:^|[\W_])(?:id|uuid|key|ref|n|no|nr|number))$|[a-z]I[dD]$")
_NUMBERED = re.compile(r":\d+$")  # ends the source of a row, a line or a mail in a file of several


class EarlierVersions:
    """Of the given items. It holds the superseded items of their files in memory."""

    def __init__(self, session: Session, batch: str, records: Sequence[ItemRecord]) -> None:
        self._by_name: dict[object, list[ItemRecord]] = defaultdict(list)
        self._tables = {record.origin: _Table() for record in records if _cells_of(record)}
        wanted = {name for record in records for name in _names_sought_by(record)}
        for old in session.batches.items(batch, "superseded"):
            if old.is_child:
                continue
            for name in wanted.intersection(_names_of(old)):
                self._by_name[name].append(old)
            if old.origin in self._tables and _cells_of(old):
                self._tables[old.origin].add_superseded(old)
        tables = {origin: table for origin, table in self._tables.items() if table.has_superseded}
        for record in records:
            if record.origin in tables:
                tables[record.origin].add_named(record)
        for live in session.batches.items(batch) if tables else ():
            if live.origin in tables and not live.is_child:
                tables[live.origin].add_live(live)

    def of(self, record: ItemRecord) -> list[ItemRecord]:
        """The oldest first."""
        found = {old.id: old for name in _names_sought_by(record) for old in self._by_name.get(name, ())}
        table, later = self._tables.get(record.origin), [record]
        for version in later:
            for old in table.rows_before(version, record) if table else ():
                if old.id not in found:
                    found[old.id] = old
                    later.append(old)
        return [old for old in reversed(found.values()) if old.id != record.id]


class _Table:
    """The superseded rows of one file, and how common their cells and words are among its live rows."""

    def __init__(self) -> None:
        self._by_cell: dict[Cell, list[ItemRecord]] = defaultdict(list)
        self._by_line: dict[int, list[ItemRecord]] = defaultdict(list)
        self._live_cells: Counter[Cell] = Counter()
        self._live_words: Counter[str] = Counter()
        self._column_values: dict[str, set[int]] = defaultdict(set)
        self._repeating_columns: set[str] = set()
        self._stays: set[tuple[int, float]] = set()  # the scans in which its rows came and left

    @property
    def has_superseded(self) -> bool:
        return bool(self._by_line)

    def add_superseded(self, old: ItemRecord) -> None:
        self._by_line[old.position].append(old)
        self._stays.add((old.count("came_in_scan"), old.count("left_in_scan")))
        for cell in _cells_of(old):
            self._by_cell[cell].append(old)

    def add_named(self, record: ItemRecord) -> None:
        for version in (record, *self._by_line.get(record.position, ())):
            self._live_words.update(dict.fromkeys(_words_of(version), 0))

    def add_live(self, live: ItemRecord) -> None:
        cells = _cells_of(live)
        self._stays.add((live.count("came_in_scan"), float("inf")))
        self._live_cells.update(cells & self._by_cell.keys())
        self._live_words.update(_words_of(live) & self._live_words.keys())
        for column, value in cells:
            if hash(value) in self._column_values[column]:
                self._repeating_columns.add(column)
            elif column not in self._repeating_columns:
                self._column_values[column].add(hash(value))

    def rows_before(self, new: ItemRecord, named: ItemRecord) -> Iterator[ItemRecord]:
        """`new` is the named row, or a version of it."""
        own = set() if named.superseded else _cells_of(named)
        rare = {cell for cell in _cells_of(new) if self._live_cells[cell] <= (cell in own)}
        alike = {old.id: old for cell in rare for old in self._by_cell.get(cell, ())}
        alike |= {old.id: old for old in self._by_line.get(new.position, ())}
        return (old for old in alike.values() if self._became(old, new, named, rare))

    def _became(self, old: ItemRecord, new: ItemRecord, named: ItemRecord, rare: set[Cell]) -> bool:
        left, came = old.count("left_in_scan"), new.count("came_in_scan")
        before, after = _cells_of(old), _cells_of(new)
        if left > came or _have_other_ids(before, after):
            return False
        # If no row outlasted the scan, it may be another table. Earlier releases did not number the scans.
        is_same_table = not left or any(first < left < last for first, last in self._stays)
        if not is_same_table:
            rare = {cell for cell in rare if cell[1].strip('"') not in map(str, _line_numbers(old, new))}
        shared, size = rare & before, max(len(before), len(after))
        keys = [column for column, _ in shared if column not in self._repeating_columns]
        if any(map(_ID_COLUMN.search, keys)):
            return True
        if left != came:
            return False
        is_in_place = is_same_table and old.position == new.position
        if (keys or (shared and is_in_place)) and 2 * len(before & after) > size:
            return True
        if keys and is_same_table and 2 * len(before & after) == size:
            return True
        return is_in_place and new.position == named.position and self._is_reworded(old, new, named)

    def _is_reworded(self, old: ItemRecord, new: ItemRecord, named: ItemRecord) -> bool:
        """Whether they share most of the words that no other row has."""
        own = set() if named.superseded else _words_of(named)
        before, after = (
            {word for word in _words_of(each) if self._live_words[word] <= (word in own)}
            for each in (old, new)
        )
        is_extended = before <= after and (len(before) > 2 or 0 < len(after) <= 2 * len(before))
        return is_extended or 2 * len(before & after) > max(len(before), len(after))


def _names_of(old: ItemRecord) -> Iterator[object]:
    yield "id", old.id
    if old.given_id:
        yield "given", old.given_id
    elif "refusal" in old.fields:  # it holds no input, so its line is enough
        yield "unreadable", old.origin, old.source
    elif not ("row" in old.fields or _NUMBERED.search(old.source)):
        yield "file", old.origin, old.source


def _names_sought_by(record: ItemRecord) -> Iterator[object]:
    yield from (("id", item) for item in record.json("follows") or ())
    if record.given_id:
        yield "given", record.given_id
    yield from ((kind, record.origin, record.source) for kind in ("unreadable", "file"))


def _have_other_ids(before: set[Cell], after: set[Cell]) -> bool:
    columns = {column for column, _ in before - after} & {column for column, _ in after}
    return any(map(_ID_COLUMN.search, columns))


def _line_numbers(*records: ItemRecord) -> set[int]:
    return {record.position - first for record in records for first in (0, 1)}


def _cells_of(record: ItemRecord) -> set[Cell]:
    """None for a row with the user's own id, which alone says what its versions are."""
    row = {} if record.given_id else record.json("row") or {}
    filled = ((column, value) for column, value in row.items() if value and value is not True)
    return {(column, json.dumps(value, sort_keys=True)) for column, value in filled}


def _words_of(record: ItemRecord) -> set[str]:
    return set(re.findall(r"\w+", " ".join(map(as_text, (record.json("row") or {}).values())).casefold()))
