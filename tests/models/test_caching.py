"""Cache marks in each provider's request format, and what cached tokens cost."""

import json
from collections import Counter
from decimal import Decimal

import pytest

from queueloop.models.cache_keys import REQUESTS_A_MINUTE, CacheKeys
from queueloop.models.chat import Message, Spend
from queueloop.models.prices import Pricing
from tests.models.wire_formats import reply, request

HISTORY = (Message("user", "First", cached=True), Message("assistant", "Second"), Message("user", "Third"))


async def test_a_gpt_that_charges_for_writes_caches_only_up_to_the_marks(server, open_model):
    server.script = lambda call: reply("openai", "Hi")
    await open_model("openai").ask(request(messages=HISTORY), 30)

    body = server.calls[0].body
    assert body["prompt_cache_options"]["mode"] == "explicit"
    marked = [turn["content"][0]["text"] for turn in body["input"] if "cache_breakpoint" in json.dumps(turn)]
    assert marked == ["Be exact.", "First"]


async def test_a_cache_key_belongs_to_one_prefix_and_stays_with_an_item(server, open_model):
    server.script = lambda call: reply("openai", "Hi")
    model = open_model("openai")
    rows = [request("First"), *(request(str(n)) for n in range(20))]
    for asked in (*rows, request(messages=HISTORY), request("First", system="Another job")):
        await model.ask(asked, 30)
    *keys, later_step, other_job = (call.body["prompt_cache_key"] for call in server.calls)
    assert sorted(Counter(keys).values()) == [6, 15]
    assert later_step == keys[0] and other_job not in keys


@pytest.mark.parametrize(("per_minute", "count"), [(10, 1), (600, 40)])
def test_a_prefix_gets_as_many_cache_keys_as_its_rate_needs(per_minute, count):
    keys = CacheKeys(steps=1)
    used = Counter(keys.key_for(str(n), n * 60 / per_minute) for n in range(3 * per_minute))
    assert len(used) == count and max(used.values()) <= 3 * REQUESTS_A_MINUTE


@pytest.mark.parametrize(
    ("name", "wire"),
    [("gpt-4o", "openai"), ("compatible", "compatible"), ("ollama", "ollama"), ("google", "google")],
)
async def test_a_model_that_finds_prefixes_itself_gets_no_marks(name, wire, server, open_model):
    server.script = lambda call: reply(wire, "Hi")
    model = open_model(name)
    await model.ask(request(messages=HISTORY), 30)
    await model.ask(request(messages=tuple(Message(each.role, each.text) for each in HISTORY)), 30)

    assert server.calls[0].body == server.calls[1].body
    assert "prompt_cache_options" not in server.calls[0].body


@pytest.mark.parametrize(
    ("name", "wire", "price", "cost"),
    [
        ("gpt-4o", "openai", "1,2", 600 * 1000 + 400 * 500),
        ("openai", "openai", "1,2", 600 * 1000 + 400 * 100),
        ("google", "google", "1,2", 600 * 1000 + 400 * 100),
        ("anthropic:claude-x", "anthropic", "1,2", 500 * 1000 + 100 * 1250 + 400 * 100),
        ("anthropic", "anthropic", "1,2,0.5", 500 * 1000 + 100 * 1250 + 400 * 500),
        ("openai:gpt-unlisted", "openai", "1,2", 1000 * 1000),
        ("compatible", "compatible", "1,2,0.25", 600 * 1000 + 400 * 250),
        ("compatible", "compatible", "1,2,0", 600 * 1000),
    ],
)
async def test_a_users_price_keeps_the_discount_that_is_known(name, wire, price, cost, server, open_model):
    server.script = lambda call: reply(wire, "Hi")
    answer = await open_model(name, price=price).ask(request(), 30)
    assert answer.spend == Spend(cost + 50 * 2000, 1050)


@pytest.mark.parametrize(
    ("provider", "name", "write"),
    [("anthropic", "claude-sonnet-4-5", 1.25), ("openai", "gpt-5.6", 1.25), ("compatible", "m", 1)],
)
def test_the_worst_case_is_a_prompt_that_is_written_to_the_cache_whole(provider, name, write):
    pricing = Pricing(provider, name, (Decimal(1), Decimal(2), Decimal("0.1")))
    worst = pricing.worst_case(1000, 50)
    assert worst == pricing.spend(1000, 50, cache_write=1000) == Spend(1000 * 1000 * write + 50 * 2000, 1050)
