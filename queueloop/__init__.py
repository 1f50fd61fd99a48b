"""Run a language-model agent over a pile of work. Only the names in `__all__` are public."""

import importlib
from typing import TYPE_CHECKING, Any

from queueloop.core.job_api import Finding, Item, Outcome, Piece, Proposal, Question, ToolOutput
from queueloop.core.results import Digest, Export, Row, Summary
from queueloop.errors import Conflict, ItemError, QueueloopError, StillStarting, UsageError

if TYPE_CHECKING:
    from queueloop import testing
    from queueloop.api.projection import Projection
    from queueloop.comparison.from_python import compare
    from queueloop.comparison.result import Comparison
    from queueloop.python_api.batch import Batch
    from queueloop.python_api.batch_rows import BatchRow
    from queueloop.python_api.functions import rows, run, status
    from queueloop.python_api.job import Job
    from queueloop.python_api.keep_alive import shutdown
    from queueloop.python_api.stream import Stream

__all__ = [
    "Batch",
    "BatchRow",
    "Comparison",
    "Conflict",
    "Digest",
    "Export",
    "Finding",
    "Item",
    "ItemError",
    "Job",
    "Outcome",
    "Piece",
    "Projection",
    "Proposal",
    "Question",
    "QueueloopError",
    "Row",
    "StillStarting",
    "Stream",
    "Summary",
    "ToolOutput",
    "UsageError",
    "compare",
    "rows",
    "run",
    "shutdown",
    "status",
    "testing",
]

# Loaded on first use, so that a job's code and `--help` do not pay for the whole package.
_MODULES = {
    "Batch": "python_api.batch",
    "BatchRow": "python_api.batch_rows",
    "Comparison": "comparison.result",
    "Job": "python_api.job",
    "Projection": "api.projection",
    "Stream": "python_api.stream",
    "compare": "comparison.from_python",
    "rows": "python_api.functions",
    "run": "python_api.functions",
    "shutdown": "python_api.keep_alive",
    "status": "python_api.functions",
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # or a misspelled name would pass a type check

    def __getattr__(name: str) -> Any:
        if name == "testing":
            return importlib.import_module("queueloop.testing")
        if name in _MODULES:
            return getattr(importlib.import_module(f"queueloop.{_MODULES[name]}"), name)
        raise AttributeError(f"module 'queueloop' has no attribute {name!r}")
