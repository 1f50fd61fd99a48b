"""The imitations' answers are held against the types of the providers' own SDKs."""

import json

import anthropic.types.messages as claude
import openai.types
import pytest
from google import genai

from queueloop.models.batch_api.types import NotCreated
from tests.models.batch_api.steps import create, ended, nothing, only
from tests.models.wire_formats import request
from tests.support.batch_apis import KEY
from tests.support.model_server import http_error, say, submit


@pytest.fixture
async def states(service, client):
    """A provider batch in each state that the provider has, as the wire describes them."""
    answers = [say("Hi"), submit({"a": 1}), http_error(400, "no"), say("cut", "length")]
    service.script = lambda prompt: answers[prompt.number % 4]
    await ended(client, await create(client, 4))
    service.expire(after=1)
    await ended(client, await create(client))
    service.add_other_batch()
    service.add_other_batch(ended=False)
    return [service.wire.describe(batch) for batch in (*service.batches, *service.other_batches)]


def result_lines(service):
    files = [content for name, content in service.files.items() if "batch" in name]
    return [json.loads(line) for content in files for line in content.splitlines()]


@only("openai", "compatible")
async def test_openai(service, states):
    statuses = [openai.types.Batch.model_validate(each).status for each in states]
    assert statuses == ["completed", "expired", "cancelled", "in_progress"]
    reply = (
        openai.types.responses.Response if service.provider == "openai" else openai.types.chat.ChatCompletion
    )
    responses = [line["response"] for line in result_lines(service) if line["response"]]
    assert len(responses) == 5
    for response in responses:
        if response["status_code"] == 200:
            reply.model_validate(response["body"])
        else:
            openai.types.ErrorObject.model_validate(response["body"]["error"])


@only("anthropic")
async def test_anthropic(service, states):
    statuses = [claude.MessageBatch.model_validate(each).processing_status for each in states]
    assert statuses == ["ended", "ended", "ended", "in_progress"]
    results = [claude.MessageBatchIndividualResponse.model_validate(line) for line in result_lines(service)]
    assert {line.result.type for line in results} == {"succeeded", "errored", "expired", "canceled"}


@only("google")
async def test_gemini(service, states):
    service.page_size = 3
    with genai.Client(
        vertexai=False, api_key=KEY, http_options={"base_url": service.url, "api_version": "v1beta"}
    ) as sdk:
        jobs = list(sdk.batches.list())[::-1]
    assert [job.state.name[10:] for job in jobs] == ["SUCCEEDED", "EXPIRED", "CANCELLED", "RUNNING"]
    assert jobs[0].dest.file_name in service.files
    for line in result_lines(service):
        if "response" in line:
            assert genai.types.GenerateContentResponse.model_validate(line["response"]).candidates
        else:
            assert genai.types.JobError.model_validate(line["error"]).code == 3


@only("anthropic", "google")
async def test_a_doubled_id_is_refused(client):
    with pytest.raises(NotCreated):
        await client.create("a", [await client.encode("a-1", request())] * 2, nothing)
