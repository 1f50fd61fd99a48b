"""The parent process of a shared server. It runs the server once, and stops it when its users have gone.

A "user" is a process that needs the server. The files in a server's folder:

    users.lock   shared by every user; the parent gets it exclusively once the last one has gone
    keeper.lock  held by the parent, which inherits it from the user that started it
    server.lock  held by the parent, the server and its forks; contains the id of their process group
    gate.lock    held by a user while it joins or leaves
    server.log   what the parent and the server print
"""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

from queueloop.runtime.locks import FileLock

USERS_LOCK = "users.lock"
PARENT_LOCK = "keeper.lock"
SERVER_LOCK = "server.lock"
JOIN_LOCK = "gate.lock"
LOG = "server.log"
FAILURE_MARK = "--- failed ---"

_SERVER_FAILED = 1  # this process's exit status; users back off before they start another
_STOP_TIMEOUT_SECONDS = 5
_PR_SET_PDEATHSIG = 1


def run_server(folder: Path, command: list[str]) -> int:
    kill_leftovers(folder)
    lock = FileLock(folder / SERVER_LOCK)
    # Written before the lock is taken, so a held lock never names an earlier group.
    # The fixed width needs no new block on a full disk.
    os.pwrite(lock.descriptor, b"%10d\n" % os.getpgrp(), 0)
    lock.acquire()
    for_server = os.dup(lock.descriptor)  # a fork closes the lock's own descriptor
    try:
        server = subprocess.Popen(command, pass_fds=[for_server], preexec_fn=_die_with_parent)
    except OSError as error:
        _write_log(f"{command[0]} cannot be started: {error.strerror}\n{FAILURE_MARK}")
        return _SERVER_FAILED
    unused = threading.Event()
    threading.Thread(target=_stop_when_unused, args=(folder, server, unused), daemon=True).start()
    status = server.wait()
    if unused.is_set():
        os.killpg(0, signal.SIGKILL)  # the server's forks, and this process
    if status == -signal.SIGKILL:
        _write_log(f"The server was killed, perhaps for lack of memory\n{FAILURE_MARK}")
    elif status < 0:
        _write_log(f"The server ended on a signal: {signal.strsignal(-status)}")
    if status in (0, -signal.SIGKILL, -signal.SIGTERM):
        return 0
    _write_log(FAILURE_MARK)
    return _SERVER_FAILED


def kill_leftovers(folder: Path) -> None:
    """Kills any process that outlived an earlier parent. The caller holds PARENT_LOCK."""
    with FileLock(folder / SERVER_LOCK) as lock:
        # The id is safe to kill: only members of the group hold this lock, and a live group's id is not
        # reused.
        while not lock.acquire(shared=True, wait=False):
            if group := last_process_group(folder):
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(group, signal.SIGKILL)
            time.sleep(0.01)


def last_process_group(folder: Path) -> int | None:
    text = (folder / SERVER_LOCK).read_bytes().strip()
    return int(text) if text.isdigit() else None


def _stop_when_unused(folder: Path, server: subprocess.Popen[bytes], unused: threading.Event) -> None:
    FileLock(folder / USERS_LOCK).acquire()
    unused.set()
    server.terminate()
    time.sleep(_STOP_TIMEOUT_SECONDS)
    server.kill()


def _write_log(text: str) -> None:
    with contextlib.suppress(OSError):  # the log may be on a full disk
        os.write(sys.stdout.fileno(), os.fsencode(f"{text}\n"))


def _die_with_parent() -> None:
    """For when the parent and the last user are killed together. On macOS, the next user cleans up."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


if __name__ == "__main__":
    sys.exit(run_server(Path.cwd(), sys.argv[1:]))
