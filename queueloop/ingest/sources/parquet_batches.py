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

_BATCH_ROWS = 1024
_BATCH_BYTES = 2 * limits.MB  # with rows of the average size
_WORST_BATCH_BYTES = 256 * limits.MB  # if each value were as long as its whole dictionary
_BUFFER_BYTES = 64 * 1024  # for each column; without a buffer, a whole row group is read at once
_VALUE_BYTES = 8
_ROW_BYTES = 100  # what an item costs to store, however empty its row is
_MEASURED_FIRST_BYTES = 8 * limits.MB  # a smaller file is measured in full before it yields a row


@dataclass(frozen=True)
class _Chunk:
    """One column of a row group."""

    path: str
    packed: int
    unpacked: int  # at least; a dictionary's values are counted once
    worst: int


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
    size, metadata = file.seek(0, io.SEEK_END), parquet.metadata
    allowed = limits.max_unpacked_parquet(size)
    if metadata.num_rows > limits.PARQUET_ROWS:
        raise ItemError("too_large", f"The file has more than {limits.PARQUET_ROWS:,} rows. Split it.")
    least = worst = metadata.num_rows * _ROW_BYTES
    for group in range(metadata.num_row_groups):
        for chunk in _chunks(file, metadata, group):
            least, worst = least + chunk.unpacked, worst + chunk.worst
            # A page is unpacked whole, and a chunk may be a single page.
            if chunk.unpacked > max(limits.ARCHIVE_RATIO * chunk.packed, limits.PARQUET_CHUNK_BYTES):
                raise limits.parquet_too_large()
    if least > allowed:
        raise limits.parquet_too_large()
    if worst > allowed and size <= _MEASURED_FIRST_BYTES:
        with suppress(pa.ArrowException, OSError):  # damage is reported after the rows that precede it
            deque(_batches(file, parquet, allowed), maxlen=0)
    yield from _batches(file, parquet, allowed)


def _batches(file: BinaryIO, parquet: pq.ParquetFile, allowed: int) -> Iterator[pa.RecordBatch]:
    for group in range(parquet.metadata.num_row_groups):
        rows, chunks = parquet.metadata.row_group(group).num_rows, _chunks(file, parquet.metadata, group)
        count = min(
            _BATCH_ROWS,
            rows * _BATCH_BYTES // (sum(chunk.unpacked for chunk in chunks) or 1),
            rows * _WORST_BATCH_BYTES // (sum(chunk.worst for chunk in chunks) or 1),
        )
        # Where even one row could be too much, its texts stay in their dictionary until they are measured.
        risky = [chunk.path for chunk in chunks if chunk.worst > rows * _WORST_BATCH_BYTES]
        reader = open_parquet(file, risky) if rows and risky else parquet
        for batch in reader.iter_batches(max(count, 1), row_groups=[group], use_threads=False):
            allowed -= sum(map(unpacked_bytes, batch.columns))
            if allowed < 0:
                raise limits.parquet_too_large()
            rows -= len(batch)
            yield batch
        if rows:
            raise OSError("A row group has other rows than the footer states.")


def _chunks(file: BinaryIO, metadata: pq.FileMetaData, group: int) -> list[_Chunk]:
    chunks, row_group = [], metadata.row_group(group)
    for at in range(metadata.num_columns):
        column, width = row_group.column(at), max(_VALUE_BYTES, metadata.schema.column(at).length or 0)
        unpacked = worst = max(column.total_uncompressed_size, column.num_values * width)
        if column.physical_type == "BYTE_ARRAY":
            # A value may repeat a dictionary's entry, or the start of the value before it, at no cost.
            start = column.dictionary_page_offset or column.data_page_offset
            repeats = any("DICTIONARY" in name or name == "DELTA_BYTE_ARRAY" for name in column.encodings)
            worst += column.num_values * _page_bytes(file, start) if repeats else 0
        chunks.append(_Chunk(column.path_in_schema, column.total_compressed_size, unpacked, worst))
    return chunks


def _page_bytes(file: BinaryIO, offset: int) -> int:
    """A page's unpacked size, which pyarrow does not tell: its header's second field, a zigzag varint."""
    file.seek(max(offset, 0))
    number = 0
    for place, byte in enumerate(file.read(8)[3:]):
        number |= (byte & 0x7F) << (7 * place)
        if byte < 0x80:
            break
    return number >> 1
