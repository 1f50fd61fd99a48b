"""Detects moved or renamed sources, by comparing their content with a batch's items."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from queueloop.api.plan import BatchPlan
from queueloop.ingest.entries import Entry
from queueloop.ingest.sources.folders import FolderWalker, FoundFile
from queueloop.ingest.sources.tables import is_table
from queueloop.runtime.blobs import digest_of
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

_FILES_COMPARED = 20
_ITEMS_COMPARED = 20  # per file that is gone
_ROWS_READ = 100_000  # per file that may be its new path

Moves = dict[str, str]  # old path -> new


class MoveFinder:
    def __init__(self, session: Session, plan: BatchPlan) -> None:
        self._session = session
        self._first_items = lru_cache(1000)(session.batches.items_from)
        self._plan = plan
        self._contents_at = lru_cache(2)(lambda path: _Contents(plan.entries_on_disk([path])))

    def in_batch(self, batch: str, is_gone: Callable[[str], bool]) -> Moves:
        numbers = {path: number for number, path in self._session.batches.origins(batch).items()}
        gone = {path: number for path, number in numbers.items() if is_gone(path)}
        moves: Moves = {}
        for source in self._plan.sources if gone else ():
            if not any(is_within(path, [source]) for path in numbers):
                moves |= self._moves_to(batch, source, {p: n for p, n in gone.items() if p not in moves})
        # A table that was renamed inside its folder. Other files are found by their content alone.
        tables = {path: number for path, number in gone.items() if is_table(path) and path not in moves}
        known = {*numbers, *moves.values()}
        for file in (
            self._files(self._plan.sources) if tables and self._plan.spec.job.tables == "rows" else ()
        ):
            if is_table(file.name) and str(file) not in known:
                moves |= self._moves_to(batch, file, {p: n for p, n in tables.items() if p not in moves})
        return moves

    def _moves_to(self, batch: str, source: Path, gone: Mapping[str, int]) -> Moves:
        if not source.is_dir() or self._plan.spec.job.folders == "whole":
            old_paths = (path for path in gone if self._is_same_file(batch, gone[path], source))
            return {path: str(source) for path in islice(old_paths, 1)}
        by_folder: dict[Path, Moves] = defaultdict(dict)
        for path in gone:
            for folder in Path(path).parents:
                if os.path.lexists(new_path := source / Path(path).relative_to(folder)):
                    by_folder[folder][path] = str(new_path)
        for folder, moves in sorted(by_folder.items(), key=lambda pair: -len(pair[1])):
            if self._is_same_folder(batch, folder, source, moves, gone):
                return moves
        return {}

    def _is_same_folder(
        self, batch: str, old: Path, new: Path, moves: Moves, gone: Mapping[str, int]
    ) -> bool:
        """Most files must match, since two months' folders may share a logo or a file name."""
        file_count = min(sum(is_within(path, [old]) for path in gone), sum(1 for _ in self._files([new])))
        matches = (self._is_same_file(batch, gone[path], Path(new_path)) for path, new_path in moves.items())
        same = list(islice((each for each in matches if each is not None), _FILES_COMPARED))
        share = sum(same) / max(1, len(same)) * min(1, len(moves) / max(1, file_count))
        return share > 0.5 or (share == 0.5 and old.name == new.name)

    def _is_same_file(self, batch: str, origin: int, path: Path) -> bool | None:
        """None when the batch has nothing to compare it with."""
        records = self._first_items(batch, origin, _ITEMS_COMPARED)
        records = [record for record in records if "refusal" not in record.fields]
        return 2 * sum(map(self._contents_at(path).contains, records)) > len(records) if records else None

    def _files(self, sources: Sequence[Path]) -> Iterator[Path]:
        return (
            found.path
            for found in FolderWalker(sources, self._plan.own_paths)
            if isinstance(found, FoundFile)
        )


def is_within(path: str, sources: Iterable[Path]) -> bool:
    return any(path == str(source) or path.startswith(os.path.join(source, "")) for source in sources)  # noqa: PTH118


class _Contents:
    """Hashes of a file's current items. A row still matches if the table has gained or lost columns."""

    def __init__(self, entries: Iterable[object]) -> None:
        self._files: set[str] = set()
        self._rows: dict[tuple[str, ...], list[tuple[int, ...]]] = defaultdict(list)
        self._projections: dict[tuple[tuple[str, ...], tuple[str, ...]], set[tuple[int, ...]]] = {}
        for entry in islice(entries, _ROWS_READ):
            if isinstance(entry, Entry) and entry.row is not None:
                self._rows[tuple(entry.row)].append(_hashes(entry.row.values()))
            elif isinstance(entry, Entry) and entry.content is not None:
                self._files.add(entry.identity or digest_of(entry.content))

    def contains(self, record: ItemRecord) -> bool:
        if (row := record.json("row")) is None:
            return record.fields["content"] in self._files
        for columns, rows in self._rows.items():
            shared = tuple(name for name in columns if name in row)
            if shared and len(shared) == min(len(row), len(columns)):
                if (columns, shared) not in self._projections:
                    indexes = [columns.index(name) for name in shared]
                    self._projections[columns, shared] = {tuple(each[i] for i in indexes) for each in rows}
                if _hashes(row[name] for name in shared) in self._projections[columns, shared]:
                    return True
        return False


def _hashes(cells: Iterable[Any]) -> tuple[int, ...]:
    return tuple(hash(str(cell)) for cell in cells)
