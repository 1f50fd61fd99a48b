"""Stable names for built-in code, such as "queueloop:invoices.propose". They outlast any move of a module."""

from functools import cache
from importlib.resources import files

PREFIX = "queueloop:"

# Format 2 of the Redis data named built-in code by its module path of that time. This table never changes.
_FORMAT_2 = {
    "queueloop.jobs.invoices.reports:workbook": "queueloop:books.workbook",
    "queueloop.jobs.invoices.reports:page": "queueloop:books.page",
    "queueloop.jobs.invoices.reports:bills": "queueloop:books.bills",
    "queueloop.jobs.invoices.schema:Invoice": "queueloop:invoices.Invoice",
    "queueloop.jobs.invoices.options:Options": "queueloop:invoices.Options",
    "queueloop.jobs.invoices.proposal:propose": "queueloop:invoices.propose",
    "queueloop.jobs.invoices.refinement:refine": "queueloop:invoices.refine",
    "queueloop.jobs.invoices.checks:check_answers": "queueloop:invoices.check_answers",
    "queueloop.jobs.invoices.checks:check_fields": "queueloop:invoices.check_fields",
    "queueloop.jobs.invoices.checks:check_iban": "queueloop:invoices.check_iban",
    "queueloop.jobs.invoices.duplicates:check_duplicate": "queueloop:invoices.check_duplicate",
    "queueloop.jobs.invoices.checks:check_category": "queueloop:invoices.check_category",
    "queueloop.jobs.invoices.calculator:calculate": "queueloop:invoices.calculate",
    "queueloop.jobs.invoices.schema:is_booked": "queueloop:invoices.is_booked",
    "queueloop.jobs.research.report:Report": "queueloop:research.Report",
    "queueloop.jobs.research.report:propose": "queueloop:research.propose",
    "queueloop.jobs.research.report:refine": "queueloop:research.refine",
    "queueloop.jobs.research.report:check_answer": "queueloop:research.check_answer",
    "queueloop.jobs.research.page:markdown": "queueloop:research.markdown",
    "queueloop.jobs.triage.schema:Triage": "queueloop:triage.Triage",
    "queueloop.jobs.triage.preflight:CheckedOptions": "queueloop:triage.CheckedOptions",
    "queueloop.jobs.triage.proposal:propose": "queueloop:triage.propose",
    "queueloop.jobs.triage.proposal:refine": "queueloop:triage.refine",
    "queueloop.jobs.triage.checks:check_answers": "queueloop:triage.check_answers",
    "queueloop.jobs.triage.checks:check_doubts": "queueloop:triage.check_doubts",
    "queueloop.jobs.triage.history:read_history": "queueloop:triage.read_history",
    "queueloop.jobs.triage.acting:act": "queueloop:triage.act",
    "queueloop.jobs.triage.digest:digest": "queueloop:triage.digest",
}
_TO_FORMAT_2 = {name: path for path, name in _FORMAT_2.items()}


def module_path(reference: str) -> str:
    """The "module:name" to import. Any reference but a stable name is returned unchanged."""
    return _paths().get(reference, reference) if reference.startswith(PREFIX) else reference


def from_format_2(reference: str) -> str:
    return _FORMAT_2.get(reference, reference)


def for_fingerprint(reference: str) -> str:
    """The format 2 name: fingerprints stored with items were made from it, and must not change."""
    return _TO_FORMAT_2.get(reference, reference)


@cache
def _paths() -> dict[str, str]:
    import yaml

    table = yaml.safe_load((files("queueloop.config") / "builtin.yaml").read_text("utf-8"))
    return {PREFIX + name: path for name, path in table.items()}
