"""OpenAI's chat completions."""

import time

from benchmarks.server.calls import Json, Prompt, Reply, texts_in


def read(request: Json) -> Prompt:
    tools, form = request.get("tools") or [], request.get("response_format") or {}
    return Prompt(
        texts_in(request["messages"]),
        {tool["function"]["name"]: tool["function"].get("parameters", {}) for tool in tools},
        form.get("json_schema", {}).get("schema"),
        (tools, form),
    )


def write(reply: Reply) -> Json:
    message: Json = {"role": "assistant", "content": None if reply.tool else reply.text}
    if reply.tool:
        function = {"name": reply.tool, "arguments": reply.text}
        message["tool_calls"] = [{"id": f"call_{reply.id}", "type": "function", "function": function}]
    return {
        "id": f"chatcmpl-{reply.id}",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": reply.model,
        "choices": [
            {"index": 0, "message": message, "finish_reason": "tool_calls" if reply.tool else "stop"}
        ],
        "usage": {
            "prompt_tokens": reply.input_tokens,
            "completion_tokens": reply.output_tokens,
            "total_tokens": reply.input_tokens + reply.output_tokens,
        },
    }
