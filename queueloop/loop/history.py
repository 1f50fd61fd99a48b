"""What a step adds to the input of the next: what the model said, and what came back."""

import json
import re
from collections.abc import Sequence
from typing import Any

from queueloop.loop import loose_json
from queueloop.loop.actions import Observation
from queueloop.loop.result_form import ResultForm
from queueloop.loop.toolset import ASK, SUBMIT, Action
from queueloop.models.chat import Message, NativeCall, Reply
from queueloop.tools.outputs import render

_QUOTED_REPLY = 1000  # characters of an unusable reply that stay in the history
_MOST_QUOTED_CALLS = 64


def as_calls(reply: Reply, actions: Sequence[Action], seen: Sequence[Observation]) -> list[Message]:
    """The model's calls, and a tool message for each. Providers refuse a call that has none."""
    if actions:
        said = " ".join(dict.fromkeys(action.thought for action in actions)).strip()
        calls = [_call(action.tool, action.args) for action in actions]
        # Of several `submit` or `ask` calls one is judged, last of all, and it answers for the others.
        others = iter(seen)
        answers = [seen[-1] if action.tool in (SUBMIT, ASK) else next(others) for action in actions]
    elif 0 < len(reply.calls) <= _MOST_QUOTED_CALLS:
        said = reply.text[:_QUOTED_REPLY]
        calls = [_call(call.name, _unusable(call.arguments)) for call in reply.calls]
        answers = [seen[-1]] * len(calls)
    else:
        return as_text(reply, actions, seen)
    results = (Message("tool", render(each.output, each.ref), failed=each.output.failed) for each in answers)
    return [Message("assistant", said, calls=tuple(calls)), *results]


def as_result(
    reply: Reply, actions: Sequence[Action], seen: Sequence[Observation], form: ResultForm
) -> list[Message]:
    """For structured output. A result is repeated in the form that was asked for, whichever it came in."""
    if any(action.tool != SUBMIT for action in actions):
        return as_text(reply, actions, seen)
    said = "\n".join(_json(form.reply_for(action.args)) for action in actions if action.args)
    return _exchange(said or _quoted(reply), seen)


def as_text(reply: Reply, actions: Sequence[Action], seen: Sequence[Observation]) -> list[Message]:
    """For a request with no native tools, such as the local model's."""
    return _exchange("\n".join(map(_written, actions)) or _quoted(reply), seen)


def _exchange(said: str, seen: Sequence[Observation]) -> list[Message]:
    reports = [render(each.output, each.ref) for each in seen]
    if len(seen) > 1:
        titles = (f"[{each.action.tool if each.action else 'reply'} {each.ref}]" for each in seen)
        reports = [f"{title}\n{report}" for title, report in zip(titles, reports, strict=True)]
    return [Message("assistant", said.strip() or "(nothing)"), Message("user", "\n\n".join(reports))]


def _written(action: Action) -> str:
    thought = {"thought": action.thought} if action.thought else {}
    return _json({**thought, "tool": action.tool, "args": action.args})


def _quoted(reply: Reply) -> str:
    return (reply.text + "".join(f"{call.name} {call.arguments}" for call in reply.calls))[:_QUOTED_REPLY]


def _call(name: str, arguments: Any) -> NativeCall:
    """Providers refuse a history with any other name, or with arguments that are not an object."""
    return NativeCall(re.sub(r"[^a-zA-Z0-9_-]", "_", name[:64]) or "_", _json(arguments))


def _unusable(arguments: str) -> Any:
    start = arguments[:_QUOTED_REPLY]
    try:
        found = loose_json.storable(loose_json.as_object(start))
    except ValueError:
        found = None
    return {"invalid": start} if found is None else found


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
