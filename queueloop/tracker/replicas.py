"""Waits until replicas have a cost reservation, so that a failover cannot forget money that was spent."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import redis
import structlog

from queueloop.tracker.sentinel import AsyncConfirmedRedis, confirmation_commands, was_demoted

_POLL_SECONDS = 2.0
_MAX_LAG = 3  # seconds; a replica reports to its master every second
_FAILOVER_SECONDS = 30.0  # a replica that just vanished may be partitioned off, and being promoted

log = structlog.get_logger()


class Replicas:
    """Supplies the commands that confirm a pipeline's reservations. Without replicas, only a rare INFO."""

    def __init__(self, client: Any) -> None:
        self._sentinels = client.sentinels if isinstance(client, AsyncConfirmedRedis) else None
        self._client_confirms = False
        self._needed = 0
        self._next_poll = 0.0
        self._replication_id = ""  # the master's replication id, which a promotion changes
        self._last_seen = 0.0
        self._is_wait_forbidden = self._is_blocking = False

    def commands(self) -> list[tuple[Any, ...]]:
        """They must follow the reservations on the same connection."""
        if self._is_wait_forbidden:
            return []
        poll = [("INFO", "replication")] if time.monotonic() >= self._next_poll else []
        # The Sentinel client already sends WAIT, as long as Sentinel knows a replica that is up.
        self._client_confirms = self._sentinels is not None and self._sentinels.has_replicas
        wait = confirmation_commands(self._needed) if self._needed and not self._client_confirms else []
        return [*wait, *poll]

    def confirm(self, commands: Sequence[tuple[Any, ...]], replies: Sequence[Any]) -> bool:
        """Whether the reservations before these `commands` may be acted on."""
        reply_to = {command[0]: reply for command, reply in zip(commands, replies, strict=True)}
        acks = reply_to.get("WAIT", 0)
        if was_demoted(acks):
            self._next_poll = 0.0
            return False
        if isinstance(acks, redis.exceptions.NoPermissionError) or "unknown command" in str(acks):
            return self._disable_wait()
        if "INFO" in reply_to:
            self._next_poll = time.monotonic() + _POLL_SECONDS
            if isinstance(reply_to["INFO"], dict):  # some services forbid it
                self._update_needed(reply_to["INFO"])
        is_marker_written = not isinstance(reply_to.get("EVAL"), Exception)
        is_confirmed = is_marker_written and isinstance(acks, int) and acks >= self._needed
        is_safe = is_confirmed or self._client_confirms or not self._needed
        if not is_safe and "WAIT" in reply_to:
            self._next_poll = 0.0
            if not self._is_blocking:
                log.warning("waiting_for_replicas", advice="No call is sent until Redis's replicas answer.")
        self._is_blocking = not is_safe and "WAIT" in reply_to
        return is_safe

    def _update_needed(self, info: Mapping[str, Any]) -> None:
        listed = (info.get(f"slave{number}", {}) for number in range(info.get("connected_slaves", 0)))
        online = [replica for replica in listed if replica.get("state") == "online"]
        replication_id = str(info.get("master_replid"))
        if online:
            # Any replica that keeps up may be promoted, so all of them must confirm.
            self._needed = max(1, sum(replica.get("lag", 0) <= _MAX_LAG for replica in online))
            self._replication_id, self._last_seen = replication_id, time.monotonic()
        elif self._needed and replication_id == self._replication_id and self._may_be_failing_over():
            self._needed = 1
        elif self._needed:
            self._needed = 0
            log.warning("redis_has_no_replica", advice="Work goes on. A failover now could pass the ceiling.")

    def _may_be_failing_over(self) -> bool:
        return time.monotonic() - self._last_seen < _FAILOVER_SECONDS

    def _disable_wait(self) -> bool:
        self._is_wait_forbidden, self._needed = True, 0
        log.warning(
            "redis_refuses_wait", advice="Allow the WAIT command, or a failover can pass the ceiling."
        )
        return True
