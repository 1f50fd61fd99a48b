"""The `read_output` tool: reading part of a stored output, searching one, or listing them all."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

import regex

from queueloop.models.chat import ToolSpec
from queueloop.runtime.blobs import Blobs
from queueloop.tools.outputs import Output, brief_output, clip, incomplete_notes, whole_characters

READ_OUTPUT = ToolSpec(
    "read_output",
    "Read a stored output from a byte offset, or search it with a regex. Without ref, list them.",
    {
        "type": "object",
        "properties": {
            "ref": {"type": "string"},
            "offset": {"type": "integer", "minimum": 0},
            "length": {"type": "integer", "minimum": 1},
            "pattern": {"type": "string"},
        },
        "additionalProperties": False,
    },
)

_SEARCH_TIMEOUT_SECONDS = 2.0
_MAX_PATTERN_LENGTH = 500
_MAX_REPEATS = 200_000
_CONTEXT = 100  # characters on each side of a match
_FOOTER_BYTES = 100
_FOOTER = regex.compile(r"\(bytes (\d+)-(\d+) of ")


class _ReadError(Exception):
    pass


def read_output(
    args: dict[str, Any], outputs: Mapping[str, Output], blobs: Blobs, shown_bytes: int
) -> Output:
    """Blocks. `args` has passed the schema."""
    ref, pattern, offset = args.get("ref"), args.get("pattern"), int(args.get("offset") or 0)
    room = max(shown_bytes - _FOOTER_BYTES, _FOOTER_BYTES)
    limit = room + _FOOTER_BYTES
    if not ref and not pattern:
        return brief_output(_listing(outputs, room), limit)
    if not ref and len(outputs) == 1:
        (ref,) = outputs
    if not ref or ref not in outputs:
        problem = f'There is no output "{clip(ref, 50)}".' if ref else "A search needs a ref."
        return brief_output(f"{problem}\n{_listing(outputs, room)}", limit, failed=True)
    output = outputs[ref]
    try:
        if pattern:
            text = _search(_compile(pattern), *_read(output, blobs, offset, output.size), room)
        else:
            length = max(4, min(int(args.get("length") or room), room))  # one character at least
            text = _with_footer(*_read(output, blobs, offset, length), _size(output))
    except _ReadError as error:
        return brief_output(str(error), limit, failed=True)
    return dataclasses.replace(brief_output(text, limit), dropped=output.dropped, cut_off=output.cut_off)


def byte_range_read(args: Mapping[str, Any], output: Output) -> tuple[int, int] | None:
    """The byte range that a `read_output` call returned. None for a search or a failure."""
    footer = not (output.failed or args.get("pattern")) and _FOOTER.match(output.head.rpartition("\n")[2])
    return (int(footer[1]), int(footer[2])) if footer else None


def _size(output: Output) -> int:
    return output.size if output.blob else len(output.head.encode(errors="replace"))


def _read(output: Output, blobs: Blobs, offset: int, length: int) -> tuple[str, int]:
    """Whole characters from about `offset`, and the offset at which they really start."""
    if offset and offset >= _size(output):
        raise _ReadError(f"Offset {offset} is past the end: the output has {_size(output)} bytes.")
    try:
        if output.blob:
            content = blobs.get(output.blob, offset, length)
        else:
            content = output.head.encode(errors="replace")[offset : offset + length]
    except FileNotFoundError:
        raise _ReadError("That output is no longer stored.") from None
    whole = content.lstrip(bytes(range(0x80, 0xC0)))  # the tail of a character that began earlier
    return whole_characters(whole), offset + len(content) - len(whole)


def _with_footer(text: str, start: int, size: int) -> str:
    end = start + len(text.encode())
    rest = f"continue at offset {end}" if end < size else "the end"
    return f"{text}\n(bytes {start}-{end} of {size}; {rest})"


def _compile(pattern: str) -> regex.Pattern[str]:
    # Compiling has no timeout and unrolls counted repeats, even nested ones, so bound their product.
    counts = regex.findall(r"\{(\d+)", "".join(pattern[:_MAX_PATTERN_LENGTH].split()))
    if len(pattern) > _MAX_PATTERN_LENGTH or math.prod(int(count) or 1 for count in counts) > _MAX_REPEATS:
        raise _ReadError("The pattern is too large. Use a shorter one, with + in place of large counts.")
    try:
        return regex.compile(pattern, regex.IGNORECASE | regex.MULTILINE, cache_pattern=False)
    except Exception as error:  # besides regex.error, odd flags and deep nesting raise built-in errors
        raise _ReadError(f"The pattern is not a valid regex: {error}.") from None


def _search(pattern: regex.Pattern[str], text: str, offset: int, room: int) -> str:
    lines: list[str] = []
    position = shown_to = 0
    try:
        for match in pattern.finditer(text, timeout=_SEARCH_TIMEOUT_SECONDS, concurrent=True):
            if lines and match.end() <= shown_to:
                continue
            offset += len(text[position : match.start()].encode())
            position = match.start()
            before = text[max(0, position - _CONTEXT) : position].rpartition("\n")[2]
            end = min(match.end(), position + 4 * _CONTEXT)
            after = text[end : end + _CONTEXT].partition("\n")[0]
            line = f"offset {offset}: {before}{text[position:end]}{after}"
            if lines and len(line.encode()) >= room:
                return "\n".join([*lines, f"(more matches; search again from offset {offset})"])
            lines.append(clip(line, room))
            room -= len(line.encode()) + 1
            shown_to = end + len(after)
    except (TimeoutError, MemoryError):
        if not lines:
            raise _ReadError("The search took too long. Use a simpler pattern.") from None
        lines.append("(the search took too long and was stopped; there may be more matches)")
    return "\n".join(lines) or "No match."


def _listing(outputs: Mapping[str, Output], room: int) -> str:
    lines: list[str] = []
    for ref, output in reversed(list(outputs.items())):
        start = " ".join(output.head[:40].split())
        line = "; ".join([f'{ref}: {_size(output)} bytes, "{start}"', *incomplete_notes(output)])
        room -= len(line.encode(errors="replace")) + 1
        if room < 0:
            lines.append(f"({len(outputs) - len(lines)} earlier outputs are not listed)")
            break
        lines.append(line)
    return "\n".join(reversed(lines)) or "Nothing is stored yet."
