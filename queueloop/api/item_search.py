"""Text search over a batch's items."""

import json
import re
from collections.abc import Iterator
from typing import Any

from queueloop.errors import UsageError
from queueloop.tracker.records import ItemRecord

MAX_SEARCH_LENGTH = 200  # characters
_PLAIN_ASCII = re.compile(r'[^"\\\x00-\x20\x7f-\U0010ffff]+')  # JSON never escapes these; Lua lowers them
_MAX_HINTS = 4


class Search:
    """Redis filters out most items cheaply by the substrings in `hints`. `matches` checks the rest."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_SEARCH_LENGTH:
            raise UsageError(f"search: give at most {MAX_SEARCH_LENGTH} characters.")
        self.words = _lower(text).split()
        runs = dict.fromkeys(run.lower() for run in _PLAIN_ASCII.findall(text))
        self.hints = sorted(runs, key=len, reverse=True)[:_MAX_HINTS]

    def matches(self, record: ItemRecord) -> bool:
        if not self.words:
            return True
        row = record.to_row()
        error = row.error and [row.error.kind, row.error.message]
        asked = [question.text for question in row.questions]
        text = _lower("\n".join(texts_in([row.id, row.source, row.input, row.result, error, asked])))
        return all(word in text for word in self.words)


def texts_in(value: Any) -> Iterator[str]:
    """Yields values but no keys, since a field's name would match every item."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from texts_in(inner)
    elif value is not None:
        yield json.dumps(value)


def _lower(text: str) -> str:
    return text.lower().replace("ς", "σ")  # Σ lowers to ς at the end of a word, and to σ elsewhere
