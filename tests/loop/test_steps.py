"""The loop, through real Redis and a real worker."""

import json

import pytest

from queueloop import UsageError
from queueloop.api import manage, questions
from tests.support.model_server import Completion, say, submit, tool, tools
from tests.support.project import step_of
from tests.support.rig import in_turn

BILLING, TECH = {"team": "billing"}, {"team": "tech"}
ONLY_TECH = "def tech(result):\n    if result['team'] != 'tech':\n        return 'It is a matter for tech.'\n"
ECHO = "def echo(text: str) -> str:\n    'Say it back.'\n    return text\n"


def test_an_item_that_needs_no_tool_costs_one_call(rig):
    row = rig.one(lambda call: submit(BILLING, usage=(100, 10)))

    assert (row.status, row.result, row.attempts, row.steps, row.cost) == (
        "completed",
        BILLING,
        1,
        1,
        0.00012,
    )
    (call,) = rig.model.calls
    assert "Sort the support ticket." in call.text
    assert '{"text": "ticket 0"}' in call.text
    assert (call.body["response_format"]["type"], call.body.get("tools")) == ("json_schema", None)
    assert not call.body.get("stream")


def test_a_json_object_in_prose_is_a_call(rig):
    call = json.dumps({"thought": "It is about {money}.", "tool": "submit", "args": {"result": BILLING}})
    row = rig.one(lambda _: say(f"Here {{it}} is:\n```json\n{call}\n```\nDone."))

    assert row.result == BILLING
    assert rig.trace(row)[0]["why"] == "It is about {money}."


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        (say("It is billing, and I am done."), "calls no tool"),
        (tool("submti", result=BILLING), "no tool 'submti' (did you mean submit?)"),
        (tool("submit", group="billing"), "'result' is a required property"),
        (submit({"team": "sales"}), "team: 'sales' is not one of"),
        (submit(BILLING, confidence=7), "confidence: 7 is greater than"),
        (Completion(calls=(("submit", '{"result": '),)), "not valid JSON"),
        (tools(submit(BILLING), submit(TECH)), "Give only one"),
        (tools(tool("echo"), submit(BILLING)), "a call beside it failed"),
    ],
)
def test_a_bad_reply_runs_nothing_and_its_error_is_in_the_next_prompt(rig, reply, told):
    row = rig.one(in_turn(reply, submit(TECH)), code=ECHO, tools=["rules:echo"])

    assert (row.result, row.steps) == (TECH, 2)
    last = rig.model.calls[1].last
    assert "ERROR: " in last
    assert told in last
    assert "step 2 of 8" in last


def test_high_confidence_never_passes_a_failed_check(rig):
    row = rig.one(lambda _: submit(BILLING, confidence=1), code=ONLY_TECH, checks=["rules:tech"])

    assert (row.status, row.error.kind, row.result, row.attempts) == ("failed", "stuck", None, 2)
    assert "It is a matter for tech." in row.error.message
    assert [step["progress"] for step in rig.trace(row)[:2]] == [True, False]
    assert [step_of(call) for call in rig.model.calls] == [1, 2, 1]


def test_the_next_attempt_is_shown_the_errors_of_the_earlier_one(rig):
    def script(call):
        return submit(TECH if "Attempt 1 failed" in call.text else BILLING)

    row = rig.one(script, code=ONLY_TECH, checks=["rules:tech"])

    assert (row.result, row.attempts) == (TECH, 2)
    assert "It is a matter for tech." in rig.model.calls[-1].text


def test_a_model_that_keeps_observing_new_things_ends_at_the_step_limit(rig):
    limits = {"steps": 5, "attempts": 2}
    row = rig.one(
        lambda call: tool("echo", text=str(call.number)), code=ECHO, tools=["rules:echo"], limits=limits
    )

    assert (row.error.kind, row.steps) == ("stuck", 10)
    assert "step limit" in row.error.message


def test_low_confidence_is_a_question_and_accepting_it_costs_no_call(rig):
    row = rig.one(lambda _: submit(BILLING, confidence=0.3))
    assert (row.status, row.result, row.options) == ("needs_review", BILLING, ["accept"])

    questions.answer(rig.session, rig.batch, row.id, "Accept")

    assert [(row.status, row.result) for row in rig.wait()] == [("completed", BILLING)]
    assert len(rig.model.calls) == 1


def test_an_answer_to_the_models_question_is_in_its_next_prompt(rig):
    row = rig.one(in_turn(tool("ask", question="Which team?", options=["billing", "tech"]), submit(TECH)))
    assert (row.status, row.question, row.options) == ("needs_review", "Which team?", ["billing", "tech"])

    questions.answer(rig.session, rig.batch, row.source, "the printer people")

    assert rig.wait()[0].result == TECH
    assert "Which team?\nTheir answer: the printer people" in rig.model.calls[1].text


def test_a_finding_that_is_never_mended_becomes_its_question_and_the_answer_sets_the_field(rig):
    code = """
from queueloop import Finding, Question
def tech(result):
    if result["team"] != "tech":
        yield Finding("Not tech.", Question("Which team is it?", ["tech"], field="team"))
"""
    row = rig.one(lambda _: submit(BILLING), code=code, checks=["rules:tech"], limits={"attempts": 1})
    assert (row.status, row.question, row.result) == ("needs_review", "Which team is it?", BILLING)
    calls = len(rig.model.calls)

    questions.answer(rig.session, rig.batch, row.id, "tech")

    assert [(row.status, row.result) for row in rig.wait()] == [("completed", TECH)]
    assert len(rig.model.calls) == calls


def test_a_correction_is_typed_by_the_schema_and_keeps_the_models_other_fields(rig):
    output = {"properties": {"team": {"type": "string"}, "count": {"type": "integer"}}}
    row = rig.one(lambda _: submit({"team": "billing", "count": 1}), output=output)

    questions.correct(rig.session, rig.batch, row.id, {"count": "12"})
    assert rig.wait()[0].result == {"team": "billing", "count": 12}
    questions.correct(rig.session, rig.batch, row.id, {"team": "7"})

    assert rig.wait()[0].result == {"team": "7", "count": 12}
    assert len(rig.model.calls) == 1


def test_a_pydantic_model_can_be_the_output_and_what_a_check_receives(rig):
    code = """
import datetime, decimal, pydantic
class Part(pydantic.BaseModel):
    amount: decimal.Decimal
class Bill(pydantic.BaseModel):
    day: datetime.date
    parts: list[Part]
def positive(result: Bill):
    assert result.parts[0].amount > 0, "The amount must be positive."
"""
    bills = [
        {"day": day, "parts": [{"amount": amount}]}
        for day, amount in [("x", "1"), ("2026-01-02", "-1"), ("2026-01-02", "1.50")]
    ]
    row = rig.one(in_turn(*map(submit, bills)), code=code, output="rules:Bill", checks=["rules:positive"])

    assert row.result == bills[2]
    assert "day: Input should be a valid date" in rig.model.calls[1].last
    assert "The amount must be positive." in rig.model.calls[2].last


@pytest.mark.parametrize(("flags", "calls"), [("exact=True", 0), ("corroborated=True", 1), ("", 1)])
def test_only_an_exact_proposal_skips_a_named_model(rig, flags, calls):
    code = f"from queueloop import Proposal\ndef guess(item):\n    return Proposal({TECH}, {flags})\n"
    row = rig.one(lambda _: submit({}), code=code, propose="rules:guess")

    assert (row.status, row.result) == ("completed", TECH)
    assert len(rig.model.calls) == calls


def test_a_field_that_is_left_out_keeps_the_proposed_value_and_null_clears_it(rig):
    output = {"properties": {name: {"type": "string"} for name in "abcd"}}
    code = "def guess(item):\n    return {'a': 'kept', 'b': 'cleared', 'c': 'old'}\n"
    reply = say('{"b": null, "c": "new", "d": null, "confidence": null}')
    row = rig.one(lambda _: reply, output=output, code=code, propose="rules:guess")

    assert (row.status, row.result, row.steps) == ("completed", {"a": "kept", "c": "new"}, 1)


def test_with_no_model_the_checks_judge_the_proposal(rig):
    code = ONLY_TECH + "def guess(item):\n    return {'team': item.row['team']}\n"
    rows = rig.run(
        None,
        [TECH, BILLING],
        code=code,
        propose="rules:guess",
        checks=["rules:tech"],
        settings={"model": "none"},
    )

    assert [(row.status, row.cost) for row in rows] == [("completed", 0), ("failed", 0)]


@pytest.mark.parametrize(
    "body", ["while True: pass", "import os; os.abort()", "raise KeyError('x')", "return 3"]
)
def test_a_check_that_hangs_or_breaks_has_not_passed(rig, body):
    limits = {"tool_timeout": 0.5, "steps": 1, "attempts": 1}
    row = rig.one(
        lambda _: submit(TECH),
        code=f"def check(result):\n    {body}\n",
        checks=["rules:check"],
        limits=limits,
    )

    assert (row.status, row.error.kind) == ("failed", "stuck")


def test_a_propose_that_hangs_leaves_the_item_to_the_model(rig):
    code = "def guess(item):\n    while True: pass\n"
    row = rig.one(lambda _: submit(TECH), code=code, propose="rules:guess", limits={"tool_timeout": 0.5})

    assert row.result == TECH
    assert rig.trace(row)[0]["actions"][0]["observation"].startswith(
        "ERROR: `propose` did not run to the end"
    )


def test_the_trace_holds_each_steps_exact_input(rig):
    row = rig.one(
        in_turn(tool("echo", text="hi", thought="I try."), submit(TECH)), code=ECHO, tools=["rules:echo"]
    )

    trace = rig.trace(row)
    for step, call in zip(trace, rig.model.calls, strict=True):
        given = step["input"]
        assert [given["system"], *(m["text"] for m in given["messages"])] == [
            m["content"] for m in call.body["messages"]
        ]
    assert (trace[0]["why"], trace[0]["actions"][0]["args"], trace[0]["actions"][0]["observation"]) == (
        "I try.",
        {"text": "hi"},
        "hi",
    )


def test_input_chooses_the_columns_and_a_rows_text_is_never_a_template(rig):
    rows = [{"text": "{{ 7 * 7 }} {step}", "secret": "hunter2"}, {"other": "x"}]
    done = rig.run(lambda _: submit(TECH), rows, input="Ticket: {{ text }}")

    (call,) = rig.model.calls
    assert "Ticket: {{ 7 * 7 }} {step}" in call.text
    assert "hunter2" not in call.text
    assert "'text' is undefined" in done[1].error.message


def test_later_attempts_go_to_the_fallback_model(rig):
    row = rig.one(
        lambda call: submit(TECH) if call.body["model"] == "strong" else say("Hm."),
        fallback_model="strong",
        fallback_price="10,20",
    )

    assert (row.result, row.attempts) == (TECH, 2)
    assert [call.body["model"] for call in rig.model.calls] == ["scripted"] * 3 + ["strong"]


def test_a_wrong_correction_costs_neither_a_call_nor_the_result(rig):
    row = rig.one(lambda _: submit(TECH), code=ONLY_TECH, checks=["rules:tech"])
    with pytest.raises(UsageError, match="is not one of"):
        questions.correct(rig.session, rig.batch, row.id, {"team": "Tech"})

    questions.correct(rig.session, rig.batch, row.id, {"team": "billing"})
    (row,) = rig.wait()
    assert (row.status, row.result) == ("needs_review", TECH)
    assert "It is a matter for tech." in row.question

    questions.answer(rig.session, rig.batch, row.id, "tech")
    assert (rig.wait()[0].status, len(rig.model.calls)) == ("completed", 1)


def test_an_item_keeps_its_best_result_when_an_answer_leads_to_another_question(rig):
    row = rig.one(in_turn(submit(TECH, confidence=0.1), tool("ask", question="Why?")))

    questions.answer(rig.session, rig.batch, row.id, "Think again.")

    assert [(row.question, row.result) for row in rig.wait()] == [("Why?", TECH)]


def test_a_redo_asks_the_model_whatever_was_answered_before(rig):
    job = {"code": f"def guess(item):\n    return {BILLING}\n", "propose": "rules:guess"}
    row = rig.one(in_turn(submit(TECH, confidence=0.3)), **job)
    questions.answer(rig.session, rig.batch, row.id, "accept")
    rig.wait()
    rig.run(lambda _: submit(TECH), instructions="Sort it anew.", **job)

    manage.redo_outdated(rig.session, rig.plan)

    assert (rig.wait()[0].result, len(rig.model.calls)) == (TECH, 2)


def test_an_attempt_that_began_under_another_job_starts_again(rig):
    def script(call):
        manage.pause(rig.session, rig.batch)
        return tool("read_output")

    rig.run(script)
    rig.run(lambda _: submit(TECH), instructions="Sort it anew.")
    manage.resume(rig.session, rig.batch)

    assert (rig.wait()[0].status, rig.summary.outdated) == ("completed", 0)
    assert "Sort it anew." in rig.model.calls[-1].text and step_of(rig.model.calls[-1]) == 1
