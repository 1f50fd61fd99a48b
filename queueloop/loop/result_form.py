"""The form in which a job's result is asked for, and the forms in which it is accepted."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NoReturn

from queueloop.core.json_schema import embed
from queueloop.loop.field_guide import FieldGuide
from queueloop.loop.loose_json import BadReply, as_object
from queueloop.loop.shapes import Shape, field_key, folded

RESULT, CONFIDENCE, REBUTTAL = "result", "confidence", "rebuttal"
REMARKS = ("thought", REBUTTAL)  # where a model may say why, beside its result
_CONFIDENCES = {
    CONFIDENCE + ending for ending in ("", "_score", "_level", " score", " level", "score", "level")
}
_ASIDES = {*_CONFIDENCES, *REMARKS}
ARGUMENTS = ("args", "arguments", "parameters", "params", "input", "tool_input", "action_input")
_WRAPPERS = {
    RESULT,
    "results",
    "output",
    "answer",
    "final_answer",
    "response",
    "data",
    "properties",
    *ARGUMENTS,
}
_PLAIN_KEYWORDS = {"type", "properties", "required", "additionalProperties", "description", "examples"}
_NO_WRAPPER = re.compile(
    r"reject|draft|example|sample|wrong|incorrect|invalid|error|guess|previous|original|think|reason|^(?:not|old)"
)
TWO_MEANINGS = "The reply can be read in two ways."


@dataclass(frozen=True)
class Extras:
    """What is asked for beside the result."""

    needs_confidence: bool = False
    has_rebuttal: bool = False

    def added_to(self, schema: Mapping[str, Any], definitions: Mapping[str, Any]) -> dict[str, Any]:
        properties = {**schema["properties"], CONFIDENCE: {"type": "number"}}
        properties |= {REBUTTAL: {"type": "string"}} if self.has_rebuttal else {}
        required = [*schema.get("required", ()), *[CONFIDENCE] * self.needs_confidence]
        optional = {"required": required, "$defs": definitions}
        return {"type": "object", **schema, "properties": properties} | {
            k: v for k, v in optional.items() if v
        }


@dataclass
class Submission:
    result: Any
    confidences: list[Any] = field(default_factory=list)
    remark: str = ""
    is_marked: bool = False  # it stood under `result`

    def note(self, asides: Mapping[str, Any]) -> None:
        for name, value in asides.items():
            if folded(name) in _CONFIDENCES:
                self.confidences.append(value)
            elif name in REMARKS and value:
                self.remark = str(value)


class ResultForm:
    def __init__(self, schema: Mapping[str, Any]) -> None:
        self._schema = schema
        self.shape = Shape.of(schema)
        self._fields = frozenset(map(field_key, self.shape.fields))
        is_plain = embed(schema, "d", {}).keys() <= _PLAIN_KEYWORDS and not self.shape.is_open
        # Else the confidence could be taken for one of the job's fields, and the result goes under `result`.
        self.is_flat = is_plain and not self._fields & {CONFIDENCE, REBUTTAL}

    def as_reply(self, instructions: str, extras: Extras) -> tuple[dict[str, Any], list[str]]:
        """The schema of a structured reply, and the lines that explain its fields."""
        definitions: dict[str, Any] = {}
        result = embed(self._schema, "d", definitions)
        lines = FieldGuide(result, definitions, instructions).lines
        return extras.added_to(result if self.is_flat else wrapped(result), definitions), lines

    def as_parameters(self, extras: Extras | None) -> dict[str, Any]:
        """Of the `submit` tool."""
        definitions: dict[str, Any] = {}
        parameters = wrapped(embed(self._schema, RESULT, definitions))
        if extras:
            return extras.added_to(parameters, definitions)
        return parameters | ({"$defs": definitions} if definitions else {})

    def reply_for(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The structured reply that means the same as a `submit` call."""
        rest = {name: value for name, value in arguments.items() if name != RESULT}
        result = arguments[RESULT]
        return result | rest if self.is_flat and isinstance(result, dict) else dict(arguments)

    def is_field(self, name: str) -> bool:
        return field_key(name) in self._fields

    def has_only_fields(self, value: Mapping[str, Any]) -> bool:
        return all(self.is_field(name) or self._is_aside(name) for name in value)

    def recognises(self, result: Any) -> bool:
        """Whether an object that is not marked as a result has anything of one."""
        return isinstance(result, dict) and (self.shape.is_open or any(map(self.is_field, result)))

    def unwrap(self, value: dict[str, Any], *, is_wrapped: bool | None) -> Submission:
        """`is_wrapped` is the form that was asked for, if one was."""
        given = Submission(value)
        if self.is_field(RESULT) or self.shape.is_open:
            if self._is_wrapper(value, is_wrapped):
                self._step_into(given, RESULT)
        else:
            while isinstance(given.result, dict) and (key := self._wrapper_in(given.result)):
                self._step_into(given, key)
        if isinstance(result := given.result, dict) and (result is value or not self.shape.is_open):
            asides = {name: part for name, part in result.items() if self._is_aside(name)}
            given.note(asides)
            if asides and not self.shape.is_open:
                given.result = {name: part for name, part in result.items() if name not in asides}
        return given

    def read(self, result: Any, proposed: Collection[str]) -> Any:
        """By the schema. Null stays for a field that was proposed: leaving it out would keep that value."""
        read = self.shape.read(result)
        if read is result or not (proposed and isinstance(result, dict)):
            return read
        nulls = {field_key(name) for name, value in result.items() if value is None}
        return {name: None for name in proposed if field_key(name) in nulls} | read

    def _is_aside(self, name: str) -> bool:
        return folded(name) in _ASIDES and not self.is_field(name)

    def _wrapper_in(self, value: dict[str, Any]) -> str | None:
        keys = [name for name in value if not self._is_aside(name)]
        if "properties" in keys and set(keys) <= _PLAIN_KEYWORDS and not any(map(self.is_field, keys)):
            return "properties"  # the schema, filled in
        if len(keys) == 1 and not self.is_field(keys[0]) and self._wraps(folded(keys[0]), value[keys[0]]):
            return keys[0]
        has_fields = any(self.is_field(name) and name != CONFIDENCE for name in keys)
        return RESULT if RESULT in value and not (has_fields and as_object(value[RESULT]) is None) else None

    def _wraps(self, key: str, inner: Any) -> bool:
        if key in _WRAPPERS:
            return True
        return self.recognises(inner) and self.has_only_fields(inner) and not _NO_WRAPPER.search(key)

    def _is_wrapper(self, value: dict[str, Any], is_wrapped: bool | None) -> bool:
        """For a job whose result may have a `result` of its own. Only the form asked for settles a tie."""
        if (inner := as_object(value.get(RESULT))) is None:
            return False
        if not self.is_field(RESULT):
            return all(name == RESULT or folded(name) in _ASIDES for name in value) or _either()
        as_wrapper, as_result = self.could_be_result(inner), self.could_be_result(value)
        if as_wrapper != as_result:
            return as_wrapper
        if as_wrapper and (is_wrapped is None or (is_wrapped and inner is not value[RESULT])):
            return _either()
        return bool(is_wrapped)

    def could_be_result(self, value: dict[str, Any]) -> bool:
        own = {name: part for name, part in value.items() if not self._is_aside(name)}
        return self.has_only_fields(own) and self.shape.fits(self.shape.read(own))

    def _step_into(self, given: Submission, key: str) -> None:
        outer = {name: part for name, part in given.result.items() if name != key}
        given.note(outer)
        given.is_marked = key == RESULT
        inner = as_object(given.result[key])
        beside = {k: v for k, v in outer.items() if self.is_field(k) and folded(k) not in _ASIDES}
        if inner and any(inner.get(name, part) != part for name, part in beside.items()):
            _either()
        given.result = given.result[key] if inner is None else beside | inner


def result_form(schema: Mapping[str, Any]) -> ResultForm:
    """Built once for all the items and stages that have this schema."""
    return _result_form(json.dumps(schema))


@lru_cache(maxsize=256)
def _result_form(schema: str) -> ResultForm:
    return ResultForm(json.loads(schema))


def wrapped(result: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": {RESULT: result}, "required": [RESULT]}


def _either() -> NoReturn:
    raise BadReply(TWO_MEANINGS)
