"""What a tool produced: how it is stored, and how the model sees it."""

import codecs
from dataclasses import dataclass
from typing import Protocol

_CHUNK = 1 << 20


class BlobWriter(Protocol):
    def put(self, content: bytes) -> str: ...


@dataclass(frozen=True)
class Output:
    head: str
    failed: bool = False
    blob: str | None = None  # None when the head is all that is stored
    characters: int = 0  # stored, the head included
    size: int = 0  # bytes stored
    dropped: int = 0  # bytes produced but not stored
    cut_off: str | None = None  # why the tool never got all of its source
    uncertain: bool = False  # its effect may or may not have happened


def store_output(
    text: str,
    blobs: BlobWriter,
    *,
    shown_bytes: int,
    stored_bytes: int,
    failed: bool = False,
    cut_off: str | None = None,
) -> Output:
    """Blocks. Copies only the part that is stored."""
    pieces: list[bytes] = []
    characters = produced = 0
    for start in range(0, len(text), _CHUNK):
        piece = text[start : start + _CHUNK].encode(errors="replace")
        if produced < stored_bytes:
            kept = whole_characters(piece[: stored_bytes - produced])
            pieces.append(kept.encode())
            characters += len(kept)
        produced += len(piece)
    content = b"".join(pieces)
    return Output(
        head=whole_characters(content[:shown_bytes]),
        failed=failed,
        blob=blobs.put(content) if len(content) > shown_bytes else None,
        characters=characters,
        size=len(content),
        dropped=produced - len(content),
        cut_off=None if cut_off is None else clip(str(cut_off), 300) or "no reason was given",
    )


def brief_output(text: str, shown_bytes: int, *, failed: bool = False) -> Output:
    """An output of queueloop's own, which is never stored."""
    head = clip(text, shown_bytes)
    size = len(head.encode())
    return Output(head, failed, None, len(head), size, dropped=len(text.encode(errors="replace")) - size)


def render(output: Output, ref: str) -> str:
    lines = [("ERROR: " if output.failed else "") + (output.head or "(no output)")]
    if (more := output.characters - len(output.head)) > 0:
        offset = len(output.head.encode())
        lines.append(f'({more} more characters) Use read_output with ref "{ref}" and offset {offset}.')
    return "\n".join(lines + [f"Incomplete: {note}." for note in incomplete_notes(output)])


def incomplete_notes(output: Output) -> list[str]:
    """Notes on truncation by the storage limit and at the source, worded the same wherever they show."""
    notes = []
    if output.dropped:
        notes.append(f"the tool produced more than is stored, and the last {output.dropped} bytes are lost")
    if output.cut_off:
        notes.append(f"the source was cut off ({output.cut_off}), so the tool never saw the rest")
    return notes


def clip(text: str, max_bytes: int) -> str:
    return whole_characters(text[:max_bytes].encode(errors="replace")[:max_bytes])


def whole_characters(content: bytes) -> str:
    """Decodes UTF-8, leaving out a character that the end cuts in two."""
    return codecs.getincrementaldecoder("utf-8")("replace").decode(content)
