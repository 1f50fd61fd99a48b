"""Detecting whether another process is still writing a file."""

import math
import os
import stat
import time
from contextlib import suppress
from pathlib import Path

QUIET_SECONDS = 1.0  # a file that has not changed for this long is taken to be whole
OPEN_FILES_CACHE_SECONDS = 2.0
RECENT_SECONDS = 3600  # an older file is not checked for open handles


class WriteDetector:
    """Use one for each scan. It sleeps QUIET_SECONDS at most, however many files are new."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._open_files: set[str] = set()
        self._open_files_at = -math.inf

    def is_being_written(self, path: Path, descriptor: int) -> bool:
        before = os.fstat(descriptor)
        if _was_just_modified(before):
            # At most until QUIET_SECONDS into the scan. Any file finished before it began is quiet by then.
            until_quiet = before.st_mtime + QUIET_SECONDS + 0.01 - time.time()
            time.sleep(max(0.0, min(until_quiet, self._started + QUIET_SECONDS - time.monotonic())))
            if has_changed(descriptor, before) or _was_just_modified(before):
                return True
        return time.time() - before.st_ctime < RECENT_SECONDS and self._is_open_for_writing(path)

    def _is_open_for_writing(self, path: Path) -> bool:
        if time.monotonic() - self._open_files_at > OPEN_FILES_CACHE_SECONDS:
            self._open_files = _files_open_for_writing()
            self._open_files_at = time.monotonic()
        return os.path.realpath(path) in self._open_files


def has_changed(descriptor: int, before: os.stat_result) -> bool:
    now = os.fstat(descriptor)
    return (now.st_size, now.st_mtime_ns) != (before.st_size, before.st_mtime_ns)


def _was_just_modified(status: os.stat_result) -> bool:
    # A time far in the future comes from a wrong clock, and must not hold the file back for ever.
    return abs(time.time() - status.st_mtime) < QUIET_SECONDS


def _files_open_for_writing() -> set[str]:
    """On Linux, a process's link to an open file is writable if the file is. Elsewhere this finds nothing."""
    paths = set()
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # another user's process, or one that has just ended
            for link in (process / "fd").iterdir():
                with suppress(OSError):
                    if link.lstat().st_mode & stat.S_IWUSR:
                        paths.add(str(link.readlink()))
    return paths
