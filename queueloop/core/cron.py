"""When a cron expression is next due, across changes of daylight saving time."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from cronsim import CronSim


def next_time(cron: str, timezone: str, after: float) -> float:
    """The first time after `after`, both in seconds since 1970."""
    zone = ZoneInfo(timezone)
    start = datetime.fromtimestamp(after, zone)
    # An hourly schedule also runs in the hour that repeats in autumn. Others follow wall-clock time.
    times = CronSim(cron, start) if cron.split()[1] == "*" else _wall_clock_times(cron, start, zone)
    return next(time.timestamp() for time in times if time.timestamp() > after)


def _wall_clock_times(cron: str, start: datetime, zone: ZoneInfo) -> Iterator[datetime]:
    """A repeated time counts once, and one that the clocks jump over comes right after the jump.

    cronsim does this only while neither the minute nor the hour starts with a star.
    """
    for wall in CronSim(cron, start.replace(tzinfo=None)):
        time = wall.replace(tzinfo=zone, fold=0)
        while time.astimezone(UTC).astimezone(zone).replace(tzinfo=None) != time.replace(tzinfo=None):
            time += timedelta(minutes=1)
        yield time
