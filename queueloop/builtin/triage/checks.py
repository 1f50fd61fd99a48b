"""The triage job's checks, which ask the user about invalid answers and uncertain results."""

from collections.abc import Iterator

from pydantic import ValidationError

from queueloop.builtin.triage.analysis import MailAnalysis
from queueloop.builtin.triage.overrides import parse_overrides
from queueloop.builtin.triage.schema import Triage
from queueloop.core.job_api import Item, Question


def check_answers(result: Triage, item: Item) -> Iterator[Question]:
    """Asks again where an answer or a correction cannot be used."""
    analysis = MailAnalysis(item)
    offered = {
        "category": list(analysis.options.categories),
        "priority": ["high", "normal", "low"],
        "spam": ["yes", "no"],
        "needs_reply": ["yes", "no"],
        "decision": ["reply", "escalate", "none"],
        "template": [*analysis.options.templates, "none"],
        "deadline": ["none"],
    }
    for field, text in analysis.answers.items():
        try:
            parse_overrides({field: text}, analysis.context)
        except ValidationError as error:
            why = error.errors()[0]["msg"].removeprefix("Value error, ")
            yield Question(f"{text!r} cannot be used: {why}. What should {field} be?", offered[field], field)


def check_doubts(result: Triage, item: Item) -> Iterator[Question]:
    """What code cannot tell goes to a person, unless a hosted model has judged the mail."""
    if item.author == "model":
        return
    analysis = MailAnalysis(item)
    if analysis.may_be_spam:
        yield Question(f"It may be spam: {analysis.spam_score.reasons}. Is it?", ["yes", "no"], "spam")
    if not result.spam and "category" not in analysis.user_overrides and analysis.ranking.is_doubtful:
        first, second, *_ = names = analysis.ranking.names
        yield Question(f"It fits {first} no better than {second}. Which category is it?", names, "category")
