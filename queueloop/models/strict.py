"""Strict structured output: which schemas can have it, and the form that OpenAI wants.

A strict schema closes every object to the properties that it lists. Where that would forbid a value that the
job asks for, such as the entries of a free-form object, the schema is not made strict. A constraint that
strict mode lacks moves into the description, and the loop still checks it.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

Schema = dict[str, Any]

_NOTES = {"title", "description", "default", "examples", "deprecated", "readOnly", "writeOnly", "$comment"}
_NOTES |= {"$schema", "discriminator"}
_NOT_STRICT = {"allOf", "not", "if", "dependentRequired", "dependentSchemas", "dependencies", "definitions"}
_NOT_STRICT |= {"patternProperties", "propertyNames", "minProperties", "maxProperties", "prefixItems"}
_NOT_STRICT |= {"unevaluatedProperties", "unevaluatedItems", "$dynamicRef", "$recursiveRef"}
_ENFORCED = {"type", "enum", "const", "description", "pattern", "format", "minItems", "maxItems", "$ref"}
_ENFORCED |= {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
_STRUCTURE = {"properties", "required", "additionalProperties", "items", "anyOf", "oneOf", "$defs"}
_DROPPED = {"title", "$schema", "$id", "$comment", "discriminator"}
_FORMATS = ("date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")
_HARD_PATTERN = re.compile(r"\(\?[=!<]|\\[1-9bB]")  # look-around, back-references and word boundaries
_TYPE_NAMES = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}
# OpenAI's limits.
_MOST_PROPERTIES, _MOST_LEVELS, _MOST_ENUM_VALUES, _MOST_CHARACTERS = 5000, 10, 1000, 120_000
_LARGE_ENUM, _MOST_LARGE_ENUM_CHARACTERS = 250, 15_000


def has_object_root(schema: Schema) -> bool:
    return schema.get("type") == "object" and not schema.keys() & {"anyOf", "oneOf", "allOf", "enum", "not"}


def can_be_strict(schema: Schema) -> bool:
    return has_object_root(schema) and all(_is_closable(part, schema) for part, _ in _parts(schema))


def is_recursive(schema: Schema) -> bool:
    """For a schema that can be strict."""
    named = {f"#/$defs/{name}": part for name, part in schema.get("$defs", {}).items()}
    named["#"] = schema | {"$defs": {}}
    uses = {
        name: {each["$ref"] for each, _ in _parts(part) if "$ref" in each} for name, part in named.items()
    }
    while leaves := [name for name, used in uses.items() if not used & uses.keys()]:
        for name in leaves:
            del uses[name]
    return bool(uses)


def strict_for_openai(schema: Schema) -> Schema | None:
    """Every property is required, and null stands for one that is left out. None if it cannot be strict."""
    if not can_be_strict(schema):
        return None
    strict = _strict(schema)
    return strict if _is_within_limits(strict) else None


def _parts(part: Any, level: int = 0) -> Iterator[tuple[Any, int]]:
    """Each subschema, with the number of objects and arrays around it."""
    yield part, level
    if not isinstance(part, dict):
        return
    for inner in [*part.get("properties", {}).values(), *([part["items"]] if "items" in part else [])]:
        yield from _parts(inner, level + 1)
    for inner in [*part.get("anyOf", ()), *part.get("oneOf", ()), *part.get("$defs", {}).values()]:
        yield from _parts(inner, level)


def _is_closable(part: Any, root: Schema) -> bool:
    if not isinstance(part, dict) or part.keys() & _NOT_STRICT:
        return False
    if part.keys() & {"$ref", "anyOf", "oneOf"}:
        targets = ["#", *(f"#/$defs/{name}" for name in root.get("$defs", ()))]
        return len(part.keys() - _NOTES) == 1 and part.get("$ref", "#") in targets
    if any(type(value) not in _TYPE_NAMES for value in _values(part)) or not (types := _types(part)):
        return False
    if "array" in types and "items" not in part:
        return False
    if "object" not in types:
        return "properties" not in part
    properties, others = part.get("properties", {}), part.get("additionalProperties")
    is_closed = others is False or (others is None and bool(properties))
    return is_closed and set(part.get("required", ())) <= properties.keys()


def _values(part: Schema) -> list[Any]:
    return [part["const"]] if "const" in part else list(part.get("enum", ()))


def _types(part: Schema) -> list[str]:
    given = part.get("type") or [*dict.fromkeys(_TYPE_NAMES[type(value)] for value in _values(part))]
    return [given] if isinstance(given, str) else given


def _strict(part: Schema) -> Schema:
    strict = {key: value for key, value in part.items() if _is_enforced(key, value)}
    others = {key: value for key, value in part.items() if key not in {*strict, *_STRUCTURE, *_DROPPED}}
    if notes := [f"{key}: {json.dumps(v, ensure_ascii=False)}" for key, v in others.items() if v is not None]:
        strict["description"] = f"{part.get('description', '')} ({', '.join(notes)})".strip()
    if branches := part.get("anyOf") or part.get("oneOf"):
        strict["anyOf"] = [_strict(branch) for branch in branches]
    elif "$ref" in strict and len(strict) > 1:  # a reference may have no siblings
        strict["anyOf"] = [{"$ref": strict.pop("$ref")}]
    elif "$ref" not in strict:
        strict = {"type": types[0] if len(types := _types(part)) == 1 else types} | strict
    if "items" in part:
        strict["items"] = _strict(part["items"])
    if "object" in _types(part):
        strict |= _closed(part)
    if "$defs" in part:
        strict["$defs"] = {name: _strict(inner) for name, inner in part["$defs"].items()}
    return strict


def _is_enforced(keyword: str, value: Any) -> bool:
    if keyword == "pattern":
        return not _HARD_PATTERN.search(value)
    return value in _FORMATS if keyword == "format" else keyword in _ENFORCED


def _closed(part: Schema) -> Schema:
    properties = {
        name: _strict(inner) if name in part.get("required", ()) else _or_null(_strict(inner))
        for name, inner in part.get("properties", {}).items()
    }
    return {"properties": properties, "required": list(properties), "additionalProperties": False}


def _or_null(part: Schema) -> Schema:
    null = {"type": "null"}
    if "anyOf" in part:
        return part if null in part["anyOf"] else part | {"anyOf": [*part["anyOf"], null]}
    types, values = _types(part), _values(part)
    if "null" in types and (not values or None in values):
        return part
    if "$ref" in part or values or {"object", "array"} & set(types):
        return {"anyOf": [part, null]}
    return part | {"type": [*types, "null"]}


def _is_within_limits(strict: Schema) -> bool:
    parts = list(_parts(strict))
    names = [name for part, _ in parts for name in part.get("properties", ())]
    enums = [[str(value) for value in _values(part)] for part, _ in parts]
    values = [value for enum in enums for value in enum]
    return (
        len(names) <= _MOST_PROPERTIES
        and max(level for _, level in parts) <= _MOST_LEVELS
        and len(values) <= _MOST_ENUM_VALUES
        and len("".join([*names, *values, *strict.get("$defs", ())])) <= _MOST_CHARACTERS
        and all(len(e) <= _LARGE_ENUM or len("".join(e)) <= _MOST_LARGE_ENUM_CHARACTERS for e in enums)
    )
