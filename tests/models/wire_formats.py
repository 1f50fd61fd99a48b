"""Imitations of each provider's replies, and requests for the tests to send."""

import io
import json
from typing import Any

from PIL import Image

from queueloop.models.chat import Message, NativeCall, Request, ToolSpec
from tests.support.model_server import Raw, raw

KEY = "secret-Zq81-key-0042"
NAMES = {
    "compatible": "some/model:7b",
    "ollama": "ollama:llama3:8b",
    "openai": "gpt-5.6",
    "anthropic": "claude-haiku-4-5",
    "google": "gemini-3.5-flash",
}
SCHEMA = {
    "type": "object",
    "properties": {
        "day": {"type": "string", "format": "date"},
        "tree": {"$ref": "#/$defs/Node"},
        "old": {"$ref": "#/definitions/Old"},
        "title": {"oneOf": [{"type": "integer", "minimum": 1}, {"type": "null"}]},
        "anything": True,
        "list": {"type": "array"},
    },
    "required": ["day"],
    "$defs": {"Node": {"type": "object", "properties": {"next": {"$ref": "#/$defs/Node"}}}},
    "definitions": {"Old": {"type": ["string", "null"]}},
}
SUBMIT = ToolSpec("submit", "Hand in the result.", SCHEMA)
LOOK_UP = ToolSpec(
    "look_up", "Find a customer.", {"type": "object", "properties": {"name": {"type": "string"}}}
)
TICKET = {
    "type": "object",
    "properties": {
        "number": {"type": "integer"},
        "team": {"type": "string", "enum": ["billing", "tech", "sales"]},
        "confidence": {"type": "number"},
    },
    "required": ["number", "team"],
}
ROUND = (
    Message("user", "Who pays?"),
    Message("assistant", "", calls=(NativeCall("look_up", '{"name": "Ann"}'), NativeCall("a.b", '{"na'))),
    Message("tool", "Ann pays"),
    Message("tool", "No such tool", cached=True),
)


def request(text: str = "Hello", **changes: Any) -> Request:
    fields = {"system": "Be exact.", "messages": (Message("user", text),), "output_tokens": 300}
    return Request(**fields | changes)


def jpeg(width: int = 800, height: int = 600) -> bytes:
    file = io.BytesIO()
    Image.effect_noise((width, height), 40).save(file, "JPEG")
    return file.getvalue()


def reply(provider: str, text: str = "", args: Any = None, finish: str = "done", usage: bool = True) -> Raw:
    """1,000 tokens in, 400 of them read from the cache, and 50 out, 20 of them thinking."""
    wire = {"openai": _responses, "anthropic": _anthropic, "google": _gemini}.get(provider, _chat)
    body = wire(text, args, finish)
    return raw(json.dumps({name: part for name, part in body.items() if usage or "usage" not in name}))


def error(provider: str, status: int, message: str, kind: str = "", **more: Any) -> Raw:
    if provider == "google":
        body = {"error": {"code": status, "message": message, "status": kind, **more}}
    else:
        body = {"type": "error", "error": {"type": kind, "message": message, **more}}
    return raw(json.dumps(body), status=status)


def _chat(text: str, args: Any, finish: str) -> dict[str, Any]:
    message: dict[str, Any] = {"role": "assistant", "content": text or None}
    if args is not None:
        function = {"name": "submit", "arguments": json.dumps(args)}
        message["tool_calls"] = [{"id": "c", "type": "function", "function": function}]
    reason = {"done": "stop", "truncated": "length", "refused": "content_filter"}[finish]
    return {
        "choices": [{"message": message, "finish_reason": reason}],
        "usage": {
            "prompt_tokens": 1000,
            "completion_tokens": 50,
            "total_tokens": 1050,
            "prompt_tokens_details": {"cached_tokens": 400},
        },
    }


def _responses(text: str, args: Any, finish: str) -> dict[str, Any]:
    output: list[dict[str, Any]] = []
    if text:
        content = [{"type": "output_text", "text": text, "annotations": []}]
        output.append({"type": "message", "id": "m", "role": "assistant", "content": content})
    if args is not None:
        output.append(
            {"type": "function_call", "call_id": "c", "name": "submit", "arguments": json.dumps(args)}
        )
    reason = {"truncated": "max_output_tokens", "refused": "content_filter"}.get(finish)
    return {
        "id": "resp_1",
        "object": "response",
        "created_at": 1,
        "model": NAMES["openai"],
        "status": "incomplete" if reason else "completed",
        "incomplete_details": reason and {"reason": reason},
        "output": output,
        "usage": {
            "input_tokens": 1000,
            "input_tokens_details": {"cached_tokens": 400},
            "output_tokens": 50,
            "output_tokens_details": {"reasoning_tokens": 20},
            "total_tokens": 1050,
        },
    }


def _anthropic(text: str, args: Any, finish: str) -> dict[str, Any]:
    content: list[dict[str, Any]] = [{"type": "text", "text": text}] if text else []
    if args is not None:
        content.append({"type": "tool_use", "id": "c", "name": "submit", "input": args})
    reasons = {"done": "end_turn", "truncated": "max_tokens", "refused": "refusal"}
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": NAMES["anthropic"],
        "content": content,
        "stop_reason": reasons.get(finish, finish),
        "usage": {
            "input_tokens": 500,
            "cache_creation_input_tokens": 100,
            "cache_read_input_tokens": 400,
            "output_tokens": 50,
        },
    }


def _gemini(text: str, args: Any, finish: str) -> dict[str, Any]:
    parts: list[dict[str, Any]] = [{"text": text}] if text else []
    if args is not None:
        parts.append({"functionCall": {"name": "submit", "args": args}})
    reason = {"done": "STOP", "truncated": "MAX_TOKENS", "refused": "SAFETY"}.get(finish, finish)
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": reason}
    return {
        "candidates": [candidate | ({"continuationToken": "YQ=="} if reason == "CONTINUATION" else {})],
        "usageMetadata": {
            "promptTokenCount": 1000,
            "cachedContentTokenCount": 400,
            "candidatesTokenCount": 30,
            "thoughtsTokenCount": 20,
            "totalTokenCount": 1050,
        },
    }
