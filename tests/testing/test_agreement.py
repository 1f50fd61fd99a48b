"""The same job and replies in a test and on a real worker: the same requests, and the same verdict."""

import itertools
import json

import pytest

from queueloop import testing
from queueloop.api import questions
from queueloop.testing.replies import model_reply
from tests.loop.kinds.stages import RYE, library, top
from tests.support.model_server import Completion
from tests.support.pages import text_pdf

RULES = '''
from queueloop import Finding, Piece, Proposal, Question

async def look_up(name: str, item) -> dict:
    """Finds a customer."""
    item.row["text"] = "edited"
    return {"plan": {"Ann": "free"}[name], "first": item.memory.setdefault("first", name)}

def not_billing(result, item):
    if result["team"] == "billing" and not item.answers:
        return Finding(f"Not billing: {item.row}", Question("Which team?", ["billing", "tech"], field="team"))

def crashes(result):
    return result["missing"]

def propose(item):
    return Proposal({"team": "billing"})

def refine(result):
    return result | {"team": result["team"].replace("ops", "tech")}

def act(outcome, item):
    if not item.answers:
        raise OSError("The desk is down.")
    return outcome.result | {"filed": item.options["desk"]}

def split(item):
    return [Piece(), Piece(first_page=2)] if len(item.document.pages) > 1 else None

def first_of_its_kind(result, item):
    if other := item.memory.claim("team", result["team"], item.source):
        return Question(f"The same as {other}?")
'''
TECH, BILLING = {"team": "tech"}, {"team": "billing"}
ANN, BOB = testing.tool("look_up", name="Ann"), testing.tool("look_up", name="Bob")
CHECKED = {"checks": ["rules:not_billing"]}
GOALS = {"tasks": [{"specialist": "task", "goal": goal} for goal in ("a", "b")]}
IN_TURN = {"limits": {"concurrency": 1}}

CASES = {  # the status, the job, the replies and the answers
    "tools": (
        "completed",
        {"tools": ["rules:look_up"], **CHECKED},
        [[ANN, BOB, testing.tool("look_up", nam=1), testing.tool("other")], BILLING, TECH],
        [],
    ),
    "loose text": ("completed", {}, ["No idea.", '```json\n{"Team": "Tech",}\n```'], []),
    "attempts": (
        "failed",
        {"limits": {"steps": 2, "attempts": 2}, "fallback_model": "other", "fallback_price": "1,2"},
        [{"team": "a"}, {"team": "b"}, {"team": "c"}, testing.text("{", finish="truncated")],
        [],
    ),
    "refusal": ("failed", {}, [testing.text("No.", finish="refused")], []),
    "doubt": ("needs_review", {}, [testing.submit(TECH, confidence=0.1)], []),
    "crashing check": ("failed", {"checks": ["rules:crashes"], "limits": {"steps": 1}}, [TECH] * 3, []),
    "answer for a field": ("completed", {**CHECKED, "limits": {"steps": 1, "attempts": 1}}, [BILLING], ["2"]),
    "answer in words": ("completed", {}, [testing.ask("Who?", ["Ann", "Bob"]), TECH], ["option 2"]),
    "hooks": (
        "completed",
        {"propose": "rules:propose", "refine": "rules:refine", "act": "rules:act", "options": {"desk": 7}}
        | CHECKED,
        [{"team": "ops"}],
        ["try again"],
    ),
    "collaborate": (
        "completed",
        {"loop": "collaborate"},
        [BILLING, {"score": 0.1, "objections": ["No bill."]}, TECH, {"score": 0.9}],
        [],
    ),
    "orchestrate": (
        "completed",
        {"loop": "orchestrate", **IN_TURN},
        [GOALS, {"answer": "done"}, {"answer": "done"}, {"tasks": []}, TECH],
        [],
    ),
}


def served(replies):
    remaining = map(model_reply, replies)
    finishes = {"done": "stop", "truncated": "length", "refused": "content_filter"}

    def script(call):
        reply = next(remaining)
        calls = tuple((each.name, each.arguments) for each in reply.calls)
        return Completion(reply.text or None, calls, finishes[reply.finish])

    return script


def verdict(row):
    return row.status, row.result, row.error, row.questions, row.attempts, row.steps, row.incomplete


def assert_agree(rig, run):
    rows = rig.rows
    assert verdict(run) == verdict(top(rows))
    children = [(row.source, verdict(row)) for row in rows if row.parent]
    assert sorted((row.source, verdict(row)) for row in run.children) == sorted(children)
    sent = [
        (call.body["model"], [message.get("content") or "" for message in call.body["messages"]])
        for call in rig.model.calls
    ]
    seen = [
        (each.model, [each.system, *(message.text for message in each.messages)]) for each in run.requests
    ]
    assert sorted(seen) == sorted(sent)  # sub-tasks may run in any order


@pytest.mark.parametrize(("status", "job", "replies", "answers"), CASES.values(), ids=CASES)
def test_a_row_ends_as_on_a_worker(rig, tmp_path, status, job, replies, answers):
    source = rig.files.write("rows.jsonl", json.dumps({"text": "Ann cannot log in."}))
    row = top(rig.run(served(replies), source=source, code=RULES, **job))
    for answer in answers:
        questions.answer(rig.session, rig.batch, row.id, answer)
        rig.wait()

    run = testing.run(tmp_path / "job.yaml", source, replies, answers=answers)

    assert run.status == status
    assert_agree(rig, run)


def test_the_documents_of_a_file_end_as_on_a_worker(rig, tmp_path):
    source = rig.files.write("two.pdf", text_pdf(["The first ticket"], ["The second ticket"]))
    job = {"split": "rules:split", "checks": ["rules:first_of_its_kind"], **IN_TURN}
    rig.run(served(itertools.repeat(TECH)), source=source, code=RULES, **job)

    run = testing.run(tmp_path / "job.yaml", source, [TECH, TECH])

    assert [(row.source, row.question) for row in run.children] == [
        ("two.pdf/page 2", "The same as two.pdf?")
    ]
    assert_agree(rig, run)


def test_research_ends_as_on_a_worker(rig, tmp_path):
    source = rig.files.write("questions.txt", "What will rye flour cost?\n")
    replies = [{"findings": [RYE], "done": True}, {"answer": "£22.40"}]
    rig.run(served(replies), source=source, **library(rig.files))

    run = testing.run(tmp_path / "job.yaml", source, replies)

    assert run.status == "completed"
    assert_agree(rig, run)
