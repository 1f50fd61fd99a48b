"""Downloading a provider batch's results to a temporary file, and reading them line by line."""

import asyncio
import json
import re
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import IO, Any

from queueloop.models.batch_api.connection import TRANSFER_SECONDS, Connection
from queueloop.models.batch_api.service import ResultFile
from queueloop.models.chat import CallFailed, ErrorKind

CUSTOM_ID = re.compile(rb'"(?:custom_id|key)"\s*:\s*"([\w-]+)"')


@dataclass(frozen=True)
class Extent:
    """How much of a result file arrived."""

    size: int
    lines: int
    has_ids: bool
    ends_mid_line: bool

    def is_whole(self, expected_lines: int) -> bool:
        return self.lines >= expected_lines and not self.ends_mid_line and (self.has_ids or not self.lines)

    def is_flawed_at_source(self, earlier: "Extent", expected_lines: int) -> bool:
        """A file that twice lacks the same lines, or has them all with the last garbled, will stay so."""
        return self == earlier and self.has_ids and (self.lines >= expected_lines or not self.ends_mid_line)


@asynccontextmanager
async def download(
    connection: Connection, file: ResultFile, headers: dict[str, str]
) -> AsyncIterator[IO[bytes]]:
    """A proxy can cut a file short without an HTTP error, so it is held against the provider's counts."""
    async with connection.operation():  # a full disk is a failure like any other
        spool = tempfile.TemporaryFile()  # noqa: SIM115
    with spool:
        first = await _fetch(connection, file.url, headers, spool)
        if not first.is_whole(file.lines):
            second = await _fetch(connection, file.url, headers, spool)
            if not second.is_whole(file.lines) and not second.is_flawed_at_source(first, file.lines):
                raise CallFailed(ErrorKind.TRANSIENT, "The results of a provider batch arrived cut short.")
        yield spool


def read_lines(spool: IO[bytes]) -> Iterator[tuple[str, dict[str, Any] | None]]:
    """Each line's id and content. The content is None for a garbled line whose id can still be read."""
    spool.seek(0)
    for text in spool:
        if (line := _parse(text)) is None:
            yield from ((custom_id.decode(), None) for custom_id in CUSTOM_ID.findall(text))
        elif isinstance(custom_id := line.get("custom_id") or line.get("key"), str):
            yield custom_id, line


def measure(spool: IO[bytes]) -> Extent:
    spool.seek(0)
    lines, has_ids, last = 0, False, b"\n"
    for text in spool:
        if text.strip():
            lines, has_ids, last = lines + 1, has_ids or bool(CUSTOM_ID.search(text)), text
    return Extent(spool.tell(), lines, has_ids, not last.endswith(b"\n") and _parse(last) is None)


async def _fetch(connection: Connection, url: str, headers: dict[str, str], spool: IO[bytes]) -> Extent:
    async with (
        connection.operation(TRANSFER_SECONDS),
        connection.http.stream("GET", url, headers=headers, follow_redirects=True) as response,
    ):
        response.raise_for_status()
        spool.seek(0)
        spool.truncate()
        async for chunk in response.aiter_bytes():
            spool.write(chunk)
        return await asyncio.to_thread(measure, spool)


def _parse(text: bytes) -> dict[str, Any] | None:
    try:
        line = json.loads(text.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None
    return line if isinstance(line, dict) else None
