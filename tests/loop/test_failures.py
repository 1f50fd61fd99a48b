"""The three kinds of failure, for every kind of reply that providers give."""

import asyncio
import itertools

import pytest

from queueloop.api import manage
from queueloop.models.choice import choose_model
from tests.support.model_server import drop, hang, http_error, raw, say, submit
from tests.support.project import ticket, wait_until
from tests.support.rig import in_turn

DONE = submit({"team": "tech"}, usage=(100, 10))
TRANSIENT = {
    "429": http_error(429, "Rate limit reached"),
    "500": http_error(500),
    "502": http_error(502),
    "503": http_error(503),
    "529": http_error(529, "Overloaded", "overloaded_error"),
    "408": http_error(408),
    "409": http_error(409),
    "timeout": hang(),
    "reset": drop(),
    "html": raw("<html>Gateway</html>", "text/html"),
    "no choices": raw('{"choices": []}'),
    "broken json": raw('{"choices": ['),
}
OF_THE_BATCH = {
    "no quota": (http_error(429, "You exceeded your current quota", "insufficient_quota"), "quota"),
    "402": (http_error(402, "Payment required"), "quota"),
    "401": (http_error(401, "Incorrect API key"), "auth"),
    "403": (http_error(403, "Forbidden"), "auth"),
    "unknown model": (http_error(404, "The model does not exist", code="model_not_found"), "model"),
    "bad parameter": (http_error(400, "Unsupported parameter", "invalid_request_error"), "model"),
    "501": (http_error(501, "this server does not do that", "not_supported_error"), "model"),
    "wait for days": (http_error(429, "Rate limit", headers={"Retry-After": "200000"}), "quota"),
}
OF_THE_ITEM = {
    "context": (
        http_error(400, "maximum context length exceeded", code="context_length_exceeded"),
        "too_large",
    ),
    "llama.cpp context": (
        http_error(400, "request exceeds the context", "exceed_context_size_error"),
        "too_large",
    ),
    "413": (http_error(413), "too_large"),
    "over the minute": (http_error(429, "Request too large for m on tokens per min", "tokens"), "too_large"),
    "400 for it alone": (http_error(400, "Invalid input", "invalid_request_error"), "rejected"),
    "403 for it alone": (http_error(403, "Blocked by the gateway"), "rejected"),
    "500 for it alone": (http_error(500), "provider"),
    "truncated": (
        say('{"tool": "submit", "args": {"result": {"team": "tech"}}}', finish="length"),
        "truncated",
    ),
    "refused": (say("", finish="content_filter"), "refused"),
}


@pytest.mark.parametrize("name", TRANSIENT)
def test_a_transient_failure_is_retried_at_no_cost_in_attempts(rig, name):
    row = rig.one(in_turn(TRANSIENT[name], DONE), limits={"model_timeout": 2})

    assert (row.status, row.attempts, row.steps) == ("completed", 1, 1)
    assert len(rig.trace(row)[0]["retried"]) == 1
    may_be_billed = name in ("timeout", "reset", "html", "no choices", "broken json")
    assert (row.cost > 0.00012) == may_be_billed


@pytest.mark.parametrize("name", OF_THE_BATCH)
def test_a_failure_of_the_batch_pauses_it_within_a_few_calls_and_fails_nothing(rig, name):
    reply, cause = OF_THE_BATCH[name]
    rig.run(lambda _: reply, rows=30, settings={"concurrency": 2})

    summary = rig.summary
    assert (summary.stopped_by, summary.pending, summary.cost) == (cause, 30, 0)
    assert len(rig.model.calls) <= 4

    rows = rig.run(lambda _: DONE, rows=30)
    assert {(row.status, row.attempts) for row in rows} == {("completed", 1)}


@pytest.mark.parametrize("name", OF_THE_ITEM)
@pytest.mark.parametrize("tickets", [1, 4])
def test_a_failure_of_one_item_fails_it_alone_and_is_named(rig, name, tickets):
    reply, kind = OF_THE_ITEM[name]
    first, *others = rig.run(lambda call: reply if ticket(call) == 0 else DONE, rows=tickets)

    assert (first.status, first.error.kind) == ("failed", kind)
    assert [row.status for row in others] == ["completed"] * (tickets - 1)


def test_a_provider_that_stays_down_pauses_the_batch_and_a_standing_worker_resumes_it(rig):
    rig.start(lambda _: http_error(503), rows=100, settings={"concurrency": 32})
    wait_until(lambda: rig.summary.stopped_by == "outage")
    assert rig.summary.failed == 0
    assert len(rig.model.calls) < 32 * 3  # every item's five tries would be 160

    rig.model.script = lambda _: DONE
    wait_until(lambda: rig.summary.completed == 100)
    assert {row.attempts for row in rig.rows} == {1}


def test_waits_between_tries_double(rig):
    rig.one(in_turn(*[http_error(500)] * 3, DONE))

    gaps = [later.time - earlier.time for earlier, later in itertools.pairwise(rig.model.calls)]
    assert all(gap >= least for gap, least in zip(gaps, [0.05, 0.1, 0.2], strict=True))


def test_retry_after_holds_every_item_and_costs_no_attempt(rig):
    async def script(call):
        if call.number == 1:
            while len(rig.model.calls) < 4:
                await asyncio.sleep(0.01)
            return http_error(429, "Slow down", headers={"Retry-After": "2"})
        await asyncio.sleep(0.7 if call.number <= 4 else 0)
        return DONE

    rows = rig.run(script, rows=12, settings={"concurrency": 4})

    assert {(row.status, row.attempts) for row in rows} == {("completed", 1)}
    assert rig.model.calls[4].time - rig.model.calls[3].time >= 2


@pytest.mark.parametrize("headers", [{"Retry-After": "0.1"}, {}])
def test_an_outage_that_ends_after_the_last_try_costs_no_attempt(rig, headers):
    down = http_error(503, headers=headers)
    row = rig.one(lambda call: down if call.number <= 5 else DONE, limits={"attempts": 1})

    assert row.status == "completed"


def test_a_retry_on_a_model_that_does_not_exist_can_be_mended(rig):
    replies = {
        "scripted": OF_THE_ITEM["refused"][0],
        "typo": OF_THE_BATCH["unknown model"][0],
        "strong": DONE,
    }
    rig.run(lambda call: replies[call.body["model"]])

    for name, status in [("typo", "pending"), ("strong", "completed")]:
        manage.retry(rig.session, rig.batch, model=choose_model(name, rig.model.url, "1,2"))
        assert rig.wait()[0].status == status


def test_a_server_that_is_still_loading_is_waited_for_beyond_the_usual_tries(rig):
    row = rig.one(in_turn(*[http_error(503, "Loading model", "unavailable_error")] * 8, DONE))

    assert (row.status, row.attempts) == ("completed", 1)


def test_an_input_that_the_provider_finds_too_long_is_shrunk_and_a_result_from_its_start_is_doubted(rig):
    too_long = OF_THE_ITEM["context"][0]
    (row,) = rig.run(lambda call: too_long if call.size > 10_000 else DONE, [{"text": "word " * 5000}])

    assert (row.status, [gap.kind for gap in row.incomplete]) == ("needs_review", ["input_shortened"])


def test_retry_takes_only_the_kind_asked_for(rig):
    replies = {0: OF_THE_ITEM["refused"][0], 1: OF_THE_ITEM["413"][0]}
    rig.run(lambda call: replies[ticket(call)], rows=2)
    rig.model.script = lambda _: DONE

    assert manage.retry(rig.session, rig.batch, ["refused"]) == 1

    assert [row.status for row in rig.wait()] == ["completed", "failed"]
