"""A client of one MCP server, which connects again when the server dies or hangs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import httpx2
import structlog
from mcp import Client, types
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError

from queueloop.errors import BatchStop, StillStarting
from queueloop.tools.config import McpServer
from queueloop.tools.mcp_transports import HttpTransport, ServiceUnavailable, StdioTransport, expand_variables
from queueloop.tools.startup_retry import NotListening, StartupRetry
from queueloop.tools.tool import NoAnswer

STILL_STARTING = "still starting"  # in an error's text, this is a server's way to raise StillStarting
_MAX_PAGES = 1000
_RETRY_SECONDS = 60.0
_CLOSE_SECONDS = 5.0


class _ConnectionLost(NoAnswer):
    """The connection was lost during a call, which may not have been the cause."""


class _NotDelivered(_ConnectionLost):
    """The call never reached the server."""


class _McpConnection:
    """One SDK client. The SDK requires that the task which opened it also closes it."""

    def __init__(self, transport: StdioTransport | HttpTransport) -> None:
        self.process = transport if isinstance(transport, StdioTransport) else None
        self.calls = 0
        self.peak_calls = 0  # since it was last idle
        self._transport = transport
        self._closing = False
        self._may_close = asyncio.Event()
        self.opened: asyncio.Future[tuple[Client, list[types.Tool]]] = asyncio.Future()
        self.task = asyncio.create_task(self._run())

    @property
    def usable(self) -> bool:
        return not (self._closing or self.task.done() or (self.process and self.process.exit_reason))

    @asynccontextmanager
    async def client(self) -> AsyncIterator[Client]:
        self.peak_calls = max(self.peak_calls, self.calls + 1) if self.calls else 1
        self.calls += 1
        try:
            yield self.opened.result()[0]
        finally:
            self.calls -= 1
            if not self.usable:
                self.close_when_idle()

    def close_when_idle(self) -> None:
        """Stops new calls, and closes the connection once the running ones have ended."""
        self._closing = True
        if not self.calls:
            self._may_close.set()

    async def _run(self) -> None:
        try:
            async with Client(self._transport.open(), cache=None, validate_tool_results=False) as client:
                self.opened.set_result((client, await _list_tools(client)))
                await self._may_close.wait()
        except Exception as error:  # once it is open, its callers notice a failure themselves
            if not self.opened.done():
                self.opened.set_exception(self._explain(error))
        finally:
            self.opened.cancel()
            if self.process:
                await self.process.kill("was closed")

    def _explain(self, error: BaseException) -> Exception:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if STILL_STARTING in str(error).lower():
            return StillStarting("it says that it is still starting")
        if isinstance(self._transport, StdioTransport):
            exit_reason = self._transport.exit_reason
            return ConnectionError(f"it {exit_reason}" if exit_reason else str(error))
        status, cause = self._transport.status, error.__cause__
        if isinstance(cause, ServiceUnavailable):
            return StillStarting(str(cause))
        if isinstance(cause, httpx2.LocalProtocolError):  # its text would show the header's value
            return ConnectionError("one of its `headers` is not valid")
        if isinstance(cause, httpx2.TransportError):
            return NotListening(f"nothing answers at its url ({cause or type(cause).__name__})")
        if status and status >= 400:
            kind = NotListening if status in (502, 504) else ConnectionError
            return kind(f"it answered HTTP {status}")
        return ConnectionError(str(error))


async def _list_tools(client: Client) -> list[types.Tool]:
    tools: dict[str, types.Tool] = {}
    cursor = None
    for _ in range(_MAX_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools |= {tool.name: tool for tool in page.tools}
        if not (cursor := page.next_cursor):
            return list(tools.values())
    raise ConnectionError(f"its list of tools has more than {_MAX_PAGES} pages")


class McpClient:
    def __init__(
        self, name: str, server: McpServer, folder: str | None, timeout: float, startup_retry: StartupRetry
    ) -> None:
        self.name = name
        self.server = server
        self._folder = folder
        self._timeout = timeout
        self._startup_retry = startup_retry
        self._connecting: asyncio.Task[_McpConnection] | None = None
        self._connections: set[_McpConnection] = set()
        self._exclusive_lock = asyncio.Lock()  # held throughout a call that must run alone
        self._calls = 0
        self._idle = asyncio.Event()

    async def tools(self) -> list[types.Tool]:
        return (await self._connection()).opened.result()[1]

    async def call(self, tool: str, args: dict[str, Any], *, repeatable: bool) -> types.CallToolResult:
        """Raises NoAnswer, MCPError for a refusal, and BatchStop if the server cannot be brought back."""
        for _ in range(2):
            try:
                return await self._call_once(tool, args, exclusive=False)
            except _ConnectionLost as error:
                if not (repeatable or isinstance(error, _NotDelivered)):
                    raise
        # The last try has a stdio server to itself, so if the server dies again, this call is the cause.
        return await self._call_once(tool, args, exclusive=bool(self.server.command))

    async def close(self) -> None:
        connecting, self._connecting = self._connecting, None
        if connecting:
            connecting.cancel()
            await asyncio.gather(connecting, return_exceptions=True)
        tasks = [connection.task for connection in self._connections]
        for connection in self._connections:
            connection.close_when_idle()
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*tasks, return_exceptions=True), _CLOSE_SECONDS)

    async def _call_once(self, tool: str, args: dict[str, Any], *, exclusive: bool) -> types.CallToolResult:
        async with self._call_slot(exclusive):
            connection = await self._connection()
            if not connection.usable:
                raise _NotDelivered(f"The server {self.name} went away as soon as it was reached.")
            async with connection.client() as client:
                try:
                    async with asyncio.timeout(self._timeout):
                        return await client.call_tool(tool, args)
                except TimeoutError:
                    raise self._timed_out(connection) from None
                except (ConnectionClosedError, SessionNotFoundError) as error:
                    raise self._disconnected(connection, error) from None

    def _timed_out(self, connection: _McpConnection) -> NoAnswer:
        if connection.process:
            if connection.process.exit_reason:
                return _ConnectionLost(f"The server {self.name} {connection.process.exit_reason}.")
            connection.process.kill("was restarted because another call hung")
            structlog.get_logger().warning("mcp_server_killed", server=self.name)
        return NoAnswer(f"It timed out after {self._timeout:g} s and was stopped.")

    def _disconnected(self, connection: _McpConnection, error: MCPError) -> NoAnswer | StillStarting:
        if isinstance(error.__cause__, ServiceUnavailable):
            return StillStarting("It answered HTTP 503.")
        connection.close_when_idle()
        if connection.process:
            kind = _ConnectionLost if connection.peak_calls > 1 else NoAnswer
            reason = connection.process.exit_reason or "closed its connection"
            return kind(f"The server {self.name} {reason}.")
        unsent = isinstance(error, SessionNotFoundError) or isinstance(error.__cause__, httpx2.ConnectError)
        kind = _NotDelivered if unsent else _ConnectionLost
        return kind(f"The connection to the server {self.name} was lost.")

    @asynccontextmanager
    async def _call_slot(self, exclusive: bool) -> AsyncIterator[None]:
        async with self._exclusive_lock:
            if exclusive:
                while self._calls:
                    await self._idle.wait()
                yield
                return
            self._calls += 1
            self._idle.clear()
        try:
            yield
        finally:
            self._calls -= 1
            if not self._calls:
                self._idle.set()

    async def _connection(self) -> _McpConnection:
        """Concurrent callers share one connection attempt, and its failure."""
        task = self._connecting
        if task is None or (task.done() and (task.exception() or not task.result().usable)):
            task = self._connecting = asyncio.create_task(self._connect())
        return await asyncio.shield(task)

    async def _connect(self) -> _McpConnection:
        for old in self._connections:
            old.close_when_idle()
        try:
            return await self._startup_retry.wait_for(self._open)
        except (StillStarting, OSError) as error:
            message = (
                f"The MCP server {self.name} cannot be reached: {error}. Check mcp.{self.name} in the job."
            )
            raise BatchStop("tools", message, _RETRY_SECONDS) from error

    async def _open(self) -> _McpConnection:
        connection = _McpConnection(self._transport())
        self._connections.add(connection)
        connection.task.add_done_callback(lambda _: self._connections.discard(connection))
        seconds = max(self._startup_retry.first_seconds, self._timeout)
        try:
            await asyncio.wait([connection.opened], timeout=seconds)
        finally:
            if timed_out := not connection.opened.done():
                connection.task.cancel()
        if timed_out:
            raise ConnectionError(f"it did not answer within {seconds:g} s")
        await connection.opened
        return connection

    def _transport(self) -> StdioTransport | HttpTransport:
        if self.server.url:
            return HttpTransport(self.server.url, expand_variables(self.name, self.server.headers))
        return StdioTransport(self.server, expand_variables(self.name, self.server.env), self._folder)
