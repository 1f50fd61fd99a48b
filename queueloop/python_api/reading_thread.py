"""Reads a generator in a thread of its own, so that a wait for its next row holds up no result."""

import contextvars
import sqlite3
import threading
from collections.abc import Callable
from typing import Any

_IDLE_SECONDS = 600.0  # a stream that was left may be taken up again


def is_bound_to_thread(rows: Any) -> bool:
    """sqlite3 refuses another thread, and the error would end the generator."""
    frame = getattr(rows, "gi_frame", None)
    used = [*frame.f_locals.values(), *map(frame.f_globals.get, frame.f_code.co_names)] if frame else []
    return any(isinstance(each, sqlite3.Cursor | sqlite3.Connection) for each in (rows, *used))


class ReadingThread:
    def __init__(self, read_some: Callable[[], None], is_read: Callable[[], bool]) -> None:
        self._read_some = read_some
        self._is_read = is_read
        self._wanted = threading.Event()
        self._thread: threading.Thread | None = None
        self._error: BaseException | None = None

    def request(self) -> None:
        """Has it read a little more, and returns at once. Raises what the generator has raised."""
        if self._error:
            raise self._error
        self._wanted.set()
        if not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(
                target=contextvars.copy_context().run, args=(self._run,), daemon=True
            )
            self._thread.start()

    def _run(self) -> None:
        try:
            while not (self._error or self._is_read()) and self._wanted.wait(_IDLE_SECONDS):
                self._wanted.clear()
                self._read_some()
        except BaseException as error:
            self._error = error
