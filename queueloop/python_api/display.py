"""A run's progress for a Python program: a bar in a terminal or a notebook, and nothing in a log."""

import contextlib
import html
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

from queueloop.api.progress import BarWatcher, EtaEstimator
from queueloop.core.formatting import duration
from queueloop.core.money import usd
from queueloop.core.progress import Progress, Watcher
from queueloop.core.results import Summary
from queueloop.python_api.background import BackgroundRun

_REDRAW_SECONDS = 0.2


def counts_text(summary: Summary) -> str:
    left = f", {summary.left:,} pending" if summary.left else ""
    return (
        f"{summary.completed:,} completed, {summary.failed:,} failed, "
        f"{summary.needs_review:,} to review{left}; spend {usd(summary.cost)}"
    )


@contextlib.contextmanager
def showing(run: BackgroundRun[Any], is_wanted: bool) -> Iterator[Callable[[], None]]:
    """Yields the function that draws. The caller's thread calls it, so that the bar is in its cell."""
    bar = _bar() if is_wanted else None
    due = 0.0

    def draw() -> None:
        nonlocal due
        if bar and time.monotonic() >= due:
            due = time.monotonic() + _REDRAW_SECONDS
            if run.is_interrupted:
                bar.stopping()
            bar.progress(run.preparing)
            if run.summary:
                bar.counts(run.summary)

    try:
        yield draw
    finally:
        if bar:
            due = 0.0
            draw()
            bar.close()


def _bar() -> "BarWatcher | _NotebookBar | None":
    ipython = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        return _NotebookBar(sys.modules["IPython.display"].display)
    return BarWatcher() if sys.stderr and sys.stderr.isatty() else None


class _NotebookBar(Watcher):
    """Plain HTML that is updated in place, which needs no widgets."""

    def __init__(self, display: Callable[..., Any]) -> None:
        self._eta = EtaEstimator()
        self._summary: Summary | None = None
        self._note = ""
        self._shown = self._content()
        self._handle = display(self._shown, raw=True, display_id=True)

    def counts(self, summary: Summary) -> None:
        self._summary = summary
        self._draw()

    def progress(self, progress: Progress | None) -> None:
        size = f" ({progress.done / progress.total:.0%})" if progress and progress.total else ""
        self._note = f"{progress.label}{size}" if progress else ""
        self._draw()

    def close(self) -> None:
        """The last counts stay in the notebook."""

    def _draw(self) -> None:
        if (content := self._content()) != self._shown:
            self._shown = content
            self._handle.update(content, raw=True)

    def _content(self) -> dict[str, str]:
        bar, parts = "<progress></progress>", [self._note or "Starting"]
        if summary := self._summary:
            left = None if summary.stopped_by else self._eta.seconds_left(summary)
            bar = f'<progress value="{summary.total - summary.left}" max="{summary.total or 1}"></progress>'
            parts = [
                counts_text(summary),
                f"{duration(left)} left" if left else "",
                "waiting for the provider's Batch API" if summary.provider_batches else "",
                f"rate limit: {summary.held_to}" if summary.held_to else "",
                f"stopped by {summary.stopped_by}" if summary.stopped_by else "",
                self._note,
            ]
        text = "; ".join(filter(None, parts))
        return {"text/html": f"{bar} {html.escape(text)}", "text/plain": text}
