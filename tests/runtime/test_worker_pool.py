import asyncio
import json
import os
import threading
import time
from collections import Counter
from unittest.mock import Mock

import psutil
import pytest

from queueloop.runtime import worker_pool
from queueloop.runtime.cpu_load import CpuSample, sample_cpu
from queueloop.runtime.spare_worker import spare_worker, take_worker
from queueloop.runtime.worker_pool import WorkerPool, processes_for
from queueloop.settings import Settings
from tests.support.model_server import submit
from tests.support.project import ticket, wait_until


@pytest.mark.parametrize(
    ("demand", "cores", "processes"),
    [(0, 8, 1), (63, 8, 1), (64, 8, 2), (256, 8, 4), (256, 2, 2), (10_000, 64, 8)],
)
def test_processes_follow_the_demand_up_to_the_cores(demand, cores, processes):
    assert processes_for(demand, cores) == processes


@pytest.mark.parametrize(
    ("busy", "free_cores", "runnable", "processes"),
    [(1, 1, 256, 4), (1, 1, 64, 2), (1, 1, 8, 1), (0.4, 1.5, 256, 1), (1, 0.1, 256, 1)],
)
def test_a_process_is_added_only_while_the_others_are_busy_and_a_core_is_free(
    monkeypatch, busy, free_cores, runnable, processes
):
    seconds, pids = iter(range(100)), iter(range(100))

    def sample(workers):
        now = next(seconds)
        return CpuSample(now, dict.fromkeys(workers, busy * now), free_cores * now)

    def start(*_, **__):
        return Mock(pid=next(pids), exit_status=None, started=time.monotonic() - 60)

    replaced = {"sample_cpu": sample, "WorkerProcess": start, "usable_cores": lambda: 8, "_POLL_SECONDS": 0}
    for name, value in replaced.items():
        monkeypatch.setattr(worker_pool, name, value)
    fleet = Mock(runnable_items=lambda *_: runnable, seconds_since_tick=dict)
    pool = WorkerPool(Settings(), fleet, "b", standing=False)
    for _ in range(20):
        pool.supervise()

    assert len(pool.workers) == processes


def test_cpu_time_is_sampled_for_each_process():
    before = time.process_time()
    assert sample_cpu([os.getpid()]).used[os.getpid()] >= before - 0.05 > 0


def test_a_spare_worker_ends_with_its_block_unless_it_was_taken(monkeypatch):
    monkeypatch.setattr("queueloop.runtime.spare_worker.usable_cores", lambda: 2)
    children = set(psutil.Process().children())
    with spare_worker():
        (unused,) = set(psutil.Process().children()) - children
    with spare_worker():
        (spare,) = set(psutil.Process().children()) - children
        taken = take_worker()

    assert not unused.is_running()
    assert (taken.pid, taken.poll()) == (spare.pid, None)
    # As when its command is killed before there is work.
    assert (taken.communicate()[0], taken.returncode) == (b"", 0)


def test_a_large_batch_outlives_its_worker(project, provider):
    released = threading.Event()

    async def script(call):
        while call.number > 200 and not released.is_set():
            await asyncio.sleep(0.01)
        return submit({"team": "tech"})

    provider.script = script
    project.job()
    project.tickets(800)
    run = project.start(*project.arguments(provider, "--concurrency", 64))
    wait_until(lambda: len(provider.calls) > 200 and provider.in_flight == 64, timeout=120)
    project.workers()[0].kill()
    released.set()

    assert run.wait(120) == 0, run.output()
    assert [row["status"] for row in project.results()] == ["completed"] * 800
    assert 800 <= len(provider.calls) <= 800 + 64
    assert max(Counter(map(ticket, provider.calls)).values()) <= 2
    events = Counter(json.loads(line)["event"] for line in run.output().splitlines() if line.startswith("{"))
    assert events["worker_restarted"] == 1
    wait_until(lambda: not project.processes())
