"""Backing up everything that queueloop stores, and restoring it."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

import structlog

from queueloop.api.backup_file import HOME_FILES, BackupReader, BackupWriter, reading_backup, writing_backup
from queueloop.api.retention import is_retained
from queueloop.core.atomic import replacing
from queueloop.core.formatting import counted
from queueloop.core.progress import OnProgress, Progress
from queueloop.errors import UsageError
from queueloop.runtime.blobs import digest_of
from queueloop.runtime.disk import writing_to
from queueloop.runtime.embedded_redis.repair import AOF_FOLDER
from queueloop.runtime.embedded_redis.safety_copies import REPLACED, new_safety_copy
from queueloop.runtime.embedded_redis.server import redis_folder
from queueloop.runtime.shared_server import hold_stopped
from queueloop.settings import Settings
from queueloop.tracker import snapshot
from queueloop.tracker.memory import has_kept_entries
from queueloop.tracker.session import Session, open_session, storage_lock

log = structlog.get_logger()


@dataclass(frozen=True)
class BackupResult:
    batches: list[str]
    blobs: int
    lacking: int  # blobs that were missing or damaged in the store


@dataclass(frozen=True)
class RestoreResult:
    batches: list[str]
    made: float
    unfinished: int
    earlier_home: Path | None  # where the home's previous contents were moved


def back_up(session: Session, path: Path, on_progress: OnProgress = lambda _: None) -> BackupResult:
    path, home = path.resolve(), session.settings.home
    # The lock keeps retention and `delete` from removing blobs that the dumped keys refer to.
    with storage_lock(session), writing_backup(path) as backup:
        batches = backup.manifest.batches
        on_progress(Progress("Copying Redis"))
        with contextlib.closing(snapshot.read_keys(session.connection)) as pages:
            for entries in pages:
                backup.add_keys(entries)
                batches += sorted(set(snapshot.batches_in(entries)) - set(batches))
        if not (batches or has_kept_entries(session.connection)):
            raise UsageError(f"There are no batches in {_location(session)}, so no backup was written.")
        on_progress(Progress("Copying blobs"))
        counts = [_copy_blobs(session, batch, backup) for batch in batches]
        stored, lacking = sum(count for count, _ in counts), sum(count for _, count in counts)
        if lacking and path.exists():
            raise UsageError(
                f"{counted(lacking, 'blob')} in {session.settings.blob_location} cannot be read, and "
                f"{path} may hold the only copy, so it stays. Give the name of a new file."
            )
        for file in _home_files(home):
            backup.add_file(file.relative_to(home).as_posix(), file.read_bytes())
    return BackupResult(batches, stored, lacking)


def _copy_blobs(session: Session, batch: str, backup: BackupWriter) -> tuple[int, int]:
    """A blob is stored before any key refers to it, so listing them after the keys misses none."""
    blobs, copied, lacking = session.blobs(batch), set[str](), set[str]()
    for digest in blobs.digests():
        with contextlib.suppress(FileNotFoundError):
            if digest_of(content := blobs.get(digest)) == digest:
                backup.add_blob(batch, content)
                copied.add(digest)
        if digest not in copied:
            lacking.add(digest)
    for record in session.batches.items(batch):
        has_file = is_retained(record) and not {"row", "refusal"} & record.fields.keys()
        if has_file and record.blob not in copied and not blobs.has(record.blob):
            lacking.add(record.blob)
    return len(copied), len(lacking)


def restore(
    settings: Settings, path: Path, on_progress: OnProgress = lambda _: None, *, replace: bool = False
) -> RestoreResult:
    on_progress(Progress("Verifying the backup"))
    with reading_backup(path) as backup:
        earlier = _set_aside(settings) if replace and not settings.redis_url else None
        try:
            with open_session(settings, on_progress, restores=True) as session:
                with storage_lock(session):
                    _restore_into(session, backup, on_progress)
                batches = session.batches.names()
                left = sum(session.batches.state(batch).summary.left for batch in batches)
        except BaseException:
            if earlier:
                log.warning("restore_failed", earlier_home=str(earlier))
            raise
        return RestoreResult(batches, backup.manifest.made, left, earlier)


def _restore_into(session: Session, backup: BackupReader, on_progress: OnProgress) -> None:
    home = session.settings.home
    if session.batches.names() and not snapshot.is_half_restored(session.connection):
        raise _not_empty_error(session)
    on_progress(Progress("Restoring blobs"))
    for batch, content in backup.blobs():
        session.blobs(batch).put(content)
    with writing_to(home):
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name, content in backup.files.items():
        with replacing(home / name) as file:
            Path(file.name).chmod(0o600)
            file.write(content)
    on_progress(Progress("Restoring Redis"))
    if not snapshot.write_keys(session.connection, backup.keys()):
        raise _not_empty_error(session)


def _set_aside(settings: Settings) -> Path | None:
    """Moves the home's contents, even damaged ones, to a folder that can itself be used as a home."""
    home, folder = settings.home.resolve(), redis_folder(settings.home)
    if not (folder / AOF_FOLDER).exists():
        return None
    with writing_to(home), hold_stopped(folder) as is_unused:
        if not is_unused:
            raise UsageError(
                f"A worker, a dashboard or another command is using {home}, and would write what it "
                "knows into the restored batches. Stop it first, or restore into another QUEUELOOP_HOME."
            )
        earlier = new_safety_copy(home, REPLACED)
        # Redis's data first: a crash then leaves an empty home, and not batches without their blobs.
        for path in (folder / AOF_FOLDER, home / "blobs", *_home_files(home)):
            if path.exists():
                target = earlier / path.relative_to(home)
                target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                path.rename(target)
    return earlier


def _home_files(home: Path) -> list[Path]:
    return [file for pattern in HOME_FILES for file in sorted(home.glob(pattern))]


def _location(session: Session) -> str:
    return session.connection.address.label if session.settings.redis_url else str(session.settings.home)


def _not_empty_error(session: Session) -> UsageError:
    names = session.batches.names()
    advice = (
        "Restore into an empty database, with another number in QUEUELOOP_REDIS_URL; --replace works only on "
        "queueloop's own Redis."
        if session.settings.redis_url
        else "Restore into another QUEUELOOP_HOME, or add --replace, which sets these aside."
    )
    shown = ", ".join(names[:5]) + (", ..." if names[5:] else "")
    return UsageError(f"{_location(session)} holds batches ({shown}), so nothing was restored. {advice}")
