"""A batch's totals over time, read from the snapshots that lua/include/history.lua records."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from queueloop.tracker.connection import RedisConnection

INTERVAL_SECONDS = (1, 10, 60, 600, 3600, 86400)  # each has its own series of snapshots
MAX_SNAPSHOTS = 400


class BatchTotals(NamedTuple):
    """Cumulative. The first three count each time that a worker ended an item."""

    completed: int
    failed: int
    needs_review: int
    cost: int  # billionths of a USD
    tokens: int

    @property
    def ended(self) -> int:
        return self.completed + self.failed + self.needs_review


@dataclass(frozen=True)
class Activity:
    times: list[int]  # the start of each interval in which something happened
    totals: list[BatchTotals]  # at each of those times, followed by the current totals
    period: Mapping[str, str]  # the spend of the day, or of the scheduled run
    month: Mapping[str, str]  # the month's spend over all batches

    def at(self, time: float) -> BatchTotals:
        """Exact if `time` is a multiple of the interval, and no older than the first snapshot."""
        return self.totals[bisect_left(self.times, time)]


def read_activity(
    connection: RedisConnection, batch: str, interval: int, count: int = MAX_SNAPSHOTS
) -> Activity:
    found = connection.run("read_history", batch=batch, width=interval, count=count)
    snapshots = [text.split(" ", 1) for text in found["marks"]]
    texts = [*(totals for _, totals in snapshots), found["totals"]]
    return Activity(
        times=[int(time) for time, _ in snapshots],
        totals=[BatchTotals(*map(int, text.split())) for text in texts],
        period=dict(found["period"]),
        month=dict(found["month"]),
    )
