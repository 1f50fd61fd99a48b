"""What busy processes use. Asking the system can take seconds on a loaded machine, so threads do it."""

import asyncio
import contextlib
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

_FAMILY_SECONDS = 0.5  # between two searches for descendants, each of which reads every process there is


@dataclass(eq=False)
class Usage:
    """Of one call in one process, as last measured."""

    pid: int
    began: float = field(default_factory=time.monotonic)
    descendants: Sequence[int] = ()
    own_mb: float = 0.0
    descendants_mb: float = 0.0
    is_computing: bool = True


class Meter:
    """At most one measurement and one search are under way, however slow they are."""

    def __init__(self) -> None:
        self._under_way: dict[Callable[..., None], asyncio.Future[None]] = {}
        self._searched = 0.0

    def refresh(self, usages: Sequence[Usage]) -> None:
        now = time.monotonic()
        if usages:
            self._start(_measure, usages)
        if now - self._searched > _FAMILY_SECONDS:
            self._searched = now
            if long := [usage for usage in usages if now - usage.began > _FAMILY_SECONDS]:
                self._start(_find_descendants, long)

    def _start(self, work: Callable[[Sequence[Usage]], None], usages: Sequence[Usage]) -> None:
        if work not in self._under_way or self._under_way[work].done():
            self._under_way[work] = asyncio.get_running_loop().run_in_executor(None, work, usages)


def resident_mb(pid: int) -> float:
    """Resident memory, since numerical libraries reserve far more address space than they use."""
    import psutil

    try:
        return psutil.Process(pid).memory_info().rss / 2**20
    except psutil.Error:
        return 0.0


def _measure(usages: Sequence[Usage]) -> None:
    import psutil

    for usage in usages:
        usage.own_mb = resident_mb(usage.pid)
        usage.descendants_mb = sum(map(resident_mb, usage.descendants))
        with contextlib.suppress(psutil.Error):
            usage.is_computing = psutil.Process(usage.pid).status() in ("running", "disk-sleep")


def _find_descendants(usages: Sequence[Usage]) -> None:
    import psutil

    children = defaultdict(list)
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            children[process.ppid()].append(process.pid)
    for usage in usages:
        family = [usage.pid]
        for pid in family:
            family += children.pop(pid, ())
        usage.descendants = family[1:]
