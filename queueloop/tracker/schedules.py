"""Schedules in Redis: when each is due, its run in progress, and its last result."""

import json
from dataclasses import dataclass

from queueloop.core.cron import next_time
from queueloop.tracker.batch_lock import BatchLock
from queueloop.tracker.connection import RedisConnection
from queueloop.tracker.scripts import storable

# After a smaller step back, the due time is kept so that no run repeats. A larger step means that the clock
# was wrong, so the due time is computed again.
_WRONG_CLOCK_SECONDS = 86400
_OVERDUE_SECONDS = 60


@dataclass(frozen=True)
class DueRun:
    id: str
    following: float  # when the schedule is due again


@dataclass(frozen=True)
class LastRun:
    started: float
    ended: float
    exit_status: int  # as that of `queueloop run`
    message: str


@dataclass(frozen=True)
class ScheduleState:
    """Times are seconds since 1970, on Redis's clock."""

    name: str
    cron: str
    timezone: str
    file: str
    now: float
    planned: float  # when `due` was computed
    due: float
    running_since: float | None
    last: LastRun | None

    @property
    def needs_run(self) -> bool:
        return self.running_since is not None or self.now >= self.due

    @property
    def is_overdue(self) -> bool:
        return self.running_since is None and self.now > self.due + _OVERDUE_SECONDS

    @property
    def clock_was_wrong(self) -> bool:
        return self.now < self.planned - _WRONG_CLOCK_SECONDS


class Schedules:
    def __init__(self, connection: RedisConnection) -> None:
        self._redis = connection

    def all(self) -> list[ScheduleState]:
        """Every schedule that a worker has registered."""
        names = sorted(self._redis.do(lambda client: client.smembers("ql:schedules")))
        return [state for state in map(self.find, names) if state]

    def find(self, name: str) -> ScheduleState | None:
        fields = self._redis.do(lambda client: client.hgetall(f"ql:schedule:{name}"))
        if not fields:
            return None
        return ScheduleState(
            name=name,
            cron=fields["cron"],
            timezone=fields["timezone"],
            file=fields["file"],
            now=self._redis.now(),
            planned=float(fields["planned"]),
            due=float(fields["due"]),
            running_since=float(fields["started"]) if "firing" in fields else None,
            last=LastRun(**json.loads(fields["last"])) if "last" in fields else None,
        )

    def plan(self, name: str, cron: str, timezone: str, file: str) -> None:
        self._redis.stamp_format()
        due = next_time(cron, timezone, self._redis.now())
        self._redis.run("plan_schedule", name=name, cron=cron, timezone=timezone, file=file, due=due)

    def start_run(self, state: ScheduleState, lock: BatchLock) -> DueRun | None:
        # Count from now rather than from the due time, so that one run makes up for all missed ones.
        following = next_time(state.cron, state.timezone, max(state.now, state.due))
        found = self._redis.run(
            "start_scheduled_run", name=state.name, token=lock.token, due=state.due, following=following
        )
        return DueRun(**found) if found else None

    def end_run(self, name: str, lock: BatchLock, exit_status: int, message: str) -> None:
        self._redis.run(
            "end_scheduled_run",
            name=name,
            token=lock.token,
            exit_status=exit_status,
            message=storable(message),
        )

    def remove(self, name: str) -> None:
        self._redis.do(
            lambda client: (
                client.pipeline().delete(f"ql:schedule:{name}").srem("ql:schedules", name).execute()
            )
        )
