"""What a source yields: one entry for each file or row that it holds."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from queueloop.errors import ItemError


@dataclass(frozen=True)
class Entry:
    """A file's bytes, a table's row, or the reason why one of them cannot be read."""

    source: str  # a file's path within its folder, or `name:N` for a row; always valid Unicode
    origin: Path  # the file on disk that holds it: itself, its table or its archive; absolute
    position: int = 0  # from 1 within a table or an archive; 0 for the whole origin
    content: bytes | None = None
    row: dict[str, Any] | None = None
    error: ItemError | None = None
    identity: str | None = None  # a digest that replaces the content's, where that changes with mere storage
    key: str | None = None  # items that share a key, such as a mail's thread, run one at a time
    facts: dict[str, Any] | None = None  # what the source knows beyond the content; `Item.facts`


@dataclass(frozen=True)
class Emptied:
    """A table that was read and has no rows."""

    origin: Path


@dataclass(frozen=True)
class Skipped:
    """A file that waits for a later run, such as one that is still being written."""

    source: str
    reason: str


@dataclass(frozen=True)
class Bookmark:
    """How far a source that yields only what is new has got. It is stored after the entries before it."""

    origin: Path
    value: dict[str, Any]


Found = Entry | Skipped | Emptied | Bookmark
