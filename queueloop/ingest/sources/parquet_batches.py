"""Reading a Parquet file in batches of bounded size, and refusing one that unpacks to too much."""

import io
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from queueloop.errors import ItemError
from queueloop.ingest.sources import limits
from queueloop.ingest.sources.arrow_cells import unpacked_bytes
from queueloop.ingest.sources.parquet_sizes import ColumnSize, row_group_sizes

_BATCH_ROWS = 1024
_BATCH_BYTES = 2 * limits.MB  # with rows of the average size
_WORST_BATCH_BYTES = 128 * limits.MB  # if each value were as long as its whole dictionary
_BUFFER_BYTES = 64 * 1024  # for each column; without a buffer, a whole row group is read at once
_VALUE_BYTES = 8
_ROW_BYTES = 100  # what an item costs to store, however empty its row is
_MEASURED_FIRST_BYTES = 8 * limits.MB  # a smaller file is measured in full before it yields a row


@dataclass(frozen=True)
class _RowGroup:
    rows: int
    least_bytes: int
    worst_bytes: int
    risky: list[str]  # columns of which even one row could be too much

    @property
    def batch_rows(self) -> int:
        average = self.rows * _BATCH_BYTES // max(self.least_bytes, 1)
        worst = self.rows * _WORST_BATCH_BYTES // max(self.worst_bytes, 1)
        return max(1, min(_BATCH_ROWS, average, worst))


def open_parquet(file: BinaryIO, as_dictionaries: Sequence[str] = ()) -> pq.ParquetFile:
    return pq.ParquetFile(
        file,
        read_dictionary=list(as_dictionaries),
        buffer_size=_BUFFER_BYTES,
        pre_buffer=False,
        page_checksum_verification=True,
        coerce_int96_timestamp_unit="us",  # in nanoseconds, Spark's year 9999 would wrap around
    )


def record_batches(file: BinaryIO, parquet: pq.ParquetFile) -> Iterator[pa.RecordBatch]:
    size = file.seek(0, io.SEEK_END)
    allowed = limits.max_unpacked_parquet(size)
    groups = [_row_group(parquet.schema, rows, sizes) for rows, sizes in row_group_sizes(file)]
    rows = sum(group.rows for group in groups)
    if rows != parquet.metadata.num_rows or any(group.rows < 0 for group in groups):
        raise OSError("The row groups have other rows than the footer states.")
    if rows * _ROW_BYTES + sum(group.least_bytes for group in groups) > allowed:
        raise limits.parquet_too_large()
    if rows > limits.PARQUET_ROWS:
        raise ItemError("too_large", f"The file has more than {limits.PARQUET_ROWS:,} rows. Split it.")
    if size <= _MEASURED_FIRST_BYTES and sum(group.worst_bytes for group in groups) > allowed:
        with suppress(pa.ArrowException, OSError):  # damage is reported after the rows that precede it
            deque(_batches(file, parquet, groups, allowed), maxlen=0)
    yield from _batches(file, parquet, groups, allowed)


def _row_group(schema: pq.ParquetSchema, rows: int, sizes: list[ColumnSize]) -> _RowGroup:
    if len(sizes) != len(schema):
        raise OSError("A row group has other columns than the schema.")
    least, repeats, risky = 0, 0, []
    for at, size in enumerate(sizes):
        column = schema.column(at)
        least += max(size.unpacked, size.values * max(_VALUE_BYTES, column.length or 0))
        if column.physical_type == "BYTE_ARRAY":
            repeats += size.values * size.repeatable
            if size.values * size.repeatable > rows * _WORST_BATCH_BYTES:
                risky.append(column.path)
    return _RowGroup(rows, least, least + repeats, risky)


def _batches(
    file: BinaryIO, parquet: pq.ParquetFile, groups: list[_RowGroup], allowed: int
) -> Iterator[pa.RecordBatch]:
    for number, group in enumerate(groups):
        # The texts of a risky column stay in their dictionary until they have been measured.
        reader, rows = open_parquet(file, group.risky) if group.risky else parquet, 0
        for batch in reader.iter_batches(group.batch_rows, row_groups=[number], use_threads=False):
            allowed -= sum(map(unpacked_bytes, batch.columns))
            if allowed < 0:
                raise limits.parquet_too_large()
            rows += len(batch)
            yield batch
        if rows != group.rows:
            raise OSError("A row group has other rows than the footer states.")
