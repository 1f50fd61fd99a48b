"""A server shared by several processes, its "users": the first starts it, and it stops after the last.

The server runs under a parent process, `server_parent.py`, which lists the lock files. Each user polls the
parent's lock and starts a new parent when it is free, so the server is restarted while any user lives.
"""

import contextlib
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from queueloop.errors import QueueloopError
from queueloop.runtime import server_parent
from queueloop.runtime.disk import writing_to
from queueloop.runtime.locks import FileLock

Health = Literal["ready", "loading", "unreachable"]

_POLL_SECONDS = 0.1
_START_TIMEOUT_SECONDS = 90
_MAX_STARTS = 5  # a server that is killed each time it loads does not fit in memory
_MAX_REPAIRS = 2  # Redis names one kind of damage at a time
_MAX_BACKOFF_SECONDS = 4
_STABLE_SECONDS = 30
_MAX_LOG_BYTES = 1 << 20
_RUN_MARK = "--- starting ---\n"


@dataclass(frozen=True)
class ServerSpec:
    folder: Path  # private, and the command's working folder
    command: list[str]
    prepare: Callable[[], None]  # called by the first user, while no process of the server runs
    health: Callable[[], Health]  # "loading" restarts the start-up timeout
    startup_error: Callable[[], QueueloopError]  # the error for a server that did not come up
    # Called before each start, while no process of the server runs, with `latest_failure`.
    repair: Callable[[str], None] = lambda _: None
    is_damaged: Callable[[], bool] = lambda: False  # whether `repair` may fix its last failure


@contextlib.contextmanager
def use_server(server: ServerSpec) -> Iterator[None]:
    """Enters once the server is ready."""
    restarter = _Restarter(server)
    with contextlib.ExitStack() as stack:
        with writing_to(server.folder):
            server.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            server.folder.chmod(0o700)
            stack.enter_context(_register_user(server))
            restarter.wait_until_ready()
        with restarter.watching():
            yield


@contextlib.contextmanager
def hold_stopped(folder: Path) -> Iterator[bool]:
    """Yields whether the server is unused. If so, it stays stopped until the block ends."""
    with (
        FileLock(folder / server_parent.JOIN_LOCK) as join_lock,
        FileLock(folder / server_parent.USERS_LOCK) as users,
    ):
        join_lock.acquire()
        if unused := _is_unused(users):
            _wait_until_stopped(folder)
        yield unused


def latest_failure(folder: Path) -> str:
    """What the server printed in its latest run, if that has failed."""
    run = _latest_runs(folder)[-1]
    return run if server_parent.FAILURE_MARK in run else ""


def failure_log(folder: Path) -> str:
    """What the server printed in the run that failed. The next run may have begun since."""
    runs = _latest_runs(folder)
    failed = next((run for run in reversed(runs) if server_parent.FAILURE_MARK in run), runs[-1])
    return failed.replace(server_parent.FAILURE_MARK, "")


def _latest_runs(folder: Path) -> list[str]:
    try:
        return (folder / server_parent.LOG).read_text(errors="replace").split(_RUN_MARK)[-2:]
    except OSError:
        return [""]


@contextlib.contextmanager
def _register_user(server: ServerSpec) -> Iterator[None]:
    folder = server.folder
    with (
        FileLock(folder / server_parent.JOIN_LOCK) as join_lock,
        FileLock(folder / server_parent.USERS_LOCK) as users,
    ):
        join_lock.acquire()
        if _is_unused(users):
            _wait_until_stopped(folder)
            server.prepare()
        users.acquire(shared=True)
        join_lock.release()
        try:
            yield
        finally:
            join_lock.acquire()
            users.release()
            if _is_unused(users):
                with contextlib.suppress(FileNotFoundError):  # the folder was deleted under the server
                    _wait_until_stopped(folder)


def _is_unused(users: FileLock) -> bool:
    """True if the lock is free, or the parent holds it to stop the server. The caller holds JOIN_LOCK."""
    unused = users.acquire(wait=False) or not users.acquire(shared=True, wait=False)
    users.release()
    return unused


def _wait_until_stopped(folder: Path) -> None:
    with FileLock(folder / server_parent.PARENT_LOCK) as lock:
        was_running = not lock.acquire(wait=False)
        lock.acquire()
        server_parent.kill_leftovers(folder)
        if was_running and (group := server_parent.last_process_group(folder)):
            _wait_until_reaped(group)


def _wait_until_reaped(group: int) -> None:
    """A process drops its locks just before it ends. Bounded, since a container's init may never reap it."""
    deadline = time.monotonic() + 0.5
    with contextlib.suppress(ProcessLookupError, PermissionError):
        while time.monotonic() < deadline:
            os.killpg(group, 0)  # sends nothing
            time.sleep(0.005)


class _Restarter:
    """Starts the server for one user, and restarts it whenever it is down."""

    def __init__(self, server: ServerSpec) -> None:
        self._server = server
        self._parent: subprocess.Popen[bytes] | None = None  # the last one that this user started

    def wait_until_ready(self) -> None:
        last_reply_at, starts, failures = time.monotonic(), 0, 0
        while time.monotonic() - last_reply_at < _START_TIMEOUT_SECONDS:
            if self._has_failed():
                if (failures := failures + 1) > _MAX_REPAIRS or not self._server.is_damaged():
                    break
                self._parent = None
            if self._start_if_absent() and (starts := starts + 1) > _MAX_STARTS:
                break
            health = self._server.health()
            if health == "ready":
                return
            if health == "loading":
                last_reply_at = time.monotonic()
            time.sleep(0.1 if health == "loading" else 0.01)
        raise self._server.startup_error()

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        stop = threading.Event()
        thread = threading.Thread(target=self._watch, args=(stop,), name="server-watch", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    def _watch(self, stop: threading.Event) -> None:
        backoff, failed_at = _POLL_SECONDS, time.monotonic()
        while not stop.wait(_POLL_SECONDS):
            if self._has_failed():
                self._parent = None
                was_stable = time.monotonic() - failed_at > _STABLE_SECONDS
                backoff = min(4 * (_POLL_SECONDS if was_stable else backoff), _MAX_BACKOFF_SECONDS)
                failed_at = time.monotonic()
                if stop.wait(backoff):
                    return
            try:
                if self._start_if_absent():
                    _log_restart(self._server.folder)
            except (OSError, QueueloopError):  # out of space or descriptors, or beyond repair
                stop.wait(1)

    def _has_failed(self) -> bool:
        """Whether the server that this user started exited with an error, rather than being killed."""
        return self._parent is not None and (self._parent.returncode or 0) > 0

    def _start_if_absent(self) -> bool:
        if self._parent is not None and (self._parent.returncode is None or self._has_failed()):
            return False
        folder = self._server.folder
        with contextlib.closing(FileLock(folder / server_parent.PARENT_LOCK)) as lock:
            if not lock.acquire(wait=False):
                return False
            server_parent.kill_leftovers(folder)
            self._server.repair(latest_failure(folder))
            with _begin_log(folder).open("ab") as log:
                self._parent = subprocess.Popen(
                    [sys.executable, "-P", "-m", server_parent.__name__, *self._server.command],
                    cwd=folder,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    pass_fds=[lock.descriptor],
                    start_new_session=True,  # out of reach of the terminal's Ctrl-C
                )
        threading.Thread(target=self._parent.wait, name="server-reap", daemon=True).start()
        return True


def _begin_log(folder: Path) -> Path:
    path = folder / server_parent.LOG
    with contextlib.suppress(OSError):  # a server on a full disk may still serve reads
        if path.exists() and path.stat().st_size > _MAX_LOG_BYTES:
            path.replace(path.with_suffix(".old.log"))
        with path.open("a") as log:
            log.write(_RUN_MARK)
    return path


def _log_restart(folder: Path) -> None:
    import structlog

    structlog.get_logger().warning("server_restarted", log=str(folder / server_parent.LOG))
