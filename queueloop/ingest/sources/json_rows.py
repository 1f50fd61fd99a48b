"""The rows of a JSON or JSONL file, however they are laid out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from queueloop.errors import ItemError
from queueloop.ingest.sources import limits
from queueloop.ingest.sources.grid import RowOrError
from queueloop.ingest.sources.json_cursor import CHUNK, JsonCursor
from queueloop.ingest.sources.text import TextFile

MAX_WRAPPERS = 3  # as in {"response": {"data": {"rows": [...]}}}

_AFTER_ROW = re.compile(r"[ \t\0]*(?:[\n,{\[\x1a]|//|$)")
_ARRAY_OF_ROWS = re.compile(r"\[[ \t]*[\n{\]]")
_SPANS_LINES = re.compile(r'[{\[][ \t]*\n|[^\n]*\n[ \t]+"')
_CONTINUES_ROW = re.compile(r'[\s"}\]]')


def json_rows(file: TextFile, *, is_jsonl: bool) -> Iterator[RowOrError]:
    """With `is_jsonl`, an array inside a row, or on a line of its own, is not taken for the table."""
    with file.open() as text:
        cursor = JsonCursor(text)
        first = cursor.next_character()
        if not first:
            raise ItemError("unreadable", "The table is empty.")
        wrapped = _wrapped_array_offset(cursor) if first == "{" and not is_jsonl else None
        arrays_hold_rows = not is_jsonl or (first == "[" and _is_whole_table(cursor))
    with file.open() as text:
        cursor = JsonCursor(text)
        if wrapped is None:
            yield from _top_level_rows(cursor, arrays_hold_rows)
        else:
            cursor.advance_to(wrapped)
            yield from _array_rows(cursor)


def _top_level_rows(cursor: JsonCursor, arrays_hold_rows: bool) -> Iterator[RowOrError]:
    """Values that follow one another, on a line each or not."""
    while first := cursor.next_character():
        if first == ",":
            cursor.advance(1)
        elif first == "[" and arrays_hold_rows:
            yield from _array_rows(cursor)
        else:
            yield _next_top_level_row(cursor)


def _next_top_level_row(cursor: JsonCursor) -> RowOrError:
    try:
        value, length = cursor.peek_value()
        if not _AFTER_ROW.match(cursor.peek(length + 16), length):
            raise ItemError("unreadable", "The row is not valid JSON: other text follows it on its line.")
    except ItemError as error:
        spans_lines = _SPANS_LINES.match(cursor.peek(1024))
        cursor.skip_line()
        while spans_lines and _CONTINUES_ROW.match(cursor.peek(1)):
            cursor.skip_line()
        return error
    cursor.advance(length)
    return _as_row(value)


def _array_rows(cursor: JsonCursor) -> Iterator[RowOrError]:
    cursor.advance(1)
    while (first := cursor.next_character()) != "]":
        if not first:
            raise ItemError("unreadable", "The array is never closed, so the file may be cut off.")
        if first == ",":
            cursor.advance(1)
            continue
        try:
            value, length = cursor.peek_value()
        except ItemError as error:
            if not cursor.skip_bad_element():
                raise ItemError(error.kind, f"The next row has no end. {error.message}") from None
            yield error
        else:
            cursor.advance(length)
            yield _as_row(value)
    cursor.advance(1)


def _as_row(value: Any) -> RowOrError:
    if not isinstance(value, dict):
        return ItemError("unreadable", 'The row is not a JSON object. Write it like {"text": "..."}.')
    if len(value) > limits.COLUMNS:
        return ItemError("too_large", f"The row has more than {limits.COLUMNS:,} columns.")
    return value


def _is_whole_table(cursor: JsonCursor) -> bool:
    """Whether the array that opens a JSONL file holds its rows, and is not just the first of them."""
    head = cursor.peek(16 * CHUNK)
    first_line, _, rest = head.partition("\n")
    is_one_of_many = first_line.rstrip().endswith("]") and rest.lstrip().startswith(("[", "{"))
    return bool(_ARRAY_OF_ROWS.match(head)) and not is_one_of_many


@dataclass
class _Outline:
    """The structure of the file's top-level object."""

    tables: dict[str, int] = field(default_factory=dict)  # the offset of each array of objects
    arrays: list[int] = field(default_factory=list)  # the offsets of all arrays
    kinds: set[str] = field(default_factory=set)  # the first character of each member's value
    members: int = 0
    is_in_table: bool = False


def _wrapped_array_offset(cursor: JsonCursor) -> int | None:
    """The offset of the array of rows, if the file is one object wrapped around such an array."""
    outline = _Outline()
    try:
        _outline_object(cursor, outline, ())
    except ItemError:
        if not outline.is_in_table:  # otherwise the rows before the break are still worth reading
            return None
    else:
        if cursor.next_character():
            return None
    if len(outline.tables) > 1:
        names = ", ".join(list(outline.tables)[:5])
        raise ItemError("unreadable", f"The file holds several arrays of rows ({names}). Keep one of them.")
    if outline.tables:
        return next(iter(outline.tables.values()))
    if outline.members > 1 and outline.kinds in ({"{"}, {"["}):
        raise ItemError(
            "unreadable",
            "The file's one object could be a row, or hold rows or columns. Write an array of objects.",
        )
    return outline.arrays[0] if outline.kinds == {"["} else None


def _outline_object(cursor: JsonCursor, outline: _Outline, path: tuple[str, ...]) -> None:
    cursor.advance(1)
    while (first := cursor.next_character()) != "}":
        if first == ",":
            cursor.advance(1)
            continue
        key = str(_take_value(cursor))
        if cursor.next_character() != ":":
            raise ItemError("unreadable", "A colon is missing.")
        cursor.advance(1)
        kind = cursor.next_character()
        if not path:
            outline.members += 1
            outline.kinds.add(kind)
        if kind == "[":
            _outline_array(cursor, outline, ".".join((*path, key)))
        elif kind == "{" and len(path) + 1 < MAX_WRAPPERS:
            _outline_object(cursor, outline, (*path, key))
        else:
            _take_value(cursor)
    cursor.advance(1)


def _outline_array(cursor: JsonCursor, outline: _Outline, name: str) -> None:
    start = cursor.offset
    outline.arrays.append(start)
    for row in _array_rows(cursor):
        if isinstance(row, dict):
            outline.tables[name] = start
            outline.is_in_table = True
    outline.is_in_table = False


def _take_value(cursor: JsonCursor) -> Any:
    value, length = cursor.peek_value()
    cursor.advance(length)
    return value
