"""The write-ahead log in a filing folder: a header, then a JSON line for each change. The last line wins."""

import errno
import fcntl
import json
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, BinaryIO

from queueloop.errors import BatchStop, QueueloopError, is_disk_full
from queueloop.export.filing_disk import make_folder, sync
from queueloop.export.filing_names import collision_key

LOG_NAME = ".queueloop-filing.jsonl"
FORMAT = 1

Key = tuple[str, str, str]


@dataclass(frozen=True)
class Filing:
    batch: str
    id: str
    digest: str
    source: str
    name: str | None = None  # the filed copy's path within the folder
    next_name: str | None = None  # where it is being put; after a crash it may or may not be there
    found: bool = False  # the copy was there before any filing, so it is the user's
    home: str | None = None  # the original's path, or its archive's
    archive_digest: str | None = None
    moved: bool = False  # the original may have been removed

    @property
    def key(self) -> Key:
        return self.batch, self.id, self.digest


class FilingLog:
    def __init__(self, folder: Path, file: BinaryIO, levels_made: int) -> None:
        self.filings: dict[Key, Filing] = {}
        self.folders: set[str] = set()  # those that filing made
        self.levels_made = levels_made  # how many of the folder and its parents filing made
        self._path, self._file = folder / LOG_NAME, file
        self._keys_by_name: defaultdict[str, set[Key]] = defaultdict(set)
        self._replay()

    def filings_at(self, name: str) -> list[Filing]:
        """There may be several, since identical documents with the same name share one copy."""
        return [self.filings[key] for key in self._keys_by_name.get(collision_key(name), ())]

    def record(self, filing: Filing) -> Filing:
        if self.filings.get(filing.key) != filing:
            self._append({"filing": asdict(filing)})
        return filing

    def forget(self, filing: Filing) -> None:
        self._append({"undone": filing.key})

    def record_folder(self, name: str, *, exists: bool) -> None:
        self._append({"folder": name, "exists": exists})

    def _replay(self) -> None:
        self._file.seek(0)
        *lines, partial_line = self._file.read().split(b"\n")
        try:
            if lines:
                self._read_header(json.loads(lines[0]))
            for line in lines[1:]:
                self._apply(json.loads(line))
        except (ValueError, TypeError, KeyError) as error:
            raise QueueloopError(
                f"{self._path} is damaged. Restore it from a backup, or delete it: "
                "filing then works again, but earlier filings cannot be undone."
            ) from error
        if partial_line:
            self._file.truncate(self._file.tell() - len(partial_line))
        if not lines:
            self._write({"format": FORMAT, "levels_made": self.levels_made})
            sync(self._path.parent)

    def _read_header(self, header: dict[str, Any]) -> None:
        if header["format"] > FORMAT:
            raise QueueloopError(
                f"{self._path} was written by a newer queueloop. Upgrade to use this folder."
            )
        self.levels_made = header["levels_made"]

    def _append(self, change: dict[str, Any]) -> None:
        self._write(change)
        self._apply(change)

    def _write(self, change: dict[str, Any]) -> None:
        line = json.dumps(change).encode() + b"\n"
        with _explaining_os_errors(self._path):
            while line:
                line = line[self._file.write(line) :]
            os.fsync(self._file.fileno())

    def _apply(self, change: dict[str, Any]) -> None:
        match change:
            case {"folder": str(name), "exists": exists}:
                (self.folders.add if exists else self.folders.discard)(name)
            case {"undone": [batch, item, digest]}:
                self._drop((batch, item, digest))
            case _:
                filing = Filing(**change["filing"])
                self._drop(filing.key)
                self.filings[filing.key] = filing
                for name in filter(None, (filing.name, filing.next_name)):
                    self._keys_by_name[collision_key(name)].add(filing.key)

    def _drop(self, key: Key) -> None:
        if filing := self.filings.pop(key, None):
            for name in filter(None, (filing.name, filing.next_name)):
                self._keys_by_name[collision_key(name)].discard(key)


@contextmanager
def open_log(folder: Path) -> Iterator[FilingLog]:
    """Waits for any other run in this folder. A log that ends up with nothing to undo is removed."""
    levels = [folder, *folder.parents]
    with _explaining_os_errors(folder / LOG_NAME):
        missing = sum(not level.exists() for level in levels)
        with _locked(folder / LOG_NAME) as file:
            log = FilingLog(folder, file, missing)
            yield log
            if not log.filings:
                (folder / LOG_NAME).unlink()
                with suppress(OSError):
                    for level in levels[: log.levels_made]:
                        level.rmdir()


@contextmanager
def _locked(path: Path) -> Iterator[BinaryIO]:
    while True:
        make_folder(path.parent)
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW, 0o666)
        with os.fdopen(descriptor, "r+b", buffering=0) as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            # The run that held the lock may have removed the log.
            if path.exists() and os.path.samestat(path.stat(), os.fstat(descriptor)):
                yield file
                return


@contextmanager
def _explaining_os_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if is_disk_full(error):
            message = f"The disk is full: cannot file in {path.parent}. Free some space and run it again."
            raise BatchStop("storage", message) from error
        cause = "it is a symbolic link" if error.errno == errno.ELOOP else error.strerror
        raise QueueloopError(f"Cannot write {path}: {cause}. Choose another folder to file in.") from error
