"""A digest of a script's code and of the values that it uses, which is the same in every run of the script.

A pickle's bytes are not: they hold line numbers, memory addresses and the order of sets.
"""

import hashlib
import sys
from collections.abc import Iterable, Mapping
from types import CodeType, FunctionType
from typing import Any, TypeVar

from pydantic import BaseModel

from queueloop.errors import UsageError
from queueloop.jobs.late_imports import late_imported_sources
from queueloop.jobs.script_pickler import ScriptPickler

_CODE_FIELDS = [
    "co_code",
    "co_consts",
    "co_names",
    "co_varnames",
    "co_freevars",
    "co_argcount",
    "co_posonlyargcount",
    "co_kwonlyargcount",
    "co_exceptiontable",
]
_FUNCTION_FIELDS = ("__name__", "__doc__", "__annotations__", "__defaults__", "__kwdefaults__")
# Caches, places in the file, and what is worked out from the rest of a class.
_DERIVED = {"_abc_impl", "__firstlineno__", "__module__", "__signature__", "__slotnames__", "__annotations__"}
_DECORATORS = ("field_validators", "model_validators", "field_serializers", "model_serializers")


def script_digest(objects: Mapping[str, Any], pickler: ScriptPickler) -> str:
    """Raises UsageError, with the variable's name, for a value that cannot be sent to a worker."""
    return _Digester(pickler).of_named(objects).hex()[:16]


class _Digester:
    def __init__(self, pickler: ScriptPickler) -> None:
        self._pickler = pickler
        self._known: dict[int, tuple[Any, bytes]] = {}  # with the value, so that its id is not used again
        self._names: list[str] = []  # that lead to the value at hand

    def of_named(self, values: Mapping[str, Any]) -> bytes:
        parts = []
        for name in sorted(values):
            self._names.append(name)
            try:
                parts += [name.encode(), self._of_variable(name, values[name])]
            finally:
                self._names.pop()
        return _hash(parts)

    def _of_variable(self, name: str, value: Any) -> bytes:
        # A copy of `os.environ` or `random.choice` would differ in each run.
        self._pickler.import_from(("os", "random"), name, value)
        try:
            return self._of(value)
        except UsageError:  # such as a client that the script has imported from a module
            if not self._pickler.import_from(sorted(sys.modules), name, value):
                raise
            del self._known[id(value)]
            return self._of(value)

    def _of(self, value: Any) -> bytes:
        if type(value) in (str, int, float, bool, bytes, complex) or value is None or value is Ellipsis:
            return _hash([b"b", value] if type(value) is bytes else [ascii(value).encode()])
        if id(value) not in self._known:
            self._known[id(value)] = value, b"cycle"
            self._known[id(value)] = value, _hash([type(value).__name__.encode(), *self._parts(value)])
        return self._known[id(value)][1]

    def _parts(self, value: Any) -> Iterable[bytes]:
        if type(value) in (list, tuple):
            return map(self._of, value)
        if type(value) is dict:
            return (self._of(part) for pair in value.items() for part in pair)
        if isinstance(value, set | frozenset):
            return sorted(map(self._of, value))
        if isinstance(value, CodeType):
            return [*(self._of(getattr(value, name)) for name in _CODE_FIELDS), *late_imported_sources(value)]
        if isinstance(value, TypeVar):  # its pickle holds a random id
            return map(self._of, (value.__name__, value.__bound__, value.__constraints__))
        reduced = self._reduced(value)
        if isinstance(reduced, str):  # it is imported by the worker
            return [reduced.encode()]
        if isinstance(value, FunctionType) and len(reduced) > 2:
            return self._function_parts(value, *reduced[2])
        if isinstance(value, type) and len(reduced) > 2:
            return self._class_parts(value, reduced[2][0])
        # The fourth and fifth are iterators over a container's content.
        return map(self._of, [*reduced[:3], *(list(content or ()) for content in reduced[3:5])])

    def _reduced(self, value: Any) -> Any:
        """What pickle makes of the value."""
        try:
            if (reduced := self._pickler.reducer_override(value)) is not NotImplemented:
                return reduced
            if isinstance(value, FunctionType | type):
                return f"{value.__module__}:{value.__qualname__}"
            reducer = self._pickler.dispatch_table.get(type(value))
            return reducer(value) if reducer else value.__reduce_ex__(4)
        except RecursionError:
            raise
        except Exception as error:  # a class's own __reduce__ may raise anything
            kind = f"{type(value).__module__}.{type(value).__name__}"
            path = " uses ".join(f"`{name}`" for name in self._names)
            raise UsageError(
                f"{path}: this holds a {kind}, which cannot be sent to a worker. Make it inside the function "
                "that needs it or in one with @functools.cache, or move that function to a module."
            ) from error

    def _function_parts(self, function: FunctionType, own: Any, slots: Mapping[str, Any]) -> Iterable[bytes]:
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        yield self._of((function.__code__, own, *(slots[field] for field in _FUNCTION_FIELDS)))
        yield self.of_named(slots["__globals__"] | cells)

    def _class_parts(self, kind: type, state: Mapping[str, Any]) -> Iterable[bytes]:
        yield self._of((kind.__name__, kind.__bases__))
        yield self.of_named(
            {
                name: part
                for name, part in state.items()
                if name not in _DERIVED and not name.startswith("__pydantic_")
            }
        )
        if members := getattr(kind, "__members__", None):
            yield self._of({name: member.value for name, member in members.items()})
        if issubclass(kind, BaseModel):
            decorators = (getattr(kind.__pydantic_decorators__, name).values() for name in _DECORATORS)
            yield self._of((kind.model_fields, [each.info for some in decorators for each in some]))


def _hash(parts: Iterable[bytes]) -> bytes:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(b"%d:" % len(part))
        digest.update(part)
    return digest.digest()
