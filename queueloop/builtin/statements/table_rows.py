"""The bytes of a CSV file, workbook or web page as numbered rows of cells."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from queueloop.builtin.statements.table_html import html_lines, is_html_table
from queueloop.documents.encoding import decode
from queueloop.errors import ItemError, UsageError
from queueloop.ingest.sources.archives import ZIP_MAGIC
from queueloop.ingest.sources.cells import Line
from queueloop.ingest.sources.delimited import delimited_lines
from queueloop.ingest.sources.separators import SEPARATORS, find_separator
from queueloop.ingest.sources.tables import OLD_OFFICE_MAGIC, OTHER_FORMAT, old_office_error
from queueloop.ingest.sources.text import TextFile

MAX_ROWS = 500_000
MAX_COLUMNS = 300

# Banks keep Excel from reading a cell as a number by writing ="007" or '007.
_AS_TEXT = re.compile(r'="(.*)"|\'(?=[-+\d])([^\']*)\'?', re.DOTALL)


@dataclass(frozen=True)
class Row:
    number: int  # of its first line
    cells: list[str]
    fault: str = ""  # why it could not be split into cells

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    def changed(self, cells: Mapping[int | None, str]) -> "Row":
        width = max(len(self.cells), *(column + 1 for column in cells if column is not None), 0)
        return Row(self.number, [cells.get(column, self.cell(column)) for column in range(width)])


@dataclass(frozen=True)
class Sheet:
    source: str  # the file, and the sheet of a workbook
    rows: list[Row]  # none is empty
    separator: str = ""  # empty for a workbook

    def place(self, row: Row) -> str:
        return f"{self.source}, {'line' if self.separator else 'row'} {row.number}"

    def error(self, row: Row, message: str) -> UsageError:
        return UsageError(f"{self.place(row)}: {message}")


def sheet_readings(content: bytes, name: str, encoding: str | None = None) -> Iterator[list[Sheet]]:
    """A workbook's sheets. For text, one sheet for each separator, the likeliest first.

    A long preamble can outweigh a short table, so the likeliest separator is not always the table's.
    """
    file = io.BytesIO(content)
    try:
        if content.startswith(OLD_OFFICE_MAGIC):
            raise old_office_error(file)
        if content.startswith(ZIP_MAGIC):
            yield _workbook_sheets(file, name)
        elif is_html_table(text := decode(content, encoding)):
            yield [Sheet(name, numbered_rows(html_lines(text), is_text=False))]
        elif OTHER_FORMAT.match(content[:256]):
            raise UsageError(f"{name} is HTML, XML, PDF or gzip. Save the statement as CSV or xlsx.")
        else:
            yield from _text_sheets(TextFile(file, name, encoding), name)
    except ItemError as error:
        raise UsageError(f"{name}: {error.message}") from error


def numbered_rows(lines: Iterable[Line], *, is_text: bool) -> list[Row]:
    rows, number = [], 1
    for line in lines:
        if isinstance(line, ItemError):
            rows.append(Row(number, [], line.message))
        elif any(line):
            if any(line[MAX_COLUMNS:]) or len(rows) == MAX_ROWS:
                raise ItemError(
                    "too_large",
                    f"A statement may have {MAX_ROWS:,} rows and {MAX_COLUMNS} columns. Export less.",
                )
            rows.append(Row(number, list(map(_plain, line[:MAX_COLUMNS]))))
            number += sum(cell.count("\n") for cell in line) if is_text else 0
        number += 1
    return rows


def _plain(cell: str) -> str:
    if found := _AS_TEXT.fullmatch(cell):
        cell = found[1] or found[2] or ""
    return " ".join(cell.replace("\uffff", "\ufffd").split())


def _text_sheets(file: TextFile, name: str) -> Iterator[list[Sheet]]:
    separators = list(SEPARATORS)
    with suppress(ItemError):
        separators.insert(0, find_separator(file))
    with file.open() as stream:
        text = stream.read()
    for separator in dict.fromkeys(separators):
        # Some banks pad a cell after its closing quote, which no CSV parser allows.
        padding = " \t".replace(separator, "")
        unpadded = re.sub(rf'"[{padding}]+(?={re.escape(separator)}|$)', '"', text, flags=re.MULTILINE)
        rows = numbered_rows(delimited_lines(io.StringIO(unpadded), separator), is_text=True)
        yield [Sheet(name, rows, separator)]


def _workbook_sheets(file: io.BytesIO, name: str) -> list[Sheet]:
    from queueloop.ingest.sources.workbooks import open_workbook

    with open_workbook(file) as workbook:
        return [
            Sheet(f"{name}, sheet {title}", numbered_rows(workbook.lines(title), is_text=False))
            for title in workbook.sheets
        ]
