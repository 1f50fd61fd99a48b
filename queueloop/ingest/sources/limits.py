"""The limits on what is read. docs/sources.md states them."""

from queueloop.errors import ItemError

MB = 1024 * 1024

FILE_BYTES = 200 * MB  # a document, or a member of an archive

ARCHIVE_DEPTH = 4
ARCHIVE_MEMBERS = 100_000
ARCHIVE_BYTES = 8192 * MB
ARCHIVE_RATIO = 200  # unpacked bytes to packed ones
ARCHIVE_RATIO_FROM_BYTES = 256 * MB  # below this, any ratio is harmless

ROW_CHARACTERS = 32 * MB
COLUMNS = 16_384
JSON_DEPTH = 100
SHEET_ROWS = 1_048_576
SHEET_CELLS = 200_000_000
WORKBOOK_TEXT_BYTES = 512 * MB  # unpacked; unlike the sheets, it is held in memory
PARQUET_ROWS = 250_000_000  # an origin has 2**28 positions
PARQUET_RATIO_FROM_BYTES = 1024 * MB  # its dictionaries pack repeated values far better than ZIP does


def max_unpacked(packed_bytes: int) -> int:
    return min(max(packed_bytes * ARCHIVE_RATIO, ARCHIVE_RATIO_FROM_BYTES), ARCHIVE_BYTES)


def max_unpacked_parquet(packed_bytes: int) -> int:
    return max(packed_bytes * ARCHIVE_RATIO, PARQUET_RATIO_FROM_BYTES)


def parquet_too_large() -> ItemError:
    message = f"The Parquet file unpacks to more than {ARCHIVE_RATIO} times its size."
    return ItemError("too_large", f"{message} If you trust it, split it or save it as JSONL.")


def row_too_large() -> ItemError:
    return ItemError("too_large", f"A row is longer than {ROW_CHARACTERS:,} characters. Shorten it.")
