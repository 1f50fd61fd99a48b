"""File names: natural sorting, numbering repeats, and recognising junk files such as Thumbs.db."""

import re
from collections import Counter

PARTIAL_SUFFIXES = (".part", ".partial", ".filepart", ".crdownload", ".opdownload", ".download", ".tmp")

_JUNK_FILES = frozenset({"thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r"})
_JUNK_FOLDERS = frozenset(
    {"__macosx", "$recycle.bin", "system volume information", "@eadir", "lost+found", "_spark_metadata"}
)
# What Spark, Dask and Databricks keep beside a table's part files.
_TABLE_MARKER = re.compile(r"_success|_(?:common_)?metadata|_(?:started|committed)_(?:vacuum)?[0-9]+")
_PART_FILE = re.compile(r"(?:part[-._].*|[0-9a-f-]{32}.*|[0-9]{8})\.parquet")
_DOCUMENT_SUFFIX = re.compile(r"\.(pdf|jpe?g|png|webp|hei[cf]|tiff?|eml|msg|zip|docx|xlsx|[ct]sv|icloud)$")
_DIGITS = re.compile("([0-9]{1,100})")


def natural_order(name: str) -> tuple[list[int | str], str]:
    """Sorts `scan 2` before `Scan 10`."""
    parts = _DIGITS.split(name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def unique_name(name: str, seen: Counter[str]) -> str:
    """Numbers a repeated name, as in `a.pdf (2)`, and adds the result to `seen`."""
    unique = name
    while seen[unique]:
        seen[name] += 1
        unique = f"{name} ({seen[name]})"
    seen[unique] = 1
    return unique


def is_part_file(name: str) -> bool:
    """Named by Spark, Dask, pandas or polars as one part of a table, which is the folder."""
    return bool(_PART_FILE.fullmatch(name))


def is_junk_folder(name: str) -> bool:
    return (name.startswith(".") and name not in (".", "..")) or name.lower() in _JUNK_FOLDERS


def is_junk_file(name: str) -> bool:
    name = name.lower()
    if name in _JUNK_FILES or name.startswith(("._", "~$")) or name.endswith("zone.identifier"):
        return True
    return bool(_TABLE_MARKER.fullmatch(name)) or (name.startswith(".") and not _DOCUMENT_SUFFIX.search(name))
