"""A model's reply as typed tool calls: native ones, or JSON objects in its text."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from queueloop.models.chat import Reply

MAX_CALLS = 64
MAX_DEPTH = 64
_MAX_FALSE_STARTS = 200
_REASONING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)
_SURROGATE = re.compile("[\ud800-\udfff]")


class BadReply(ValueError):
    """The reply holds no call that can be made. The message goes back to the model."""


@dataclass(frozen=True)
class Action:
    tool: str
    args: dict[str, Any]
    thought: str = ""

    def as_json(self) -> str:
        thought = {"thought": self.thought} if self.thought else {}
        return json.dumps({**thought, "tool": self.tool, "args": self.args}, ensure_ascii=False)


def parse_reply(reply: Reply, own_thought: frozenset[str] = frozenset()) -> list[Action]:
    """`own_thought` names the tools that have a parameter called `thought` themselves."""
    text = _REASONING.sub("", reply.text)
    if reply.calls:
        calls = [{"tool": call.name, "args": call.arguments} for call in reply.calls]
        prose = text.strip()
    else:
        calls = [found for found in _objects(text) if "tool" in found]
        prose = text.partition("{")[0].strip().removesuffix("json").strip("`\n ")
    if not calls:
        raise BadReply(
            'The reply calls no tool. Call one, or write {"tool": NAME, "args": ARGUMENTS} as valid JSON.'
        )
    if len(calls) > MAX_CALLS:
        raise BadReply(f"The reply makes {len(calls)} calls. Make at most {MAX_CALLS} in a step.")
    return [_action(call, prose, own_thought) for call in calls]


def _action(call: dict[str, Any], prose: str, own_thought: frozenset[str]) -> Action:
    tool, args = call["tool"], call.get("args")
    if not isinstance(tool, str):
        raise BadReply('"tool" must be the name of a tool.')
    if isinstance(args, str):
        try:
            args = json.loads(args.strip() or "{}", strict=False)
        except (ValueError, RecursionError) as error:
            raise BadReply(f"The arguments of {tool[:80]} are not valid JSON: {error}") from None
    if not isinstance(args, dict | None):
        raise BadReply(f"The arguments of {tool[:80]} must be a JSON object.")
    args = _storable(args or {}, 0)
    inner = None if tool in own_thought else args.pop("thought", None)
    return Action(_storable(tool, 0), args, _storable(str(call.get("thought") or inner or prose), 0))


def _objects(text: str) -> Iterator[dict[str, Any]]:
    decoder = json.JSONDecoder(strict=False)
    position, false_starts = 0, 0
    while (start := text.find("{", position)) >= 0 and false_starts < _MAX_FALSE_STARTS:
        try:
            found, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            position, false_starts = start + 1, false_starts + 1
        else:
            yield found


def _storable(value: Any, depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise BadReply(f"The arguments are nested over {MAX_DEPTH} deep.")
    if isinstance(value, str):
        return _SURROGATE.sub("\ufffd", value)
    if isinstance(value, float) and not math.isfinite(value):
        raise BadReply("NaN and Infinity are not JSON numbers. Use null for a value that is unknown.")
    if isinstance(value, list):
        return [_storable(part, depth + 1) for part in value]
    if isinstance(value, dict):
        return {_storable(key, depth): _storable(part, depth + 1) for key, part in value.items()}
    return value
