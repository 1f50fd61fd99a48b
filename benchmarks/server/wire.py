"""Just enough HTTP. The server shares the cores with what it measures, so it uses no framework."""

import asyncio
import re
from collections.abc import Callable
from http import HTTPStatus
from typing import NamedTuple, cast

from benchmarks.server.calls import Json, compact

_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.I)
_HEAD = b"HTTP/1.1 %d %b\r\nContent-Type: %b\r\nContent-Length: %d\r\n\r\n"


class Request(NamedTuple):
    method: str
    path: str
    query: str
    headers: bytes
    body: bytes


def response(value: Json | bytes, status: HTTPStatus = HTTPStatus.OK) -> bytes:
    if isinstance(value, bytes):
        kind, body = b"application/octet-stream", value
    else:
        kind, body = b"application/json", compact(value).encode()
    return _HEAD % (status, status.phrase.encode(), kind, len(body)) + body


def refusal(status: HTTPStatus, message: str) -> bytes:
    return response({"error": {"type": "invalid_request_error", "message": message}}, status)


class Connection(asyncio.Protocol):
    def __init__(self, serve: Callable[[Request, asyncio.Transport], None]) -> None:
        self._serve = serve
        self._unread = bytearray()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        unread = self._unread
        unread += data
        while (head_end := unread.find(b"\r\n\r\n")) >= 0:
            length = _LENGTH.search(unread, 0, head_end)
            end = head_end + 4 + (int(length[1]) if length else 0)
            if len(unread) < end:
                return
            line, _, headers = bytes(unread[:head_end]).partition(b"\r\n")
            body = bytes(unread[head_end + 4 : end])
            del unread[:end]
            method, target, _ = line.decode().split(" ", 2)
            path, _, query = target.partition("?")
            self._serve(Request(method, path, query, headers, body), self._transport)
