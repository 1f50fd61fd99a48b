"""Finding a table's header, which may span several rows: groups like `Customer` above names like `City`."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from queueloop.ingest.sources.cells import Cells, Line, SheetCells, count_filled, is_value, merges_of
from queueloop.ingest.sources.title_lines import (
    MAX_TITLE_LINES,
    has_value_column,
    header_index,
    is_common_name,
    is_value_column,
)

MAX_HEADER_ROWS = 5
MAX_NAME_WORDS = 6

_YEAR = re.compile(r"(?:19|20)\d\d")
_DATA_CELL = re.compile(
    r"\S+@\S+|\w+://.*|n/?a|tb[cd]|none|null|unknown|[-–?]+|[$€£¥] ?[\d.,]+|[\d.,]+ ?[$€£%]", re.I
)


class TableHeader(NamedTuple):
    start: int  # the range of lines that it takes up
    stop: int
    names: Cells
    padding: frozenset[int] = frozenset()  # columns that only make a merged column wider


def find_header(sample: Sequence[Line]) -> TableHeader:
    grid = [line if isinstance(line, list) else [] for line in sample]
    single_row = header_index(sample)
    for start in range(min(len(grid), MAX_TITLE_LINES)):
        if start > single_row and count_filled(grid[start - 1]) > 2:
            break  # titles and details are narrow, so the table has begun
        if not grid[start] or (start > single_row and grid[start - 1]):
            continue
        candidate = _HeaderCandidate(grid, start, may_be_title=start < single_row)
        while candidate.next_row_is_header():
            candidate.add_row()
        header = candidate.header()
        extra_names = count_filled(header.names) - count_filled(grid[single_row])
        is_better = extra_names > 0 if start > single_row else extra_names >= 0 or single_row < header.stop
        if header.stop > start + 1 and is_better:
            return header
    return _HeaderCandidate(grid, single_row, may_be_title=False).header()


class _HeaderCandidate:
    """A candidate header, which grows downwards one row at a time."""

    def __init__(self, grid: list[Cells], start: int, *, may_be_title: bool) -> None:
        self._grid = grid
        self._start, self._stop = start, start + 1
        self._may_be_title = may_be_title
        self._width = max(map(len, grid[start:]))
        self._groups: list[list[range]] = []  # of each row but the last

    def add_row(self) -> None:
        self._groups.append(self._groups_of_last_row())
        self._stop += 1

    def header(self) -> TableHeader:
        rows = self._grid[self._start : self._stop]
        below = self._grid[self._stop :]
        last = list(rows[-1])
        padding: set[int] = set()
        for merge in merges_of(rows[-1]):
            for column in range(merge.columns.start + 1, min(merge.columns.stop, self._width)):
                if any(_cell(cells, column) for cells in below):
                    last += [""] * (column + 1 - len(last))
                    last[column] = merge.text
                else:
                    padding.add(column)
        levels = [*map(_fill_groups, rows, self._groups), last]
        names = [
            ""
            if column in padding
            else " ".join(dict.fromkeys(filter(None, (_cell(row, column) for row in levels))))
            for column in range(max(map(len, levels)))
        ]
        return TableHeader(self._start, self._stop, names, frozenset(padding))

    def next_row_is_header(self) -> bool:
        if self._stop - self._start == MAX_HEADER_ROWS or not any(row := _line_at(self._grid, self._stop)):
            return False
        upper, groups = self._grid[self._stop - 1], self._groups_of_last_row()
        if any(
            0 < merge.rows_above <= self._stop - self._start < merge.height <= MAX_HEADER_ROWS
            for merge in merges_of(row)
        ):
            return True  # a merged header cell spans this row too
        below = [cells for cells in self._grid[self._stop + 1 :] if cells]
        if not (groups and below) or count_filled(row) < 2 or self._is_title(upper, row, groups):
            return False
        if any(cell.endswith(":") for cell in upper) and self._may_be_title:
            return False  # metadata above the table, as in `Account:,12`
        grouped = {column for group in groups for column in group}
        others = [column for column in range(self._width) if column not in grouped]
        named = [column for column in others if self._has_name(column)]
        # In CSV, a header cell that was merged downwards leaves an empty cell above a filled column.
        merged_down = [
            not _cell(row, column) and all(_cell(cells, column) for cells in below) for column in named
        ]
        if (named and all(merged_down) and named[0] < min(grouped)) or _is_bold_header(row, below):
            return True
        if _looks_like_data(row, below) or (self._may_be_title and any(map(is_value, upper))):
            return False
        parts = [tuple(_cell(row, column) for column in group) for group in groups]
        if len(set(parts)) < len(parts) and all(len(set(part)) > 1 for part in parts):
            return True  # the same names in several groups
        if all(len(set(filter(None, part))) == 1 for part in parts):
            return False  # as names, they would not tell a group's columns apart
        if _is_data_below_common_names(upper, row, below, groups):
            return False
        if any(_cell(row, column) and _cell(row, column) != _cell(upper, column) for column in named):
            # An ungrouped column is filled in both rows, as with data or below a title: require real names.
            may_be_title = self._may_be_title and not merges_of(upper) and not self._groups
            return not may_be_title and _looks_like_names(row, below)
        has_repeats = any(_cell(upper, group.start + 1) for group in groups)
        is_plain_below_bold = _is_bold(upper) and not _is_bold(row)
        return not (has_repeats or is_plain_below_bold) or _looks_like_names(row, below)

    def _has_name(self, column: int) -> bool:
        return any(_cell(cells, column) for cells in self._grid[self._start : self._stop])

    def _groups_of_last_row(self) -> list[range]:
        """The column spans of those cells in the last row that stand above several cells of the next row."""
        upper, row = self._grid[self._stop - 1], _line_at(self._grid, self._stop)
        spans = [merge.columns for merge in merges_of(upper) if len(merge.columns) > 1]
        if not spans and not merges_of(upper):
            spans = self._unmerged_spans(upper, row)
        spans = [range(span.start, min(span.stop, self._width)) for span in spans]
        return [span for span in spans if count_filled(row[span.start : span.stop]) > 1]

    def _unmerged_spans(self, upper: Cells, row: Cells) -> list[range]:
        """A CSV file has a merged cell as its text and then empty cells, or as the same text in each."""
        edges = {0, self._width}
        for cells in self._grid[self._start : self._stop]:
            edges.update(at for at, cell in enumerate(cells) if cell and (not at or cell != cells[at - 1]))
        end = max(
            (at + 1 for cells in self._grid[self._stop :][:2] for at, cell in enumerate(cells) if cell),
            default=0,
        )
        return [
            range(left, min(right, end))
            for left, right in pairwise(sorted(edges))
            if _cell(upper, left) and _cell(row, left)
        ]

    def _is_title(self, upper: Cells, row: Cells, groups: list[range]) -> bool:
        """A lone cell names a group only if other columns stand before it."""
        if len(set(filter(None, upper))) > 1 or self._groups:
            return False
        is_phrase = not merges_of(upper) and " " in upper[groups[0].start]
        return is_phrase or not any(
            any(cells[: groups[0].start]) for cells in (row, *self._grid[self._stop :])
        )


def _looks_like_data(row: Cells, below: list[Cells]) -> bool:
    for column, cell in enumerate(row):
        if is_value(cell) or _DATA_CELL.fullmatch(cell) or len(cell.split()) > MAX_NAME_WORDS:
            return True
        if cell and any(_shape(cell) == _shape(_cell(cells, column)) for cells in below if cells != row):
            return True
    return False


def _shape(cell: str) -> str:
    """Equal for equal texts, for years, and for codes such as `T-17` and `T-180`."""
    return "year" if _YEAR.fullmatch(cell) else re.sub(r"\d+", "0", cell)


def _looks_like_names(row: Cells, below: list[Cells]) -> bool:
    common = sum(is_common_name(cell) for cell in row)
    return has_value_column(row, [cells for cells in below if cells != row]) or (
        common > 1 and common * 2 >= count_filled(row)
    )


def _is_data_below_common_names(upper: Cells, row: Cells, below: list[Cells], groups: list[range]) -> bool:
    """`Eva` below `Name` is data, even with `pending` beside it above a column of amounts."""
    if any(map(is_common_name, row)):
        return False
    # Numeric groups are exempt: `Price` may well stand above `Retail` and `Trade`.
    numeric = {at for group in groups if all(is_value_column(at, below) for at in group) for at in group}
    return any(
        is_common_name(name) and _cell(row, column) and column not in numeric
        for column, name in enumerate(upper)
    )


def _is_bold_header(row: Cells, below: list[Cells]) -> bool:
    """A bold row above plain ones is a header, unless it looks like data, as a row of totals does."""
    return _is_bold(row) and not any(map(_is_bold, below[:3])) and not _looks_like_data(row, below)


def _is_bold(cells: Cells) -> bool:
    return isinstance(cells, SheetCells) and cells.is_bold


def _fill_groups(cells: Cells, groups: list[range]) -> Cells:
    spread = cells + [""] * (max((group.stop for group in groups), default=0) - len(cells))
    for group in groups:
        spread[group.start : group.stop] = [spread[group.start]] * len(group)
    return spread


def _cell(cells: Cells, column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _line_at(grid: list[Cells], index: int) -> Cells:
    return grid[index] if index < len(grid) else []
