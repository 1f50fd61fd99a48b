"""A request's messages as a server takes them: with native tool messages, or as plain text."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from queueloop.models.chat import Message, NativeCall, Request
from queueloop.models.features import Feature, Lacking
from queueloop.models.transport import sanitise

BLANK = "(empty)"  # Anthropic and Gemini reject a message with no text
OUTPUT_END = "</tool_output"
JOINER = "\u200d"  # invisible, and stops a tag from being read as one


class SentCall(NamedTuple):
    id: str
    name: str
    arguments: str  # a JSON object


class Turn(NamedTuple):
    role: str
    text: str
    cached: bool = False
    calls: tuple[SentCall, ...] = ()
    answers: SentCall | None = None  # of a tool message
    failed: bool = False  # likewise


def turns_of(request: Request, lacking: Lacking) -> list[Turn]:
    messages = request.messages
    is_native = request.tools and Feature.TOOLS not in lacking and Feature.TOOL_MESSAGES not in lacking
    return _native(messages) if is_native and _is_paired(messages) else _plain(messages)


def as_sent(call: NativeCall, message: int = 0, index: int = 0) -> SentCall:
    """Servers reject a history with a broken name or broken arguments, though a model wrote them."""
    name = re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "_"
    try:
        parsed = json.loads(call.arguments.strip() or "{}")
        arguments = (
            json.dumps(parsed, ensure_ascii=False, allow_nan=False) if isinstance(parsed, dict) else ""
        )
    except (ValueError, RecursionError):
        arguments = ""
    arguments = arguments or json.dumps({"invalid_json": call.arguments}, ensure_ascii=False)
    return SentCall(f"c{message:04x}{index:04x}", name, sanitise(arguments))  # Mistral wants 9 alphanumerics


def _is_paired(messages: Sequence[Message]) -> bool:
    unanswered = 0
    for message in messages:
        if (message.role == "tool") != (unanswered > 0):
            return False
        unanswered += -1 if message.role == "tool" else len(message.calls)
    return unanswered == 0


def _native(messages: Sequence[Message]) -> list[Turn]:
    turns = []
    unanswered: list[SentCall] = []
    for number, message in enumerate(messages):
        calls = tuple(as_sent(call, number, index) for index, call in enumerate(message.calls))
        text = sanitise(message.text) if message.text.strip() else "" if calls else BLANK
        answers = unanswered.pop(0) if message.role == "tool" else None
        turns.append(Turn(message.role, text, message.cached, calls, answers, message.failed))
        unanswered += calls
    return turns


def _plain(messages: Sequence[Message]) -> list[Turn]:
    turns: list[Turn] = []
    unanswered: list[SentCall] = []
    follows_output = False
    for message in messages:
        role, text = message.role, sanitise(message.text)
        if role == "assistant":
            unanswered = [as_sent(call) for call in message.calls]
            lines = [f'{{"tool": "{call.name}", "args": {call.arguments}}}' for call in unanswered]
            text = "\n".join([text, *lines] if text.strip() else lines)
        elif role == "tool":
            role, text = "user", _marked(unanswered.pop(0).name if unanswered else "tool", text)
        cached = message.cached
        if follows_output and role == "user":  # many chat templates want the roles to alternate
            earlier = turns.pop()
            text, cached = f"{earlier.text}\n\n{text}", cached or earlier.cached
        turns.append(Turn(role, text if text.strip() else BLANK, cached))
        follows_output = message.role == "tool"
    return turns


def _marked(name: str, output: str) -> str:
    inert = output.replace(OUTPUT_END, f"<{JOINER}{OUTPUT_END[1:]}")
    return f'<tool_output name="{name}">\n{inert}\n{OUTPUT_END}>'
