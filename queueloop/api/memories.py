"""Finding a job's memory, and the jobs and results that share it."""

from collections.abc import Iterator
from typing import Any

from queueloop.jobs.spec import Spec
from queueloop.jobs.versions import JobVersions
from queueloop.tracker.memory import JobMemory
from queueloop.tracker.session import Session


def open_memory(session: Session, name: str) -> JobMemory:
    return JobMemory(session.connection, name)


def jobs_of(session: Session, batch: str) -> list[Spec]:
    """Every version of the batch's job and of its children."""
    return [spec for version in JobVersions(session, batch).all.values() for spec in version.all_jobs]


def results_sharing(session: Session, name: str) -> Iterator[dict[str, Any]]:
    """The results, in every batch, of the jobs that use this memory."""
    for batch in session.batches.names():
        if all(spec.memory_name != name for spec in jobs_of(session, batch)):
            continue
        versions = JobVersions(session, batch)
        for record in session.batches.items(batch):
            if versions.spec_of(record).memory_name == name and (result := record.to_row().result):
                yield result
