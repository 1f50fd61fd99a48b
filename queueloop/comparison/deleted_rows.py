"""Rows whose items have been deleted: expired ones run again, and named ones are left out for all."""

import contextlib
from collections.abc import Sequence

from queueloop.comparison.candidates import Candidate
from queueloop.comparison.labelled_table import LabelledRow
from queueloop.ingest.deleted_inputs import DeletedInputs, is_expired
from queueloop.ingest.producer import item_fields
from queueloop.tracker.session import Session


def readmit_expired(session: Session, batch: str) -> None:
    tombstones = session.batches.tombstones(batch)
    tombstones.drop([name for name, stored in tombstones if is_expired(name, stored)])


def deleted_by_name(session: Session, candidate: Candidate, rows: Sequence[LabelledRow]) -> set[int]:
    """The numbers of the rows that were deleted from the candidate's batch."""
    if not (tombstones := list(session.batches.tombstones(candidate.plan.batch))):
        return set()
    assert candidate.plan.rows
    with contextlib.closing(DeletedInputs(tombstones, candidate.plan.spec.job)) as deleted:
        pairs = zip(rows, candidate.plan.rows.entries_so_far(), strict=True)
        return {row.number for row, entry in pairs if deleted.was_named(item_fields(entry))}
