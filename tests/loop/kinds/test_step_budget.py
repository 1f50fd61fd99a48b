"""More steps on request: only while there is progress, and never past the hard limit."""

import pytest

from queueloop.errors import UsageError
from tests.loop.kinds.stages import BUTTER, EGGS, RYE, by_stage, critique, library, notes, plan, stages, top
from tests.support.model_server import submit, tool
from tests.support.project import step_of
from tests.support.rig import in_turn

CODE = "def look(page: int) -> str:\n    return f'page {page}'\n"
MORE = tool("more_steps", steps=50, reason="There are many pages.")
DONE = submit({"team": "tech"})


def run(rig, script, **limits):
    return rig.one(script, code=CODE, tools=["rules:look"], limits={"attempts": 1, "steps": 3} | limits)


def test_steps_that_were_asked_for_are_granted_while_each_makes_progress(rig):
    row = run(rig, in_turn(MORE, *(tool("look", page=n) for n in range(4)), DONE), max_steps=10)
    assert (row.status, row.steps) == ("completed", 6)
    assert rig.trace(row)[0]["why"] == "There are many pages."
    assert rig.model.calls[-1].last.endswith("This is step 6 of 10.")


def test_the_hard_limit_holds_whatever_the_progress(rig):
    row = run(
        rig, lambda call: MORE if step_of(call) % 4 == 1 else tool("look", page=call.number), max_steps=7
    )
    assert (row.error.kind, row.steps) == ("stuck", 7)
    assert "7 of 7, the last" in rig.model.calls[-1].last


@pytest.mark.parametrize(
    ("answers", "steps"),
    [
        ([MORE], 3),
        ([MORE, *(tool("look", page=n) for n in (1, 2, 3, 3))], 5),
        ([tool("look", page=n) for n in range(9)], 3),
        ([tool("more_steps", steps=50), *(tool("look", page=n) for n in range(9))], 3),
    ],
    ids=["only asking", "progress ends", "not asking", "no reason"],
)
def test_no_more_steps_are_given_without_a_request_and_progress(rig, answers, steps):
    assert run(rig, in_turn(*answers), max_steps=10).steps == steps


def test_without_a_hard_limit_above_steps_nothing_is_offered(rig):
    row = run(rig, in_turn(MORE, DONE))
    assert "more_steps" not in str(rig.model.calls[0].body)
    assert "There is no tool" in rig.trace(row)[0]["actions"][0]["observation"]


def test_a_hard_limit_under_the_steps_is_a_mistake(rig):
    with pytest.raises(UsageError, match="max_steps is the hard limit"):
        run(rig, in_turn(DONE), max_steps=2)


def test_research_gets_more_rounds_only_for_new_findings(rig):
    rounds = [MORE, notes(RYE), notes(BUTTER), notes(EGGS), notes(EGGS)]
    script = by_stage(round=rounds, result=submit({"answer": "It rose."}))
    row = rig.one(script, **library(rig.files), limits={"steps": 2, "max_steps": 20})
    assert stages(rig.model) == ["round"] * 5 + ["result"]
    assert (row.status, row.result["stopped_by"]) == ("needs_review", "steps")


def test_a_planner_gets_more_plans_while_sub_tasks_complete(rig):
    script = by_stage(
        plan=[MORE, plan("a"), plan("b"), plan("c"), plan()], task=submit({"answer": "x"}), result=DONE
    )
    rows = rig.run(script, loop="orchestrate", limits={"steps": 2, "max_steps": 9})
    assert (top(rows).status, len(rows)) == ("completed", 4)


def test_peers_get_more_rounds_while_the_score_rises(rig):
    script = by_stage(
        result=[MORE, *(submit({"team": "tech", "note": n}) for n in range(9))],
        critic=[critique(score, "More.") for score in (0.1, 0.2, 0.3, 0.3)],
    )
    row = rig.one(script, loop="collaborate", limits={"steps": 3, "max_steps": 30})
    assert (row.status, stages(rig.model).count("critic")) == ("needs_review", 4)
