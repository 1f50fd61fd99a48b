"""Types and helpers for a table's raw lines of cells, before its header is known."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from queueloop.errors import ItemError
from queueloop.ingest.sources import limits

Cells = list[str]  # cleaned, and stripped of padding
Line = Cells | ItemError

SAMPLE_LINES = 100
SAMPLE_CHARACTERS = limits.MB

_VALUE = re.compile(r"(?!(?:19|20)\d\d$)[-+]?\d[\d.,:/ T-]*")  # a year may well name a column


class Merge(NamedTuple):
    """A merged cell as seen from one of the rows that it spans."""

    columns: range
    text: str
    rows_above: int
    height: int


class SheetCells(list[str]):
    """A workbook row, with its merges and boldness. A merged cell's text is only in its first cell."""

    merges: Sequence[Merge] = ()
    is_bold = False


def merges_of(cells: Cells) -> Sequence[Merge]:
    return cells.merges if isinstance(cells, SheetCells) else ()


def is_value(cell: str) -> bool:
    """Whether it is a number, a date or a time."""
    return bool(_VALUE.fullmatch(cell))


def count_filled(cells: Cells) -> int:
    return len(cells) - cells.count("")


def sample_lines(lines: Iterator[Line]) -> list[Line]:
    """The first lines, with each run of blank lines collapsed to one."""
    sample: list[Line] = []
    size = 0
    for line in lines:
        if isinstance(line, ItemError):
            sample.append(line)
        elif any(line):
            sample.append(line)
            size += sum(map(len, line))
        elif sample and sample[-1]:
            sample.append([])
        if len(sample) >= SAMPLE_LINES or (size > SAMPLE_CHARACTERS and len(sample) > 5):
            break
    return sample
