"""Running a job's reports on the items that ran with that job."""

import importlib
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import structlog

from queueloop.core.masking import describe_error
from queueloop.core.results import Export, Row
from queueloop.core.tracebacks import log_unexpected
from queueloop.errors import QueueloopError
from queueloop.jobs.spec import Spec
from queueloop.runtime.isolation import Scope, resolve
from queueloop.runtime.script_code import held_script, parse_script_reference

# The modules that were imported from beside a job file, with that job's folder and version.
_imported: dict[str, Scope] = {}


def write_reports(spec: Spec, job: str | None, whole: Export, reports: Sequence[str]) -> list[Path]:
    """A job's reports see its own items alone. A child's go in a folder of its name, once it has items."""

    def own_rows() -> Iterator[Row]:
        return (row for row in whole.rows() if row.job == job)

    if job and next(own_rows(), None) is None:
        return []
    out = whole.out / spec.name if job else whole.out
    own = replace(whole, out=out, options=spec.job.options, rows=own_rows)
    return [
        Path(path)
        for report in reports
        if _is_here(report) and (path := load_job_function(spec, report)(own))
    ]


def counts_in_sums(spec: Spec) -> Callable[[dict[str, Any]], bool]:
    reference = spec.job.overview and spec.job.overview.counts_if
    return load_job_function(spec, reference) if reference and _is_here(reference) else lambda _: True


def _is_here(reference: str) -> bool:
    """A batch's results open without the script that defines its code."""
    in_script = parse_script_reference(reference)
    if in_script and not held_script(in_script[0]):
        advice = "It is defined in a script or notebook, and only that can run it."
        structlog.get_logger().warning("function_left_out", function=in_script[1], advice=advice)
        return False
    return True


def load_job_function(spec: Spec, reference: str) -> Callable[[Any], Any]:
    """Reports run in the user's own process, since they stream the batch and write to the user's disk."""
    function = _import_from_job_folder(spec.scope, reference) if spec.folder else resolve(reference)

    def call(argument: Any) -> Any:
        try:
            return function(argument)
        except QueueloopError:
            raise
        except Exception as error:  # the job's own code
            log_unexpected(error)
            raise QueueloopError(f"{reference} raised {describe_error(error)}") from error

    return call


def _import_from_job_folder(scope: Scope, reference: str) -> Any:
    """Imports from the job's folder. Evicts other jobs' modules first, as two may each have a `rules.py`."""
    assert scope.folder
    for name in [name for name, owner in _imported.items() if owner != scope]:
        sys.modules.pop(name, None)
        del _imported[name]
    importlib.invalidate_caches()
    before = set(sys.modules)
    sys.path.insert(0, scope.folder)
    try:
        return resolve(reference)
    finally:
        sys.path.remove(scope.folder)
        for name in sys.modules.keys() - before:
            top = Path(scope.folder, name.partition(".")[0])
            if top.name != "queueloop" and (top.is_dir() or top.with_suffix(".py").is_file()):
                _imported[name] = scope
