"""A batch's finished items and spend over time, and its failures by cause."""

import math
from dataclasses import dataclass

from queueloop.api.listing import ItemLine, line_of
from queueloop.core.money import NANO
from queueloop.errors import UsageError
from queueloop.tracker.activity import INTERVAL_SECONDS, Activity, read_activity
from queueloop.tracker.item_lists import ItemLists, set_names_for
from queueloop.tracker.session import Session

_MAX_POINTS = 60
_MAX_CAUSES = 50  # a job's code may invent any number of kinds
_DAY = 86400
_MAX_SPAN = 360 * _DAY
# Seconds per point. With any of these, a whole chart fits within the snapshots that the tracker keeps.
_STEPS: tuple[int, ...] = (1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200, 10800, 21600)
_STEPS += (_DAY, 2 * _DAY, 7 * _DAY)


@dataclass(frozen=True)
class Point:
    """What happened in one stretch of time. An item that is retried counts each time that it ends."""

    start: float
    completed: int
    failed: int
    needs_review: int
    cost: float  # USD
    tokens: int
    spent: float  # USD since the batch began, at the interval's end


@dataclass(frozen=True)
class History:
    seconds: int  # the length of each point's interval
    points: list[Point]  # without gaps; none before any work was done


@dataclass(frozen=True)
class Cause:
    kind: str  # the `error.kind` of its items
    count: int
    example: ItemLine  # the latest


def history(session: Session, batch: str, seconds: float | None = None) -> History:
    """The last `seconds`, or else all the time in which the batch was worked on; at most 360 days."""
    if seconds is not None and not 0 < seconds < math.inf:
        raise UsageError("seconds: give a number above 0.")
    state = session.batches.state(batch)
    first, last = state.number("first_active"), state.number("last_active")
    if first is None or last is None:
        return History(_STEPS[0], [])
    end = max(last, state.now) if seconds or state.summary.running else last
    start = end - min(seconds or end - first, _MAX_SPAN)
    step = next(step for step in _STEPS if end // step - start // step < _MAX_POINTS)
    interval = max(each for each in INTERVAL_SECONDS if step % each == 0)
    activity = read_activity(session.connection, batch, interval)
    starts = range(int(start // step) * step, int(end) + 1, step)
    return History(step, [_point(activity, time, step) for time in starts])


def causes(session: Session, batch: str) -> list[Cause]:
    """Groups the items that are failed now, the most common cause first."""
    session.batches.state(batch)
    lists, found = ItemLists(session.connection), []
    for kind, count in lists.causes(batch, _MAX_CAUSES).items():
        (set_name,) = set_names_for("failed", kind)
        if latest := lists.first(batch, set_name, backward=True):
            found.append(Cause(kind, count, line_of(latest)))
    return found


def _point(activity: Activity, start: int, step: int) -> Point:
    before, after = activity.at(start), activity.at(start + step)
    return Point(
        start=start,
        completed=after.completed - before.completed,
        failed=after.failed - before.failed,
        needs_review=after.needs_review - before.needs_review,
        cost=(after.cost - before.cost) / NANO,
        tokens=after.tokens - before.tokens,
        spent=after.cost / NANO,
    )
