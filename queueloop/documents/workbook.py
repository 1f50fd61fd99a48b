"""A workbook that lists dated amounts, as a bank's does, read as lines of tab-separated cells.

Other workbooks are refused, because what they mean rests on formulas and formats that text does not have.
"""

import datetime
import io
import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from itertools import islice

from queueloop.core.document import Document
from queueloop.documents.limits import MAX_BYTES, MAX_CHARACTERS
from queueloop.documents.plain import text_pages

_HEAD_ROWS, _MAX_COLUMNS = 80, 100
_DATE = re.compile(r"(?:^|\t)(?:\d{1,4}[-./ ]\w{1,9}\.?[-./ ]\d{2,4}|\w{3,9} \d\d?, \d{4}|20\d{6})\b")
_NUMBER = re.compile(r"\t[^\d\t]{0,5}\d[\d.,' ]*+[^\d\t]{0,4}(?:\t|$)")


def read_dated_list(content: bytes) -> Document | None:
    if len(content) > MAX_BYTES or b"xl/workbook" not in content:
        return None
    try:
        rows = _rows(content)
        head = list(islice(rows, _HEAD_ROWS))
        if not any(_DATE.search(row) and _NUMBER.search("\t" + _DATE.sub("", row)) for row in head):
            return None
        pages, cut_off = text_pages("\n".join([*head, *rows]))
    except Exception:  # openpyxl raises a dozen kinds for a damaged file
        return None
    return Document("workbook", pages, (), cut_off)


def _rows(content: bytes) -> Iterator[str]:
    """Those of all visible sheets, until there is more text than is read."""
    import openpyxl

    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions that it drops
    length = 0
    with closing(openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as workbook:
        for sheet in (sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"):
            sheet.reset_dimensions()  # banks' programs state them wrongly
            for values in sheet.iter_rows(values_only=True):
                row = "\t".join(map(_text, values[:_MAX_COLUMNS]))
                yield row
                length += len(row) + 1
                if length > 2 * MAX_CHARACTERS:
                    return


def _text(value: object) -> str:
    if isinstance(value, datetime.datetime) and value.time() == datetime.time.min:
        value = value.date()
    return "" if value is None else " ".join(str(value).split())
