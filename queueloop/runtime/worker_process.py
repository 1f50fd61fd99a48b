"""Starting a worker process, and stopping it."""

import contextlib
import json
import os
import secrets
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, BinaryIO

from queueloop.runtime.script_code import ScriptCode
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
    # A Python program's workers go from batch to batch, so they share a Celery queue that is theirs alone.
    own_queue: str | None = None


class WorkerProcess:
    def __init__(
        self,
        settings: Settings,
        batch: str | None,
        *,
        standing: bool,
        on_change: Callable[[], None],
        scripts: Sequence[ScriptCode] = (),
        own_queue: str | None = None,
        attends: bool = True,
    ) -> None:
        """`on_change` is called, in another thread, when the worker runs out of work and when it exits."""
        self._on_change = on_change
        prefix = (RUN_PREFIX if attends else DASHBOARD_PREFIX) if batch else ALL_BATCHES_PREFIX
        self.name = f"{prefix}{socket.gethostname()}-{secrets.token_hex(4)}"
        terminal = sys.stderr.isatty()
        level = settings.log_level or ("warning" if terminal and batch else "info")
        config = WorkerConfig(self.name, batch, standing, level, terminal, own_queue)
        self.own_queue = own_queue
        self._process = take_worker()
        self.pid = self._process.pid
        self.started = time.monotonic()
        self.failed_starts = 0  # in a row, of the workers that it replaces
        # Sent on stdin: in its arguments, other users could read Redis's password.
        shared = settings.model_dump(mode="json") | {"webhook_secret": None}  # workers send no events
        message = {"config": asdict(config), "settings": shared}
        self._send(message | {"path": list(map(os.path.abspath, sys.path)) if own_queue else []}, scripts)
        self._forwarder = threading.Thread(target=self._forward_output, daemon=True)
        self._forwarder.start()

    @property
    def exit_status(self) -> int | None:
        return self._process.poll()

    def assign(self, batch: str | None, scripts: Sequence[ScriptCode], on_change: Callable[[], None]) -> None:
        """Has a worker with its own queue leave its batch, and take up another or stay idle."""
        self._on_change = on_change
        self._send({"batch": batch}, scripts)

    def disown(self) -> None:
        """Closes a forked process's copy of the pipe whose end tells the worker to exit."""
        assert self._process.stdin
        self._process.stdin.close()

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

    def _send(self, message: Mapping[str, Any], scripts: Sequence[ScriptCode]) -> None:
        assert self._process.stdin
        sizes = [(code.digest, len(code.pickled)) for code in scripts]
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps({**message, "scripts": sizes}).encode() + b"\n")
            self._process.stdin.writelines(code.pickled for code in scripts)
            self._process.stdin.flush()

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


def receive(stream: BinaryIO) -> tuple[dict[str, Any], list[ScriptCode]] | None:
    """In the worker: the next message from its supervisor. None when that is gone."""
    if not (line := stream.readline()).endswith(b"\n"):
        return None
    message = json.loads(line)
    return message, [ScriptCode(digest, stream.read(size)) for digest, size in message["scripts"]]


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
