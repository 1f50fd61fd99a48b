"""The blob store: file contents and full tool outputs, addressed by their SHA-256."""

import errno
import hashlib
import re
from collections.abc import Container, Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from queueloop.errors import UsageError
from queueloop.runtime.blobs.folder import FolderStore
from queueloop.runtime.blobs.s3 import S3Store


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Blobs:
    """One batch's blobs. Batches share none, so deleting one cannot harm another.

    Every method blocks, and raises BatchStop for a store that is full, unreachable or denies access.
    """

    def __init__(self, url: str, batch: str) -> None:
        try:
            parts = urlsplit(url)
        except ValueError:
            raise UsageError("blob_url: give a folder or s3://BUCKET/PREFIX.") from None
        scheme, subfolder = parts.scheme, digest_of(batch.encode())[:24]
        self._store: FolderStore | S3Store
        if scheme == "s3":
            self._store = S3Store(parts, subfolder)
        elif scheme in ("", "file"):
            self._store = FolderStore(Path(unquote(parts.path) if scheme else url).expanduser() / subfolder)
        else:
            raise UsageError(f"blob_url: {scheme}:// is not supported; give a folder or s3://BUCKET/PREFIX.")

    def put(self, content: bytes) -> str:
        """A damaged copy is replaced."""
        digest = digest_of(content)
        if not (self._store.touch(_object_name(digest)) and self.has(digest)):
            self._store.write(_object_name(digest), content)
        return digest

    def has(self, digest: str) -> bool:
        """Whether it is stored and undamaged. This reads the whole blob."""
        try:
            self.get(digest)
        except FileNotFoundError:
            return False
        return True

    def size(self, digest: str) -> int | None:
        return self._store.size(_object_name(digest))

    def get(self, digest: str, start: int = 0, length: int = -1) -> bytes:
        """Raises FileNotFoundError for a blob that is not stored, or does not match its hash."""
        content = self._store.read(_object_name(digest))
        if digest_of(content) != digest:
            raise FileNotFoundError(errno.ENOENT, "it does not match its hash")
        return content[start : None if length < 0 else start + length]

    def digests(self) -> Iterator[str]:
        return (name for name in self._store.names() if re.fullmatch("[0-9a-f]{64}", name))

    def is_empty(self) -> bool:
        """Whether it has no blob, nor a part of one."""
        return not any(self._store.names())

    def sweep(self, keep: Container[str], older_than: float) -> None:
        self._store.sweep(keep, older_than)

    def delete_all(self) -> None:
        self._store.delete_all()


def _object_name(digest: str) -> str:
    if not re.fullmatch("[0-9a-f]{64}", digest):
        raise FileNotFoundError(digest)
    return f"{digest[:2]}/{digest}"
