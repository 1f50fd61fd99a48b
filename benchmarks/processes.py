"""Runs a command, and measures it together with every process that it starts."""

import contextlib
import itertools
import os
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import psutil

_MB = 1_000_000
# Short commands need frequent samples; long ones should not share their cores with the sampling.
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.02, 0.5
_INHERITED = ("PATH", "HOME", "LANG", "TMPDIR", "XDG_CACHE_HOME", "QUEUELOOP_CACHE")


@dataclass
class Usage:
    started: float  # time.monotonic()
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    pss_mb: float = 0.0  # peak of the sum, with shared pages counted once; 0 except on Linux
    rss_mb: float = 0.0  # peak of the sum, with shared pages counted in each process
    cpu_samples: list[tuple[float, float]] = field(
        default_factory=list
    )  # time.monotonic(), CPU seconds so far

    def cpu_seconds_after(self, moment: float) -> float:
        """Interpolated between the samples on either side."""
        samples = [(self.started, 0.0), *self.cpu_samples, (self.started + self.seconds, self.cpu_seconds)]
        for (start, before), (end, after) in itertools.pairwise(samples):
            if start <= moment < end:
                return self.cpu_seconds - before - (after - before) * (moment - start) / (end - start)
        return 0.0


class Measured:
    """Starts on entry, and is waited for on exit. It sees none of the user's keys, proxies or settings."""

    def __init__(self, command: Sequence[str | Path], folder: Path, variables: Mapping[str, str]) -> None:
        self._command = [str(part) for part in command]
        self._folder = folder
        self._variables = {name: os.environ[name] for name in _INHERITED if name in os.environ} | {
            **variables
        }
        self._log = folder / "command.log"
        self._cpu: dict[psutil.Process, float] = {}
        self.ended = threading.Event()

    def __enter__(self) -> Self:
        with self._log.open("wb") as log:
            self.usage = Usage(time.monotonic())
            self._process = subprocess.Popen(
                self._command,
                cwd=self._folder,
                env=self._variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self._root = psutil.Process(self._process.pid)
        self._threads = [threading.Thread(target=job, daemon=True) for job in (self._reap, self._watch)]
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        try:
            if not error:
                self.ended.wait()
        finally:
            if not self.ended.is_set():
                self._kill()
            for thread in self._threads:
                thread.join()
        # The kernel's figure is exact, but lacks the processes that no parent waited for.
        self.usage.cpu_seconds = max(self.usage.cpu_seconds, sum(self._cpu.values()))
        if self._process.returncode and not error:
            output = self._log.read_text(errors="replace")[-3000:]
            raise RuntimeError(f"{' '.join(self._command)} exited {self._process.returncode}:\n{output}")

    def _reap(self) -> None:
        _, status, used = os.wait4(self._process.pid, 0)
        self.usage.seconds = time.monotonic() - self.usage.started
        self.usage.cpu_seconds = used.ru_utime + used.ru_stime
        self._process.returncode = os.waitstatus_to_exitcode(status)
        self.ended.set()

    def _family(self) -> list[psutil.Process]:
        with contextlib.suppress(psutil.Error):
            return [self._root, *self._root.children(recursive=True)]
        return []

    def _kill(self) -> None:
        for process in self._family():
            with contextlib.suppress(psutil.Error):
                process.kill()

    def _watch(self) -> None:
        pause = _SHORTEST_PAUSE
        while not self.ended.wait(pause):
            pause = min(pause * 1.1, _LONGEST_PAUSE)
            pss = rss = 0
            for process in self._family():
                with contextlib.suppress(psutil.Error):
                    times = process.cpu_times()
                    self._cpu[process] = times.user + times.system
                    memory = process.memory_full_info()
                    pss, rss = pss + getattr(memory, "pss", 0), rss + memory.rss
            self.usage.cpu_samples.append((time.monotonic(), sum(self._cpu.values())))
            self.usage.pss_mb = max(self.usage.pss_mb, pss / _MB)
            self.usage.rss_mb = max(self.usage.rss_mb, rss / _MB)


def measure(command: Sequence[str | Path], folder: Path, variables: Mapping[str, str]) -> Usage:
    with Measured(command, folder, variables) as running:
        return running.usage
