"""The rows that a Python program gives, on their way to the scan and then beside their items.

They lie in a temporary database, so memory stays flat. The caller's thread writes them, since a generator
may be bound to it, and the scan's thread reads them as they come.
"""

import contextlib
import io
import json
import pickle
import sqlite3
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from queueloop.core.temporary_database import temporary_database
from queueloop.errors import ItemError
from queueloop.ingest.entries import Entry, Lull, ScanEvent
from queueloop.ingest.given_ids import id_in, repeated_id
from queueloop.ingest.identity import PYTHON_ROWS
from queueloop.ingest.python_values import fields_of, given_id, json_row, with_whole_numbers
from queueloop.ingest.sources import limits

_PAGE = 200
_LULL_SECONDS = 0.05
_SCHEMA = """
CREATE TABLE rows (position INTEGER PRIMARY KEY, given_id TEXT UNIQUE, row TEXT, error TEXT, original BLOB);
CREATE TABLE items (position INTEGER PRIMARY KEY, item TEXT, content TEXT);
"""
_STORED = "SELECT position, item, content, original FROM items JOIN rows USING (position)"


class StoredRow(NamedTuple):
    position: int  # from 1
    item: str
    content: str  # the digest that the item had of it
    original: Any


class PythonRows:
    def __init__(self, id_column: str | None) -> None:
        self.id_column = id_column
        self.count = 0
        self.left_out = 0  # by the scan, since their items have been deleted
        self.is_complete = False
        self.is_open_ended = False  # its end may never come
        self._classes: dict[int, type] = {}
        self._db = temporary_database(_SCHEMA)
        weakref.finalize(self, self._db.close)
        self._changed = threading.Condition()

    def add(self, original: Any, convert: Callable[[Any], dict[str, Any]] = json_row) -> None:
        """Raises UsageError for a missing or repeated id. A row that cannot be read fails alone."""
        position, own_id, row, error = self.count + 1, None, None, None
        try:
            columns = with_whole_numbers(convert(original))
        except ItemError as refusal:
            error = json.dumps([refusal.kind, refusal.message])
            with contextlib.suppress(ItemError):
                own_id = given_id((fields_of(original) or {}).get(self.id_column)) if self.id_column else None
        else:
            own_id = id_in(columns, self.id_column, f"row {position}") if self.id_column else None
            if len(row := json.dumps(columns)) > limits.ROW_CHARACTERS:
                row, error = None, json.dumps(limits.row_too_large().args)
        pickled = self._pickled(original)  # so that it comes back with its types, and as it is now
        with self._changed:
            try:
                self._db.execute(
                    "INSERT INTO rows VALUES (?, ?, ?, ?, ?)", (position, own_id, row, error, pickled)
                )
            except sqlite3.IntegrityError:
                ((first,),) = self._db.execute("SELECT position FROM rows WHERE given_id = ?", (own_id,))
                raise repeated_id(str(own_id), f"row {first}", f"row {position}") from None
            self.count = position
            if position == 1:
                self._changed.notify_all()

    def finish(self) -> None:
        with self._changed:
            self.is_complete = True
            self._changed.notify_all()

    def wait_for(self, count: int, seconds: float) -> bool:
        """Whether that many rows have come, or the last."""
        with self._changed:
            return self._changed.wait_for(lambda: self.is_complete or self.count >= count, seconds)

    def entries(self) -> Iterator[ScanEvent]:
        """To the last row, waiting for those that have not come yet.

        No rows at all supersede nothing, since that is most likely a generator that was used up.
        """
        position = 0
        while not (self.is_complete and position == self.count):
            if position == self.count:
                yield Lull()
                self.wait_for(position + 1, _LULL_SECONDS)
            for entry in self.entries_so_far(position):
                position = entry.position
                yield entry

    def entries_so_far(self, after: int = 0) -> Iterator[Entry]:
        query = "SELECT position, given_id, row, error FROM rows WHERE position > ? ORDER BY position LIMIT ?"
        for position, own_id, row, error in self._pages(query, after):
            yield Entry(
                own_id or f"row:{position}",
                PYTHON_ROWS,
                position,
                row=row and json.loads(row),
                error=error and ItemError(*json.loads(error)),
                given_id=own_id,
            )

    def note_items(self, items: Iterable[tuple[int, str, str]]) -> None:
        """The position, the item and the digest of rows that the tracker now holds."""
        with self._changed:
            self._db.executemany("INSERT OR REPLACE INTO items VALUES (?, ?, ?)", items)

    def stored(self, after: int = 0) -> Iterator[StoredRow]:
        query = f"{_STORED} WHERE position > ? ORDER BY position LIMIT ?"
        return (self._stored_row(*found) for found in self._pages(query, after))

    def stored_at(self, position: int) -> StoredRow | None:
        query = f"{_STORED} WHERE position = ?"
        with self._changed:
            found = self._db.execute(query, (position,)).fetchone()
        return found and self._stored_row(*found)

    def _pages(self, query: str, after: int) -> Iterator[tuple[Any, ...]]:
        while True:
            with self._changed:
                page = self._db.execute(query, (after, _PAGE)).fetchall()
            if not page:
                return
            yield from page
            after = page[-1][0]

    def _stored_row(self, position: int, item: str, content: str, pickled: bytes | None) -> StoredRow:
        return StoredRow(position, item, content, pickled and _Unpickler(pickled, self._classes).load())

    def _pickled(self, original: Any) -> bytes | None:
        for form in (lambda: original, lambda: json_row(original)):
            try:
                _Pickler(output := io.BytesIO(), self._classes).dump(form())
            except Exception:  # such as a row of sqlite3, which is given back as a dict
                continue
            return output.getvalue()
        return None


class _Pickler(pickle.Pickler):
    """Keeps classes in memory: a name would not find one that is local, or that a notebook has redefined."""

    def __init__(self, output: io.BytesIO, classes: dict[int, type]) -> None:
        super().__init__(output)
        self._classes = classes

    def persistent_id(self, value: Any) -> int | None:
        if not isinstance(value, type):
            return None
        self._classes[id(value)] = value
        return id(value)


class _Unpickler(pickle.Unpickler):
    def __init__(self, pickled: bytes, classes: dict[int, type]) -> None:
        super().__init__(io.BytesIO(pickled))
        self._classes = classes

    def persistent_load(self, key: Any) -> type:
        return self._classes[key]
