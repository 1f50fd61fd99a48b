"""An item's open questions in its stored outcome. Earlier releases stored only the first."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from queueloop.core.job_api import Question


def stored_form(questions: Sequence[Question]) -> dict[str, Any]:
    first, *others = map(asdict, questions)
    return {"question": first} | ({"other_questions": others} if others else {})


def questions_in(outcome: Mapping[str, Any]) -> list[Question]:
    stored = [outcome["question"], *outcome.get("other_questions", ())] if "question" in outcome else []
    return [Question(**question) for question in stored]
