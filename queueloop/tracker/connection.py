"""A blocking Redis connection that retries through a restart, and checks of the server and data format."""

import contextlib
import json
import re
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import redis
from redis.commands.core import Script

from queueloop.errors import BatchStop, UsageError
from queueloop.tracker.address import RedisAddress
from queueloop.tracker.scripts import (
    CLUSTER_MESSAGE,
    encode,
    is_locked_for_backup,
    is_transient,
    source_of,
    to_batch_stop,
    too_old_message,
)

FORMAT = 3
READABLE_FORMATS = ("2", "3")
_OLDEST_SERVER = (6, 2)
_SHORT_RETRY_SECONDS = 2
T = TypeVar("T")


class RedisConnection:
    def __init__(
        self,
        url: str,
        *,
        retry_seconds: float,
        lasting_failure: Callable[[], BatchStop | None] = lambda: None,
    ) -> None:
        """Retries while Redis is down, unless `lasting_failure` returns a cause that waiting will not fix."""
        self._lasting_failure = lasting_failure
        self.url = url
        self.retry_seconds = retry_seconds
        self.address = RedisAddress(url)
        self.client = self.address.client()
        self._scripts: dict[str, Script] = {}

    def do(self, command: Callable[[Any], T]) -> T:
        deadline = time.monotonic() + self.retry_seconds
        while True:
            try:
                return command(self.client)
            except redis.RedisError as error:
                if isinstance(error, redis.ConnectionError) and (cause := self._lasting_failure()):
                    raise cause from error
                if is_locked_for_backup(error) and self.retry_seconds > _SHORT_RETRY_SECONDS:
                    deadline = time.monotonic() + self.retry_seconds  # the lock expires if the backup dies
                if not is_transient(error) or time.monotonic() >= deadline:
                    raise to_batch_stop(error) from error
            time.sleep(0.1)

    def run(self, script: str, /, **args: Any) -> Any:
        if script not in self._scripts:
            self._scripts[script] = self.client.register_script(source_of(script))
        payload = encode(args)
        return json.loads(self.do(lambda _: self._scripts[script](args=[payload])))

    def now(self) -> float:
        seconds, microseconds = self.do(lambda client: client.time())
        return float(seconds + microseconds / 1e6)

    @contextlib.contextmanager
    def short_retries(self) -> Iterator[None]:
        """For clean-up, which must not wait long for a Redis that is down."""
        retry_seconds, self.retry_seconds = self.retry_seconds, min(self.retry_seconds, _SHORT_RETRY_SECONDS)
        try:
            yield
        finally:
            self.retry_seconds = retry_seconds

    def check_server(self) -> None:
        info = self.server_info()
        if info.get("cluster_enabled"):
            raise UsageError(CLUSTER_MESSAGE)
        if "sentinel" in (info.get("redis_mode"), info.get("server_mode")):
            raise UsageError("redis_url names a Sentinel. Write it as redis+sentinel://HOST:PORT/MASTER.")
        version = str(info.get("redis_version", ""))
        if version and tuple(map(int, re.findall(r"\d+", version))) < _OLDEST_SERVER:
            raise UsageError(too_old_message(f"Redis {version}"))

    def server_info(self, *settings: str) -> dict[str, Any]:
        """INFO and these CONFIG settings, as far as the server allows reading them."""

        def read(client: Any) -> dict[str, Any]:
            info: dict[str, Any] = {}
            # Managed services often forbid these commands.
            with contextlib.suppress(redis.ResponseError):
                info |= client.info()
                for name in settings:
                    info |= client.config_get(name)
            return info

        return self.do(read)

    def check_format(self) -> None:
        stored = self.do(lambda client: client.get("ql:format"))
        if stored is None or stored in READABLE_FORMATS:
            return
        if stored.isdecimal() and int(stored) > FORMAT:
            raise UsageError(
                f"The data in Redis has format {stored}, and this queueloop reads up to {FORMAT}. "
                "Upgrade queueloop."
            )
        raise UsageError(
            f"The data in Redis has format {stored}, which no release of queueloop has written. "
            "Use another QUEUELOOP_HOME, or name an empty database in redis_url."
        )

    def stamp_format(self) -> None:
        """Format 2 needs no migration. Writing the number makes older releases refuse the data."""
        self.check_format()
        self.do(lambda client: client.set("ql:format", FORMAT))

    def durability_warnings(self) -> list[str]:
        """Settings of this Redis under which work can be lost."""
        info = self.server_info("appendfsync", "min-replicas-to-write")
        found = []
        if info.get("maxmemory_policy", "noeviction") != "noeviction":
            found.append(
                f"Redis evicts keys when it is full ({info['maxmemory_policy']}), which loses work. "
                "Set maxmemory-policy to noeviction."
            )
        if info.get("aof_enabled") == 0:
            found.append(
                "Redis does not persist each change, so a restart loses results and spend. "
                "Set appendonly to yes and appendfsync to always."
            )
        elif info.get("appendfsync", "always") != "always":
            found.append(
                "Redis persists with a delay, so a power cut can lose the last results and spend. "
                "Set appendfsync to always."
            )
        if self.address.master and info.get("min-replicas-to-write") == "0":
            found.append(
                "A master that has lost its replicas goes on alone, and a failover loses those results and "
                "that spend. Run two replicas, and set min-replicas-to-write to 1."
            )
        return found

    def close(self) -> None:
        self.client.close()
