"""Checks a plan's source batches and its --where, before anything is queued."""

import os
from collections import deque
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from queueloop.api.plan import BatchPlan, check_input_template
from queueloop.api.selection import WHERE_FIELD
from queueloop.core.validation import did_you_mean
from queueloop.errors import NotFound, UsageError
from queueloop.ingest.batch_source import PREFIX, batches_read_by, rows_of_batch
from queueloop.ingest.entries import Entry
from queueloop.ingest.given_ids import with_given_ids
from queueloop.ingest.where import ABSENT, NO_PARENT, cells_at, paths_in
from queueloop.tracker.session import Session

_MAX_NAMES = 1000  # that a suggestion is picked from
_MAX_LISTED = 20


def check_selection(session: Session, plan: BatchPlan, *, is_scheduled: bool) -> None:
    """A schedule cannot take another name, so it may change its conditions."""
    for name in plan.selection.batches:
        _check_source_batch(session, plan.batch, name)
    if not is_scheduled:
        _refuse_other_where(session, plan)
    if plan.selection.where:
        _check_fields(session, plan)
    for name in plan.selection.batches:
        check_input_template(plan.spec.job, _chosen_entries(session, plan, name))
        if plan.id_column:
            deque(with_given_ids(_chosen_entries(session, plan, name), plan.id_column), maxlen=0)


def _chosen_entries(session: Session, plan: BatchPlan, name: str) -> Iterator[Entry]:
    rows = (row for row in rows_of_batch(session, name) if row.status == "completed")
    return (row.entry for row in rows if plan.selection.where.matches(row.fields))


def _check_source_batch(session: Session, batch: str, name: str) -> None:
    source = PREFIX + name
    if name == batch:
        raise UsageError(f"The batch {batch} cannot be its own source. Use another --name.")
    if not (state := session.batches.find(name)):
        as_file = f" For the file of that name, write ./{source}." if os.path.lexists(source) else ""
        raise NotFound(
            f"There is no batch named {name!r}{did_you_mean(name, session.batches.names())}. "
            f"`queueloop status` lists the batches.{as_file}"
        )
    if state.is_partly_deleted:
        raise UsageError(f"The batch {name} is partly deleted, so it cannot be a source.")
    upstream = [name]
    for each in upstream:
        upstream += [other for other in batches_read_by(session, each) if other not in upstream]
    if batch in upstream and session.batches.find(batch):
        raise UsageError(
            f"The rows of {name} come from {batch}, which cannot be its own source. Use another --name."
        )


def _refuse_other_where(session: Session, plan: BatchPlan) -> None:
    state = session.batches.find(plan.batch)
    stored = state and state.fields.get(WHERE_FIELD)
    if state and state.summary.total and stored != plan.selection.stored_where:
        raise UsageError(
            f"The rows of {plan.batch} were chosen {f'with {stored}' if stored else 'without --where'}. "
            "Do the same to continue it, or use another --name."
        )


def _check_fields(session: Session, plan: BatchPlan) -> None:
    """A field is unknown if a row lacks it and none has it. Usually the first row settles that."""
    unseen, lacked = plan.selection.where.fields, set()
    names: dict[str, None] = {}
    for row in _all_rows(session, plan):
        cells = {field: list(cells_at(row, field)) for field in unseen}
        lacked |= {field for field in unseen if ABSENT in cells[field]}
        unseen = [field for field in unseen if all(cell in (ABSENT, NO_PARENT) for cell in cells[field])]
        if not unseen:
            return
        names |= dict.fromkeys(islice(paths_in(row), max(0, _MAX_NAMES - len(names))))
    if unknown := next((field for field in unseen if field in lacked), None):
        plain = [name for name in names if not name.startswith(("input.", "result."))] or list(names)
        same = [name for name in plain if unknown.lower() in (name.lower(), name.lower().rpartition(".")[2])]
        hint = f" (did you mean {same[0]}?)" if same else did_you_mean(unknown, names)
        listed = ", ".join(plain[:_MAX_LISTED]) + ", ..." * (len(plain) > _MAX_LISTED)
        raise UsageError(f"--where: no row has the field {unknown!r}{hint}. The fields are: {listed}.")


def _all_rows(session: Session, plan: BatchPlan) -> Iterator[Mapping[str, Any]]:
    for name in plan.selection.batches:
        yield from (row.fields for row in rows_of_batch(session, name))
    for entry in plan.entries_on_disk():
        if isinstance(entry, Entry) and entry.row is not None:
            yield entry.row
