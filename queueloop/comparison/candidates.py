"""The candidates of a comparison: each job with each model, checked in full before anything is spent."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from queueloop.api.plan import BatchPlan, check_runnable, make_plan, slug
from queueloop.comparison.field_types import FieldType
from queueloop.comparison.label_leaks import refuse_leaks
from queueloop.comparison.labelled_table import LabelledRow, LabelledTable
from queueloop.errors import UsageError
from queueloop.ingest.python_rows import PythonRows
from queueloop.jobs.job_file import Assignments, PythonJob, load_job
from queueloop.jobs.spec import Spec
from queueloop.runtime.blobs import digest_of
from queueloop.settings import Settings, load_settings

_CEILINGS = {"cost", "tokens", "time", "failures", "per", "concurrency"}
NOT_GIVEN = "-"  # holds a model's place among the addresses or prices
# Each of these would have a row's result, cost or time depend on something other than the candidate.
_PLAIN_ROUTE = {"batch_api": False, "pack": 1, "escalate_to": None, "webhook_url": None}


@dataclass(frozen=True)
class Candidate:
    name: str
    settings: Settings
    plan: BatchPlan
    table: LabelledTable  # with the fields as this job spells them


def settings_per_model(
    flags: Mapping[str, Any],
    models: Sequence[str],
    base_urls: Sequence[str | None],
    prices: Sequence[str | None],
) -> list[Settings]:
    """An address or a price is given once for all the models, or once for each."""
    each: list[dict[str, Any]] = [{"model": model} for model in models] or [{}]
    for name, values in (("base_url", base_urls), ("price", prices)):
        if len(values) not in (0, 1, len(each)):
            raise UsageError(
                f"Give --{name.replace('_', '-')} once for all, or once for each --model in their order, "
                f"with {NOT_GIVEN} for a model that needs none."
            )
        for own, value in zip(each, list(values) * len(each), strict=False):
            own[name] = None if value == NOT_GIVEN else value
    return [load_settings({**flags, **own}).model_copy(update=_PLAIN_ROUTE) for own in each]


def plan_candidates(
    jobs: Sequence[tuple[str | None, str | PythonJob]],
    models: Sequence[Settings],
    table: LabelledTable,
    rows: Sequence[LabelledRow],
) -> list[Candidate]:
    """Each job may come with a name to show."""
    if not table.input_columns:
        raise UsageError(f"{table.name} has only labels, and no column for the model to work on.")
    planned = [_candidate(name, job, settings, table, rows) for name, job in jobs for settings in models]
    stems = [each.name for each in planned[:: len(models)]]
    paths = [job if isinstance(job, str) and not name else None for name, job in jobs]
    job_names = _distinct(
        [path if path and stems.count(stem) > 1 else stem for stem, path in zip(stems, paths, strict=True)]
    )
    chosen = [each.plan.spec.model for each in planned[: len(models)]]
    labels = [model.label for model in chosen]
    short = [label.partition(" at ")[0] for label in labels]
    model_names = _distinct(short if len(set(short)) == len(short) else labels)
    if len({model.key for model in chosen}) < len(chosen):
        raise UsageError("--model: the same model is given twice.")
    names = [
        job if len(models) == 1 else model if len(jobs) == 1 else f"{job} / {model}"
        for job in job_names
        for model in model_names
    ]
    plans = _in_own_batches([each.plan for each in planned], table)
    return [
        replace(each, name=name, plan=plan) for each, name, plan in zip(planned, names, plans, strict=True)
    ]


def _candidate(
    name: str | None,
    job: str | PythonJob,
    settings: Settings,
    table: LabelledTable,
    rows: Sequence[LabelledRow],
) -> Candidate:
    refuse_leaks(load_job(job, settings.options, Assignments(), with_script=False), table)
    plan = make_plan(settings, job, [], rows=inputs_of(rows), assignments=Assignments())
    check_runnable(plan.spec)
    table = replace(table, result_type=FieldType(plan.spec.result_schema))
    if fields := table.result_type.fields:
        table = table.with_fields_of(f"the result of {plan.spec.name}", fields)
    for column, field in table.fields.items():
        if table.result_type.field(field).has_dates:
            table.columns[column].check_dates()
    return Candidate(name or plan.spec.name, settings, plan, table)


def inputs_of(rows: Sequence[LabelledRow]) -> PythonRows:
    given = PythonRows(None)
    for row in rows:
        given.add(row.input)
    given.finish()
    return given


def _in_own_batches(plans: Sequence[BatchPlan], table: LabelledTable) -> Iterator[BatchPlan]:
    """A job that is given twice runs twice, which shows how much its answers vary."""
    seen = Counter[str]()
    for plan in plans:
        seen[name := _batch_name(_for_trial(plan.spec, None), table)] += 1
        batch = name if seen[name] == 1 else f"{name}-{seen[name]}"
        yield replace(plan.named(batch), spec=_for_trial(plan.spec, batch), default_name=None)


def _for_trial(spec: Spec, memory: str | None) -> Spec:
    """It does not act, and its memory is its own, so it neither learns from real runs nor teaches them.

    It also names no file, from which `retry` would read the actions again.
    """
    job = spec.job.model_copy(update={"act": None, "memory": memory})
    children = {name: _for_trial(child, memory) for name, child in spec.children.items()}
    return spec.model_copy(update={"job": job, "children": children, "file": None, "set_options": []})


def _batch_name(spec: Spec, table: LabelledTable) -> str:
    """Not by the table's path, so that a mended copy finds the rows that are paid for."""
    # The fingerprint leaves out limits such as `attempts`, which change a score.
    limits = spec.job.limits.model_dump(exclude=_CEILINGS, exclude_defaults=True)
    models = [model.key for model in spec.models]
    parts = [spec.name, spec.fingerprint, limits, spec.job.reuse, models, sorted(table.input_columns)]
    return f"compare-{slug(spec.name)}-{digest_of(json.dumps(parts).encode())[:10]}"


def _distinct(names: Sequence[str]) -> list[str]:
    counts = Counter(names)
    return [name if counts[name] == 1 else f"{name} #{number}" for number, name in enumerate(names, 1)]
