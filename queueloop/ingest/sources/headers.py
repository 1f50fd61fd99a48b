"""A table's header, which may be several rows: groups such as `Customer` above names such as `City`."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from queueloop.ingest.sources.cells import Cells, Line, SheetCells, filled, is_value, merges_of
from queueloop.ingest.sources.titles import (
    MAX_TITLE_LINES,
    header_index,
    heads_values,
    holds_values,
    is_usual_name,
)

MAX_HEADER_ROWS = 5
MAX_NAME_WORDS = 6

_YEAR = re.compile(r"(?:19|20)\d\d")
_NO_NAME = re.compile(
    r"\S+@\S+|\w+://.*|n/?a|tb[cd]|none|null|unknown|[-–?]+|[$€£¥] ?[\d.,]+|[\d.,]+ ?[$€£%]", re.I
)


class Header(NamedTuple):
    start: int  # the lines that it takes up
    stop: int
    names: Cells
    padding: frozenset[int] = frozenset()  # columns that only make a merged column wider


def find_header(sample: Sequence[Line]) -> Header:
    grid = [line if isinstance(line, list) else [] for line in sample]
    single = header_index(sample)
    for start in range(min(len(grid), MAX_TITLE_LINES)):
        if start > single and filled(grid[start - 1]) > 2:
            break  # titles and details are narrow, so the table has begun
        if not grid[start] or (start > single and grid[start - 1]):
            continue
        stack = _Stack(grid, start, may_be_title=start < single)
        while stack.next_row_is_header():
            stack.add_row()
        header = stack.header()
        extra_names = filled(header.names) - filled(grid[single])
        is_better = extra_names > 0 if start > single else extra_names >= 0 or single < header.stop
        if header.stop > start + 1 and is_better:
            return header
    return _Stack(grid, single, may_be_title=False).header()


class _Stack:
    """The rows of a header, as far as they are known."""

    def __init__(self, grid: list[Cells], start: int, *, may_be_title: bool) -> None:
        self._grid = grid
        self._start, self._stop = start, start + 1
        self._may_be_title = may_be_title
        self._width = max(map(len, grid[start:]))
        self._groups: list[list[range]] = []  # of each row but the last

    def add_row(self) -> None:
        self._groups.append(self._groups_of_last_row())
        self._stop += 1

    def header(self) -> Header:
        rows = self._grid[self._start : self._stop]
        below = self._grid[self._stop :]
        last = list(rows[-1])
        padding: set[int] = set()
        for merge in merges_of(rows[-1]):
            for column in range(merge.columns.start + 1, min(merge.columns.stop, self._width)):
                if any(_at(cells, column) for cells in below):
                    last += [""] * (column + 1 - len(last))
                    last[column] = merge.text
                else:
                    padding.add(column)
        levels = [*map(_spread, rows, self._groups), last]
        names = [
            ""
            if column in padding
            else " ".join(dict.fromkeys(filter(None, (_at(row, column) for row in levels))))
            for column in range(max(map(len, levels)))
        ]
        return Header(self._start, self._stop, names, frozenset(padding))

    def next_row_is_header(self) -> bool:
        if self._stop - self._start == MAX_HEADER_ROWS or not any(row := _line_at(self._grid, self._stop)):
            return False
        upper, groups = self._grid[self._stop - 1], self._groups_of_last_row()
        if any(
            0 < merge.rows_above <= self._stop - self._start < merge.height <= MAX_HEADER_ROWS
            for merge in merges_of(row)
        ):
            return True  # a cell of the header reaches down into it
        below = [cells for cells in self._grid[self._stop + 1 :] if cells]
        if not (groups and below) or filled(row) < 2 or self._is_title(upper, row, groups):
            return False
        if any(cell.endswith(":") for cell in upper) and self._may_be_title:
            return False  # details, as in `Account:,12`
        grouped = {column for group in groups for column in group}
        others = [column for column in range(self._width) if column not in grouped]
        named = [column for column in others if self._has_name(column)]
        # As a cell that was merged downwards leaves it in a CSV file.
        is_open = [not _at(row, column) and all(_at(cells, column) for cells in below) for column in named]
        if (named and all(is_open) and named[0] < min(grouped)) or _is_set_in_bold(row, below):
            return True
        if _is_like_data(row, below) or (self._may_be_title and any(map(is_value, upper))):
            return False
        parts = [tuple(_at(row, column) for column in group) for group in groups]
        if len(set(parts)) < len(parts) and all(len(set(part)) > 1 for part in parts):
            return True  # the same names in several groups
        if all(len(set(filter(None, part))) == 1 for part in parts):
            return False  # as names, they would not tell a group's columns apart
        if _is_data_below_usual_names(upper, row, below, groups):
            return False
        if any(_at(row, column) and _at(row, column) != _at(upper, column) for column in named):
            # A column has a name and something beneath it, as it would above data, or in a title line.
            may_be_title = self._may_be_title and not merges_of(upper) and not self._groups
            return not may_be_title and _is_like_names(row, below)
        has_repeats = any(_at(upper, group.start + 1) for group in groups)
        is_plain_below_bold = _is_bold(upper) and not _is_bold(row)
        return not (has_repeats or is_plain_below_bold) or _is_like_names(row, below)

    def _has_name(self, column: int) -> bool:
        return any(_at(cells, column) for cells in self._grid[self._start : self._stop])

    def _groups_of_last_row(self) -> list[range]:
        """The spans of its cells that stand above several cells of the next row."""
        upper, row = self._grid[self._stop - 1], _line_at(self._grid, self._stop)
        spans = [merge.columns for merge in merges_of(upper) if len(merge.columns) > 1]
        if not spans and not merges_of(upper):
            spans = self._unmerged_spans(upper, row)
        spans = [range(span.start, min(span.stop, self._width)) for span in spans]
        return [span for span in spans if filled(row[span.start : span.stop]) > 1]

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
            if _at(upper, left) and _at(row, left)
        ]

    def _is_title(self, upper: Cells, row: Cells, groups: list[range]) -> bool:
        """A lone cell names a group only if other columns stand before it."""
        if len(set(filter(None, upper))) > 1 or self._groups:
            return False
        is_phrase = not merges_of(upper) and " " in upper[groups[0].start]
        return is_phrase or not any(
            any(cells[: groups[0].start]) for cells in (row, *self._grid[self._stop :])
        )


def _is_like_data(row: Cells, below: list[Cells]) -> bool:
    for column, cell in enumerate(row):
        if is_value(cell) or _NO_NAME.fullmatch(cell) or len(cell.split()) > MAX_NAME_WORDS:
            return True
        if cell and any(_shape(cell) == _shape(_at(cells, column)) for cells in below if cells != row):
            return True
    return False


def _shape(cell: str) -> str:
    """Equal for equal texts, for years, and for codes such as `T-17` and `T-180`."""
    return "year" if _YEAR.fullmatch(cell) else re.sub(r"\d+", "0", cell)


def _is_like_names(row: Cells, below: list[Cells]) -> bool:
    usual = sum(is_usual_name(cell) for cell in row)
    return heads_values(row, [cells for cells in below if cells != row]) or (
        usual > 1 and usual * 2 >= filled(row)
    )


def _is_data_below_usual_names(upper: Cells, row: Cells, below: list[Cells], groups: list[range]) -> bool:
    """`Eva` below `Name` is data, even with `pending` beside it above a column of amounts."""
    if any(map(is_usual_name, row)):
        return False
    # `Price` may well stand above `Retail` and `Trade`.
    of_values = {at for group in groups if all(holds_values(at, below) for at in group) for at in group}
    return any(
        is_usual_name(name) and _at(row, column) and column not in of_values
        for column, name in enumerate(upper)
    )


def _is_set_in_bold(row: Cells, below: list[Cells]) -> bool:
    """A bold row of totals below the header is data, and it has numbers where the rows beneath do."""
    return _is_bold(row) and not any(map(_is_bold, below[:3])) and not _is_like_data(row, below)


def _is_bold(cells: Cells) -> bool:
    return isinstance(cells, SheetCells) and cells.is_bold


def _spread(cells: Cells, groups: list[range]) -> Cells:
    spread = cells + [""] * (max((group.stop for group in groups), default=0) - len(cells))
    for group in groups:
        spread[group.start : group.stop] = [spread[group.start]] * len(group)
    return spread


def _at(cells: Cells, column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _line_at(grid: list[Cells], index: int) -> Cells:
    return grid[index] if index < len(grid) else []
