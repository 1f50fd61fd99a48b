"""Redis Sentinel clients that follow a failover, and WAIT for the replicas after every command.

Redis answers before it replicates, so a failover would otherwise forget reservations and paid replies.
Every live replica must confirm, since Sentinel may promote any, also while the old master still serves.
"""

import asyncio
import contextlib
import threading
import time
import weakref
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import redis
import redis.asyncio
from redis.asyncio.client import Pipeline as AsyncPipeline
from redis.backoff import NoBackoff
from redis.client import Pipeline
from redis.retry import Retry

from queueloop.tracker.failover import disconnect_from

_CACHE_SECONDS = 2.0
_WATCH_SECONDS = 0.5
_DISCONNECT_SECONDS = 5.0  # a Sentinel that lags may name the former master for this long
_WAIT_MILLISECONDS = 1000
# WAIT covers only its own connection's writes, and a retried command may write nothing, so write a marker.
# The DEL comes first so that a Redis that is out of memory allows the SET.
_WRITE_MARKER = "redis.call('DEL', 'ql:nothing') return redis.call('SET', 'ql:confirmed', 1)"
_DEMOTED_ERRORS = ("UNBLOCKED", "WAIT cannot be used with replica")


class MasterInfo(NamedTuple):
    master: tuple[str, int]
    replicas: int  # that must confirm a change


class Sentinels:
    """Asks the Sentinels for the master's address and its number of live replicas, and caches that."""

    def __init__(self, addresses: Sequence[tuple[str, int]], name: str, options: Mapping[str, Any]) -> None:
        self._clients: list[Any] = [
            redis.Redis(host, port, retry=Retry(NoBackoff(), 0), **options) for host, port in addresses
        ]
        self._name = name
        self._info: MasterInfo | None = None
        self._refreshed_at = 0.0
        self._closed = threading.Event()
        threading.Thread(
            target=_watch, args=(weakref.ref(self), self._closed), name="sentinel-watch", daemon=True
        ).start()

    @property
    def master(self) -> tuple[str, int] | None:
        return self._info.master if self._info else None

    @property
    def has_replicas(self) -> bool:
        return self._info is None or self._info.replicas > 0

    def cached(self) -> MasterInfo | None:
        return self._info if time.monotonic() - self._refreshed_at < _CACHE_SECONDS else None

    def refresh(self) -> MasterInfo:
        """Blocks. If no Sentinel answers, the previous answer is kept."""
        try:
            self._info = self._query()
        except redis.RedisError:
            if self._info is None:
                raise
        self._refreshed_at = time.monotonic()
        return self._info

    def confirms(self, info: MasterInfo, server: tuple[str, int], replies: Sequence[Any]) -> bool:
        """Whether `server` is still the master, and the replies to EVAL and WAIT show enough replicas."""
        _, wait_reply = replies
        has_acks = not was_demoted(wait_reply) and _or_raise(replies)[-1] >= info.replicas
        is_confirmed = has_acks and server == info.master
        if not is_confirmed:
            self._refreshed_at = 0.0
        return is_confirmed

    def close(self) -> None:
        self._closed.set()
        for client in self._clients:
            client.close()

    def _query(self) -> MasterInfo:
        last_error: redis.RedisError = redis.ConnectionError()
        for client in self._clients:
            try:
                pipeline = client.pipeline(transaction=False).sentinel_masters().sentinel_slaves(self._name)
                masters, replicas = pipeline.execute(raise_on_error=False)
                if isinstance(masters, redis.RedisError):
                    raise redis.ResponseError("redis_url names a server that is not a Sentinel.")
                if (master := masters.get(self._name)) is None:
                    known = ", ".join(masters) or "none"
                    raise redis.ResponseError(f"Sentinel has no master named {self._name}. It has: {known}.")
            except redis.RedisError as error:
                last_error = error
                continue
            self._clients = [client, *(other for other in self._clients if other is not client)]
            live = sum(not each["is_sdown"] and each["master-link-status"] == "ok" for each in replicas)
            # If two or more all seem down, they may be partitioned off and one promoted, so require one.
            return MasterInfo((master["ip"], master["port"]), max(live, int(len(replicas) >= 2)))
        raise last_error


def _watch(reference: weakref.ref[Sentinels], closed: threading.Event) -> None:
    """Detects a failover in the background, since every caller may be blocked on a master that hangs."""
    known = former = None
    disconnect_until = 0.0
    while not closed.wait(_WATCH_SECONDS) and (sentinels := reference()):
        known = known or sentinels.master
        # Closing a client in the middle of a command makes it raise all sorts of errors.
        with contextlib.suppress(Exception):
            if known and (master := sentinels.refresh().master) != known:
                known, former, disconnect_until = master, known, time.monotonic() + _DISCONNECT_SECONDS
        if former and time.monotonic() < disconnect_until:
            disconnect_from(*former)
        del sentinels  # so that an unclosed client can be garbage-collected


def confirmation_commands(replicas: int) -> list[tuple[Any, ...]]:
    return [("EVAL", _WRITE_MARKER, 0), ("WAIT", replicas, _WAIT_MILLISECONDS)]


def was_demoted(wait_reply: Any) -> bool:
    return isinstance(wait_reply, redis.ResponseError) and str(wait_reply).startswith(_DEMOTED_ERRORS)


def _unconfirmed_error() -> redis.ConnectionError:
    return redis.ConnectionError("a replica does not confirm changes, or a failover is under way.")


def _or_raise(replies: Sequence[Any]) -> list[Any]:
    for reply in replies:
        if isinstance(reply, redis.RedisError):
            raise reply
    return list(replies)


class _ConfirmedPipeline(Pipeline):
    sentinels: Sentinels

    def execute(self, raise_on_error: bool = True) -> list[Any]:
        info = self.sentinels.cached() or self.sentinels.refresh()
        command_count = len(self.command_stack)
        for command in confirmation_commands(info.replicas):
            self.pipeline_execute_command(*command)
        connection = self.connection = self.connection_pool.get_connection()
        server = (connection.host, connection.port)
        replies = super().execute(raise_on_error=False)
        if not self.sentinels.confirms(info, server, replies[command_count:]):
            self.connection_pool.disconnect(inuse_connections=False)  # reconnecting looks up the master
            raise _unconfirmed_error()
        return _or_raise(replies[:command_count]) if raise_on_error else replies[:command_count]


class ConfirmedRedis(redis.Redis):
    sentinels: Sentinels

    def pipeline(self, transaction: bool = False, shard_hint: str | None = None) -> Pipeline:
        assert not transaction  # WAIT does not wait inside one
        pipeline = _ConfirmedPipeline(self.connection_pool, self.response_callbacks, transaction, shard_hint)
        pipeline.sentinels = self.sentinels
        return pipeline

    def execute_command(self, *args: Any, **options: Any) -> Any:
        (reply,) = self.pipeline().pipeline_execute_command(*args, **options).execute()
        return reply

    def close(self) -> None:
        with contextlib.suppress(AttributeError):  # also called by __del__ after a failed __init__
            self.sentinels.close()
        super().close()


class _AsyncConfirmedPipeline(AsyncPipeline):
    sentinels: Sentinels

    async def execute(self, raise_on_error: bool = True) -> list[Any]:
        info = self.sentinels.cached() or await asyncio.to_thread(self.sentinels.refresh)
        command_count = len(self.command_stack)
        for command in confirmation_commands(info.replicas):
            self.pipeline_execute_command(*command)  # type: ignore[no-untyped-call]
        connection = self.connection = await self.connection_pool.get_connection()  # type: ignore[no-untyped-call]
        server = (connection.host, connection.port)
        replies = await super().execute(raise_on_error=False)
        if not self.sentinels.confirms(info, server, replies[command_count:]):
            await self.connection_pool.disconnect(inuse_connections=False)
            raise _unconfirmed_error()
        return _or_raise(replies[:command_count]) if raise_on_error else replies[:command_count]


class AsyncConfirmedRedis(redis.asyncio.Redis):
    sentinels: Sentinels

    def pipeline(self, transaction: bool = False, shard_hint: str | None = None) -> AsyncPipeline:
        assert not transaction
        pipeline = _AsyncConfirmedPipeline(
            self.connection_pool, self.response_callbacks, transaction, shard_hint
        )
        pipeline.sentinels = self.sentinels
        return pipeline

    async def execute_command(self, *args: Any, **options: Any) -> Any:
        pipeline = self.pipeline()
        pipeline.pipeline_execute_command(*args, **options)  # type: ignore[no-untyped-call]
        (reply,) = await pipeline.execute()
        return reply

    async def aclose(self, close_connection_pool: bool | None = None) -> None:
        self.sentinels.close()
        await super().aclose(close_connection_pool)
