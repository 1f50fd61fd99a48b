"""The Arrow type for a column of results.parquet: from its source, from a JSON Schema, or from its values."""

import base64
from collections.abc import Mapping
from functools import reduce
from typing import Any

import pyarrow as pa
from pyarrow import types

from queueloop.core.json_schema import resolve_reference

TEXT = pa.string()  # takes any value: what is not text goes in as JSON

_MAX_DEPTH = 12  # deeper values, and objects with more keys, are written as JSON
_MAX_KEYS = 200
_PLAIN_TYPES = {"boolean": pa.bool_(), "integer": pa.int64(), "number": pa.float64(), "string": TEXT}
_FORMATS = {"date": pa.date32(), "date-time": pa.timestamp("us", "UTC")}
_KINDS = {bool: "boolean", int: "integer", float: "number", type(None): "null"}

# What a column's values have been so far: a JSON Schema's name for a type, a list of one shape, or a
# shape for each key.
Shape = str | list["Shape"] | dict[str, "Shape"]


def is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def is_binary(kind: pa.DataType) -> bool:
    return kind in (pa.binary(), pa.large_binary(), pa.binary_view()) or types.is_fixed_size_binary(kind)


def is_list(kind: pa.DataType) -> bool:
    return hasattr(kind, "value_field") and not types.is_map(kind)


def encoded_type(kind: pa.DataType) -> str:
    """A source column's type, as its batch stores it."""
    return base64.b64encode(pa.schema([("", _writable(kind))]).serialize()).decode()


def decoded_type(text: str) -> pa.DataType:
    return pa.ipc.read_schema(pa.py_buffer(base64.b64decode(text))).field(0).type


def _writable(kind: pa.DataType, depth: int = 0) -> pa.DataType:
    """The nearest type that takes nulls anywhere, and any number of distinct values."""
    if depth > _MAX_DEPTH:
        return TEXT
    if isinstance(kind, pa.BaseExtensionType):
        if kind.extension_name == "arrow.uuid":
            return TEXT if depth else kind
        return _writable(kind.storage_type, depth)
    if types.is_dictionary(kind):
        values = _writable(kind.value_type, depth)
        return pa.dictionary(pa.int32(), TEXT) if is_text(values) and not depth else values
    if types.is_struct(kind):
        return pa.struct([(each.name, _writable(each.type, depth + 1)) for each in kind])
    if types.is_map(kind):
        return pa.map_(_writable(kind.key_type, depth + 1), _writable(kind.item_type, depth + 1))
    if is_list(kind):
        return pa.list_(_writable(kind.value_type, depth + 1))
    return {pa.string_view(): TEXT, pa.binary_view(): pa.binary()}.get(kind, kind)


def schema_type(schema: Any, root: Mapping[str, Any], within: tuple[str, ...] = ()) -> pa.DataType | None:
    """None if the schema allows values of several types. `within` has the references that led here."""
    if not isinstance(schema, dict) or len(within) > _MAX_DEPTH:
        return None
    if reference := schema.get("$ref"):
        target = None if reference in within else resolve_reference(root, reference)
        return schema_type(target, root, (*within, reference))
    kinds = _kinds_of(schema)
    if not kinds and (options := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf")):
        found = {schema_type(each, root, within) for each in options if each != {"type": "null"}}
        return found.pop() if len(found) == 1 else None
    if kinds == {"integer", "number"}:
        return pa.float64()
    if kinds == {"array"}:
        members = None if "prefixItems" in schema else schema_type(schema.get("items"), root, (*within, ""))
        return None if members is None else pa.list_(members)
    if kinds == {"object"}:
        return _object_type(schema, root, (*within, ""))
    if kinds == {"string"}:
        return _FORMATS.get(schema.get("format", ""), TEXT)
    return _PLAIN_TYPES.get(kinds.pop()) if len(kinds) == 1 else None


def _kinds_of(schema: Mapping[str, Any]) -> set[str]:
    if named := schema.get("type"):
        return {*([named] if isinstance(named, str) else named)} - {"null"}
    if "properties" in schema:
        return {"object"}
    values = [schema["const"]] if "const" in schema else schema.get("enum", [])
    return {_KINDS.get(type(value), "string") for value in values} - {"null"}


def _object_type(schema: Mapping[str, Any], root: Mapping[str, Any], within: tuple[str, ...]) -> pa.DataType:
    if properties := schema.get("properties"):
        found = {name: schema_type(part, root, within) for name, part in properties.items()}
        return pa.struct([(name, TEXT if kind is None else kind) for name, kind in found.items()])
    values = schema_type(schema.get("additionalProperties"), root, within)
    return None if values is None else pa.map_(TEXT, values)


def widened(shape: Shape, value: Any, depth: int = 0) -> Shape:
    """The shape that also holds this value. It may change `shape` in place."""
    if value is None or shape == "string":
        return shape
    if isinstance(value, list) and depth < _MAX_DEPTH and (shape == "null" or isinstance(shape, list)):
        members = shape[0] if isinstance(shape, list) else "null"
        return [reduce(lambda so_far, member: widened(so_far, member, depth + 1), value, members)]
    if isinstance(value, dict) and depth < _MAX_DEPTH and (shape == "null" or isinstance(shape, dict)):
        keys = shape if isinstance(shape, dict) else {}
        keys.update({key: widened(keys.get(key, "null"), part, depth + 1) for key, part in value.items()})
        return keys if len(keys) <= _MAX_KEYS else "string"
    kind = _KINDS.get(type(value), "string")
    if shape in ("null", kind):
        return kind
    return "number" if (shape, kind) in (("integer", "number"), ("number", "integer")) else "string"


def shape_type(shape: Shape) -> pa.DataType:
    if isinstance(shape, list):
        return pa.list_(shape_type(shape[0]))
    if isinstance(shape, dict):  # Parquet has no struct without fields
        return pa.struct([(key, shape_type(part)) for key, part in shape.items()]) if shape else TEXT
    return _PLAIN_TYPES.get(shape, TEXT)
