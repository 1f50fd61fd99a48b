"""Dropping old traces and blobs. Results and identities stay, so nothing is paid for again."""

import time
from collections.abc import Iterator

from queueloop.api.configure import stored_spec
from queueloop.api.session import Session
from queueloop.loop.trace import blobs_in
from queueloop.tracker.records import ItemRecord


def apply_retention(session: Session) -> None:
    if session.settings.retention_days is None:
        return
    seconds = session.settings.retention_days * 86400
    for batch in session.batches.names():
        if session.batches.prune(batch, seconds):
            # Blobs written from now on belong to items that the walk below may miss.
            started = time.time()
            session.blobs(batch).sweep(_needed(session, batch), older_than=started)


def _needed(session: Session, batch: str) -> set[str]:
    needed = {spec.index.blob for spec in stored_spec(session, batch).all_jobs if spec.index}
    for holder in ("order", "superseded"):
        for record in session.batches.items(batch, holder):
            if "pruned" not in record.fields:
                if "row" not in record.fields:
                    needed.add(record.blob)
                needed.update(owner.blob for owner in _owners(session, batch, record))
                needed.update(blobs_in(session.batches.journal(batch, record.id)))
    return needed


def _owners(session: Session, batch: str, record: ItemRecord) -> Iterator[ItemRecord]:
    """They are done again when their sub-task is."""
    while "owner" in record.fields and (owner := session.batches.item(batch, record.fields["owner"])):
        yield (record := owner)
