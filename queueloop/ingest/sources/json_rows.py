"""The rows of a JSON or JSONL file, however they are laid out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from queueloop.errors import ItemError
from queueloop.ingest.sources import limits
from queueloop.ingest.sources.grid import RowOrError
from queueloop.ingest.sources.json_cursor import CHUNK, Cursor
from queueloop.ingest.sources.text import TextFile

MAX_WRAPPERS = 3  # as in {"response": {"data": {"rows": [...]}}}

_AFTER_ROW = re.compile(r"[ \t\0]*(?:[\n,{\[\x1a]|//|$)")
_ARRAY_OF_ROWS = re.compile(r"\[[ \t]*[\n{\]]")
_SPANS_LINES = re.compile(r'[{\[][ \t]*\n|[^\n]*\n[ \t]+"')
_CONTINUES_ROW = re.compile(r'[\s"}\]]')


def json_rows(file: TextFile, *, one_a_line: bool) -> Iterator[RowOrError]:
    """With `one_a_line`, as in JSONL, an array within a row, or as a row, is not taken for the table."""
    with file.open() as text:
        cursor = Cursor(text)
        first = cursor.next_character()
        if not first:
            raise ItemError("unreadable", "The table is empty.")
        wrapped = _wrapped_array(cursor) if first == "{" and not one_a_line else None
        arrays_hold_rows = not one_a_line or (first == "[" and _is_whole_table(cursor))
    with file.open() as text:
        cursor = Cursor(text)
        if wrapped is None:
            yield from _sequence(cursor, arrays_hold_rows)
        else:
            cursor.advance_to(wrapped)
            yield from _elements(cursor)


def _sequence(cursor: Cursor, arrays_hold_rows: bool) -> Iterator[RowOrError]:
    """Values that follow one another, on a line each or not."""
    while first := cursor.next_character():
        if first == ",":
            cursor.advance(1)
        elif first == "[" and arrays_hold_rows:
            yield from _elements(cursor)
        else:
            yield _next_in_sequence(cursor)


def _next_in_sequence(cursor: Cursor) -> RowOrError:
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


def _elements(cursor: Cursor) -> Iterator[RowOrError]:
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


def _is_whole_table(cursor: Cursor) -> bool:
    """Whether the array that opens a JSONL file holds its rows, and is not just the first of them."""
    head = cursor.peek(16 * CHUNK)
    first_line, _, rest = head.partition("\n")
    is_one_of_many = first_line.rstrip().endswith("]") and rest.lstrip().startswith(("[", "{"))
    return bool(_ARRAY_OF_ROWS.match(head)) and not is_one_of_many


@dataclass
class _Survey:
    """What the object that opens a file holds."""

    tables: dict[str, int] = field(default_factory=dict)  # the offset of each array of objects
    arrays: list[int] = field(default_factory=list)  # the offsets of all arrays
    kinds: set[str] = field(default_factory=set)  # the first characters of its own members
    members: int = 0
    is_in_table: bool = False


def _wrapped_array(cursor: Cursor) -> int | None:
    """Where the rows begin, if the file is one object around an array."""
    survey = _Survey()
    try:
        _survey_object(cursor, survey, ())
    except ItemError:
        if not survey.is_in_table:  # otherwise the rows before the break are still worth reading
            return None
    else:
        if cursor.next_character():
            return None
    if len(survey.tables) > 1:
        names = ", ".join(list(survey.tables)[:5])
        raise ItemError("unreadable", f"The file holds several arrays of rows ({names}). Keep one of them.")
    if survey.tables:
        return next(iter(survey.tables.values()))
    if survey.members > 1 and survey.kinds in ({"{"}, {"["}):
        raise ItemError(
            "unreadable",
            "The file's one object could be a row, or hold rows or columns. Write an array of objects.",
        )
    return survey.arrays[0] if survey.kinds == {"["} else None


def _survey_object(cursor: Cursor, survey: _Survey, path: tuple[str, ...]) -> None:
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
            survey.members += 1
            survey.kinds.add(kind)
        if kind == "[":
            _survey_array(cursor, survey, ".".join((*path, key)))
        elif kind == "{" and len(path) + 1 < MAX_WRAPPERS:
            _survey_object(cursor, survey, (*path, key))
        else:
            _take_value(cursor)
    cursor.advance(1)


def _survey_array(cursor: Cursor, survey: _Survey, name: str) -> None:
    start = cursor.offset
    survey.arrays.append(start)
    for row in _elements(cursor):
        if isinstance(row, dict):
            survey.tables[name] = start
            survey.is_in_table = True
    survey.is_in_table = False


def _take_value(cursor: Cursor) -> Any:
    value, length = cursor.peek_value()
    cursor.advance(length)
    return value
