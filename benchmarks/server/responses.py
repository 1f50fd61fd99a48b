"""OpenAI's Responses."""

import time

from benchmarks.server.calls import Json, Prompt, Reply, texts_in


def read(request: Json) -> Prompt:
    tools, form = request.get("tools") or [], (request.get("text") or {}).get("format") or {}
    return Prompt(
        texts_in([request.get("instructions"), request["input"]]),
        {tool["name"]: tool.get("parameters") or {} for tool in tools},
        form.get("schema"),
        (tools, form),
    )


def _output(reply: Reply) -> Json:
    if reply.tool:
        call = {"call_id": f"call_{reply.id}", "name": reply.tool, "arguments": reply.text}
        return {"type": "function_call", "id": f"fc_{reply.id}", **call}
    text = {"type": "output_text", "text": reply.text, "annotations": []}
    return {"type": "message", "id": f"msg_{reply.id}", "role": "assistant", "content": [text]}


def write(reply: Reply) -> Json:
    return {
        "id": f"resp_{reply.id}",
        "object": "response",
        "created_at": int(time.time()),
        "status": "completed",
        "model": reply.model,
        "output": [_output(reply) | {"status": "completed"}],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": reply.input_tokens,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": reply.output_tokens,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": reply.input_tokens + reply.output_tokens,
        },
    }
