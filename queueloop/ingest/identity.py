"""Which item a scanned file or row is. The batch's items are indexed on disk, so memory stays flat."""

import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from queueloop.ingest.entries import Entry
from queueloop.runtime.blobs import digest_of
from queueloop.tracker.records import POSITIONS, SOURCE_MISSING, ItemRecord

# `unseen` holds the items that this scan has not met yet. `loose` marks those that have left their origin,
# and `detached` those whose file was seen to be gone: a new file of that name is no edit of theirs.
# Those that went together have the same `mark`.
_SCHEMA = """
CREATE TABLE unseen (
    id TEXT PRIMARY KEY, content TEXT, origin INT, place INT, source TEXT, superseded INT, detached INT,
    pruned INT, row TEXT, answered INT, mark TEXT, completed INT, lacks_file INT, loose INT
);
CREATE INDEX at_home ON unseen (origin, content, superseded, place);
CREATE INDEX by_name ON unseen (content, source);
CREATE INDEX adrift ON unseen (content, superseded, place) WHERE loose;
CREATE TABLE read (origin INTEGER PRIMARY KEY);
CREATE TABLE taken (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE ranks (stem TEXT PRIMARY KEY, next INT) WITHOUT ROWID;
"""
UPLOADS = Path("/upload:")  # an uploaded file's origin is its name under this, and lies on no disk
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


class KnownItems:
    def __init__(
        self, origins: Mapping[int, str], records: Iterable[ItemRecord], streams: Collection[Path]
    ) -> None:
        """`streams` are origins, such as mailboxes, that lie on no disk and yield only what is new."""
        self._streams = streams
        self._numbers = {path: number for number, path in origins.items()}
        vanished = {
            number
            for number, path in origins.items()
            if not (os.path.lexists(path) or self.is_stream(Path(path)))
        }
        self._db = sqlite3.connect("")  # a temporary file, gone when it is closed
        self._db.executescript(_SCHEMA)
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
            )
            for r in records
            if not r.job
        )
        self._db.executemany(
            "INSERT OR REPLACE INTO unseen VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            ((*row, row[5] or row[6] or row[2] in vanished) for row in rows),
        )
        self._last_places = dict(self._db.execute("SELECT origin, max(place) FROM unseen GROUP BY origin"))
        self._returned: Counter[str] = Counter()  # by mark
        self._has_items = self._db.execute("INSERT INTO taken SELECT id FROM unseen").rowcount > 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def is_stream(self, origin: Path) -> bool:
        return origin in self._streams or _is_upload(origin)

    def number_of(self, origin: Path, give: Callable[[str], int]) -> int:
        path = os.fsdecode(origin)
        if path not in self._numbers:
            self._numbers[path] = give(path)
        return self._numbers[path]

    def match(self, entry: Entry, content: str, origin: int) -> Match | None:
        """The item that has this very content."""
        found = self._find(entry, content, origin) if self._has_items else None
        if found is None:
            return None
        item, pruned, old_place, old_source, was_away, completed, mark = found
        self._db.execute("DELETE FROM unseen WHERE id = ?", (item,))
        if mark and old_place // POSITIONS == origin:
            self._returned[mark] += 1
        place = origin * POSITIONS + entry.position
        # An upload leaves a known item where it is, unless that item's own file is gone or was edited.
        is_upload = _is_upload(entry.origin)
        if self.is_stream(entry.origin):
            place = self._next_place(origin) if is_upload and old_source else old_place
        has_moved = (old_place, old_source) != (place, entry.source)
        has_changed = bool(was_away or (not is_upload and (has_moved or entry.facts)))
        return Match(item, place, False, has_changed, bool(pruned), bool(completed))

    def new(self, entry: Entry, content: str, origin: int) -> Match:
        is_stream = self.is_stream(entry.origin)
        place = self._next_place(origin) if is_stream else origin * POSITIONS + entry.position
        return Match(self._new_id(entry, content, origin), place, is_new=True, has_changed=True)

    def take(self, item: str, entry: Entry, origin: int) -> Match:
        """The entry is this item in another form."""
        self._db.execute("DELETE FROM unseen WHERE id = ?", (item,))
        return Match(item, origin * POSITIONS + entry.position, is_new=False, has_changed=True)

    def unseen_rows(self, origin: int) -> Iterator[tuple[str, str, bool]]:
        """Each one's item, row, and whether a person has answered for it."""
        return self._db.execute(
            "SELECT id, row, answered FROM unseen WHERE origin = ? AND row NOT NULL ORDER BY place", (origin,)
        )

    def retire_unseen(self, origin: Path, *, only_refusals: bool) -> Iterator[tuple[str, bool]]:
        """The items that an origin no longer holds, and whether each only stood for an error in it."""
        where = "origin = ? AND NOT superseded AND NOT detached" + (
            " AND content LIKE '!%'" if only_refusals else ""
        )
        number = (self._numbers[os.fsdecode(origin)],)
        if not only_refusals:
            self._db.execute("INSERT OR IGNORE INTO read VALUES (?)", number)
        yield from self._db.execute(f"SELECT id, content LIKE '!%' FROM unseen WHERE {where}", number)
        self._db.execute(f"UPDATE unseen SET superseded = 1, loose = 1 WHERE {where}", number)

    def retire_edited_while_away(self, marks: Collection[str]) -> list[str]:
        """After a whole scan: the items whose files were away, not removed, and have come back edited.

        That holds for these marks, and for each of which half the files are back as they were.
        """
        absent = self._db.execute("SELECT mark, count(*) FROM unseen WHERE mark != '1' GROUP BY mark")
        edited = []
        for mark in [mark for mark, count in absent if mark in marks or self._returned[mark] >= count]:
            where = "mark = ? AND NOT superseded AND origin IN read"
            edited += [item for (item,) in self._db.execute(f"SELECT id FROM unseen WHERE {where}", (mark,))]
            self._db.execute(f"UPDATE unseen SET superseded = 1 WHERE {where}", (mark,))
            self._db.execute("UPDATE unseen SET detached = 0 WHERE mark = ?", (mark,))  # to be marked anew
        return edited

    def removed_files(self, sources: Sequence[Path]) -> list[str]:
        """After a whole scan: the items whose file is no longer in these sources, nor anywhere else."""
        paths = {number: Path(path) for path, number in self._numbers.items()}
        found = self._db.execute(
            "SELECT id, origin FROM unseen WHERE loose AND NOT superseded AND NOT detached "
            "AND content NOT LIKE '!%'"
        )
        return [item for item, origin in found if any(map(paths[origin].is_relative_to, sources))]

    def _next_place(self, origin: int) -> int:
        place: int = self._last_places.get(origin, origin * POSITIONS) + 1
        self._last_places[origin] = place
        return place

    def _find(self, entry: Entry, content: str, origin: int) -> tuple[Any, ...] | None:
        """The item where it was; else the same file under the same name; else one that has moved."""
        queries: list[tuple[str, tuple[object, ...]]] = [
            ("origin = ? AND content = ? ORDER BY superseded, place", (origin, content))
        ]
        if entry.content is not None:
            queries.append(("content = ? AND source = ?", (content, entry.source)))
        if not _is_upload(entry.origin):  # from another machine, every file would seem to have moved
            queries.append(("loose AND content = ? ORDER BY superseded, place", (content,)))
        for where, values in queries:
            if found := self._db.execute(f"{_FIND}{where} LIMIT 1", values).fetchone():
                return tuple(found)
        return None

    def _new_id(self, entry: Entry, content: str, origin: int) -> str:
        """From the content, a file's path within its source or a row's table, and the rank among equals."""
        where = origin if entry.row is not None or entry.identity else entry.source
        stem = digest_of(f"{content} {where}".encode())[:16]
        item = stem
        while self._db.execute("INSERT OR IGNORE INTO taken VALUES (?)", (item,)).rowcount == 0:
            self._db.execute(
                "INSERT INTO ranks VALUES (?, 2) ON CONFLICT (stem) DO UPDATE SET next = next + 1", (stem,)
            )
            (rank,) = self._db.execute("SELECT next FROM ranks WHERE stem = ?", (stem,)).fetchone()
            item = f"{stem}-{rank}"
        return item
