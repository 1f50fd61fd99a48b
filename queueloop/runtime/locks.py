"""File locks that are released when their process ends in any way, and that its forks do not inherit."""

import functools
import os
import sys
import threading
from pathlib import Path
from typing import Self

from queueloop.errors import UsageError

if sys.platform != "win32":
    import fcntl

_open_locks: set["FileLock"] = set()
_fork_guard = threading.RLock()


def require_unix() -> None:
    if sys.platform == "win32":
        raise UsageError("queueloop runs on Linux and macOS. On Windows, run it in WSL or with Docker.")


class FileLock:
    """An open lock file. Two of these exclude each other even within one process."""

    def __init__(self, path: Path) -> None:
        require_unix()
        with _fork_guard:
            _close_locks_in_forks()
            self.descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
            _open_locks.add(self)

    def acquire(self, *, shared: bool = False, wait: bool = True) -> bool:
        mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        try:
            fcntl.flock(self.descriptor, mode if wait else mode | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def release(self) -> None:
        fcntl.flock(self.descriptor, fcntl.LOCK_UN)

    def close(self) -> None:
        """Leaves the lock held if the descriptor was passed to a child."""
        with _fork_guard:
            if self in _open_locks:
                _open_locks.remove(self)
                os.close(self.descriptor)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self in _open_locks:
            # Closing is not enough: a child between fork and exec still has a copy of the descriptor.
            self.release()
            self.close()


@functools.cache
def _close_locks_in_forks() -> None:
    def close_all() -> None:
        for lock in list(_open_locks):
            lock.close()
        _fork_guard.release()

    os.register_at_fork(
        before=_fork_guard.acquire, after_in_parent=_fork_guard.release, after_in_child=close_all
    )
