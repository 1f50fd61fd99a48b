"""The tracker's part in getting dropped data off the disk.

The hash `ql:erasing` names the batches whose dropped data may still be in files, with the time of the drop,
so that a later command finishes what a crash has interrupted.
"""

import time
from typing import Any

import redis

from queueloop.errors import BatchStop
from queueloop.tracker.connection import RedisConnection

_PAGE = 1000  # as in prune.lua
_WORKING = ("aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress")


class Erasure:
    def __init__(self, connection: RedisConnection) -> None:
        self._redis = connection

    def begin(self, batch: str) -> None:
        # The deletion lets a full Redis take the write.
        script = "redis.call('DEL', 'ql:nothing') redis.call('HSET', 'ql:erasing', ARGV[1], ARGV[2])"
        now = self._redis.now()
        self._redis.do(lambda client: client.eval(script, 0, batch, now))

    def unfinished(self) -> list[str]:
        return sorted(self._redis.do(lambda client: client.hkeys("ql:erasing")))

    def end(self, batch: str) -> None:
        self._redis.do(lambda client: client.hdel("ql:erasing", batch))

    def prune_superseded(self, batch: str, seconds: float) -> None:
        count = self._redis.do(lambda client: client.zcard(f"ql:b:{batch}:superseded"))
        for rank in range(0, count, _PAGE):
            self._redis.run("prune", batch=batch, seconds=seconds, superseded_from=rank)

    def forget(self, memory: str) -> None:
        """Removes the entries that no batch is known to use."""
        cursor = None
        while cursor != "0":
            cursor = self._redis.run("delete_unused_memory", memory=memory, cursor=cursor or "0")

    def rewrite_files(self) -> bool:
        """Has Redis write its files afresh, from what it holds now. False if it does not let us."""
        facts = self._redis.facts("save")
        if "aof_enabled" not in facts:
            return False
        if facts["aof_enabled"] and not self._in_background("BGREWRITEAOF", "aof_last_bgrewrite_status"):
            return False
        has_snapshots = facts.get("save") or facts.get("rdb_saves")
        return not has_snapshots or self._in_background("BGSAVE", "rdb_last_bgsave_status")

    def _in_background(self, command: str, status: str) -> bool:
        def start(client: Any) -> str:
            try:
                client.execute_command(command)
            except redis.ResponseError as error:
                return "busy" if "in progress" in str(error) or "is active" in str(error) else "refused"
            return "started"

        server = self._redis.facts().get("run_id")
        # One that is running began before the data was dropped, so it does not count.
        while (state := self._redis.do(start)) == "busy":
            time.sleep(0.05)
        if state == "refused":
            return False
        while any(map((facts := self._redis.facts()).get, _WORKING)):
            time.sleep(0.01)
        if facts.get(status) != "ok" or facts.get("run_id") != server:
            raise BatchStop(
                "storage",
                "Redis could not write its files afresh, so they still hold what was dropped. It needs free "
                "disk space and memory for that. The next run or delete tries again.",
            )
        return True
