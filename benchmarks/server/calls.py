"""A call apart from its protocol, and how its tokens are counted."""

import json
from typing import Any, NamedTuple

Json = dict[str, Any]
BYTES_PER_TOKEN = 4
_TEXT_KEYS = ("content", "text", "input", "output", "arguments", "tool_calls", "function")

compact = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False).encode


class Prompt(NamedTuple):
    texts: list[str]
    tools: dict[str, Json]  # each one's parameters, by its name
    schema: Json | None  # of structured output
    definitions: tuple[Any, ...]  # the tools and the reply's format, as they were sent

    @property
    def tokens(self) -> int:
        """All that a model would read: the messages' text, and the definitions as compact JSON."""
        return tokens("".join([*self.texts, *(compact(part) for part in self.definitions if part)]))


class Reply(NamedTuple):
    id: int
    model: str
    tool: str | None  # None for text
    value: Json
    text: str  # `value` as compact JSON
    input_tokens: int
    output_tokens: int


def tokens(text: str) -> int:
    return -(-len(text.encode()) // BYTES_PER_TOKEN)


def texts_in(value: Any) -> list[str]:
    """Of messages and their parts in any of the protocols, without the roles, types and ids."""
    if isinstance(value, str):
        return [value]
    if isinstance(value, list):
        return [text for part in value for text in texts_in(part)]
    if not isinstance(value, dict):
        return []
    if value.get("type") == "tool_use":
        return [compact(value["input"])]
    return [text for key in value if key in _TEXT_KEYS for text in texts_in(value[key])]
