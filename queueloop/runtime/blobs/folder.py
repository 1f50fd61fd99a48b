"""Blobs in a folder."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Container, Iterator
from pathlib import Path

from queueloop.errors import BatchStop, is_disk_full


class FolderStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def write(self, name: str, content: bytes) -> None:
        try:
            _write_durably(self._folder / name, content)
        except OSError as error:
            raise self._write_error(error) from error

    def touch(self, name: str) -> bool:
        """Renews its time, so that a sweep that has not seen its item keeps it. False if it is missing."""
        try:
            os.utime(self._folder / name)  # Path.touch would recreate a just-swept blob, empty
        except FileNotFoundError:
            return False
        except OSError as error:
            raise self._write_error(error) from error
        return True

    def size(self, name: str) -> int | None:
        try:
            return (self._folder / name).stat().st_size
        except (FileNotFoundError, NotADirectoryError):
            return None

    def read(self, name: str) -> bytes:
        return (self._folder / name).read_bytes()

    def names(self) -> Iterator[str]:
        return (path.name for path in self._folder.glob("*/*"))

    def sweep(self, keep: Container[str], older_than: float) -> None:
        for path in self._folder.glob("*/*"):
            with contextlib.suppress(FileNotFoundError):  # a writer renamed it, or another sweep deleted it
                if path.name not in keep and path.stat().st_mtime < older_than:
                    path.unlink()

    def delete_all(self) -> None:
        if self._folder.exists():
            shutil.rmtree(self._folder)

    def _write_error(self, error: OSError) -> BatchStop:
        cause = "The disk is full" if is_disk_full(error) else error.strerror
        return BatchStop("storage", f"{cause}: cannot write to {self._folder.parent}.")


def _write_durably(path: Path, content: bytes) -> None:
    """After a crash the file is whole or absent."""
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f".part-{secrets.token_hex(8)}")
    try:
        with part.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
