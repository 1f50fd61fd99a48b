"""MCP transports: stdio, with a server process that we can kill, and HTTP."""

import asyncio
import json
import subprocess
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import anyio
import httpx2
from mcp.client.stdio import get_default_environment
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter

from queueloop.core.variables import expand
from queueloop.errors import BatchStop
from queueloop.runtime.isolation.group import ProcessGroup
from queueloop.tools.config import McpServer

_MAX_MESSAGE_BYTES = 256 * 2**20
_EXIT_SECONDS = 2.0


class StdioTransport:
    """Replaces the SDK's transport, whose server outlives a killed worker and cannot be stopped at once."""

    def __init__(self, server: McpServer, env: Mapping[str, str], folder: str | None) -> None:
        assert server.command
        # A bare `python` on PATH is often not the one in which queueloop and the SDK are installed.
        command = sys.executable if server.command in ("python", "python3") else server.command
        self._start = partial(
            ProcessGroup.start,
            [command, *server.args],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder if folder and Path(folder).is_dir() else None,  # a worker may lack it
            env={**get_default_environment(), **env},
        )
        self._group: ProcessGroup | None = None
        self.exit_reason: str | None = None  # set once the server is gone

    def kill(self, exit_reason: str) -> asyncio.Future[None]:
        self.exit_reason = self.exit_reason or exit_reason
        return self._group.kill() if self._group else asyncio.ensure_future(asyncio.sleep(0))

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        group = self._group = await self._start()
        loop, program = asyncio.get_running_loop(), group.program
        lines = asyncio.StreamReader(limit=_MAX_MESSAGE_BYTES)
        stdout, _ = await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(lines), program.stdout)
        stdin, _ = await loop.connect_write_pipe(asyncio.Protocol, program.stdin)
        deliver, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
        outgoing, to_send = anyio.create_memory_object_stream[SessionMessage]()

        async def read() -> None:
            with deliver, suppress(anyio.BrokenResourceError):
                try:
                    while line := await lines.readline():
                        if message := _parse(line):
                            await deliver.send(message)
                except ValueError:
                    self.kill(f"sent a message of more than {_MAX_MESSAGE_BYTES >> 20} MB")
                self.exit_reason = self.exit_reason or await group.exit_description()

        async def write() -> None:
            async for each in to_send:
                if not stdin.is_closing():
                    stdin.write(
                        f"{each.message.model_dump_json(by_alias=True, exclude_unset=True)}\n".encode()
                    )

        async def watch() -> None:
            while program.poll() is None:
                await asyncio.sleep(0.1)
            self.kill(await group.exit_description())  # its children may be holding the pipes open

        tasks = [asyncio.create_task(work()) for work in (read, write, watch)]
        try:
            yield incoming, outgoing
            stdin.close()  # EOF asks the server to exit
            await asyncio.wait([tasks[-1]], timeout=_EXIT_SECONDS)
        finally:
            for task in tasks:
                task.cancel()
            for stream in (stdin, stdout, incoming, outgoing, to_send):
                stream.close()


def _parse(line: bytes) -> SessionMessage | None:
    """None for a line that is no message, such as a stray print."""
    try:
        message = json.loads(line.decode(errors="replace"))
        return SessionMessage(jsonrpc_message_adapter.validate_python(message, by_name=False))
    except (ValueError, RecursionError):
        return None


class ServiceUnavailable(httpx2.TransportError):
    """HTTP 503. It comes out as the cause of the SDK's ConnectionClosedError."""


class HttpTransport:
    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        self._url = url
        self._headers = dict(headers)
        self.status: int | None = None  # of the latest reply to a request

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        async with (
            httpx2.AsyncClient(
                headers=self._headers,
                timeout=httpx2.Timeout(None, connect=10),  # a call's time limit is ours to keep
                limits=httpx2.Limits(max_connections=None),
                event_hooks={"response": [self._record_status]},
            ) as http,
            streamable_http_client(
                self._url,
                http_client=http,
                max_sse_event_size=_MAX_MESSAGE_BYTES,
                keep_open_on_network_error=True,
            ) as streams,
        ):
            yield streams

    async def _record_status(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self.status = response.status_code
            if self.status == 503:  # the SDK would report it like any other refusal
                raise ServiceUnavailable("it answered HTTP 503")


def expand_variables(server: str, values: Mapping[str, str]) -> dict[str, str]:
    """Replaces each ${NAME}."""
    try:
        return {name: expand(value) for name, value in values.items()}
    except KeyError as unset:
        problem = f"mcp.{server} needs the environment variable {unset.args[0]}; set it."
        raise BatchStop("tools", problem) from None
