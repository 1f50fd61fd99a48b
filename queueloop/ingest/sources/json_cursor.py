"""Reading JSON one value at a time. Streaming parsers will not do, as they cannot skip a malformed row."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any, TextIO

from queueloop.errors import ItemError
from queueloop.ingest.sources import limits
from queueloop.ingest.sources.grid import unique_column_names
from queueloop.ingest.sources.text import clean_text

CHUNK = 64 * 1024
MAX_INTEGER_DIGITS = 19
MAX_FLOAT_DIGITS = 17
LONGEST_TOKEN = len("-Infinity")

_BLANK = " \t\n\f\xa0\0\x1a\x1e\ufeff"
_COMMENT_STARTS = ("//", "#", "```")
_STRUCTURE = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|[][{},]')


class JsonCursor:
    def __init__(self, text: TextIO) -> None:
        self._text = text
        self._buffer = ""
        self._position = self._dropped = 0
        self._decoder = json.JSONDecoder(
            object_pairs_hook=_parse_object,
            parse_int=_parse_int,
            parse_float=_parse_float,
            parse_constant=lambda name: None if name == "NaN" else name,
            strict=False,
        )

    @property
    def offset(self) -> int:
        return self._dropped + self._position

    def peek(self, size: int) -> str:
        if self._position + size > len(self._buffer):
            self._buffer = self._buffer[self._position :] + self._text.read(max(size, CHUNK))
            self._dropped, self._position = self.offset, 0
        return self._buffer[self._position : self._position + size]

    def advance(self, size: int) -> None:
        """The text must have been loaded by `peek` first."""
        self._position += size

    def advance_to(self, offset: int) -> None:
        while self.offset < offset and (ahead := self.peek(min(CHUNK, offset - self.offset))):
            self.advance(len(ahead))

    def next_character(self) -> str:
        """Skips white space and comments, and returns the next character, or "" at the end."""
        while ahead := self.peek(64):
            rest = ahead.lstrip(_BLANK)
            self._position += len(ahead) - len(rest)
            if rest and rest[0] in "/#`" and self.peek(3).startswith(_COMMENT_STARTS):
                self.skip_line()
            elif rest:
                return rest[0]
        return ""

    def skip_line(self) -> None:
        while ahead := self.peek(1024):
            line, end, _ = ahead.partition("\n")
            self.advance(len(line + end))
            if end:
                return

    def peek_value(self) -> tuple[Any, int]:
        """The value at the cursor, and its length. Raises ItemError for a bad one."""
        for window, is_at_end in self._windows():
            try:
                value, length = self._decoder.raw_decode(window)
                if is_at_end or length + LONGEST_TOKEN < len(window):
                    _clean_members(value, 0)
                    return value, length
            except RecursionError:
                raise _too_deep() from None
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or error.pos + LONGEST_TOKEN >= len(window)
                if is_at_end or not is_cut:
                    cause = error.msg.removesuffix(" at").removesuffix(" starting")
                    message = f"The row is not valid JSON: {cause} at its character {error.pos + 1}."
                    raise ItemError("unreadable", message) from None
        raise limits.row_too_large()

    def skip_bad_element(self) -> bool:
        """Moves to the comma or bracket that ends an array's element, if one can be found."""
        for window, _ in self._windows():
            depth = 0
            for token in _STRUCTURE.finditer(window):
                if depth <= 0 and token[0] in ",]":
                    self.advance(token.start())
                    return True
                depth += (token[0] in "[{") - (token[0] in "]}")
        return False

    def _windows(self) -> Iterator[tuple[str, bool]]:
        """Yields growing windows of the text ahead, each with whether it reaches the end of the file."""
        size = 2048
        while True:
            window = self.peek(size)
            yield window, len(window) < size
            if len(window) < size or size >= limits.ROW_CHARACTERS:
                return
            size = min(size * 8, limits.ROW_CHARACTERS)


def _parse_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    all_keys = " ".join(members)
    if len(members) == len(pairs) and clean_text(all_keys) == all_keys:
        return members
    keys = unique_column_names(clean_text(key) for key, _ in pairs)
    return {key: value for key, (_, value) in zip(keys, pairs, strict=True)}


def _parse_int(text: str) -> int | str:
    """A number that other programs would round or refuse keeps its digits, as text."""
    return int(text) if len(text) <= MAX_INTEGER_DIGITS else text


def _parse_float(text: str) -> float | str:
    number = float(text)
    if len(text) <= MAX_FLOAT_DIGITS and 0 < abs(number) < math.inf:
        return number
    digits = text.lower().partition("e")[0].replace(".", "").strip("-0")
    is_exact = math.isfinite(number) and len(digits) <= MAX_FLOAT_DIGITS and bool(number) == bool(digits)
    return number if is_exact else text


def _clean_members(value: Any, depth: int) -> None:
    kind = type(value)
    if kind is not dict and kind is not list:
        return
    if depth == limits.JSON_DEPTH:
        raise _too_deep()
    for key, member in value.items() if kind is dict else enumerate(value):
        if type(member) is str:
            value[key] = clean_text(member)
        else:
            _clean_members(member, depth + 1)


def _too_deep() -> ItemError:
    return ItemError("too_large", f"The row is nested more than {limits.JSON_DEPTH} levels deep. Flatten it.")
