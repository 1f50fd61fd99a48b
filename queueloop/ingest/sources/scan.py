"""Files and folders as a stream of entries."""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from queueloop.core.paths import displayable, real_path
from queueloop.errors import ItemError, UsageError
from queueloop.ingest.entries import EmptySource, Entry, Skipped
from queueloop.ingest.sources.archives import file_entries
from queueloop.ingest.sources.folders import FolderWalker, FoundFile, is_reached_by_walk
from queueloop.ingest.sources.lines import line_entries
from queueloop.ingest.sources.maildir import is_in_maildir, maildir_entries
from queueloop.ingest.sources.names import is_junk_file
from queueloop.ingest.sources.tables import holds_parquet, is_table, table_entries
from queueloop.ingest.sources.write_detection import WriteDetector, has_changed

Reader = Callable[[BinaryIO, str, Path, str | None], Iterator[Entry]]


def check_sources(sources: Sequence[str]) -> list[Path]:
    """Absolute paths, without those that another one already covers."""
    paths: dict[Path, Path] = {}
    for source in sources:
        path = _check_source(source)
        paths.setdefault(real_path(path), path)
    return [
        path
        for real, path in paths.items()
        if is_junk_file(real.name)
        or not any(parent in paths and is_reached_by_walk(real, parent) for parent in real.parents)
    ]


def scan(
    paths: Sequence[Path],
    *,
    split_tables: bool,
    exclude: Sequence[Path] = (),
    split_lines: bool = False,
    with_exports: bool = False,
    encoding: str | None = None,
) -> Iterator[Entry | Skipped | EmptySource]:
    """Every file under `paths`, or its members, rows or lines. An unreadable file is an entry too."""
    detector = WriteDetector()
    for found in FolderWalker(paths, exclude, with_exports=with_exports):
        if not isinstance(found, FoundFile):
            yield found
            continue
        try:
            with _open(found.path) as file:
                read = reader_of(found.source, file, split_tables=split_tables, split_lines=split_lines)
                if is_in_maildir(found.path) and not split_lines:
                    read = maildir_entries
                yield from _read(file, found, detector, read, encoding)
        except ItemError as error:
            yield Entry(found.source, found.path, error=error)
        except OSError as error:
            if isinstance(error, FileNotFoundError) and is_in_maildir(found.path):
                yield Skipped(found.source, "a mail program has just moved it")
                continue
            message = f"The file cannot be read: {error.strerror or error}."
            yield Entry(found.source, found.path, error=ItemError("unreadable", message))


def reader_of(name: str, file: BinaryIO, *, split_tables: bool, split_lines: bool) -> Reader:
    if split_tables and (is_table(name) or holds_parquet(file)):
        return table_entries
    return line_entries if split_lines else file_entries


def _check_source(source: str) -> Path:
    name = displayable(source)
    if not source:
        raise UsageError("A source is empty. Give a file or a folder.")
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser raises on a name like `~$a.xlsx`)
    try:
        mode = path.stat().st_mode
    except FileNotFoundError as error:
        raise UsageError(f"{name} does not exist. Give a file or a folder.") from error
    except OSError as error:
        raise UsageError(f"Cannot read {name}: {error.strerror}.") from error
    if stat.S_ISDIR(mode):
        return real_path(path)
    if stat.S_ISREG(mode):
        return real_path(path.parent) / path.name  # a link keeps its own name
    raise UsageError(f"{name} is neither a file nor a folder. Save its content to a file first.")


def _open(path: Path) -> BinaryIO:
    try:
        mode = path.stat().st_mode
    except OSError as error:
        if path.is_symlink():
            raise ItemError("unreadable", "The link leads to no file. Mend or remove it.") from error
        raise
    if not stat.S_ISREG(mode):  # opening a pipe would wait for ever
        raise ItemError("unsupported", "This is a pipe, a socket or a device, not a file.")
    return path.open("rb")


def _read(
    file: BinaryIO, found: FoundFile, detector: WriteDetector, read: Reader, encoding: str | None
) -> Iterator[Entry | Skipped | EmptySource]:
    still_written = Skipped(found.source, "it is still being written")
    before = os.fstat(file.fileno())
    if detector.is_being_written(found.path, file.fileno()):
        yield still_written
        return
    entry = None
    for entry in read(file, found.source, found.path, encoding):
        # A file that changed while it was read may look truncated. Skip it for now rather than fail it.
        if entry.row is None and has_changed(file.fileno(), before):
            yield still_written
            return
        yield entry
    if read in (table_entries, line_entries) and has_changed(file.fileno(), before):
        yield still_written
    elif entry is None:
        yield EmptySource(found.path)
