"""Converting queueloop's requests and replies to and from pydantic-ai's types."""

import json
from typing import Any, Literal

from pydantic_ai import messages as ai
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from queueloop.models.chat import NativeCall, Reply, Request, Spend
from queueloop.models.transport import sanitise

BLANK = "(empty)"  # Anthropic and Gemini reject a message with no text


def to_messages(request: Request, *, cache_marks: bool) -> list[ai.ModelMessage]:
    messages: list[ai.ModelMessage] = []
    system = [ai.SystemPromptPart(sanitise(request.system))] if request.system.strip() else []
    images = [ai.BinaryContent(image, media_type="image/jpeg") for image in request.images]
    unanswered: list[ai.ToolCallPart] = []
    for number, message in enumerate(request.messages):
        text = sanitise(message.text) if message.text.strip() else BLANK
        if message.role == "assistant":
            unanswered = [
                ai.ToolCallPart(call.name, call.arguments, f"c{number:04}{index:04}")
                for index, call in enumerate(message.calls)
            ]
            said = [ai.TextPart(text)] if message.text.strip() or not unanswered else []
            messages.append(ai.ModelResponse([*said, *unanswered]))
        elif message.role == "tool":
            call = unanswered.pop(0)
            messages.append(ai.ModelRequest([ai.ToolReturnPart(call.tool_name, text, call.tool_call_id)]))
        else:
            extras: list[ai.UserContent] = (
                [*images, ai.CachePoint()] if cache_marks and message.cached else [*images]
            )
            # With cache marks, always send a list, so that a message is serialised alike once its mark moves
            # on.
            messages.append(
                ai.ModelRequest([ai.UserPromptPart([text, *extras] if extras or cache_marks else text)])
            )
            images = []
    return [ai.ModelRequest(system), *messages] if system else messages


def to_parameters(request: Request) -> ModelRequestParameters:
    """Not strict: strict modes refuse many schemas, and the loop validates arguments itself."""
    copies = (json.loads(sanitise(tool.as_json)) for tool in request.tools)  # SDKs edit what they are given
    tools = [
        ToolDefinition(name=name, description=description, parameters_json_schema=parameters, strict=False)
        for name, description, parameters in copies
    ]
    return ModelRequestParameters(function_tools=tools)


def to_response_format(schema: dict[str, Any]) -> dict[str, Any]:
    # A copy, since SDKs edit what they are given. A date that YAML read in a job file becomes text.
    copy = json.loads(sanitise(json.dumps(schema, ensure_ascii=False, default=str)))
    return {"type": "json_schema", "json_schema": {"name": "reply", "schema": copy}}


def to_reply(response: ai.ModelResponse, spend: Spend) -> Reply:
    text = "".join(part.content for part in response.parts if isinstance(part, ai.TextPart))
    calls = tuple(
        NativeCall(sanitise(part.tool_name), sanitise(_arguments(part)))
        for part in response.parts
        if isinstance(part, ai.ToolCallPart)
    )
    details = response.provider_details or {}
    if details.get("finish_reason") == "schema_enforcement_failed":
        calls = ()  # Anthropic says to run none of them
    return Reply(sanitise(text or str(details.get("refusal") or "")), calls, _finish_reason(response), spend)


def _finish_reason(response: ai.ModelResponse) -> Literal["done", "truncated", "refused"]:
    if response.finish_reason == "length":
        return "truncated"
    return "refused" if response.finish_reason == "content_filter" else "done"


def _arguments(call: ai.ToolCallPart) -> str:
    if isinstance(call.args, str):
        return call.args if call.args.strip() else "{}"
    return json.dumps(call.args or {}, ensure_ascii=False)
