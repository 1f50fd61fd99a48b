"""Scripts that a worker's items ask for at the same moment share one round trip, and one write to disk."""

import asyncio
import hashlib
import heapq
import itertools
import json
from dataclasses import dataclass
from functools import cache
from typing import Any

from redis import exceptions

from queueloop.tracker.replicas import Replicas
from queueloop.tracker.scripts import source_of

# Small enough that the first items go on while later ones are still being served.
_MOST_AT_ONCE = 64
_NEAREST_TO_A_CALL = {"reserve": 0, "claim": 1, "finish": 1}


@dataclass(frozen=True, slots=True)
class _Asked:
    script: str
    payload: str
    reply: asyncio.Future[str]


class Pipeline:
    def __init__(self, client: Any) -> None:
        self._client = client
        self._replicas = Replicas(client)
        self._waiting: list[_Asked] = []
        self._answered: list[tuple[int, int, asyncio.Future[str], str | Exception]] = []  # a heap
        self._arrivals = itertools.count()
        self._sender: asyncio.Task[None] | None = None

    async def run(self, script: str, payload: str) -> str:
        try:
            return await self._ask(script, payload)
        except exceptions.NoScriptError:  # this Redis has just started
            await self._client.script_load(source_of(script))
            return await self.run(script, payload)

    def _ask(self, script: str, payload: str) -> asyncio.Future[str]:
        loop = asyncio.get_running_loop()
        self._waiting.append(asked := _Asked(script, payload, loop.create_future()))
        if self._sender is None or self._sender.done():
            self._sender = loop.create_task(self._send_all())
        return asked.reply

    async def _send_all(self) -> None:
        while part := self._waiting[:_MOST_AT_ONCE]:
            del self._waiting[:_MOST_AT_ONCE]
            for asked, reply in zip(part, await self._send(part), strict=True):
                if not self._answered:
                    asyncio.get_running_loop().call_soon(self._hand_out_one)
                rank = _NEAREST_TO_A_CALL.get(asked.script, 2)
                heapq.heappush(self._answered, (rank, next(self._arrivals), asked.reply, reply))

    def _hand_out_one(self) -> None:
        """Handed out together, items would go through each stage as a convoy, and all wait for the last."""
        _, _, future, reply = heapq.heappop(self._answered)
        if self._answered:
            asyncio.get_running_loop().call_soon(self._hand_out_one)
        if future.done():
            return  # its item was cancelled
        if isinstance(reply, Exception):
            future.set_exception(reply)
        else:
            future.set_result(reply)

    async def _send(self, part: list[_Asked]) -> list[str | Exception]:
        pipeline = self._client.pipeline(transaction=False)
        for asked in part:
            pipeline.execute_command("EVALSHA", _digest(asked.script), 0, asked.payload)
        checks = self._replicas.commands() if any(asked.script == "reserve" for asked in part) else []
        for command in checks:
            pipeline.execute_command(*command)
        try:
            replies = await pipeline.execute(raise_on_error=False)
            if any(isinstance(reply, exceptions.ReadOnlyError) for reply in replies):
                # After a failover, the address leads a new connection to the new master.
                await self._client.connection_pool.disconnect(inuse_connections=False)
        except Exception as error:  # each caller decides whether to ask again
            return [error] * len(part)
        own: list[str | Exception] = replies[: len(part)]
        if not checks or self._replicas.confirm(checks, replies[len(part) :]):
            return own
        unheld = exceptions.ConnectionError("no replica holds the reservation.")
        return [
            unheld if asked.script == "reserve" and _is_granted(reply) else reply
            for asked, reply in zip(part, own, strict=True)
        ]


def _is_granted(reply: str | Exception) -> bool:
    return isinstance(reply, str) and json.loads(reply)["verdict"] == "granted"


@cache
def _digest(script: str) -> str:
    return hashlib.sha1(source_of(script).encode(), usedforsecurity=False).hexdigest()
