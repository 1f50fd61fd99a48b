"""Importing everything that a job names, before anything is queued. Own code needs a killable process."""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from queueloop.core.validation import explain_invalid
from queueloop.errors import UsageError
from queueloop.jobs.code_digests import imported_file_digests
from queueloop.jobs.hooks import check_parameters
from queueloop.jobs.job import Job
from queueloop.runtime.blobs import digest_of
from queueloop.runtime.isolation import resolve
from queueloop.tools.functions import describe_functions


@dataclass(frozen=True)
class Inspection:
    result_schema: dict[str, Any]
    code: str = ""  # a digest of the modules that were loaded from the job's folder
    files: dict[str, str] = field(default_factory=dict)
    has_keyed_tool: bool = False  # one that takes the idempotency key, and so has effects


def checked_schema(job: Job) -> dict[str, Any]:
    """The result's schema. Raises UsageError unless all the job's code loads and can be called."""
    found = {}
    for key, reference in job.references:
        try:
            found[key] = resolve(reference)
            if key in ("output", "options_schema"):
                if not (isinstance(found[key], type) and issubclass(found[key], BaseModel)):
                    raise TypeError(f"{reference} is not a pydantic model")
            elif not callable(found[key]):
                raise TypeError(f"{reference} is not a function")
            elif key in ("checks", "refine", "split", "propose", "plan", "act"):
                check_parameters(found[key], takes_result=key not in ("split", "propose", "plan"))
        except Exception as error:  # importing runs the user's code
            raise UsageError(f"{key}: {error}") from error
    try:
        describe_functions(job.tools)
    except UsageError as error:
        raise UsageError(f"tools: {str(error).removeprefix('tools: ')}") from error
    if job.options_schema:
        try:
            found["options_schema"].model_validate(job.options)
        except ValidationError as error:
            raise UsageError(explain_invalid(error, name=lambda field: f"options.{field}")) from error
    return dict(found["output"].model_json_schema() if "output" in found else job.output)


def inspect_job(job: Job, folder: str | None) -> Inspection:
    schema = checked_schema(job)
    modules = _modules_loaded_from(Path(folder)) if folder else {}
    digests = "".join(digest_of(path.read_bytes()) for path in modules.values())
    named = [*(reference for _, reference in job.references), *(tool.function for tool in job.tools)]
    packages = {re.split("[.:]", name)[0] for name in (*named, *modules)}
    return Inspection(
        schema,
        digest_of(digests.encode())[:12] if modules else "",
        imported_file_digests(packages, folder),
        any(is_keyed for _, is_keyed in describe_functions(job.tools)),
    )


def _modules_loaded_from(folder: Path) -> dict[str, Path]:
    found = {}
    for name, module in sorted(sys.modules.items()):
        file, top = getattr(module, "__file__", None), name.partition(".")[0]
        # Only modules imported directly from the folder, not from a virtual environment inside it.
        if file and top != "queueloop" and Path(file).is_relative_to(folder):
            first = Path(file).relative_to(folder).parts[0]
            if first in (top, f"{top}.py"):
                found[name] = Path(file)
    return found
