"""What a test sees of a request, and the forms in which it gives a reply."""

import json
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from queueloop.core.job_api import Question
from queueloop.loop.result_form import CONFIDENCE, RESULT
from queueloop.loop.toolset import ASK, SUBMIT
from queueloop.models import chat
from queueloop.models.chat import Message, NativeCall, Spend, ToolSpec


@dataclass(frozen=True)
class Request:
    system: str
    messages: list[Message]
    tools: dict[str, ToolSpec]  # by name; a job without tools gets a `reply_schema` instead
    reply_schema: dict[str, Any] | None
    model: str
    source: str  # of the item, or of the sub-task that asks

    @property
    def text(self) -> str:
        """The system text and every message."""
        return "\n\n".join([self.system, *map(_written, self.messages)])

    def __str__(self) -> str:
        parts = [f"[system]\n{self.system}", *(f"[{each.role}]\n{_written(each)}" for each in self.messages)]
        return "\n\n".join([*parts, f"[tools]\n{', '.join(self.tools)}"] if self.tools else parts)


Single: TypeAlias = BaseModel | Mapping[str, Any] | str | Question | chat.Reply
Given: TypeAlias = Single | Sequence[Single]
Responder: TypeAlias = Callable[[Request], Given | Awaitable[Given]]
Reply: TypeAlias = Given | Responder
Replies: TypeAlias = Iterable[Reply] | Responder


def tool(name: str | Callable[..., Any], /, **args: Any) -> chat.Reply:
    """A call of the tool with this name, or of this function."""
    call = NativeCall(name if isinstance(name, str) else name.__name__, json.dumps(_json_value(args)))
    return chat.Reply("", (call,), "done", Spend())


def submit(result: BaseModel | Mapping[str, Any], *, confidence: float | None = None) -> chat.Reply:
    return tool(SUBMIT, **{RESULT: result}, **({} if confidence is None else {CONFIDENCE: confidence}))


def ask(question: str, options: Sequence[str] = ()) -> chat.Reply:
    """The model's question to a person."""
    return tool(ASK, question=question, options=options)


def text(written: str, *, finish: Literal["done", "truncated", "refused"] = "done") -> chat.Reply:
    return chat.Reply(written, (), finish, Spend())


def model_reply(given: object) -> chat.Reply:
    match given:
        case chat.Reply():
            return given
        case str():
            return text(given)
        case Question():
            return ask(given.text, given.options)
        case BaseModel() | Mapping():
            return submit(given)
        case list() | tuple():
            parts = list(map(model_reply, given))
            calls = tuple(call for part in parts for call in part.calls)
            finish = parts[-1].finish if parts else "done"
            return chat.Reply("\n".join(part.text for part in parts if part.text), calls, finish, Spend())
    raise TypeError(
        f"{given!r:.200} is no reply. Give a result, a text, `testing.tool(...)`, `testing.ask(...)`, or a "
        "list of them for one reply with several calls."
    )


def described(reply: Reply) -> str:
    if callable(reply):
        return getattr(reply, "__name__", repr(reply))
    whole = model_reply(reply)
    return _written(Message("assistant", whole.text, calls=whole.calls))


def _written(message: Message) -> str:
    calls = (f"{call.name}({call.arguments})" for call in message.calls)
    return "\n".join(filter(None, (message.text, *calls)))


def _json_value(value: Any) -> Any:
    return _as_in_schema(value, to_jsonable_python(value, by_alias=False, round_trip=True, fallback=dict))


def _as_in_schema(value: Any, dumped: Any) -> Any:
    """A model writes each field under the name that validation reads, which no mode of dumping gives."""
    if isinstance(value, BaseModel) and isinstance(dumped, dict) and not value.__pydantic_root_model__:
        fields = type(value).model_fields
        aliases = {name: field.validation_alias for name, field in fields.items()}
        return {
            alias if isinstance(alias := aliases.get(name), str) else name: _as_in_schema(
                getattr(value, name, None), part
            )
            for name, part in dumped.items()
        }
    if isinstance(value, Mapping) and isinstance(dumped, dict) and len(value) == len(dumped):
        return dict(zip(dumped, map(_as_in_schema, value.values(), dumped.values()), strict=True))
    if isinstance(value, list | tuple) and isinstance(dumped, list) and len(value) == len(dumped):
        return list(map(_as_in_schema, value, dumped))
    return dumped
