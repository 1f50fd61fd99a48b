"""What a scan yields: an entry for each file, row or mail, and notes on what it skipped or found empty."""

from collections.abc import Mapping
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
    identity: str | None = None  # replaces the content's digest where storage alters the bytes (mail)
    key: str | None = None  # items that share a key, such as a mail's thread, run one at a time
    facts: dict[str, Any] | None = None  # metadata from the source; becomes `Item.facts`
    given_id: str | None = None  # the user's own id for a row
    column_types: Mapping[str, str] | None = None  # of a typed table; one object for all its rows


@dataclass(frozen=True)
class EmptySource:
    """A table, list or folder that was read successfully and has nothing in it."""

    origin: Path


@dataclass(frozen=True)
class Skipped:
    """A file that waits for a later run, such as one that is still being written."""

    source: str
    reason: str


@dataclass(frozen=True)
class Bookmark:
    """The resume point of an incremental source, such as a mailbox. Stored after the entries before it."""

    origin: Path
    value: dict[str, Any]


@dataclass(frozen=True)
class Lull:
    """The source has no more for now, so what it has given should not wait for the rest."""


ScanEvent = Entry | Skipped | EmptySource | Bookmark | Lull
