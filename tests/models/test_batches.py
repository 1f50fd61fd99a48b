"""Whole batches against servers that lack something."""

from tests.models.wire_formats import reply
from tests.support.model_server import http_error, say, submit

NO_TOOLS = '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'
RULES = '''
def look_up(name: str) -> str:
    """Find a customer."""
    return f"{name} pays by card"
'''


def test_a_job_with_tools_runs_on_a_server_without_them(rig):
    def script(call):
        if "tools" in call.body:
            return http_error(400, NO_TOOLS)
        if "Ann pays by card" in call.last:
            return say('{"tool": "submit", "args": {"result": {"team": "billing"}}}')
        return say('{"tool": "look_up", "args": {"name": "Ann"}}')

    rows = rig.run(script, 8, code=RULES, tools=["rules:look_up"])
    assert [(row.result, row.attempts) for row in rows] == [({"team": "billing"}, 1)] * 8


def test_a_worker_asks_ollama_for_its_context_before_it_shortens_an_item(rig):
    rig.model.ollama = {"/api/ps": lambda: {"models": [{"name": "wide", "context_length": 32768}]}}
    text = "the total is " * 900 + "the end"
    row = rig.one(
        lambda call: submit({"team": "billing"}), rows=[{"text": text}], settings={"model": "ollama:wide"}
    )
    assert row.result == {"team": "billing"} and text in rig.model.calls[0].text


def test_a_failed_call_is_journaled_as_such_and_sent_alike_in_each_step(rig):
    def script(call):
        return reply("anthropic", args={"result": {"team": "tech" if call.number == 3 else call.number}})

    row = rig.one(script, code=RULES, tools=["rules:look_up"], settings={"model": "anthropic:m"})
    assert (row.result, row.steps) == ({"team": "tech"}, 3)
    second, third = (call.body["messages"][2]["content"][0] for call in rig.model.calls[1:])
    assert second["is_error"] and second | {"cache_control": 0} == third | {"cache_control": 0}
    assert rig.trace(row)[-1]["input"]["messages"][2]["failed"]
