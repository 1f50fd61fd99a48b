"""File operations for filing. They never overwrite, and are synced to disk before they return."""

import errno
import fcntl
import os
import stat
from contextlib import suppress
from pathlib import Path

from queueloop.export.manifest import file_digest
from queueloop.runtime.blobs import digest_of

_NO_HARD_LINKS = (errno.EPERM, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS, errno.EMLINK)


class FilingError(Exception):
    """One document cannot be filed or restored. The others go on."""


def digest_at(path: Path) -> str | None:
    return file_digest(path) if path.is_file() else None


def is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def create(path: Path, content: bytes, like: Path | None) -> None:
    """The file appears whole and verified, or not at all. It takes the time and permissions of `like`."""
    digest = digest_of(content)
    discard_temp_file(path, digest)
    temp = _temp_path(path, digest)
    source_stat = like.stat() if like else None
    mode = stat.S_IMODE(source_stat.st_mode) & 0o666 | 0o400 if source_stat else 0o666
    try:
        with open(temp, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
            file.flush()
            if source_stat:
                with suppress(OSError):  # some network drives refuse
                    os.utime(temp, ns=(source_stat.st_atime_ns, source_stat.st_mtime_ns))
            os.fsync(file.fileno())
        if digest_at(temp) != digest:
            raise FilingError(f"{path} did not arrive as it was written. Check the disk")
        rename(temp, path)
    finally:
        discard_temp_file(path, digest)


def discard_temp_file(path: Path, digest: str) -> None:
    with suppress(OSError):
        _temp_path(path, digest).unlink()


def rename(old: Path, new: Path) -> None:
    """A crash may leave the file under both names."""
    try:
        os.link(old, new)
    except OSError as error:
        if error.errno not in _NO_HARD_LINKS or os.path.lexists(new):
            raise
        old.rename(new)  # no hard links (FAT, some network drives), so this has a small race
        sync(new.parent)
    else:
        sync(new.parent)
        remove(old)


def remove(path: Path) -> None:
    path.unlink()
    sync(path.parent)


def remove_duplicate(path: Path, kept: Path, digest: str) -> bool:
    """Removes `path` only if it and `kept` are two files with this digest, and `kept` is on the disk."""
    if not (is_plain_file(path) and kept.is_file()) or path.samefile(kept):
        return False
    sync(kept, through_drive_cache=True)
    sync(kept.parent)
    before = _stat_signature(path)
    if digest_at(kept) != digest or digest_at(path) != digest or _stat_signature(path) != before:
        return False
    remove(path)
    return True


def make_folder(path: Path) -> None:
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(exist_ok=True)
        sync(path.parent)


def sync(path: Path, *, through_drive_cache: bool = False) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
        if through_drive_cache and hasattr(fcntl, "F_FULLFSYNC"):  # macOS's fsync skips the drive's cache
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.ENOTTY):  # the file system has no such call
            raise
    finally:
        os.close(descriptor)


def _temp_path(path: Path, digest: str) -> Path:
    return path.with_name(f".queueloop-arriving-{digest[:16]}")


def _stat_signature(path: Path) -> tuple[int, int, int]:
    status = path.lstat()
    return status.st_ino, status.st_size, status.st_mtime_ns
