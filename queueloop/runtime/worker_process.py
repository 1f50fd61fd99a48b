"""Starting a worker process, and stopping it."""

import contextlib
import json
import secrets
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass

from queueloop.runtime.spare_worker import take_worker
from queueloop.settings import Settings

EXIT_RESTART = 75  # the exit status of a worker that asks for a fresh process
ALL_BATCHES_PREFIX = "worker-"  # the name prefix of a worker that serves every batch
RUN_PREFIX = "run-"  # of one whose command attends its batch
DASHBOARD_PREFIX = "dashboard-"  # of one that a dashboard keeps for a standing batch
IDLE_LINE = "\0\n"  # in a worker's output: its last task has ended


@dataclass(frozen=True)
class WorkerConfig:
    name: str
    batch: str | None  # None serves every batch
    standing: bool  # a long-running worker, which also retries stopped batches
    log_level: str
    terminal: bool


class WorkerProcess:
    def __init__(
        self,
        settings: Settings,
        batch: str | None,
        *,
        standing: bool,
        on_change: Callable[[], None],
        attends: bool = True,
    ) -> None:
        """`on_change` is called, in another thread, when the worker runs out of work and when it exits."""
        self._on_change = on_change
        prefix = (RUN_PREFIX if attends else DASHBOARD_PREFIX) if batch else ALL_BATCHES_PREFIX
        self.name = f"{prefix}{socket.gethostname()}-{secrets.token_hex(4)}"
        terminal = sys.stderr.isatty()
        level = settings.log_level or ("warning" if terminal and batch else "info")
        config = WorkerConfig(self.name, batch, standing, level, terminal)
        self._process = take_worker()
        self.pid = self._process.pid
        self.started = time.monotonic()
        self.failed_starts = 0  # in a row, of the workers that it replaces
        assert self._process.stdin
        # Sent on stdin: in its arguments, other users could read Redis's password.
        message = {"config": asdict(config), "settings": settings.model_dump(mode="json")}
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()
        self._forwarder = threading.Thread(target=self._forward_output, daemon=True)
        self._forwarder.start()

    @property
    def exit_status(self) -> int | None:
        return self._process.poll()

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def drain(self) -> None:
        """Asks it to take no new items, and to exit once its calls in flight have finished."""
        self._process.terminate()

    def interrupt(self) -> None:
        self._process.send_signal(signal.SIGINT)

    def close(self) -> None:
        self.kill()
        with contextlib.suppress(BrokenPipeError):
            assert self._process.stdin
            self._process.stdin.close()
        self._forwarder.join(1)

    def _forward_output(self) -> None:
        """Copies its output to our stderr, so a progress bar stays intact and a notebook shows it."""
        assert self._process.stdout
        with self._process.stdout as output:
            for line in output:
                text = line.decode(errors="replace")
                if text.endswith(IDLE_LINE):
                    self._on_change()
                with contextlib.suppress(OSError, ValueError):
                    sys.stderr.write(text.removesuffix(IDLE_LINE))
                    sys.stderr.flush()
        self._process.wait()
        self._on_change()


def stop_workers(workers: Sequence[WorkerProcess], grace: float) -> None:
    """Waits for the calls in flight. A second Ctrl-C abandons them."""

    def wait(seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while any(worker.exit_status is None for worker in workers) and time.monotonic() < deadline:
            time.sleep(0.01)

    try:
        for worker in workers:
            worker.drain()
        wait(grace + 10)
    except KeyboardInterrupt:
        for worker in workers:
            worker.interrupt()
        wait(5)
    finally:
        for worker in workers:
            worker.close()
