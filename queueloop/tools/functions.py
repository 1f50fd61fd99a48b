"""Typed Python functions as tools. Everything here imports a job's code, so it runs in isolation."""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, get_args

import docstring_parser
from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import to_json

from queueloop.core.job_api import Item, ToolOutput
from queueloop.core.masking import masked
from queueloop.errors import ItemError, UsageError
from queueloop.models.chat import ToolSpec
from queueloop.runtime.isolation import await_if_needed, cached_by_reference, resolve
from queueloop.tools.config import RESERVED_NAMES, FunctionTool
from queueloop.tools.outputs import Output
from queueloop.tools.tool import KEY_PARAMETER, Storage


class _SchemaWithoutTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False  # a title only repeats the name, and costs tokens in every prompt


@dataclass(frozen=True)
class _ToolFunction:
    run: Callable[..., Any]
    signature: inspect.Signature
    arguments: type[BaseModel]  # what the model gives; each field's alias is a parameter's name
    injected: frozenset[str]  # what queueloop gives

    def bind(self, args: dict[str, Any], item: Item, key: str) -> inspect.BoundArguments:
        converted = self.arguments.model_validate(args)
        values = {
            field.alias: getattr(converted, name) for name, field in self.arguments.model_fields.items()
        }
        values |= {name: item if name == "item" else key for name in self.injected}
        bound = self.signature.bind_partial()
        for name, parameter in self.signature.parameters.items():
            if parameter.kind is parameter.VAR_KEYWORD:
                bound.arguments[name] = {other: args[other] for other in args if other not in values}
            else:
                bound.arguments[name] = values[name]
        return bound


def describe_functions(functions: Sequence[FunctionTool]) -> list[tuple[ToolSpec, bool]]:
    """Each function's description, and whether it takes the idempotency key.

    Raises UsageError for a function that cannot be imported or described.
    """
    described: dict[str, tuple[ToolSpec, bool]] = {}
    for tool in functions:
        spec = _describe(tool.function)
        if spec.name in RESERVED_NAMES or spec.name in described:
            raise UsageError(f'tools: "{tool.function}": the name {spec.name} is taken; rename the function.')
        if tool.verify:
            check_verifier(tool.verify, spec)
        described[spec.name] = spec, KEY_PARAMETER in _load(tool.function).injected
    return list(described.values())


def check_verifier(reference: str, tool: ToolSpec) -> None:
    for field in _load(reference).arguments.model_fields.values():
        if field.is_required() and field.alias not in tool.parameters.get("properties", {}):
            raise UsageError(f'verify: "{reference}" needs `{field.alias}`, which {tool.name} does not take.')


def call_function(reference: str, args: dict[str, Any], item: Item, key: str, storage: Storage) -> Output:
    try:
        value = _call(reference, args, item, key)
    except (ItemError, UsageError) as error:
        return storage.store(masked(str(error)), failed=True)
    return _store(value, storage)


def call_verifier(
    reference: str, args: dict[str, Any], item: Item, key: str, storage: Storage
) -> Output | None:
    """None when the effect is absent, and a failed output when that cannot be told."""
    try:
        evidence = _call(reference, args, item, key)
    except (ItemError, UsageError) as error:
        return storage.store(masked(str(error)), failed=True)
    return _store("" if evidence is True else evidence, storage) if evidence else None


def _call(reference: str, args: dict[str, Any], item: Item, key: str) -> Any:
    function = _load(reference)
    try:
        bound = function.bind(args, item, key)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" for problem in error.errors())
        raise UsageError(f"Wrong arguments. {'; '.join(problems)}") from None
    return await_if_needed(function.run(*bound.args, **bound.kwargs))


def _store(value: Any, storage: Storage) -> Output:
    cut_off = None
    if isinstance(value, ToolOutput):
        value, cut_off = value.text, value.cut_off
    if isinstance(value, bytes | bytearray):
        value = value.decode(errors="replace")
    elif not isinstance(value, str):
        value = to_json(value, fallback=_json_fallback).decode()
    return storage.store(value, cut_off=cut_off)


def _json_fallback(value: Any) -> Any:
    # str() of a large NumPy array leaves out its middle.
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _describe(reference: str) -> ToolSpec:
    function = _load(reference)
    name = re.split("[:.]", reference)[-1]
    if not name.isascii() or len(name) > 64:
        raise UsageError(f'tools: "{reference}": a tool\'s name must be ASCII, of at most 64 characters.')
    try:
        schema = function.arguments.model_json_schema(schema_generator=_SchemaWithoutTitles)
    except Exception as error:
        raise _undescribable(reference, error) from error
    del schema["title"]
    docstring = docstring_parser.parse(inspect.getdoc(function.run) or "")
    for parameter in docstring.params:
        if parameter.description and parameter.arg_name in schema["properties"]:
            schema["properties"][parameter.arg_name].setdefault("description", parameter.description)
    returns = docstring.returns and docstring.returns.description
    description = (docstring.description or "").strip() + (f"\nReturns: {returns}" if returns else "")
    return ToolSpec(name, description.strip(), schema | {"additionalProperties": False})


@cached_by_reference
def _load(reference: str) -> _ToolFunction:
    function = resolve(reference)
    try:
        # `Item` may have been imported for type checkers only.
        unknown = {} if "Item" in getattr(inspect.unwrap(function), "__globals__", {}) else {"Item": Item}
        signature = inspect.signature(function, eval_str=True, locals=unknown)
        injected = frozenset(name for name, each in signature.parameters.items() if _is_injected(each))
        fields: dict[str, Any] = {
            f"field_{index}": _field(parameter)  # a parameter's own name might be one that pydantic uses
            for index, parameter in enumerate(signature.parameters.values())
            if parameter.name not in injected and parameter.kind is not parameter.VAR_KEYWORD
        }
        arguments = create_model("Arguments", __config__=ConfigDict(extra="ignore"), **fields)
    except Exception as error:
        raise _undescribable(reference, error) from error
    return _ToolFunction(function, signature, arguments, injected)


def _is_injected(parameter: inspect.Parameter) -> bool:
    if parameter.name == "item":  # but `item: str` is the model's to give
        kinds = (parameter.annotation, *get_args(parameter.annotation))
        return parameter.annotation in (parameter.empty, Any, object) or Item in kinds
    return parameter.name == KEY_PARAMETER


def _field(parameter: inspect.Parameter) -> tuple[Any, Any]:
    if parameter.kind is parameter.VAR_POSITIONAL:
        raise TypeError(f"*{parameter.name} has no names for the model to use")
    kind = Any if parameter.annotation is parameter.empty else parameter.annotation
    default = ... if parameter.default is parameter.empty else parameter.default
    return Annotated[kind, Field(alias=parameter.name)], default


def _undescribable(reference: str, error: Exception) -> UsageError:
    cause = re.split(r"\. |\n", str(error))[0]
    advice = "It must be a function whose parameters have types that JSON can carry."
    return UsageError(f'tools: "{reference}" cannot be described: {cause}. {advice}')
