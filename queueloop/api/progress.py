"""Progress on standard error: bars on a terminal, otherwise a periodic log line."""

import contextlib
import sys
import time
from collections import deque
from collections.abc import Iterator

import structlog

from queueloop.core.formatting import duration, printable
from queueloop.core.money import usd
from queueloop.core.progress import Progress, Watcher
from queueloop.core.results import Summary

_LOG_SECONDS = 10.0
_RATE_SECONDS = 60.0

log = structlog.get_logger()


@contextlib.contextmanager
def showing_progress() -> Iterator[Watcher]:
    if not sys.stderr.isatty():
        yield _LogWatcher()
        return
    bars = BarWatcher()
    try:
        yield bars
    finally:
        bars.close()


class EtaEstimator:
    """Estimates the time left from the rate of the last minute."""

    def __init__(self) -> None:
        self._samples: deque[tuple[float, int]] = deque()

    def seconds_left(self, summary: Summary) -> float | None:
        now, ended = time.monotonic(), summary.total - summary.left
        if not self._samples or ended != self._samples[-1][1]:
            self._samples.append((now, ended))
        while len(self._samples) > 2 and now - self._samples[1][0] > _RATE_SECONDS:
            self._samples.popleft()
        since, ended_then = self._samples[0]
        return summary.left * (now - since) / (ended - ended_then) if ended > ended_then else None


class _LogWatcher(Watcher):
    def __init__(self) -> None:
        self._eta = EtaEstimator()
        self._counts_due = time.monotonic() + _LOG_SECONDS
        self._progress_due, self._label = 0.0, ""

    def counts(self, summary: Summary) -> None:
        left = self._eta.seconds_left(summary)
        if time.monotonic() >= self._counts_due:
            self._counts_due = time.monotonic() + _LOG_SECONDS
            names = (
                "batch",
                "completed",
                "failed",
                "needs_review",
                "pending",
                "running",
                "cost",
                "provider_batches",
            )
            log.info(
                "progress",
                **{name: getattr(summary, name) for name in names},
                seconds_left=left and round(left),
            )

    def progress(self, progress: Progress | None) -> None:
        if progress and (progress.label != self._label or time.monotonic() >= self._progress_due):
            self._progress_due, self._label = time.monotonic() + _LOG_SECONDS, progress.label
            log.info("preparing", what=progress.label, bytes_done=progress.done, bytes_total=progress.total)

    def stopping(self) -> None:
        log.info("stopping")


class BarWatcher(Watcher):
    def __init__(self) -> None:
        from rich.console import Console
        from rich.live import Live

        self._live = Live(console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty())
        self._eta = EtaEstimator()
        self._summary: Summary | None = None
        self._progress: Progress | None = None
        self._note = ""

    def counts(self, summary: Summary) -> None:
        self._summary = summary
        self._draw()

    def progress(self, progress: Progress | None) -> None:
        self._progress = None if progress and progress.total and progress.done >= progress.total else progress
        self._draw()

    def stopping(self) -> None:
        self._note = "Stopping once the calls in flight have ended. Press Ctrl-C again to give them up."
        self._draw()

    def close(self) -> None:
        self._live.stop()

    def _draw(self) -> None:
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        grid = Table.grid(padding=(0, 2))
        if summary := self._summary:
            left = self._eta.seconds_left(summary)
            waiting = summary.escalation.waiting if summary.escalation else 0
            words = Text.assemble(
                (f"{summary.completed:,} completed", "green"),
                (f"  {summary.failed:,} failed", "red" if summary.failed else ""),
                (f"  {summary.needs_review:,} to review", "yellow" if summary.needs_review else ""),
                f"  {summary.left:,} pending  spend {usd(summary.cost)}",
                f"  {duration(left)} left" if left else "",
                "  waiting for the provider's Batch API" if summary.provider_batches else "",
                (f"  rate limit: {summary.held_to}" if summary.held_to else "", "yellow"),
                f"  {waiting:,} await the threshold" if waiting else "",
            )
            grid.add_row(ProgressBar(summary.total or None, summary.total - summary.left, width=16), words)
        if progress := self._progress:
            size = f"  {progress.done / 1e6:,.0f} of {progress.total / 1e6:,.0f} MB" if progress.total else ""
            grid.add_row(
                ProgressBar(progress.total, progress.done, width=16), Text(printable(progress.label) + size)
            )
        if self._note:
            grid.add_row("", self._note)
        self._live.update(grid)
        self._live.start()
