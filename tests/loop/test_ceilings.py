"""Ceilings and rates, judged by the provider's own count."""

import asyncio
import itertools
from dataclasses import replace

import pytest

from queueloop.api import manage, questions
from tests.support.model_server import say, submit, tool
from tests.support.project import ticket, wait_until

DONE = submit({"team": "tech"})


def billed(model):
    return (model.input_tokens * 1 + model.output_tokens * 2) / 1e6


def most_expensive(call):
    """A provider that counts a token for every byte, and a model that uses its whole output cap."""
    return DONE.using((call.size, call.body["max_tokens"]))


@pytest.mark.parametrize("script", [most_expensive, lambda _: DONE.using((300, 600))], ids=["worst", "usual"])
def test_with_64_calls_in_parallel_the_bill_stays_under_the_ceiling_and_nearly_reaches_it(rig, script):
    async def once_all_are_in_flight(call):
        while rig.model.peak < 64:
            await asyncio.sleep(0.02)
        return script(call)

    rig.model.latency = 0.01
    rig.start(once_all_are_in_flight, rows=500, settings={"concurrency": 64, "max_cost": 0.5})
    rig.model.wait_for(lambda: rig.model.peak == 64)
    rig.wait()

    worst_call = 0.008
    assert rig.summary.stopped_by == "cost"
    assert 0.5 - worst_call < billed(rig.model) <= 0.5
    assert rig.summary.cost == pytest.approx(billed(rig.model))
    assert rig.summary.failed == 0


def test_a_restart_keeps_the_spend_and_the_ceiling_and_raising_it_continues(rig):
    rig.run(most_expensive, rows=20, settings={"max_cost": 0.03})
    calls = len(rig.model.calls)
    assert 0 < calls < 20

    for settings in ({"max_cost": 0.03}, {}):
        rig.run(most_expensive, rows=20, settings=settings)
        assert (rig.summary.stopped_by, len(rig.model.calls)) == ("cost", calls)

    rig.run(most_expensive, rows=20, settings={"max_cost": 1})
    assert (rig.summary.completed, rig.summary.stopped_by, len(rig.model.calls)) == (20, None, 20)


def test_an_answer_does_not_replace_the_ceiling_with_that_of_the_settings(rig):
    asks = tool("ask", question="Which?").using((1000, 2048))
    rows = rig.run(lambda _: asks, rows=20, settings={"max_cost": 0.02, "concurrency": 1})
    generous = replace(rig.session, settings=rig.session.settings.model_copy(update={"max_cost": 20}))

    questions.answer(generous, rig.batch, rows[0].id, "that one")
    rig.wait()

    assert rig.summary.stopped_by == "cost"
    assert billed(rig.model) <= 0.02


def test_a_reply_without_usage_is_not_free(rig):
    rig.run(lambda _: DONE.using(None), rows=50, settings={"max_cost": 0.03})

    assert rig.summary.stopped_by == "cost"
    assert len(rig.model.calls) < 10


def test_a_model_of_unknown_price_has_a_token_ceiling_by_default_and_no_cost(rig):
    rows = rig.run(lambda _: DONE.using((9_000_000, 1)), rows=9, settings={"price": None, "concurrency": 1})

    assert (rig.summary.stopped_by, rig.summary.completed, rig.summary.cost) == ("tokens", 3, None)
    assert rows[0].cost is None


def test_the_token_ceiling_is_hard(rig):
    rig.run(most_expensive, rows=50, settings={"max_tokens": 40_000})

    assert rig.summary.stopped_by == "tokens"
    assert 30_000 < rig.model.input_tokens + rig.model.output_tokens <= 40_000


def test_an_item_over_its_own_ceiling_fails_alone(rig):
    def script(call):
        return (say("Hm.") if ticket(call) == 0 else DONE).using((call.size, 2048))

    rows = rig.run(script, rows=3, settings={"max_item_cost": 0.015})

    assert [row.status for row in rows] == ["failed", "completed", "completed"]
    assert rows[0].error.kind == "item_cost"
    assert rows[0].cost <= 0.015


def test_the_time_ceiling_stops_a_run_and_the_next_run_has_its_own(rig):
    rig.model.latency = 0.3
    rig.run(lambda _: DONE, rows=40, settings={"max_time": "1s", "concurrency": 2})
    assert rig.summary.stopped_by == "time"

    first = rig.summary.completed
    rig.run(lambda _: DONE, rows=40)
    assert rig.summary.stopped_by == "time" and rig.summary.completed > first

    rig.model.latency = 0
    rig.run(lambda _: DONE, rows=40, settings={"max_time": "1h"})
    assert (rig.summary.completed, len(rig.model.calls)) == (40, 40)


def test_too_large_a_share_of_failures_stops_the_batch(rig):
    rig.run(
        lambda _: say("", finish="content_filter"), rows=200, settings={"max_failures": 0.2, "concurrency": 1}
    )

    assert (rig.summary.stopped_by, rig.summary.failed) == ("failures", 5)


def test_requests_are_spread_over_the_minute(rig):
    rig.run(lambda _: DONE, rows=11, settings={"requests_per_minute": 300})

    # The first call also opens the connection, so it may arrive late.
    times = [call.time for call in rig.model.calls[1:]]
    assert times[-1] - times[0] > 8 * 0.2
    assert max(later - earlier for earlier, later in itertools.pairwise(times)) >= 0.19


def test_a_minutes_tokens_are_not_passed(rig):
    rig.start(most_expensive, rows=30, settings={"tokens_per_minute": 20_000})
    wait_until(lambda: rig.summary.completed >= 4)

    with pytest.raises(TimeoutError):
        rig.model.wait_for(lambda: rig.model.input_tokens + rig.model.output_tokens > 20_000, timeout=2)
    assert rig.summary.stopped_by is None


def test_a_pause_takes_effect_at_the_next_step_and_the_attempt_goes_on_from_there(rig):
    def script(call):
        if call.number == 1:
            manage.pause(rig.session, rig.batch)
            return tool("read_output")
        return DONE

    assert rig.one(script).status == "pending"
    assert (rig.summary.stopped_by, len(rig.model.calls)) == ("user", 1)
    assert rig.one(script).status == "pending"  # running it again does not undo a pause

    manage.resume(rig.session, rig.batch)

    assert [(row.status, row.attempts, row.steps) for row in rig.wait()] == [("completed", 1, 2)]
    assert len(rig.model.calls) == 2
