"""Tasks that have a thread but no item yet.

The tracker still reports their slots as free. If each tick sent more tasks for those slots, a worker with a
slow event loop would gain threads ten times a second, and grow slower with each.
"""

import threading
from collections import Counter
from collections.abc import Mapping

_SPARE = 16  # for slots that have come free since this worker's last tick


class WaitingTasks:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: dict[object, str] = {}  # each task's batch
        self._counts: Counter[str] = Counter()
        self._free: Mapping[str, int] = {}

    def admit(self, task: object, batch: str) -> bool:
        """False when enough tasks wait already. Other workers' ticks send messages too."""
        with self._lock:
            if self._counts[batch] >= self._free.get(batch, 0) + _SPARE:
                return False
            self._waiting[task] = batch
            self._counts[batch] += 1
            return True

    def leave(self, task: object) -> None:
        with self._lock:
            if task in self._waiting:
                self._counts[self._waiting.pop(task)] -= 1

    def unfilled(self, free: Mapping[str, int]) -> dict[str, int]:
        """Of each batch's free slots, those that no task is about to take."""
        with self._lock:
            self._free = free
            return dict(Counter(free) - self._counts)
