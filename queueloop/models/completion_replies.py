"""Reading a chat completion, also from servers that follow OpenAI's format only loosely.

A reply has been paid for, so a field that we never read must not be the reason to discard it.
"""

import json
from typing import Any, Literal, NamedTuple

from queueloop.models.chat import NativeCall
from queueloop.models.transport import sanitise

Finish = Literal["done", "truncated", "refused"]

_FINISHES: dict[str, Finish] = {
    **dict.fromkeys(("length", "max_tokens", "model_length"), "truncated"),
    **dict.fromkeys(("content_filter", "refusal", "safety"), "refused"),
}
_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")


class Usage(NamedTuple):
    """0 for a count that the server did not report. `input` includes the cached tokens."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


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
    text, usage = _text(message.get("content")), _usage(sent.get("usage"))
    if refusal := message.get("refusal"):
        return Answer(sanitise(str(refusal)), (), "refused", usage)
    if not (text or calls or reason or usage.input):
        raise ValueError("the reply is empty")
    return Answer(sanitise(text), calls, _FINISHES.get(reason, "done"), usage)


def _text(content: Any) -> str:
    if isinstance(content, list):
        parts = ({"text": part} if isinstance(part, str) else part for part in content)
        return "".join(part["text"] for part in parts if part.get("type", "text") in ("text", "output_text"))
    return _as_text(content)


def _call(function: dict[str, Any]) -> NativeCall:
    arguments = _as_text(function.get("arguments"))
    return NativeCall(sanitise(function["name"]), sanitise(arguments) if arguments.strip() else "{}")


def _as_text(value: Any) -> str:
    """Some servers parse the JSON that the model wrote."""
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)


def _usage(usage: Any) -> Usage:
    prompt = _count(usage, "prompt_tokens")
    if not prompt:
        return Usage()
    # Some servers count reasoning only in the total.
    completion = max(_count(usage, "completion_tokens"), _count(usage, "total_tokens") - prompt)
    details = usage.get("prompt_tokens_details")
    return Usage(prompt, completion, _count(details, "cached_tokens"), _count(details, "cache_write_tokens"))


def _count(counts: object, name: str) -> int:
    count = counts.get(name) if isinstance(counts, dict) else None
    return count if type(count) is int and count > 0 else 0
