"""Gets deleted data out of Redis's files (AOF and RDB), and records which erasures are unfinished.

The hash `ql:erasing` maps each batch whose deleted data may still be on disk to the time of deletion, so that
a later command can finish after a crash.
"""

import time
from collections.abc import Collection
from typing import Any

import redis

from queueloop.errors import BatchStop
from queueloop.tracker.connection import RedisConnection

_PAGE_SIZE = 1000  # as in prune.lua
_IN_PROGRESS_FIELDS = ("aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress")


class Erasure:
    def __init__(self, connection: RedisConnection) -> None:
        self._redis = connection

    def begin(self, batch: str) -> None:
        # A Redis that is out of memory allows a script's writes if the first one is a deletion.
        script = "redis.call('DEL', 'ql:nothing') redis.call('HSET', 'ql:erasing', ARGV[1], ARGV[2])"
        now = self._redis.now()
        self._redis.do(lambda client: client.eval(script, 0, batch, now))

    def unfinished(self) -> dict[str, str]:
        """Each batch with the time of its latest deletion."""
        return dict(self._redis.do(lambda client: client.hgetall("ql:erasing")))

    def end(self, batch: str, deleted_at: str) -> None:
        """Unless more has been deleted since."""
        script = (
            "if redis.call('HGET', 'ql:erasing', ARGV[1]) == ARGV[2] then "
            "redis.call('HDEL', 'ql:erasing', ARGV[1]) end"
        )
        self._redis.do(lambda client: client.eval(script, 0, batch, deleted_at))

    def unswept(self) -> set[str]:
        """The batches whose blobs are to be swept again, since they were at work during the last sweep."""
        return set(self._redis.do(lambda client: client.smembers("ql:unswept")))

    def dropped_blobs(self, batch: str) -> set[str]:
        return set(self._redis.do(lambda client: client.smembers(f"ql:b:{batch}:dropped")))

    def forget_blobs(self, batch: str, dropped: Collection[str]) -> None:
        if dropped:
            self._redis.do(lambda client: client.srem(f"ql:b:{batch}:dropped", *dropped))

    def set_unswept(self, batch: str, is_unswept: bool) -> None:
        script = "redis.call('DEL', 'ql:nothing') redis.call(ARGV[1], 'ql:unswept', ARGV[2])"
        self._redis.do(lambda client: client.eval(script, 0, "SADD" if is_unswept else "SREM", batch))

    def drop_dead_replies(self, batch: str) -> None:
        self._run_pages("drop_dead_replies", batch=batch)

    def prune_superseded(self, batch: str, seconds: float) -> None:
        count = self._redis.do(lambda client: client.zcard(f"ql:b:{batch}:superseded"))
        for rank in range(0, count, _PAGE_SIZE):
            self._redis.run("prune", batch=batch, seconds=seconds, superseded_from=rank)

    def delete_unused_memory(self, memory: str) -> None:
        """Removes the entries that no batch is known to use."""
        self._run_pages("delete_unused_memory", memory=memory)

    def rewrite_files(self) -> bool:
        """Makes Redis rewrite its files from the current data. False if the server does not allow that."""
        info = self._redis.server_info("save")
        if "aof_enabled" not in info:
            return False
        if info["aof_enabled"] and not self._run_and_wait("BGREWRITEAOF", "aof_last_bgrewrite_status"):
            return False
        has_snapshots = info.get("save") or info.get("rdb_saves")
        return not has_snapshots or self._run_and_wait("BGSAVE", "rdb_last_bgsave_status")

    def _run_pages(self, script: str, **args: str) -> None:
        cursor = None
        while cursor != "0":
            cursor = self._redis.run(script, **args, cursor=cursor or "0")

    def _run_and_wait(self, command: str, status: str) -> bool:
        def start(client: Any) -> str:
            try:
                client.execute_command(command)
            except redis.ResponseError as error:
                return "busy" if "in progress" in str(error) or "is active" in str(error) else "refused"
            return "started"

        run_id = self._redis.server_info().get("run_id")
        # A rewrite that is already running began before the deletion, so wait and start another.
        while (state := self._redis.do(start)) == "busy":
            time.sleep(0.05)
        if state == "refused":
            return False
        while any(map((info := self._redis.server_info()).get, _IN_PROGRESS_FIELDS)):
            time.sleep(0.01)
        if info.get(status) != "ok" or info.get("run_id") != run_id:
            raise BatchStop(
                "storage",
                "Redis could not write its files afresh, so they still hold what was dropped. It needs free "
                "disk space and memory for that. The next run or delete tries again.",
            )
        return True
