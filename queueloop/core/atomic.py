"""Atomic file writes: a reader sees the old file or the new one, never a partial one."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from queueloop.errors import BatchStop, QueueloopError, UsageError, is_disk_full

DRAFT_PREFIX = ".queueloop-draft-"
ABANDONED_AFTER_SECONDS = 3600


class ProtectedFile(UsageError):
    """An export was about to replace or remove a file that is not its own."""

    def __init__(self, reasons: dict[Path, str]) -> None:
        super().__init__(reasons)
        self.reasons = reasons  # each file, and why

    def __str__(self) -> str:
        causes = "; ".join(f"{path} {why}" for path, why in self.reasons.items())
        it = "it" if len(self.reasons) == 1 else "them"
        return f"Not replaced: {causes}. Rename or move {it}, or write to another place."


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file, open for writing and reading, that becomes `path` if the block ends without an error."""
    draft = path.with_name(DRAFT_PREFIX + secrets.token_hex(8))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned_drafts(path.parent)
        mode = 0o600 if (exists := path.is_file()) else 0o666
        with open(draft, "x+b", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if exists:
                _copy_permissions(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        if is_disk_full(error):
            message = f"The disk is full: cannot write {path}. Free some space and run the command again."
            raise BatchStop("storage", message) from error
        cause = "a file has its folder's name" if isinstance(error, FileExistsError) else error.strerror
        raise QueueloopError(f"Cannot write {path}: {cause or error}. Choose another --out.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _copy_permissions(old: Path, new: Path) -> None:
    """Best effort: this user or this file system may not allow it."""
    with suppress(OSError):
        old_stat = old.stat()
        os.chown(new, -1, old_stat.st_gid)
        os.chown(new, old_stat.st_uid, -1)
    with suppress(OSError):
        shutil.copystat(old, new)  # unlike copymode, with Linux's access control lists
        os.utime(new)


def _remove_abandoned_drafts(folder: Path) -> None:
    """A writer that was killed leaves its draft behind."""
    for draft in folder.glob(DRAFT_PREFIX + "*"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                draft.unlink()
