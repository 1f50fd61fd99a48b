"""Jinja filters that format values for the templates."""

import json
import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

from queueloop.core.formatting import counted, duration
from queueloop.core.money import usd

STATUSES = {
    "completed": "completed",
    "failed": "failed",
    "needs_review": "to review",
    "running": "running",
    "pending": "pending",
}
# These would let a file named "invoice<override>fdp.exe" read as a PDF.
_DIRECTION_MARKS = re.compile("[\u202a-\u202e\u2066-\u2069]")


def as_text(value: Any, indent: int | None = None) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, indent=indent)


def brief(value: Any, max_length: int = 300) -> str:
    """Shortens a value to one line."""
    text = _DIRECTION_MARKS.sub("\ufffd", " ".join(as_text(value)[: 4 * max_length].split()))
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def number(value: float) -> str:
    return f"{value:,.0f}"


def rate(value: float) -> str:
    return number(value) if value >= 10 else f"{value:.2g}"


def measure(value: float | None, unit: str) -> str:
    """Formats a value in the unit of a ceiling."""
    if value is None:
        return "unknown"
    if unit == "share":
        return f"{value:.0%}"
    if unit == "usd" and round(value, 2) == value:
        return f"${value:,.2f}"
    return {"usd": usd, "seconds": duration, "tokens": number}[unit](value)


def exact(value: float) -> str:
    return f"{value:.9f}".rstrip("0").removesuffix(".")


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def label(name: str) -> str:
    return name.replace("_", " ")


def filled_columns(entries: Iterable[Mapping[str, Any]]) -> list[str]:
    return list(
        dict.fromkeys(name for entry in entries for name, value in entry.items() if value is not None)
    )


_FILTERS = (as_text, brief, counted, duration, exact, filled_columns, iso, label, measure, number, rate, usd)
FILTERS = {function.__name__: function for function in _FILTERS}
