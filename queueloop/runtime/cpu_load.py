"""Measuring whether one more worker process would get more done."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass

_BUSY_SHARE = 0.85  # of one core, which is all that a Python process can use
_FREE_CORES = 0.3  # of two cores, a busy worker and its Redis leave about half of one


@dataclass(frozen=True)
class CpuSample:
    time: float
    used: dict[int, float]  # CPU seconds so far, by process id
    idle: float  # seconds so far, summed over the cores that this process may use

    def needs_process(self, earlier: "CpuSample") -> bool:
        """Whether the same processes have been short of CPU since then, while there was some to spare."""
        if not self.used or self.used.keys() != earlier.used.keys():
            return False
        seconds = self.time - earlier.time
        mean_used = (sum(self.used.values()) - sum(earlier.used.values())) / len(self.used)
        return mean_used > _BUSY_SHARE * seconds and self.idle - earlier.idle > _FREE_CORES * seconds


def sample_cpu(pids: Sequence[int]) -> CpuSample:
    import psutil

    cores = psutil.cpu_times(percpu=True)
    allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(len(cores))
    # A container may list only its own cores, under other numbers.
    own = [cores[core] for core in allowed] if max(allowed) < len(cores) else cores
    try:
        used = {pid: sum(psutil.Process(pid).cpu_times()[:2]) for pid in pids}
    except psutil.Error:  # one has just ended
        used = {}
    return CpuSample(time.monotonic(), used, sum(core.idle + getattr(core, "iowait", 0) for core in own))
