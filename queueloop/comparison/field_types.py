"""What a job's schema says about a field, as far as labels need it."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from queueloop.core.json_pointer import follow_pointer

_MAX_DEPTH = 4
_COMBINING = ("allOf", "anyOf", "oneOf", "$ref")


class FieldType:
    """Without a schema, it allows any value."""

    def __init__(self, *schemas: Any, root: Any = None) -> None:
        self._root = root or next(iter(schemas), None)
        self._parts = [part for schema in schemas for part in _parts_of(self._root, schema)]

    @cached_property
    def fields(self) -> dict[str, "FieldType"]:
        """Empty if it allows any field."""
        found = [part.get("properties", {}) for part in self._parts]
        return {
            name: FieldType(*(each[name] for each in found if name in each), root=self._root)
            for name in dict.fromkeys(name for each in found for name in each)
        }

    def field(self, name: str) -> "FieldType":
        others = (part.get("additionalProperties") for part in self._parts)
        return self.fields.get(name) or FieldType(*others, root=self._root)

    @cached_property
    def element(self) -> "FieldType":
        return FieldType(*(part.get("items") for part in self._parts), root=self._root)

    @cached_property
    def members(self) -> list[Any]:
        """Those of its enums, with null if that is allowed beside them."""
        listed = [member for part in self._parts for member in _members_of(part)]
        is_nullable = any(part.get("type") == "null" for part in self._parts)
        return list({repr(each): each for each in listed + [None] * bool(listed and is_nullable)}.values())

    @cached_property
    def is_enum(self) -> bool:
        """Whether it allows nothing but its members."""
        alternatives = (part for part in self._parts if not any(key in part for key in _COMBINING))
        return bool(self.members) and all(
            _members_of(one) or one.get("type") == "null" for one in alternatives
        )

    @cached_property
    def is_decimal(self) -> bool:
        """Whether a text in it stands for a number, as pydantic's Decimal does."""
        return any(map(_is_decimal, self._parts))

    @property
    def has_dates(self) -> bool:
        return any(part.get("format") == "date" for part in (*self._parts, *self.element._parts))


def _parts_of(root: Any, schema: Any, depth: int = 0) -> Iterator[Mapping[str, Any]]:
    """The schema, after those that it refers to or combines."""
    if isinstance(schema, Mapping) and depth <= _MAX_DEPTH:
        inner = [part for key in _COMBINING[:-1] for part in schema.get(key, ())]
        for part in inner + ([follow_pointer(root, schema["$ref"])] if "$ref" in schema else []):
            yield from _parts_of(root, part, depth + 1)
        yield schema


def _members_of(schema: Mapping[str, Any]) -> list[Any]:
    return [schema["const"]] if "const" in schema else list(schema.get("enum", ()))


def _is_decimal(schema: Mapping[str, Any]) -> bool:
    types = schema.get("type", ())
    if "number" in ([types] if isinstance(types, str) else types) or schema.get("format") == "decimal":
        return True
    if str(schema.get("description")).startswith("A decimal number"):  # the amounts of the built-in jobs
        return True
    with contextlib.suppress(re.error):  # a version has no sign
        pattern = re.compile(schema.get("pattern", ""))
        return bool(pattern.search("-1.50")) and not any(map(pattern.search, ("a", "1.5.0")))
    return False
