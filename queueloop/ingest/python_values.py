"""Python's, pandas' and Arrow's values as the JSON row that an item stores, and the ids that users give."""

import contextlib
import dataclasses
import datetime
import enum
import math
import re
from collections.abc import Iterator, Mapping, Set
from decimal import Decimal
from typing import Any

from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, to_jsonable_python

from queueloop.errors import ItemError
from queueloop.ingest.sources import limits

MAX_ID_LENGTH = 200
_MISSING_TYPES = ("NoneType", "NAType", "NaTType")  # by name, since pandas is not imported
_TEXT_TYPES = ("Period", "Interval")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


def json_row(given: Any) -> dict[str, Any]:
    """A text becomes the column `text`. Raises ItemError for what is no row, or holds what JSON cannot."""
    if isinstance(given, str):
        return {"text": _text(given)}
    fields = fields_of(given)
    if fields is None:
        raise ItemError("unreadable", f"A row is a dict, a pydantic model or a text, not {_kind(given)}.")
    if len(fields) > limits.COLUMNS:
        raise ItemError("too_large", f"The row has more than {limits.COLUMNS:,} columns.")
    return _object(fields, "", 1)


def with_whole_numbers(row: dict[str, Any]) -> dict[str, Any]:
    """7.0 becomes 7. One missing value turns a frame's integers into floats, which changes no other row."""
    return {
        name: int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value
        for name, value in row.items()
    }


def given_id(value: Any) -> str:
    """The id as text. 7, 7.0 and "7" are one id, since a frame's column may be of any of these types."""
    plain = _value(value, "id", 1)
    if isinstance(plain, float) and plain.is_integer():
        plain = int(plain)
    if isinstance(plain, bool) or not isinstance(plain, str | int | float) or not str(plain).strip():
        raise ItemError("unreadable", f"An id is a text or a number, and {plain!r:.50} is neither.")
    if len(text := str(plain)) > MAX_ID_LENGTH or _UNPRINTABLE.search(text):
        raise ItemError("unreadable", f"An id has at most {MAX_ID_LENGTH} printable characters.")
    return text


def is_missing(value: Any) -> bool:
    return math.isnan(value) if isinstance(value, float) else type(value).__name__ in _MISSING_TYPES


def fields_of(value: Any) -> Mapping[Any, Any] | None:
    if isinstance(value, Mapping):
        return value
    if isinstance(value, BaseModel):
        try:
            return fields_of(value.model_dump())
        except PydanticSerializationError as error:
            raise ItemError("unreadable", f"pydantic cannot dump it: {error}") from error
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "_asdict"):  # a named tuple, or a row of SQLAlchemy
        return dict(value._asdict())
    if hasattr(value, "keys") and not hasattr(value, "columns"):  # a row of sqlite3 or of pandas
        return {name: value[name] for name in value.keys()}  # noqa: SIM118
    return None


def _object(fields: Mapping[Any, Any], column: str, depth: int) -> dict[str, Any]:
    names = [_text(key) if isinstance(key, str) else str(_value(key, column, depth + 1)) for key in fields]
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise ItemError("unreadable", f"Two keys both read {twice!r}. Rename one.")
    return {
        name: _value(value, column or name, depth + 1)
        for name, value in zip(names, fields.values(), strict=True)
    }


def _value(value: Any, column: str, depth: int) -> Any:
    if depth > limits.JSON_DEPTH:
        raise ItemError("too_large", f"{column!r} is nested over {limits.JSON_DEPTH} deep, or holds itself.")
    if isinstance(value, enum.Enum):
        return _value(value.value, column, depth)
    if isinstance(value, str):
        return _text(value)
    if is_missing(value):
        return None
    if isinstance(value, bool | int):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else str(float(value))
    if isinstance(value, Decimal):
        return None if value.is_nan() else str(value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if (fields := fields_of(value)) is not None:
        return _object(fields, column, depth)
    if isinstance(value, list | tuple | Set):
        parts = [_value(part, column, depth + 1) for part in value]
        return sorted(parts, key=repr) if isinstance(value, Set) else parts
    if type(value).__module__ == "numpy":
        return _value(_from_numpy(value), column, depth + 1)
    if hasattr(value, "to_list"):  # a list in a polars frame
        return _value(value.to_list(), column, depth + 1)
    if type(value).__name__ in _TEXT_TYPES:
        return str(value)
    if not isinstance(value, Iterator):  # reading it would use it up
        with contextlib.suppress(PydanticSerializationError, ValueError):
            return to_jsonable_python(value)
    message = f"{column!r} holds {_kind(value)}, which is no text, number or date. Convert or drop it."
    raise ItemError("unsupported", message)


def _from_numpy(value: Any) -> Any:
    if value.ndim:
        return list(value)
    if value.dtype.kind in "mM":  # in nanoseconds, `item` would give a bare integer
        return value.astype(f"{value.dtype.kind}8[us]").item()
    return float(str(value)) if value.dtype.kind == "f" else value.item()  # so that float32's 0.1 stays 0.1


def _text(text: str) -> str:
    """UTF-8 cannot hold half of a surrogate pair."""
    return str(text) if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _kind(value: Any) -> str:
    return f"a value of the type {type(value).__name__}"
