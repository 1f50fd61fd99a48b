"""A worker's standard error. Its reader may be suspended or slow, and no writer must wait for that."""

import contextlib
import io
import queue
import threading
import time
from typing import TextIO

import structlog

_MOST_LINES = 20_000
_PAUSE_SECONDS = 0.02  # lines are written together, which spares each row a switch of threads

log = structlog.get_logger()


class LogBuffer(io.TextIOBase):
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._lines: queue.SimpleQueue[str | threading.Event] = queue.SimpleQueue()
        self._dropped = 0
        threading.Thread(target=self._write_for_ever, name="log", daemon=True).start()

    def write(self, text: str) -> int:
        if self._lines.qsize() < _MOST_LINES:
            self._lines.put(text)
        else:
            self._dropped += 1
        return len(text)

    def drain(self, seconds: float) -> None:
        self._lines.put(written := threading.Event())
        written.wait(seconds)

    def _write_for_ever(self) -> None:
        while True:
            taken = [self._lines.get()]
            taken += [self._lines.get() for _ in range(self._lines.qsize())]
            dropped, self._dropped = self._dropped, 0
            if dropped:
                log.warning("log_lines_dropped", count=dropped)
            with contextlib.suppress(OSError, ValueError):  # a closed pipe must not end the work
                self._stream.write("".join(each for each in taken if isinstance(each, str)))
                self._stream.flush()
            for each in taken:
                if isinstance(each, threading.Event):
                    each.set()
            time.sleep(_PAUSE_SECONDS)
