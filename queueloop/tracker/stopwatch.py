"""The `elapsed` by which clock_jumps.lua tells a clock that was set forward from time that has passed."""

import time


class Stopwatch:
    def __init__(self) -> None:
        self._started: float | None = None

    @property
    def elapsed(self) -> float | None:
        return None if self._started is None else round(time.monotonic() - self._started, 3)

    def restart(self, asked_at: float) -> None:
        """From when the script was asked for: its reply may have been held up for any time."""
        self._started = asked_at
