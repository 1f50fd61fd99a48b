"""Retrying, accepting or dismissing many items at once: all that match a filter, or those picked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from queueloop.api import accepting, listing, manage
from queueloop.api.change_log import note_change
from queueloop.api.listing import ItemFilter
from queueloop.core.formatting import counted
from queueloop.errors import UsageError
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

MOST_IDS = 10_000
Chosen = ItemFilter | Sequence[str]


def retry(session: Session, batch: str, chosen: Chosen) -> int:
    """A filter takes dismissed items, or items in review, only when it names that cause or status."""
    if isinstance(chosen, ItemFilter):
        if chosen.status not in (None, "failed", "needs_review"):
            raise UsageError("Only failed items and items in review can be retried.")
        records = _records(session, batch, replace(chosen, status=chosen.status or "failed"))
        if chosen.cause != "dismissed":
            records = (record for record in records if record.cause != "dismissed")
    else:
        records = _records(session, batch, chosen)
    return manage.retry_items(session, batch, records, _described(chosen))


def accept(session: Session, batch: str, chosen: Chosen) -> int:
    """A filter takes only the local model's unchecked answers, and passes over every other question."""
    if not isinstance(chosen, ItemFilter):
        return accepting.accept_named(session, batch, _records(session, batch, chosen), _described(chosen))
    if chosen.cause or chosen.status not in (None, "needs_review"):
        raise UsageError("Only items in review can be accepted.")
    records = _records(session, batch, replace(chosen, status="needs_review"))
    return accepting.accept_unchecked(session, batch, records, _described(chosen))


def dismiss(session: Session, batch: str, chosen: Chosen) -> int:
    """Completed items stay as they are."""
    records = _records(session, batch, chosen)
    ids = (record.id for record in records if record.status != "completed" and record.cause != "dismissed")
    count = 0
    while part := list(islice(ids, 500)):
        count += session.batches.abandon(batch, *manage.DISMISSED, *part)
    if count:
        note_change(session, batch, "dismiss", counted(count, "item") + _described(chosen))
    return count


def _records(session: Session, batch: str, chosen: Chosen) -> Iterator[ItemRecord]:
    """Any mistake is raised before the first record, so that it changes nothing."""
    if isinstance(chosen, ItemFilter):
        return listing.all_items(session, batch, replace(chosen, order="oldest"))
    if len(chosen) > MOST_IDS:
        raise UsageError(f"ids: give at most {MOST_IDS:,}, or a filter.")
    return iter(listing.items_by_id(session, batch, chosen))


def _described(chosen: Chosen) -> str:
    if not isinstance(chosen, ItemFilter):
        return ", picked by hand"
    parts = [f"{name} {value}" for name in ("status", "cause") if (value := getattr(chosen, name))]
    return "".join(f", {part}" for part in [*parts, *(["by a search"] if chosen.search.strip() else [])])
