"""Reading a chat completion, also from servers that follow OpenAI's format only loosely.

A reply has been paid for, so a field that we never read must not be the reason to discard it.
"""

import json
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from queueloop.models.chat import NativeCall
from queueloop.models.transport import sanitise
from queueloop.models.usage import Usage, usage_in

Finish = Literal["done", "truncated", "refused"]

_FINISHES: dict[str, Finish] = {
    **dict.fromkeys(("length", "max_tokens", "model_length"), "truncated"),
    **dict.fromkeys(("content_filter", "refusal", "safety"), "refused"),
}
_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")
_TEXT_TYPES = ("text", "output_text")
_THOUGHTS = ("thought", "thinking", "reasoning")


class Answer(NamedTuple):
    """A reply on any route, before it is priced."""

    text: str
    calls: tuple[NativeCall, ...]
    finish: Finish
    usage: Usage


def parse_completion(body: str) -> Answer:
    """Raises on anything that is not a model's reply. Reasoning fields are never taken for its text."""
    sent = json.loads(body, strict=False)
    choice = sent["choices"][0]
    reason = str(choice.get("finish_reason") or "").lower()
    if sent.get("error") or choice.get("error") or reason in _BROKEN_OFF:
        raise ValueError("the reply is an error")
    message = choice.get("message") or {} if reason in _FINISHES else choice["message"]
    functions = [call["function"] for call in message.get("tool_calls") or ()]
    calls = tuple(map(_call, functions or filter(None, [message.get("function_call")])))
    text, usage = _text(message), usage_in(sent)
    if refusal := message.get("refusal"):
        return Answer(sanitise(str(refusal)), (), "refused", usage)
    if not (text or calls or reason or usage.input):
        raise ValueError("the reply is empty")
    return Answer(sanitise(text), calls, _FINISHES.get(reason, "done"), usage)


def final_text(parts: Sequence[tuple[object, str]]) -> str:
    """From each part's phase and text. Commentary may hold a draft, so it never counts."""
    final = [text for phase, text in parts if phase == "final_answer"]
    return "".join(final or (text for phase, text in parts if phase != "commentary"))


def _text(message: dict[str, Any]) -> str:
    content: Any = message.get("content")
    if not isinstance(content, list):
        is_part = isinstance(content, dict) and content.keys() & {"text", "thinking", "reasoning"}
        content = [] if is_part and _is_thought(content) else [_as_text(content)]
    parts = ({"text": part} if isinstance(part, str) else part for part in content)
    said = (part for part in parts if part.get("type", "text") in _TEXT_TYPES and not _is_thought(part))
    return final_text([(part.get("phase") or message.get("phase"), part["text"]) for part in said])


def _is_thought(part: dict[str, Any]) -> bool:
    if "text" not in part and "type" not in part:
        return part.keys() <= {*_THOUGHTS, "signature"}
    is_marked = any(part.get(name) is True for name in _THOUGHTS)
    return is_marked or str(part.get("type")).startswith(_THOUGHTS)


def _call(function: dict[str, Any]) -> NativeCall:
    arguments = _as_text(function.get("arguments"))
    return NativeCall(sanitise(function["name"]), sanitise(arguments) if arguments.strip() else "{}")


def _as_text(value: Any) -> str:
    """Some servers parse the JSON that the model wrote."""
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
