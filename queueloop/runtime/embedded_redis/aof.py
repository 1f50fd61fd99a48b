"""Finding where a Redis append-only file stops being readable, and what lies beyond that."""

import mmap
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

Content = bytes | mmap.mmap

_COUNT = re.compile(rb"\*([1-9]\d{0,8})\r\n")
_LENGTH = re.compile(rb"\$(\d{1,10})\r\n")
_START = re.compile(rb"\*[1-9]\d{0,8}\r\n\$\d{1,2}\r\n[A-Za-z]+\r\n")
_REMNANT = re.compile(rb"\$\d+\r\n|\*\d+\r\n")


@dataclass(frozen=True)
class Command:
    start: int
    end: int
    name: bytes
    key: bytes


@dataclass(frozen=True)
class Damage:
    start: int  # everything before it is whole changes
    resumes: int | None  # where whole changes go on to the end, if foreign bytes were only put between two


def find_damage(content: Content, unknown: Container[bytes] = ()) -> Damage | None:
    """`unknown` holds the names of commands that Redis has refused."""
    start = _end_of_changes(content, 0, unknown)
    if start == len(content):
        return None
    following = _START.search(content, start)
    is_inserted = (
        following
        and not _REMNANT.search(content, start, following.start())
        and _end_of_changes(content, following.start(), unknown) == len(content)
    )
    return Damage(start, following.start() if following and is_inserted else None)


def keys_changed(content: Content, start: int) -> Iterator[bytes]:
    """By each command that can still be read from `start` on."""
    while found := _START.search(content, start):
        start = found.end()
        for command in _commands(content, found.start()):
            start = command.end
            yield command.key


def _end_of_changes(content: Content, start: int, unknown: Container[bytes]) -> int:
    """A script's writes are one change, between MULTI and EXEC."""
    end, is_open = start, False
    for command in _commands(content, start):
        if command.name in unknown or command.name == (b"MULTI" if is_open else b"EXEC"):
            break
        is_open = command.name == b"MULTI" or (is_open and command.name != b"EXEC")
        if not is_open:
            end = command.end
    return end


def _commands(content: Content, start: int) -> Iterator[Command]:
    while count := _COUNT.match(content, start):
        at, words = count.end(), list[bytes]()
        for _ in range(int(count[1])):
            if not (length := _LENGTH.match(content, at)):
                return
            end = length.end() + int(length[1])
            if content[end : end + 2] != b"\r\n":
                return
            if len(words) < 2:
                words.append(content[length.end() : end])
            at = end + 2
        if not words[0].isalpha():
            return
        yield Command(start, at, words[0].upper(), words[1] if words[1:] else b"")
        start = at
