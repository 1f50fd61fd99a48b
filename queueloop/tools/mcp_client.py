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
from queueloop.tools.mcp_transports import HttpTransport, StdioTransport, Unavailable, from_environment
from queueloop.tools.startup_retry import NotListening, StartupRetry
from queueloop.tools.tool import NoAnswer

STILL_STARTING = "still starting"  # in an error's text, this is a server's way to raise StillStarting
_MOST_PAGES = 1000
_RETRY_SECONDS = 60.0
_CLOSE_SECONDS = 5.0


class _Lost(NoAnswer):
    """The connection went during a call that may not be the cause."""


class _Undelivered(_Lost):
    """The call never reached the server."""


class _Connection:
    """One SDK client. The SDK requires that the task which opened it also closes it."""

    def __init__(self, transport: StdioTransport | HttpTransport) -> None:
        self.process = transport if isinstance(transport, StdioTransport) else None
        self.calls = 0
        self.crowd = 0  # the most calls at once since it was last idle
        self._transport = transport
        self._retired = False
        self._unused = asyncio.Event()
        self.opened: asyncio.Future[tuple[Client, list[types.Tool]]] = asyncio.Future()
        self.owner = asyncio.create_task(self._own())

    @property
    def usable(self) -> bool:
        return not (self._retired or self.owner.done() or (self.process and self.process.ending))

    @asynccontextmanager
    async def client(self) -> AsyncIterator[Client]:
        self.crowd = max(self.crowd, self.calls + 1) if self.calls else 1
        self.calls += 1
        try:
            yield self.opened.result()[0]
        finally:
            self.calls -= 1
            if not self.usable:
                self.retire()

    def retire(self) -> None:
        """Closes it once the calls under way have ended."""
        self._retired = True
        if not self.calls:
            self._unused.set()

    async def _own(self) -> None:
        try:
            async with Client(self._transport.open(), cache=None, validate_tool_results=False) as client:
                self.opened.set_result((client, await _list_tools(client)))
                await self._unused.wait()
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
            ending = self._transport.ending
            return ConnectionError(f"it {ending}" if ending else str(error))
        status, cause = self._transport.status, error.__cause__
        if isinstance(cause, Unavailable):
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
    for _ in range(_MOST_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools |= {tool.name: tool for tool in page.tools}
        if not (cursor := page.next_cursor):
            return list(tools.values())
    raise ConnectionError(f"its list of tools has more than {_MOST_PAGES} pages")


class McpClient:
    def __init__(
        self, name: str, server: McpServer, folder: str | None, timeout: float, startup_retry: StartupRetry
    ) -> None:
        self.name = name
        self.server = server
        self._folder = folder
        self._timeout = timeout
        self._startup_retry = startup_retry
        self._connecting: asyncio.Task[_Connection] | None = None
        self._connections: set[_Connection] = set()
        self._door = asyncio.Lock()  # held by a call that must run alone
        self._calls = 0
        self._quiet = asyncio.Event()

    async def tools(self) -> list[types.Tool]:
        return (await self._connection()).opened.result()[1]

    async def call(self, tool: str, args: dict[str, Any], *, repeatable: bool) -> types.CallToolResult:
        """Raises NoAnswer, MCPError for a refusal, and BatchStop if the server cannot be brought back."""
        for _ in range(2):
            try:
                return await self._try(tool, args, alone=False)
            except _Lost as loss:
                if not (repeatable or isinstance(loss, _Undelivered)):
                    raise
        # Alone with its process, a call that fails again has only itself to blame.
        return await self._try(tool, args, alone=bool(self.server.command))

    async def close(self) -> None:
        connecting, self._connecting = self._connecting, None
        if connecting:
            connecting.cancel()
            await asyncio.gather(connecting, return_exceptions=True)
        owners = [connection.owner for connection in self._connections]
        for connection in self._connections:
            connection.retire()
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*owners, return_exceptions=True), _CLOSE_SECONDS)

    async def _try(self, tool: str, args: dict[str, Any], *, alone: bool) -> types.CallToolResult:
        async with self._turn(alone):
            connection = await self._connection()
            if not connection.usable:
                raise _Undelivered(f"The server {self.name} went away as soon as it was reached.")
            async with connection.client() as client:
                try:
                    async with asyncio.timeout(self._timeout):
                        return await client.call_tool(tool, args)
                except TimeoutError:
                    raise self._timed_out(connection) from None
                except (ConnectionClosedError, SessionNotFoundError) as error:
                    raise self._disconnected(connection, error) from None

    def _timed_out(self, connection: _Connection) -> NoAnswer:
        if connection.process:
            if connection.process.ending:
                return _Lost(f"The server {self.name} {connection.process.ending}.")
            connection.process.kill("was restarted because another call hung")
            structlog.get_logger().warning("mcp_server_killed", server=self.name)
        return NoAnswer(f"It timed out after {self._timeout:g} s and was stopped.")

    def _disconnected(self, connection: _Connection, error: MCPError) -> NoAnswer | StillStarting:
        if isinstance(error.__cause__, Unavailable):
            return StillStarting("It answered HTTP 503.")
        connection.retire()
        if connection.process:
            kind = _Lost if connection.crowd > 1 else NoAnswer
            return kind(f"The server {self.name} {connection.process.ending or 'closed its connection'}.")
        unsent = isinstance(error, SessionNotFoundError) or isinstance(error.__cause__, httpx2.ConnectError)
        return (_Undelivered if unsent else _Lost)(f"The connection to the server {self.name} was lost.")

    @asynccontextmanager
    async def _turn(self, alone: bool) -> AsyncIterator[None]:
        async with self._door:
            if alone:
                while self._calls:
                    await self._quiet.wait()
                yield
                return
            self._calls += 1
            self._quiet.clear()
        try:
            yield
        finally:
            self._calls -= 1
            if not self._calls:
                self._quiet.set()

    async def _connection(self) -> _Connection:
        """Callers at the same time share one try to connect, and its failure."""
        task = self._connecting
        if task is None or (task.done() and (task.exception() or not task.result().usable)):
            task = self._connecting = asyncio.create_task(self._connect())
        return await asyncio.shield(task)

    async def _connect(self) -> _Connection:
        for old in self._connections:
            old.retire()
        try:
            return await self._startup_retry.wait_for(self._open)
        except (StillStarting, OSError) as error:
            message = (
                f"The MCP server {self.name} cannot be reached: {error}. Check mcp.{self.name} in the job."
            )
            raise BatchStop("tools", message, _RETRY_SECONDS) from error

    async def _open(self) -> _Connection:
        connection = _Connection(self._transport())
        self._connections.add(connection)
        connection.owner.add_done_callback(lambda _: self._connections.discard(connection))
        seconds = max(self._startup_retry.first_seconds, self._timeout)
        try:
            await asyncio.wait([connection.opened], timeout=seconds)
        finally:
            if silent := not connection.opened.done():
                connection.owner.cancel()
        if silent:
            raise ConnectionError(f"it did not answer within {seconds:g} s")
        await connection.opened
        return connection

    def _transport(self) -> StdioTransport | HttpTransport:
        if self.server.url:
            return HttpTransport(self.server.url, from_environment(self.name, self.server.headers))
        return StdioTransport(self.server, from_environment(self.name, self.server.env), self._folder)
