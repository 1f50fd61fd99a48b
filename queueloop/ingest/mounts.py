"""Detecting an unmounted disk, whose empty mount point must not be mistaken for an emptied folder."""

import os
from dataclasses import dataclass
from pathlib import Path

from queueloop.runtime.blobs import digest_of
from queueloop.tracker.batches import Batches

_ABSENT_MARK_PREFIX = "away "


@dataclass(frozen=True)
class SourceFolder:
    """A signature is the depth of the folder's mount point and the folder's inode, with a space between."""

    signature: str
    signature_with_files: str

    @property
    def is_replaced(self) -> bool:
        """The folder is empty now, and is not the same directory as when it last held files."""
        return self.signature != self.signature_with_files

    @property
    def is_unmounted(self) -> bool:
        return self.signature.split()[0] != self.signature_with_files.split()[0]

    @property
    def mark_of_absent_files(self) -> str | None:
        return _ABSENT_MARK_PREFIX + self.signature_with_files if self.is_replaced else None

    @property
    def mark_of_returned_files(self) -> str:
        return _ABSENT_MARK_PREFIX + self.signature


def inspect_folder(batches: Batches, batch: str, folder: Path, *, has_files: bool) -> SourceFolder | None:
    """Also stores the signature of a folder that has files. None if the source is not an existing folder."""
    try:
        if not folder.is_dir():
            return None
        mount = next(path for path in (folder, *folder.parents) if os.path.ismount(path))
        signature = f"{len(mount.parts)} {folder.stat().st_ino}"
    except OSError:
        return None
    field = "folder:" + digest_of(os.fsencode(folder))[:16]
    if has_files:
        batches.set_field(batch, field, signature)
    return SourceFolder(signature, batches.state(batch).fields.get(field, signature))
