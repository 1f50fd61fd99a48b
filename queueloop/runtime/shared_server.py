"""One server for all the processes that want it: started by the first, kept up by all, gone with the last.

Each user watches the keeper's lock and starts a new keeper when it falls free, so the server comes back
as long as any user lives. `keeper.py` lists the files.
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

Health = Literal["ready", "loading", "silent"]

_WATCH_SECONDS = 0.1
_SILENT_SECONDS = 90
_MOST_STARTS = 5  # a server that is killed each time it loads does not fit in memory
_MOST_REPAIRS = 2  # Redis names one kind of damage at a time
_LONGEST_BACKOFF_SECONDS = 4
_STABLE_SECONDS = 30
_LOG_BYTES = 1 << 20
_RUN_MARK = "--- starting ---\n"


@dataclass(frozen=True)
class Server:
    folder: Path  # private, and the command's working folder
    command: list[str]
    prepare: Callable[[], None]  # called by the first user, while no process of the server runs
    health: Callable[[], Health]  # a server is waited for as long as it says "loading"
    explain: Callable[[], QueueloopError]  # the error for a server that did not come up
    # Called before each start, while no process of the server runs, with `latest_failure`.
    repair: Callable[[str], None] = lambda _: None
    is_damaged: Callable[[], bool] = lambda: False  # its failure may be one that `repair` mends


@contextlib.contextmanager
def shared(server: Server) -> Iterator[None]:
    """Enters once the server is ready."""
    starter = _Starter(server)
    with contextlib.ExitStack() as stack:
        with writing_to(server.folder):
            server.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            server.folder.chmod(0o700)
            stack.enter_context(_as_user(server))
            starter.wait_until_ready()
        with starter.watching():
            yield


@contextlib.contextmanager
def kept_down(folder: Path) -> Iterator[bool]:
    """Yields whether the server is unused. If so, it stays stopped until the block ends."""
    with (
        FileLock(folder / server_parent.GATE_LOCK) as gate,
        FileLock(folder / server_parent.USERS_LOCK) as users,
    ):
        gate.acquire()
        if unused := _is_unused(users):
            _wait_until_gone(folder)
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
def _as_user(server: Server) -> Iterator[None]:
    folder = server.folder
    with (
        FileLock(folder / server_parent.GATE_LOCK) as gate,
        FileLock(folder / server_parent.USERS_LOCK) as users,
    ):
        gate.acquire()
        if _is_unused(users):
            _wait_until_gone(folder)
            server.prepare()
        users.acquire(shared=True)
        gate.release()
        try:
            yield
        finally:
            gate.acquire()
            users.release()
            if _is_unused(users):
                with contextlib.suppress(FileNotFoundError):  # the folder was deleted under the server
                    _wait_until_gone(folder)


def _is_unused(users: FileLock) -> bool:
    """The lock is free, or the keeper has it and is stopping the server. The caller holds the gate."""
    unused = users.acquire(wait=False) or not users.acquire(shared=True, wait=False)
    users.release()
    return unused


def _wait_until_gone(folder: Path) -> None:
    with FileLock(folder / server_parent.KEEPER_LOCK) as lock:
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


class _Starter:
    """One user's part in keeping the server up."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._keeper: subprocess.Popen[bytes] | None = None  # the latest that this user started

    def wait_until_ready(self) -> None:
        heard_at, starts, failures = time.monotonic(), 0, 0
        while time.monotonic() - heard_at < _SILENT_SECONDS:
            if self._has_failed():
                if (failures := failures + 1) > _MOST_REPAIRS or not self._server.is_damaged():
                    break
                self._keeper = None
            if self._start_if_absent() and (starts := starts + 1) > _MOST_STARTS:
                break
            health = self._server.health()
            if health == "ready":
                return
            if health == "loading":
                heard_at = time.monotonic()
            time.sleep(0.1 if health == "loading" else 0.01)
        raise self._server.explain()

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        leaving = threading.Event()
        thread = threading.Thread(target=self._watch, args=(leaving,), name="server-watch", daemon=True)
        thread.start()
        try:
            yield
        finally:
            leaving.set()
            thread.join()

    def _watch(self, leaving: threading.Event) -> None:
        backoff, failed_at = _WATCH_SECONDS, time.monotonic()
        while not leaving.wait(_WATCH_SECONDS):
            if self._has_failed():
                self._keeper = None
                was_stable = time.monotonic() - failed_at > _STABLE_SECONDS
                backoff = min(4 * (_WATCH_SECONDS if was_stable else backoff), _LONGEST_BACKOFF_SECONDS)
                failed_at = time.monotonic()
                if leaving.wait(backoff):
                    return
            try:
                if self._start_if_absent():
                    _log_restart(self._server.folder)
            except (OSError, QueueloopError):  # out of space or descriptors, or beyond repair
                leaving.wait(1)

    def _has_failed(self) -> bool:
        """The server that this user started exited with an error, as opposed to being killed."""
        return self._keeper is not None and (self._keeper.returncode or 0) > 0

    def _start_if_absent(self) -> bool:
        if self._keeper is not None and (self._keeper.returncode is None or self._has_failed()):
            return False
        folder = self._server.folder
        with contextlib.closing(FileLock(folder / server_parent.KEEPER_LOCK)) as lock:
            if not lock.acquire(wait=False):
                return False
            server_parent.kill_leftovers(folder)
            self._server.repair(latest_failure(folder))
            with _begin_log(folder).open("ab") as log:
                self._keeper = subprocess.Popen(
                    [sys.executable, "-P", "-m", server_parent.__name__, *self._server.command],
                    cwd=folder,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    pass_fds=[lock.descriptor],
                    start_new_session=True,  # out of reach of the terminal's Ctrl-C
                )
        threading.Thread(target=self._keeper.wait, name="server-reap", daemon=True).start()
        return True


def _begin_log(folder: Path) -> Path:
    path = folder / server_parent.LOG
    with contextlib.suppress(OSError):  # a server on a full disk may still serve reads
        if path.exists() and path.stat().st_size > _LOG_BYTES:
            path.replace(path.with_suffix(".old.log"))
        with path.open("a") as log:
            log.write(_RUN_MARK)
    return path


def _log_restart(folder: Path) -> None:
    import structlog

    structlog.get_logger().warning("server_restarted", log=str(folder / server_parent.LOG))
