"""Matching scanned files and rows to a batch's items. The index is on disk, so memory stays flat."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from queueloop.core.temporary_database import temporary_database
from queueloop.ingest.changed_rows import MissingRow
from queueloop.ingest.entries import Entry
from queueloop.ingest.sources.names import is_part_file
from queueloop.runtime.blobs import digest_of
from queueloop.tracker.records import POSITIONS_PER_ORIGIN, SOURCE_MISSING, ItemRecord

# `unseen` holds the items that this scan has not matched yet. `orphaned` ones have left their origin, so
# equal content anywhere matches them. `detached` ones lost their file in an earlier scan, so a new file of
# that name does not supersede them. Files that vanished together share a `mark`. A `content` that starts with
# "!" is a placeholder for a read error.
_SCHEMA = """
CREATE TABLE unseen (
    id TEXT PRIMARY KEY, content TEXT, origin INT, place INT, source TEXT, superseded INT, detached INT,
    pruned INT, row TEXT, answered INT, mark TEXT, completed INT, lacks_file INT, orphaned INT,
    given_id TEXT
);
CREATE INDEX by_origin ON unseen (origin, content, superseded, place);
CREATE INDEX by_name ON unseen (content, source);
CREATE INDEX orphans ON unseen (content, superseded, place) WHERE orphaned;
CREATE INDEX by_given_id ON unseen (given_id) WHERE given_id NOT NULL;
CREATE TABLE read_origins (origin INTEGER PRIMARY KEY);
CREATE TABLE used_ids (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE ranks (stem TEXT PRIMARY KEY, next INT) WITHOUT ROWID;
"""
UPLOADS = Path("/upload:")  # the made-up parent of uploads' origins; it exists on no disk
ADDED_ITEMS = UPLOADS / "added items"  # the parent of their origins, which no scan supersedes
PYTHON_ROWS = Path("/python:")  # likewise, the origin of the rows that a Python program gives
BATCHES = Path("/batch:")  # likewise, the parent of the batches that are sources
_FIND = """
SELECT id, pruned, place, source, superseded OR detached OR lacks_file, completed, mark FROM unseen WHERE
"""


@dataclass(frozen=True)
class Match:
    id: str
    place: int
    is_new: bool
    has_changed: bool
    is_pruned: bool = False  # retention has dropped its blobs
    is_completed: bool = False


def _is_upload(origin: Path) -> bool:
    return origin.parts[1:2] == UPLOADS.parts[1:]


def _is_rows(origin: Path) -> bool:
    return origin == PYTHON_ROWS or origin.parent == BATCHES


class KnownItems:
    def __init__(
        self, origins: Mapping[int, str], records: Iterable[ItemRecord], streams: Collection[Path]
    ) -> None:
        """`streams` are incremental origins, such as mailboxes, which yield only new entries."""
        self._streams = streams
        self._numbers = {path: number for number, path in origins.items()}
        self.added_origins = {n for n, path in origins.items() if Path(path).parent == ADDED_ITEMS}
        vanished = {
            number
            for number, path in origins.items()
            if not (os.path.lexists(path) or self.is_stream(Path(path)) or _is_rows(Path(path)))
        }
        self._db = temporary_database(_SCHEMA)
        rows = (
            (
                r.id,
                r.fields["content"],
                r.origin,
                r.count("place"),
                r.source,
                r.superseded,
                r.detached,
                "pruned" in r.fields,
                None if r.superseded else r.fields.get("row"),
                "answers" in r.fields,
                r.fields.get("detached"),
                r.status == "completed",
                r.cause == SOURCE_MISSING,
                r.superseded or r.detached or r.origin in vanished,
                r.given_id,
            )
            for r in records
            if not r.is_child
        )
        self._db.executemany(
            "INSERT OR REPLACE INTO unseen VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows
        )
        self._last_places = dict(self._db.execute("SELECT origin, max(place) FROM unseen GROUP BY origin"))
        self._orphans_before = self._orphan_counts()
        self._returned: Counter[str] = Counter()  # for each mark, how many files came back unchanged
        self._has_items = self._db.execute("INSERT INTO used_ids SELECT id FROM unseen").rowcount > 0

    def close(self) -> None:
        self._db.close()

    def reserve_ids(self, ids: Iterable[str]) -> None:
        """No new item gets one of these, so that a late reply for a deleted item cannot reach it."""
        self._db.executemany("INSERT OR IGNORE INTO used_ids VALUES (?)", zip(ids))

    def is_stream(self, origin: Path) -> bool:
        return origin in self._streams or _is_upload(origin)

    def origin_number(self, origin: Path, allocate: Callable[[str], int]) -> int:
        path = os.fsdecode(origin)
        if path not in self._numbers:
            self._numbers[path] = allocate(path)
        return self._numbers[path]

    def match(self, entry: Entry, content: str, origin: int) -> Match | None:
        """The existing item with exactly this content, which is now marked as seen."""
        found = self._find(entry, content, origin) if self._has_items else None
        if found is None:
            return None
        item, pruned, old_place, old_source, was_missing, completed, mark = found
        self._db.execute("DELETE FROM unseen WHERE id = ?", (item,))
        if mark and old_place // POSITIONS_PER_ORIGIN == origin:
            self._returned[mark] += 1
        place = origin * POSITIONS_PER_ORIGIN + entry.position
        # An upload leaves a known item where it is, unless that item's own file is gone or was edited.
        is_upload = _is_upload(entry.origin)
        if self.is_stream(entry.origin):
            place = self._next_place(origin) if is_upload and old_source else old_place
        has_moved = (old_place, old_source) != (place, entry.source)
        has_more = entry.facts or entry.given_id not in (None, entry.source)
        has_changed = bool(was_missing or (not is_upload and (has_moved or has_more)))
        return Match(item, place, False, has_changed, bool(pruned), bool(completed))

    def new(self, entry: Entry, content: str, origin: int) -> Match:
        is_stream = self.is_stream(entry.origin)
        place = self._next_place(origin) if is_stream else origin * POSITIONS_PER_ORIGIN + entry.position
        return Match(self._new_id(entry, content, origin), place, is_new=True, has_changed=True)

    def reassign(self, item: str, entry: Entry, origin: int) -> Match:
        """Assigns a changed row to an existing item."""
        self._db.execute("DELETE FROM unseen WHERE id = ?", (item,))
        return Match(item, origin * POSITIONS_PER_ORIGIN + entry.position, is_new=False, has_changed=True)

    def unseen_rows(self, origin: int, given_ids: Iterable[str] | None = None) -> Iterator[MissingRow]:
        query = "SELECT id, row, answered, given_id FROM unseen WHERE row NOT NULL AND "
        if given_ids is None:
            return self._db.execute(f"{query} origin = ? ORDER BY place", (origin,))
        found = (
            self._db.execute(f"{query} +origin = ? AND given_id = ?", (origin, each)) for each in given_ids
        )
        return chain.from_iterable(found)

    def supersede_unseen(self, origin: Path, *, only_errors: bool) -> Iterator[tuple[str, bool]]:
        """Yields each item that the origin no longer holds, and whether it was an error's placeholder."""
        where = "origin = ? AND NOT superseded AND NOT detached" + (
            " AND content LIKE '!%'" if only_errors else ""
        )
        number = (self._numbers[os.fsdecode(origin)],)
        if not only_errors:
            self._db.execute("INSERT OR IGNORE INTO read_origins VALUES (?)", number)
        yield from self._db.execute(f"SELECT id, content LIKE '!%' FROM unseen WHERE {where}", number)
        self._db.execute(f"UPDATE unseen SET superseded = 1, orphaned = 1 WHERE {where}", number)

    def supersede_edited_while_absent(self, marks: Collection[str]) -> list[str]:
        """After a full scan: supersedes the items whose files were temporarily absent and came back edited.

        An absence was temporary if its mark is in `marks`, or half of its files are back unchanged.
        """
        absent = self._db.execute("SELECT mark, count(*) FROM unseen WHERE mark != '1' GROUP BY mark")
        edited = []
        for mark in [mark for mark, count in absent if mark in marks or self._returned[mark] >= count]:
            where = "mark = ? AND NOT superseded AND origin IN read_origins"
            edited += [item for (item,) in self._db.execute(f"SELECT id FROM unseen WHERE {where}", (mark,))]
            self._db.execute(f"UPDATE unseen SET superseded = 1 WHERE {where}", (mark,))
            self._db.execute("UPDATE unseen SET detached = 0 WHERE mark = ?", (mark,))  # gets a new mark
        return edited

    def rewritten_parts(self, folder: Path) -> list[Path]:
        """After a full scan: the folder's part files that are gone, if half of their rows are in new ones.

        Writing such a table again renames all its files, so the other rows were edited or deleted.
        """
        gone = {n: Path(path) for path, n in self._numbers.items() if n in self._orphans_before}
        parts = {n: path for n, path in gone.items() if is_part_file(path.name) and folder in path.parents}
        left = self._orphan_counts() if parts else {}
        is_rewritten = 2 * sum(left.get(n, 0) for n in parts) <= sum(self._orphans_before[n] for n in parts)
        return list(parts.values()) if is_rewritten else []

    def _orphan_counts(self) -> dict[int, int]:
        where = "orphaned AND NOT superseded AND NOT detached"
        return dict(self._db.execute(f"SELECT origin, count(*) FROM unseen WHERE {where} GROUP BY origin"))

    def removed_files(self, folder: Path) -> list[str]:
        """After a full scan: the items from this folder whose file was found nowhere."""
        paths = {number: Path(path) for path, number in self._numbers.items()}
        found = self._db.execute(
            "SELECT id, origin FROM unseen WHERE orphaned AND NOT superseded AND NOT detached "
            "AND content NOT LIKE '!%'"
        )
        return [item for item, origin in found if paths[origin].is_relative_to(folder)]

    def _next_place(self, origin: int) -> int:
        place: int = self._last_places.get(origin, origin * POSITIONS_PER_ORIGIN) + 1
        self._last_places[origin] = place
        return place

    def _find(self, entry: Entry, content: str, origin: int) -> tuple[Any, ...] | None:
        """Looks for equal content in the same origin, then under the same name, then among orphans."""
        queries: list[tuple[str, tuple[object, ...]]] = [
            ("origin = ? AND content = ? ORDER BY superseded, place", (origin, content))
        ]
        if entry.given_id:  # an item that was added under this id becomes the table's row
            queries.append(("content = ? AND source = ?", (content, entry.given_id)))
        if entry.content is not None:
            queries.append(("content = ? AND source = ?", (content, entry.source)))
        if not _is_upload(entry.origin):  # from another machine, every file would seem to have moved
            queries.append(("orphaned AND content = ? ORDER BY superseded, place", (content,)))
        for where, values in queries:
            if found := self._db.execute(f"{_FIND}{where} LIMIT 1", values).fetchone():
                return tuple(found)
        return None

    def _new_id(self, entry: Entry, content: str, origin: int) -> str:
        """Hashes the content and its path (for a row or mail, its origin). Repeats get -2, -3 and so on."""
        where = origin if entry.row is not None or entry.identity else entry.source
        stem = digest_of(f"{content} {where}".encode())[:16]
        item = stem
        while self._db.execute("INSERT OR IGNORE INTO used_ids VALUES (?)", (item,)).rowcount == 0:
            self._db.execute(
                "INSERT INTO ranks VALUES (?, 2) ON CONFLICT (stem) DO UPDATE SET next = next + 1", (stem,)
            )
            (rank,) = self._db.execute("SELECT next FROM ranks WHERE stem = ?", (stem,)).fetchone()
            item = f"{stem}-{rank}"
        return item
