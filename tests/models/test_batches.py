"""Whole batches against servers that lack something."""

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
