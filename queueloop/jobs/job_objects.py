"""Turns the classes and functions among a job's keys into references that a batch can store."""

import functools
import linecache
import os
import re
import secrets
import sys
import sysconfig
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import FunctionType
from typing import Any

from pydantic import BaseModel

from queueloop.errors import UsageError
from queueloop.jobs.late_imports import is_installed
from queueloop.jobs.script_digest import script_digest
from queueloop.jobs.script_pickler import ScriptPickler, import_reference
from queueloop.runtime.script_code import ScriptCode, script_reference

MAX_SCRIPT_BYTES = 256 * 2**20


_CODE_KEYS = (
    "output",
    "options_schema",
    "split",
    "propose",
    "plan",
    "refine",
    "checks",
    "act",
    "digest",
    "reports",
)
_MAIN_GUARD = re.compile(r"""__name__\s*==\s*['"]__main__|__main__['"]\s*==\s*__name__""")


@dataclass(frozen=True)
class Referenced:
    keys: dict[str, Any]
    script: ScriptCode | None
    folder: Path | None  # of the first module of the user's own that is referred to


def with_references(
    keys: Mapping[str, Any], folder: Path | None, with_script: bool, in_process: bool
) -> Referenced:
    """`folder` is that of the job's file, in which a reference may name the script that is running.

    Code that is to run `in_process` is not pickled, so it may be anything.
    """
    by_value: dict[str, Any] = {}
    names: dict[int, str] = {}
    folders: list[Path] = []

    def collect(key: str, value: Any) -> Any:
        value = _object_in_running_script(value, folder) if with_script and isinstance(value, str) else value
        if not callable(value):
            return value
        if reference := import_reference(value):
            folders.extend(_own_folder(value.__module__))
            return reference
        if id(value) not in names:
            names[id(value)] = next(name for name in _names_for(value, key) if name not in by_value)
            by_value[names[id(value)]] = value
        return value

    collected = _map_code(keys, collect)
    script = _script_code(by_value, in_process) if by_value and with_script else None

    def refer(_: str, value: Any) -> Any:
        return (
            script_reference(script.digest if script else "", names[id(value)]) if callable(value) else value
        )

    return Referenced(_map_code(collected, refer), script, next(iter(folders), None))


def script_folder() -> Path:
    """Where the running script is, or else the working folder, as in a notebook."""
    main = sys.modules["__main__"]
    is_script = getattr(main, "__spec__", None) is None and Path(getattr(main, "__file__", "")).is_file()
    return Path(main.__file__ or "").resolve().parent if is_script else Path.cwd()


def _map_code(keys: Mapping[str, Any], change: Callable[[str, Any], Any]) -> dict[str, Any]:
    def each(key: str, value: Any, inner: Callable[[Any], Any] | None = None) -> Any:
        if isinstance(value, list | tuple):
            return [each(key, part, inner) for part in value]
        return inner(value) if inner and isinstance(value, Mapping) else change(key, value)

    def within(value: Any, *names: str) -> Any:
        return {key: change(key, part) if not names or key in names else part for key, part in value.items()}

    def server(config: Any) -> Any:
        has_verifiers = isinstance(config, Mapping) and isinstance(config.get("verify"), Mapping)
        return {**config, "verify": within(config["verify"])} if has_verifiers else config

    changed = {key: each(key, value) if key in _CODE_KEYS else value for key, value in keys.items()}
    if "tools" in keys:
        changed["tools"] = each("tool", keys["tools"], lambda tool: within(tool, "function", "verify"))
    if isinstance(keys.get("overview"), Mapping):
        changed["overview"] = within(keys["overview"], "counts_if")
    if isinstance(keys.get("mcp"), Mapping):
        changed["mcp"] = {name: server(config) for name, config in keys["mcp"].items()}
    return changed


def _object_in_running_script(reference: str, folder: Path | None) -> Any:
    """A worker that imported a script without a main guard would run it again."""
    main, (module, _, name) = sys.modules["__main__"], reference.partition(":")
    file = getattr(main, "__file__", None)
    is_named = file and Path(file).resolve() == (folder or script_folder()).resolve() / f"{module}.py"
    if module != "__main__" and not (
        is_named and not _MAIN_GUARD.search("".join(linecache.getlines(file or "")))
    ):
        return reference
    try:
        return functools.reduce(getattr, name.split("."), main)
    except AttributeError:
        raise UsageError(f'"{reference}": the script has not defined {name} yet.') from None


def _own_folder(module: str) -> Iterator[Path]:
    """The folder that a module is imported from, unless it is installed."""
    file = getattr(sys.modules[module], "__file__", None)
    if not file or module.startswith("queueloop.") or is_installed(Path(file)):
        return
    if not Path(file).is_relative_to(sysconfig.get_path("stdlib")):
        depth = module.count(".") + (Path(file).name == "__init__.py")
        yield Path(os.path.abspath(file)).parents[depth]  # noqa: PTH100 (a link keeps its own folder)


def _names_for(value: Any, key: str) -> Iterator[str]:
    """The model sees a tool's name, and that of a check that fails."""
    named = value.func if isinstance(value, functools.partial) else value
    name = getattr(named, "__name__", None) or type(named).__name__
    is_lambda = isinstance(named, FunctionType) and name == "<lambda>"
    yield (stem := key.removesuffix("s") if is_lambda else re.sub(r"\W", "_", name))
    yield from (f"{stem}_{number}" for number in range(2, 1000))


def _script_code(objects: dict[str, Any], in_process: bool) -> ScriptCode:
    for value in objects.values():
        if isinstance(value, type) and issubclass(value, BaseModel) and not value.__pydantic_complete__:
            value.model_rebuild(raise_errors=False)  # it names a class that the script defines after it
    if in_process:
        return ScriptCode(secrets.token_hex(6), b"", objects)
    try:
        with ScriptPickler() as pickler:
            digest, pickled = script_digest(objects, pickler), pickler.dumps(objects)
    except UsageError:
        raise
    except Exception as error:  # pickling runs the user's code
        raise UsageError(f"{', '.join(objects)}: this code cannot be sent to a worker. {error}") from error
    if len(pickled) > MAX_SCRIPT_BYTES:
        raise UsageError(
            f"{', '.join(objects)}: with the variables that it uses, this code is over "
            f"{MAX_SCRIPT_BYTES >> 20} MB. Each process would need a copy, so read the data from a file."
        )
    return ScriptCode(digest, pickled, objects)
