"""The rows of an xlsx workbook, with each cell as the text that a CSV file would hold."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time, timedelta
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import openpyxl
import structlog
from openpyxl.utils.escape import unescape

from queueloop.errors import ItemError
from queueloop.ingest.sources import limits
from queueloop.ingest.sources.cells import SAMPLE_LINES, Cells, Line, SheetCells, count_filled, sample_lines
from queueloop.ingest.sources.grid import RowOrError, grid_rows
from queueloop.ingest.sources.headers import find_header
from queueloop.ingest.sources.merged_cells import MergedCells
from queueloop.ingest.sources.text import clean_text

MAX_NOTES_LINES = 20

_FORMAT_LITERALS = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].')
_FORMAT_DIGITS = re.compile(r"(0*)(?:\.(0*)#*)?[^0#?]*$")


def workbook_rows(file: BinaryIO) -> Iterator[RowOrError]:
    with open_workbook(file) as workbook:
        for sheet in _sheets_with_rows(workbook):
            yield from grid_rows(workbook.lines(sheet), cells_can_shift=False)


@contextmanager
def open_workbook(file: BinaryIO) -> Iterator["_Workbook"]:
    """Sheets are read lazily, so a fault within the block also counts as damage."""
    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions that it drops
    try:
        _check_package(file)
        with closing(_Workbook(file)) as workbook:
            yield workbook
    except ItemError:
        raise
    except Exception as error:  # openpyxl raises a dozen kinds for a damaged file
        raise ItemError("unreadable", "The workbook is damaged. Open it and save it again.") from error


class _Workbook:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._formulas = openpyxl.load_workbook(file, read_only=True, keep_links=False)
        self.sheets = [sheet.title for sheet in self._formulas.worksheets if sheet.sheet_state == "visible"]
        self._merged: dict[str, MergedCells] = {}

    def close(self) -> None:
        for merged in self._merged.values():
            merged.close()

    @cached_property
    def _values(self) -> openpyxl.Workbook:
        """A second load: openpyxl gives formulas or values, and spotting a missing value takes both."""
        return openpyxl.load_workbook(self._file, read_only=True, keep_links=False, data_only=True)

    def lines(self, sheet: str) -> Iterator[Line]:
        if sheet not in self._merged:
            worksheet: Any = self._formulas[sheet]
            # openpyxl lists merged cells only when it holds the whole sheet in memory.
            with worksheet._get_source() as xml:
                self._merged[sheet] = MergedCells(xml)
        merged = self._merged[sheet]
        return merged.annotate(islice(self._plain_lines(sheet), merged.last_row))

    def _plain_lines(self, sheet: str) -> Iterator[Line]:
        values: Iterator[tuple[Any, ...]] | None = None
        visited = 0
        for index, cells in enumerate(_cell_rows(self._formulas, sheet)):
            visited += len(cells)
            if index == limits.SHEET_ROWS or visited > limits.SHEET_CELLS:
                raise ItemError("too_large", f"The sheet {sheet} has too many rows or cells. Save it as CSV.")
            formulas = [column for column, cell in enumerate(cells) if cell.data_type == "f"]
            if formulas and values is None:
                values = islice(_cell_rows(self._values, sheet), index, None)
            line = _line(cells if values is None else next(values), formulas)
            if index < SAMPLE_LINES and isinstance(line, SheetCells):
                line.is_bold = all(_is_bold(cell) for cell, text in zip(cells, line, strict=False) if text)
            yield line


def _cell_rows(workbook: openpyxl.Workbook, title: str) -> Iterator[tuple[Any, ...]]:
    sheet: Any = workbook[title]
    sheet.reset_dimensions()  # many programs state them wrongly
    yield from sheet.iter_rows()


def _line(cells: tuple[Any, ...], formulas: list[int]) -> Line:
    for column in formulas:
        if cells[column].value is None and cells[column].data_type == "n":
            return ItemError(
                "unreadable",
                f"The formula in {cells[column].coordinate} has no stored value. "
                "Open the workbook in a spreadsheet program and save it.",
            )
    line = SheetCells("" if cell.value is None else _cell_text(cell) for cell in cells)
    while line and not line[-1]:
        line.pop()
    return line if sum(map(len, line)) <= limits.ROW_CHARACTERS else limits.row_too_large()


def _is_bold(cell: Any) -> bool:
    try:
        return bool(cell.font.b)
    except IndexError:  # some programs write no styles
        return False


def _cell_text(cell: Any) -> str:
    match value := cell.value:
        case str():
            return clean_text(unescape(value)).replace("\r\n", "\n").replace("\r", "\n").strip()
        case bool():
            return str(value).upper()
        case int() | float():
            return _number_text(value, cell.number_format)
        case datetime() if value.time() == time() and "h" not in cell.number_format.lower():
            return value.date().isoformat()
        case timedelta():
            minutes, seconds = divmod(round(abs(value).total_seconds()), 60)
            return f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def _number_text(value: float, number_format: str) -> str:
    """With the zeros that its format adds, as in `00420` and `12.50`, but never rounded."""
    digits, places, is_percent = _format_parts(number_format)
    number = Decimal(value if isinstance(value, int) else f"{value:.15g}")  # Excel's own precision
    magnitude = number.copy_abs().scaleb(2) if is_percent else number.copy_abs()
    whole, _, fraction = f"{magnitude:f}".partition(".")
    fraction = fraction.ljust(places, "0")
    sign = "-" if number < 0 else ""
    return f"{sign}{whole.zfill(digits)}{'.' if fraction else ''}{fraction}{'%' if is_percent else ''}"


@lru_cache(maxsize=256)
def _format_parts(number_format: str) -> tuple[int, int, bool]:
    pattern = _FORMAT_LITERALS.sub("", number_format[:255]).partition(";")[0]
    places = None if "E" in pattern else _FORMAT_DIGITS.search(pattern)
    return (len(places[1]), len(places[2] or ""), "%" in pattern) if places else (0, 0, False)


def _sheets_with_rows(workbook: _Workbook) -> list[str]:
    """The visible sheets that hold the table. There may be several if their headers are the same."""
    headers: dict[str, Cells] = {}
    notes = []
    for sheet in workbook.sheets:
        if sample := sample_lines(workbook.lines(sheet)):
            headers[sheet] = find_header(sample).names
            if count_filled(headers[sheet]) == 1 and len(sample) <= MAX_NOTES_LINES:
                notes.append(sheet)
    if not headers:
        raise ItemError("unreadable", "The workbook has no visible sheet with anything in it.")
    if notes and len(notes) < len(headers):
        structlog.get_logger().warning("sheets_taken_for_notes", sheets=notes)
        headers = {sheet: header for sheet, header in headers.items() if sheet not in notes}
    if len({frozenset(filter(None, header)) for header in headers.values()}) > 1:
        raise ItemError(
            "unreadable",
            f"The workbook has several sheets with different columns ({', '.join(headers)}). "
            "Hide or delete all but the one to work on.",
        )
    return list(headers)


def _check_package(file: BinaryIO) -> None:
    size = file.seek(0, 2)
    with ZipFile(file) as package:
        parts = package.infolist()
    is_workbook = any(part.filename.endswith("workbook.xml") for part in parts)
    if not is_workbook or any(part.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for part in parts):
        raise ItemError("unsupported", "This is not an xlsx workbook. Save the table as xlsx or CSV.")
    unpacked = sum(part.file_size for part in parts)
    in_memory = sum(part.file_size for part in parts if not re.search("/(worksheets|media)/", part.filename))
    if unpacked > limits.max_unpacked(size) or in_memory > limits.WORKBOOK_TEXT_BYTES:
        raise ItemError("too_large", f"The workbook unpacks to {unpacked // limits.MB:,} MB. Save it as CSV.")
