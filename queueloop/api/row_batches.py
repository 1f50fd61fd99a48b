"""Finds the batch that rows from Python continue. They have no path, so it goes by their content."""

import json
from itertools import islice
from typing import Any

from queueloop.api.plan import BatchPlan, slug
from queueloop.ingest.python_rows import PythonRows
from queueloop.jobs.job import Job
from queueloop.jobs.templates import render_input, row_values
from queueloop.runtime.blobs import digest_of
from queueloop.tracker.session import Session

_BATCHES_COMPARED = 20  # the newest
_ITEMS_COMPARED = 16  # of each
_GENERATED_ROWS, _GENERATOR_SECONDS = 2000, 0.5  # how far a generator is read ahead for this


def batch_for_rows(session: Session, plan: BatchPlan, rows: PythonRows, *, by_version: bool) -> str:
    """The batch of this job and model that has most of its rows among these, or else a free name."""
    spec = plan.spec
    job = spec.fingerprint if by_version else f"{spec.name} {spec.memory_name} {_name_of(spec.job.act)}"
    prefix = "-".join(filter(None, (slug(spec.name), digest_of(job.encode())[:6])))
    if not by_version or any(tool.effects for tool in spec.job.tools):
        return prefix  # in a second batch, a row's actions would be repeated
    first = next(rows.entries_so_far(), None)
    wanted = f"{prefix}-{digest_of(_model_input(spec.job, first.row if first else None).encode())[:6]}"
    names = [name for name in session.batches.names() if name.startswith(f"{prefix}-")]
    newest = session.batches.newest_first(names)
    candidates = dict.fromkeys([*(name for name in newest if name.startswith(wanted)), *newest])
    totals = {
        name: state.summary.total
        for name in islice(candidates, _BATCHES_COMPARED)
        if (state := session.batches.find(name))
    }
    if best := _most_alike(session, spec.job, rows, totals):
        return best
    free = (wanted if number == 1 else f"{wanted}-{number}" for number in range(1, len(names) + 2))
    return next(name for name in free if name not in names or totals.get(name) == 0)


def _most_alike(session: Session, job: Job, rows: PythonRows, totals: dict[str, int]) -> str | None:
    if not totals:
        return None
    rows.wait_for(_GENERATED_ROWS, _GENERATOR_SECONDS)
    is_complete, count = rows.is_complete, rows.count
    probes = {}
    for name, total in totals.items():
        known = total if is_complete else min(total, count)
        ranks = sorted({index * known // _ITEMS_COMPARED for index in range(_ITEMS_COMPARED)})
        records = session.batches.items_at(name, ranks)
        probes[name] = [_model_input(job, each.json("row")) for each in records if "row" in each.fields]
    wanted = {text for texts in probes.values() for text in texts}
    given = (_model_input(job, entry.row) for entry in islice(rows.entries_so_far(), count))
    found = {text for text in given if text in wanted}
    shares = {
        name: sum(text in found for text in texts) / len(texts) for name, texts in probes.items() if texts
    }

    def saved_rows(name: str) -> tuple[float, int]:
        saved = shares[name] * totals[name]
        return min(saved, count) if is_complete else saved, -totals[name]

    return max((name for name in shares if shares[name] >= 0.5), key=saved_rows, default=None)


def _model_input(job: Job, row: dict[str, Any] | None) -> str:
    """So that a column which the model does not see may come or go."""
    try:
        if job.input and row is not None:
            return render_input(job.input, "", job.options, row_values(row))
    except ValueError:
        pass
    return json.dumps(row, sort_keys=True)


def _name_of(reference: str | None) -> str:
    """Without the digest of a script's code, which an edit changes."""
    return (reference or "").rpartition(":")[2].rpartition(".")[2]
