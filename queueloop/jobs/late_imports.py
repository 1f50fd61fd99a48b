"""The user's own modules that a script's function imports only when it is called."""

import ast
import contextlib
import dis
import sys
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from types import CodeType


def is_installed(path: Path) -> bool:
    return bool({"site-packages", "dist-packages"} & set(path.parts))


def late_imported_sources(code: CodeType) -> list[bytes]:
    """The content of each, and of those that it imports. Nothing is imported."""
    names = [step.argval for step in dis.get_instructions(code) if step.opname == "IMPORT_NAME"]
    sources: dict[Path, bytes] = {}
    seen = {"", "queueloop", *sys.stdlib_module_names}
    while names:
        if (top := names.pop().partition(".")[0]) not in seen:
            seen.add(top)
            for path in _own_files(top):
                sources[path] = path.read_bytes()
                names += _imports_in(sources[path])
    return [sources[path] for path in sorted(sources)]


def _own_files(top: str) -> Iterator[Path]:
    if spec := PathFinder.find_spec(top):
        for place in map(Path, spec.submodule_search_locations or [spec.origin or ""]):
            if not is_installed(place):
                yield from place.rglob("*.py") if place.is_dir() else [place] * (place.suffix == ".py")


def _imports_in(source: bytes) -> Iterator[str]:
    with contextlib.suppress(SyntaxError, ValueError):  # the worker that imports it will say so
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module or ""
