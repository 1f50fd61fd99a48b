"""Changing a batch or one of its items: pause, cancel, retry, undo, dismiss, delete."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice

import structlog

from queueloop.api.change_log import log_change
from queueloop.api.configure import adjust_batch, describe_limits
from queueloop.api.job_change import origins_outside
from queueloop.api.job_reload import reloaded_spec
from queueloop.api.plan import BatchPlan
from queueloop.api.provider_batches import cancel_provider_batches, overview_of
from queueloop.api.retention import erase_batch
from queueloop.core.formatting import counted
from queueloop.errors import NotFound, UsageError
from queueloop.ingest.originals import has_input
from queueloop.jobs.versions import JobVersions, stored_spec
from queueloop.models.choice import ModelChoice
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session

DISMISSED = ("dismissed", "It was dismissed.")
_CANCELLED = ("cancelled", "The batch was cancelled before this item ended.")
_MIN_ID_PREFIX = 4

log = structlog.get_logger()


def find_item(session: Session, batch: str, item: str) -> ItemRecord:
    """By its id, the id that its user gave it, its source, or the start of its id."""
    session.batches.state(batch)
    if record := session.batches.item_by_either_id(batch, item):
        return record
    found = [
        record
        for record in session.batches.items(batch)
        if item in (record.source, record.id) or (len(item) >= _MIN_ID_PREFIX and record.id.startswith(item))
    ]
    found = [record for record in found if item in (record.source, record.id)] or found
    if len(found) > 1:
        newest = sorted(found, key=lambda record: (record.detached, -float(record.fields.get("arrived", 0))))
        named = (record.id + " (an earlier file)" * record.detached for record in newest[:10])
        raise UsageError(f"{item!r} could be any of these items: {', '.join(named)}.")
    if not found:
        raise NotFound(f"The batch {batch} has no item {item!r}. Give an id or a source from its results.")
    return found[0]


def pause(session: Session, batch: str) -> None:
    session.batches.state(batch)
    session.batches.stop(batch, "user", "It was paused.")
    log_change(session, batch, "pause")


def resume(session: Session, batch: str, flags: Collection[str] = ()) -> None:
    adjust_batch(session, batch, flags, new_code=False)
    session.batches.resume(batch)
    log_change(session, batch, "resume", describe_limits(session, flags))


def cancel(session: Session, batch: str) -> int:
    session.batches.state(batch)
    session.batches.stop(batch, "user", "It was cancelled.", quiet=True)
    count = session.batches.abandon(batch, *_CANCELLED)
    log_change(session, batch, "cancel", counted(count, "item"))
    cancel_provider_batches(session, batch)
    return count


def dismiss(session: Session, batch: str, item: str) -> ItemRecord:
    record = find_item(session, batch, item)
    is_document = JobVersions(session, batch).spec_of(record).job.keeps_books
    if not session.batches.abandon(batch, *DISMISSED, record.id, even_completed=is_document):
        raise UsageError(
            f"{record.source} is completed, so it cannot be dismissed. `queueloop correct` changes it."
        )
    log_change(session, batch, "dismiss", "1 item", record.id)
    return record


def delete(session: Session, batch: str) -> None:
    state = session.batches.state(batch)
    session.batches.stop(batch, "user", "It is being deleted.", quiet=True)
    if state.summary.provider_batches:
        session.batches.abandon(batch, *_CANCELLED)
        cancel_provider_batches(session, batch)
        for left in overview_of(session, batch).records:
            advice = "It may be billed, and its files stay. Cancel and delete it in the provider's console."
            log.warning(
                "provider_batch_left_open", id=left.id or "unknown", requests=left.lines, advice=advice
            )
    log_change(session, batch, "delete")
    erase_batch(session, batch)


def retry(
    session: Session,
    batch: str,
    kinds: Collection[str] = (),
    model: ModelChoice | None = None,
    flags: Collection[str] = (),
) -> int:
    """Failed items get fresh attempts. The kind `needs_review` picks the items in review."""
    failed = session.batches.items(batch, "failed")
    records = (r for r in failed if (r.cause in kinds if kinds else not r.is_dismissed))
    in_review = session.batches.items(batch, "needs_review") if "needs_review" in kinds else ()
    how = [*kinds, model and f"with {model.label}", describe_limits(session, flags)]
    detail = "".join(f", {part}" for part in how if part)
    return retry_items(session, batch, chain(records, in_review), detail, model, flags)


def retry_items(
    session: Session,
    batch: str,
    records: Iterable[ItemRecord],
    detail: str,
    model: ModelChoice | None = None,
    flags: Collection[str] = (),
) -> int:
    """Reopens those that are failed or in review. `detail` says how they were chosen, for the change log."""
    edited = reloaded_spec(session, batch, stored_spec(session, batch))
    adjust_batch(session, batch, flags, edit=lambda _: edited.model_copy(update={"retry_model": model}))
    versions = JobVersions(session, batch)
    fields = {"retried": "1" if model else None, "fresh": "1", "reviewed": None}
    count, was_cancelled = 0, False
    for chunk in _in_chunks(session, batch, records):
        groups: dict[tuple[str, ...], list[ItemRecord]] = defaultdict(list)  # by the fields to unset
        for record in chunk:
            unpinned = () if versions.is_of_another_job(record) else ("pinned",)
            if record.status == "failed":
                groups[unpinned].append(record)
            elif record.status == "needs_review" and has_input(session, batch, record):
                groups[(*unpinned, "carried")].append(record)
        for unset, group in groups.items():
            count += session.batches.reopen(batch, group, fields | dict.fromkeys(unset))
        was_cancelled |= any(record.cause == "cancelled" for record in chunk)
    if was_cancelled:
        session.batches.resume(batch)
    if count or flags:
        log_change(session, batch, "retry", counted(count, "item") + detail)
    return count


def redo_outdated(session: Session, plan: BatchPlan, items: Sequence[str] | None = None) -> int:
    """Reopens outdated items. Those of another job are skipped, unless the plan names their sources."""
    batch, versions, others = plan.batch, JobVersions(session, plan.batch), origins_outside(session, plan)
    if not versions.state.summary.outdated:
        return 0
    records = session.batches.items(batch) if items is None else session.batches.items_named(batch, items)
    outdated = (
        record
        for record in filter(None, records)
        if versions.is_outdated(record)
        and not (versions.is_of_another_job(record) and record.origin in others)
        and has_input(session, batch, record)
    )
    fields = dict.fromkeys(("retried", "carried", "reviewed", "pinned"))
    return sum(session.batches.reopen(batch, chunk, fields) for chunk in _in_chunks(session, batch, outdated))


def undo(session: Session, batch: str, item: str | None = None) -> int:
    """Have the job take back what it did for one item, or for all."""
    session.batches.state(batch)
    picked = find_item(session, batch, item) if item else None
    records = [picked] if picked else session.batches.items(batch)
    count = sum(
        session.batches.reopen(batch, [record], {"undo": record.fields["outcome"]})
        for record in records
        if "acted" in record.fields and record.to_row().result and has_input(session, batch, record)
    )
    if count:
        adjust_batch(session, batch)
        log_change(session, batch, "undo", counted(count, "item"), picked.id if picked else None)
    return count


def _in_chunks(session: Session, batch: str, records: Iterable[ItemRecord]) -> Iterator[list[ItemRecord]]:
    # A standing worker may fail a reopened item again during this loop. Skip it, or it is retried twice.
    started = session.batches.state(batch).now
    due = (record for record in records if float(record.fields.get("ended", "inf")) <= started)
    while chunk := list(islice(due, 500)):
        yield chunk
