"""Measures `elapsed` on a monotonic clock, so that clock_jumps.lua can detect a jump of Redis's clock."""

import time


class Stopwatch:
    def __init__(self) -> None:
        self._started: float | None = None

    @property
    def elapsed(self) -> float | None:
        return None if self._started is None else round(time.monotonic() - self._started, 3)

    def restart(self, sent_at: float) -> None:
        """Counts from when the script was sent, since its reply may have been delayed for any time."""
        self._started = sent_at
