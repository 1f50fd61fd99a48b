"""Pickles code by value where a worker could not import it, or would run a script again by importing it."""

import contextlib
import functools
import inspect
import io
import pkgutil
import sys
import threading
import typing
from collections.abc import Callable, Iterable
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import Any, Self

import cloudpickle
from pydantic import TypeAdapter

_CachedFunction = type(functools.cache(lambda: None))
_DISPATCHER = typing.cast(FunctionType, functools.singledispatch(print)).__code__
_BUILT_FROM_SCHEMA = ("__pydantic_validator__", "__pydantic_serializer__")
_registry_lock = threading.RLock()  # cloudpickle has one list of by-value modules for the whole process


def is_importable(module_name: str | None) -> bool:
    """False also for a module whose top level is running now."""
    name = module_name or "__main__"
    top = name.partition(".")[0]
    if top == "__main__" or name not in sys.modules or top not in sys.modules:
        return False
    if top in ("queueloop", *sys.stdlib_module_names) and top != "test":
        return True
    if getattr(getattr(sys.modules[name], "__spec__", None), "_initializing", False):
        return False
    found: ModuleSpec | None = next(filter(None, (each.find_spec(top, None) for each in sys.meta_path)), None)
    return found is not None and getattr(sys.modules[top], "__file__", None) in (None, found.origin)


def import_reference(value: Any) -> str | None:
    """The "module:name" by which a worker finds this very object, if there is one."""
    module = getattr(value, "__module__", None)
    name = getattr(value, "__qualname__", None) or getattr(value, "__name__", "")
    if not (module and is_importable(module)):
        return None
    found: Any = sys.modules[module]
    for part in name.split("."):
        found = getattr(found, part, None)
    is_identifier = all(part.isidentifier() for part in (*module.split("."), *name.split(".")))
    return f"{module}:{name}" if found is value and is_identifier else None


class _Validators:
    """Unpickled last. Models that refer to each other share parts of a schema, which are not whole before."""

    def __init__(self, models: Iterable[type]) -> None:
        self._models = models

    def __reduce__(self) -> tuple[Any, ...]:
        built = ((model, name) for model in self._models for name in _BUILT_FROM_SCHEMA)
        return _set_attributes, ([(model, name, getattr(model, name)) for model, name in built],)


def _set_attributes(attributes: Iterable[tuple[type, str, Any]]) -> None:
    for owner, name, value in attributes:
        setattr(owner, name, value)


class ScriptPickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Use it in a `with` block, for one `dumps`."""

    def __init__(self) -> None:
        self._output = io.BytesIO()
        super().__init__(self._output)
        self._seen_modules: set[str | None] = set()
        self._imported: dict[int, str] = {}  # by the id of a value that a module holds
        self._models: dict[type, None] = {}  # those of pydantic that go by value
        self._registered = contextlib.ExitStack()

    def __enter__(self) -> Self:
        self._registered.enter_context(_registry_lock)
        return self

    def __exit__(self, *_: object) -> None:
        self._registered.close()

    def dumps(self, value: Any) -> bytes:
        """It unpickles to a pair, of which the first is the value."""
        self.dump((value, _Validators(self._models)))
        return self._output.getvalue()

    def import_from(self, modules: Iterable[str], name: str, value: Any) -> bool:
        """Has the worker import the value, if one of these modules has it under this name."""
        if type(value) in (dict, list, tuple, set, str, int, float, bool) or value is None:
            return False  # pickle asks no reducer for these
        for module in modules:
            if getattr(sys.modules.get(module), "__dict__", {}).get(name) is value and is_importable(module):
                self._imported[id(value)] = f"{module}:{name}"
                return True
        return False

    def reducer_override(self, value: Any) -> Any:
        if reference := self._imported.get(id(value)):
            return pkgutil.resolve_name, (reference,)
        if wrapper := _reduced_wrapper(value):
            return wrapper
        if isinstance(value, FunctionType | type):
            self._send_by_value_if_needed(value.__module__)
        elif isinstance(value, ModuleType):
            self._send_by_value_if_needed(value.__name__)
        reduced = super().reducer_override(value)
        if isinstance(value, FunctionType) and reduced is not NotImplemented:
            reduced[2][1]["__annotations__"] = _evaluated_annotations(value)
        elif isinstance(value, type) and reduced is not NotImplemented and len(reduced) > 2:
            # Every local variable of the function that defined the class.
            reduced[2][0].pop("__pydantic_parent_namespace__", None)
            if [name for name in _BUILT_FROM_SCHEMA if reduced[2][0].pop(name, None)]:
                self._models[value] = None
        return reduced

    def _send_by_value_if_needed(self, name: str | None) -> None:
        if name in self._seen_modules:
            return
        self._seen_modules.add(name)
        module = sys.modules.get(name or "__main__")
        is_registered = name in cloudpickle.list_registry_pickle_by_value()
        if module and module.__name__ == name != "__main__" and not (is_registered or is_importable(name)):
            cloudpickle.register_pickle_by_value(module)
            self._registered.callback(cloudpickle.unregister_pickle_by_value, module)


def _reduced_wrapper(value: Any) -> tuple[Any, ...] | None:
    """For what pickle would look up by name in the script, or refuse."""
    if isinstance(value, functools.cached_property):
        return functools.cached_property, (value.func,), {"attrname": value.attrname}
    kind: Any = type(value)
    if kind is threading.local:  # as in a function that tenacity has wrapped
        return threading.local, ()
    if kind is TypeAdapter:  # its schema holds memory addresses
        return functools.partial(TypeAdapter, config=value._config), (value._type,)
    if kind is FunctionType and value.__code__ is _DISPATCHER and not import_reference(value):
        return _dispatching, (dict(value.registry),)
    is_named = kind is _CachedFunction or kind.__name__ in ("TypeAliasType", "NewType")
    if not is_named or import_reference(value):
        return None
    if kind is _CachedFunction:
        return _cached, (value.__wrapped__, dict(value.cache_parameters()))
    if kind is typing.NewType:
        return kind, (value.__name__, value.__supertype__)
    alias = functools.partial(kind, type_params=value.__type_params__)
    return alias, (value.__name__, value.__value__)


def _dispatching(registry: dict[type, Callable[..., Any]]) -> Any:
    dispatcher = functools.singledispatch(registry[object])
    for kind, function in registry.items():
        dispatcher.register(kind, function)
    return dispatcher


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _evaluated_annotations(function: FunctionType) -> dict[str, Any]:
    """An annotation that is text names something in the script, which the worker has no other way to find."""
    evaluated = dict(inspect.get_annotations(function))
    for name, annotation in evaluated.items():
        holder = ModuleType("annotation")
        holder.__annotations__ = {name: annotation}
        with contextlib.suppress(Exception):  # such as a name that is imported for type checkers only
            namespace = getattr(inspect.unwrap(function), "__globals__", {})
            evaluated[name] = (
                annotation and typing.get_type_hints(holder, namespace, include_extras=True)[name]
            )
    return evaluated
