"""The record of which files queueloop wrote to a folder. It lies in that folder, so it moves with them."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from queueloop.core.atomic import replacing
from queueloop.errors import UsageError
from queueloop.export.unrecorded import Unrecorded, recognise

RECORD_NAME = ".queueloop-exports.jsonl"
VERSION = 1


@dataclass(frozen=True)
class Written:
    batch: str
    # The new content, and the one before it in case a crash came between. None while it is written in place.
    digests: list[str] | None
    former_source: bool = False  # the batch once read another file at this path


@dataclass
class Record:
    folder: Path
    files: dict[str, Written] = field(default_factory=dict)  # by their path within the folder
    unrecorded: Unrecorded | None = None

    @classmethod
    def of(cls, folder: Path) -> "Record":
        lines = _lines(folder / RECORD_NAME)
        head = next(lines, {})
        if not isinstance(version := head.get("version"), int):
            export, paths = recognise(folder)
            batch = export.batch if export else ""
            found = {str(path.relative_to(folder)): Written(batch, [file_digest(path)]) for path in paths}
            return cls(folder, found, export)
        if version > VERSION:
            raise UsageError(f"A newer queueloop has written to {folder}. Upgrade queueloop.")
        record = cls(folder)
        with suppress(TypeError):
            record.unrecorded = Unrecorded(**head.get("unrecorded"))  # type: ignore[arg-type]
        for line in lines:
            with suppress(TypeError, KeyError):
                name = str(line.pop("path"))
                record.files[name] = Written(**line)  # type: ignore[arg-type]
        return record

    def is_unchanged(self, name: str) -> bool:
        written, path = self.files.get(name), self.folder / name
        if written is None or path.is_symlink() or not path.is_file():
            return False
        return written.digests is None or file_digest(path) in written.digests

    def add(self, name: str, written: Written) -> None:
        """To a saved record. Appending keeps a report of many files quick."""
        self.files[name] = written
        with (self.folder / RECORD_NAME).open("ab") as file:
            file.write(_line({"path": name} | asdict(written)))
            file.flush()
            os.fsync(file.fileno())

    def save(self) -> None:
        with replacing(self.folder / RECORD_NAME) as file:
            file.write(_line({"version": VERSION, "unrecorded": self.unrecorded and asdict(self.unrecorded)}))
            for name, written in self.files.items():
                if os.path.lexists(self.folder / name):
                    file.write(_line({"path": name} | asdict(written)))


class Exports:
    """Tells a walk which files are queueloop's own output."""

    def __init__(self) -> None:
        self._records: dict[Path, list[Record]] = {}

    def include(self, path: Path) -> bool:
        if os.path.islink(path):  # noqa: PTH114 (Path.is_symlink raises where permission is missing)
            path = Path(os.path.realpath(path))
        for record in self._records_over(path.parent):
            name = str(path.relative_to(record.folder))
            with suppress(OSError):
                # It is read again on a mismatch, since an export may have run during the walk.
                if name in record.files and (
                    record.is_unchanged(name) or Record.of(record.folder).is_unchanged(name)
                ):
                    return True
        return False

    def _records_over(self, folder: Path) -> list[Record]:
        if folder not in self._records:
            above: list[Record] = []
            for each in (*reversed(folder.parents), folder):
                if each not in self._records:
                    record = Record.of(each)
                    self._records[each] = [*above, record] if record.files else above
                above = self._records[each]
        return self._records[folder]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _lines(path: Path) -> Iterator[dict[str, object]]:
    """Without those that a crash has torn."""
    with suppress(OSError):
        for line in path.read_bytes().splitlines() if path.is_file() else ():
            with suppress(ValueError):
                if isinstance(value := json.loads(line), dict):
                    yield value


def _line(value: object) -> bytes:
    return json.dumps(value).encode() + b"\n"
