"""Disk space checks, durable writes, and turning an OSError into a message that names the folder."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from queueloop.errors import BatchStop, UsageError, is_disk_full

_MIN_FREE_BYTES = 1 << 20


def is_full(folder: Path) -> bool:
    try:
        return shutil.disk_usage(folder).free < _MIN_FREE_BYTES
    except OSError:
        return False


def disk_full(folder: Path) -> BatchStop:
    return BatchStop("storage", f"The disk is full: cannot write to {folder}. Free some space and run again.")


@contextlib.contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if is_disk_full(error):
            raise disk_full(folder) from error
        raise UsageError(
            f"Cannot use the folder {folder}: {error.strerror or error}. "
            "QUEUELOOP_HOME and QUEUELOOP_CACHE must be folders that you can write to."
        ) from error


def require_space(folder: Path, needed: int, purpose: str) -> None:
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise BatchStop(
            "storage",
            f"{purpose} needs {needed / 1e6:,.0f} MB in {folder}, and {free / 1e6:,.0f} MB are free. "
            "Free some space, or set QUEUELOOP_CACHE to a folder on another disk.",
        )


def write_durably(path: Path, content: bytes, *, draft_name: str) -> None:
    """After a crash the file is whole or as it was. The caller clears away a draft that a crash leaves."""
    draft = path.with_name(draft_name)
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
