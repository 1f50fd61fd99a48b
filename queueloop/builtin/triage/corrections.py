"""Stores the user's corrections, and applies them to later mail from the same sender or like it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from queueloop.builtin.embeddings import similarities
from queueloop.builtin.triage.mail_text import excerpt
from queueloop.builtin.triage.sender_type import is_forged
from queueloop.core.job_api import Item
from queueloop.core.mail import Mail

_SENDER_FIELDS = ("category", "priority", "spam")
_EXAMPLE_FIELDS = (*_SENDER_FIELDS, "needs_reply")
_EXAMPLES_KEY = "examples"
_MAX_EXAMPLES = 100  # each process embeds them all once
_MIN_COSINE = 0.85


@dataclass(frozen=True)
class Example:
    """The start of a corrected mail. It is only ever compared, and never shown or put in a result."""

    text: str
    values: dict[str, Any]
    item: str = ""  # BATCH/ID, so that it is deleted with its mail


def remember(mail: Mail, answered: Mapping[str, Any], item: Item) -> None:
    if (key := _sender_key(mail)) and (values := _only(_SENDER_FIELDS, answered)):
        item.memory.set(key, (item.memory.get(key) or {}) | values)
    if values := _only(_EXAMPLE_FIELDS, answered):
        new = Example(excerpt(mail), values, f"{item.batch}/{item.id}")
        kept = [*(old for old in examples(item) if old.text != new.text), new][-_MAX_EXAMPLES:]
        item.memory.set(_EXAMPLES_KEY, [asdict(example) for example in kept])


def examples(item: Item) -> list[Example]:
    return [Example(**stored) for stored in item.memory.get(_EXAMPLES_KEY) or []]


def recall(mail: Mail, corrected: Sequence[Example], item: Item) -> dict[str, Any]:
    values: dict[str, Any] = {}
    cosines = similarities(excerpt(mail), [one.text for one in corrected], item) if corrected else None
    if cosines and max(cosines) >= _MIN_COSINE:
        values = dict(corrected[cosines.index(max(cosines))].values)
        # Phishing copies real mail word for word, so similarity alone never marks a mail as not spam.
        if values.get("spam") is False:
            del values["spam"]
    key = _sender_key(mail)
    return values | ((item.memory.get(key) or {}) if key else {})


def _sender_key(mail: Mail) -> str | None:
    return f"sender:{mail.sender.lower()}" if mail.sender and not is_forged(mail) else None


def _only(fields: Sequence[str], values: Mapping[str, Any]) -> dict[str, Any]:
    return {field: values[field] for field in fields if field in values}
