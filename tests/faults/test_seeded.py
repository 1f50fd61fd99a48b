"""Seeded faults against real processes.

FAULT_RUNS sets how many, by default one of each, and FAULT_LEASE the lease time in seconds.
"""

import asyncio
import contextlib
import os
import random
import signal
import threading
import time
from collections import Counter

import psutil
import pytest

from queueloop.tracker.batches import Batches
from queueloop.tracker.connection import RedisConnection
from tests.support.model_server import submit, tool
from tests.support.project import step_of, ticket, wait_until

LEASE = os.environ.get("FAULT_LEASE", "2")
STEPS = 2  # of each item, so that a fault also lands in the middle of an attempt


class Scene:
    """One run, with the provider holding its calls at the moment that the fault lands."""

    def __init__(self, project, provider, rng, concurrencies=(1, 4, 16, 64)):
        self.project, self.provider, self.rng = project, provider, rng
        self.concurrency = rng.choice(concurrencies)
        self.items = self.concurrency * 2 + rng.randint(2, 10)
        if self.concurrency == 64 and rng.random() < 0.3:
            self.items += 450  # so that the fault may land late in a long run
        self.hold_from = rng.randint(1, self.items)
        self.released = threading.Event()
        self.held = 0
        # Half of the runs have a ceiling that fires at some time after the fault.
        self.ceiling = (
            round(0.0075 * self.concurrency + 0.0015 * rng.randint(self.hold_from, self.items * STEPS), 4)
            if rng.random() < 0.5
            else 50
        )
        project.env["QUEUELOOP_LEASE_SECONDS"] = LEASE
        project.job()
        project.tickets(self.items)
        provider.script = self.script

    async def script(self, call):
        await asyncio.sleep(random.Random(call.number).uniform(0, 0.03))
        if call.number >= self.hold_from and not self.released.is_set():
            self.held += 1
            while not self.released.is_set():
                await asyncio.sleep(0.01)
        return self.answer(call).using((500, 500))

    def answer(self, call):
        team = "tech" if ticket(call) % 2 else "billing"
        return submit({"team": team}) if step_of(call) == STEPS else tool("read_output")

    def start(self):
        flags = ["--concurrency", self.concurrency, "--max-cost", self.ceiling]
        self.run = self.project.start(*self.project.arguments(self.provider, *flags))

    def kill(self, processes):
        assert processes
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


def kill_worker(scene):
    scene.kill(scene.project.workers())


def kill_run(scene):
    scene.run.kill()
    scene.run.wait()
    if scene.rng.random() < 0.5:
        wait_until(lambda: not scene.project.processes())
    scene.start()


def kill_redis(scene):
    scene.kill(scene.project.redis_servers())


def kill_everything(scene):
    processes = scene.project.processes()
    for process in processes:  # frozen first, so that none sees another die
        with contextlib.suppress(psutil.NoSuchProcess):
            process.suspend()
    scene.kill(processes)
    scene.run.wait()
    scene.start()


def restart_redis_three_times(scene):
    for _ in range(3):
        scene.kill(wait_until(scene.project.redis_servers))
        if scene.rng.random() < 0.5:
            scene.provider.latency = 1  # keeps the batch going until the last restart
            scene.released.set()
        time.sleep(scene.rng.uniform(0.3, 0.9))
    scene.provider.latency = 0


def freeze_worker(scene):
    frozen = scene.project.workers()
    for process in frozen:
        process.suspend()
    calls = len(scene.provider.calls)
    scene.project.start("worker")
    scene.released.set()
    # Its leases have run out once the other worker has taken the items over, or has met the ceiling.
    wait_until(lambda: len(scene.provider.calls) > calls + scene.concurrency or scene.is_at_rest())
    for process in frozen:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.resume()


def terminate_worker(scene):
    for worker in scene.project.workers():
        worker.send_signal(signal.SIGTERM)
    time.sleep(scene.rng.uniform(0.1, 0.5))


# Each fault, and whether it may cost the calls in flight.
FAULTS = [
    (kill_worker, True),
    (kill_run, True),
    (kill_redis, False),
    (kill_everything, True),
    (restart_redis_three_times, False),
    (freeze_worker, True),
    (terminate_worker, False),
]


@contextlib.contextmanager
def counts_watched(project):
    """Reads the summary all through the run, as a dashboard would."""
    (server,) = project.redis_servers()
    socket = next(c.laddr for c in server.net_connections("unix") if c.laddr.endswith(".sock"))
    batches, seen, done = Batches(RedisConnection(f"unix://{socket}", retry_seconds=0)), [], threading.Event()

    def watch():
        while not done.wait(0.02):
            with contextlib.suppress(Exception):  # Redis is away at times
                seen.append(batches.state("b").summary)

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        wait_until(lambda: seen)
        yield seen
    finally:
        done.set()
        thread.join()


def go_through(scene, fault, record_property):
    """Runs the batch to its end with this fault, and holds the counts and the ceiling all the way."""
    project, provider = scene.project, scene.provider
    scene.start()
    wait_until(lambda: scene.held)
    with counts_watched(project) as seen:
        scene.is_at_rest = lambda: seen[-1].running == 0 and (seen[-1].stopped_by or not seen[-1].pending)
        time.sleep(scene.rng.uniform(0, 0.1))
        assert provider.in_flight > 0, "the fault must land while calls are in flight"
        landed = time.monotonic()
        fault(scene)
        scene.released.set()
        status = scene.run.wait(120)
        record_property(fault.__name__, round(time.monotonic() - landed, 1))

    summary = project.summary()
    assert (status, summary["stopped_by"]) in [(0, None), (3, "cost")], scene.run.output()
    billed = (provider.input_tokens + 2 * provider.output_tokens) / 1e6
    assert billed <= scene.ceiling
    assert summary["cost"] <= scene.ceiling
    if status == 3:
        project.run(provider, "--max-cost", 50, "--concurrency", scene.concurrency)

    for moment in seen:
        assert moment.total == moment.completed + moment.pending + moment.running
        assert moment.cost <= scene.ceiling
    assert [moment.completed for moment in seen] == sorted(moment.completed for moment in seen)
    assert project.summary()["cost"] >= (provider.input_tokens + 2 * provider.output_tokens) / 1e6 - 1e-9


@pytest.mark.parametrize("seed", range(int(os.environ.get("FAULT_RUNS", len(FAULTS)))))
def test_the_invariants_hold_through_a_fault(project, provider, seed, record_property):
    fault, costs_calls = FAULTS[seed % len(FAULTS)]
    scene = Scene(project, provider, random.Random(seed))
    go_through(scene, fault, record_property)
    assert [
        (row["source"], row["status"], row["result"], row["attempts"], row["steps"])
        for row in project.results()
    ] == [
        (f"rows.jsonl:{n + 1}", "completed", {"team": "tech" if n % 2 else "billing"}, 1, STEPS)
        for n in range(scene.items)
    ]
    asked = Counter((ticket(call), step_of(call)) for call in provider.calls)
    repeated = [item for (item, _), count in asked.items() for _ in range(count - 1)]
    assert len(repeated) == len(set(repeated)) <= (scene.concurrency if costs_calls else 0)
