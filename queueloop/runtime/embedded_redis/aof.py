"""Parsing a Redis append-only file (AOF), to find where it is damaged and which keys change after that."""

import mmap
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

Content = bytes | mmap.mmap

_COUNT = re.compile(rb"\*([1-9]\d{0,8})\r\n")
_LENGTH = re.compile(rb"\$(\d{1,10})\r\n")
_COMMAND_START = re.compile(rb"\*[1-9]\d{0,8}\r\n\$\d{1,2}\r\n[A-Za-z]+\r\n")
_COMMAND_FRAGMENT = re.compile(rb"\$\d+\r\n|\*\d+\r\n")


@dataclass(frozen=True)
class Command:
    start: int
    end: int
    name: bytes
    key: bytes


@dataclass(frozen=True)
class Damage:
    start: int  # everything before this offset is complete changes
    resumes: int | None  # set if junk was only inserted between two changes: where the valid rest starts


def find_damage(content: Content, unknown: Container[bytes] = ()) -> Damage | None:
    """`unknown` holds the names of commands that Redis has refused."""
    start = _end_of_changes(content, 0, unknown)
    if start == len(content):
        return None
    following = _COMMAND_START.search(content, start)
    is_inserted = (
        following
        and not _COMMAND_FRAGMENT.search(content, start, following.start())
        and _end_of_changes(content, following.start(), unknown) == len(content)
    )
    return Damage(start, following.start() if following and is_inserted else None)


def keys_changed(content: Content, start: int) -> Iterator[bytes]:
    """The key of each command that can still be parsed from `start` on."""
    while found := _COMMAND_START.search(content, start):
        start = found.end()
        for command in _commands(content, found.start()):
            start = command.end
            yield command.key


def _end_of_changes(content: Content, start: int, unknown: Container[bytes]) -> int:
    """The end of the last complete change. A script's writes, between MULTI and EXEC, are one change."""
    end, in_transaction = start, False
    for command in _commands(content, start):
        if command.name in unknown or command.name == (b"MULTI" if in_transaction else b"EXEC"):
            break
        in_transaction = command.name == b"MULTI" or (in_transaction and command.name != b"EXEC")
        if not in_transaction:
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
