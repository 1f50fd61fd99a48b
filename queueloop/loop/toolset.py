"""The tools that a step offers, and the form in which a model is told of them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from typing import Any

from queueloop.core.json_schema import embed, schema_errors
from queueloop.core.validation import did_you_mean
from queueloop.loop.prompt_texts import prompt_text
from queueloop.loop.replies import Action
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
_CONFIDENCE = {"type": "number", "minimum": 0, "maximum": 1}
_QUESTION = {"type": "string", "minLength": 1}
_TEXT = {"type": "string"}
_OPTIONS = {"type": "array", "items": _TEXT}
_NOTHING_TO_READ = ToolSpec(READ_OUTPUT.name, "Not needed.", {"type": "object", "properties": {}})


def _object(properties: Mapping[str, Any], required: Sequence[str]) -> dict[str, Any]:
    return {"type": "object", "properties": dict(properties), "required": list(required)}


def _closed(properties: Mapping[str, Any]) -> dict[str, Any]:
    return _object(properties, list(properties)) | {"additionalProperties": False}


# What is accepted. The result itself is judged afterwards, once it is overlaid on the proposal.
_ACCEPTED = {
    SUBMIT: _object({"result": {"type": "object"}, "confidence": _CONFIDENCE}, ["result"]),
    ASK: _object({"question": _QUESTION, "options": {"type": "array"}}, ["question"]),
}


@dataclass(frozen=True)
class ToolSchema:
    """The parts of a request that tell the model what it can do."""

    system: str
    tools: tuple[ToolSpec, ...] = ()
    reply_schema: dict[str, Any] | None = None

    @cached_property
    def stored(self) -> tuple[str, dict[str, Any]]:
        """The name and the value under which a batch's traces share it."""
        value = {"system": self.system, "tools": [asdict(tool) for tool in self.tools]}
        return text_name(value), value


class Toolset:
    def __init__(
        self, result_schema: Mapping[str, Any], own_tools: Sequence[ToolSpec], *, can_grow: bool = False
    ) -> None:
        self._result_schema = result_schema
        self.own_tools = tuple(own_tools)
        self.can_grow = can_grow and all(tool.name != MORE_STEPS.name for tool in own_tools)
        self._more_steps = (MORE_STEPS,) * self.can_grow
        self._own = (*own_tools, READ_OUTPUT)
        self.for_native_tools = cache(self._for_native_tools)  # the same for every item
        self.has_own_tools = bool(own_tools)
        self._accepted = {tool.name: tool.parameters for tool in (*self._own, *self._more_steps)} | _ACCEPTED
        self.own_thought = frozenset(
            tool.name for tool in own_tools if "thought" in tool.parameters.get("properties", {})
        )

    def validation_error(self, action: Action) -> str | None:
        """Why this call cannot be made, if it cannot."""
        if action.tool not in self._accepted:
            hint = did_you_mean(action.tool[:80], self._accepted)
            return f"There is no tool {action.tool[:80]!r}{hint}. The tools are {', '.join(self._accepted)}."
        args = action.args
        if action.tool in _ACCEPTED:  # models write null for an optional argument that they leave out
            args = {name: value for name, value in args.items() if value is not None}
        if wrong := schema_errors(args, self._accepted[action.tool]):
            return f"The arguments of {action.tool} are not valid: {'; '.join(wrong)}"
        return None

    def result_schema_text(self) -> str:
        return json.dumps(self._submit().parameters, ensure_ascii=False, separators=(",", ":"))

    def _for_native_tools(self, instructions: str, *, can_read: bool) -> ToolSchema:
        """A job with tools gets all of read_output from the start: a change of tools would void the cache."""
        ask = ToolSpec(
            ASK, prompt_text("ask"), _object({"question": _TEXT, "options": _OPTIONS}, ["question"])
        )
        read = READ_OUTPUT if can_read or self.has_own_tools else _NOTHING_TO_READ
        tools = (
            _with_thought(self._submit()),
            ask,
            *map(_with_thought, self._own[:-1]),
            read,
            *self._more_steps,
        )
        return ToolSchema(prompt_text("native", instructions=instructions), tools)

    def for_local_model(self, instructions: str, *, can_read: bool) -> ToolSchema:
        """For the local model, whose chat template drops native tools and which picks idle ones at random."""
        tools = [self._submit(with_confidence=False), *(self._own if can_read else self._own[:-1])]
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
        return ToolSchema(prompt_text("choosing", instructions=instructions), reply_schema=schema)

    def _submit(self, *, with_confidence: bool = True) -> ToolSpec:
        definitions: dict[str, Any] = {}
        properties = {"result": embed(self._result_schema, "result", definitions)}
        if with_confidence:
            properties["confidence"] = {"type": "number"}
        parameters = _object(properties, ["result"]) | ({"$defs": definitions} if definitions else {})
        return ToolSpec(SUBMIT, prompt_text("submit"), parameters)


def _call_schema(tool: str, args: Mapping[str, Any]) -> dict[str, Any]:
    return _closed({"tool": {"const": tool}, "args": args})


def _with_thought(tool: ToolSpec) -> ToolSpec:
    properties = {"thought": _TEXT, **tool.parameters.get("properties", {})}
    return ToolSpec(tool.name, tool.description, {**tool.parameters, "properties": properties})
