"""Reading from a candidate's batch what the model alone made of each row, and what that took."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from queueloop.comparison.scoring import RowOutcome
from queueloop.core.money import NANO
from queueloop.core.stored_questions import questions_in
from queueloop.jobs.spec import Spec
from queueloop.loop.trace import steps_in
from queueloop.models.choice import ModelChoice
from queueloop.tracker.records import ItemRecord, cost_in_usd
from queueloop.tracker.session import Session


def families(records: Iterable[ItemRecord]) -> list[list[ItemRecord]]:
    """Each row's item, followed by the sub-tasks and children that came out of it."""
    by_id = {record.id: record for record in records}
    members = defaultdict(list)
    for record in by_id.values():
        root = record
        while parent := by_id.get(root.fields.get("parent", "")):
            root = parent
        if root is not record:
            members[root.id].append(record)
    return [
        [record, *members[record.id]]
        for record in by_id.values()
        if "row" in record.fields and not record.is_child
    ]


def outcome_of(session: Session, batch: str, family: list[ItemRecord], spec: Spec) -> RowOutcome:
    costs = [_cost_of(session, batch, record, spec.model) for record in family]
    return replace(
        _ending_of(family[0], spec),
        item=family[0].id,
        cost=None if None in costs else sum(filter(None, costs)),
        seconds=sum(float(record.fields.get("seconds", 0)) for record in family),
        has_asked=any(record.count("steps") for record in family),
        is_reused=any("reused" in record.fields for record in family),
        is_answered="answers" in family[0].fields,
    )


def _cost_of(session: Session, batch: str, record: ItemRecord, model: ModelChoice) -> float | None:
    """Replies from before the user gave a price are priced now, from their tokens."""
    if (cost := cost_in_usd(record.fields)) is not None or not model.price:
        return cost
    steps = [step for step in steps_in(session.batches.journal(batch, record.id)) if step["cost"] is None]
    if {step["model"] for step in steps} != {model.label}:
        return None
    tokens, output = (sum(step[name] for step in steps) for name in ("tokens", "output_tokens"))
    return (
        record.count("cost") / NANO
        + float((tokens - output) * model.price[0] + output * model.price[1]) / 1e6
    )


def _ending_of(record: ItemRecord, spec: Spec) -> RowOutcome:
    if "answers" not in record.fields and (
        record.status in ("pending", "running") or record.cause == "cancelled"
    ):
        return RowOutcome("pending")
    model = record.fields.get("model")
    if "retried" in record.fields and model and model not in (each.label for each in spec.models):
        return RowOutcome("failed", reason=f"Its result is that of a retry with {model}.")
    stored = record.unaided_outcome
    outcome = json.loads(stored) if stored else {"error": {"kind": "corrected", "message": "By a person."}}
    if error := outcome.get("error"):
        return RowOutcome("failed", reason=f"{error['kind']}: {error['message']}")
    if asked := questions_in(outcome):
        return RowOutcome("needs_review", outcome.get("result"), reason=asked[0].text)
    return RowOutcome("completed", outcome.get("result"))
