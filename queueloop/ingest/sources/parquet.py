"""The rows of a Parquet file. It imports pyarrow, which is slow to load, so import it only when needed."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import unquote

import pyarrow as pa

from queueloop.core.paths import displayable
from queueloop.errors import ItemError
from queueloop.export.parquet_types import encoded_type
from queueloop.ingest.sources import limits
from queueloop.ingest.sources.arrow_cells import cells_of, unpacked_bytes
from queueloop.ingest.sources.grid import RowOrError, unique_column_names
from queueloop.ingest.sources.parquet_batches import open_parquet, record_batches
from queueloop.ingest.sources.parquet_sizes import encrypted_error
from queueloop.ingest.sources.text import clean_text

_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")  # of pandas
_PARTITION = re.compile(r"([^=]+)=(.*)", re.S)
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


class ParquetTable:
    def __init__(self, file: BinaryIO, origin: Path) -> None:
        self._file = file
        with _as_item_errors():
            self._parquet = open_parquet(file)
            schema = self._parquet.schema_arrow
        self._fields = {at: each for at, each in enumerate(schema) if not _UNNAMED_INDEX.fullmatch(each.name)}
        _check_columns(list(self._fields.values()))
        self._names = unique_column_names(
            clean_text(each.name) or f"column_{at + 1}" for at, each in self._fields.items()
        )
        self._partitions = {
            name: value for name, value in _partition_values(origin).items() if name not in self._names
        }
        self._index = _named_range(schema, self._parquet.metadata.num_rows)
        types = [each.type for each in self._fields.values()]
        self.column_types = dict(zip(self._names, map(encoded_type, types), strict=True))

    def rows(self) -> Iterator[RowOrError]:
        with _as_item_errors():
            rows = (row for batch in record_batches(self._file, self._parquet) for row in self._rows(batch))
            for number, row in enumerate(rows):
                index = {name: numbers[number] for name, numbers in self._index.items()}
                yield row if isinstance(row, ItemError) else index | row | self._partitions

    def _rows(self, batch: pa.RecordBatch) -> Iterator[RowOrError]:
        arrays = [batch.column(at) for at in self._fields]
        if sum(map(unpacked_bytes, arrays)) <= limits.ROW_CHARACTERS:
            columns = map(cells_of, arrays, self._fields.values())
            rows = zip(*columns, strict=True) if arrays else [()] * len(batch)
            yield from (self._row(cells) for cells in rows)
        elif len(batch) == 1:
            yield limits.row_too_large()
        else:
            yield from self._rows(batch.slice(0, len(batch) // 2))
            yield from self._rows(batch.slice(len(batch) // 2))

    def _row(self, cells: Sequence[Any]) -> RowOrError:
        for name, cell in zip(self._names, cells, strict=True):
            if isinstance(cell, ItemError):
                return ItemError(cell.kind, f"The column {name!r} holds {cell.message}.")
        return dict(zip(self._names, cells, strict=True))


def _check_columns(fields: list[pa.Field]) -> None:
    if len(fields) > limits.COLUMNS:
        raise ItemError("too_large", f"The table has more than {limits.COLUMNS:,} columns.")
    for _ in range(limits.JSON_DEPTH):
        fields = [each.type.field(at) for each in fields for at in range(each.type.num_fields)]
    if fields:
        raise ItemError("too_large", f"A column is nested more than {limits.JSON_DEPTH} levels deep.")


def _partition_values(origin: Path) -> dict[str, str | None]:
    """Spark, pandas and Hive leave a partition's columns out of its files, and name the folders KEY=VALUE."""
    folders = (_PARTITION.fullmatch(displayable(folder.name)) for folder in origin.parents)
    return {
        clean_text(unquote(found[1])): None if found[2] == _NULL_PARTITION else clean_text(unquote(found[2]))
        for found in reversed(list(takewhile(bool, folders)))
        if found
    }


def _named_range(schema: pa.Schema, row_count: int) -> dict[str, range]:
    """pandas stores an index of evenly spaced integers as its bounds alone, even if it has a name."""
    try:
        (index,) = schema.pandas_metadata["index_columns"]
        numbers, name = range(index["start"], index["stop"], index["step"]), index["name"]
        # Each file of a partitioned frame has the bounds of the whole frame.
        return {clean_text(str(name)): numbers} if name is not None and len(numbers) == row_count else {}
    except (TypeError, ValueError, LookupError, OverflowError):
        return {}


@contextmanager
def _as_item_errors() -> Iterator[None]:
    try:
        yield
    except MemoryError as error:
        raise limits.parquet_too_large() from error
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise _item_error(error) from error


def _item_error(error: Exception) -> ItemError:
    text = str(error).lower()
    if re.search("encrypt|decrypt", text):
        return encrypted_error()
    if re.search("depth|deep|size limit", text):
        return ItemError("too_large", "The Parquet file's schema is too large, or nested too deep.")
    if isinstance(error, pa.ArrowNotImplementedError) or re.search("not yet implemented|not supported", text):
        return ItemError("unsupported", f"The Parquet file uses what pyarrow cannot read: {error!s:.200}")
    return ItemError("unreadable", "The Parquet file is damaged or incomplete. Get a new copy of it.")
