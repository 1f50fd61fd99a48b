"""Adds rows to a batch one request at a time, for a program that uses it as a service."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from queueloop.api.change_log import log_change
from queueloop.api.configure import refuse_partly_deleted
from queueloop.core.formatting import counted
from queueloop.errors import Conflict, ItemError, NotFound, UsageError
from queueloop.ingest.entries import Entry
from queueloop.ingest.identity import ADDED_ITEMS
from queueloop.ingest.producer import item_fields
from queueloop.ingest.python_values import given_id, json_row, with_whole_numbers
from queueloop.ingest.sources.limits import MB, ROW_CHARACTERS
from queueloop.jobs.job import Job
from queueloop.jobs.spec import Spec
from queueloop.jobs.templates import render_input, row_values
from queueloop.runtime.blobs import digest_of
from queueloop.tracker.additions import MAX_PRIORITY, Addition, store_additions
from queueloop.tracker.session import Session

MAX_ITEMS = 10_000  # Redis serves nobody else while it stores them


@dataclass(frozen=True)
class NewItem:
    input: Any  # a dict, a pydantic model or a text
    id: str | int | None = None  # the caller's own; without one, the item is always new
    priority: int = 0  # a higher one runs first


def add_items(session: Session, batch: str, items: Sequence[NewItem]) -> list[str]:
    """Adds all or none, and returns each item's id. A known `id` with the same input is the same item.

    Raises Conflict for a known `id` with other input. It lifts no stop, and starts no worker.
    """
    state = session.batches.state(batch)
    refuse_partly_deleted(state)
    job = _job_in(state.fields["spec"])
    if job.reads_files:
        raise UsageError(f"The items of {batch} are files, not rows. Enqueue them, or upload them to /files.")
    if len(items) > MAX_ITEMS:
        raise UsageError(f"Add at most {MAX_ITEMS:,} items at a time.")
    additions = [_checked(session, batch, job, item, index) for index, item in enumerate(items)]
    _refuse_repeated_ids(additions)
    if sum(len(each.fields["row"]) for each in additions) > ROW_CHARACTERS:
        raise UsageError(f"Add at most {ROW_CHARACTERS // MB} MB of input at a time.")
    result = store_additions(session.connection, batch, ADDED_ITEMS, additions)
    if result.verdict == "conflict":
        raise Conflict(
            f"The id {result.given_id!r} already stands for other input, so nothing was added. "
            "Give the new input another id."
        )
    if result.verdict != "ok":
        raise NotFound(f"The batch {batch} has been deleted, so nothing was added.")
    if result.first_today:  # an entry for each request would push all others out of the log
        log_change(session, batch, "items", f"{counted(result.new, 'new item')}, the first of the day")
    return list(result.ids)


def _refuse_repeated_ids(additions: Sequence[Addition]) -> None:
    first: dict[str, int] = {}
    for index, each in enumerate(additions):
        own_id = each.fields.get("given_id")
        if (
            own_id is not None
            and additions[first.setdefault(own_id, index)].fields["content"] != each.fields["content"]
        ):
            raise Conflict(
                f"items.{first[own_id]} and items.{index} have the id {own_id!r} and different input, so "
                "nothing was added. Give each its own id."
            )


@lru_cache(maxsize=32)
def _job_in(spec: str) -> Job:
    return Spec.model_validate_json(spec).job


def _checked(session: Session, batch: str, job: Job, item: NewItem, index: int) -> Addition:
    """A bad item is refused, not stored as failed: its id would then be taken when the client corrects it."""
    try:
        own_id, row = None if item.id is None else given_id(item.id), with_whole_numbers(json_row(item.input))
        if not row:
            raise ValueError("The input is empty.")
        fields = item_fields(Entry(own_id or "", ADDED_ITEMS, row=row, given_id=own_id))
        # A repeat gets its first answer, even if the job's template has changed since.
        if (problem := _template_problem(job, own_id, row)) and not (
            own_id and session.batches.item_with_given_id(batch, own_id)
        ):
            raise ValueError(problem)
        if type(item.priority) is not int or abs(item.priority) > MAX_PRIORITY:
            raise ValueError(f"A priority is a whole number from -{MAX_PRIORITY:,} to {MAX_PRIORITY:,}.")
    except (ItemError, ValueError) as error:
        raise UsageError(f"items.{index}: {error} Nothing was added.") from error
    if own_id is None:
        del fields["source"]  # add_items.lua numbers it
        return Addition(secrets.token_hex(8), fields, item.priority)
    # With the content, so that a late reply for a deleted item cannot reach the next one with its given id.
    return Addition(digest_of(f"added {own_id} {fields['content']}".encode())[:16], fields, item.priority)


def _template_problem(job: Job, own_id: str | None, row: dict[str, Any]) -> str | None:
    try:
        if job.input is not None:
            render_input(job.input, own_id or "added:1", job.options, row_values(row))
    except ValueError as error:
        return f"The job's `input` cannot be filled in: {error}"
    return None
