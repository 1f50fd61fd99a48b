"""Rows whose items have been deleted: expired ones run again, and named ones are left out for all."""

import contextlib
from collections.abc import Sequence

from queueloop.comparison.candidates import Candidate
from queueloop.comparison.labelled_table import LabelledRow
from queueloop.ingest.deleted_inputs import DeletedInputs, is_expired
from queueloop.ingest.entries import Entry
from queueloop.ingest.identity import PYTHON_ROWS
from queueloop.ingest.producer import item_fields
from queueloop.tracker.session import Session


def readmit_expired(session: Session, batch: str) -> None:
    tombstones = session.batches.tombstones(batch)
    tombstones.drop([name for name, stored in tombstones if is_expired(name, stored)])


def deleted_by_name(session: Session, candidate: Candidate, rows: Sequence[LabelledRow]) -> set[int]:
    """The numbers of the rows that were deleted from the candidate's batch."""
    if not (tombstones := list(session.batches.tombstones(candidate.plan.batch))):
        return set()
    with contextlib.closing(DeletedInputs(tombstones, candidate.plan.spec.job)) as deleted:
        entries = (Entry(row.source, PYTHON_ROWS, row.number, row=row.input) for row in rows)
        return {entry.position for entry in entries if deleted.was_named(item_fields(entry))}
