"""Servers that reject an output limit, and the estimate that limits are fitted by."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.models.chat import CallFailed, ErrorKind
from queueloop.models.features import NOTHING
from queueloop.models.sizes import Sizes
from queueloop.models.tokens import TokenCounter
from tests.models.wire_formats import error, reply, request
from tests.support.model_server import http_error, submit

CONTEXT = "This model's maximum context length is 2048 tokens"
EXACT = [
    "'max_tokens' is too large: {out}. " + CONTEXT + " and your request has {n} input tokens",
    CONTEXT + ". However, you requested {sum} tokens ({n} in the messages, {out} in the completion)",
    CONTEXT + ". However, you requested about {sum} tokens ({n} of text input, {out} in the output)",
    CONTEXT + ". However, you requested {out} output tokens and your prompt contains {n} input tokens",
    "`inputs` tokens + `max_new_tokens` must be <= 2048. "
    "Given: {n} `inputs` tokens and {out} `max_new_tokens`",
    "input length and `max_tokens` exceed context limit: {n} + {out} > 2048",
]
VAGUE = [
    CONTEXT + ". You requested {out} output tokens and your prompt contains at least {over} input tokens",
    CONTEXT + ". You requested {out} output tokens and your prompt contains 200 characters",
]


def rejection(wording, n, out):
    return wording.format(n=n, out=out, sum=n + out, over=2049 - out)


def small_server(wording, tokens):
    def script(call):
        out = call.body["max_tokens"]
        if tokens + out > 2048:
            return http_error(400, rejection(wording, tokens, out))
        return submit({"team": "billing"})

    return script


@pytest.mark.parametrize("wording", EXACT + VAGUE)
async def test_the_output_limit_is_fitted_to_a_context_that_an_error_states(wording, server, open_model):
    model, asked = open_model("compatible"), request(output_tokens=2048)
    server.script = small_server(wording, 53)
    assert (await model.ask(asked, 30)).calls and (await model.ask(asked, 30)).calls
    first, second, third = (call.body["max_tokens"] for call in server.calls)
    assert first == 2048 and min(second, third) > 1900

    long = request("-" * 9000, output_tokens=2048)  # far fewer tokens than the estimate
    server.script = small_server(wording, 1900)
    assert model.fits(long) and (await model.ask(long, 30)).calls
    assert server.calls[-1].body["max_tokens"] == (148 if wording in EXACT else 128)

    server.script = small_server(wording, 2040)
    with pytest.raises(CallFailed) as raised:
        await model.ask(long, 30)
    assert (raised.value.kind, raised.value.billed) == (ErrorKind.TOO_LARGE, False)


@pytest.mark.parametrize(
    ("provider", "message"),
    [
        ("compatible", "max_tokens is too large: 300. This model supports at most 256 completion tokens"),
        ("compatible", "`max_tokens` must be less than or equal to `256`"),
        ("compatible", "Invalid max_tokens value, the valid range of max_tokens is [1, 256]"),
        ("anthropic", "max_tokens: 300 > 256, which is the maximum allowed number of output tokens"),
        ("google", "maxOutputTokens is 300 but the supported range is from 1 (inclusive) to 257 (exclusive)"),
    ],
)
async def test_the_largest_output_is_learned_once(provider, message, server, open_model):
    server.script = lambda call: reply(provider, "Hi") if server.calls[1:] else error(provider, 400, message)
    model = open_model(provider)
    assert [(await model.ask(request(), 30)).text for _ in range(2)] == ["Hi", "Hi"]
    bodies = [call.body for call in server.calls]
    limits = [body.get("max_tokens") or body["generationConfig"]["maxOutputTokens"] for body in bodies]
    assert limits == [300, 256, 256]


async def test_a_size_is_not_remembered_unless_it_helped(server, open_model):
    model = open_model("compatible")
    server.script = lambda call: http_error(400, "Bad text: 'max_tokens must be <= 40'")
    with pytest.raises(CallFailed):
        await model.ask(request(), 30)
    server.script = lambda call: reply("compatible", "Hi")
    await model.ask(request(), 30)
    assert server.calls[-1].body["max_tokens"] == 300


async def test_an_error_about_the_input_alone_is_not_tried_again(server, open_model):
    message = "request (3000 tokens) exceeds the available context size (2048 tokens), try increasing it"
    server.script = lambda call: http_error(400, message)
    with pytest.raises(CallFailed) as raised:
        await open_model("compatible").ask(request(), 30)
    assert (raised.value.kind, len(server.calls)) == (ErrorKind.TOO_LARGE, 1)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.sampled_from(EXACT + VAGUE), st.integers(1, 2100), st.integers(32, 2048), st.integers(1, 5000))
def test_a_limit_is_soon_found_whenever_there_is_room(wording, tokens, limit, estimate):
    sizes, tries = Sizes(), 0
    while tokens + limit > 2048:
        if not (lower := sizes.after_rejection(rejection(wording, tokens, limit), limit, estimate)):
            break
        (sizes, limit), tries = lower, tries + 1
    assert tries <= 8 and (tokens + limit <= 2048) == (tokens + 32 <= 2048)


def test_a_small_context_costs_rows_no_attempt(rig):
    rows = rig.run(small_server(EXACT[0], 53), 4, limits={"output_tokens": 2048})
    assert [(row.result, row.attempts, row.steps) for row in rows] == [({"team": "billing"}, 1, 1)] * 4


@pytest.mark.parametrize(
    ("line", "real", "most"),  # `real` is the larger of GPT-2's and SmolLM2's counts
    [
        ("Term 7: goods remain our property until they are paid for in full by the buyer.\n", 20, 26),
        ("Die Ware bleibt bis zur vollständigen Bezahlung in unserem Eigentum, was Sie wissen.\n", 33, 45),
    ],
)
def test_english_is_counted_at_a_lower_rate_but_never_too_low(line, real, most):
    counter = TokenCounter("m", unknown_server=False, escapes_unicode=False, breaks_special_tokens=False)
    counted = counter.likely(request(line * 10), NOTHING, 4096) - counter.likely(request(""), NOTHING, 4096)
    assert 10 * real <= counted <= 10 * most
