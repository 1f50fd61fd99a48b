"""What stands in for the parent while a call runs without a process of its own, as in a user's test."""

import contextlib
import functools
from collections.abc import Awaitable, Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class InProcessCall:
    ask: Callable[[str, tuple[Any, ...]], Any]
    wait_for: Callable[[Awaitable[Any]], Any]
    note_error: Callable[[BaseException], None]
    loaded: dict[Any, Any]  # what a process would have cached

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        token = _current.set(self)
        _running.append(self)
        try:
            yield
        finally:
            _running.remove(self)
            _current.reset(token)


_current: ContextVar[InProcessCall | None] = ContextVar("in_process_call", default=None)
_running: list[InProcessCall] = []


def in_process_call() -> InProcessCall | None:
    """A thread that the called function starts lacks its context, and gets the only call that is running."""
    running = _running.copy()
    return _current.get() or (running[0] if len(running) == 1 else None)


def cached_by_reference(load: Callable[[str], T]) -> Callable[[str], T]:
    """For as long as a process lasts. In a test that is one run, since the next may patch the same name."""
    cached = functools.cache(load)

    def loaded(reference: str) -> T:
        if (call := in_process_call()) is None:
            return cached(reference)
        if (load, reference) not in call.loaded:
            call.loaded[load, reference] = load(reference)
        found: T = call.loaded[load, reference]
        return found

    return loaded
