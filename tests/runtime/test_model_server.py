import json
import urllib.error
import urllib.request

import pytest

from queueloop.errors import BatchStop
from queueloop.runtime.downloads import default_cache
from queueloop.runtime.local_model.files import DEFAULT_MODEL
from queueloop.runtime.local_model.server import shared_model
from tests.runtime.processes import eventually, processes_in
from tests.support.project import SMALL_MODEL

SCHEMA = {
    "type": "object",
    "properties": {"city": {"enum": ["Tokyo", "Paris", "Lima"]}},
    "required": ["city"],
    "additionalProperties": False,
}


def ask(endpoint, key=None, **options):
    question = {"role": "user", "content": "What is the capital of France?"}
    request = urllib.request.Request(
        f"{endpoint.base_url}/chat/completions",
        json.dumps({"messages": [question], "temperature": 0, **options}).encode(),
        {"Authorization": f"Bearer {key or endpoint.api_key}", "Content-Type": "application/json"},
    )
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return json.load(response)


def answers(endpoint):
    try:
        return ask(endpoint, max_tokens=1)
    except OSError:
        return None


def serving(home, name=SMALL_MODEL, cache=None):
    return shared_model(name, home, cache or default_cache(), lambda _: None)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def endpoint(home):
    with serving(home) as endpoint:
        yield endpoint
    assert processes_in(home) == []


def test_a_real_converted_model_answers_under_a_schema(endpoint):
    form = {"type": "json_schema", "json_schema": {"name": "answer", "schema": SCHEMA}}
    reply = ask(endpoint, response_format=form, max_tokens=40)
    assert json.loads(reply["choices"][0]["message"]["content"]) == {"city": "Paris"}
    assert endpoint.context_tokens == 8192


@pytest.mark.parametrize("cap", ["max_tokens", "max_completion_tokens"])
def test_replies_are_capped_and_a_repeated_prompt_is_cached(endpoint, cap):
    ask(endpoint, max_tokens=1)
    usage = ask(endpoint, **{cap: 2})["usage"]
    assert usage["completion_tokens"] == 2
    assert usage["prompt_tokens_details"]["cached_tokens"] > 0


def test_the_server_needs_a_key_that_others_cannot_see(endpoint, home):
    with pytest.raises(urllib.error.HTTPError, match="401"):
        ask(endpoint, key="wrong")
    (log,) = home.glob("models/*/server.log")
    visible = [log.read_text(), repr(endpoint), *(" ".join(p.cmdline()) for p in processes_in(home))]
    assert not any(endpoint.api_key in text for text in visible)
    assert log.parent.stat().st_mode & 0o777 == 0o700


def test_the_endpoint_is_shared_and_outlasts_a_restart(endpoint, home):
    with serving(home) as second:
        assert second == endpoint
    (server,) = (process for process in processes_in(home) if not process.children())
    server.kill()
    eventually(lambda: answers(endpoint), seconds=120)
    assert server not in processes_in(home)


@pytest.mark.parametrize(
    ("name", "cause"),
    [(DEFAULT_MODEL, "HTTP 404"), ("./missing.gguf", "no such file"), ("owner/repo/bad.gguf", "magic")],
)
def test_a_model_that_cannot_be_had_stops_the_batch_and_offers_none(hub, tmp_path, name, cause):
    hub.files["owner/repo/bad.gguf"] = b"<html>Please sign in</html>"
    with (
        pytest.raises(BatchStop, match=f"{cause}.*--model none") as stop,
        serving(tmp_path, name, tmp_path),
    ):
        pass
    assert stop.value.cause == "model"
    assert processes_in(tmp_path) == []


def test_a_hub_that_cannot_be_reached_stops_the_batch(hub, tmp_path):
    hub.shutdown()
    hub.server_close()
    with (
        pytest.raises(BatchStop, match="Check the network"),
        serving(tmp_path, DEFAULT_MODEL, tmp_path),
    ):
        pass
