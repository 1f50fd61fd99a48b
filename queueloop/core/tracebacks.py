"""Logging an unexpected error with its traceback, and without an item's text or a key."""

import functools
import linecache
import traceback
from collections.abc import Iterator
from pathlib import Path

from queueloop.errors import QueueloopError

_MAX_FRAMES = 100


def explain(error: Exception) -> str:
    """An error in words for the user. One that is unexpected is also logged."""
    if isinstance(error, QueueloopError | OSError):
        return str(error)
    return fault_message(error)


def fault_message(error: Exception, advice: str = "Please report this.") -> str:
    """Logs an unexpected error, and says so without the error's own text."""
    return f"queueloop has a fault of its own ({log_unexpected(error)}). {advice}"


def log_unexpected(error: BaseException) -> str:
    """Logs its traceback. Returns its type and place, such as "KeyError at step.py:52"."""
    log_traceback(traceback_of(error))
    places = [f" at {Path(f.filename).name}:{f.lineno}" for f in traceback.extract_tb(error.__traceback__)]
    return type(error).__name__ + "".join(places[-1:])


@functools.lru_cache(maxsize=256)  # an error that every row hits is logged only once
def log_traceback(text: str) -> None:
    import structlog  # slow to import, and an isolated process never logs

    structlog.get_logger().error("unexpected_error", exception=text)


def traceback_of(error: BaseException) -> str:
    """As Python prints it, but without the errors' messages, which may quote an item or a key."""
    return "\n".join(_traceback_lines(error, set()))


def _traceback_lines(error: BaseException, seen: set[int]) -> Iterator[str]:
    seen.add(id(error))
    earlier = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    if earlier is not None and id(earlier) not in seen:
        yield from (*_traceback_lines(earlier, seen), "That led to:")
    yield "Traceback (most recent call last):"
    for frame, line in list(traceback.walk_tb(error.__traceback__))[-_MAX_FRAMES:]:
        code = frame.f_code
        yield f'  File "{code.co_filename}", line {line}, in {code.co_name}'
        # Only queueloop's own source is quoted: a user's may have a key written in it.
        if str(frame.f_globals.get("__package__")).partition(".")[0] == "queueloop":
            yield f"    {linecache.getline(code.co_filename, line).strip()}"
    yield type(error).__name__
    for member in error.exceptions if isinstance(error, BaseExceptionGroup) else ():
        if id(member) not in seen:
            yield from ("In that group:", *_traceback_lines(member, seen))
