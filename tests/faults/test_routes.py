"""The seeded faults on each cheaper route. FAULT_RUNS sets how many; CI has a few."""

import asyncio
import json
import os
import random
import threading
from collections import Counter

import pytest

from tests.faults.test_seeded import FAULTS, LEASE, Scene, go_through, kill_everything
from tests.support.batch_apis import BatchService
from tests.support.model_server import say
from tests.support.project import wait_until
from tests.support.tickets import right_answers, team_of, tickets_in

RUNS = int(os.environ.get("FAULT_RUNS", 0))
PACK = 3


class LiveScene(Scene):
    """Each ticket is there twice, so that a fault also finds rows waiting behind an equal one."""

    def __init__(self, project, provider, rng, flags):
        super().__init__(project, provider, rng, concurrencies=(4, 16))
        self.flags, self.tickets = flags, self.items * PACK
        project.tickets([n // 2 for n in range(2 * self.tickets)])
        self.hold_from = min(self.hold_from, self.items // 2)

    def answer(self, call):
        return right_answers(call)

    def start(self):
        flags = ["--concurrency", self.concurrency, "--max-cost", self.ceiling, *self.flags]
        self.run = self.project.start(*self.project.arguments(self.provider, *flags))


def are_right(results, tickets):
    return [row["result"] for row in results] == [{"team": team_of(number)} for number in tickets]


@pytest.mark.parametrize("seed", range(RUNS) if RUNS else [0])
def test_packs_and_reuse_hold_through_a_fault(project, provider, seed, record_property):
    fault, costs_calls = FAULTS[seed % len(FAULTS)]
    scene = LiveScene(project, provider, random.Random(seed), ["--pack", PACK])
    go_through(scene, fault, record_property)
    assert are_right(project.results(), [n // 2 for n in range(2 * scene.tickets)])
    asked = Counter(number for call in provider.calls for number in tickets_in(call))
    assert asked.total() - scene.tickets <= (scene.concurrency * PACK if costs_calls else 0)
    assert sum(row["cost"] for row in project.results()) == pytest.approx(project.summary()["cost"])


class BatchApiScene(Scene):
    """The fault lands when the provider has created a provider batch, and has not said so yet."""

    def __init__(self, project, service, rng):
        self.project, self.provider, self.rng = project, service, rng
        self.concurrency, self.released, self.held = 0, threading.Event(), rng.choice([1, 2])
        project.env |= service.env | {"QUEUELOOP_LEASE_SECONDS": LEASE}
        project.job()
        project.tickets(12)
        service.script, service.on_create = self.script, self.hold_the_reply

    def script(self, call):
        needs_second_round = tickets_in(call)[0] % 4 == 0 and "sales" not in call.text
        return say(json.dumps({"team": "sales"})) if needs_second_round else right_answers(call)

    async def hold_the_reply(self, _batch):
        while len(self.provider.batches) == self.held and not self.released.is_set():
            await asyncio.sleep(0.01)

    def start(self):
        flags = ["--model", self.provider.model, "--price", "1,2", "--batch-api", "--max-cost", 1]
        self.run = self.project.start("run", "job.yaml", "rows.jsonl", "--name", "b", "--out", "out", *flags)

    def is_at_rest(self):
        return True


@pytest.mark.parametrize("seed", range(RUNS) if RUNS else [FAULTS.index((kill_everything, True))])
def test_a_provider_batch_is_neither_lost_nor_submitted_twice(project, seed):
    fault, _ = FAULTS[seed % len(FAULTS)]
    with BatchService(["openai", "anthropic", "google"][seed % 3], None) as service:
        scene = BatchApiScene(project, service, random.Random(seed))
        scene.start()
        wait_until(lambda: len(service.batches) == scene.held)
        fault(scene)
        scene.released.set()
        assert scene.run.wait(120) == 0, scene.run.output()
    assert are_right(project.results(), range(12))
    assert [len(batch.requests) for batch in service.batches] == [12, 3]
    billed = (service.input_tokens + 2 * service.output_tokens) / 2e6
    assert project.summary()["cost"] == pytest.approx(billed, rel=1e-4)
