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


def max_unpacked(packed_bytes: int) -> int:
    return min(max(packed_bytes * ARCHIVE_RATIO, ARCHIVE_RATIO_FROM_BYTES), ARCHIVE_BYTES)


def row_too_large() -> ItemError:
    return ItemError("too_large", f"A row is longer than {ROW_CHARACTERS:,} characters. Shorten it.")
