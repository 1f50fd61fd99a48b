"""Parsing CSV and TSV text into lines of cells. A malformed line fails alone."""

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
MAX_REPAIRED_QUOTES = 200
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
    buffer = _LineBuffer(text)
    reader = csv.reader(buffer, delimiter=separator, skipinitialspace=separator != " ", strict=True)
    width = 0  # of the latest line that parsed
    follows_open_quote = False
    while True:
        buffer.begin_row()
        try:
            cells = next(reader)
            if len(cells) != width and _look_like_rows(buffer.row_lines, separator, width):
                raise csv.Error("two stray quotes enclose whole rows")
        except StopIteration:
            return
        except ItemError as error:
            yield error
            continue
        except csv.Error:
            cells = _repair_quotes(buffer.rewind_to_second_line(), separator, width)
            if not cells:
                follows_open_quote = True
                yield _quote_error(f"A quote on line {buffer.number} is not closed.")
                continue
        if follows_open_quote and _is_fragment(cells, width):
            yield _quote_error(f"Line {buffer.number} seems to belong to the broken row above it.")
            continue
        cells = list(map(str.strip, cells))
        if any(cells):
            follows_open_quote, width = False, len(cells)
        yield cells


class _LineBuffer:
    """Feeds lines to csv.reader, and can push back those that an unclosed quote made it consume."""

    def __init__(self, text: TextIO) -> None:
        self._lines = _physical_lines(text)
        self._pushed_back: deque[str] = deque()
        self._size = self._rereads = 0
        self.row_lines: list[str] = []
        self.number = 0

    def __iter__(self) -> "_LineBuffer":
        return self

    def __next__(self) -> str:
        line = self._pushed_back.popleft() if self._pushed_back else next(self._lines)
        self.number += 1
        self.row_lines.append(line)
        self._size += len(line)
        if self._size > limits.ROW_CHARACTERS:
            raise limits.row_too_large() if len(self.row_lines) == 1 else csv.Error("no end to the quote")
        return line

    def begin_row(self) -> None:
        self.row_lines.clear()
        self._size = 0

    def rewind_to_second_line(self) -> str:
        """Returns the row's first line, and pushes the others back to be parsed again."""
        first, *rest = self.row_lines
        self._rereads += len(rest)
        if self._rereads > MAX_REREADS * (self.number + 100):
            raise _quote_error("Too many quotes are not closed to tell the rows apart.")
        self._pushed_back.extendleft(reversed(rest))
        self.number -= len(rest)
        return first


def _physical_lines(text: TextIO) -> Iterator[str]:
    """Yields a `sep=` line or a Markdown fence as an empty line, so that line numbers stay right."""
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


def _repair_quotes(line: str, separator: str, width: int) -> Cells:
    """Splits a line whose inner quotes were not doubled. Returns no cells if that is ambiguous."""
    quotes = line.count('"')
    if quotes % 2 or quotes > MAX_REPAIRED_QUOTES:
        return []
    end = re.escape(separator)
    found = re.findall(rf' *+"(.*?)" *+{end}|([^{end}]*){end}', line.rstrip("\n") + separator)
    cells = [plain or re.sub(r'["\\]"', '"', quoted) for quoted, plain in found]
    is_balanced = not any(cell.count('"') % 2 for cell in cells)
    return cells if is_balanced and (width <= 1 or len(cells) == width) else []


def _look_like_rows(lines: list[str], separator: str, width: int) -> bool:
    return len(lines) > 1 and width > 1 and all(line.count(separator) == width - 1 for line in lines)


def _is_fragment(cells: Cells, width: int) -> bool:
    is_short = len(cells) < width and any(cell.strip() for cell in cells)
    return is_short and (len(cells) == 1 or any('"' in cell for cell in cells))


def _quote_error(cause: str) -> ItemError:
    return ItemError("unreadable", f'{cause} Close each quoted cell, and write a quote within it as "".')
