"""Blobs in a folder."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Container, Iterator
from pathlib import Path

from queueloop.errors import BatchStop, is_disk_full
from queueloop.runtime.disk import write_durably


class FolderStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def write(self, name: str, content: bytes) -> None:
        path = self._folder / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_durably(path, content, draft_name=f".part-{secrets.token_hex(8)}")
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
