"""The Python API. Work happens in other processes, so these calls are safe inside a running event loop."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import structlog

from queueloop.api import exports, runs
from queueloop.api.batch_lookup import continued_plan
from queueloop.api.plan import check_runnable, make_plan
from queueloop.core.logs import configure_logs
from queueloop.core.progress import Watcher
from queueloop.core.results import Row, Summary
from queueloop.errors import QueueloopError
from queueloop.export.destinations import Destination
from queueloop.jobs.job_file import Assignments, built_in_jobs
from queueloop.jobs.spec import Spec
from queueloop.jobs.versions import batch_rows
from queueloop.runtime.spare_worker import spare_worker
from queueloop.settings import load_settings
from queueloop.tracker.session import open_session

PathLike = str | os.PathLike[str]


@spare_worker()
def run(
    job: PathLike,
    sources: PathLike | Sequence[PathLike],
    *,
    name: str | None = None,
    out: PathLike | None = None,
    model: str | None = None,
    base_url: str | None = None,
    price: tuple[float, float] | None = None,
    batch_api: bool | None = None,
    pack: int | None = None,
    escalate_to: str | None = None,
    escalate_price: tuple[float, float] | None = None,
    agreement: float | None = None,
    agree_on: Sequence[str] | None = None,
    max_cost: float | None = None,
    concurrency: int | None = None,
    options: Mapping[str, Any] | None = None,
    redo_outdated: bool = True,
) -> Summary:
    """Enqueue the sources and work until nothing is left or the batch stops, as `queueloop run` does.

    The rows are this job's and model's: those of another are done again, or stay in a batch of their own.
    Files are written only when `out` is given. Raises UsageError before anything is queued.
    """
    flags = {"model": model, "base_url": base_url, "max_cost": max_cost, "concurrency": concurrency}
    routes = {"batch_api": batch_api, "pack": pack, "escalate_to": escalate_to, "agreement": agreement}
    prices = {"price": price, "escalate_price": escalate_price}
    texts = {flag: given and ",".join(map(str, given)) for flag, given in prices.items()}
    settings = load_settings({**flags, **routes, **texts, "agree_on": agree_on})
    settings = settings.model_copy(update={"log_level": settings.log_level or "warning"})
    if not structlog.is_configured():
        configure_logs(settings.log_level or "warning", terminal=True, capture_libraries=False)
    paths = [sources] if isinstance(sources, str | os.PathLike) else sources
    destination = Destination(Path(out) if out else None)
    plan = make_plan(
        settings,
        os.fspath(job),
        [os.fspath(path) for path in paths],
        name=name,
        assignments=Assignments(values=options or {}),
        outputs=[Path(out)] if out else [],
    )
    check_runnable(plan.spec)
    exports.check_destination(plan.spec, destination)
    # In a second batch, a job's actions would be repeated, and its items would be duplicates of the first's.
    can_run_twice = not (plan.spec.job.act or any(map(_detects_duplicates, plan.spec.all_jobs)))
    with open_session(settings) as session:
        plan = continued_plan(session, plan, by_version=redo_outdated and can_run_twice)
        check_runnable(plan.spec)
        finished = runs.run(session, plan, destination, Watcher(), redo=redo_outdated)
    if finished.outcome.interrupted:
        raise KeyboardInterrupt
    if finished.problem:
        raise QueueloopError(finished.problem)
    if finished.delivered.problems:
        raise QueueloopError(" ".join(finished.delivered.problems))
    return finished.summary


def _detects_duplicates(spec: Spec) -> bool:
    return spec.job.memory in built_in_jobs() and spec.job.loop != "research"


def status(batch: str) -> Summary:
    """A batch's counts and spend now."""
    with open_session(load_settings()) as session:
        return session.batches.state(batch).summary


def rows(batch: str) -> Iterator[Row]:
    """Stream a batch's results, in the input's order."""
    with open_session(load_settings()) as session:
        session.batches.state(batch)
        yield from batch_rows(session, batch)
