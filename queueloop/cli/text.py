"""Formats values as short text that is safe to print on a terminal."""

import json
import re
import shlex
from typing import Any

# Escape codes and direction marks in a file's name or text must not reach the terminal.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

_MODELS = {"none": "no model", "local": "the local model"}


def printable(value: Any, *, lines: bool = False, limit: int | None = None) -> str:
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    text = _CONTROL.sub("\ufffd", text.replace("\r\n", "\n") if lines else " ".join(text.split()))
    return text if limit is None or len(text) <= limit else text[: limit - 1] + "…"


def command(*words: object) -> str:
    return printable(shlex.join(["queueloop", *map(str, words)]))


def model_name(label: str) -> str:
    return _MODELS.get(label, f"the model {label}")
