"""CSV and TSV text as lines of cells, such that a broken line costs no other."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from typing import TextIO

from queueloop.errors import ItemError
from queueloop.ingest.sources import limits
from queueloop.ingest.sources.cells import Cells, Line
from queueloop.ingest.sources.text import clean_text

NO_SEPARATOR = "\x1f"  # for a table of one column
MAX_MENDED_QUOTES = 200
MAX_REREADS = 20  # of each line, on average

_SEPARATOR_LINE = re.compile(r'"?sep=([^"\n])"?[,;\t ]*\n?', re.IGNORECASE)
_FENCE = "```"
_END_OF_FILE_MARK = "\x1a"


def declared_separator(text: TextIO) -> str | None:
    """From a first line such as `sep=;`."""
    declared = _SEPARATOR_LINE.fullmatch(text.readline(limits.MB))
    return declared[1] if declared else None


def delimited_lines(text: TextIO, separator: str) -> Iterator[Line]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.ROW_CHARACTERS))
    feed = _Feed(text)
    reader = csv.reader(feed, delimiter=separator, skipinitialspace=separator != " ", strict=True)
    width = 0  # of the latest line that parsed
    follows_open_quote = False
    while True:
        feed.begin_row()
        try:
            cells = next(reader)
            if len(feed.taken) > 1 and len(cells) != width and _are_rows(feed.taken, separator, width):
                raise csv.Error("two stray quotes enclose whole rows")
        except StopIteration:
            return
        except ItemError as error:
            yield error
            continue
        except csv.Error:
            cells = _mended(feed.keep_first_line(), separator, width)
            if not cells:
                follows_open_quote = True
                yield _quote_error(f"A quote on line {feed.number} is not closed.")
                continue
        if follows_open_quote and _is_fragment(cells, width):
            yield _quote_error(f"Line {feed.number} seems to belong to the broken row above it.")
            continue
        cells = list(map(str.strip, cells))
        if any(cells):
            follows_open_quote, width = False, len(cells)
        yield cells


class _Feed:
    """Gives the parser its lines, and can take back those that an open quote has swallowed."""

    def __init__(self, text: TextIO) -> None:
        self._lines = _physical_lines(text)
        self._returned: deque[str] = deque()
        self._size = self._rereads = 0
        self.taken: list[str] = []
        self.number = 0

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        line = self._returned.popleft() if self._returned else next(self._lines)
        self.number += 1
        self.taken.append(line)
        self._size += len(line)
        if self._size > limits.ROW_CHARACTERS:
            raise limits.row_too_large() if len(self.taken) == 1 else csv.Error("no end to the quote")
        return line

    def begin_row(self) -> None:
        self.taken.clear()
        self._size = 0

    def keep_first_line(self) -> str:
        first, *rest = self.taken
        self._rereads += len(rest)
        if self._rereads > MAX_REREADS * (self.number + 100):
            raise _quote_error("Too many quotes are not closed to tell the rows apart.")
        self._returned.extendleft(reversed(rest))
        self.number -= len(rest)
        return first


def _physical_lines(text: TextIO) -> Iterator[str]:
    """A line that is no part of the table comes as an empty one, which keeps the numbers right."""
    is_first, is_fenced = True, False
    while line := text.readline(limits.ROW_CHARACTERS + 1):
        if len(line) > limits.ROW_CHARACTERS:
            rest = line
            while rest and not rest.endswith("\n"):
                rest = text.readline(limits.MB)
            yield line
            continue
        line = clean_text(line).lstrip("\ufeff").removesuffix(_END_OF_FILE_MARK)
        if is_first:
            is_first, is_fenced = False, line.startswith(_FENCE)
            yield "" if is_fenced or _SEPARATOR_LINE.fullmatch(line) else line
        else:
            yield "" if is_fenced and line.strip() == _FENCE else line


def _mended(line: str, separator: str, width: int) -> Cells:
    """A line whose inner quotes were not doubled, if it has one evident reading. Otherwise no cells."""
    quotes = line.count('"')
    if quotes % 2 or quotes > MAX_MENDED_QUOTES:
        return []
    end = re.escape(separator)
    found = re.findall(rf' *+"(.*?)" *+{end}|([^{end}]*){end}', line.rstrip("\n") + separator)
    cells = [plain or re.sub(r'["\\]"', '"', quoted) for quoted, plain in found]
    is_balanced = not any(cell.count('"') % 2 for cell in cells)
    return cells if is_balanced and (width <= 1 or len(cells) == width) else []


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    return width > 1 and all(line.count(separator) == width - 1 for line in lines)


def _is_fragment(cells: Cells, width: int) -> bool:
    is_short = len(cells) < width and any(cell.strip() for cell in cells)
    return is_short and (len(cells) == 1 or any('"' in cell for cell in cells))


def _quote_error(cause: str) -> ItemError:
    return ItemError("unreadable", f'{cause} Close each quoted cell, and write a quote within it as "".')
