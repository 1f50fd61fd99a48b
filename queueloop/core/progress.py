"""Progress callbacks, for a run and for slow set-up work such as a download."""

from collections.abc import Callable
from dataclasses import dataclass

from queueloop.core.results import Summary


@dataclass(frozen=True)
class Progress:
    label: str
    done: int = 0
    total: int | None = None  # bytes; None for work that has no size


OnProgress = Callable[[Progress], None]


class Watcher:
    """Receives a run's progress. This base class ignores it."""

    def counts(self, summary: Summary) -> None: ...

    def progress(self, progress: Progress | None) -> None: ...

    def wakes(self, wake: Callable[[], None]) -> None:
        """`wake` has `counts` called at once, which may raise KeyboardInterrupt to stop the run."""

    def stopping(self) -> None:
        """The run is stopping, and waits for the calls in flight."""
