"""Turning a CSV file's or a sheet's lines of cells into rows keyed by column name."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import structlog

from queueloop.errors import ItemError
from queueloop.ingest.sources import limits
from queueloop.ingest.sources.cells import Cells, Line, count_filled, is_value, merges_of, sample_lines
from queueloop.ingest.sources.headers import TableHeader, find_header
from queueloop.ingest.sources.title_lines import has_value_column, is_value_column

RowOrError = dict[str, Any] | ItemError


def unique_column_names(names: Iterable[str]) -> list[str]:
    """A repeated name gets a number: `note`, `note_2`."""
    names = list(names)
    taken = set(names)
    counts: dict[str, int] = {}
    for index, name in enumerate(names):
        counts[name] = counts.get(name, 0) + 1
        if counts[name] > 1:
            while f"{name}_{counts[name]}" in taken:
                counts[name] += 1
            names[index] = f"{name}_{counts[name]}"
            taken.add(names[index])
    return names


def grid_rows(lines: Iterator[Line], *, cells_can_shift: bool) -> Iterator[RowOrError]:
    """`cells_can_shift` is for text files, where an extra cell means an unquoted separator: an error."""
    sample = sample_lines(lines)
    if not sample:
        raise ItemError("unreadable", "The table is empty.")
    header = find_header(sample)
    if header.start:
        structlog.get_logger().info("table_title_skipped", lines=header.start)
    _check_header(header, sample)
    columns = _RowBuilder(header, cells_can_shift)
    header_lines = sample[header.start : header.stop] if count_filled(header.names) > 1 else []
    for line in chain(sample[header.stop :], lines):
        if isinstance(line, ItemError):
            yield line
        elif any(line) and line not in header_lines:  # concatenated files repeat the header
            yield columns.row(line)


class _RowBuilder:
    """Unnamed columns beside the named ones are usually margins, so their empty cells are left out."""

    def __init__(self, header: TableHeader, cells_can_shift: bool) -> None:
        named = [index for index, name in enumerate(header.names) if name]
        self._start, self._end = named[0], named[-1] + 1
        self._header = header.names
        self._padding = header.padding
        self._cells_can_shift = cells_can_shift
        self._names = self._names_for(len(header.names))
        self._inner_names = self._names[self._start : self._end]

    def row(self, cells: Cells) -> RowOrError:
        start, end = self._start, self._end
        if merges_of(cells):
            cells = self._unmerged(cells)
        if len(cells) == end and not start and not self._padding:
            return dict(zip(self._inner_names, cells, strict=True))
        cells += [""] * (end - len(cells))
        if self._cells_can_shift and len(cells) > len(self._header) and any(cells[end:]):
            return ItemError(
                "unreadable",
                f"The row has {len(cells)} cells and the header {len(self._header)}. "
                "Put quotes around text that holds the separator, or name every column.",
            )
        if len(cells) > len(self._names):
            self._names = self._names_for(len(cells))
        pairs = enumerate(zip(self._names, cells, strict=False))
        return {
            name: cell
            for index, (name, cell) in pairs
            if cell or (start <= index < end and index not in self._padding)
        }

    def _unmerged(self, cells: Cells) -> Cells:
        """Copies a merged cell's text to each column that it spans, unless it spans the whole table."""
        spread = cells + [""] * (self._end - len(cells))
        for merge in merges_of(cells):
            columns = range(max(merge.columns.start, self._start), min(merge.columns.stop, self._end))
            if 0 < len(columns) < self._end - self._start:
                for column in columns:
                    if column == columns.start or column not in self._padding:
                        spread[column] = merge.text
            else:
                spread += [""] * (merge.columns.start + 1 - len(spread))
                spread[merge.columns.start] = merge.text
        return spread

    def _names_for(self, width: int) -> list[str]:
        names = self._header + [""] * (width - len(self._header))
        return unique_column_names(name or f"column_{number}" for number, name in enumerate(names, 1))


def _check_header(header: TableHeader, sample: list[Line]) -> None:
    if isinstance(line := sample[header.start], ItemError):
        raise ItemError(line.kind, f"The header cannot be read. {line.message}")
    if len(header.names) > limits.COLUMNS:
        raise ItemError("too_large", f"The table has more than {limits.COLUMNS:,} columns.")
    rows = [line for line in sample[header.stop :] if isinstance(line, list)]
    if is_value(header.names[0]) and is_value_column(0, rows) and not has_value_column(header.names, rows):
        raise ItemError("unreadable", "The first row looks like data. Add a header that names the columns.")
