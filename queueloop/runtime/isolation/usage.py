"""Measuring the memory and CPU use of busy processes. It runs in threads, as it can take seconds."""

import asyncio
import contextlib
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

_SEARCH_SECONDS = 0.5  # between two searches for descendants, each of which reads every process


@dataclass(eq=False)
class Usage:
    """What one call in one process uses, as last measured."""

    pid: int
    started: float = field(default_factory=time.monotonic)
    descendants: Sequence[int] = ()
    own_mb: float = 0.0
    descendants_mb: float = 0.0
    is_computing: bool = True


class UsageMonitor:
    """Runs at most one measurement and one search for descendants at a time, however slow they are."""

    def __init__(self) -> None:
        self._running: dict[Callable[..., None], asyncio.Future[None]] = {}
        self._searched_at = 0.0

    def refresh(self, usages: Sequence[Usage]) -> None:
        now = time.monotonic()
        if usages:
            self._start(_measure, usages)
        if now - self._searched_at > _SEARCH_SECONDS:
            self._searched_at = now
            if long_running := [usage for usage in usages if now - usage.started > _SEARCH_SECONDS]:
                self._start(_find_descendants, long_running)

    def _start(self, work: Callable[[Sequence[Usage]], None], usages: Sequence[Usage]) -> None:
        if work not in self._running or self._running[work].done():
            self._running[work] = asyncio.get_running_loop().run_in_executor(None, work, usages)


def own_resident_mb() -> float:
    return float(_own_process().memory_info().rss / 2**20)


@cache
def _own_process() -> Any:
    import psutil

    return psutil.Process()


def _resident_mb(pid: int) -> float:
    """Resident memory, since numerical libraries reserve far more address space than they use."""
    import psutil

    try:
        return psutil.Process(pid).memory_info().rss / 2**20
    except psutil.Error:
        return 0.0


def _measure(usages: Sequence[Usage]) -> None:
    import psutil

    for usage in usages:
        usage.own_mb = _resident_mb(usage.pid)
        usage.descendants_mb = sum(map(_resident_mb, usage.descendants))
        with contextlib.suppress(psutil.Error):
            usage.is_computing = psutil.Process(usage.pid).status() in ("running", "disk-sleep")


def _find_descendants(usages: Sequence[Usage]) -> None:
    import psutil

    children = defaultdict(list)
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            children[process.ppid()].append(process.pid)
    for usage in usages:
        tree = [usage.pid]
        for pid in tree:
            tree += children.pop(pid, ())
        usage.descendants = tree[1:]
