"""Logs go to standard error: readable on a terminal, JSON otherwise."""

import contextlib
import logging
import sys
import threading
from typing import Any

import structlog

from queueloop.core.tracebacks import log_unexpected


class _StderrLogger:
    """Looks the stream up on each line, because a progress bar replaces it while it is shown."""

    def msg(self, line: str) -> None:
        with contextlib.suppress(OSError, ValueError):  # a closed pipe must not end the work
            sys.stderr.write(line + "\n")
            sys.stderr.flush()

    debug = info = warning = error = critical = msg


class _LibraryLogHandler(logging.Handler):
    """Libraries' messages may quote a key or a document, so only their templates are passed on."""

    def emit(self, record: logging.LogRecord) -> None:
        structlog.get_logger().debug("library", name=record.name, template=str(record.msg)[:60])


def configure_logs(level: str, *, terminal: bool, capture_libraries: bool = True) -> None:
    renderer: Any = structlog.processors.JSONRenderer()
    if terminal:
        renderer = structlog.dev.ConsoleRenderer(
            pad_event_to=20,
            colors=bool(sys.stderr and sys.stderr.isatty()),
            exception_formatter=structlog.dev.plain_traceback,
        )
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="%H:%M:%S" if terminal else "iso", utc=not terminal),
            renderer,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: _StderrLogger(),
    )
    if capture_libraries:
        logging.basicConfig(handlers=[_LibraryLogHandler()], level=logging.WARNING, force=True)
        logging.captureWarnings(True)
        threading.excepthook = _log_thread_error


def _log_thread_error(ended: threading.ExceptHookArgs) -> None:
    if isinstance(ended.exc_value, Exception):
        log_unexpected(ended.exc_value)
