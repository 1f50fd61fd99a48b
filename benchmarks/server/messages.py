"""Anthropic's Messages."""

from benchmarks.server.calls import Json, Prompt, Reply, texts_in


def read(request: Json) -> Prompt:
    # A mark for the cache is not shown to the model.
    tools = [
        {key: tool[key] for key in tool if key != "cache_control"} for tool in request.get("tools") or ()
    ]
    form = (request.get("output_config") or {}).get("format") or {}
    return Prompt(
        texts_in([request.get("system"), request["messages"]]),
        {tool["name"]: tool["input_schema"] for tool in tools},
        form.get("schema"),
        (tools, form),
    )


def write(reply: Reply) -> Json:
    block: Json = {"type": "text", "text": reply.text}
    if reply.tool:
        block = {"type": "tool_use", "id": f"toolu_{reply.id}", "name": reply.tool, "input": reply.value}
    return {
        "id": f"msg_{reply.id}",
        "type": "message",
        "role": "assistant",
        "model": reply.model,
        "content": [block],
        "stop_reason": "tool_use" if reply.tool else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens},
    }
