"""Run a language-model agent over a pile of work. Only the names in `__all__` are public."""

import importlib
from typing import TYPE_CHECKING, Any

from queueloop.core.job_api import Finding, Item, Outcome, Piece, Proposal, Question, ToolOutput
from queueloop.core.results import Digest, Export, Row, Summary
from queueloop.errors import Conflict, ItemError, QueueloopError, StillStarting, UsageError

if TYPE_CHECKING:
    from queueloop.api.python_api import rows, run, status

__all__ = [
    "Conflict",
    "Digest",
    "Export",
    "Finding",
    "Item",
    "ItemError",
    "Outcome",
    "Piece",
    "Proposal",
    "Question",
    "QueueloopError",
    "Row",
    "StillStarting",
    "Summary",
    "ToolOutput",
    "UsageError",
    "rows",
    "run",
    "status",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that a job's code and `--help` do not pay for the whole package.
    if name in ("rows", "run", "status"):
        return getattr(importlib.import_module("queueloop.api.python_api"), name)
    raise AttributeError(f"module 'queueloop' has no attribute {name!r}")
