"""Pipelines a worker's concurrent Lua script calls, so that they share a round trip and an fsync."""

import asyncio
import hashlib
import heapq
import itertools
import json
from collections.abc import Awaitable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from redis import exceptions

from queueloop.tracker.replicas import Replicas
from queueloop.tracker.scripts import source_of

# Small enough that the first items continue while Redis is still serving later ones. A long backlog, as
# with a slow disk, goes in larger parts.
_USUAL_ROUND_TRIP, _LARGEST_ROUND_TRIP = 16, 64
_DELIVERED_A_PASS = 2
_REPLY_PRIORITY = {"reserve": 0, "claim": 1, "finish": 1}  # what leads to a model call soonest goes first
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class _ScriptCall:
    script: str
    payload: str
    reply: asyncio.Future[str]


class Pipeline:
    def __init__(self, client: Any, reply_seconds: float) -> None:
        self._client = client
        self._reply_seconds = reply_seconds
        self._replicas = Replicas(client)
        self._unsent: list[_ScriptCall] = []
        self._undelivered: list[tuple[int, int, asyncio.Future[str], str | Exception]] = []  # a heap
        self._arrivals = itertools.count()
        self._sender: asyncio.Task[None] | None = None

    async def run(self, script: str, payload: str) -> str:
        try:
            return await self._enqueue(script, payload)
        except exceptions.NoScriptError:  # a restart has emptied the script cache
            await self.in_time(self._client.script_load(source_of(script)))
            return await self.run(script, payload)

    async def in_time(self, command: Awaitable[T]) -> T:
        """Every command of the client goes through this, since it has no timeout of its own."""
        try:
            async with asyncio.timeout(self._reply_seconds):
                return await command
        except TimeoutError:  # redis-py has dropped the connection
            raise exceptions.TimeoutError("it does not answer.") from None

    def _enqueue(self, script: str, payload: str) -> asyncio.Future[str]:
        loop = asyncio.get_running_loop()
        self._unsent.append(call := _ScriptCall(script, payload, loop.create_future()))
        if self._sender is None or self._sender.done():
            self._sender = loop.create_task(self._send_all())
        return call.reply

    async def _send_all(self) -> None:
        while self._unsent:
            size = min(max(_USUAL_ROUND_TRIP, len(self._unsent) // 4), _LARGEST_ROUND_TRIP)
            calls, self._unsent = self._unsent[:size], self._unsent[size:]
            for call, reply in zip(calls, await self._send(calls), strict=True):
                if not self._undelivered:
                    asyncio.get_running_loop().call_soon(self._deliver_some)
                priority = _REPLY_PRIORITY.get(call.script, 2)
                heapq.heappush(self._undelivered, (priority, next(self._arrivals), call.reply, reply))

    def _deliver_some(self) -> None:
        """A few replies per event-loop pass, or all items would move in lockstep and wait for the slowest."""
        for _ in range(min(_DELIVERED_A_PASS, len(self._undelivered))):
            _, _, future, reply = heapq.heappop(self._undelivered)
            if future.done():
                continue  # its item was cancelled
            if isinstance(reply, Exception):
                future.set_exception(reply)
            else:
                future.set_result(reply)
        if self._undelivered:
            asyncio.get_running_loop().call_soon(self._deliver_some)

    async def _send(self, calls: list[_ScriptCall]) -> list[str | Exception]:
        pipeline = self._client.pipeline(transaction=False)
        for call in calls:
            pipeline.execute_command("EVALSHA", _script_sha(call.script), 0, call.payload)
        checks = self._replicas.commands() if any(call.script == "reserve" for call in calls) else []
        for command in checks:
            pipeline.execute_command(*command)
        try:
            replies = await self.in_time(pipeline.execute(raise_on_error=False))
            if any(isinstance(reply, exceptions.ReadOnlyError) for reply in replies):
                # After a failover, the address leads a new connection to the new master.
                await self._client.connection_pool.disconnect(inuse_connections=False)
        except Exception as error:  # each caller decides whether to retry
            return [error] * len(calls)
        script_replies: list[str | Exception] = replies[: len(calls)]
        if not checks or self._replicas.confirm(checks, replies[len(calls) :]):
            return script_replies
        unreplicated = exceptions.ConnectionError("no replica holds the reservation.")
        return [
            unreplicated if call.script == "reserve" and _is_granted(reply) else reply
            for call, reply in zip(calls, script_replies, strict=True)
        ]


def _is_granted(reply: str | Exception) -> bool:
    return isinstance(reply, str) and json.loads(reply)["verdict"] == "granted"


@cache
def _script_sha(script: str) -> str:
    return hashlib.sha1(source_of(script).encode(), usedforsecurity=False).hexdigest()
