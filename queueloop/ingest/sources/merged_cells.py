"""A sheet's merged cells. They are listed after its rows and may be millions, so they are sorted on disk."""

import re
from collections.abc import Iterator
from typing import IO, NamedTuple

from openpyxl.utils.cell import range_boundaries

from queueloop.core.temporary_database import temporary_database
from queueloop.errors import ItemError
from queueloop.ingest.sources import limits
from queueloop.ingest.sources.cells import Line, Merge, SheetCells

_MERGE = re.compile(
    rb"""<(?:\w+:)?mergeCell\s[^<>]*?\bref\s*=\s*["']([$A-Za-z]+[$\d]+:[$A-Za-z]+[$\d]+)["']"""
)
_ROW_NUMBER = re.compile(rb"""<row [^<>]*?\br=["'](\d+)["']""")


class _Range(NamedTuple):
    top: int  # rows count from 1, and columns from 0
    bottom: int
    columns: range
    content: str | ItemError


class MergedCells:
    def __init__(self, xml: IO[bytes]) -> None:
        # Reading stops at this row, since openpyxl would go on to load the list of merged cells whole.
        self.last_row: int | None = None
        self._db = temporary_database("CREATE TABLE merges (left INT, top INT, right INT, bottom INT)")
        for piece in _xml_chunks(xml):
            if (at := max(piece.rfind(b"<row "), piece.rfind(b"<row>"))) >= 0:
                number = _ROW_NUMBER.match(piece, at)
                self.last_row = int(number[1]) if number else None
            if b"mergeCell" in piece:
                corners = (range_boundaries(found[1].decode()) for found in _MERGE.finditer(piece))
                self._db.executemany("INSERT INTO merges VALUES (?, ?, ?, ?)", corners)
        self._db.execute("CREATE INDEX by_top ON merges (top)")
        if not self._db.execute("SELECT 1 FROM merges").fetchone():
            self.last_row = None

    def close(self) -> None:
        self._db.close()

    def annotate(self, lines: Iterator[Line]) -> Iterator[Line]:
        """The sheet's lines, each with the merged cells that it is part of."""
        ranges = self._db.execute("SELECT top, bottom, left, right FROM merges ORDER BY top")
        next_range = ranges.fetchone()
        current: list[_Range] = []
        covered = 0
        for number, line in enumerate(lines, 1):
            current = [each for each in current if each.bottom >= number]
            while next_range and next_range[0] <= number:
                top, bottom, left, right = next_range
                content = line if isinstance(line, ItemError) else "".join(line[left - 1 : left])
                if content:
                    current.append(_Range(top, bottom, range(left - 1, right), content))
                next_range = ranges.fetchone()
            if current:
                covered += sum(min(len(each.columns), 100) for each in current)
                if covered > limits.SHEET_CELLS:
                    raise ItemError("too_large", "A sheet has too many merged cells. Save it as CSV.")
            yield _with_merges(line, number, current) if current and isinstance(line, SheetCells) else line


def _with_merges(cells: SheetCells, number: int, ranges: list[_Range]) -> Line:
    merges = []
    for top, bottom, columns, content in ranges:
        if isinstance(content, ItemError):
            return content
        # LibreOffice keeps what stood in the covered cells, though nobody sees it.
        for column in range(columns.start + (number == top), min(columns.stop, len(cells))):
            cells[column] = ""
        merges.append(Merge(columns, content, number - top, bottom - top + 1))
    while cells and not cells[-1]:
        cells.pop()
    cells.merges = merges
    return cells


def _xml_chunks(xml: IO[bytes]) -> Iterator[bytes]:
    """Reads in chunks that never end inside a tag."""
    rest = b""
    while chunk := xml.read(limits.MB):
        piece = rest + chunk
        end = piece.rfind(b"<")
        if end < 0 or piece.find(b">", end) >= 0 or len(piece) - end > limits.MB:
            end = len(piece)
        yield piece[:end]
        rest = piece[end:]
