import asyncio
import json
import threading
from collections import Counter

import pytest

from queueloop.runtime.cpu import usable_cores
from queueloop.runtime.worker_pool import processes_for
from tests.support.model_server import submit
from tests.support.project import ticket, wait_until


@pytest.mark.parametrize(
    ("demand", "cores", "processes"),
    [(0, 8, 1), (63, 8, 1), (64, 8, 2), (256, 8, 4), (256, 2, 2), (10_000, 64, 8)],
)
def test_processes_follow_the_demand_up_to_the_cores(demand, cores, processes):
    assert processes_for(demand, cores) == processes


def test_a_large_batch_is_shared_by_processes_and_outlives_one_of_them(project, provider):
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
    workers = project.workers()
    assert len(workers) == min(2, usable_cores())
    workers[0].kill()
    released.set()

    assert run.wait(120) == 0, run.output()
    assert [row["status"] for row in project.results()] == ["completed"] * 800
    assert 800 <= len(provider.calls) <= 800 + 64
    assert max(Counter(map(ticket, provider.calls)).values()) <= 2
    events = Counter(json.loads(line)["event"] for line in run.output().splitlines() if line.startswith("{"))
    assert events["worker_restarted"] == 1
    wait_until(lambda: not project.processes())
