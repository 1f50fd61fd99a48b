"""The triage job's `propose` and `refine` hooks."""

from typing import Any

from queueloop.builtin.triage.analysis import MailAnalysis
from queueloop.builtin.triage.corrections import remember
from queueloop.builtin.triage.overrides import Overrides, parse_overrides
from queueloop.builtin.triage.result_builder import build_result
from queueloop.core.job_api import Item, Proposal

_MAY_BE_NULL = ("deadline", "template")


def propose(item: Item) -> Proposal:
    result = build_result(MailAnalysis(item), {})
    # The local model is near chance on mail, so it is never asked.
    return Proposal(result.model_dump(mode="json", include=set(Overrides.model_fields)), corroborated=True)


def refine(result: dict[str, Any], item: Item) -> dict[str, Any]:
    analysis = MailAnalysis(item)
    remember(analysis.mail, analysis.answer_overrides, item)
    by_model = {} if item.author == "proposal" else _by_model(result, analysis)
    return build_result(analysis, by_model).model_dump(mode="json")


def _by_model(result: dict[str, Any], analysis: MailAnalysis) -> dict[str, Any]:
    """The model's changes, and `spam` and `needs_reply` even if unchanged. The rest is derived."""
    proposed = analysis.item.proposal.result if analysis.item.proposal else {}
    changed = {
        field: value
        for field, value in result.items()
        if field not in analysis.answers
        and value != proposed.get(field)
        and (value is not None or field in _MAY_BE_NULL)
    }
    agreed = {field: proposed[field] for field in ("spam", "needs_reply") if field in proposed}
    values = agreed | parse_overrides(changed, analysis.context)
    if values.get("spam") and analysis.user_overrides.get("spam") is False:
        return {}  # the user says it is not spam, and the model's other values assume that it is
    return values
