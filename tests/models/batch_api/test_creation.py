import time
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from queueloop.errors import BatchStop
from queueloop.models.batch_api import connection
from queueloop.models.batch_api.client import open_batch_client
from queueloop.models.batch_api.types import NotCreated, QueueFull, Undecided, batch_discount, has_batch_api
from queueloop.models.chat import CallFailed, ErrorKind
from queueloop.models.choice import URL_VARIABLES, choose_model
from queueloop.models.prices import BatchPricing, Pricing
from tests.models.batch_api.steps import LABEL, collect, create, creation_path, ended, only
from tests.models.wire_formats import request
from tests.support.batch_apis import KEY
from tests.support.model_server import drop, hang, http_error, raw


async def test_a_lost_reply_is_found_among_other_peoples(service, client):
    service.page_size, service.lose_create_reply, since = 2, 1, time.time()
    with pytest.raises(CallFailed) as lost:
        await create(client)
    assert not isinstance(lost.value, NotCreated)
    service.batches[0].created -= 120  # the provider's clock is behind
    for age in (0, 1, 2, *range(200_000, 200_020)):
        service.add_other_batch(3, age=age)
    service.wait_for(lambda: service.batches[0].ended)

    handle = await client.find(LABEL, since=since, count=3, known=())
    assert [batch.id for batch in service.batches] == [handle["id"]]
    assert len(await collect(client, handle)) == 3
    service.http_requests.clear()
    assert await client.find("f" * 16, since=since, count=4, known=()) is None
    assert len(service.http_requests) == 3  # of 12 pages


@only("anthropic")
async def test_without_a_label_it_is_undecided_while_a_candidate_runs(service, client):
    other = service.add_other_batch(3, ended=False)
    with pytest.raises(Undecided):
        await client.find(LABEL, since=time.time(), count=3, known=())
    assert await client.find(LABEL, since=time.time(), count=3, known={other.id}) is None
    await ended(client, handle := await create(client))
    assert (await client.find(LABEL, since=time.time(), count=3, known=()))["id"] == handle["id"]


@only("openai", "anthropic", "google")
async def test_a_broken_listing_does_not_say_that_there_is_none(service, client):
    for answer in (
        http_error(500),
        raw("<p>Hi</p>", "text/html"),
        raw('{"error": {"message": "x"}}'),
        drop(),
    ):
        service.fail_next("/batches", answer)
        with pytest.raises(CallFailed):
            await client.find(LABEL, since=time.time(), count=3, known=())
    assert await client.find(LABEL, since=time.time(), count=3, known=()) is None


@only("openai", "anthropic", "google")
async def test_creation_is_sent_once_and_says_whether_it_may_have_happened(service, client):
    cases = [
        (http_error(401, f"bad key {KEY}"), NotCreated, ErrorKind.AUTH),
        (http_error(400, "credit balance is too low"), NotCreated, ErrorKind.QUOTA),
        (http_error(500), CallFailed, ErrorKind.TRANSIENT),
        (http_error(408), CallFailed, ErrorKind.TRANSIENT),
        (raw("{}"), CallFailed, ErrorKind.TRANSIENT),
        (drop(), CallFailed, ErrorKind.TRANSIENT),
    ]
    for answer, error_class, kind in cases:
        service.fail_next(creation_path(service), answer)
        with pytest.raises(CallFailed) as failed:
            await create(client, 1)
        assert (type(failed.value), failed.value.kind) == (error_class, kind)
        assert KEY not in str(failed.value)
        assert error_class is CallFailed or service.files == {}
    assert service.batches == []


@only("openai", "google")
async def test_nothing_is_created_after_a_failed_upload_or_a_refusal_by_the_caller(service, client):
    async def refuse():
        assert len(service.files) == 1
        raise LookupError("paused")

    service.fail_next("/files", http_error(500))
    with pytest.raises(NotCreated):
        await create(client, before=refuse)
    with pytest.raises(LookupError, match="paused"):
        await create(client, before=refuse)
    assert (service.batches, service.files) == ([], {})


@only("anthropic")
async def test_with_no_connection_nothing_is_created(service):
    with type(service)("anthropic", service.script) as stopped:
        client = open_batch_client(choose_model(stopped.model, stopped.url, None))
    with pytest.raises(NotCreated, match="cannot be reached"):
        await create(client)


async def test_a_full_queue_is_told_from_other_failures(service, client):
    service.queue_limit = 2
    if service.provider in ("anthropic", "google"):
        with pytest.raises(QueueFull):
            await create(client)
    else:
        handle = await create(client)
        status = await ended(client, handle)
        assert status.queue_full and "Enqueued token limit" in str(status.failure)
        assert await collect(client, handle) == {}
    service.fail_next(creation_path(service), http_error(413))
    with pytest.raises(QueueFull):
        await create(client)


@only("openai", "google")
async def test_a_failed_provider_batch_says_why(service, client):
    service.hold = True
    handle = await create(client)
    service.batches[0].error = "invalid_request", "line 2 is invalid"
    service.end(service.batches[0], "failed")
    status = await client.status(handle)
    assert (status.ended, status.queue_full, status.failure.kind) == (True, False, ErrorKind.REJECTED)
    assert "line 2 is invalid" in str(status.failure)


@only("google")
async def test_a_silent_server_is_given_up(service, client, monkeypatch):
    monkeypatch.setattr(connection, "REQUEST_SECONDS", 0.05)
    service.fail_next("/batches", hang())
    with pytest.raises(CallFailed, match="timed out"):
        await client.status({"id": "batches/1"})


@only("openai")
async def test_a_request_that_cannot_be_encoded_is_rejected(client):
    with pytest.raises(CallFailed) as failed:
        await client.encode("a", request(images=(None,)))
    assert failed.value.kind is ErrorKind.REJECTED


@only("openai", "anthropic", "google")
async def test_a_providers_key_does_not_go_to_another_server(service, monkeypatch):
    monkeypatch.delenv(URL_VARIABLES[service.provider])
    monkeypatch.setenv("QUEUELOOP_API_KEY", "gateway-key")
    monkeypatch.setenv("OPENAI_ORG_ID", KEY)
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", KEY)
    client = open_batch_client(choose_model(service.model, service.url, None))
    assert len(await collect(client, await create(client))) == 3
    for _, _, headers in service.http_requests:
        assert "gateway-key" in str(list(headers.values())) and KEY not in str(list(headers.values()))


def test_a_missing_key_stops_the_batch(monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    with pytest.raises(BatchStop, match="ANTHROPIC_API_KEY"):
        open_batch_client(choose_model("claude-haiku-4-5", None, None))


def test_only_the_three_providers_models_are_taken_to_cost_half():
    url = "http://127.0.0.1:1/v1"
    names = ("gpt-6-luna", "openai:tuned", "anthropic:claude-x", "google:gemini-x", "gpt-oss-20b", "llama")
    assert [batch_discount(choose_model(name, url, None)) for name in names] == [0.5] * 4 + [1.0] * 2
    assert not any(has_batch_api(choose_model(name, None, None)) for name in ("none", "local", "ollama:x"))


@pytest.mark.parametrize(
    "name", ["openai:gpt-6-luna", "anthropic:claude-haiku-4-5", "google:gemini-3.5-flash"]
)
@pytest.mark.parametrize("price", [None, (Decimal(2), Decimal(8))])
def test_batch_prices_are_half_the_live_ones(name, price):
    live, batch = Pricing(*name.split(":"), price), BatchPricing(*name.split(":"), price, 0.5)
    for tokens in (1000, 300_000):
        assert 2 * batch.spend(tokens, 100).cost == live.spend(tokens, 100).cost
        assert batch.spend(tokens, 100, cache_write=tokens).cost <= batch.worst_case(tokens, 100).cost


def test_a_batch_price_is_that_of_its_day():
    prices, promotion_end = BatchPricing("openai", "gpt-5.6", None, 0.5), datetime(2026, 12, 1, tzinfo=UTC)
    before, after = (prices.at(promotion_end + timedelta(days=days)).spend(1000, 0) for days in (-1, 1))
    assert before.cost < after.cost
