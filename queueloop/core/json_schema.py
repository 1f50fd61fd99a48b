"""JSON Schema, as used for a job's result and for tools' arguments."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache, partial
from itertools import islice
from typing import Any

import regex
from jsonschema import Draft202012Validator, FormatChecker, SchemaError, ValidationError, validators
from referencing import Registry

_SAMPLES = ("const", "default", "enum", "examples")  # keywords that hold data, not schemas
_NAMED = ("properties", "patternProperties", "$defs", "definitions", "dependentSchemas")
# Every format of the standard, each with an example for whoever got it wrong.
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


def mistakes(value: Any, schema: Mapping[str, Any]) -> list[str]:
    """What is wrong with a value, in words for the model."""
    return _worded(_validator(json.dumps(schema)).iter_errors(value))


def format_mistakes(value: Any, schema: Mapping[str, Any]) -> list[str]:
    """Of a pydantic model's dump. Pydantic parses its own types, but ignores the `format` of a `str`."""
    texts = json.loads(json.dumps(value, default=lambda _: None, skipkeys=True))
    return _worded(_format_errors(_validator(json.dumps(schema)).iter_errors(texts)))


def check_schema(schema: Mapping[str, Any]) -> None:
    """Raises ValueError for a schema that cannot be used."""
    try:
        _base_class(schema).check_schema(schema)
    except SchemaError as error:
        where = ".".join(map(str, error.absolute_path))
        raise ValueError(f"not a valid JSON Schema at {where or 'its top'}: {_short(error)}") from None
    for part in _subschemas(schema):
        if "$ref" in part and _resolve(schema, part["$ref"]) is None:
            raise ValueError(f"$ref {part['$ref']!r} must point at a part of this schema")


def embed(schema: Mapping[str, Any], name: str, definitions: dict[str, Any]) -> dict[str, Any]:
    """A copy that can stand inside another schema. What it refers to is added to `definitions`."""
    names: dict[str, str] = {}

    def copy_of(part: Mapping[str, Any]) -> dict[str, Any]:
        kept = {
            key: value for key, value in part.items() if key not in ("$defs", "definitions", "$schema", "$id")
        }
        copy: dict[str, Any] = json.loads(json.dumps(kept))
        for inner in _subschemas(copy):
            if isinstance(inner.get("title"), str):
                del inner["title"]  # pydantic repeats each name as a title, which only costs tokens
            if (target := _resolve(schema, reference := inner.get("$ref", ""))) is not None:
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
            if key in _NAMED and isinstance(value, dict):
                yield from _subschemas(list(value.values()))
            elif key not in _SAMPLES:
                yield from _subschemas(value)


def _resolve(schema: Mapping[str, Any], reference: Any) -> Any:
    if not isinstance(reference, str) or not (reference == "#" or reference.startswith("#/")):
        return None
    target: Any = schema
    for step in reference.split("/")[1:]:
        if isinstance(target, list):
            target = {str(index): part for index, part in enumerate(target)}
        target = target.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(target, dict) else None
    return target


def _worded(errors: Iterable[ValidationError]) -> list[str]:
    return [
        f"{'.'.join(map(str, error.absolute_path))}: {_short(error)}{_example(error)}".removeprefix(": ")
        for error in islice(errors, 10)
    ]


def _format_errors(errors: Iterable[ValidationError]) -> Iterator[ValidationError]:
    """Also those within an `anyOf`, as of an optional field."""
    for error in errors:
        yield from [error] if error.validator == "format" else _format_errors(error.context)


def _example(error: ValidationError) -> str:
    wrong = next(_format_errors([error]), None)
    return (
        f" (a {wrong.validator_value} is written like {FORMATS[str(wrong.validator_value)]})" if wrong else ""
    )


def _short(error: ValidationError | SchemaError) -> str:
    message = error.message
    return message if len(message) <= 600 else f"{message[:200]} ... {message[-400:]}"


def _pattern(_validator: Any, pattern: str, value: Any, _schema: Any) -> Iterator[ValidationError]:
    # Bounded, since the text is the model's and a pattern that backtracks would hang the whole worker.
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
    """jsonschema's own passes any text for a format whose optional package is missing."""
    checker = FormatChecker(formats=())
    for name in FORMATS:
        checker.checks(name, raises=ValueError)(partial(_has_format, name))  # raised for a lone surrogate
    return checker


def _base_class(schema: Mapping[str, Any]) -> Any:
    return validators.validator_for(schema, default=Draft202012Validator)


@cache
def _bounded(base: Any) -> Any:
    return validators.extend(base, {"pattern": _pattern})  # type: ignore[no-untyped-call]


@lru_cache(maxsize=256)
def _validator(text: str) -> Any:
    schema = json.loads(text)
    base = _base_class(schema)
    # The empty registry keeps a $ref from being fetched over the network.
    return _bounded(base)(schema, registry=Registry(), format_checker=_format_checker())
