"""Checks whether a command may switch a batch to another job or model."""

from collections.abc import Iterator

from queueloop.api.moved_files import is_within
from queueloop.api.plan import BatchPlan
from queueloop.core.formatting import counted
from queueloop.errors import UsageError
from queueloop.jobs.spec import Spec
from queueloop.tracker.batches import BatchState
from queueloop.tracker.records import PENDING_SETS, ItemRecord
from queueloop.tracker.session import Session


def refuse_while_running(session: Session, state: BatchState, stored: Spec, spec: Spec) -> None:
    """A running command must get the results of the job and model that it was started with."""
    batch = state.summary.batch
    if spec.fingerprint != state.fields["fingerprint"] and session.batches.has_heartbeat(batch):
        other = "model" if spec.job_version == stored.job_version else "job, or another version of the job"
        raise UsageError(
            f"The batch {batch} is being worked on with another {other} ({stored.name}, "
            f"{stored.model.label}). Wait for that command or stop it, or use another --name."
        )


def refuse_other_job(session: Session, state: BatchState, stored: Spec, plan: BatchPlan) -> None:
    """Items queued for one job must not go to another, unless that job is run on their sources."""
    summary = state.summary
    if summary.left and not summary.stopped_by and session.fleet.serves(plan.batch):
        raise UsageError(
            f"The batch {plan.batch} is being worked on with another job ({stored.name}). "
            "Wait until it ends, or use another --name."
        )
    others = origins_outside(session, plan)
    if left := sum(record.origin in others for record in _unfinished(session, plan.batch)):
        raise UsageError(
            f"The batch {plan.batch} has {counted(left, 'unfinished item')} of another job ({stored.name}). "
            "Finish those first, or use another --name."
        )


def origins_outside(session: Session, plan: BatchPlan) -> set[int]:
    """The batch's files that are not among this command's sources."""
    origins, here = session.batches.origins(plan.batch).items(), plan.origins
    return {number for number, path in origins if not is_within(plan.moves.get(path, path), here)}


def _unfinished(session: Session, batch: str) -> Iterator[ItemRecord]:
    for set_name in (*PENDING_SETS, "running", "failed:cancelled"):
        yield from session.batches.items(batch, set_name)
