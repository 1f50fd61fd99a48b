"""A table as an entry for each row."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

import structlog

from queueloop.documents.formats import is_parquet
from queueloop.errors import ItemError
from queueloop.export.result_files import PARQUET_SUFFIXES
from queueloop.ingest.entries import Entry
from queueloop.ingest.sources import limits
from queueloop.ingest.sources.archives import ZIP_MAGIC
from queueloop.ingest.sources.delimited import delimited_lines
from queueloop.ingest.sources.grid import RowOrError, grid_rows
from queueloop.ingest.sources.json_rows import json_rows
from queueloop.ingest.sources.separators import find_separator
from queueloop.ingest.sources.text import TextFile

JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".ods")
TABLE_SUFFIXES = (
    ".csv",
    ".tsv",
    ".xls",
    ".json",
    *JSON_LINES_SUFFIXES,
    *WORKBOOK_SUFFIXES,
    *PARQUET_SUFFIXES,
)

OLD_OFFICE_MAGIC = b"\xd0\xcf\x11\xe0"  # also the envelope of an encrypted xlsx file
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
OTHER_FORMAT = re.compile(rb"%PDF-|\x1f\x8b|(?:\xef\xbb\xbf)?\s*<(?:!doctype|html|table|\?xml)", re.I)


def is_table(name: str) -> bool:
    return name.lower().endswith(TABLE_SUFFIXES)


def holds_parquet(file: BinaryIO) -> bool:
    """Hive and others give their files no suffix."""
    file.seek(0)
    head = file.read(8)
    file.seek(0)
    return is_parquet(head)


def table_entries(file: BinaryIO, source: str, origin: Path, encoding: str | None = None) -> Iterator[Entry]:
    number = 0
    try:
        rows, types = _rows_and_types(file, source, origin, encoding)
        for number, row in enumerate(rows, 1):
            if isinstance(row, ItemError):
                yield Entry(f"{source}:{number}", origin, number, error=row)
            else:
                yield Entry(f"{source}:{number}", origin, number, row=row, column_types=types)
    except ItemError as error:
        where = f"The table breaks off after row {number}. " if number else ""
        yield Entry(source, origin, error=ItemError(error.kind, where + error.message))
    else:
        if not number:
            structlog.get_logger().warning("table_has_no_rows", source=source)


def _rows_and_types(
    file: BinaryIO, source: str, origin: Path, encoding: str | None
) -> tuple[Iterator[RowOrError], Mapping[str, str] | None]:
    if not holds_parquet(file):
        return _rows(file, source, encoding), None
    from queueloop.ingest.sources.parquet import ParquetTable

    table = ParquetTable(file, origin)
    return table.rows(), table.column_types


def _rows(file: BinaryIO, source: str, encoding: str | None) -> Iterator[RowOrError]:
    """Goes by content before extension: many an exported `.xls` is text, and some `.csv` is a workbook."""
    name, head = source.lower(), file.read(256)
    if not head:
        raise ItemError("unreadable", "The file is empty. Get a new copy.")
    if head.startswith(OLD_OFFICE_MAGIC):
        raise old_office_error(file)
    if head.startswith(ZIP_MAGIC):
        from queueloop.ingest.sources.workbooks import workbook_rows

        yield from workbook_rows(file)
    elif OTHER_FORMAT.match(head):
        raise ItemError("unsupported", "This is HTML, XML, PDF or gzip. Save the table as CSV or xlsx.")
    elif name.endswith(WORKBOOK_SUFFIXES):
        raise ItemError("unreadable", "The file is not a workbook. If it is text, name it .csv.")
    elif name.endswith(PARQUET_SUFFIXES):
        raise ItemError("unreadable", "The file is not Parquet. If it is text, name it .csv or .jsonl.")
    elif name.endswith((".json", *JSON_LINES_SUFFIXES)):
        text_file = TextFile(file, source, encoding)
        yield from map(text_file.check_row, json_rows(text_file, is_jsonl=name.endswith(JSON_LINES_SUFFIXES)))
    else:
        text_file = TextFile(file, source, encoding)
        separator = find_separator(text_file)
        with text_file.open() as text:
            rows = grid_rows(delimited_lines(text, separator), cells_can_shift=True)
            yield from map(text_file.check_row, rows)


def old_office_error(file: BinaryIO) -> ItemError:
    file.seek(0)
    if _ENCRYPTED_STREAM in file.read(limits.FILE_BYTES):
        return ItemError("needs_password", "The workbook has a password. Save a copy without one.")
    return ItemError("unsupported", "This is the old .xls format. Save the table as xlsx or CSV.")
