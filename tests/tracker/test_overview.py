"""A batch's pace, what counts against its ceilings, and why it is stopped or slow."""

import pytest

from queueloop.api import change_log, manage
from queueloop.core.money import NANO
from queueloop.core.progress import Progress
from queueloop.dashboard.views import overview
from tests.tracker.clock import Desk


def view(desk):
    return overview.batch_view(desk.session, "b")


def causes(desk):
    return [reason.cause for reason in view(desk).reasons]


@pytest.mark.parametrize("seconds_each", [0.5, 300])
def test_the_rate_is_this_runs_and_gives_the_time_left(clock, seconds_each):
    desk = Desk(clock, 141)
    desk.work()
    manage.pause(desk.session, "b")
    assert (view(desk).rate, view(desk).phase) == (None, "stopped")
    clock.time += 5000
    desk.batches.resume("b")
    for _ in range(130):
        held = desk.claim()
        clock.time += seconds_each
        desk.finish(held)
    desk.tick()

    assert view(desk).rate == pytest.approx(1 / seconds_each, rel=0.06)
    assert view(desk).seconds_left == pytest.approx(10 * seconds_each, rel=0.06)


def test_a_batch_says_when_no_live_worker_serves_it(clock):
    desk = Desk(clock, 2)
    desk.tick("run-other", "other")
    assert (causes(desk), view(desk).phase) == (["no_workers"], "waiting")

    desk.tick("run-own", "b")
    desk.claim("run-own")
    assert (causes(desk), view(desk).phase) == ([], "running")

    clock.time += 30
    assert causes(desk) == ["no_workers"]
    desk.tick("worker-all")
    desk.session.fleet.post_notice("worker-all", Progress("the model"))
    assert causes(desk) == ["preparing"]
    assert [(w.name, w.batch, w.items, w.alive) for w in overview.workers(desk.session)] == [
        ("run-other", "other", 0, False),
        ("run-own", "b", 1, False),
        ("worker-all", None, 0, True),
    ]


def test_a_stopped_batch_lacks_a_worker_only_if_one_would_resume_it(clock):
    desk = Desk(clock, 2)
    desk.run("stop", batch="b", cause="outage", message="It is down.", probe_in=30)
    assert causes(desk) == ["outage", "no_workers"]

    manage.pause(desk.session, "b")
    assert causes(desk) == ["user"]


def test_a_pace_that_holds_the_batch_back_is_named_though_no_call_had_to_wait(clock):
    desk = Desk(clock, 2, held_to="48 calls a second", held_until=clock.time + 3)
    desk.tick()
    desk.claim()
    (reason,) = view(desk).reasons
    assert reason.cause == "pace" and "about 48 calls a second" in reason.message

    clock.time += 4
    assert causes(desk) == []


@pytest.mark.parametrize(
    ("fields", "terms", "cause"),
    [
        ({"max_cost": 100}, {}, "near_ceiling"),
        ({"requests_per_minute": 20}, {}, "rate_limit"),
        ({"tokens_per_minute": 15}, {}, "rate_limit"),
        ({}, {"slots": 1}, "model_busy"),
    ],
)
def test_a_call_that_has_to_wait_says_why_until_it_is_over(clock, fields, terms, cause):
    desk = Desk(clock, 2, **fields)
    desk.tick()
    assert [desk.reserve(desk.claim(), 60, **terms) for _ in range(2)] == ["granted", "wait"]
    assert causes(desk) == [cause]

    clock.time += 4
    assert causes(desk) == []


def test_a_cool_down_says_when_it_ends_and_a_failing_provider_is_named(clock):
    desk = Desk(clock, 1)
    desk.tick()
    desk.reserve(held := desk.claim(), 1)
    desk.settle(held, 0, cool_down=30, health="failed")
    desk.finish(held, "pending", delay=5)

    assert causes(desk) == ["cool_down", "provider", "waiting"]
    assert view(desk).reasons[0].until == pytest.approx(clock.time + 30, abs=0.1)


@pytest.mark.parametrize(
    ("fields", "per", "used"),
    [({}, "batch", 5), ({"per": "day"}, "day", 2), ({"per": "day", "firing": "f1"}, "firing", 5)],
)
def test_a_ceiling_shows_the_spend_that_counts_against_it(clock, fields, per, used):
    desk = Desk(clock, 3, max_cost=9 * NANO, max_monthly_cost=50 * NANO, max_failures=0.5, **fields)
    desk.work("failed", "stuck", cost=3 * NANO)
    clock.time += 86400
    desk.work(cost=2 * NANO)

    assert [(c.setting, c.limit, c.used, c.per) for c in view(desk).ceilings] == [
        ("max_cost", 9, used, per),
        ("max_monthly_cost", 50, 5, "month"),
        ("max_failures", 0.5, 1 / 3, "run"),
    ]
    held = desk.claim()
    assert desk.reserve(held, (9 - used) * NANO + 1) == "stopped"
    stop = view(desk).reasons[0]
    assert (stop.cause, stop.stops, stop.until is not None) == ("cost", True, per == "day")


def test_the_log_of_changes_is_bounded_and_keeps_equal_changes_apart(clock):
    session = Desk(clock).session
    change_log.note_change(session, "first", "pause")
    for batch in ["b"] * 4998 + ["b2", "b"]:
        change_log.note_change(session.acting_as("Ines"), batch, "pause")

    assert change_log.changes(session, "first") == []
    assert len(change_log.changes(session, "b", 5000)) == 4999
    assert [(change.who, change.batch) for change in change_log.changes(session, limit=2)] == [
        ("Ines", "b"),
        ("Ines", "b2"),
    ]
