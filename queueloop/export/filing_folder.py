"""The copies in a filing folder. Each change is logged before it is made."""

import os
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path, PurePosixPath

from queueloop.export import filing_disk as disk
from queueloop.export.filing_disk import FilingError
from queueloop.export.filing_log import Filing, FilingLog
from queueloop.export.filing_names import collision_key, numbered


class FilingFolder:
    def __init__(self, root: Path, log: FilingLog) -> None:
        self.root, self.log = root, log
        self.archive_digest = cache(disk.digest_at)  # many documents may come from one archive
        self._listings: dict[Path, set[str]] = {}
        self._last_numbers: dict[tuple[str, str], int] = {}

    def path(self, name: str) -> Path:
        """Resolves a name, refusing `..` and symlinked folders. All paths come from here, so none escapes."""
        path = self.root
        for part in name.split("/"):
            if part in ("", ".", ".."):
                raise FilingError(f"{name} is not a path within {self.root}")
            if path.is_symlink():
                raise FilingError(
                    f"{path} is a symbolic link, which filing does not follow. Make it a folder"
                )
            path /= part
        return path

    def copy_of(self, filing: Filing) -> Path | None:
        path = self.path(filing.name) if filing.name else None
        return path if path and disk.is_plain_file(path) else None

    def is_filed_copy(self, path: Path) -> bool:
        path = path.resolve()
        return path.is_relative_to(self.root) and bool(self.log.filings_at(str(path.relative_to(self.root))))

    def owns_copy(self, filing: Filing) -> bool:
        return not filing.found and len(self.log.filings_at(filing.name or "")) == 1

    def choose_name(self, digest: str, stem: str, extension: str) -> str:
        """The first name that is free, whatever the case of its letters, or that holds this very document."""
        numbers = count(self._last_numbers.get((stem, extension), 1))
        number = next(n for n in numbers if self._is_available(digest, numbered(stem, extension, n)))
        self._last_numbers[stem, extension] = number
        return numbered(stem, extension, number)

    def adopt_existing(self, filing: Filing, name: str) -> Filing:
        """Uses an identical file that already has this name as the filed copy."""
        found = all(other.found for other in self.log.filings_at(name))
        return self.log.record(replace(filing, name=name, found=found))

    def add(self, filing: Filing, name: str, content: bytes, like: Path | None) -> Filing:
        filing = self.log.record(replace(filing, name=None, next_name=name, found=False))
        disk.create(self._prepare_path(name), content, like)
        return self.log.record(replace(filing, name=name, next_name=None))

    def rename(self, filing: Filing, name: str) -> Filing:
        assert filing.name
        old = self.path(filing.name)
        filing = self.log.record(replace(filing, next_name=name))
        disk.rename(old, self._prepare_path(name))
        self._listing(old.parent).discard(collision_key(old.name))
        return self.log.record(replace(filing, name=name, next_name=None))

    def recover(self, filing: Filing) -> Filing:
        """Completes or rolls back a change that a crash interrupted."""
        if not filing.next_name:
            return filing
        old, new = self.copy_of(filing), self.path(filing.next_name)
        disk.discard_temp_file(new, filing.digest)
        if not disk.is_plain_file(new):
            arrived = False
        elif old:
            if arrived := old.samefile(new):
                disk.remove(old)
        else:
            # The user may have edited a renamed copy, so only a newly created one is checked by digest.
            arrived = bool(filing.name) or disk.digest_at(new) == filing.digest
        name = filing.next_name if arrived else filing.name
        return self.log.record(replace(filing, name=name, next_name=None))

    def remove_empty_folders(self) -> None:
        for name in sorted(self.log.folders, reverse=True):
            with suppress(OSError, FilingError):
                with suppress(FileNotFoundError):
                    self.path(name).rmdir()
                self.log.record_folder(name, exists=False)

    def _is_available(self, digest: str, name: str) -> bool:
        if any(other.digest != digest for other in self.log.filings_at(name)):
            return False
        path = self.path(name)
        if os.path.lexists(path):
            return disk.is_plain_file(path) and disk.digest_at(path) == digest
        return collision_key(path.name) not in self._listing(path.parent)

    def _listing(self, folder: Path) -> set[str]:
        if folder not in self._listings:
            paths = folder.iterdir() if folder.is_dir() else ()
            self._listings[folder] = {collision_key(path.name) for path in paths}
        return self._listings[folder]

    def _prepare_path(self, name: str) -> Path:
        for folder in map(str, reversed(PurePosixPath(name).parents[:-1])):
            path = self.path(folder)
            if not os.path.lexists(path):
                self.log.record_folder(folder, exists=True)
                disk.make_folder(path)
            elif not path.is_dir():
                raise FilingError(f"{path} is in the way of a folder. Rename it")
        path = self.path(name)
        self._listing(path.parent).add(collision_key(path.name))
        return path
