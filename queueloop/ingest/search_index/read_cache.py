"""An on-disk cache of parsed PDFs and images. Batches share it, and each lists the entries that it uses."""

import contextlib
import time
from collections.abc import Iterable
from pathlib import Path

from queueloop.core.atomic import replacing
from queueloop.errors import QueueloopError
from queueloop.runtime.blobs import digest_of

_FORMAT = "v1"  # bump it when `Document` or the way that files are read changes


class ReadCache:
    """`get` and `put` ignore I/O errors, since an index can be built without the cache."""

    def __init__(self, home: Path) -> None:
        self._folder = home / "read"
        self._used: set[str] = set()

    def get(self, name: str) -> bytes | None:
        with contextlib.suppress(OSError):
            content = self._entry_path(name).read_bytes()
            self._used.add(name)
            self._entry_path(name).touch()
            return content
        return None

    def put(self, name: str, content: bytes) -> None:
        self._used.add(name)
        self._write(self._entry_path(name), content)

    def note_use_by(self, batch: str) -> None:
        if self._used:
            self._write(self._usage_list_path(batch), "\n".join(self._used).encode())

    def keep_only_for(self, batches: Iterable[str]) -> None:
        lists = [path for path in map(self._usage_list_path, batches) if path.exists()]
        kept = {*lists, *(self._entry_path(name) for path in lists for name in path.read_text().split())}
        for path in self._files():
            if path not in kept:
                path.unlink(missing_ok=True)

    def drop_unused(self, seconds: float) -> None:
        for path in self._files():
            with contextlib.suppress(FileNotFoundError):
                if time.time() - path.stat().st_mtime > seconds:
                    path.unlink()

    def _files(self) -> list[Path]:
        """Includes entries in other formats, and temporary files left by killed writers."""
        return [*self._folder.glob("v[0-9]*/??/*"), *self._folder.glob("batches/*.list")]

    def _entry_path(self, name: str) -> Path:
        return self._folder / _FORMAT / name[:2] / f"{name}.json"

    def _usage_list_path(self, batch: str) -> Path:
        return self._folder / "batches" / f"{digest_of(batch.encode())[:24]}.list"

    def _write(self, path: Path, content: bytes) -> None:
        with contextlib.suppress(QueueloopError), replacing(path) as file:
            file.write(content)
