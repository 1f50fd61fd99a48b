"""`queueloop.run`, `rows` and `status`: a job file's batch by its name, with results as dicts."""

from collections.abc import Iterator
from typing import Any, Unpack

from queueloop.core.results import Row, Summary
from queueloop.jobs.versions import batch_rows
from queueloop.python_api.batch import as_source
from queueloop.python_api.call import Call
from queueloop.python_api.inputs import Source, inputs_of
from queueloop.python_api.job import Job
from queueloop.python_api.keep_alive import connected
from queueloop.python_api.options import PathLike, RunOptions, settings_for


def run(job: PathLike | Job[Any], sources: Source, **options: Unpack[RunOptions]) -> Summary:
    """As `Job.run`, but texts are paths, and it shows no progress unless it is asked to."""
    loaded = job if isinstance(job, Job) else Job.load(job)
    inputs = inputs_of(as_source(sources), options.get("id"), reads_files=True)
    return Call(loaded.definition, inputs, {"progress": False, **options}).run().summary


def status(batch: str) -> Summary:
    """A batch's counts and spend now."""
    with connected(settings_for({})) as session:
        return session.batches.state(batch).summary


def rows(batch: str) -> Iterator[Row]:
    """Stream a batch's results, in the input's order."""
    with connected(settings_for({})) as session:
        session.batches.state(batch)
        yield from batch_rows(session, batch)
