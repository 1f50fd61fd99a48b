"""JSON as models write it: with trailing commas, comments, or Python's quotes and constants."""

import json
import math
import re
from typing import Any

MAX_DEPTH = 64
_SURROGATE = re.compile("[\ud800-\udfff]")
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)
_TOKEN = re.compile(
    r"""\s*+(?:(?P<comment>//[^\n]*|/\*.*?\*/)|(?P<key>[^\W\d]\w*+(?=\s*:))"""
    r"""|(?P<text>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|“(?:[^“”"\\]|\\.)*+”)|(?P<other>[-+.\w]+|[][{}:,]))""",
    re.DOTALL,
)
_CONSTANTS = {"True": "true", "False": "false", "None": "null"}
_REQUOTED = {"\\'": "'", '"': '\\"'}


class BadReply(ValueError):
    """The reply holds nothing that can be acted on. The message goes back to the model."""


class RespelledFloat(float):
    """A number that Python would not write as the model did, such as 1.10."""

    written: str


def value_at(text: str, start: int, *, mends: bool = True) -> tuple[Any, int]:
    """The value that starts there, and where it ends. Raises ValueError."""
    try:
        try:
            return _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            if not (mends and (mended := _mended(text, start))):
                raise
            try:
                return _DECODER.decode(mended[0]), mended[1]
            except json.JSONDecodeError:
                raise error from None
    except RecursionError:
        raise ValueError("it is nested too deep") from None


def loads(text: str) -> Any:
    """The value that is all of the text, or of its fence. Raises ValueError."""
    text = text.strip()
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1].strip()
    value, end = value_at(text, 0)
    # Some servers send a call's arguments twice.
    if end < len(text) and not (isinstance(value, dict) and text[end:].lstrip() == text[:end]):
        raise ValueError(f"there is more after the value, at character {end}")
    return value


def dumps(value: Any) -> str:
    """JSON that spells each number as the model did."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{dumps(key)}:{dumps(part)}" for key, part in value.items()) + "}"
    if isinstance(value, list):
        return f"[{','.join(map(dumps, value))}]"
    return (
        value.written
        if isinstance(value, RespelledFloat)
        else json.dumps(storable(value), ensure_ascii=False)
    )


def as_object(value: Any) -> dict[str, Any] | None:
    """The object, also if it was sent as a string or as the only element of a list."""
    while not isinstance(value, dict):
        if isinstance(value, list) and len(value) == 1:
            value = value[0]
        elif isinstance(value, str):
            try:
                value = loads(value)
            except ValueError:
                return None
        else:
            return None
    return value


def storable(value: Any, depth: int = 0) -> Any:
    """A copy that JSON and UTF-8 can hold."""
    if isinstance(value, str):
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if depth > MAX_DEPTH:
        raise BadReply(f"The reply is nested over {MAX_DEPTH} deep.")
    if isinstance(value, dict):
        return {storable(key): storable(part, depth + 1) for key, part in value.items()}
    if isinstance(value, list):
        return [storable(part, depth + 1) for part in value]
    if isinstance(value, float):
        if not math.isfinite(value):
            raise BadReply("NaN and Infinity are not JSON numbers. Use null for a value that is unknown.")
        return float(value)
    return value


def _mended(text: str, position: int) -> tuple[str, int] | None:
    """The list or object at `position` as JSON proper, and its end. No missing part is made up."""
    tokens: list[str] = []
    depth = 0
    while found := _TOKEN.match(text, position):
        position, kind = found.end(), found.lastgroup
        token = found[kind or 0]
        if kind == "comment":
            continue
        if kind == "key":
            token = f'"{token}"'
        elif kind == "text":
            inner = re.sub(r'\\.|"', lambda each: _REQUOTED.get(each[0], each[0]), token[1:-1])
            token = f'"{inner}"'
        elif token in ("}", "]") and tokens[-1:] == [","]:
            tokens.pop()
        tokens.append(_CONSTANTS.get(token, token))
        depth += (token in ("{", "[")) - (token in ("}", "]"))
        if depth <= 0:
            return " ".join(tokens), position
    return None


def _float(text: str) -> float:
    value = float(text)
    if repr(value) == text:
        return value
    respelled = RespelledFloat(value)
    respelled.written = text
    return respelled


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    made = dict(pairs)
    if len(made) < len(pairs) and (twice := [key for key, value in pairs if made[key] != value]):
        raise ValueError(f"{twice[0][:80]!r} has two values")
    return made


_DECODER = json.JSONDecoder(strict=False, parse_float=_float, object_pairs_hook=_object)
