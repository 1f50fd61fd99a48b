"""The parent process of a shared server. It runs the server once, and stops it when its users have gone.

The files in a server's folder:

    users.lock   shared by every user; the keeper gets it exclusively once the last one has gone
    keeper.lock  held by the keeper, which inherits it from the user that started it
    server.lock  held by the keeper, the server and its forks; contains the id of their process group
    gate.lock    held by a user while it joins or leaves
    server.log   what the keeper and the server print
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
KEEPER_LOCK = "keeper.lock"
SERVER_LOCK = "server.lock"
GATE_LOCK = "gate.lock"
LOG = "server.log"
FAILURE_MARK = "--- failed ---"

_SERVER_FAILED = 1  # users wait before they start it again
_SECONDS_TO_STOP = 5
_PR_SET_PDEATHSIG = 1


def keep(folder: Path, command: list[str]) -> int:
    kill_leftovers(folder)
    lock = FileLock(folder / SERVER_LOCK)
    # Written before the lock is taken, so a held lock never names an earlier group.
    # The fixed width needs no new block on a full disk.
    os.pwrite(lock.descriptor, b"%10d\n" % os.getpgrp(), 0)
    lock.acquire()
    for_server = os.dup(lock.descriptor)  # a fork closes the lock's own descriptor
    try:
        server = subprocess.Popen(command, pass_fds=[for_server], preexec_fn=_die_with_keeper)
    except OSError as error:
        _note(f"{command[0]} cannot be started: {error.strerror}\n{FAILURE_MARK}")
        return _SERVER_FAILED
    unused = threading.Event()
    threading.Thread(target=_stop_when_unused, args=(folder, server, unused), daemon=True).start()
    status = server.wait()
    if unused.is_set():
        os.killpg(0, signal.SIGKILL)  # the server's forks, and this process
    if status == -signal.SIGKILL:
        _note(f"The server was killed, perhaps for lack of memory\n{FAILURE_MARK}")
    elif status < 0:
        _note(f"The server ended on a signal: {signal.strsignal(-status)}")
    if status in (0, -signal.SIGKILL, -signal.SIGTERM):
        return 0
    _note(FAILURE_MARK)
    return _SERVER_FAILED


def kill_leftovers(folder: Path) -> None:
    """Ends whatever outlived an earlier keeper. The caller holds the keeper's lock."""
    with FileLock(folder / SERVER_LOCK) as lock:
        # A group's id is not reused while it has a member, and only its members hold this lock.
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
    time.sleep(_SECONDS_TO_STOP)
    server.kill()


def _note(text: str) -> None:
    with contextlib.suppress(OSError):  # the log may be on a full disk
        os.write(sys.stdout.fileno(), os.fsencode(f"{text}\n"))


def _die_with_keeper() -> None:
    """Covers a keeper that is killed together with the last user. macOS leaves that to the next user."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


if __name__ == "__main__":
    sys.exit(keep(Path.cwd(), sys.argv[1:]))
