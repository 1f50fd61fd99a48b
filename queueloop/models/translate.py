"""Converting queueloop's requests and replies to and from pydantic-ai's types."""

import json
from collections.abc import Sequence
from typing import Literal

from pydantic_ai import messages as ai

from queueloop.models.chat import NativeCall
from queueloop.models.completion_replies import Answer, Finish, final_text
from queueloop.models.error_replies import reported_error
from queueloop.models.history import Turn
from queueloop.models.transport import HttpTrace, sanitise
from queueloop.models.usage import Usage


def to_messages(
    system: str, turns: Sequence[Turn], images: Sequence[bytes], *, cache_marks: bool, error_marks: bool
) -> list[ai.ModelMessage]:
    """The turns between two replies share a message, as Anthropic and Gemini want all results in one."""
    messages: list[ai.ModelMessage] = []
    parts: list[ai.ModelRequestPart] = [ai.SystemPromptPart(system)] if system else []
    unsent: list[ai.UserContent] = [ai.BinaryContent(image, media_type="image/jpeg") for image in images]
    is_mark_due = False
    for turn, following in zip(turns, [*turns[1:], None], strict=False):
        if turn.role == "assistant":
            calls = [ai.ToolCallPart(call.name, call.arguments, call.id) for call in turn.calls]
            messages += [ai.ModelRequest(parts)] if parts else []
            messages.append(ai.ModelResponse([ai.TextPart(turn.text), *calls] if turn.text else calls))
            parts = []
        elif turn.answers:
            outcome: Literal["failed", "success"] = "failed" if turn.failed and error_marks else "success"
            parts.append(ai.ToolReturnPart(turn.answers.name, turn.text, turn.answers.id, outcome=outcome))
            is_mark_due |= cache_marks and turn.cached
            if is_mark_due and not (following and following.answers):
                parts.append(ai.UserPromptPart([ai.CachePoint()]))  # it lands on the last result
                is_mark_due = False
        else:
            extras = [*unsent, ai.CachePoint()] if cache_marks and turn.cached else unsent
            # With cache marks, always send a list, so that a message is serialised alike once its mark moves
            # on.
            parts.append(ai.UserPromptPart([turn.text, *extras] if extras or cache_marks else turn.text))
            unsent = []
    return [*messages, ai.ModelRequest(parts)] if parts else messages


def to_answer(response: ai.ModelResponse, body: str) -> Answer:
    """Some SDKs turn any JSON object at all into a response, also one that holds an error."""
    if reported_error(HttpTrace(status=200, body=body)):
        raise ValueError("the reply is an error")
    if not (response.parts or response.finish_reason or response.usage.input_tokens):
        raise ValueError("the reply is empty")
    written = (part for part in response.parts if isinstance(part, ai.TextPart))
    text = final_text([((part.provider_details or {}).get("phase"), part.content) for part in written])
    calls = tuple(
        NativeCall(sanitise(part.tool_name), sanitise(_arguments(part)))
        for part in response.parts
        if isinstance(part, ai.ToolCallPart)
    )
    details = response.provider_details or {}
    if details.get("finish_reason") == "schema_enforcement_failed":
        text, calls = "", ()  # Anthropic says to use none of it
    used = response.usage
    usage = Usage(used.input_tokens, used.output_tokens, used.cache_read_tokens, used.cache_write_tokens)
    text = sanitise(text or str(details.get("refusal") or ""))
    return Answer(text, calls, _finish_reason(response), usage if min(usage) >= 0 else Usage())


def _finish_reason(response: ai.ModelResponse) -> Finish:
    if response.finish_reason == "length":
        return "truncated"
    return "refused" if response.finish_reason == "content_filter" else "done"


def _arguments(call: ai.ToolCallPart) -> str:
    if isinstance(call.args, str):
        return call.args if call.args.strip() else "{}"
    return json.dumps(call.args or {}, ensure_ascii=False)
