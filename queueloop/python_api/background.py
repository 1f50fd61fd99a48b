"""Work on a batch in a thread, so that the caller's can feed it rows, show it, await it or interrupt it."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

from queueloop.core.progress import Progress, Watcher
from queueloop.core.results import Summary
from queueloop.python_api.keep_alive import stopped_at_shutdown

T = TypeVar("T")


class BackgroundRun(Watcher, Generic[T]):
    def __init__(self, work: Callable[["BackgroundRun[T]"], T]) -> None:
        self.outcome: Future[T] = Future()
        self.summary: Summary | None = None
        self.preparing: Progress | None = None
        self.is_interrupted = False
        self.on_stopping: Callable[[], None] = lambda: None
        self._has_raised = False
        self._is_abandoned = False
        self._wake: Callable[[], None] = lambda: None
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(work,), name="queueloop-run", daemon=True)
        self._thread.start()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether it has ended."""
        return self._ended.wait(seconds)

    def interrupt(self) -> None:
        self.is_interrupted = not self.wait(0)
        self._wake()

    def stop(self) -> None:
        """Waits for the calls in flight, unless that wait has been interrupted too."""
        self.interrupt()
        if not self._is_abandoned:
            self._is_abandoned = True
            self.wait()

    async def astop(self) -> None:
        self.interrupt()
        self._is_abandoned = True
        while not self.wait(0):
            await asyncio.sleep(0.02)

    def raise_if_interrupted(self) -> None:
        """Once, since the run then needs to wind down undisturbed."""
        if self.is_interrupted and not self._has_raised:
            self._has_raised = True
            raise KeyboardInterrupt

    def counts(self, summary: Summary) -> None:
        self.summary = summary
        self.raise_if_interrupted()

    def progress(self, progress: Progress | None) -> None:
        self.preparing = progress
        if threading.current_thread() is self._thread:
            self.raise_if_interrupted()

    def wakes(self, wake: Callable[[], None]) -> None:
        self._wake = wake

    def stopping(self) -> None:
        self.on_stopping()

    def _run(self, work: Callable[["BackgroundRun[T]"], T]) -> None:
        with stopped_at_shutdown(self.stop):
            try:
                self.outcome.set_result(work(self))
            except BaseException as error:
                self.outcome.set_exception(error)
            finally:
                self._ended.set()
