"""Finds the batch that rows from Python continue. They have no path, so it goes by their content."""

import json
import re
from itertools import islice
from typing import Any

from queueloop.api.plan import BatchPlan, slug
from queueloop.ingest.changed_rows import model_input
from queueloop.ingest.python_rows import PythonRows
from queueloop.jobs.job import Job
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
    if not by_version or any(each.may_have_effects or each.job.act for each in spec.all_jobs):
        return prefix  # in a second batch, a row's actions would be repeated
    first = next(rows.entries_so_far(), None)
    wanted = f"{prefix}-{digest_of(_model_input(spec.job, first.row if first else None).encode())[:6]}"
    pattern = re.compile(rf"({re.escape(slug(spec.name))}-)?[0-9a-f]{{6}}-[0-9a-f]{{6}}(-\d+)?")
    names = list(filter(pattern.fullmatch, session.batches.names()))
    created = {
        name: float(time or 0)
        for name, (time, fingerprint, of_files) in session.batches.fields_of(
            names, "created", "fingerprint", "default_name"
        ).items()
        # After a `retry` with edited code, a batch's name is that of its earlier version.
        if not of_files and (name.startswith(prefix) or fingerprint == spec.fingerprint)
    }
    newest = sorted(created, key=created.__getitem__, reverse=True)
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
        probes[name] = [
            (_model_input(job, each.json("row")), rows.id_column and each.given_id)
            for each in records
            if "row" in each.fields
        ]
    wanted = {key for keys in probes.values() for key in keys}
    given = ((_model_input(job, entry.row), entry.given_id) for entry in islice(rows.entries_so_far(), count))
    found = {key for text, own_id in given for key in ((text, own_id), (text, None)) if key in wanted}
    shares = {name: sum(key in found for key in keys) / len(keys) for name, keys in probes.items() if keys}

    def saved_rows(name: str) -> tuple[float, int]:
        saved = shares[name] * totals[name]
        return min(saved, count) if is_complete else saved, -totals[name]

    return max((name for name in shares if shares[name] >= 0.5), key=saved_rows, default=None)


def _model_input(job: Job, row: dict[str, Any] | None) -> str:
    """So that a column which the model does not see may come or go."""
    shown = model_input(job, row) if row is not None else []
    return shown[0] if shown else json.dumps(row, sort_keys=True)


def _name_of(reference: str | None) -> str:
    """Without the digest of a script's code, which an edit changes."""
    return (reference or "").rpartition(":")[2].rpartition(".")[2]
