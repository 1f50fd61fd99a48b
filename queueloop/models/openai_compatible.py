"""Chat completions from servers that follow OpenAI's format only loosely."""

import json
from typing import Any

from openai.types.chat import ChatCompletion
from pydantic_ai.models.openai import LenientChatCompletion, OpenAIChatModel


class CompatibleModel(OpenAIChatModel):
    """A reply has been paid for, so a field that we never read must not be the reason to discard it."""

    def validate_completion(self, response: ChatCompletion) -> LenientChatCompletion:
        sent = response.model_dump(warnings=False)
        choice = sent["choices"][0]
        message = choice["message"]
        repaired = {
            "role": "assistant",
            "content": message.get("content"),
            "refusal": message.get("refusal"),
            "tool_calls": [_tool_call(call["function"]) for call in message.get("tool_calls") or ()],
        }
        return LenientChatCompletion.model_validate(
            {
                "id": "",
                "object": "chat.completion",
                "created": 0,
                "model": self.model_name,
                "choices": [{"index": 0, "finish_reason": choice["finish_reason"], "message": repaired}],
                "usage": _usage(sent.get("usage")),
            }
        )


def _tool_call(function: dict[str, Any]) -> dict[str, Any]:
    arguments = function.get("arguments") or ""
    if not isinstance(arguments, str):
        arguments = json.dumps(arguments, ensure_ascii=False)
    return {"id": "", "type": "function", "function": {"name": function["name"], "arguments": arguments}}


def _usage(usage: object) -> dict[str, Any] | None:
    """Treats a missing or invalid token count as 0."""
    if not isinstance(usage, dict):
        return None
    prompt, completion = _count(usage, "prompt_tokens"), _count(usage, "completion_tokens")
    # Some servers count reasoning only in the total.
    completion = max(completion, _count(usage, "total_tokens") - prompt)
    details = usage.get("prompt_tokens_details")
    cached = {name: _count(details, name) for name in ("cached_tokens", "cache_write_tokens")}
    return {
        "prompt_tokens": prompt,
        "completion_tokens": completion,
        "total_tokens": prompt + completion,
        "prompt_tokens_details": cached,
    }


def _count(counts: object, name: str) -> int:
    count = counts.get(name) if isinstance(counts, dict) else None
    return count if isinstance(count, int) and count > 0 else 0
