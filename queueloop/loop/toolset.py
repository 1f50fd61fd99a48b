"""The tools that a step offers, and the form in which a model is told of them."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache, cached_property, lru_cache
from typing import Any

from queueloop.core.json_schema import embed, schema_errors
from queueloop.core.validation import did_you_mean
from queueloop.loop import confidence
from queueloop.loop.loose_json import as_object
from queueloop.loop.prompt_texts import prompt_text
from queueloop.loop.result_form import ARGUMENTS, CONFIDENCE, RESULT, Extras, ResultForm, result_form
from queueloop.loop.shapes import Shape, folded
from queueloop.loop.trace import text_name
from queueloop.models.chat import ToolSpec
from queueloop.tools.read_output import READ_OUTPUT

SUBMIT, ASK = "submit", "ask"
MORE_STEPS = ToolSpec(
    "more_steps",
    "Say how many more steps you expect to need, and why, if that is more than you have left.",
    {
        "type": "object",
        "properties": {
            "steps": {"type": "integer", "minimum": 1},
            "reason": {"type": "string", "minLength": 1},
        },
        "required": ["steps", "reason"],
    },
)
BUILT_IN = (READ_OUTPUT.name, MORE_STEPS.name)
_TEXT = {"type": "string"}
_NOTHING_TO_READ = ToolSpec(READ_OUTPUT.name, "Not needed.", {"type": "object", "properties": {}})
_DECORATED_NAME = re.compile(
    r"\s*(?:(?:functions?|tools?|default_api)[.:/])?(.*?)(?::\d+|<\|.*)?\s*", re.DOTALL
)


def _object(properties: Mapping[str, Any], required: Sequence[str]) -> dict[str, Any]:
    return {"type": "object", "properties": dict(properties), "required": list(required)}


def _closed(properties: Mapping[str, Any]) -> dict[str, Any]:
    return _object(properties, list(properties)) | {"additionalProperties": False}


_ASK_ACCEPTS = _object({"question": _TEXT | {"minLength": 1}, "options": {"type": "array"}}, ["question"])


@dataclass(frozen=True)
class Action:
    tool: str
    args: dict[str, Any]
    thought: str = ""


@dataclass(frozen=True)
class ToolSchema:
    """The parts of a request that tell the model what it can do."""

    system: str
    tools: tuple[ToolSpec, ...] = ()
    reply_schema: dict[str, Any] | None = None
    is_per_item: bool = False  # the reply's schema, which the item's journal then holds

    @cached_property
    def stored(self) -> tuple[str, dict[str, Any]]:
        """The name and the value under which a batch's traces share it."""
        value: dict[str, Any] = {"system": self.system, "tools": [asdict(tool) for tool in self.tools]}
        if self.reply_schema and not self.is_per_item:
            value["reply_schema"] = self.reply_schema
        return text_name(value), value


class Toolset:
    def __init__(
        self, result_schema: Mapping[str, Any], own_tools: Sequence[ToolSpec], *, can_grow: bool = False
    ) -> None:
        self.result = result_form(result_schema)
        self.own_tools = tuple(own_tools)
        self.can_grow = can_grow and all(tool.name != MORE_STEPS.name for tool in own_tools)
        self._more_steps = (MORE_STEPS,) * self.can_grow
        self._own = (*own_tools, READ_OUTPUT)
        self.for_native_tools = cache(self._for_native_tools)  # the same for every item
        self.has_own_tools = bool(own_tools)
        self._accepted = {tool.name: tool.parameters for tool in (*self._own, *self._more_steps)}
        self._accepted |= {SUBMIT: {}, ASK: _ASK_ACCEPTS}
        self._shape = cache(lambda tool: Shape.of(self._accepted[tool]))

    def name_of(self, written: str) -> str:
        """`submit` for `functions.submit` or `Submit`. A name that means no one tool comes back as it is."""
        if written in self._accepted or not (found := _DECORATED_NAME.fullmatch(written[:200])):
            return written
        meant = [name for name in self._accepted if folded(name) == folded(found[1])]
        return found[1] if found[1] in meant else meant[0] if len(meant) == 1 else written

    def has(self, written: str) -> bool:
        return self.name_of(written) in self._accepted

    def read_call(self, tool: str, args: dict[str, Any]) -> Action:
        """A call of any tool but `submit`, read by the tool's schema."""
        shape = self._shape(tool if tool in self._accepted else SUBMIT)
        key = next(iter(args), "")
        if len(args) == 1 and key in ARGUMENTS and not (shape.is_open or key in shape.fields):
            args = args if (inner := as_object(args[key])) is None else inner
        if "thought" in shape.fields or "thought" not in args:
            return Action(tool, shape.read(args))
        own = {name: value for name, value in args.items() if name != "thought"}
        return Action(tool, shape.read(own), str(args["thought"] or ""))

    def may_be_arguments(self, value: Mapping[str, Any], prose: str) -> bool:
        """Whether an object could be meant for a tool that the prose around it names."""
        named = (tool.name for tool in self.own_tools if tool.name in prose)
        return any(value.keys() <= self._shape(tool).fields for tool in named)

    def validation_error(self, action: Action) -> str | None:
        """Why this call cannot be made, if it cannot."""
        if action.tool not in self._accepted:
            hint = did_you_mean(action.tool[:80], self._accepted)
            return f"There is no tool {action.tool[:80]!r}{hint}. The tools are {', '.join(self._accepted)}."
        if action.tool == SUBMIT:
            wrong = _submit_errors(action.args)
        else:
            wrong = schema_errors(action.args, self._accepted[action.tool])
        return f"The arguments of {action.tool} are not valid: {'; '.join(wrong)}" if wrong else None

    def for_result(self, instructions: str, extras: Extras, *, is_item_marked: bool) -> ToolSchema:
        """Structured output, for a model that needs no tool."""
        return _for_result(self.result, instructions, extras, is_item_marked)

    def _for_native_tools(self, instructions: str, extras: Extras, *, can_read: bool) -> ToolSchema:
        """A job with tools gets all of read_output from the start: a change of tools would void the cache."""
        submit = ToolSpec(SUBMIT, prompt_text("submit"), self.result.as_parameters(extras))
        question = _object({"question": _TEXT, "options": {"type": "array", "items": _TEXT}}, ["question"])
        read = READ_OUTPUT if can_read or self.has_own_tools else _NOTHING_TO_READ
        tools = (
            submit,
            ToolSpec(ASK, prompt_text("ask"), question),
            *self.own_tools,
            read,
            *self._more_steps,
        )
        return ToolSchema(prompt_text("native", instructions=instructions), tools)

    def for_local_model(self, instructions: str, *, can_read: bool) -> ToolSchema:
        """For the local model, whose chat template drops native tools and which picks idle ones at random."""
        submit = ToolSpec(SUBMIT, "", self.result.as_parameters(None))
        tools = [submit, *(self._own if can_read else self.own_tools)]
        definitions: dict[str, Any] = {}
        calls = [_call_schema(tool.name, embed(tool.parameters, tool.name, definitions)) for tool in tools]
        listing = "\n".join(
            f"- {tool.name}: {json.dumps(tool.parameters, ensure_ascii=False)}"
            + ("" if tool.name == SUBMIT else f" {tool.description}")
            for tool in tools
        )
        schema = {"anyOf": calls} | ({"$defs": definitions} if definitions else {})
        return ToolSchema(
            prompt_text("decoded", instructions=instructions, tools=listing), reply_schema=schema
        )

    def for_choices(self, instructions: str, choices: Mapping[str, Sequence[Any]]) -> ToolSchema:
        result = _closed({field: {"enum": list(values)} for field, values in choices.items()})
        return self.for_submit_only(instructions, result)

    def for_submit_only(self, instructions: str, result: Mapping[str, Any]) -> ToolSchema:
        """For the local model, which tends to copy from a schema that it is shown."""
        schema = _call_schema(SUBMIT, _closed({"result": result}))
        return ToolSchema(prompt_text("choosing", instructions=instructions), (), schema, is_per_item=True)


@lru_cache(maxsize=256)
def _for_result(form: ResultForm, instructions: str, extras: Extras, is_item_marked: bool) -> ToolSchema:
    schema, guide = form.as_reply(instructions, extras)
    closing = prompt_text("structured" if is_item_marked else "structured_bare")
    return ToolSchema("\n".join([instructions, *guide, closing]), reply_schema=schema)


def _submit_errors(args: Mapping[str, Any]) -> list[str]:
    """The result itself is judged afterwards, once it is laid over the proposal."""
    if RESULT not in args:
        return [f"{RESULT!r} is a required property"]
    if not isinstance(args[RESULT], dict):
        return [f"{RESULT}: {args[RESULT]!r:.200} is not of type 'object'"]
    return [wrong] if CONFIDENCE in args and (wrong := confidence.mistake(args[CONFIDENCE])) else []


def _call_schema(tool: str, args: Mapping[str, Any]) -> dict[str, Any]:
    return _closed({"tool": {"const": tool}, "args": args})
