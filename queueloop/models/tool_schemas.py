"""Anthropic and OpenAI reject a whole request if a tool's schema is not a plain object at its root."""

import json
from typing import Any

from queueloop.core.json_pointer import follow_pointer
from queueloop.models.chat import ToolSpec

_NOT_AT_ROOT = ("anyOf", "oneOf", "allOf", "not", "enum", "const", "$ref")
_DEEPEST = 8  # references may form a cycle

Fields = tuple[dict[str, list[Any]], list[str]]  # each property's schemas, and the required names


def with_object_root(tool: ToolSpec) -> ToolSpec:
    """Offers the properties of every alternative. The loop still validates calls against the original."""
    schema = tool.parameters
    if not any(keyword in schema for keyword in _NOT_AT_ROOT):
        is_complete = schema.get("type") == "object" and "properties" in schema
        complete = {"properties": {}, **schema, "type": "object"}
        return tool if is_complete else ToolSpec(tool.name, tool.description, complete)
    properties, required = _fields(schema, schema, 0)
    kept = {key: value for key, value in schema.items() if key in ("$defs", "definitions", "description")}
    merged = {name: parts[0] if len(parts) == 1 else {"anyOf": parts} for name, parts in properties.items()}
    flat = {"type": "object", "properties": merged, "required": required, **kept}
    description = _followed_by(tool.description, _alternatives(schema))
    return ToolSpec(tool.name, description, _without_dead_references(flat, flat))


def _fields(part: Any, root: dict[str, Any], depth: int) -> Fields:
    if not isinstance(part, dict) or depth > _DEEPEST:
        return {}, []
    properties = {name: [schema] for name, schema in part.get("properties", {}).items()}
    required = list(part.get("required", ()))
    together = [*part.get("allOf", ()), *([follow_pointer(root, part["$ref"])] if "$ref" in part else [])]
    for group in [[each] for each in together] + [part.get("anyOf"), part.get("oneOf")]:
        branches = [_fields(branch, root, depth + 1) for branch in group or ()]
        for more, names in branches:
            for name, schemas in more.items():
                known = properties.setdefault(name, [])
                known += [schema for schema in schemas if schema not in known]
            required += [name for name in names if all(name in other for _, other in branches)]
    return properties, list(dict.fromkeys(required))


def _alternatives(schema: dict[str, Any]) -> str:
    """Says in words what the merged schema no longer does."""
    branches = [_fields(branch, schema, 1) for branch in schema.get("anyOf") or schema.get("oneOf") or ()]
    groups = dict.fromkeys(json.dumps(names, ensure_ascii=False) for _, names in branches)
    return f"Give the arguments {' or '.join(groups)}." if len(groups) > 1 and "[]" not in groups else ""


def _followed_by(text: str, sentence: str) -> str:
    if not (sentence and (start := text.rstrip())):
        return sentence or text
    has_ended = start.rstrip("\"')]").endswith((*".!?:\u3002\uff01\uff1f",))
    return f"{start} {sentence}" if has_ended else f"{start}. {sentence}"


def _without_dead_references(part: Any, root: dict[str, Any]) -> Any:
    """A reference into an alternative points at nothing once they are merged."""
    if isinstance(part, list):
        return [_without_dead_references(each, root) for each in part]
    if not isinstance(part, dict):
        return part
    return {
        key: _without_dead_references(value, root)
        for key, value in part.items()
        if not (key == "$ref" and isinstance(value, str) and follow_pointer(root, value) is None)
    }
