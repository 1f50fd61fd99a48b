"""Intercepting file writes, renames and removals before they happen, with Python's audit hooks.

A job's reports open their own files, with any library, so there is no function of ours to put a check in.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, Protocol

_EVENTS = frozenset({"open", "os.truncate", "os.rename", "os.remove", "shutil.rmtree"})
_NO_DIR_FD = (None, -1)  # with a real `dir_fd`, the event's path is relative to an unknown folder


class FileGuard(Protocol):
    """An exception from one of these prevents the change."""

    def before_write(self, path: Path, *, appends: bool) -> None: ...

    def before_rename(self, old: Path, new: Path) -> None: ...

    def before_removal(self, path: Path) -> None: ...


_guard: ContextVar[FileGuard | None] = ContextVar("guard", default=None)


@contextmanager
def intercepting(guard: FileGuard | None) -> Iterator[None]:
    """For this thread only."""
    _install()
    token = _guard.set(guard)
    try:
        yield
    finally:
        _guard.reset(token)


@cache
def _install() -> None:
    sys.addaudithook(_on_event)  # permanent: an audit hook cannot be removed


def _on_event(event: str, args: tuple[Any, ...]) -> None:
    if event not in _EVENTS or not (guard := _guard.get()) or isinstance(args[0], int):
        return
    path = Path(os.fsdecode(args[0]))
    with intercepting(None):
        match event, args[1:]:
            case "open", (_, flags) if flags & (os.O_WRONLY | os.O_RDWR) and not path.is_dir():
                if not (flags & os.O_EXCL and os.path.lexists(path)):
                    guard.before_write(path, appends=bool(flags & os.O_APPEND))
            case "os.truncate", _:
                guard.before_write(path, appends=False)
            case "os.rename", (new, _, dir_fd) if dir_fd in _NO_DIR_FD:
                guard.before_rename(path, Path(os.fsdecode(new)))
            case "os.remove", (dir_fd,) if dir_fd in _NO_DIR_FD:
                guard.before_removal(path)
            case "shutil.rmtree", _:
                for inner in path.rglob("*"):
                    if not inner.is_dir():
                        guard.before_removal(inner)
