"""Values as spreadsheet cells in which text never becomes a formula."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from queueloop.core.formatting import as_text

if TYPE_CHECKING:
    from openpyxl.cell import Cell
    from openpyxl.worksheet._write_only import WriteOnlyWorksheet

MAX_CELL_LENGTH = 32_767  # Excel's limit, in UTF-16 units
MAX_EXACT_DIGITS = 15
CUT_MARK = " [cut: too long for a cell]"

_FORMULA_START = re.compile(r"[\t\r]|[\s\x00-\x1f\ufeff]*[=+\-@＝＋－＠]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9.,]*[0-9](?:[eE][+-]?[0-9]+)?%?")
# Where Excel expects semicolons or tabs, it ignores our quotes and starts a new cell after each of these.
_BREAK = re.compile(r"[;\t\r\n]")
_FORMULA_AFTER_BREAK = re.compile(
    rf"{_BREAK.pattern}(?:(?!{_BREAK.pattern})[\s\x00-\x1f\ufeff\"])*+"
    r"(?=[=+\-@＝＋－＠])"
)
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.([0-9]+))?")
_ILLEGAL_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_EXCEL_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")


def csv_cell(value: object) -> str:
    """Text that a spreadsheet would compute gets an apostrophe in front, also in the middle of a cell."""
    text = _FORMULA_AFTER_BREAK.sub(lambda found: found[0] + "'", as_text(value))
    if _FORMULA_START.match(text) and not _NEGATIVE_NUMBER.fullmatch(text):
        return "'" + text
    return text


def csv_row(values: Iterable[object]) -> list[str]:
    cells = [csv_cell(value) for value in values]
    # Where Excel does not split at commas, a leading negative number and the cells after it become one cell.
    # If a later cell holds a break, that cell may end there as a valid formula.
    if cells and cells[0].startswith("-") and any(map(_BREAK.search, cells)):
        cells[0] = "'" + cells[0]
    return cells


def text_cell(sheet: "WriteOnlyWorksheet", value: object) -> "Cell":
    """A cell that is text whatever it looks like."""
    from openpyxl.cell import WriteOnlyCell

    text = _ILLEGAL_IN_XML.sub("\ufffd", as_text(value))
    cell = WriteOnlyCell(sheet, _truncate_to_cell(_EXCEL_ESCAPE.sub("_x005F_", text)))
    cell.data_type = "s"
    if _FORMULA_START.match(text):
        cell.quotePrefix = True  # keeps it text after the user has edited it
    return cell


def number_or_text_cell(sheet: "WriteOnlyWorksheet", value: object) -> "Cell":
    """A number only if Excel can show the same digits: `12.50` can be summed, and `007` stays text."""
    from openpyxl.cell import WriteOnlyCell

    text = as_text(value)
    number = _PLAIN_NUMBER.fullmatch(text)
    if not number or sum(map(str.isdigit, text)) > MAX_EXACT_DIGITS:
        return text_cell(sheet, text)
    cell = WriteOnlyCell(sheet, float(text))
    cell.number_format = "0." + "0" * len(number[1]) if number[1] else "0"
    return cell


def _truncate_to_cell(text: str) -> str:
    units = text.encode("utf-16-le")
    if len(units) <= 2 * MAX_CELL_LENGTH:
        return text
    return units[: 2 * (MAX_CELL_LENGTH - len(CUT_MARK))].decode("utf-16-le", "ignore") + CUT_MARK
