"""Telling a folder that was emptied from the empty mount point of a disk that is away."""

import os
from dataclasses import dataclass
from pathlib import Path

from queueloop.runtime.blobs import digest_of
from queueloop.tracker.batches import Batches

_AWAY = "away "


@dataclass(frozen=True)
class SourceFolder:
    """A stamp names the mount that a folder lies on, and its inode."""

    stamp: str
    stamp_when_filled: str

    @property
    def is_replaced(self) -> bool:
        """It is empty, and another folder than the one that held the files."""
        return self.stamp != self.stamp_when_filled

    @property
    def is_unmounted(self) -> bool:
        return self.stamp.split()[0] != self.stamp_when_filled.split()[0]

    @property
    def mark_of_absent_files(self) -> str | None:
        return _AWAY + self.stamp_when_filled if self.is_replaced else None

    @property
    def mark_of_returned_files(self) -> str:
        return _AWAY + self.stamp


def look_at(batches: Batches, batch: str, folder: Path, *, has_files: bool) -> SourceFolder | None:
    """None for a source that is no folder, or is no longer there."""
    try:
        if not folder.is_dir():
            return None
        mount = next(path for path in (folder, *folder.parents) if os.path.ismount(path))
        stamp = f"{len(mount.parts)} {folder.stat().st_ino}"
    except OSError:
        return None
    field = "folder:" + digest_of(os.fsencode(folder))[:16]
    if has_files:
        batches.remember(batch, field, stamp)
    return SourceFolder(stamp, batches.state(batch).fields.get(field, stamp))
