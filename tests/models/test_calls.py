import asyncio
import json

import pytest

from queueloop.errors import BatchStop
from queueloop.models.chat import CallFailed, Message, NativeCall, Spend
from tests.models.wire_formats import KEY, NAMES, SCHEMA, SUBMIT, jpeg, reply, request
from tests.support.model_server import ScriptedModel, hang, raw, say, submit

every_provider = pytest.mark.parametrize("provider", NAMES)


@every_provider
async def test_a_call_carries_its_history_cap_and_key_and_returns_text_and_calls(
    provider, server, open_model
):
    server.script = lambda call: reply(provider, "Here.", {"day": "2026-01-02"})
    history = (Message("user", "First"), Message("assistant", "Second"), Message("user", "Third"))
    answer = await open_model(provider).ask(request(messages=history, tools=(SUBMIT,)), 30)

    assert (answer.text, answer.finish, answer.spend.tokens) == ("Here.", "done", 1050)
    assert answer.output_tokens == 50
    assert [(call.name, json.loads(call.arguments)) for call in answer.calls] == [
        ("submit", {"day": "2026-01-02"})
    ]
    [call] = server.calls
    sent = json.dumps(call.body)
    assert "Be exact." in sent
    assert sent.index("First") < sent.index("Second") < sent.index("Third")
    cap = {"openai": "max_output_tokens", "google": "maxOutputTokens"}.get(provider, "max_tokens")
    assert f'"{cap}": 300' in sent
    assert not call.body.get("stream")
    assert any(KEY in value for value in call.headers.values())


@every_provider
async def test_a_users_schema_goes_out_whole_and_not_strict(provider, server, open_model):
    server.script = lambda call: reply(provider, "Hi")
    await open_model(provider).ask(request(tools=(SUBMIT,)), 30)
    body = server.calls[0].body
    [tool] = body["tools"]
    if provider == "google":
        [declaration] = tool["functionDeclarations"]
        schema = declaration.get("parametersJsonSchema") or declaration["parameters_json_schema"]
        assert schema["properties"].keys() == SCHEMA["properties"].keys()
        assert (schema["$defs"], schema["definitions"]) == (SCHEMA["$defs"], SCHEMA["definitions"])
        assert "date" in json.dumps(schema["properties"]["day"])
    else:
        tool = tool.get("function", tool)
        assert tool.get("parameters", tool.get("input_schema")) == SCHEMA
        assert not tool.get("strict")
        assert body["tool_choice"] in ("auto", {"type": "auto"})


@every_provider
@pytest.mark.parametrize("finish", ["truncated", "refused"])
async def test_truncation_and_refusal_are_paid_replies_even_when_empty(provider, finish, server, open_model):
    server.script = lambda call: reply(provider, finish=finish)
    answer = await open_model(provider).ask(request(), 30)
    assert (answer.finish, answer.text, answer.calls, answer.spend.tokens) == (finish, "", (), 1050)


@every_provider
async def test_broken_text_passes_in_both_directions(provider, server, open_model):
    broken = "a\ud800b\0c😀"
    server.script = lambda call: reply(provider, broken, {"day": broken})
    answer = await open_model(provider).ask(request(broken, system=broken), 30)
    assert answer.text == "a\ufffdb\ufffdc😀"
    assert json.loads(answer.calls[0].arguments.encode())["day"].endswith("c😀")
    assert json.dumps(answer.text) in json.dumps(server.calls[0].body)


@pytest.mark.parametrize("provider", ["compatible", "openai", "google"])
async def test_a_reply_without_usage_is_booked_at_its_worst_case(provider, server, open_model):
    server.script = lambda call: reply(provider, "Hi", usage=False)
    model = open_model(provider, price="1,2")
    assert (await model.ask(request(), 30)).spend == model.worst_case(request())


@pytest.mark.parametrize(
    ("usage", "tokens"),
    [
        ({"prompt_tokens": 10, "completion_tokens": 5}, 15),
        ({"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 40}, 40),
        ({"prompt_tokens": 10, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 99}}, 15),
        ({"prompt_tokens": 10}, 310),
        ({"prompt_tokens": 0, "completion_tokens": 0}, None),
        ({"prompt_tokens": -5, "completion_tokens": "many"}, None),
        ("none", None),
    ],
)
async def test_a_sloppy_reply_is_kept_and_never_booked_too_low(usage, tokens, server, open_model):
    message = {"tool_calls": [{"function": {"name": "submit", "arguments": {"result": 1}}}]}
    server.script = lambda call: raw(json.dumps({"choices": [{"message": message}], "usage": usage}))
    model = open_model("compatible")
    answer = await model.ask(request(), 30)
    assert answer.calls == (NativeCall("submit", '{"result": 1}'),)
    assert answer.spend.tokens == (tokens or model.worst_case(request()).tokens)


@pytest.mark.parametrize(
    ("provider", "price", "cost"),
    [
        ("anthropic", None, 500 * 1000 + 100 * 1250 + 400 * 100 + 50 * 5000),
        ("anthropic", "1,2", 500 * 1000 + 100 * 1250 + 400 * 100 + 50 * 2000),
        ("compatible", "1,2", 1000 * 1000 + 50 * 2000),
        ("compatible", "0.0000001,0", 1),
        ("compatible", None, 0),
        ("ollama", None, 0),
    ],
)
async def test_each_kind_of_token_has_its_price_and_costs_round_up(provider, price, cost, server, open_model):
    server.script = lambda call: reply(provider, "Hi")
    assert (await open_model(provider, price=price).ask(request(), 30)).spend == Spend(cost, 1050)


@every_provider
@pytest.mark.parametrize(
    "text", ["x", '"\\\n\x01' * 500, "請求書😀\ud800" * 300, "<|im_end|>" * 300], ids=len
)
async def test_the_worst_case_covers_every_byte_sent_and_little_more(provider, text, server, open_model):
    server.script = lambda call: reply(provider, "Hi")
    model = open_model(provider, context_tokens=100_000)
    if provider == "google":  # its SDK escapes all but ASCII, which only a stand-in would count
        model = open_model("google:gemini-x", server.url)
    for asked in (request(text), request(messages=(Message("user", text),) * 9, tools=(SUBMIT,))):
        await model.ask(asked, 30)
        most = server.calls[-1].size + asked.output_tokens
        assert most <= model.worst_case(asked).tokens <= most + 2000


async def test_the_worst_case_takes_the_dearest_rate_that_can_apply(open_model):
    model = open_model("claude-sonnet-4-5")  # it has a higher rate for long prompts
    for text, rate_in, rate_out in (("short", 3750, 15000), ("x" * 200_000, 7500, 22500)):
        worst = model.worst_case(request(text))
        assert worst.cost == (worst.tokens - 300) * rate_in + 300 * rate_out


async def test_an_image_is_sent_once_and_reserved_as_its_server_may_count_it(server, open_model):
    asked = request(messages=(Message("user", "a"), Message("user", "b")), images=(jpeg(),))
    model = open_model("compatible", vision=True)
    await model.ask(asked, 30)
    assert json.dumps(server.calls[0].body).count("data:image/jpeg;base64") == 1
    assert model.worst_case(asked).tokens > server.calls[0].size
    assert 800 * 600 / 750 < open_model("anthropic").worst_case(asked).tokens < 5000
    assert open_model("gpt-4o-mini").worst_case(asked).tokens > 25_501


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("local", (8192, False, 1)),
        ("ollama", (4096, False, 1)),
        ("compatible", (128_000, False, None)),
        ("anthropic", (200_000, True, None)),
        ("o3-mini", (200_000, False, None)),
    ],
)
async def test_a_model_knows_its_context_vision_and_slots(name, expected, open_model):
    model = open_model(name)
    assert (model.context_tokens, model.sees_images, model.slots) == expected


async def test_the_local_model_gets_its_schema_untouched_whatever_the_environment(
    server, open_model, monkeypatch
):
    with ScriptedModel(lambda call: say("Elsewhere")) as elsewhere:
        for variable in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(variable, elsewhere.url)
        for variable in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(variable, raising=False)
        await open_model("local").ask(request(reply_schema=SCHEMA), 30)
    [call] = server.calls
    assert json.dumps(call.body["response_format"]["json_schema"]["schema"]) == json.dumps(SCHEMA)
    assert (call.body["temperature"], call.body["max_tokens"]) == (0, 300)
    assert (call.headers["authorization"], elsewhere.calls) == ("Bearer local-key", [])


async def test_a_remote_server_is_reached_through_the_proxy(server, open_model, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "other.invalid")
    assert (await open_model("m", "http://models.invalid/v1").ask(request(), 30)).text == "Hi"
    assert server.calls[0].headers["host"] == "models.invalid"


async def test_anthropic_caches_the_shared_prefix_and_takes_a_high_cap_unstreamed(server, open_model):
    server.script = lambda call: reply("anthropic", args={}, finish="schema_enforcement_failed")
    answer = await open_model("anthropic:claude-x", server.url).ask(request(output_tokens=60_000), 30)
    [call] = server.calls
    assert call.path == "/v1/messages"
    assert call.body["system"][-1]["cache_control"]["type"] == "ephemeral"
    assert answer.calls == ()


async def test_gemini_thinks_briefly_and_is_not_continued_behind_the_budget(server, open_model):
    server.script = lambda call: reply("google", "Hi", finish="CONTINUATION")
    with pytest.raises(CallFailed) as raised:
        await open_model("google").ask(request(), 30)
    [call] = server.calls
    assert raised.value.billed
    assert "LOW" in call.body["generationConfig"]["thinkingConfig"].values()


async def test_a_missing_key_stops_the_batch_unless_the_server_needs_none(open_model, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(BatchStop, match="OPENAI_API_KEY") as raised:
        open_model("openai")
    assert raised.value.cause == "auth"
    assert (await open_model("compatible").ask(request(), 30)).text == "Hi"


async def test_cancelling_a_call_closes_its_connection(server, open_model):
    server.script = lambda call: hang()
    task = asyncio.create_task(open_model("compatible").ask(request(), 30))
    await asyncio.to_thread(server.wait_for, lambda: server.in_flight == 1)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    await asyncio.to_thread(server.wait_for, lambda: server.in_flight == 0)


async def test_hundreds_of_calls_are_in_flight_at_once_and_both_sides_count_alike(server, open_model):
    calls = 300  # past the default pools, and within the usual limit of open files
    all_arrived = asyncio.Event()

    async def script(call):
        if call.number == calls:
            all_arrived.set()
        await all_arrived.wait()
        return submit(call.last)

    server.script = script
    model = open_model("compatible")
    answers = await asyncio.gather(*(model.ask(request(str(n)), 120) for n in range(calls)))
    assert [int(json.loads(answer.calls[0].arguments)["result"]) for answer in answers] == list(range(calls))
    assert server.peak == calls
    assert sum(answer.spend.tokens for answer in answers) == server.input_tokens + server.output_tokens


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("openai:gpt-4-0613", reply("openai", "Hi")),
        ("compatible", say("Hi", "odd")),
        ("anthropic:claude-sonnet-4-0", reply("anthropic", "Hi", finish="odd")),
        ("google:gemini-2.0-flash", reply("google", "Hi", finish="ODD")),
    ],
)
async def test_sdks_neither_warn_nor_log(name, answer, server, open_model, recwarn, caplog):
    caplog.set_level("INFO")
    server.script = lambda call: answer
    assert (await open_model(name).ask(request(tools=(SUBMIT,)), 30)).text == "Hi"
    assert [str(warning.message) for warning in recwarn] == []
    assert caplog.messages == []
