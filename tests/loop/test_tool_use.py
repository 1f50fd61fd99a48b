"""Tools as the loop uses them: limits, stored outputs, effects and compaction."""

import re

from queueloop.api import traces
from tests.support.model_server import submit, tool, tools
from tests.support.project import REPOSITORY, step_of
from tests.support.rig import in_turn

DONE = submit({"team": "tech"})
CODE = """
import os, pathlib, time
from queueloop import StillStarting, ToolOutput
HERE = pathlib.Path(__file__).parent

def flood(size: int) -> str:
    return "x" * (size - 6) + "needle"

def download() -> ToolOutput:
    return ToolOutput("half a page", cut_off="the size limit was reached")

def hang() -> str:
    time.sleep(600)

def meet(name: int) -> int:
    mark = HERE / f"in-{name}"
    mark.touch()
    time.sleep(0.4)
    others = len(list(HERE.glob("in-*")))
    mark.unlink()
    return others

def pay(amount: int, idempotency_key: str) -> str:
    with (HERE / "ledger").open("a") as ledger:
        ledger.write(idempotency_key + "\\n")
    return "paid"

def pay_slowly() -> str:
    pay(1, "slow")
    time.sleep(600)

def warm() -> str:
    with (HERE / "tries").open("a") as tries:
        tries.write("x")
    if (HERE / "tries").stat().st_size < 4:
        raise StillStarting("loading")
    return "ready"
"""
JOB = {
    "code": CODE,
    "tools": [f"rules:{name}" for name in ("flood", "download", "hang", "meet", "pay", "warm")],
}


def test_a_hung_tool_costs_one_error_observation(rig):
    row = rig.one(in_turn(tool("hang"), DONE), limits={"tool_timeout": 0.5}, **JOB)

    assert (row.status, row.attempts, row.steps) == ("completed", 1, 2)
    assert rig.model.calls[1].last.startswith("ERROR: ")


def test_a_long_output_is_stored_whole_and_can_be_searched(rig):
    def script(call):
        if step_of(call) == 2:
            return tool("read_output", ref=re.search(r'ref "(.+?)"', call.last)[1], pattern="needle")
        return tool("flood", size=100_000) if step_of(call) == 1 else DONE

    row = rig.one(script, **JOB)

    assert f"({100_000 - 8192} more characters)" in rig.model.calls[1].last
    assert "needle" not in rig.model.calls[1].last
    assert "xneedle" in rig.model.calls[2].last
    text, gaps = traces.full_output(rig.session, rig.batch, row.id, "1.1.1")
    assert (len(text), gaps, row.incomplete) == (100_000, [], [])


def test_the_two_kinds_of_incomplete_stay_apart_in_the_prompt_the_trace_and_the_row(rig):
    row = rig.one(
        in_turn(tool("flood", size=50_000), tool("download"), DONE), limits={"stored_bytes": 20_000}, **JOB
    )

    flooded, downloaded = (call.last for call in rig.model.calls[1:])
    assert ("more than is stored" in flooded, "the source was cut off" in flooded) == (True, False)
    assert ("more than is stored" in downloaded, "the source was cut off" in downloaded) == (False, True)
    marks = [
        (a["output_truncated"], bool(a["source_cut_off"])) for s in rig.trace(row)[:2] for a in s["actions"]
    ]
    assert marks == [(True, False), (False, True)]
    assert [(gap.kind, gap.of) for gap in row.incomplete] == [
        ("output_truncated", "flood"),
        ("source_cut_off", "download"),
    ]


def test_no_more_calls_of_a_step_run_at_once_than_the_limit(rig):
    row = rig.one(
        in_turn(tools(*(tool("meet", name=n) for n in range(10))), DONE), limits={"parallel_tools": 2}, **JOB
    )

    assert max(int(action["observation"]) for action in rig.trace(row)[0]["actions"]) == 2


def test_an_effect_is_made_once_however_often_the_model_asks_and_items_get_their_own_keys(rig):
    rows = rig.run(lambda _: tool("pay", amount=5), rows=2, limits={"attempts": 2, "steps": 2}, **JOB)

    assert [row.steps for row in rows] == [4, 4]
    keys = (rig.files.folder / "ledger").read_text().split()
    assert len(keys) == len(set(keys)) == 2


def test_an_effect_whose_outcome_is_unknown_is_not_made_again(rig):
    slow = [{"function": "rules:pay_slowly", "effects": True}]
    rig.run(
        lambda _: tool("pay_slowly"),
        code=CODE,
        tools=slow,
        limits={"tool_timeout": 1, "attempts": 2, "steps": 2},
    )

    assert (rig.files.folder / "ledger").read_text() == "slow\n"


def test_a_tool_that_is_still_starting_is_no_failure(rig):
    row = rig.one(in_turn(tool("warm"), DONE), **JOB)

    assert (row.attempts, row.steps) == (1, 2)
    assert rig.model.calls[1].last.startswith("ready")


def test_history_is_compacted_in_whole_rounds_and_what_is_left_out_stays_readable(rig):
    def script(call):
        step = step_of(call)
        return (
            tool("flood", size=3000 + step)
            if step < 7
            else tool("read_output", ref="1.1.1")
            if step == 7
            else DONE
        )

    row = rig.one(script, settings={"context_tokens": 5000}, limits={"output_tokens": 200}, **JOB)

    assert row.status == "completed"
    late = rig.model.calls[6]
    roles = [message["role"] for message in late.body["messages"]]
    assert roles == ["system", "user"] + ["assistant", "tool"] * (len(roles) // 2 - 1)
    assert "ticket 0" in late.text
    assert "are left out" in late.text
    assert "3001" not in str(late.body["messages"])
    assert "x" * 2995 + "needle" in rig.model.calls[7].last


def test_an_item_that_is_too_long_for_the_model_is_shortened_openly(rig):
    script = in_turn(tool("read_output", ref="item", pattern="the end"), DONE)
    (row,) = rig.run(script, [{"text": "word " * 20_000 + "the end"}], settings={"context_tokens": 6000})

    assert "more characters" in rig.model.calls[0].text
    assert "word the end" in rig.model.calls[1].last
    assert [gap.kind for gap in row.incomplete] == ["input_shortened"]
    assert row.status == "needs_review" and "did not read" in row.question  # a search is not a reading


def test_the_example_job_uses_its_mcp_server(rig):
    example = REPOSITORY / "examples" / "mcp"
    rig.run(
        lambda _: tool("ask", question="Which?"),
        source=example / "messages.jsonl",
        extends=str(example / "job.yaml"),
    )

    offered = [entry["function"]["name"] for entry in rig.model.calls[0].body["tools"]]
    assert set(offered) - {"submit", "ask", "read_output"}
    assert rig.summary.needs_review == rig.summary.total > 0
