"""A batch's totals over time, as history.lua marks them."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from queueloop.tracker.connection import RedisConnection

WIDTHS = (1, 10, 60, 600, 3600, 86400)  # seconds; each has marks for its latest active stretches
MARKS = 400


class Totals(NamedTuple):
    """Since the batch began. The first three count endings of items that were worked on."""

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
    times: list[int]  # the starts of the stretches in which something happened
    totals: list[Totals]  # at each of those times, and then now
    period: Mapping[str, str]  # the spend of the day, or of the schedule's firing
    month: Mapping[str, str]  # over all batches

    def at(self, time: float) -> Totals:
        """Right for a multiple of the width that is not older than the marks that were read."""
        return self.totals[bisect_left(self.times, time)]


def read_activity(connection: RedisConnection, batch: str, width: int, count: int = MARKS) -> Activity:
    found = connection.run("read_history", batch=batch, width=width, count=count)
    marks = [mark.split(" ", 1) for mark in found["marks"]]
    texts = [*(totals for _, totals in marks), found["totals"]]
    return Activity(
        times=[int(time) for time, _ in marks],
        totals=[Totals(*map(int, text.split())) for text in texts],
        period=dict(found["period"]),
        month=dict(found["month"]),
    )
