"""`queueloop.compare`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from numbers import Number
from pathlib import Path
from typing import Any, Unpack

from queueloop.comparison.candidates import plan_candidates, settings_per_model
from queueloop.comparison.labelled_table import LabelledTable, Labels, read_labelled, read_labelled_file
from queueloop.comparison.result import Comparison, check_out
from queueloop.comparison.running import run_candidates
from queueloop.errors import UsageError
from queueloop.jobs.job_file import PythonJob
from queueloop.python_api.background import BackgroundRun
from queueloop.python_api.call import POLL_SECONDS, attending, stop_spending
from queueloop.python_api.inputs import Source, inputs_of
from queueloop.python_api.job import Job
from queueloop.python_api.keep_alive import connected, refuse_in_worker
from queueloop.python_api.options import LimitOptions, PathLike, Price, naming_keywords, settings_for

AnyJob = Job[Any] | PathLike


def compare(
    jobs: AnyJob | Iterable[AnyJob] | Mapping[str, AnyJob],
    rows: Source,
    *,
    label: Labels,
    model: str | Sequence[str] | None = None,
    base_url: str | Sequence[str | None] | None = None,
    price: Price | Sequence[Price | None] | None = None,
    sample: int | None = None,
    out: PathLike | None = None,
    encoding: str | None = None,
    progress: bool = True,
    **limits: Unpack[LimitOptions],
) -> Comparison:
    """Runs each job with each model on labelled rows, and compares accuracy, cost and time.

    The `label` columns never reach a job, and no job acts. The same call again pays only for what is new.
    `max_cost` holds for all the candidates together. Raises UsageError before anything is spent.
    """
    refuse_in_worker()
    settings = settings_for({**limits, "encoding": encoding}, [*LimitOptions.__annotations__, "encoding"])
    if sample is not None and (type(sample) is not int or sample < 1):
        raise UsageError("sample: give a number of rows, from 1.")
    flags = {**limits, "log_level": settings.log_level}
    with naming_keywords():
        per_model = settings_per_model(flags, _listed(model), _listed(base_url), _prices(price))
        table = _table(rows, label, settings.encoding)
        chosen = table.sample(sample)
        candidates = plan_candidates(_named(jobs), per_model, table, chosen)
        if out:
            check_out(Path(out))

    def work(run: BackgroundRun[Comparison]) -> Comparison:
        with connected(settings, run.progress) as session:

            def stop_all() -> None:
                for candidate in candidates:
                    stop_spending(session, candidate.plan.batch)

            run.on_stopping = stop_all
            return run_candidates(session, candidates, table, chosen, run)

    with attending(BackgroundRun(work), {"progress": progress}) as (run, draw):
        while not run.wait(POLL_SECONDS):
            draw()
    found = run.outcome.result()
    if out:
        found.write(out)
    return found


def _named(
    jobs: AnyJob | Iterable[AnyJob] | Mapping[str, AnyJob],
) -> list[tuple[str | None, str | PythonJob]]:
    if isinstance(jobs, Job | str | os.PathLike):
        jobs = [jobs]
    pairs = list(jobs.items()) if isinstance(jobs, Mapping) else [(None, job) for job in jobs]
    if not pairs or not all(isinstance(job, Job | str | os.PathLike) for _, job in pairs):
        raise UsageError(
            "Give the jobs first: `Job` objects or paths, in a list or in a dict that names them."
        )
    return [(name if name is None else str(name), _definition(job)) for name, job in pairs]


def _definition(job: AnyJob) -> str | PythonJob:
    return job.definition if isinstance(job, Job) else os.path.expanduser(job)  # noqa: PTH111


def _table(rows: Source, label: Labels, encoding: str | None) -> LabelledTable:
    inputs = inputs_of(rows, None, reads_files=False)
    if inputs.rows is None:
        if len(inputs.paths) > 1:
            raise UsageError("Give one table, not several.")
        return read_labelled_file(inputs.paths[0], label, encoding)
    while not inputs.is_read:
        inputs.read_some()
    return read_labelled("the table", inputs.rows.entries_so_far(), label)


def _listed(given: Any) -> list[Any]:
    return [] if given is None else [given] if isinstance(given, str) else list(given)


def _prices(given: Any) -> list[str | None]:
    prices = _listed(given)
    is_one = bool(prices) and all(isinstance(each, Number) for each in prices)
    return [
        ",".join(map(str, each)) if isinstance(each, list | tuple) else each
        for each in ([prices] if is_one else prices)
    ]
