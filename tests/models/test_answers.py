"""Which part of a reply is its text, and what a failed reply costs."""

import json

import pytest

from queueloop.models.chat import CallFailed, Spend
from queueloop.models.completion_replies import parse_completion
from tests.models.wire_formats import NAMES, reply, request
from tests.support.model_server import raw, submit

WORST = Spend(10**9, 10**6)
PHASES = [
    ([("commentary", "draft"), ("final_answer", "right")], "right"),
    ([(None, "draft"), ("final_answer", "right"), ("commentary", "more")], "right"),
    ([("commentary", "draft"), ("final_answer", "")], ""),
    ([("commentary", "draft"), (None, "right")], "right"),
    ([("commentary", "draft")], ""),
]


def body_of(provider, text=""):
    return json.loads(reply(provider, text).body)


@pytest.mark.parametrize(("messages", "expected"), PHASES)
async def test_commentary_is_never_the_answer(messages, expected, server, open_model):
    body = body_of("openai", "x")
    content = body["output"][0]["content"][0]
    body["output"] = [
        body["output"][0] | {"phase": phase, "content": [content | {"text": text}]}
        for phase, text in messages
    ]
    server.script = lambda call: raw(json.dumps(body))
    assert (await open_model("openai").ask(request(), 30)).text == expected


@pytest.mark.parametrize(
    "thought",
    [
        {"type": "text", "text": "draft", "thought": True},
        {"text": "draft", "thought": True},
        {"type": "thinking", "thinking": [{"type": "text", "text": "draft"}]},
        {"type": "reasoning", "text": "draft"},
        {"type": "reasoning_text", "text": "draft"},
        {"thinking": "draft"},
    ],
)
def test_a_thought_is_never_part_of_the_text(thought):
    def text(content):
        choice = {"message": {"content": content}, "finish_reason": "stop"}
        return parse_completion(json.dumps({"choices": [choice]})).text

    assert text([thought, {"type": "text", "text": "right", "thought": False}]) == "right"
    assert text([thought]) == text(thought) == ""
    assert text({"reasoning": "so", "team": "a"}) == '{"reasoning": "so", "team": "a"}'


@pytest.mark.parametrize("provider", NAMES)
async def test_an_error_inside_a_200_costs_what_it_counts(provider, server, open_model):
    model, body = open_model(provider), body_of(provider, "Hi")
    server.script = lambda call: raw(json.dumps(body))
    answered = await model.ask(request(), 30)
    body |= {"error": {"code": 502}}
    with pytest.raises(CallFailed) as raised:
        await model.ask(request(), 30)
    assert raised.value.booked(WORST) == answered.spend


async def test_output_that_a_failed_reply_does_not_count_is_booked_at_the_worst_case(server, open_model):
    choice = {"message": {"content": "Half a"}, "finish_reason": "error"}
    server.script = lambda call: raw(json.dumps({"choices": [choice], "usage": {"prompt_tokens": 9}}))
    with pytest.raises(CallFailed) as raised:
        await open_model("compatible").ask(request(), 30)
    assert raised.value.booked(WORST) == WORST


@pytest.mark.parametrize(
    "failed", [{"error": {"code": 502}}, {"choices": []}, {"choices": [{"finish_reason": "error"}]}]
)
def test_a_row_is_booked_the_usage_of_its_failed_call(failed, rig):
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    answers = iter([raw(json.dumps(failed | {"usage": usage})), submit({"team": "tech"}, usage=(20, 2))])
    row = rig.one(lambda call: next(answers))
    assert (row.result, float(row.cost)) == ({"team": "tech"}, pytest.approx(144e-6))
