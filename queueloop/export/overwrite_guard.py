"""Which files an export may replace: only those that queueloop wrote, unchanged, and never a source."""

import fcntl
import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from queueloop.core.atomic import DRAFT_PREFIX, ProtectedFile
from queueloop.core.paths import real_path
from queueloop.export.manifest import MANIFEST_NAME, ExportManifest, ManifestEntry, file_digest
from queueloop.export.write_interception import intercepting


class OutputFolder:
    """`may_replace(batch)` allows overwriting that batch's files. Content in `own_hashes` counts as ours."""

    def __init__(
        self,
        folder: Path,
        batch: str,
        *,
        sources: Collection[Path] = (),
        origins: Collection[str] = (),
        may_replace: Callable[[str], bool] = lambda _: True,
        own_hashes: Collection[str] = (),
    ) -> None:
        self.kept: dict[Path, str] = {}  # files that were not overwritten, and why
        self._folder = real_path(folder)
        self._batch = batch
        self._sources = sources  # named by this command
        self._origins = origins  # the files that the batch's items came from
        self._may_replace = may_replace
        self._own_hashes = own_hashes
        self._manifest = ExportManifest(self._folder)
        self._touched: set[str] = set()
        self._started = time.time()

    def check(self, paths: Iterable[Path]) -> None:
        """Raises ProtectedFile if any of these could not be written now."""
        with _folder_lock(self._folder):
            self._manifest = ExportManifest.of(self._folder)
            reasons = {path: why for path in paths if (why := self._why_protected(_resolve_parent(path)))}
        if reasons:
            raise ProtectedFile(reasons)

    @contextmanager
    def guarding(self) -> Iterator[None]:
        """In the block, a change to a protected file raises ProtectedFile, and all others are recorded."""
        with suppress(OSError):  # `replacing` reports a folder that cannot be written
            self._folder.mkdir(parents=True, exist_ok=True)
        with _folder_lock(self._folder):
            self._manifest, self._started = ExportManifest.of(self._folder), time.time()
            try:
                with intercepting(self):
                    yield
            finally:
                self._save_manifest()

    def before_write(self, path: Path, *, appends: bool) -> None:
        path = _resolve_parent(path)
        if appends and not self._is_source(path) and self._why_protected(path):
            return  # appending loses nothing, and the file stays out of the manifest
        self.before_removal(path)
        self._record_write(path, None)

    def before_rename(self, old: Path, new: Path) -> None:
        if self._is_source(old):
            self._require_unprotected(_resolve_parent(old))
        self._require_unprotected(new := _resolve_parent(new))
        if self._output_name(new) and old.is_file():
            self._record_write(new, [file_digest(old), *([file_digest(new)] if new.is_file() else [])])

    def before_removal(self, path: Path) -> None:
        path = _resolve_parent(path)
        if self._output_name(path) in self._manifest.files or not self._is_from_this_export(path):
            self._require_unprotected(path)

    def adopt(self, paths: Iterable[Path]) -> None:
        """Records report files that another program wrote, which the audit hook cannot see."""
        with intercepting(None):
            for path in map(_resolve_parent, paths):
                if self._output_name(path) not in self._touched and self._is_from_this_export(path):
                    self._record_write(path, None)

    def _require_unprotected(self, path: Path) -> None:
        if why := self._why_protected(path):
            self.kept[path] = why
            raise ProtectedFile({path: why})

    def _why_protected(self, path: Path) -> str | None:
        if not os.path.lexists(path) or path.name.startswith(DRAFT_PREFIX):
            return None
        if self._is_source(path):
            return "is a source of this batch"
        if not (name := self._output_name(path)) or name in self._touched:
            return None
        if path.is_symlink():
            return "is a link"
        try:
            owner = self._owner(name, path)
        except OSError:
            return "cannot be read"
        if owner is None:
            if name in self._manifest.files:
                return "has been changed since queueloop wrote it"
            unknown = ", or has been changed since" if self._manifest.detected else ""
            return f"is not a file that queueloop wrote{unknown}"
        if owner in ("", self._batch) or self._may_replace(owner):
            return None
        return f"may be the only copy of the results of the batch {owner}"

    def _owner(self, name: str, path: Path) -> str | None:
        manifest = self._manifest
        if manifest.is_unchanged(name):
            return manifest.files[name].batch
        if not path.is_file():
            return None
        if self._own_hashes and file_digest(path) in self._own_hashes:
            return self._batch
        if name not in manifest.files and manifest.detected and manifest.detected.may_include_report(path):
            return manifest.detected.batch
        return None

    def _is_source(self, path: Path) -> bool:
        if path.name.startswith(DRAFT_PREFIX) or not (file := _inode(path)):
            return False
        if file in map(_inode, self._sources):
            return True
        name = self._output_name(path) or ""
        written = self._manifest.files.get(name)
        if name in self._touched or (written and written.former_source and written.batch == self._batch):
            return False
        return file in self._origin_inodes

    @cached_property
    def _origin_inodes(self) -> set[tuple[int, int] | None]:
        return {_inode(Path(origin)) for origin in self._origins}

    def _is_from_this_export(self, path: Path) -> bool:
        """Whether it was written during this export, as by a subprocess or C library that the hook misses."""
        return (
            path.is_file()
            and self._started <= path.lstat().st_mtime <= time.time()
            and not self._is_source(path)
        )

    def _output_name(self, path: Path) -> str | None:
        """The path within the folder. None for outside files, temporary files, the manifest and bytecode."""
        if not path.is_relative_to(self._folder) or path.name.startswith((DRAFT_PREFIX, MANIFEST_NAME)):
            return None
        within = path.relative_to(self._folder)
        return None if "__pycache__" in within.parts else str(within)

    def _record_write(self, path: Path, digests: list[str] | None) -> None:
        """Called before the change, so that a crash cannot leave a file of ours out of the manifest."""
        if name := self._output_name(path):
            if not self._touched:
                self._manifest.save()
            self._touched.add(name)
            self._manifest.add(name, ManifestEntry(self._batch, digests, str(path) in self._origins))

    def _save_manifest(self) -> None:
        for name in self._touched:
            written, path = self._manifest.files[name], self._folder / name
            if written.digests is None and path.is_file():
                self._manifest.files[name] = replace(written, digests=[file_digest(path)])
        if self._touched:
            self._touched = set()
            self._manifest.save()


def _resolve_parent(path: Path) -> Path:
    """Resolves symlinks in the folders, but not in the last component."""
    return real_path(path.parent) / path.name


def _inode(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


@contextmanager
def _folder_lock(folder: Path) -> Iterator[None]:
    """Locks the folder, so that two exports cannot interleave their files and manifest entries."""
    with ExitStack() as stack:
        with suppress(OSError):  # some network file systems have no locks
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
