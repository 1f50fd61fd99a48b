"""Walking source folders, without junk files, unfinished downloads and queueloop's own exports."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from queueloop.core.paths import displayable, real_path
from queueloop.errors import ItemError
from queueloop.export.manifest import ExportFinder
from queueloop.ingest.entries import Entry, Skipped
from queueloop.ingest.sources.maildir import is_maildir, is_maildir_metadata, is_subfolder
from queueloop.ingest.sources.names import PARTIAL_SUFFIXES, is_junk_file, is_junk_folder, natural_order


class FoundFile(NamedTuple):
    source: str
    path: Path


class FolderWalker:
    """Finds what is under `roots`, entering each folder once however many links lead to it."""

    def __init__(self, roots: Sequence[Path], exclude: Sequence[Path], *, with_exports: bool = False) -> None:
        self._exports = None if with_exports else ExportFinder()
        self._roots = list(roots)
        self._excluded = {real_path(path) for path in exclude}
        self._entered = [real_path(root) for root in roots]  # and the folders that links led to

    def __iter__(self) -> Iterator[FoundFile | Entry | Skipped]:
        for root in self._roots:
            if os.path.isdir(root):  # noqa: PTH112 (Path.is_dir raises where permission is missing)
                yield from self._below(root)
            else:
                yield FoundFile(displayable(root.name), root)

    def _below(self, root: Path) -> Iterator[FoundFile | Entry | Skipped]:
        stack = [self._children(root, "")]  # iterative: folders may nest past the recursion limit
        while stack:
            child = next(stack[-1], None)
            if child is None:
                stack.pop()
            elif isinstance(child, FoundFile) and child.source.endswith("/"):
                stack.append(self._children(child.path, child.source))
            else:
                yield child

    def _children(self, folder: Path, prefix: str) -> Iterator[FoundFile | Entry | Skipped]:
        own_source = prefix.rstrip("/") or displayable(folder.name)
        try:
            with os.scandir(folder) as listing:
                names = {child.name for child in listing}
        except OSError as error:
            message = f"The folder cannot be read: {error.strerror}. Check its permissions."
            yield Entry(own_source, folder, error=ItemError("unreadable", message))
            return
        if names & {"_delta_log", ".hoodie"}:
            message = "The files of a Delta or Hudi table also hold its deleted rows. Export it as Parquet."
            yield Entry(own_source, folder, error=ItemError("unsupported", message))
            return
        if is_maildir(folder):
            names = {name for name in names if not is_maildir_metadata(name)}
        for name in sorted(names, key=natural_order):
            path, source = folder / name, prefix + displayable(name)
            if os.path.isdir(path):  # noqa: PTH112
                if name.endswith(".download"):  # Safari downloads into a folder
                    yield Skipped(source, "it is still being downloaded")
                elif name == "_temporary" and os.path.isdir(path / "0"):  # noqa: PTH112
                    yield Skipped(source, "Spark has not finished writing it")
                elif (not is_junk_folder(name) or is_subfolder(path)) and self._may_enter(path):
                    yield FoundFile(source + "/", path)
            elif (
                is_junk_file(name)
                or path in self._excluded
                or (self._exports and self._exports.is_export(path))
            ):
                continue
            elif reason := _why_unfinished(name, names):
                yield Skipped(source, reason)
            else:
                yield FoundFile(source, path)

    def _may_enter(self, folder: Path) -> bool:
        target = real_path(folder)
        if not folder.is_symlink():
            return target not in self._excluded and target not in self._entered
        if any(target.is_relative_to(excluded) for excluded in self._excluded - {*self._entered}):
            return False
        leads_back_up = any(real_path(parent).is_relative_to(target) for parent in folder.parents)
        if leads_back_up or any(is_reached_by_walk(target, entered) for entered in self._entered):
            return False
        self._entered.append(target)
        return True


def is_reached_by_walk(path: Path, folder: Path) -> bool:
    """Whether a walk of `folder` reaches `path`. Both must have their symlinks resolved."""
    return path.is_relative_to(folder) and not any(map(is_junk_folder, path.relative_to(folder).parts))


def _why_unfinished(name: str, siblings: set[str]) -> str | None:
    if name.lower().endswith(PARTIAL_SUFFIXES):
        return "its name marks it as unfinished"
    if name + ".part" in siblings:  # Firefox reserves the final name with an empty file
        return "it is still being downloaded"
    if name.startswith(".") and name.endswith(".icloud"):
        return "it has not been downloaded from iCloud"
    return None
