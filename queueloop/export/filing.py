"""Filing documents in a folder under names made from their results, and undoing that."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from queueloop.errors import is_disk_full
from queueloop.export import filing_disk as disk
from queueloop.export.filing_disk import FilingError
from queueloop.export.filing_folder import FilingFolder
from queueloop.export.filing_log import LOG_NAME, Filing, open_log
from queueloop.export.filing_names import collision_key, is_numbered, name_for
from queueloop.runtime.blobs import digest_of


@dataclass(frozen=True)
class OriginalFile:
    id: str
    source: str
    digest: str  # SHA-256
    path: Path | None  # the user's own file, which may be gone or changed; None for a member of an archive
    result: Mapping[str, Any]
    read: Callable[[], bytes]  # the stored copy; may raise FileNotFoundError
    archive: Path | None = None  # a member's archive; if unknown, undo keeps the filed copy
    name: str = ""  # of the file, if the source does not end in it


@dataclass(frozen=True)
class FilingReport:
    filed: int  # after an undo, how many were undone
    unchanged: int
    problems: list[str]


def file_documents(
    batch: str,
    originals: Iterable[OriginalFile],
    folder: Path,
    template: str,
    *,
    move: bool,
    withdrawn: Iterable[str] = (),
) -> FilingReport:
    filed = unchanged = 0
    problems: list[str] = []
    withdrawn_ids = set(withdrawn)
    with _open_folder(folder) as target:
        for filing in _filings_of(target, batch):
            if filing.id in withdrawn_ids:
                with _collecting_errors(
                    problems, f"{filing.source} no longer counts, but its filing was not undone"
                ):
                    _undo(target, filing)
        for original in originals:
            with _collecting_errors(problems, f"{original.source} was not filed"):
                fresh = Filing(batch, original.id, original.digest, original.source)
                before = target.log.filings.get(fresh.key, fresh)
                filing = _with_original_path(target, target.recover(before), original)
                filing, changed = _ensure_copy(target, filing, original, template)
                if move and original.path:
                    with _collecting_errors(
                        problems, f"{original.source} is filed, but the original was not removed"
                    ):
                        changed |= _remove_original(target, filing, original.path)
                filed, unchanged = filed + changed, unchanged + (not changed)
    return FilingReport(filed, unchanged, problems)


def undo_filing(batch: str, folder: Path) -> FilingReport:
    if not os.path.lexists(folder / LOG_NAME):
        return FilingReport(0, 0, [])
    problems: list[str] = []
    with _open_folder(folder) as target:
        filings = _filings_of(target, batch)
        for filing in filings:
            with _collecting_errors(problems, f"The filing of {filing.source} was not undone"):
                _undo(target, filing)
    return FilingReport(len(filings) - len(problems), len(problems), problems)


@contextmanager
def _open_folder(folder: Path) -> Iterator[FilingFolder]:
    root = folder.resolve()
    with open_log(root) as log:
        target = FilingFolder(root, log)
        yield target
        target.remove_empty_folders()


@contextmanager
def _collecting_errors(problems: list[str], outcome: str) -> Iterator[None]:
    """Records an error in `problems`, so that the other documents are still filed. A full disk is raised."""
    try:
        yield
    except FilingError as error:
        problems.append(f"{outcome}: {error}.")
    except OSError as error:
        if is_disk_full(error):
            raise
        path = error.filename2 or error.filename
        problems.append(f"{outcome}: {error.strerror or error}{f' ({path})' if path else ''}.")


def _filings_of(target: FilingFolder, batch: str) -> list[Filing]:
    return [filing for filing in target.log.filings.values() if filing.batch == batch]


def _with_original_path(target: FilingFolder, filing: Filing, original: OriginalFile) -> Filing:
    """Updates the original's logged path if the user has moved it, unless filing itself has removed it."""
    home = original.path or original.archive
    if not home or filing.moved or filing.home == str(home.absolute()):
        return filing
    if filing.home and target.is_filed_copy(home):
        return filing
    digest = None if original.path else target.archive_digest(home)
    return replace(filing, home=str(home.absolute()), archive_digest=digest)


def _ensure_copy(
    target: FilingFolder, filing: Filing, original: OriginalFile, template: str
) -> tuple[Filing, bool]:
    """Ensures that the document has a copy under the right name. Also returns whether anything changed."""
    stem, extension = name_for(template, original.result, original.name or original.source)
    copy = target.copy_of(filing)
    if copy and filing.name and is_numbered(filing.name, stem, extension):
        return target.log.record(filing), False
    own_copy = copy if copy and target.owns_copy(filing) else None
    if own_copy and filing.name and collision_key(filing.name) == collision_key(stem + extension):
        # Only the case changes, so the new name collides with the copy itself. Go by a temporary name.
        filing = target.rename(filing, target.choose_name(filing.digest, f"{stem} renamed", extension))
        return _ensure_copy(target, filing, original, template)
    name = target.choose_name(filing.digest, stem, extension)
    if (equal := target.path(name)).exists():
        removed = bool(own_copy and disk.remove_duplicate(own_copy, equal, filing.digest))
        return target.adopt_existing(filing, name), removed
    if own_copy:
        return target.rename(filing, name), True
    return target.add(filing, name, *_content(original, copy)), True


def _content(original: OriginalFile, copy: Path | None) -> tuple[bytes, Path | None]:
    """The bytes that the result was read from, and the file that has them, if one does."""
    for path in filter(None, (original.path, copy)):
        with suppress(OSError):
            if path.is_file() and digest_of(content := path.read_bytes()) == original.digest:
                return content, path
    with suppress(FileNotFoundError):
        if digest_of(content := original.read()) == original.digest:
            return content, None
    raise FilingError(
        "the file is gone or changed, and so is its stored copy. Put it back and run the job again"
    )


def _remove_original(target: FilingFolder, filing: Filing, path: Path) -> bool:
    if not path.exists() or target.is_filed_copy(path):
        return False
    if disk.digest_at(path) != filing.digest:
        if filing.moved:
            return False  # another file has taken its name since
        raise FilingError("it has changed since it was read")
    copy = target.copy_of(filing)
    if path.is_symlink():
        raise FilingError("it is a symbolic link")
    if not copy or disk.digest_at(copy) != filing.digest:
        raise FilingError(f"its copy {filing.name} has been changed")
    if not filing.moved:
        target.log.record(replace(filing, moved=True, home=str(path.absolute())))
    if not disk.remove_duplicate(path, copy, filing.digest):
        raise FilingError("it or its copy changed at that moment, or they are one file")
    return True


def _undo(target: FilingFolder, filing: Filing) -> None:
    filing = target.recover(filing)
    copy, home = target.copy_of(filing), Path(filing.home) if filing.home else None
    if filing.moved and home:
        _restore_original(target, filing, copy, home)
    if copy and target.owns_copy(filing):
        _remove_copy(target, filing, copy, home)
    target.log.forget(filing)


def _restore_original(target: FilingFolder, filing: Filing, copy: Path | None, home: Path) -> None:
    """A moved file goes back as it is now, with any notes that the user has made in it."""
    if not copy:
        if disk.digest_at(home) == filing.digest:
            return
        target.log.forget(filing)
        raise FilingError(f"{filing.name or 'its copy'} is no longer in {target.root}. It came from {home}")
    content = copy.read_bytes()
    disk.discard_temp_file(home, digest_of(content))
    if not os.path.lexists(home):
        disk.make_folder(home.parent)
        disk.create(home, content, copy)
    elif disk.digest_at(home) not in (filing.digest, digest_of(content)):
        raise FilingError(f"another file is now at {home}. Move that away and try again; this one is {copy}")


def _remove_copy(target: FilingFolder, filing: Filing, copy: Path, home: Path | None) -> None:
    digest = disk.digest_at(copy)
    if digest != filing.digest and not (filing.moved and home and disk.digest_at(home) == digest):
        raise FilingError(f"{copy} has been changed. Delete it yourself if you do not need it")
    if home and filing.archive_digest and target.archive_digest(home) == filing.archive_digest:
        disk.remove(copy)
    elif not (home and digest and disk.remove_duplicate(copy, home, digest)):
        raise FilingError(f"{copy} may be the last copy. Delete it yourself if you do not need it")
