import datetime
import json

import pytest
from pydantic import ValidationError

from queueloop.jobs.job import Job
from queueloop.jobs.spec import Spec
from queueloop.models.chat import CallFailed, ErrorKind
from queueloop.models.choice import choose_model
from queueloop.models.keys import job_headers
from queueloop.models.settings import ModelSettings
from tests.models.wire_formats import NAMES, TICKET, error, reply, request

every_provider = pytest.mark.parametrize("provider", NAMES)
TOKEN = "gateway-Xk42-token"
HEADERS = {"X-Gateway-Token": "Token ${GATEWAY}", "X-Team": "books"}


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"temperature": 3}, "less than or equal to 2"),
        ({"temperature": True}, "valid number"),
        ({"seed": 1.5}, "valid integer"),
        ({"reasoning_effort": "hard"}, "'low'"),
        ({"headers": {"api-key": TOKEN}}, "looks like a secret"),
        ({"headers": {"X-Upstream": f"Bearer {TOKEN}"}}, "holds a key"),
        ({"headers": {"X-Team": "a\r\nb"}}, "one line"),
        ({"headers": {"X Team": "a"}}, "one word"),
        ({"headers": {"Host": "elsewhere"}}, "queueloop sets it"),
        ({"extra_body": {"max_tokens": 9}}, "limits.output_tokens"),
        ({"extra_body": {"generationConfig": {"maxOutputTokens": 9}}}, "limits.output_tokens"),
        ({"extra_body": {"generationConfig": None}}, "mapping"),
        *(({"extra_body": {name: 2}}, "ceiling") for name in ("n", "best_of", "service_tier", "models")),
        *(({"extra_body": {name: 1}}, "builds that part") for name in ("stream", "model", "messages")),
        ({"extra_body": {"temperature": 1}}, "key of its own"),
        ({"extra_body": {"api_key": TOKEN}}, "looks like a secret"),
        ({"extra_body": {"day": datetime.date(2026, 1, 2)}}, "in quotes"),
    ],
)
def test_a_setting_that_cannot_work_is_refused_without_showing_it(given, words):
    with pytest.raises(ValidationError, match=words) as raised:
        ModelSettings(**given)
    assert TOKEN not in str(raised.value)


@every_provider
async def test_settings_reach_the_server(provider, server, open_model, monkeypatch):
    monkeypatch.setenv("GATEWAY", TOKEN)
    server.script = lambda call: reply(provider, "Hi")
    extra = {"generationConfig": {"topK": 3}} if provider == "google" else {"top_k": 3}
    settings = ModelSettings(
        temperature=0, seed=7, reasoning_effort="none", headers=HEADERS, extra_body=extra
    )
    prefix = f"{provider}:" if provider in ("anthropic", "google") else ""
    await open_model(prefix + NAMES[provider], server.url).ask(request(settings=settings), 30)

    [call] = server.calls
    body = call.body.get("generationConfig", call.body)
    assert (call.headers.getall("x-gateway-token"), call.headers["x-team"]) == ([f"Token {TOKEN}"], "books")
    assert (body["temperature"], body.get("top_k") or body["topK"]) == (0, 3)
    assert body.get("seed") == (None if provider in ("openai", "anthropic") else 7)
    assert 300 in body.values()


@pytest.mark.parametrize(
    ("name", "wire", "sent"),
    [
        ("compatible", "compatible", '"reasoning_effort": "high"'),
        ("openai", "openai", '"effort": "high"'),
        ("claude-sonnet-5", "anthropic", '"effort": "high"'),
        ("google", "google", '"HIGH"'),
    ],
)
async def test_the_jobs_effort_replaces_the_default(name, wire, sent, server, open_model):
    server.script = lambda call: reply(wire, "Hi")
    asked = request(settings=ModelSettings(reasoning_effort="high"), reply_schema=TICKET)
    await open_model(name).ask(asked, 30)
    assert sent in json.dumps(server.calls[0].body) and "billing" in json.dumps(server.calls[0].body)


@every_provider
async def test_a_headers_variable_must_be_set_and_is_never_shown(provider, server, open_model, monkeypatch):
    server.script = lambda call: error(provider, 401, f"Bad token {TOKEN}")
    model, asked = open_model(provider), request(settings=ModelSettings(headers=HEADERS))
    monkeypatch.delenv("GATEWAY", raising=False)
    for value, words in (
        (f"{TOKEN}\nx", "variable GATEWAY"),
        (TOKEN, "cannot be part of"),
        ("", "Bad token"),
    ):
        with pytest.raises(CallFailed, match=words) as raised:
            await model.ask(asked, 30)
        assert (raised.value.kind, TOKEN in str(raised.value)) == (ErrorKind.AUTH, False)
        monkeypatch.setenv("GATEWAY", value)
    assert len(server.calls) == 1


def test_a_header_does_not_take_one_providers_key_to_another():
    settings = ModelSettings(headers={"X-Upstream-Key": "${OPENAI_API_KEY}"})
    assert [bool(job_headers(settings, each)) for each in (None, "openai", "anthropic")] == [
        True,
        True,
        False,
    ]


def test_headers_are_not_part_of_a_jobs_fingerprint():
    def fingerprint(**given):
        job = Job(instructions="Sort.", output=TICKET, model_settings=given)
        parts = {"name": "j", "folder": None, "code": "", "instructions": "Sort.", "result_schema": TICKET}
        return Spec(job=job, model=choose_model("none", None, None), **parts).fingerprint

    assert fingerprint() == fingerprint(headers=HEADERS) != fingerprint(seed=1)
    assert fingerprint(seed=1) == fingerprint(seed=1, headers=HEADERS)
