"""How much each column of a Parquet file unpacks to, from its footer and the headers of its pages.

pyarrow tells nothing of pages, and aborts the process when it is asked about a column that is damaged or
encrypted. So this reads their Thrift compact encoding itself. The field numbers are those of parquet.thrift.
"""

import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, BinaryIO

from queueloop.errors import ItemError
from queueloop.ingest.sources import limits

_TRUE, _FALSE, _BYTE, _DOUBLE, _BINARY, _LIST, _STRUCT = 1, 2, 3, 7, 8, 9, 12
_INTEGERS = (4, 5, 6)

_ROW_GROUPS = 4  # of FileMetaData
_COLUMNS, _ROW_COUNT = 1, 3  # of RowGroup
_METADATA, _CRYPTO = 3, 8  # of ColumnChunk
_ENCODINGS, _VALUE_COUNT, _PACKED_SIZE, _DATA_OFFSET, _DICTIONARY_OFFSET = 2, 5, 7, 9, 11  # of ColumnMetaData
_PAGE_TYPE, _PAGE_UNPACKED, _PAGE_PACKED = 1, 2, 3  # of PageHeader
_DICTIONARY_PAGE, _DELTA_BYTE_ARRAY = 2, 7

_MALFORMED = (ValueError, LookupError, TypeError, OverflowError, RecursionError)


@dataclass(frozen=True)
class ColumnSize:
    values: int
    unpacked: int  # a dictionary's entries count once
    repeatable: int  # the most that one value can take from a dictionary, or from the value before it


def row_group_sizes(file: BinaryIO) -> Iterator[tuple[int, list[ColumnSize]]]:
    """Each row group's count of rows, and its columns. Raises OSError for a footer that is damaged."""
    file.seek(-8, io.SEEK_END)
    length = int.from_bytes(file.read(4), "little")
    file.seek(-8 - length, io.SEEK_END)
    footer = io.BytesIO(file.read(length))
    try:
        for number, kind in _fields(footer):
            if number == _ROW_GROUPS:
                for group in _members(footer):
                    yield int(group[_ROW_COUNT]), [_column_size(file, each) for each in group[_COLUMNS]]
                return
            _value(footer, kind)
    except _MALFORMED as error:
        raise OSError("The footer is damaged.") from error


def encrypted_error() -> ItemError:
    return ItemError("needs_password", "The Parquet file is encrypted. Save a copy without encryption.")


def _column_size(file: BinaryIO, chunk: dict[int, Any]) -> ColumnSize:
    if _CRYPTO in chunk:
        raise encrypted_error()
    column, unpacked, repeatable = chunk[_METADATA], 0, 0
    for kind, size in _pages(file, column):
        unpacked += size
        if kind == _DICTIONARY_PAGE or _DELTA_BYTE_ARRAY in column[_ENCODINGS]:
            repeatable = max(repeatable, size)
    return ColumnSize(max(column[_VALUE_COUNT], 0), unpacked, repeatable)


def _pages(file: BinaryIO, column: dict[int, Any]) -> Iterator[tuple[int, int]]:
    """Each one's type and unpacked size. It stops at damage, which pyarrow reports when it gets there."""
    with suppress(OSError, *_MALFORMED):
        offset = min(filter(None, (column.get(_DICTIONARY_OFFSET), column[_DATA_OFFSET])))
        end = offset + column[_PACKED_SIZE]
        while offset < end:
            file.seek(offset)
            header = _value(file, _STRUCT)
            size, packed = max(header[_PAGE_UNPACKED], 0), max(header[_PAGE_PACKED], 0)
            if size > limits.max_unpacked(packed):  # a page is unpacked whole
                raise limits.parquet_too_large()
            offset = file.tell() + packed
            yield header[_PAGE_TYPE], size


def _fields(data: BinaryIO) -> Iterator[tuple[int, int]]:
    """The number and type of a struct's next field. The caller reads its value."""
    number = 0
    while head := data.read(1)[0]:
        number = number + (head >> 4) if head >> 4 else _value(data, _INTEGERS[0])
        yield number, head & 15


def _members(data: BinaryIO) -> Iterator[Any]:
    count, kind = divmod(data.read(1)[0], 16)
    for _ in range(_varint(data) if count == 15 else count):
        yield _value(data, _BYTE if kind in (_TRUE, _FALSE) else kind)


def _value(data: BinaryIO, kind: int) -> Any:
    """None for all but integers, lists and structs."""
    if kind in _INTEGERS:
        zigzag = _varint(data)
        return (zigzag >> 1) ^ -(zigzag & 1)
    if kind == _STRUCT:
        return {number: _value(data, inner) for number, inner in _fields(data)}
    if kind == _LIST:
        return list(_members(data))
    length = _varint(data) if kind == _BINARY else {_TRUE: 0, _FALSE: 0, _BYTE: 1, _DOUBLE: 8}[kind]
    if length:
        data.seek(length - 1, io.SEEK_CUR)
        data.read(1)[0]  # raises past the end, so that a false count cannot keep a list going
    return None


def _varint(data: BinaryIO) -> int:
    number = 0
    for shift in range(0, 70, 7):
        byte = data.read(1)[0]
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            return number
    raise ValueError("The number has no end.")
