"""The schedules, as `status` shows them."""

from collections.abc import Iterable
from datetime import datetime
from zoneinfo import ZoneInfo

from click import echo

from queueloop.cli.tables import show_table
from queueloop.core.formatting import printable
from queueloop.tracker.schedules import ScheduleState


def show_schedules(schedules: Iterable[ScheduleState]) -> None:
    echo()
    show_table(["schedule", "when", "last run", "how it ended", "next run"], map(_cells, schedules))


def _cells(state: ScheduleState) -> list[str]:
    def local(seconds: float) -> str:
        return f"{datetime.fromtimestamp(seconds, ZoneInfo(state.timezone)):%Y-%m-%d %H:%M}"

    last, ending, due = "never", "", local(state.due)
    if state.running_since:
        last, ending = local(state.running_since), "Not finished yet."
    elif state.last:
        last, ending = local(state.last.started), printable(state.last.message, limit=200)
    if state.is_overdue:
        due += ", overdue: is `queueloop worker` running?"
    return [state.name, f"{state.cron} {state.timezone}", last, ending, due]
