"""Spawning a worker early, so that it does its imports while the command does its own. Imports little."""

import contextlib
import subprocess
import sys
from collections.abc import Iterator

from queueloop.core.signing import environment_without_secret
from queueloop.runtime.cpu import usable_cores
from queueloop.runtime.locks import require_unix

_spares: list[subprocess.Popen[bytes]] = []


@contextlib.contextmanager
def spare_worker() -> Iterator[None]:
    """The spare touches nothing until it gets its config. It is killed if the block has not taken it."""
    require_unix()
    if usable_cores() == 1:  # it would gain nothing, and delay an error
        yield
        return
    _spares.append(spare := _spawn())
    try:
        yield
    finally:
        with contextlib.suppress(ValueError):  # it was taken
            _spares.remove(spare)
            with spare:
                spare.kill()


def take_worker() -> subprocess.Popen[bytes]:
    """A process that waits for its config on standard input: a spare, or else a new one."""
    try:
        return _spares.pop()
    except IndexError:
        return _spawn()


def _spawn() -> subprocess.Popen[bytes]:
    # In its own session a terminal's Ctrl-C does not reach it, so we can shut it down gracefully.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "queueloop.workers"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        env=environment_without_secret(),
    )
