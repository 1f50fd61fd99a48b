"""Finding a job's memory, and the jobs and results that share it."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import Any

from queueloop.jobs.spec import Spec
from queueloop.jobs.versions import JobVersions
from queueloop.tracker.memory import JobMemory, lessons_of, rewrite_lesson
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.session import Session


def open_memory(session: Session, name: str) -> JobMemory:
    return JobMemory(session.connection, name)


def jobs_of(session: Session, batch: str) -> list[Spec]:
    """Every version of the batch's job and of its children."""
    return [spec for version in JobVersions(session, batch).all.values() for spec in version.all_jobs]


def results_sharing(session: Session, name: str) -> Iterator[dict[str, Any]]:
    """The results, in every batch, of the jobs that use this memory."""
    for batch in _batches_using(session, {name}):
        versions = JobVersions(session, batch)
        for record in session.batches.items(batch):
            if versions.spec_of(record).memory_name == name and (result := record.to_row().result):
                yield result


def forget_lessons(session: Session, batch: str, records: Sequence[ItemRecord]) -> None:
    """Takes what these items' answers have added out of the lists that all items share."""
    if not (entries := {entry for record in records for entry in lessons_of(record)}):
        return
    change = partial(_without, {f"{batch}/{record.id}" for record in records})
    for memory, key in entries:
        open_memory(session, memory).rewrite(key, change)
    for other in _batches_using(session, {memory for memory, _ in entries}):
        for record in session.batches.all_items(other):
            for entry, field in lessons_of(record).items():
                if entry in entries:
                    rewrite_lesson(session.connection, other, record.id, field, change)


def _without(names: Collection[str], value: Any) -> Any:
    """An element of a list says whose it is with `"item": "BATCH/ID"`."""
    if isinstance(value, dict):
        return {key: _without(names, inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [one for one in value if not (isinstance(one, dict) and str(one.get("item")) in names)]
    return value


def _batches_using(session: Session, memories: Collection[str]) -> Iterator[str]:
    for batch in session.batches.names():
        if any(spec.memory_name in memories for spec in jobs_of(session, batch)):
            yield batch
