"""Dropping old traces and blobs, and deleting batches, so that nothing of them stays on disk.

Retention keeps results and identities, so nothing is paid for again.
"""

import contextlib
import shutil
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import structlog

from queueloop.api.memories import jobs_of
from queueloop.ingest.search_index.read_cache import ReadCache
from queueloop.ingest.sources import piped
from queueloop.loop.trace import blobs_in
from queueloop.runtime.embedded_redis.repair import DataDamaged
from queueloop.runtime.embedded_redis.safety_copies import DAMAGED, REPLACED, list_safety_copies
from queueloop.runtime.embedded_redis.server import drop_logs
from queueloop.tracker.erasure import Erasure
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session, open_session, storage_lock

_DAY = 86400
_READ_CACHE_SECONDS = 90 * _DAY
_RECENT_BLOB_SECONDS = 3600  # within which a scan or a worker tells the tracker of a blob that it has stored
_UNUSED_PIPED_SECONDS = _DAY  # standard input is saved before its batch exists

log = structlog.get_logger()


def apply_retention(session: Session) -> None:
    """Without `retention_days`, it only prunes the caches and finishes an interrupted delete."""
    days, home = session.settings.retention_days, session.settings.home
    erasure = Erasure(session.connection)
    ReadCache(home).drop_unused(days * _DAY if days else _READ_CACHE_SECONDS)
    if not (days or erasure.unfinished() or erasure.unswept() or piped.saved_names(home)):
        return
    with storage_lock(session, waits=False) as acquired:
        if not acquired:
            return  # a backup needs the blobs, and the next pass catches up
        if old := piped.saved_names(home, _UNUSED_PIPED_SECONDS):
            piped.delete_saved(home, old - _piped_in_use(session))
        if days:
            _drop_older_than(session, days * _DAY)
        for batch in erasure.unswept().difference(erasure.unfinished()):
            _sweep(session, batch)
        _erase(session)


def finish_erasing(session: Session, *, waits: bool = True) -> None:
    """One rewrite of Redis's files serves all that has been deleted so far, by any process."""
    if Erasure(session.connection).unfinished():
        with storage_lock(session, waits=waits) as acquired:
            if acquired:
                _erase(session)


def drop_copies_of(session: Session, batch: str, origins: Collection[int]) -> None:
    """Drops what else in the home may hold the items that were deleted from these origins."""
    home, paths = session.settings.home, session.batches.origins(batch)
    if own := piped.saved_names_in(paths.get(number, "") for number in origins):
        piped.delete_saved(home, own - _piped_in_use(session, without=batch))
    for copy in list_safety_copies(home, DAMAGED):
        _remove_copy(copy)


def erase_batch(session: Session, batch: str) -> None:
    """The batch must be stopped."""
    home, erasure = session.settings.home, Erasure(session.connection)
    with storage_lock(session):
        # First, so that a crash leaves a batch that can be deleted again.
        session.blobs(batch).delete_all()
        others = [name for name in session.batches.names() if name != batch]
        drop_copies_of(session, batch, session.batches.origins(batch))
        ReadCache(home).keep_only_for(others)
        for memory in _memories(session, [batch]) - _memories(session, others):
            erasure.delete_unused_memory(memory)
        for earlier in replaced_homes(session):
            if earlier.batches.find(batch):
                erase_batch(earlier, batch)
        had_workers = (state := session.batches.find(batch)) and state.summary.running
        erasure.begin(batch)
        session.batches.delete(batch)
        _erase(session)
        if had_workers:
            erasure.set_unswept(batch, True)  # they may still store blobs, which the next pass removes


def _drop_older_than(session: Session, seconds: float) -> None:
    home, erasure = session.settings.home, Erasure(session.connection)
    for batch in session.batches.names():
        session.batches.prune(batch, seconds)
        erasure.prune_superseded(batch, seconds)
    if old := piped.saved_names(home, seconds):
        piped.delete_saved(home, old - _piped_in_use(session, only_unfinished=True))
    for copy in list_safety_copies(home, DAMAGED):
        if time.time() - copy.stat().st_mtime > seconds:
            _remove_copy(copy)
    if erasure.unfinished():
        for earlier in replaced_homes(session):
            apply_retention(earlier)


def _erase(session: Session) -> None:
    """Removes what the tracker has dropped from the blob store and from Redis's files."""
    erasure = Erasure(session.connection)
    if not (batches := erasure.unfinished()):
        return
    for batch in batches:
        if (state := session.batches.find(batch)) and state.is_partly_deleted:
            session.batches.delete(batch)
        elif state and "deleted" in state.fields:
            erasure.drop_dead_replies(batch)
        _sweep(session, batch)
    if not erasure.rewrite_files():
        advice = "This Redis does not let queueloop rewrite them. Have its owner run BGREWRITEAOF and BGSAVE."
        log.warning("dropped_data_stays_in_redis_files", advice=advice)
    if not session.settings.redis_url:
        drop_logs(session.settings.home)
    for batch, deleted_at in batches.items():
        erasure.end(batch, deleted_at)


def _sweep(session: Session, batch: str) -> None:
    erasure, blobs = Erasure(session.connection), session.blobs(batch)
    # Keep blobs written from now on: the scan below may miss the items that refer to them.
    started, dropped = time.time(), erasure.dropped_blobs(batch)
    state = session.batches.find(batch)
    is_busy = bool(state and (state.summary.running or state.summary.enqueuing))
    erasure.set_unswept(batch, is_busy)
    if not state:
        blobs.delete_all()
    elif not blobs.is_empty():
        needed = _needed_blobs(session, batch)
        if is_busy:  # a recent blob may be for an item or a step that is not recorded yet
            blobs.sweep(needed, older_than=started - _RECENT_BLOB_SECONDS)
            blobs.sweep(_AllBut(dropped - needed), older_than=started)
        else:
            blobs.sweep(needed, older_than=started)
    erasure.forget_blobs(batch, dropped)


@dataclass(frozen=True)
class _AllBut:
    names: set[str]

    def __contains__(self, name: object) -> bool:
        return name not in self.names


def _needed_blobs(session: Session, batch: str) -> set[str]:
    needed = {spec.index.blob for spec in jobs_of(session, batch) if spec.index}
    for record in session.batches.all_items(batch):
        if is_retained(record):
            needed |= record.blobs
            needed.update(owner.blob for owner in _owners(session, batch, record))
            needed.update(blobs_in(session.batches.journal(batch, record.id)))
    return needed


def is_retained(record: ItemRecord) -> bool:
    return not ("pruned" in record.fields or (record.superseded and "cleared" in record.fields))


def _owners(session: Session, batch: str, record: ItemRecord) -> Iterator[ItemRecord]:
    """The item's ancestors. They need their blobs, since reopening a sub-task reruns them."""
    while "owner" in record.fields and (owner := session.batches.item(batch, record.fields["owner"])):
        yield (record := owner)


def _memories(session: Session, batches: list[str]) -> set[str]:
    found = filter(session.batches.find, batches)
    return {spec.memory_name for batch in found for spec in jobs_of(session, batch)}


def _piped_of(session: Session, batch: str) -> set[str]:
    return piped.saved_names_in(session.batches.origins(batch).values())


def _piped_in_use(session: Session, *, without: str | None = None, only_unfinished: bool = False) -> set[str]:
    used: set[str] = set()
    for batch in session.batches.names():
        if batch != without and (own := _piped_of(session, batch)) and (state := session.batches.find(batch)):
            summary = state.summary
            if not only_unfinished or summary.enqueuing or not 0 < summary.completed == summary.total:
                used |= own
    return used


def replaced_homes(session: Session) -> Iterator[Session]:
    for copy in list_safety_copies(session.settings.home, REPLACED):
        # Use only its own blob folder: a shared store holds the restored batches under the same names.
        settings = session.settings.overridden({"home": copy, "redis_url": None, "blob_url": None})
        with contextlib.ExitStack() as stack:
            try:
                earlier = stack.enter_context(open_session(settings))
            except DataDamaged:
                _remove_copy(copy)
            else:
                yield earlier


def _remove_copy(copy: Path) -> None:
    shutil.rmtree(copy)
    log.warning("damaged_copy_removed", copy=str(copy), why="It may hold what was deleted.")
