"""Adds uploaded files to a batch."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO

from queueloop.api.change_log import log_change
from queueloop.api.configure import adjust_batch
from queueloop.core.formatting import counted
from queueloop.errors import UsageError
from queueloop.ingest.entries import Entry
from queueloop.ingest.identity import UPLOADS
from queueloop.ingest.input_types import storing_types
from queueloop.ingest.producer import Producer
from queueloop.ingest.sources.limits import FILE_BYTES, MB
from queueloop.ingest.sources.names import PARTIAL_SUFFIXES, is_junk_file, is_junk_folder
from queueloop.ingest.sources.scan import reader_of
from queueloop.jobs.versions import stored_spec
from queueloop.tracker.session import Session

MAX_FILES = 1000
MAX_FILE_BYTES = FILE_BYTES
MAX_BYTES = 1024 * MB
_MAX_NAME, _MAX_PATH = 255, 4096  # characters
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass(frozen=True)
class Added:
    added: int  # new items; a table or an archive gives several
    known: int  # items that the batch already had
    skipped: list[str]  # names of junk files, such as .DS_Store


def add_files(session: Session, batch: str, files: Sequence[tuple[str, BinaryIO]]) -> Added:
    """It only adds: a file with a known name and other content is one more item, and replaces none."""
    spec = stored_spec(session, batch)
    job, tables = spec.job, spec.job.tables
    if not 1 <= len(files) <= MAX_FILES:
        raise UsageError(f"Give 1 to {MAX_FILES:,} files at a time.")
    named = [(_source_name(name), file) for name, file in files]
    kept = [(name, file) for name, file in named if not _is_junk(name)]
    _check_sizes(kept)
    found = 0

    def entries() -> Iterator[Entry]:
        nonlocal found
        for name, file in kept:
            file.seek(0)
            read = reader_of(name, file, split_tables=tables != "files", split_lines=tables == "lines")
            for entry in read(file, name, UPLOADS / name, spec.encoding):
                found += 1
                yield entry

    producer = Producer(session.batches, session.blobs(batch), batch, [], restore=True, job=job)
    added = producer.add(storing_types(session, batch, entries())).added
    if added:
        adjust_batch(session, batch)
        log_change(session, batch, "files", f"{counted(len(kept), 'file')}, {counted(added, 'new item')}")
    return Added(added, found - added, [name for name, _ in named if _is_junk(name)])


def _check_sizes(files: Sequence[tuple[str, BinaryIO]]) -> None:
    total = 0
    for name, file in files:
        total += (size := file.seek(0, io.SEEK_END))
        if size > MAX_FILE_BYTES:
            raise UsageError(f"{name} is larger than {MAX_FILE_BYTES // MB} MB, so no file was added.")
    if total > MAX_BYTES:
        raise UsageError(f"The files hold more than {MAX_BYTES // MB:,} MB. Add them in several parts.")


def _source_name(given: str) -> str:
    """Keeps a relative path, as a scan does. An absolute or unsafe path is cut to the file's name."""
    *folders, name = re.split(r"[/\\]", given)
    name = name.strip(" ")
    if name in ("", ".", "..") or len(name) > _MAX_NAME:
        raise UsageError(f"Each file needs a name of 1 to {_MAX_NAME} characters, so no file was added.")
    is_safe = len(given) <= _MAX_PATH and not {"", ".", ".."}.intersection(folders)
    return _UNPRINTABLE.sub("\ufffd", "/".join([*folders, name]) if is_safe else name)


def _is_junk(source: str) -> bool:
    """Skips what a scan skips, so that a dropped folder's .git is not sent to a model."""
    *folders, name = source.split("/")
    is_partial = name.lower().endswith(PARTIAL_SUFFIXES)
    return is_partial or is_junk_file(name) or any(map(is_junk_folder, folders))
