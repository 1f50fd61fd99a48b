"""The result that code proposes, and how a model's values and a person's answers change it."""

from typing import Any

from queueloop.builtin.triage.assessment import assess
from queueloop.builtin.triage.corrections import remember
from queueloop.builtin.triage.opinions import Opinion, opinion
from queueloop.builtin.triage.reading import Reading
from queueloop.core.job_api import Item, Proposal

_MAY_BE_NULL = ("deadline", "template")


def propose(item: Item) -> Proposal:
    result = assess(Reading(item), {})
    # The local model is near chance on mail, so it is never asked.
    return Proposal(result.model_dump(mode="json", include=set(Opinion.model_fields)), corroborated=True)


def refine(result: dict[str, Any], item: Item) -> dict[str, Any]:
    reading = Reading(item)
    remember(reading.mail, reading.answered, item)
    by_model = {} if item.author == "proposal" else _by_model(result, reading)
    return assess(reading, by_model).model_dump(mode="json")


def _by_model(result: dict[str, Any], reading: Reading) -> dict[str, Any]:
    """A model that leaves a main value alone agrees with it. The other values follow the main ones."""
    proposed = reading.item.proposal.result if reading.item.proposal else {}
    changed = {
        field: value
        for field, value in result.items()
        if field not in reading.answers
        and value != proposed.get(field)
        and (value is not None or field in _MAY_BE_NULL)
    }
    agreed = {field: proposed[field] for field in ("spam", "needs_reply") if field in proposed}
    values = agreed | opinion(changed, reading.context)
    if values.get("spam") and reading.settled.get("spam") is False:
        return {}  # all that it said rests on a view that the user has overruled
    return values
