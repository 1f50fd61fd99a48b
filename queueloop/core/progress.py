"""How a run, and slow set-up work such as a download, tell the user where they are."""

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
    """Told how a run is going. This one does nothing with it."""

    def counts(self, summary: Summary) -> None: ...

    def progress(self, progress: Progress | None) -> None: ...

    def stopping(self) -> None:
        """Calls in flight are being waited for."""
