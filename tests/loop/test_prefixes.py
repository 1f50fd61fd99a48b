"""What the loop sends: a prefix that providers can cache."""

import json

import pytest

from tests.support.model_server import http_error, raw, submit, tool
from tests.support.project import step_of, ticket
from tests.support.rig import in_turn

DONE = submit({"team": "tech"})
ECHO = "def echo(text: str) -> str:\n    'Say it back.'\n    return text * 5000\n"


def compact(value):
    return json.dumps(value, separators=(",", ":"))


class CachingClaude:
    """Caches and bills as Anthropic does, at a token for each character, and takes `steps` steps an item."""

    def __init__(self, steps):
        self.steps = steps
        self.cache = set()
        self.usages = []

    def __call__(self, call):
        body = call.body
        blocks = [
            *body.get("tools", ()),
            *body["system"],
            *(b for m in body["messages"] for b in m["content"]),
        ]
        prefix, marked = "", []
        for block in blocks:
            prefix += compact({key: value for key, value in block.items() if key != "cache_control"})
            if "cache_control" in block:
                marked.append(prefix)
        assert len(marked) <= 4
        read = max((len(known) for known in self.cache if marked[-1].startswith(known)), default=0)
        self.cache.update(marked)
        self.usages.append((read, len(marked[-1]) - read, len(prefix) - len(marked[-1])))
        name, args = ("submit", {"result": {"team": "tech"}})
        if (step := len(body["messages"]) // 2 + 1) < self.steps:
            name, args = "echo", {"text": str(step)}
        names = ("cache_read_input_tokens", "cache_creation_input_tokens", "input_tokens")
        reply = {
            "id": "msg",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": [{"type": "tool_use", "id": "c", "name": name, "input": args}],
            "stop_reason": "tool_use",
            "usage": dict(zip(names, self.usages[-1], strict=True)) | {"output_tokens": 10},
        }
        return raw(json.dumps(reply))


CLAUDE = {"model": "anthropic:claude-x", "concurrency": 1}


def test_items_share_all_but_their_own_text_and_a_step_only_adds_to_the_last(rig):
    def script(call):
        return DONE if step_of(call) == 3 else tool("echo", text=f"ab{step_of(call)}")

    rig.run(script, rows=2, code=ECHO, tools=["rules:echo"])

    bodies = {(ticket(call), step_of(call)): call.body for call in rig.model.calls}
    assert "more characters" in bodies[0, 2]["messages"][-1]["content"]  # so read_output has come into use
    assert len({compact({**body, "messages": body["messages"][:1]}) for body in bodies.values()}) == 1
    for step in (1, 2):
        earlier, later = bodies[0, step]["messages"], bodies[0, step + 1]["messages"]
        assert later[:-2] == earlier


def test_one_step_items_read_the_instructions_from_the_cache_and_pay_for_no_other_write(rig):
    claude = CachingClaude(steps=1)
    rig.run(claude, rows=3, settings=CLAUDE)

    (_, shared, own), *others = claude.usages
    assert others == [(shared, 0, own)] * 2
    assert rig.summary.cost == pytest.approx((shared * (1.25 + 2 * 0.1) + 3 * own + 3 * 10 * 2) / 1e6)


def test_each_step_reads_all_of_the_last_from_the_cache_and_the_last_allowed_writes_nothing(rig):
    claude = CachingClaude(steps=4)
    row = rig.one(claude, code=ECHO, tools=["rules:echo"], limits={"steps": 4}, settings=CLAUDE)

    assert (row.status, row.steps) == ("completed", 4)
    assert [read for read, _, _ in claude.usages[1:]] == [sum(usage) for usage in claude.usages[:-1]]
    assert claude.usages[-1][1] == 0


def test_an_item_that_had_to_be_shortened_is_offered_read_output(rig):
    rig.run(in_turn(http_error(413), DONE), [{"text": "word " * 5000}])

    whole, shortened = (call.body for call in rig.model.calls)
    assert ("tools" in whole, "response_format" in shortened) == (False, False)
    assert "offset" in shortened["tools"][-1]["function"]["parameters"]["properties"]
