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
from queueloop.export.audit_hooks import intercepting
from queueloop.export.record import RECORD_NAME, Record, Written, file_digest


class OutputFolder:
    """`may_replace` is asked about another batch's name. Content with a digest in `copies` is ours too."""

    def __init__(
        self,
        folder: Path,
        batch: str,
        *,
        sources: Collection[Path] = (),
        origins: Collection[str] = (),
        may_replace: Callable[[str], bool] = lambda _: True,
        copies: Collection[str] = (),
    ) -> None:
        self.kept: dict[Path, str] = {}  # what was left as it is, and why
        self._folder = real_path(folder)
        self._batch = batch
        self._sources = sources  # named by this command
        self._origins = origins  # of the batch's items
        self._may_replace = may_replace
        self._copies = copies
        self._record = Record(self._folder)
        self._touched: set[str] = set()
        self._started = time.time()

    def check(self, paths: Iterable[Path]) -> None:
        """Raises ProtectedFile if any of these could not be written now."""
        with _taking_turns(self._folder):
            self._record = Record.of(self._folder)
            obstacles = {path: why for path in paths if (why := self._obstacle(_located(path)))}
        if obstacles:
            raise ProtectedFile(obstacles)

    @contextmanager
    def guarding(self) -> Iterator[None]:
        """In the block, a change to a protected file raises ProtectedFile, and all others are recorded."""
        with suppress(OSError):  # `replacing` reports a folder that cannot be written
            self._folder.mkdir(parents=True, exist_ok=True)
        with _taking_turns(self._folder):
            self._record, self._started = Record.of(self._folder), time.time()
            try:
                with intercepting(self):
                    yield
            finally:
                self._settle()

    def before_write(self, path: Path, *, appends: bool) -> None:
        path = _located(path)
        if appends and not self._is_source(path) and self._obstacle(path):
            return  # nothing is lost, and the file stays the user's
        self.before_removal(path)
        self._note(path, None)

    def before_rename(self, old: Path, new: Path) -> None:
        if self._is_source(old):
            self._permit(_located(old))
        self._permit(new := _located(new))
        if self._name(new) and old.is_file():
            self._note(new, [file_digest(old), *([file_digest(new)] if new.is_file() else [])])

    def before_removal(self, path: Path) -> None:
        path = _located(path)
        if self._name(path) in self._record.files or not self._is_fresh(path):
            self._permit(path)

    def adopt(self, paths: Iterable[Path]) -> None:
        """Records the files of reports that had another program write them."""
        with intercepting(None):
            for path in map(_located, paths):
                if self._name(path) not in self._touched and self._is_fresh(path):
                    self._note(path, None)

    def _permit(self, path: Path) -> None:
        if why := self._obstacle(path):
            self.kept[path] = why
            raise ProtectedFile({path: why})

    def _obstacle(self, path: Path) -> str | None:
        if not os.path.lexists(path) or path.name.startswith(DRAFT_PREFIX):
            return None
        if self._is_source(path):
            return "is a source of this batch"
        if not (name := self._name(path)) or name in self._touched:
            return None
        if path.is_symlink():
            return "is a link"
        try:
            owner = self._owner(name, path)
        except OSError:
            return "cannot be read"
        if owner is None:
            if name in self._record.files:
                return "has been changed since queueloop wrote it"
            unknown = ", or has been changed since" if self._record.unrecorded else ""
            return f"is not a file that queueloop wrote{unknown}"
        if owner in ("", self._batch) or self._may_replace(owner):
            return None
        return f"may be the only copy of the results of the batch {owner}"

    def _owner(self, name: str, path: Path) -> str | None:
        record = self._record
        if record.is_unchanged(name):
            return record.files[name].batch
        if not path.is_file():
            return None
        if self._copies and file_digest(path) in self._copies:
            return self._batch
        if name not in record.files and record.unrecorded and record.unrecorded.may_hold_report(path):
            return record.unrecorded.batch
        return None

    def _is_source(self, path: Path) -> bool:
        if path.name.startswith(DRAFT_PREFIX) or not (file := _inode(path)):
            return False
        if file in map(_inode, self._sources):
            return True
        name = self._name(path) or ""
        written = self._record.files.get(name)
        if name in self._touched or (written and written.former_source and written.batch == self._batch):
            return False
        return file in self._origin_inodes

    @cached_property
    def _origin_inodes(self) -> set[tuple[int, int] | None]:
        return {_inode(Path(origin)) for origin in self._origins}

    def _is_fresh(self, path: Path) -> bool:
        """Made during this export, by a program or a C library that a report uses."""
        return (
            path.is_file()
            and self._started <= path.lstat().st_mtime <= time.time()
            and not self._is_source(path)
        )

    def _name(self, path: Path) -> str | None:
        """None for what is no output: a file elsewhere, a draft, or Python's own cache."""
        if not path.is_relative_to(self._folder) or path.name.startswith((DRAFT_PREFIX, RECORD_NAME)):
            return None
        within = path.relative_to(self._folder)
        return None if "__pycache__" in within.parts else str(within)

    def _note(self, path: Path, digests: list[str] | None) -> None:
        """Before the change, so that a crash leaves no file of ours that the record disowns."""
        if name := self._name(path):
            if not self._touched:
                self._record.save()
            self._touched.add(name)
            self._record.add(name, Written(self._batch, digests, str(path) in self._origins))

    def _settle(self) -> None:
        for name in self._touched:
            written, path = self._record.files[name], self._folder / name
            if written.digests is None and path.is_file():
                self._record.files[name] = replace(written, digests=[file_digest(path)])
        if self._touched:
            self._touched = set()
            self._record.save()


def _located(path: Path) -> Path:
    """A link keeps its own name."""
    return real_path(path.parent) / path.name


def _inode(path: Path) -> tuple[int, int] | None:
    try:
        facts = path.stat()
    except (OSError, ValueError):
        return None
    return facts.st_dev, facts.st_ino


@contextmanager
def _taking_turns(folder: Path) -> Iterator[None]:
    """So that the files in the folder belong together, and to its record."""
    with ExitStack() as stack:
        with suppress(OSError):  # some network file systems have no locks
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
