import asyncio
import gzip
import json
import socket
import time
from dataclasses import replace
from email.utils import formatdate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.models.chat import CallFailed, ErrorKind
from queueloop.models.choice import choose_model
from queueloop.models.errors import classify_error
from queueloop.models.transport import MAX_REPLY_BYTES, HttpTrace
from tests.models.wire_formats import KEY, NAMES, error, reply, request
from tests.support.model_server import drop, hang, raw

every_provider = pytest.mark.parametrize("provider", NAMES)


async def failure(model, timeout=30) -> CallFailed:
    with pytest.raises(CallFailed) as raised:
        await model.ask(request(), timeout)
    return raised.value


@every_provider
async def test_a_status_means_the_same_everywhere_and_is_tried_once_and_not_billed(
    provider, server, open_model
):
    meanings = {
        **dict.fromkeys((408, 409, 500, 502, 503, 504, 529), ErrorKind.TRANSIENT),
        **dict.fromkeys((400, 422, 501), ErrorKind.REJECTED),
        401: ErrorKind.AUTH,
        403: ErrorKind.FORBIDDEN,
        **dict.fromkeys((307, 404), ErrorKind.UNKNOWN_MODEL),
        402: ErrorKind.QUOTA,
        413: ErrorKind.TOO_LARGE,
        429: ErrorKind.RATE_LIMITED,
    }
    model = open_model(provider)
    for status, expected in meanings.items():
        for answer in (error(provider, status, "Because"), raw("<p>Because</p>", "text/html", status=status)):
            server.calls.clear()
            server.script = lambda call, answer=answer: replace(answer, headers={"Location": server.url})
            failed = await failure(model)
            assert (status, failed.kind, failed.billed, len(server.calls)) == (status, expected, False, 1)
            assert f"{status}: Because." in str(failed)


SPEND_LIMIT = {"details": {"error_code": "enforced_spend_limit_reached"}}


@pytest.mark.parametrize(
    ("provider", "status", "message", "kind", "more", "expected"),
    [
        ("openai", 429, "No credit", "insufficient_quota", {"code": "credit_balance_exhausted"}, "quota"),
        ("openai", 429, "Request too large for gpt-4o on tokens per min", "tokens", {}, "too_large"),
        ("openai", 400, "Too long", "", {"code": "context_length_exceeded"}, "too_large"),
        ("compatible", 400, "Filtered", "", {"code": "content_filter"}, "refused"),
        ("compatible", 400, "Too long", "exceed_context_size_error", {"code": 400}, "too_large"),
        ("compatible", 503, "Loading model", "unavailable_error", {"code": 503}, "starting"),
        ("compatible", 400, "Your credit balance is too low", "invalid_request_error", {}, "quota"),
        ("google", 429, "Quota", "", {"details": [{"violations": [{"quotaId": "RequestsPerDay"}]}]}, "quota"),
        ("ollama", 503, "server busy, please try again", "", {}, "transient"),
        ("anthropic", 400, "You have reached your specified API usage limits", "", {}, "quota"),
        ("anthropic", 429, "Limit", "rate_limit_error", SPEND_LIMIT, "quota"),
        ("anthropic", 400, "prompt is too long: 300000 tokens", "invalid_request_error", {}, "too_large"),
        ("anthropic", 529, "Overloaded", "overloaded_error", {}, "transient"),
        ("google", 400, "API key not valid. Please pass a valid API key", "INVALID_ARGUMENT", {}, "auth"),
        ("google", 429, "You exceeded your current quota", "RESOURCE_EXHAUSTED", {}, "rate_limited"),
        (
            "google",
            400,
            "The input token count (9) exceeds the maximum number of tokens allowed (8)",
            "INVALID_ARGUMENT",
            {},
            "too_large",
        ),
    ],
)
async def test_an_errors_text_outranks_its_status(
    provider, status, message, kind, more, expected, server, open_model
):
    server.script = lambda call: error(provider, status, message, kind, **more)
    failed = await failure(open_model(provider))
    assert (failed.kind, failed.billed) == (expected, False)
    assert message in str(failed)


@every_provider
async def test_retry_after_is_read_in_every_form(provider, server, open_model):
    model = open_model(provider)
    for headers, seconds in (
        ({"Retry-After": "7"}, 7),
        ({"retry-after-ms": "1500"}, 1.5),
        ({"Retry-After": formatdate(time.time() + 9000, usegmt=True)}, pytest.approx(9000, abs=100)),
        ({"Retry-After": "inf"}, None),
        ({}, None),
    ):
        server.script = lambda call, headers=headers: replace(error(provider, 429, "Slow"), headers=headers)
        assert (await failure(model)).retry_after == seconds


@every_provider
async def test_an_error_inside_a_200_goes_by_its_own_code(provider, server, open_model):
    model = open_model(provider)
    for body, kind in (
        ({"error": {"code": 401}}, "auth"),
        ({"error": {"code": "402", "message": "Pay"}}, "quota"),
        ({"error": {"code": 429}, "usage": {"prompt_tokens": 0}}, "rate_limited"),
        ({"error": {"code": "invalid_api_key"}}, "auth"),
        ({"error": {"code": "insufficient_quota"}}, "quota"),
        ({"error": {"type": "invalid_request_error", "code": "model_not_found"}}, "unknown_model"),
        ({"error": {"code": 400, "message": "maximum context length is 8"}}, "too_large"),
        ({"type": "error", "error": {"type": "rate_limit_error"}}, "rate_limited"),
        ({"error": {"status": "UNAUTHENTICATED"}}, "auth"),
        ({"error": "Invalid API key"}, "auth"),
        ({"error": "upstream"}, "transient"),
        ({"object": "error", "code": 400, "message": "No"}, "rejected"),
        ({"code": 401, "msg": "No"}, "auth"),
        ([{"error": {"code": 403}}], "forbidden"),
        ({"choices": [{"message": {"content": ""}, "error": {"code": 502}}]}, "transient"),
        ({"choices": [{"finish_reason": "error", "error": {"code": 402}}]}, "quota"),
    ):
        server.script = lambda call, body=body: raw(json.dumps(body))
        failed = await failure(model)
        assert (body, failed.kind, failed.billed) == (body, kind, False)


async def test_a_reply_that_an_error_broke_off_is_billed_and_not_used(server, open_model):
    message, model = {"content": '{"total": 1}'}, open_model("compatible")
    for body in (
        {"error": {"code": 502}, "usage": {"prompt_tokens": 9}},
        {"choices": [{"message": message, "error": {"code": 502}}]},
        {"choices": [{"message": message, "finish_reason": "abort"}]},
    ):
        server.script = lambda call, body=body: raw(json.dumps(body))
        failed = await failure(model)
        assert (failed.kind, failed.billed) == (ErrorKind.TRANSIENT, True)


FIELDS = st.sampled_from(["error", "errors", "code", "type", "message", "choices", "usage", "status"])
BODIES = st.recursive(
    st.none() | st.booleans() | st.integers(0, 600) | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(FIELDS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(BODIES, st.sampled_from([200, 400, 429, 500]), st.text(max_size=12))
def test_any_reply_is_classified_and_no_failed_status_is_billed(body, status, wait):
    trace = HttpTrace(True, status, json.dumps(body), headers={"retry-after": wait})
    failed = classify_error(ValueError(), trace, choose_model("ollama:m", None, None), KEY)
    assert str(failed).isprintable() and (status == 200 or not failed.billed)


async def test_gemini_gives_its_delay_in_the_body(server, open_model):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "12s"}]
    server.script = lambda call: error("google", 429, "Slow", "RESOURCE_EXHAUSTED", details=details)
    assert (await failure(open_model("google"))).retry_after == 12


@every_provider
async def test_a_lost_or_garbled_reply_is_transient_and_may_be_billed(provider, server, open_model):
    model = open_model(provider)
    garbled = ("", "{", "{}", "[]", "null", '{"choices": []}', "[" * 100_000)
    for answer in (drop(), raw("<html>", "text/html"), raw(b"\xff\0"), *map(raw, garbled)):
        server.script = lambda call, answer=answer: answer
        failed = await failure(model)
        assert (failed.kind, failed.billed) == (ErrorKind.TRANSIENT, True), str(answer)[:60]
    server.script = lambda call: hang()
    failed = await failure(model, timeout=0.5)
    assert (failed.kind, failed.billed, "timed out" in str(failed)) == (ErrorKind.TRANSIENT, True, True)


@pytest.mark.parametrize("name", ["m", "anthropic:m", "google:m"])
async def test_a_refused_connection_is_not_billed(name, open_model):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        failed = await failure(
            open_model(name, f"http://127.0.0.1:{not_listening.getsockname()[1]}"), timeout=2
        )
    assert (failed.kind, failed.billed) == (ErrorKind.TRANSIENT, False)
    assert "cannot be reached" in str(failed)


async def test_a_server_that_drips_bytes_meets_the_time_limit(open_model):
    async def drip(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 1000000\r\n\r\n")
        while not writer.is_closing():
            writer.write(b" ")
            await asyncio.sleep(0.02)

    async with await asyncio.start_server(drip, "127.0.0.1", 0) as dripping:
        model = open_model("m", f"http://127.0.0.1:{dripping.sockets[0].getsockname()[1]}")
        failed = await failure(model, timeout=0.5)
    assert (failed.billed, "timed out" in str(failed)) == (True, True)


async def test_a_reply_is_bounded_after_it_is_unpacked(server, open_model):
    def packed(text):
        answer = reply("compatible", text)
        return replace(answer, body=gzip.compress(answer.body), headers={"Content-Encoding": "gzip"})

    model = open_model("compatible")
    server.script = lambda call: packed("Hi")
    assert (await model.ask(request(), 30)).text == "Hi"
    server.script = lambda call: packed("x" * MAX_REPLY_BYTES)
    assert "larger than 16 MB" in str(await failure(model))


@every_provider
async def test_a_message_is_one_short_line_without_the_key(provider, server, open_model):
    echo = f"Bad key {KEY}, or {KEY[:8]}*****{KEY[-4:]}\n\x1b[2J\ud800" + "so on " * 500
    server.script = lambda call: error(provider, 401, echo)
    failed = await failure(open_model(provider))
    message = str(failed)
    assert KEY[:8] not in message and KEY[-4:] + " " not in message
    assert message.isprintable() and len(message) < 450
    assert "Bad key" in message and "_API_KEY" in message
    assert failed.__context__ is None
