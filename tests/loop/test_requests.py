"""What the loop asks: structured output, history as tool messages, and no more calls than can help."""

import json

import pytest

from benchmarks import task as benchmark
from benchmarks.server import chat
from benchmarks.server.calls import tokens
from queueloop.core.json_schema import schema_errors
from queueloop.core.limits import Limits
from queueloop.loop.task import Completed, Failed, NeedsReview
from queueloop.loop.trace import message_as_text
from queueloop.models.chat import ToolSpec
from queueloop.models.settings import ModelSettings
from tests.loop.in_process import Loop, calls, says

TECH = {"team": "tech"}
ECHO = [ToolSpec("echo", "Say it back.", {"properties": {"text": {"type": "string"}}, "required": ["text"]})]


def first_request(**task):
    loop = Loop(says("No."), **task)
    loop.run()
    return loop.requests[0]


def test_a_job_without_tools_asks_for_its_fields_and_a_confidence_with_the_bare_item():
    loop = Loop(says(TECH | {"confidence": 0.9}))
    ending = loop.run()

    (request,) = loop.requests
    assert (type(ending), ending.candidate.submitted, ending.candidate.confidence) == (Completed, TECH, 0.9)
    assert (request.tools, [message.text for message in request.messages]) == ((), ["ticket 0"])
    assert (list(request.reply_schema["properties"]), request.reply_schema["required"]) == (
        ["team", "confidence"],
        ["team"],
    )
    assert loop.trace[0]["input"]["reply_schema"] == request.reply_schema
    assert "properties" not in json.dumps(loop.entries)
    assert first_request(wants_confidence=True).reply_schema["required"] == ["team", "confidence"]


@pytest.mark.parametrize(("more", "most"), [("", 80), (" It is billing, tech or sales.", 67)])
def test_it_adds_few_tokens_to_a_row_of_the_benchmark(more, most):
    instructions, text = benchmark.INSTRUCTIONS + more, benchmark.ticket(1)
    request = first_request(instructions=instructions, text=text, schema=benchmark.SCHEMA)

    sent = {
        "messages": [{"content": request.system}, {"content": request.messages[0].text}],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "r", "schema": request.reply_schema},
        },
    }
    assert chat.read(sent).tokens - tokens(instructions + text) <= most


def test_what_a_server_would_not_show_of_the_schema_is_in_the_system_text_once():
    line = {"title": "Line", "properties": {"description": {"type": "string", "description": "As printed."}}}
    schema = {
        "description": "A bill.",
        "properties": {
            "lines": {"type": "array", "items": {"$ref": "#/$defs/Line"}},
            "extra": {"anyOf": [{"$ref": "#/$defs/Line"}, {"type": "null"}], "default": None},
            "kind": {"enum": ["bill", "note"]},
        },
        "required": ["lines", "kind"],
        "$defs": {"Line": line},
    }
    request = first_request(schema=schema)

    assert request.system.splitlines()[1:-1] == [
        "A bill.",
        "lines[].description: As printed.",
        "extra: Like lines[].",
        "kind: bill|note",
    ]
    assert not any(noise in json.dumps(request.reply_schema) for noise in ("printed", "title", "default"))
    assert schema_errors({"lines": [{"description": 1}], "kind": "bill"}, request.reply_schema)
    assert line["properties"]["description"]["description"] == "As printed."


@pytest.mark.parametrize(
    "schema",
    [
        {"properties": {"confidence": {"type": "number"}}},
        {"type": "object", "additionalProperties": {"type": "number"}},
        {"anyOf": [{"properties": {"confidence": {}}}, {"required": ["a"]}]},
    ],
)
def test_a_result_that_could_hold_a_confidence_of_its_own_is_asked_for_under_result(schema):
    loop = Loop(says({"result": {"confidence": 0.1}, "confidence": 0.9}), schema=schema)
    best = loop.run().candidate

    assert list(loop.requests[0].reply_schema["properties"]) == ["result", "confidence"]
    assert (best.submitted, best.confidence) == ({"confidence": 0.1}, 0.9)


@pytest.mark.parametrize("stated", [85, "85", 0.3, "0.3", "30%", "low", "so-so", True, -1, [0.9], "3/10"])
def test_a_low_or_unclear_confidence_does_not_complete(stated):
    assert isinstance(Loop(says(TECH | {"confidence": stated})).run(), NeedsReview | Failed)


def test_a_model_that_may_ask_for_steps_gets_tools_and_none_asks_for_a_thought():
    request = first_request(limits=Limits(max_steps=9), tools=ECHO)

    assert [tool.name for tool in request.tools] == ["submit", "ask", "echo", "read_output", "more_steps"]
    assert "thought" not in "".join(tool.as_json for tool in request.tools)
    assert first_request(limits=Limits(max_steps=9)).reply_schema is None


@pytest.mark.parametrize("wrong", [says({"team": "x"}), calls(("submit", {"result": {"team": "x"}}))])
def test_a_result_that_does_not_fit_is_a_text_and_is_answered_with_the_schema(wrong):
    loop = Loop(wrong, says(TECH))
    loop.run()

    _, said, told = loop.requests[1].messages
    assert (said.role, said.text, said.calls, told.role) == ("assistant", '{"team": "x"}', (), "user")
    assert json.dumps(loop.requests[0].reply_schema, separators=(",", ":")) in told.text


def test_two_different_results_are_neither():
    loop = Loop(says('{"team": "billing"} or {"team": "tech"}'))

    assert isinstance(loop.run(), Failed)


def test_every_call_is_answered_in_order_and_earlier_messages_stay_the_same():
    done = ("submit", {"result": TECH})
    loop = Loop(
        calls(done, ("echo", {"text": "a"}), ("no such", {}), done, text="<think>Hm.</think>I try."),
        calls(("echo", {"text": "b"}), ("echo", '{"text": ')),
        calls(done),
        tools=ECHO,
    )
    loop.run()

    _, second, third = (request.messages for request in loop.requests)
    assert [(m.role, m.text, m.calls) for m in third[:6]] == [(m.role, m.text, m.calls) for m in second]
    assert [m.role for m in third] == ["user", "assistant", *["tool"] * 4, "assistant", "tool", "tool"]
    assert [call.name for call in third[1].calls] == ["submit", "echo", "no_such", "submit"]
    assert [m.text[:12] for m in third[2:6]] == ["ERROR: Not t", "a", "ERROR: There", "ERROR: Not t"]
    assert ["This is step" in m.text for m in third[2:6]] == [False, False, False, True]
    assert [json.loads(call.arguments) for call in third[6].calls] == [
        {"text": "b"},
        {"invalid": '{"text": '},
    ]
    assert loop.trace[0]["why"] == third[1].text == "I try."
    assert '\necho({"text": "a"})\n' in message_as_text(loop.trace[1]["input"]["messages"][1])


def test_the_local_model_keeps_its_history_as_text():
    loop = Loop(says({"tool": "echo", "args": {"text": "a"}}), says(TECH), tools=ECHO, model="local")
    loop.run()

    assert [(m.role, m.text) for m in loop.requests[1].messages] == [
        ("user", "<item>\nticket 0\n</item>\n\nThis is step 1 of 8."),
        ("assistant", '{"tool": "echo", "args": {"text": "a"}}'),
        ("user", "a\n\nThis is step 2 of 8."),
    ]


def test_the_digest_covers_the_settings_but_not_the_headers():
    def digest(**settings):
        loop = Loop(says(TECH), model_settings=ModelSettings(**settings))
        loop.run()
        return loop.digests[0]

    assert digest() == digest(headers={"a": "b"})
    assert len({digest(), digest(seed=1), digest(temperature=0), digest(extra_body={"a": 1})}) == 4


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (says("Hm."), "stuck"),
        (says({"team": "x"}), "stuck"),
        (says('{"team": ', "truncated"), "truncated"),
        (calls(("echo", {"text": "a"})), "stuck"),
    ],
)
@pytest.mark.parametrize(
    ("how", "count"), [({}, 3), ({"is_last_attempt": True}, 3), ({"has_fallback": True}, 6)]
)
def test_a_reply_that_repeats_itself_gets_three_calls_of_each_model(reply, kind, how, count):
    loop = Loop(reply, tools=ECHO, **how)

    assert (loop.run().failure.kind, len(loop.requests)) == (kind, count)


@pytest.mark.parametrize("teams", ["aa", "abcdefg", "aabb", "aba"])
def test_a_model_that_tries_something_else_goes_on(teams):
    loop = Loop(*(says({"team": team}) for team in teams), says(TECH))

    assert isinstance(loop.run(), Completed)
