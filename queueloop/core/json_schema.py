"""JSON Schema validation, for a job's result and for tools' arguments."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache, partial
from itertools import islice
from typing import Any

import regex
from jsonschema import Draft202012Validator, FormatChecker, SchemaError, ValidationError, validators
from referencing import Registry

from queueloop.core.json_pointer import follow_pointer

_DATA_KEYWORDS = ("const", "default", "enum", "examples")
_SCHEMA_MAP_KEYWORDS = ("properties", "patternProperties", "$defs", "definitions", "dependentSchemas")
# Every standard format, with an example to show in the error message.
FORMATS = {
    "date-time": "2026-03-17T09:30:00+01:00",
    "date": "2026-03-17",
    "time": "09:30:00+01:00",
    "duration": "P1DT2H30M",
    "email": "ann@example.com",
    "idn-email": "zoë@example.com",
    "hostname": "example.com",
    "idn-hostname": "bücher.example",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "uri": "https://example.com/page",
    "uri-reference": "../page",
    "iri": "https://example.com/café",
    "iri-reference": "../café",
    "uri-template": "https://example.com/{id}",
    "uuid": "3e4666bf-d5e5-4aa7-b8ce-cefe41c7568a",
    "json-pointer": "/items/0",
    "relative-json-pointer": "1/name",
    "regex": "^[a-z]+$",
}


def schema_errors(value: Any, schema: Mapping[str, Any]) -> list[str]:
    """What is wrong with a value, in words for the model."""
    return _error_messages(_validator(json.dumps(schema)).iter_errors(value))


def string_format_errors(value: Any, schema: Mapping[str, Any]) -> list[str]:
    """Checks only `format`, in a pydantic model's dump: pydantic ignores the `format` of a `str`."""
    if '"format"' not in (schema_text := json.dumps(schema)):
        return []
    texts = json.loads(json.dumps(value, default=lambda _: None, skipkeys=True))
    return _error_messages(_format_errors(_validator(schema_text).iter_errors(texts)))


def check_schema(schema: Mapping[str, Any]) -> None:
    """Raises ValueError for a schema that cannot be used."""
    try:
        _base_class(schema).check_schema(schema)
    except SchemaError as error:
        where = _location(error) or "its top"
        raise ValueError(f"not a valid JSON Schema at {where}: {_shortened(error)}") from None
    for part in _subschemas(schema):
        if "$ref" in part and resolve_reference(schema, part["$ref"]) is None:
            raise ValueError(f"$ref {part['$ref']!r} must point at a part of this schema")


def embed(schema: Mapping[str, Any], name: str, definitions: dict[str, Any]) -> dict[str, Any]:
    """A copy to nest inside another schema. The targets of its `$ref`s are added to `definitions`."""
    names: dict[str, str] = {}

    def copy_of(part: Mapping[str, Any]) -> dict[str, Any]:
        kept = {
            key: value for key, value in part.items() if key not in ("$defs", "definitions", "$schema", "$id")
        }
        copy: dict[str, Any] = json.loads(json.dumps(kept))
        for inner in _subschemas(copy):
            if isinstance(inner.get("title"), str):
                del inner["title"]  # pydantic repeats each name as a title, which only costs tokens
            if (target := resolve_reference(schema, reference := inner.get("$ref", ""))) is not None:
                if reference not in names:
                    names[reference] = f"{name}_{len(names)}"
                    definitions[names[reference]] = copy_of(target) if isinstance(target, dict) else target
                inner["$ref"] = f"#/$defs/{names[reference]}"
        return copy

    return copy_of(schema)


def _subschemas(schema: Any) -> Iterator[dict[str, Any]]:
    if isinstance(schema, list):
        for part in schema:
            yield from _subschemas(part)
    elif isinstance(schema, dict):
        yield schema
        for key, value in schema.items():
            if key in _SCHEMA_MAP_KEYWORDS and isinstance(value, dict):
                yield from _subschemas(list(value.values()))
            elif key not in _DATA_KEYWORDS:
                yield from _subschemas(value)


def resolve_reference(schema: Mapping[str, Any], reference: Any) -> Any:
    if not isinstance(reference, str) or not (reference == "#" or reference.startswith("#/")):
        return None
    return follow_pointer(schema, reference)


def _error_messages(errors: Iterable[ValidationError]) -> list[str]:
    return [
        f"{_location(error)}: {_shortened(error)}{_format_hint(error)}".removeprefix(": ")
        for error in islice(errors, 10)
    ]


def _format_errors(errors: Iterable[ValidationError]) -> Iterator[ValidationError]:
    """Includes those nested in an `anyOf`, as an optional field has."""
    for error in errors:
        yield from [error] if error.validator == "format" else _format_errors(error.context)


def _format_hint(error: ValidationError) -> str:
    name = next((str(wrong.validator_value) for wrong in _format_errors([error])), None)
    return f" (a {name} is written like {FORMATS[name]})" if name else ""


def _location(error: ValidationError | SchemaError) -> str:
    return ".".join(map(str, error.absolute_path))


def _shortened(error: ValidationError | SchemaError) -> str:
    message = error.message
    return message if len(message) <= 600 else f"{message[:200]} ... {message[-400:]}"


def _check_pattern(_validator: Any, pattern: str, value: Any, _schema: Any) -> Iterator[ValidationError]:
    # With a timeout: the model wrote the text, and a pattern that backtracks would hang the whole worker.
    try:
        matches = not isinstance(value, str) or bool(regex.search(pattern, value, timeout=0.5))
    except TimeoutError:
        matches = False
    if not matches:
        yield ValidationError(f"{value!r} does not match {pattern!r}")


def _has_format(name: str, value: object) -> bool:
    return not isinstance(value, str) or bool(_format_validator(name).is_valid(value))


@cache
def _format_validator(name: str) -> Any:
    import jsonschema_rs

    return jsonschema_rs.Draft202012Validator(
        {"format": name}, validate_formats=True, ignore_unknown_formats=False
    )


@cache
def _format_checker() -> FormatChecker:
    """jsonschema's own checker accepts any text for a format whose optional package is missing."""
    checker = FormatChecker(formats=())
    for name in FORMATS:
        checker.checks(name, raises=ValueError)(partial(_has_format, name))  # raised for a lone surrogate
    return checker


def _base_class(schema: Mapping[str, Any]) -> Any:
    return validators.validator_for(schema, default=Draft202012Validator)


@cache
def _with_pattern_timeout(base: Any) -> Any:
    return validators.extend(base, {"pattern": _check_pattern})  # type: ignore[no-untyped-call]


@lru_cache(maxsize=256)
def _validator(text: str) -> Any:
    schema = json.loads(text)
    validator = _with_pattern_timeout(_base_class(schema))
    # The empty registry keeps a $ref from being fetched over the network.
    return validator(schema, registry=Registry(), format_checker=_format_checker())
