"""Whether an item holds the words of a search."""

import json
import re
from collections.abc import Iterator
from typing import Any

from queueloop.errors import UsageError
from queueloop.tracker.records import ItemRecord

LONGEST_SEARCH = 200  # characters
_AS_STORED = re.compile(r'[^"\\\x00-\x20\x7f-\U0010ffff]+')  # what JSON never escapes and Lua can lower
_MOST_HINTS = 4


class Search:
    """Redis drops most items by the `hints`, and `matches` judges the rest exactly."""

    def __init__(self, text: str) -> None:
        if len(text) > LONGEST_SEARCH:
            raise UsageError(f"search: give at most {LONGEST_SEARCH} characters.")
        self.words = _lower(text).split()
        runs = dict.fromkeys(run.lower() for run in _AS_STORED.findall(text))
        self.hints = sorted(runs, key=len, reverse=True)[:_MOST_HINTS]

    def matches(self, record: ItemRecord) -> bool:
        if not self.words:
            return True
        row = record.to_row()
        error = row.error and [row.error.kind, row.error.message]
        text = _lower("\n".join(texts_in([row.id, row.source, row.input, row.result, error, row.question])))
        return all(word in text for word in self.words)


def texts_in(value: Any) -> Iterator[str]:
    """The values alone: a field's name would match every item."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from texts_in(inner)
    elif value is not None:
        yield json.dumps(value)


def _lower(text: str) -> str:
    return text.lower().replace("ς", "σ")  # a capital sigma is lowered by its place in the word
