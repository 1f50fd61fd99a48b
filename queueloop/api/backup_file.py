"""The backup file: a zip of keys, blobs and files of the home, with a manifest of their hashes."""

import contextlib
import json
import os
import re
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from pydantic import BaseModel

from queueloop.core.atomic import replacing
from queueloop.errors import BatchStop, QueueloopError, UsageError
from queueloop.runtime.blobs import digest_of
from queueloop.tracker.connection import FORMAT as REDIS_FORMAT
from queueloop.tracker.connection import READABLE_FORMATS
from queueloop.tracker.snapshot import Entries, are_entries

FORMAT = 1
HOME_FILES = ("mail-stamp-*", "piped/*/stdin.txt")  # files in the home that cannot be recreated

_MAGIC = "queueloop-backup"  # the first member, so that even a truncated backup is recognised
_MAGIC_AT = 30  # of the first member's name in a zip
_MANIFEST = "manifest.json"
_MEMBER = re.compile(
    r"keys/\d+\.json|blobs/\d+/[0-9a-f]{64}|home/(mail-stamp-\d+|piped/[0-9a-f]+/stdin\.txt)"
)


class Manifest(BaseModel):
    redis_format: int = REDIS_FORMAT
    made: float
    batches: list[str] = []  # a blob's folder is its batch's index in this list
    members: dict[str, str] = {}  # each one's SHA-256


class BackupWriter:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.manifest = Manifest(made=time.time())
        self._archive = archive

    def add_keys(self, entries: Entries) -> None:
        self._add(f"keys/{len(self.manifest.members)}.json", json.dumps(entries).encode())

    def add_blob(self, batch: str, content: bytes) -> None:
        self._add(f"blobs/{self.manifest.batches.index(batch)}/{digest_of(content)}", content)

    def add_file(self, name: str, content: bytes) -> None:
        if _MEMBER.fullmatch(f"home/{name}"):
            self._add(f"home/{name}", content)

    def _add(self, name: str, content: bytes) -> None:
        self.manifest.members[name] = digest_of(content)
        self._archive.writestr(name, content)


@contextlib.contextmanager
def writing_backup(path: Path) -> Iterator[BackupWriter]:
    _refuse_to_overwrite_other_file(path)
    try:
        with replacing(path) as file:
            os.fchmod(file.fileno(), 0o600)
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                archive.writestr(_MAGIC, str(FORMAT))
                yield (writer := BackupWriter(archive))
                archive.writestr(_MANIFEST, writer.manifest.model_dump_json())
            _refuse_to_overwrite_other_file(path)
    except (BatchStop, UsageError):
        raise
    except QueueloopError as error:
        raise UsageError(str(error).replace("--out", "FILE")) from error
    path.chmod(0o600)


class BackupReader:
    """Verifies every member's hash on opening, and again when the member is read."""

    def __init__(self, path: Path, file: BinaryIO) -> None:
        self._path = path
        if not _is_backup(file):
            raise UsageError(f"{path} is not a queueloop backup.")
        with self._reporting_damage():
            self._archive = zipfile.ZipFile(file)
            _refuse_newer(path, "format", int(self._archive.read(_MAGIC)), FORMAT)
            self.manifest = Manifest.model_validate_json(self._archive.read(_MANIFEST))
            _refuse_newer(path, "Redis format", self.manifest.redis_format, REDIS_FORMAT)
            if str(found := self.manifest.redis_format) not in READABLE_FORMATS:
                raise UsageError(
                    f"{path} has Redis format {found}, which no release of queueloop has written."
                )
            if not all(map(_MEMBER.fullmatch, self.manifest.members)):
                raise ValueError("it lists a file that no backup holds")
            if not all(map(are_entries, self.keys())):
                raise ValueError("it holds keys that are not queueloop's")
            for _ in self.blobs():
                pass
            self.files = dict(self._members("home/"))

    def keys(self) -> Iterator[Entries]:
        return (json.loads(content) for _, content in self._members("keys/"))

    def blobs(self) -> Iterator[tuple[str, bytes]]:
        """Yields (batch, content)."""
        for name, content in self._members("blobs/"):
            yield self.manifest.batches[int(name.partition("/")[0])], content

    def _members(self, folder: str) -> Iterator[tuple[str, bytes]]:
        for name, digest in self.manifest.members.items():
            if name.startswith(folder):
                with self._reporting_damage():
                    if digest_of(content := self._archive.read(name)) != digest:
                        raise ValueError(f"{name} has changed")
                yield name.removeprefix(folder), content

    @contextlib.contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except QueueloopError:
            raise
        except Exception as error:  # zipfile and its codecs fail in many ways on damaged bytes
            cause = str(error).partition("\n")[0].rstrip(".")
            raise UsageError(
                f"{self._path} is damaged or incomplete ({cause}). Nothing was restored."
            ) from error


@contextlib.contextmanager
def reading_backup(path: Path) -> Iterator[BackupReader]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    with file:
        yield BackupReader(path, file)


def _is_backup(file: BinaryIO) -> bool:
    start = file.read(_MAGIC_AT + len(_MAGIC))
    return start.startswith(b"PK\3\4") and start[_MAGIC_AT:] == _MAGIC.encode() and start[26] == len(_MAGIC)


def _refuse_to_overwrite_other_file(path: Path) -> None:
    if not os.path.lexists(path):
        return
    if path.is_file():
        with path.open("rb") as file:
            if _is_backup(file):
                return
    raise UsageError(
        f"{path} exists and is not a queueloop backup, so it stays. Give the name of a new file."
    )


def _refuse_newer(path: Path, what: str, found: int, known: int) -> None:
    if found > known:
        raise UsageError(
            f"{path} has {what} {found}, and this queueloop reads up to {known}. Upgrade queueloop."
        )
