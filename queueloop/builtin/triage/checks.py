"""The questions of the triage job."""

from collections.abc import Iterator

from pydantic import ValidationError

from queueloop.builtin.triage.opinions import opinion
from queueloop.builtin.triage.reading import Reading
from queueloop.builtin.triage.schema import Triage
from queueloop.core.job_api import Item, Question


def check_answers(result: Triage, item: Item) -> Iterator[Question]:
    """Asks again where an answer or a correction cannot be used."""
    reading = Reading(item)
    offered = {
        "category": list(reading.options.categories),
        "priority": ["high", "normal", "low"],
        "spam": ["yes", "no"],
        "needs_reply": ["yes", "no"],
        "decision": ["reply", "escalate", "none"],
        "template": [*reading.options.templates, "none"],
        "deadline": ["none"],
    }
    for field, text in reading.answers.items():
        try:
            opinion({field: text}, reading.context)
        except ValidationError as error:
            why = error.errors()[0]["msg"].removeprefix("Value error, ")
            yield Question(f"{text!r} cannot be used: {why}. What should {field} be?", offered[field], field)


def check_doubts(result: Triage, item: Item) -> Iterator[Question]:
    """What code cannot tell goes to a person, unless a hosted model has judged the mail."""
    if item.author == "model":
        return
    reading = Reading(item)
    if reading.may_be_spam:
        yield Question(f"It may be spam: {reading.suspicion.grounds}. Is it?", ["yes", "no"], "spam")
    if not result.spam and "category" not in reading.settled and reading.ranking.is_doubtful:
        first, second, *_ = names = reading.ranking.names
        yield Question(f"It fits {first} no better than {second}. Which category is it?", names, "category")
