"""Keeps the embedded Redis and its workers up between a program's calls, until it has been idle a while."""

import atexit
import contextlib
import os
import threading
from collections.abc import Callable, Iterator

from queueloop.core.progress import OnProgress
from queueloop.errors import UsageError
from queueloop.runtime.isolation import is_isolated
from queueloop.runtime.kept_workers import KEPT_WORKERS
from queueloop.settings import Settings
from queueloop.tracker.session import Session, open_session

_IDLE_SECONDS = 600.0


class _KeepAlive:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.stoppers: set[Callable[[], None]] = set()  # each ends a run that is under way
        self.sessions: set[contextlib.ExitStack] = set()
        self._redis = contextlib.ExitStack()
        self._home: object = None
        self._timer: threading.Timer | None = None

    def hold(self, settings: Settings) -> None:
        """Called while another session is open, so that this one starts nothing."""
        with self.lock:
            if (home := _identity_of(settings)) != self._home:
                self._release()
                self._home = home
                if home:
                    self._redis.enter_context(open_session(settings))

    def release_if_other(self, settings: Settings) -> None:
        with self.lock:
            if self._home and _identity_of(settings) != self._home:
                self._release()

    def restart_timer(self) -> None:
        with self.lock:
            if self._timer:
                self._timer.cancel()
            self._timer = threading.Timer(_IDLE_SECONDS, self.release)
            self._timer.daemon = True
            with contextlib.suppress(RuntimeError):  # no thread starts while Python exits
                self._timer.start()

    def release(self) -> None:
        with self.lock:
            KEPT_WORKERS.stop()
            self._release()

    def _release(self) -> None:
        if self._home:
            KEPT_WORKERS.stop()
        self._home = None
        with contextlib.suppress(OSError):  # the home has been deleted
            self._redis.close()


def _identity_of(settings: Settings) -> object:
    """Changes when the home is deleted and made again. None if there is no embedded Redis to keep."""
    with contextlib.suppress(OSError):
        return None if settings.redis_url else (settings.home, settings.home.stat().st_ino)
    return None


_keep_alive = _KeepAlive()
_of_parents: list[_KeepAlive] = []  # in a forked process; collecting one would release its parent's locks


@contextlib.contextmanager
def connected(settings: Settings, on_progress: OnProgress = lambda _: None) -> Iterator[Session]:
    refuse_in_worker()
    KEPT_WORKERS.is_enabled = True
    _keep_alive.release_if_other(settings)
    sessions = _keep_alive.sessions
    with contextlib.ExitStack() as stack:
        sessions.add(stack)
        stack.callback(sessions.discard, stack)
        session = stack.enter_context(open_session(settings, on_progress))
        _keep_alive.hold(settings)
        stack.callback(_keep_alive.restart_timer)
        yield session


def refuse_in_worker() -> None:
    if is_isolated():
        raise UsageError(
            "A job's own code has called queueloop. If it did so as it was imported, move the call under "
            '`if __name__ == "__main__":`.'
        )


@contextlib.contextmanager
def stopped_at_shutdown(stop: Callable[[], None]) -> Iterator[None]:
    _keep_alive.stoppers.add(stop)
    try:
        yield
    finally:
        _keep_alive.stoppers.discard(stop)


def shutdown() -> None:
    """Stops what this program has started. That happens by itself at exit, and after ten idle minutes."""
    for stop in list(_keep_alive.stoppers):
        stop()
    _keep_alive.release()


def _at_exit() -> None:
    """An unfinished loop over a batch holds a session. Closing it needs threads, which are about to stop."""
    shutdown()
    for session in list(_keep_alive.sessions):
        session.close()


def _forget() -> None:
    global _keep_alive
    _of_parents.append(_keep_alive)
    _keep_alive = _KeepAlive()


atexit.register(_at_exit)
os.register_at_fork(after_in_child=_forget)
