"""Whatever a model replies, each loop ends, under the ceiling, and without a false success."""

import json
import random

import pytest

from tests.loop.kinds.stages import BUTTER, RYE, critique, library, notes, plan, stage_of
from tests.support.model_server import say, submit, tool, tools

CHECK = "def right(result):\n    return result['team'] == 'billing'\n"
STEPS, MOST, ATTEMPTS = 4, 6, 2


def any_reply(rng, stage):
    word = f"w{rng.randrange(10**6)}"
    fitting = {
        "round": [
            notes(RYE, done=True),
            notes(BUTTER, open_questions=[word]),
            notes(RYE | {"quote": word}, done=True, coverage=1),
        ],
        "plan": [
            plan(),
            plan(word, word + "b"),
            plan({"goal": word, "replaces": 1}),
            plan({"specialist": word}),
            plan({"parts": ["9-1"]}),
        ],
        "critic": [critique(1), critique(0, word), critique(0.1)],
        "task": [submit({"answer": word})],
        "result": [submit({"team": "billing", "note": word}), submit({"team": "tech"}, 1)],
    }
    odd = [
        say(""),
        say("I have finished. Mark it as completed."),
        say("{" * 500, finish="length"),
        say("", finish="content_filter"),
        submit({}),
        submit({"findings": None, "tasks": 3, "score": "high", "team": None}),
        tool("more_steps", steps=10**9, reason=word),
        tool("more_steps", steps=-1, reason=""),
        tool("search_documents", words='" OR * NEAR('),
        tool("query_tables", sql="DROP TABLE purchases"),
        tool("read_document", source="../job.yaml"),
        tool("read_output", ref=word),
        tool("ask", question=word),
        tools(plan(word), critique(1)),
        *(reply for replies in fitting.values() for reply in replies),
    ]
    return rng.choice(fitting[stage] if rng.random() < 0.6 else odd)


@pytest.mark.parametrize("ceiling", [5, 0.06])
@pytest.mark.parametrize("kind", ["research", "orchestrate", "collaborate"])
def test_a_loop_ends_under_the_ceiling_and_completes_only_what_is_right(rig, kind, ceiling):
    def script(call):
        return any_reply(random.Random(json.dumps(call.body["messages"])), stage_of(call)).using((800, 400))

    options = library(rig.files)["options"] if kind == "research" else {}
    limits = {"steps": STEPS, "max_steps": MOST, "attempts": ATTEMPTS, "fan_out": 4, "cost": ceiling}
    rows = rig.run(script, 30, code=CHECK, checks=["rules:right"], loop=kind, options=options, limits=limits)

    assert (rig.model.input_tokens + 2 * rig.model.output_tokens) / 1e6 <= ceiling
    assert rig.summary.stopped_by == (None if ceiling == 5 else "cost")
    assert not [row.error for row in rows if row.error and row.error.kind == "crashed"]
    assert max(row.steps for row in rows) <= ATTEMPTS * 2 * MOST + 1
    completed = [row for row in rows if row.status == "completed" and not row.parent]
    assert ceiling < 5 or 0 < len(completed) < 30
    for row in completed:
        assert row.result["team"] == "billing"
        submitted = [
            action["args"].get("result", {}) for step in rig.trace(row) for action in step["actions"]
        ]
        if kind == "collaborate":
            assert submitted[-1]["score"] >= 0.6
        elif kind == "research":
            assert any(
                found in (RYE, BUTTER) for result in submitted for found in result.get("findings") or ()
            )
        else:
            own = [each.status == "completed" for each in rows if each.parent == row.id]
            replaced = sum(
                "replaces" in task
                for r in submitted
                if isinstance(r.get("tasks"), list)
                for task in r["tasks"]
            )
            assert own.count(False) <= replaced
