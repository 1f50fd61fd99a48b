"""All the tools of one job, behind one way to list and run them."""

import asyncio
import importlib
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from queueloop.core.job_api import Item
from queueloop.errors import StillStarting, UsageError
from queueloop.models.chat import ToolSpec
from queueloop.runtime.blobs import Blobs
from queueloop.runtime.isolation import CodeRunner, Host, IsolatedFailure, Scope
from queueloop.tools.config import RESERVED_NAMES, Fetch, FunctionTool, McpServer
from queueloop.tools.effects import SideEffectCall
from queueloop.tools.fetch import describe_fetch
from queueloop.tools.outputs import Output, brief_output
from queueloop.tools.startup_retry import StartupRetry
from queueloop.tools.tool import BlobsProxy, Call, NoAnswer, Storage, Tool

if TYPE_CHECKING:
    from queueloop.tools.mcp_client import McpClient

T = TypeVar("T")

_FUNCTIONS = "queueloop.tools.functions"
_IMPORT_TIMEOUT_SECONDS = 120.0
_FETCH_GRACE_SECONDS = 10.0  # to decode and store what had arrived by the deadline


class ToolRegistry:
    """One for each batch revision in a worker, shared by its concurrent items."""

    def __init__(
        self,
        functions: Sequence[FunctionTool],
        mcp: Mapping[str, McpServer],
        fetch: Fetch | None,
        *,
        isolation: CodeRunner,
        scope: Scope,
        blobs: Blobs,
        timeout: float,
        shown_bytes: int,
        stored_bytes: int,
        backoff: float = 2.0,
        startup_seconds: float = 600.0,
    ) -> None:
        self._functions = list(functions)
        self._servers = dict(mcp)
        self._fetch = fetch
        self._isolation = isolation
        self._scope = scope
        self._timeout = timeout
        self._storage = Storage(blobs, shown_bytes, stored_bytes)
        self._proxy_storage = Storage(BlobsProxy(), shown_bytes, stored_bytes)
        self._new_startup_retry = partial(StartupRetry, backoff=backoff, first_seconds=startup_seconds)
        self._startup_retries: dict[str, StartupRetry] = {}
        self._clients: list[McpClient] = []
        self._tools: dict[str, Tool] = {}
        self._discovery: asyncio.Task[None] | None = None

    async def specs(self) -> tuple[ToolSpec, ...]:
        """Raises UsageError for a mistake in the job, and BatchStop for a server that cannot be reached."""
        # Concurrent callers share one discovery and its failure. A later caller tries again.
        if self._discovery is None or (self._discovery.done() and self._discovery.exception()):
            self._discovery = asyncio.create_task(self._discover())
        await asyncio.shield(self._discovery)
        return tuple(tool.spec for tool in self._tools.values())

    def has_effects(self, name: str, *, stated: bool = False) -> bool:
        """Valid once `specs` has returned. With `stated`, effects that are only assumed do not count."""
        tool = self._tools.get(name)
        return tool is not None and tool.effects and not (stated and tool.unmarked)

    async def run(
        self, name: str, args: dict[str, Any], *, item: Item, key: str, host: Host, interrupted: bool = False
    ) -> Output:
        """A tool's error becomes a failed output. BatchStop means that storage or a whole server is gone."""
        await self.specs()
        tool, call = self._tools[name], Call(args, item, key, host)
        invoke = partial(self._with_startup_retry, name, partial(tool.call, call))
        if tool.effects:
            verify = partial(self._verify, tool.verify, tool.spec, call) if tool.verify else None
            effect = SideEffectCall(invoke, verify, tool.idempotent, self._storage.shown_bytes)
            return await effect.run(interrupted)
        try:
            return await invoke()
        except NoAnswer as error:
            return self._failure(str(error))

    async def close(self) -> None:
        discovery, self._discovery = self._discovery, None
        if discovery:
            discovery.cancel()
            await asyncio.gather(discovery, return_exceptions=True)
        await asyncio.gather(*(client.close() for client in self._clients))

    async def _discover(self) -> None:
        tools = await self._function_tools() if self._functions else []
        if self._fetch:
            spec = describe_fetch(self._fetch)
            if any(tool.spec.name == spec.name for tool in tools):
                raise UsageError(f"tools: the name {spec.name} is taken by `fetch:`; rename the function.")
            tools.append(Tool(spec, partial(self._call_fetch, self._fetch)))
        if self._servers:
            tools += await self._mcp_tools(taken={*RESERVED_NAMES, *(tool.spec.name for tool in tools)})
        self._tools = {tool.spec.name: tool for tool in tools}

    async def _function_tools(self) -> list[Tool]:
        described = await self._inspect_functions("describe_functions", self._functions)
        return [
            Tool(spec, partial(self._call_function, tool.function), tool.effects or keyed, keyed, tool.verify)
            for tool, (spec, keyed) in zip(self._functions, described, strict=True)
        ]

    async def _mcp_tools(self, taken: set[str]) -> list[Tool]:
        await asyncio.to_thread(importlib.import_module, "queueloop.tools.mcp_tools")  # a slow import
        from queueloop.tools.mcp_client import McpClient
        from queueloop.tools.mcp_tools import discover

        self._clients = self._clients or [
            McpClient(name, server, self._scope.folder, self._timeout, self._new_startup_retry(name))
            for name, server in self._servers.items()
        ]
        tools = await discover(self._clients, taken, self._storage)
        for tool in tools:
            if tool.verify:
                await self._inspect_functions("check_verifier", tool.verify, tool.spec)
        return tools

    async def _inspect_functions(self, function: str, *args: Any) -> Any:
        timeout = max(self._timeout, _IMPORT_TIMEOUT_SECONDS)
        try:
            return await self._isolation.call(
                f"{_FUNCTIONS}:{function}", *args, timeout=timeout, scope=self._scope
            )
        except IsolatedFailure as failure:
            raise UsageError(f"tools: importing the job's functions failed. {failure}") from failure

    async def _call_function(self, reference: str, call: Call) -> Output:
        args = (reference, call.args, call.item, call.key, self._proxy_storage)
        output: Output = await self._isolated(f"{_FUNCTIONS}:call_function", args, self._timeout, call.host)
        return output

    async def _call_fetch(self, fetch: Fetch, call: Call) -> Output:
        seconds = min(fetch.seconds or self._timeout, self._timeout)
        args = (call.args["url"], fetch, seconds, self._proxy_storage)
        limit = seconds + _FETCH_GRACE_SECONDS
        output: Output = await self._isolated("queueloop.tools.fetch:fetch", args, limit, call.host)
        return output

    async def _verify(self, reference: str, spec: ToolSpec, call: Call) -> Output | None:
        # The verifier must see the values that the tool ran with, also those that the model left out.
        schemas = spec.parameters.get("properties", {}).items()
        defaults = {
            name: each["default"] for name, each in schemas if isinstance(each, dict) and "default" in each
        }
        args = (reference, defaults | call.args, call.item, call.key, self._proxy_storage)
        verify = partial(self._isolated, f"{_FUNCTIONS}:call_verifier", args, self._timeout, call.host)
        try:
            evidence: Output | None = await self._with_startup_retry(reference, verify)
        except NoAnswer as error:
            return self._failure(str(error))
        return evidence

    async def _isolated(self, function: str, args: tuple[Any, ...], timeout: float, host: Host) -> Any:
        async def serve(request: str, given: tuple[Any, ...]) -> Any:
            if request == BlobsProxy.REQUEST:
                return await asyncio.to_thread(self._storage.blobs.put, *given)
            return await host(request, given)

        try:
            return await self._isolation.call(function, *args, timeout=timeout, scope=self._scope, host=serve)
        except IsolatedFailure as failure:
            if failure.kind == "raised":
                return self._failure(str(failure))
            raise NoAnswer(str(failure)) from failure

    async def _with_startup_retry(self, name: str, call: Callable[[], Awaitable[T]]) -> T | Output:
        if name not in self._startup_retries:
            self._startup_retries[name] = self._new_startup_retry(name)
        try:
            return await self._startup_retries[name].wait_for(call)
        except StillStarting as error:
            return self._failure(f"{name} is still starting, and the wait for it ran out. {error}".strip())

    def _failure(self, message: str) -> Output:
        return brief_output(message, self._storage.shown_bytes, failed=True)
