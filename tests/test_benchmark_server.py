"""The benchmarks' scripted model: its replies, by the SDKs' own types, and its count of the bill."""

import json
from decimal import Decimal
from statistics import mean

import openai
import pytest
from anthropic.types import Message
from hypothesis import given, settings
from hypothesis import strategies as st
from openai.types.chat import ChatCompletion
from openai.types.responses import Response

from benchmarks.bill import bill
from benchmarks.server import ModelServer
from benchmarks.server.answers import CHEAP_MODEL, opinion
from benchmarks.server.calls import compact, tokens
from benchmarks.server.model import PROTOCOLS, Model
from benchmarks.task import LONG_INSTRUCTIONS, SCHEMA, right_result, ticket

CHAT, RESPONSES, MESSAGES = PROTOCOLS


def with_field(name, kind, *, required):
    properties = {**SCHEMA["properties"], name: {"type": kind}}
    return SCHEMA | {"properties": properties, "required": SCHEMA["required"] + [name] * required}


def request(path, text, schema=SCHEMA, *, tool=None, model="strong"):
    messages, form = [{"role": "user", "content": text}], {"type": "json_schema", "schema": schema}
    function = {"name": tool, "parameters": schema}
    by_tool = {
        CHAT: {"tools": [{"type": "function", "function": function}]},
        RESPONSES: {"tools": [{"type": "function", **function}]},
        MESSAGES: {"tools": [{"name": tool, "input_schema": schema}]},
    }
    by_schema = {
        CHAT: {"response_format": {"type": "json_schema", "json_schema": {"schema": schema}}},
        RESPONSES: {"text": {"format": form}},
        MESSAGES: {"output_config": {"format": form}},
    }
    asked = (by_tool if tool else by_schema)[path]
    return {"model": model, "input" if path == RESPONSES else "messages": messages, **asked}


def value_in(path, reply):
    if path == CHAT:
        message = ChatCompletion.model_validate(reply).choices[0].message
        return json.loads(message.content or message.tool_calls[0].function.arguments)
    if path == RESPONSES:
        response = Response.model_validate(reply)
        return json.loads(response.output_text or response.output[0].arguments)
    (block,) = Message.model_validate(reply).content
    return block.input if block.type == "tool_use" else json.loads(block.text)


@pytest.mark.parametrize("path", PROTOCOLS)
@pytest.mark.parametrize("tool", [None, "Routing"])
@pytest.mark.parametrize("required", [False, True])
def test_a_reply_has_a_confidence_only_if_required_and_is_counted_by_its_text(path, tool, required):
    model, schema = Model(), with_field("confidence", "number", required=required)
    reply, _ = model.call(path, request(path, ticket(7), schema, tool=tool))
    expected = right_result(7) | ({"confidence": 0.95} if required else {})
    assert value_in(path, reply) == expected
    assert model.stats.output_tokens == tokens(compact(expected))
    assert model.stats.input_tokens > tokens(ticket(7) + compact(schema))


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.sampled_from(list(PROTOCOLS)), st.lists(st.integers(1, 10**6), min_size=1, max_size=20), st.text())
def test_each_packed_row_is_answered_under_its_id(path, numbers, more_text):
    rows = dict(enumerate(numbers, 1))
    lines = [compact({"id": id, "item": ticket(number) + more_text}) for id, number in rows.items()]
    schema = {
        "properties": {"rows": {"type": "array", "items": {"$ref": "#/$defs/row"}}},
        "$defs": {"row": with_field("id", "integer", required=True)},
    }
    model = Model()
    reply, _ = model.call(path, request(path, "\n".join(lines), schema))
    assert value_in(path, reply) == {"rows": [{"id": id, **right_result(rows[id])} for id in rows]}
    assert (model.stats.calls, model.stats.tickets) == (1, len(set(numbers)))


def test_the_task_and_the_cheap_model_are_as_the_manual_says():
    assert tokens(LONG_INSTRUCTIONS) == 300
    right, wrong = [], []
    for number in range(1, 3001):
        said = opinion(CHEAP_MODEL, number)
        (right if said["team"] == right_result(number)["team"] else wrong).append(said["confidence"])
    assert len(wrong) / 3000 == pytest.approx(0.06, abs=0.01)
    ranked_well = mean((high > low) + (high == low) / 2 for high in right[:300] for low in wrong)
    assert ranked_well == pytest.approx(0.7, abs=0.04)


async def test_a_provider_batch_ends_at_once_and_is_billed_at_half_price():
    with ModelServer() as server:
        http = openai.DefaultAioHttpClient(trust_env=False)
        async with openai.AsyncOpenAI(base_url=server.url, api_key="unused", http_client=http) as sdk:
            for path, model in [(CHAT, "strong"), (RESPONSES, CHEAP_MODEL)]:
                bodies = {str(number): request(path, ticket(number), model=model) for number in (2, 3)}
                lines = [
                    {"custom_id": id, "method": "POST", "url": path, "body": bodies[id]} for id in bodies
                ]
                file = await sdk.files.create(file="\n".join(map(compact, lines)).encode(), purpose="batch")
                created = await sdk.batches.create(
                    input_file_id=file.id, endpoint=path, completion_window="24h", metadata={"of": model}
                )
                batch = await sdk.batches.retrieve(created.id)
                assert openai.types.Batch.model_validate(batch.to_dict()).status == "completed"
                output = map(json.loads, (await sdk.files.content(batch.output_file_id)).text.splitlines())
                results = {line["custom_id"]: value_in(path, line["response"]["body"]) for line in output}
                assert results == {"2": right_result(2), "3": right_result(3)}
                assert (await sdk.files.delete(file.id)).deleted
                with pytest.raises(openai.NotFoundError):
                    await sdk.files.retrieve(file.id)
            assert [each.metadata["of"] async for each in sdk.batches.list(limit=1)] == [
                CHEAP_MODEL,
                "strong",
            ]
            await sdk.responses.create(**request(RESPONSES, ticket(2)))
        stats = server.stats()
    strong, cheap, live = (Decimal(line.input + 4 * line.output) / 10**6 for line in stats.tokens)
    assert bill(stats) == strong / 2 + cheap / 10 + live
