"""Reading a value by its schema: "12" for a number, `Tech` for `tech`, null for a field that is left out.

A value changes only if it does not fit as it is, and there is one way to make it fit. Bounds, patterns and
formats are for the validator, which sees the value afterwards.
"""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from queueloop.core.json_schema import embed
from queueloop.loop import loose_json

_TYPES: dict[str, tuple[type, ...]] = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "integer": (int,),
    "number": (int, float, loose_json.RespelledFloat),
    "boolean": (bool,),
    "null": (type(None),),
}
_WORDS = {"true": True, "false": False, "yes": True, "no": False, "null": None}
_INTEGER = re.compile(r"(-?(?:0|[1-9][0-9]{0,99}))(?:\.00?)?")  # "1.000" may be a thousand
_FRACTION = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_WORD_BREAK = re.compile(r"(?<=[a-z])[ _-](?=[a-z0-9])")


def folded(name: str) -> str:
    return name.strip().casefold()


def field_key(name: str) -> str:
    """The same for each spelling of a field's name, such as `due_date`, `dueDate` and `Due date`."""
    return folded(name) if name.isalnum() else _WORD_BREAK.sub("", folded(name))


class Shape:
    """What a schema says of types, choices and fields."""

    @classmethod
    def of(cls, schema: Mapping[str, Any]) -> "Shape":
        definitions: dict[str, Any] = {}
        root = embed(schema, "d", definitions)
        named = {f"#/$defs/{name}": cls.__new__(cls) for name in definitions}  # they may refer to each other
        for shape, definition in zip(named.values(), definitions.values(), strict=True):
            cls.__init__(shape, definition, named)
        return cls(root, named)

    def __init__(self, schema: Any, named: Mapping[str, "Shape"]) -> None:
        def keyword(name: str, kind: type) -> Any:  # an MCP server's schema may be anything
            value = schema.get(name) if isinstance(schema, dict) else None
            return value if isinstance(value, kind) else kind()

        def shapes(*names: str) -> list[Shape]:
            return [Shape(part, named) for name in names for part in keyword(name, list)]

        given = schema if isinstance(schema, dict) else {}
        types = [name for name in (*keyword("type", list), keyword("type", str)) if str(name) in _TYPES]
        self._types = frozenset(kind for name in types for kind in _TYPES[name])
        self._choices: list[Any] = [given["const"]] if "const" in given else keyword("enum", list)
        self._properties = {name: Shape(part, named) for name, part in keyword("properties", dict).items()}
        self._required = frozenset(map(str, keyword("required", list)))
        is_patterned, others = "patternProperties" in given, keyword("additionalProperties", dict)
        self._others = Shape(others, named) if others and not is_patterned else None
        self._is_map = is_patterned or bool(others)
        self._is_closed = given.get("additionalProperties") is False and not is_patterned
        self._is_time = keyword("format", str) in ("date", "date-time", "time")
        self._first_items = shapes("prefixItems", "items")
        self._items = Shape(items, named) if (items := keyword("items", dict)) else None
        self._options = shapes("anyOf", "oneOf")
        target = named.get(keyword("$ref", str))
        self._parts = shapes("allOf") + ([target] if target else [])

    @cached_property
    def fields(self) -> frozenset[str]:
        """The names that an object may have, by any branch of the schema."""
        return frozenset(name for shape in self._branches() for name in shape._properties)

    @cached_property
    def is_open(self) -> bool:
        """Whether an object's names are the model's to choose."""
        return not self.fields or any(shape._is_map for shape in self._branches())

    @cached_property
    def choices(self) -> frozenset[str]:
        """The texts that any enum offers, at any depth."""
        found = [self]
        for shape in found:
            inner = (*shape._properties.values(), *shape._first_items, shape._items, shape._others)
            found.extend({each for each in (*inner, *shape._branches()) if each and each not in found})
        return frozenset(each for shape in found for each in shape._choices if isinstance(each, str))

    def fits(self, value: Any) -> bool:
        if not self._is_of_kind(value) or (self._options and self._for_options(value) is not value):
            return False
        if isinstance(value, dict):
            if not self._fits_object(value):
                return False
        elif isinstance(value, list) and not all(
            not shape or shape.fits(part) for shape, part in self._with_shapes(value)
        ):
            return False
        if self._parts and not all(part.fits(value) for part in self._parts):
            return False
        return not self._options or any(option.fits(value) for option in self._options)

    def read(self, value: Any) -> Any:
        if self.fits(value):
            return value
        if self._options:
            value = self._for_options(value)
        if not self._is_of_kind(value):
            value = _the_one([other for other in self._meanings(value) if self._is_of_kind(other)], value)
        if isinstance(value, dict):
            value = self._read_object(value)
        elif isinstance(value, list):
            value = [shape.read(part) if shape else part for shape, part in self._with_shapes(value)]
        for part in self._parts:
            value = part.read(value)
        if self._options and not any(option.fits(value) for option in self._options):
            readings = [(option, option.read(value)) for option in self._options]
            fitting = [reading for option, reading in readings if option.fits(reading)]
            # With none that fits, the nearest reading leaves only the true mistakes for the model to mend.
            value = _the_one(fitting or [read for _, read in readings if read != value], value)
        return value

    def _for_options(self, value: Any) -> Any:
        """What fits one option, but would still be wrong to pass on as it is."""
        if isinstance(value, loose_json.RespelledFloat) and "e" not in value.written.lower():
            kinds = {kind for option in self._options if not option._choices for kind in option._types}
            is_decimal = {float, str} <= kinds  # pydantic's schema of a Decimal, whose digits a float loses
            return value.written if is_decimal else value
        if isinstance(value, dict) and (
            unset := [k for k in value if value[k] is None and self._is_unset(k)]
        ):
            return {name: part for name, part in value.items() if name not in unset}
        return value

    def _is_unset(self, name: str) -> bool:
        """Whether null can only mean that the field belongs to another option."""
        shapes = [branch._properties[name] for branch in self._branches() if name in branch._properties]
        return bool(shapes) and not any(shape.fits(None) for shape in shapes)

    def _is_of_kind(self, value: Any) -> bool:
        if self._is_time and value == "null":
            return False
        if self._types and type(value) not in self._types:
            return int in self._types and isinstance(value, float) and value.is_integer()
        return not self._choices or value in self._choices

    def _meanings(self, value: Any) -> Iterator[Any]:
        if isinstance(value, str):
            text = folded(value)
            if same := [each for each in self._choices if isinstance(each, str) and folded(each) == text]:
                yield from same
            elif text in _WORDS:
                yield _WORDS[text]
            elif (whole := _INTEGER.fullmatch(text)) and not ("." in text and float in self._types):
                yield int(whole[1])
            elif _FRACTION.fullmatch(text):
                yield from [float(text)] if float in self._types or not float(text).is_integer() else []
            elif text.startswith(("{", "[", '"', "```")):
                try:
                    inner = loose_json.loads(value)
                except ValueError:
                    return
                yield from [inner] if self._is_of_kind(inner) else self._meanings(inner)
        elif type(value) in (int, float):
            yield str(value)
        elif isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict | str):
            yield from value if self._is_of_kind(value[0]) else self._meanings(value[0])

    def _fits_object(self, value: dict[str, Any]) -> bool:
        for name, part in value.items():
            if shape := self._properties.get(name, self._others):
                if not shape.fits(part):
                    return False
            elif self._is_closed or self._name_meant(name) != name:
                return False
        return self._required <= value.keys()

    def _read_object(self, value: dict[str, Any]) -> dict[str, Any]:
        read: dict[str, Any] = {}
        for written, part in value.items():
            name = self._name_meant(written)
            if shape := self._properties.get(name, self._others):
                part = shape.read(part)
                is_optional = name in self._properties and name not in self._required
                if part is None and is_optional and not shape.fits(None):
                    continue
            if read.setdefault(name, part) is not part and read[name] != part:
                raise loose_json.BadReply(f"{name[:80]!r} has two values.")
        return read

    def _name_meant(self, name: str) -> str:
        if name in self._properties or self._is_map:
            return name
        meant = [each for each in self._properties if field_key(each) == field_key(name)]
        return meant[0] if len(meant) == 1 else name

    def _with_shapes(self, value: list[Any]) -> Iterator[tuple["Shape | None", Any]]:
        first = self._first_items
        return ((first[at] if at < len(first) else self._items, part) for at, part in enumerate(value))

    def _branches(self) -> list["Shape"]:
        found = [self]
        for shape in found:
            found.extend(branch for branch in (*shape._parts, *shape._options) if branch not in found)
        return found


def _the_one(readings: list[Any], otherwise: Any) -> Any:
    distinct = {json.dumps(_without_point(reading), sort_keys=True) for reading in readings}
    return readings[0] if len(distinct) == 1 else otherwise


def _without_point(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value
