"""Starting a worker process, and starting it again when it ends."""

import contextlib
import json
import secrets
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import IO

from queueloop.errors import QueueloopError
from queueloop.settings import Settings

RESTART = 75  # the exit status of a worker that asks for a fresh process
SERVES_ALL = "worker-"  # how the name of a worker for every batch begins
_MOST_FAILED_STARTS = 3


@dataclass(frozen=True)
class WorkerConfig:
    name: str
    batch: str | None  # None serves every batch
    standing: bool  # it stays, and so tries stopped batches again
    log_level: str
    terminal: bool


class WorkerProcess:
    def __init__(self, settings: Settings, batch: str | None, *, standing: bool) -> None:
        self.name = f"{'run-' if batch else SERVES_ALL}{socket.gethostname()}-{secrets.token_hex(4)}"
        terminal = sys.stderr.isatty()
        level = settings.log_level or ("warning" if terminal and batch else "info")
        config = WorkerConfig(self.name, batch, standing, level, terminal)
        # A session of its own keeps a terminal's Ctrl-C away, so that it can be stopped in order.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "queueloop.workers"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        self.started = time.monotonic()
        assert self._process.stdin
        # Not in its arguments, where other users could read Redis's password.
        message = {"orders": asdict(config), "settings": settings.model_dump(mode="json")}
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()
        self._relay = threading.Thread(target=_relay, args=(self._process.stdout,), daemon=True)
        self._relay.start()

    @property
    def exit_status(self) -> int | None:
        return self._process.poll()

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def retire(self) -> None:
        """It takes nothing new, and ends when its calls in flight have."""
        self._process.terminate()

    def hurry(self) -> None:
        self._process.send_signal(signal.SIGINT)

    def close(self) -> None:
        self.kill()
        with contextlib.suppress(BrokenPipeError):
            assert self._process.stdin
            self._process.stdin.close()
        self._relay.join(1)


def stop_together(workers: Sequence[WorkerProcess], grace: float) -> None:
    """Lets calls in flight end. A second Ctrl-C gives them up."""

    def wait(seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while any(worker.exit_status is None for worker in workers) and time.monotonic() < deadline:
            time.sleep(0.01)

    try:
        for worker in workers:
            worker.retire()
        wait(grace + 10)
    except KeyboardInterrupt:
        for worker in workers:
            worker.hurry()
        wait(5)
    finally:
        for worker in workers:
            worker.close()


class Supervisor:
    def __init__(self, settings: Settings, batch: str | None, *, standing: bool) -> None:
        self.worker: WorkerProcess | None = None
        self._settings = settings
        self._batch = batch
        self._standing = standing
        self._failed_starts = 0

    def keep_running(self) -> WorkerProcess | None:
        """Starts a worker if none is running. Returns the one that has ended, if one has."""
        ended = self.worker
        if ended:
            if (status := ended.exit_status) is None:
                return None
            ended.close()
            is_broken = status not in (0, RESTART) and status > 0 and time.monotonic() - ended.started < 1.5
            self._failed_starts = self._failed_starts + 1 if is_broken else 0
            if self._failed_starts >= _MOST_FAILED_STARTS:
                raise QueueloopError(
                    "The worker cannot start; see the lines above, or run `queueloop doctor`."
                )
        self.worker = WorkerProcess(self._settings, self._batch, standing=self._standing)
        return ended


def _relay(output: IO[bytes]) -> None:
    """Through this process's own stream, so a progress bar stays whole and a notebook shows the lines."""
    with output:
        for line in output:
            with contextlib.suppress(OSError, ValueError):
                sys.stderr.write(line.decode(errors="replace"))
                sys.stderr.flush()
