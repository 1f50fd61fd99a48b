"""The seeded faults against the other kinds of loop. With FAULT_RUNS=21, each meets each."""

import os
import random
from collections import Counter

import pytest

from tests.faults.test_seeded import FAULTS, Scene, go_through
from tests.loop.kinds.stages import BUTTER, RYE, critique, library, notes, plan, stage_of
from tests.support.model_server import submit
from tests.support.project import ticket

# The stages of one item's calls.
CALLS = {
    "research": {"round": 2, "result": 1},
    "orchestrate": {"plan": 2, "task": 2, "result": 1},
    "collaborate": {"result": 2, "critic": 2},
}


class KindScene(Scene):
    def __init__(self, project, provider, rng, kind):
        super().__init__(project, provider, rng, concurrencies=(1, 4, 8))
        self.kind = kind
        calls = self.items * sum(CALLS[kind].values())
        self.hold_from = rng.randint(1, calls // 2)
        if self.ceiling < 50:
            self.ceiling = round(
                0.03 + 0.01 * self.concurrency + 0.0015 * rng.randint(self.hold_from, calls), 4
            )
        project.job(loop=kind, options=library(project)["options"] if kind == "research" else {})

    def answer(self, call):
        match stage_of(call):
            case "round":
                return notes(BUTTER, done=True) if RYE["claim"] in call.text else notes(RYE)
            case "plan":
                return plan() if "Sub-tasks:" in call.text else plan("a", "b")
            case "task":
                return submit({"answer": "done"})
            case "critic":
                return critique(1) if '"note"' in call.text else critique(0, "Add a note.")
        is_draft = self.kind == "collaborate" and "Add a note." not in call.text
        return submit({"team": "tech" if ticket(call) % 2 else "billing"} | ({} if is_draft else {"note": 1}))


@pytest.mark.parametrize("seed", range(int(os.environ.get("FAULT_RUNS", 6))))
def test_each_kind_holds_the_invariants_through_a_fault(project, provider, seed, record_property):
    fault, costs_calls = FAULTS[seed % len(FAULTS)]
    scene = KindScene(project, provider, random.Random(seed), list(CALLS)[seed % len(CALLS)])
    go_through(scene, fault, record_property)

    rows = project.results()
    assert {(row["status"], row["attempts"]) for row in rows} == {("completed", 1)}
    assert [row["result"] for row in rows if "parent" not in row] == [
        {"team": "tech" if n % 2 else "billing", "note": 1} for n in range(scene.items)
    ]
    children = Counter(row["parent"] for row in rows if "parent" in row)
    assert list(children.values()) == [2] * scene.items * (scene.kind == "orchestrate")
    asked = Counter(call.text for call in provider.calls if "stopped early" not in call.text)
    assert len(asked) == scene.items * sum(CALLS[scene.kind].values())
    assert asked.total() - len(asked) <= (scene.concurrency if costs_calls else 0)
