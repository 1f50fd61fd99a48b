"""Retrying, accepting or dismissing many items at once: all that match a filter, or those picked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from queueloop.api import accepting, listing, manage
from queueloop.api.change_log import log_change
from queueloop.api.listing import ItemFilter
from queueloop.core.formatting import counted
from queueloop.errors import UsageError
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

MAX_IDS = 10_000
Selection = ItemFilter | Sequence[str]


def retry(session: Session, batch: str, selection: Selection) -> int:
    """A filter includes dismissed items, or items in review, only if it names that cause or status."""
    if isinstance(selection, ItemFilter):
        if selection.status not in (None, "failed", "needs_review"):
            raise UsageError("Only failed items and items in review can be retried.")
        records = _records(session, batch, replace(selection, status=selection.status or "failed"))
        if selection.cause != "dismissed":
            records = (record for record in records if not record.is_dismissed)
    else:
        records = _records(session, batch, selection)
    return manage.retry_items(session, batch, records, _log_detail(selection))


def accept(session: Session, batch: str, selection: Selection) -> int:
    """A filter accepts only the local model's unchecked answers, and skips every other question."""
    if not isinstance(selection, ItemFilter):
        records = _records(session, batch, selection)
        return accepting.accept_named(session, batch, records, _log_detail(selection))
    if selection.cause or selection.status not in (None, "needs_review"):
        raise UsageError("Only items in review can be accepted.")
    records = _records(session, batch, replace(selection, status="needs_review"))
    return accepting.accept_unchecked(session, batch, records, _log_detail(selection))


def dismiss(session: Session, batch: str, selection: Selection) -> int:
    """Completed items stay as they are."""
    records = _records(session, batch, selection)
    ids = (record.id for record in records if record.status != "completed" and not record.is_dismissed)
    count = 0
    while part := list(islice(ids, 500)):
        count += session.batches.abandon(batch, *manage.DISMISSED, *part)
    if count:
        log_change(session, batch, "dismiss", counted(count, "item") + _log_detail(selection))
    return count


def _records(session: Session, batch: str, selection: Selection) -> Iterator[ItemRecord]:
    """Validates everything before it yields a record, so that a bad request changes nothing."""
    if isinstance(selection, ItemFilter):
        return listing.all_items(session, batch, replace(selection, order="oldest"))
    if len(selection) > MAX_IDS:
        raise UsageError(f"ids: give at most {MAX_IDS:,}, or a filter.")
    return iter(listing.items_by_id(session, batch, selection))


def _log_detail(selection: Selection) -> str:
    if not isinstance(selection, ItemFilter):
        return ", picked by hand"
    parts = [f"{name} {value}" for name in ("status", "cause") if (value := getattr(selection, name))]
    return "".join(f", {part}" for part in [*parts, *(["by a search"] if selection.search.strip() else [])])
