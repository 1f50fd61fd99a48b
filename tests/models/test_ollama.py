import json

import pytest

from queueloop.models.chat import CallFailed, ErrorKind
from tests.models.wire_formats import TICKET, reply, request
from tests.support.model_server import raw

PROSE = "the total is " * 500


def loaded(tokens, name="llama3:8b"):
    return lambda: {
        "models": [{"name": "other", "context_length": 99}, {"name": name, "context_length": tokens}]
    }


def shown(parameters="", trained=131_072):
    facts = {"general.architecture": "llama", "llama.context_length": trained}
    return lambda: {"parameters": parameters, "model_info": facts}


@pytest.mark.parametrize(
    ("answers", "given", "expected"),
    [
        ({}, None, 4096),
        ({}, 8192, 8192),
        ({"/api/show": shown()}, None, 4096),
        ({"/api/show": shown(trained=2048)}, None, 2048),
        ({"/api/show": shown('stop    "x"\nnum_ctx    16384')}, None, 16384),
        ({"/api/show": shown("num_ctx 8192"), "/api/ps": loaded(32768)}, None, 8192),
        ({"/api/ps": loaded(32768)}, None, 32768),
        ({"/api/ps": loaded(32768)}, 8192, 8192),
        ({"/api/ps": loaded(4096)}, 8192, 4096),
        ({"/api/ps": lambda: {"models": 7}, "/api/show": lambda: []}, None, 4096),
    ],
)
async def test_the_context_is_the_servers(answers, given, expected, server, open_model):
    server.ollama = answers
    model = open_model("ollama", context_tokens=given)
    await model.learn_context()
    assert (model.context_tokens, server.calls) == (expected, [])


async def test_a_model_is_loaded_to_show_the_servers_default(server, open_model):
    server.ollama = {
        "/api/show": shown(),
        "/api/generate": lambda: server.ollama.update({"/api/ps": loaded(32768, "gemma:latest")}),
    }
    model = open_model("ollama:gemma")
    await model.learn_context()
    assert model.context_tokens == 32768


async def test_the_output_limit_shrinks_to_what_is_left(server, open_model):
    model, asked = open_model("ollama"), request(PROSE, output_tokens=2048, reply_schema=TICKET)
    assert model.fits(asked)
    await model.ask(asked, 30)
    await model.ask(request(output_tokens=2048), 30)
    long, short = (call.body["max_tokens"] for call in server.calls)
    assert 512 <= long <= 4096 - len(PROSE) // 3 and short == 2048


async def test_what_would_be_cut_silently_is_never_sent(server, open_model):
    model, digits = open_model("ollama"), request("1234567890" * 400)
    assert not model.fits(digits)
    with pytest.raises(CallFailed, match="OLLAMA_CONTEXT_LENGTH") as raised:
        await model.ask(digits, 30)
    assert (raised.value.kind, server.calls) == (ErrorKind.TOO_LARGE, [])


@pytest.mark.parametrize("name", ["ollama:m", "m"])
async def test_a_reply_is_dropped_if_the_context_turns_out_too_small(name, server, open_model):
    body = json.loads(reply("ollama", "Hi").body) | {"system_fingerprint": "fp_ollama"}
    server.script = lambda call: raw(json.dumps(body))
    server.ollama = {"/api/ps": loaded(32768, "m")}
    model, asked = open_model(name, server.url), request(PROSE * 3)
    await model.learn_context()
    assert model.fits(asked)

    server.ollama = {"/api/ps": loaded(4096, "m")}
    with pytest.raises(CallFailed) as raised:
        await model.ask(asked, 30)
    assert (raised.value.kind, model.fits(asked)) == (ErrorKind.TOO_LARGE, False)
    assert (await model.ask(request(), 30)).text == "Hi"
