"""A blocking connection to Redis that waits out a restart, and the checks made on opening it."""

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
    CLUSTER,
    encode,
    explain,
    is_held_for_backup,
    is_passing,
    source_of,
    too_old,
)

FORMAT = 3
_READABLE_FORMATS = ("2", "3")
_OLDEST_SERVER = (6, 2)
_SHORT_PATIENCE = 2
T = TypeVar("T")


class RedisConnection:
    def __init__(
        self, url: str, *, patience: float, why_away: Callable[[], BatchStop | None] = lambda: None
    ) -> None:
        """`patience` is how many seconds a command waits for a Redis that is away.

        It does not wait when `why_away` knows a cause that will not pass by itself.
        """
        self._why_away = why_away
        self.url = url
        self.patience = patience
        self.address = RedisAddress(url)
        self.client = self.address.client()
        self._scripts: dict[str, Script] = {}

    def do(self, command: Callable[[Any], T]) -> T:
        deadline = time.monotonic() + self.patience
        while True:
            try:
                return command(self.client)
            except redis.RedisError as error:
                if isinstance(error, redis.ConnectionError) and (cause := self._why_away()):
                    raise cause from error
                if is_held_for_backup(error) and self.patience > _SHORT_PATIENCE:
                    deadline = time.monotonic() + self.patience  # the hold ends with the backup's process
                if not is_passing(error) or time.monotonic() >= deadline:
                    raise explain(error) from error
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
    def impatient(self) -> Iterator[None]:
        """For tidying up, which must not wait long for a Redis that is away."""
        patience, self.patience = self.patience, min(self.patience, _SHORT_PATIENCE)
        try:
            yield
        finally:
            self.patience = patience

    def check_server(self) -> None:
        info = self.facts()
        if info.get("cluster_enabled"):
            raise UsageError(CLUSTER)
        if "sentinel" in (info.get("redis_mode"), info.get("server_mode")):
            raise UsageError("redis_url names a Sentinel. Write it as redis+sentinel://HOST:PORT/MASTER.")
        version = str(info.get("redis_version", ""))
        if version and tuple(map(int, re.findall(r"\d+", version))) < _OLDEST_SERVER:
            raise UsageError(too_old(f"Redis {version}"))

    def facts(self, *settings: str) -> dict[str, Any]:
        """What INFO says, and these settings, as far as the server tells."""

        def ask(client: Any) -> dict[str, Any]:
            facts: dict[str, Any] = {}
            # Managed services often forbid these commands.
            with contextlib.suppress(redis.ResponseError):
                facts |= client.info()
                for name in settings:
                    facts |= client.config_get(name)
            return facts

        return self.do(ask)

    def check_format(self) -> None:
        stored = self.do(lambda client: client.get("ql:format"))
        if stored is None or stored in _READABLE_FORMATS:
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
        """Format 2 needs no migration. The stamp keeps older releases from what they cannot read."""
        self.check_format()
        self.do(lambda client: client.set("ql:format", FORMAT))

    def weaknesses(self) -> list[str]:
        """Settings of this Redis under which work can be lost."""
        info = self.facts("appendfsync", "min-replicas-to-write")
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
