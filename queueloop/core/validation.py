"""Validation helpers for settings and job files, and readable messages for pydantic's errors."""

import difflib
import re
from collections.abc import Callable, Iterable
from urllib.parse import urlsplit

from pydantic import ValidationError

from queueloop.errors import UsageError

_BATCH_NAME = re.compile(r"\w[\w .+-]{0,99}")


def explain_invalid(
    error: ValidationError, known: Iterable[str] = (), name: Callable[[str], str] = str
) -> str:
    """One line for each mistake. Values are not quoted, since one may be a secret."""
    lines = []
    for mistake in error.errors():
        field = ".".join(str(part) for part in mistake["loc"])
        message = mistake["msg"].removeprefix("Value error, ")
        if mistake["type"] == "extra_forbidden":
            message = "there is no such key" + did_you_mean(str(mistake["loc"][-1]), known)
        elif mistake["type"] == "missing":
            message = "this key is required"
        lines.append(f"{name(field)}: {message}" if field else message)
    return "\n".join(dict.fromkeys(lines))


def is_web_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return (
            parts.scheme in ("http", "https")
            and bool(parts.hostname)
            and parts.port != 0
            and len(url.split()) == 1
        )
    except ValueError:
        return False


def did_you_mean(word: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(word, list(known), n=1)
    return f" (did you mean {close[0]}?)" if close else ""


def check_batch_name(name: str) -> None:
    if not _BATCH_NAME.fullmatch(name):
        raise UsageError(
            "--name: use up to 100 letters, digits, spaces and . + - _, starting with a letter or digit."
        )
