"""An Excel worksheet that is written row by row, with typed date, number and text cells."""

import datetime
import math
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from openpyxl import Workbook
from openpyxl.cell import Cell, WriteOnlyCell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from queueloop.builtin.books.sums import decimal_places
from queueloop.export.cells import number_or_text_cell, text_cell

FIRST_EXCEL_DATE = datetime.date(1900, 3, 1)
MARGIN = "_0_0"  # in a number format: a space as wide as two digits
LINE_POINTS = 15
MAX_ROW_POINTS = 409
PAGE_WIDTH = 240  # characters that are still legible across one printed page


@dataclass(frozen=True)
class SheetColumn:
    title: str
    width: int
    kind: Literal["text", "prose", "money", "number"] = "text"


class Worksheet:
    def __init__(
        self, book: Workbook, title: str, columns: Sequence[SheetColumn], *, freeze: str = "A2"
    ) -> None:
        self._sheet, self._columns, self._rows = book.create_sheet(title), columns, 0
        self._wraps = any(column.kind == "prose" for column in columns)
        self._sheet.freeze_panes = freeze
        self._sheet.page_setup.orientation = "landscape"
        self._sheet.page_setup.fitToHeight = 0
        self._sheet.page_setup.fitToWidth = math.ceil(sum(column.width for column in columns) / PAGE_WIDTH)
        self._sheet.sheet_properties.pageSetUpPr.fitToPage = True
        self._sheet.print_title_rows = "1:1"
        for number, column in enumerate(columns, 1):
            self._sheet.column_dimensions[get_column_letter(number)].width = column.width
        self.add_heading(column.title for column in columns)

    def add_heading(self, titles: Iterable[str]) -> None:
        cells = [text_cell(self._sheet, title) for title in titles]
        for cell, column in zip(cells, self._columns, strict=False):
            cell.font = Font(name="Calibri", size=11, bold=True, color="FFFFFF")
            cell.fill = PatternFill("solid", fgColor="2F4858")
            if column.kind in ("money", "number"):
                cell.alignment = Alignment(horizontal="right", indent=2)  # clear of the filter's button
        self._append(cells)

    def add(self, *values: object, bold: bool = False) -> None:
        cells = [self._cell(value, column) for value, column in zip(values, self._columns, strict=False)]
        for cell in filter(None, cells):
            if bold:
                cell.font = Font(name="Calibri", size=11, bold=True)
            if self._wraps:
                cell.alignment = Alignment(vertical="top", wrap_text=True)
        if self._wraps:  # not every spreadsheet program fits a row's height to its text
            lines = max(map(_line_count, values, self._columns))
            self._sheet.row_dimensions[self._rows + 1].height = min(LINE_POINTS * lines + 4, MAX_ROW_POINTS)
        self._append(cells)

    def filter_rows_so_far(self) -> None:
        self._sheet.auto_filter.ref = f"A1:{get_column_letter(len(self._columns))}{self._rows}"

    def _append(self, cells: Sequence[Cell | None]) -> None:
        self._sheet.append(cells)
        self._rows += 1

    def _cell(self, value: object, column: SheetColumn) -> Cell | None:
        if value is None or value == "":
            return None
        if isinstance(value, datetime.date) and value >= FIRST_EXCEL_DATE:
            cell = WriteOnlyCell(self._sheet, datetime.datetime.combine(value, datetime.time()))
            cell.number_format = "yyyy-mm-dd" + MARGIN
        elif isinstance(value, Decimal | int):
            cell = number_or_text_cell(self._sheet, f"{Decimal(value):f}")
            if column.kind == "money":
                cell.number_format = "#,##0." + "0" * decimal_places(Decimal(value))
            cell.number_format += MARGIN
        else:
            cell = text_cell(self._sheet, value)
        return cell


def _line_count(value: object, column: SheetColumn) -> int:
    return sum(len(textwrap.wrap(line, column.width - 2)) or 1 for line in str(value).split("\n"))
