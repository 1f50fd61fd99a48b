"""When a cron expression is next due, across changes of daylight saving time."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from cronsim import CronSim


def next_time(cron: str, timezone: str, after: float) -> float:
    """The first time after `after`, both in seconds since 1970."""
    zone = ZoneInfo(timezone)
    start = datetime.fromtimestamp(after, zone)
    # What runs in every hour also runs in a repeated one. Anything else goes by the clock on the wall.
    times = CronSim(cron, start) if cron.split()[1] == "*" else _on_the_wall(cron, start, zone)
    return next(time.timestamp() for time in times if time.timestamp() > after)


def _on_the_wall(cron: str, start: datetime, zone: ZoneInfo) -> Iterator[datetime]:
    """A repeated time counts once, and one that the clocks jump over comes right after the jump.

    cronsim does this only while neither the minute nor the hour starts with a star.
    """
    for wall in CronSim(cron, start.replace(tzinfo=None)):
        time = wall.replace(tzinfo=zone, fold=0)
        while time.astimezone(UTC).astimezone(zone).replace(tzinfo=None) != time.replace(tzinfo=None):
            time += timedelta(minutes=1)
        yield time
