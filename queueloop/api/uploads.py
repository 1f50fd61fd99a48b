"""Adding files to a batch by their names and bytes."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO

from queueloop.api.change_log import note_change
from queueloop.api.configure import adjust_batch
from queueloop.core.formatting import counted
from queueloop.errors import UsageError
from queueloop.ingest.entries import Entry
from queueloop.ingest.identity import UPLOADS
from queueloop.ingest.producer import Producer
from queueloop.ingest.sources.limits import FILE_BYTES, MB
from queueloop.ingest.sources.names import PARTIAL_SUFFIXES, is_litter_file, is_litter_folder
from queueloop.ingest.sources.scan import reader_of
from queueloop.jobs.versions import stored_spec
from queueloop.tracker.session import Session

MAX_FILES = 1000
MAX_FILE_BYTES = FILE_BYTES
MAX_BYTES = 1024 * MB
_LONGEST_NAME, _LONGEST_PATH = 255, 4096
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass(frozen=True)
class Added:
    added: int  # new items; a table or an archive gives several
    known: int  # items that the batch already had
    skipped: list[str]  # names of litter, such as .DS_Store


def add_files(session: Session, batch: str, files: Sequence[tuple[str, BinaryIO]]) -> Added:
    """It only adds: a file with a known name and other content is one more item, and replaces none."""
    spec = stored_spec(session, batch)
    job, tables = spec.job, spec.job.tables
    if not 1 <= len(files) <= MAX_FILES:
        raise UsageError(f"Give 1 to {MAX_FILES:,} files at a time.")
    named = [(_source_name(name), file) for name, file in files]
    kept = [(name, file) for name, file in named if not _is_left_out(name)]
    _check_sizes(kept)
    found = 0

    def entries() -> Iterator[Entry]:
        nonlocal found
        for name, file in kept:
            file.seek(0)
            read = reader_of(name, split_tables=tables != "files", split_lines=tables == "lines")
            for entry in read(file, name, UPLOADS / name, spec.encoding):
                found += 1
                yield entry

    producer = Producer(session.batches, session.blobs(batch), batch, [], restore=True, job=job)
    added = producer.add(entries()).added
    if added:
        adjust_batch(session, batch)
        note_change(session, batch, "files", f"{counted(len(kept), 'file')}, {counted(added, 'new item')}")
    return Added(added, found - added, [name for name, _ in named if _is_left_out(name)])


def _check_sizes(files: Sequence[tuple[str, BinaryIO]]) -> None:
    total = 0
    for name, file in files:
        total += (size := file.seek(0, io.SEEK_END))
        if size > MAX_FILE_BYTES:
            raise UsageError(f"{name} is larger than {MAX_FILE_BYTES // MB} MB, so no file was added.")
    if total > MAX_BYTES:
        raise UsageError(f"The files hold more than {MAX_BYTES // MB:,} MB. Add them in several parts.")


def _source_name(given: str) -> str:
    """A path within a folder is kept, as a scan keeps it. Of any other path, only the file's name."""
    *folders, name = re.split(r"[/\\]", given)
    name = name.strip(" ")
    if name in ("", ".", "..") or len(name) > _LONGEST_NAME:
        raise UsageError(f"Each file needs a name of 1 to {_LONGEST_NAME} characters, so no file was added.")
    is_within = len(given) <= _LONGEST_PATH and not {"", ".", ".."}.intersection(folders)
    return _UNPRINTABLE.sub("\ufffd", "/".join([*folders, name]) if is_within else name)


def _is_left_out(source: str) -> bool:
    """As by a scan, so that a dropped folder's .git is not sent to a model."""
    *folders, name = source.split("/")
    is_partial = name.lower().endswith(PARTIAL_SUFFIXES)
    return is_partial or is_litter_file(name) or any(map(is_litter_folder, folders))
