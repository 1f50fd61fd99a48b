"""A batch's rate, what counts against its ceilings, and why it is stopped or slow."""

import pytest

from queueloop.api import change_log, manage
from queueloop.core.money import NANO
from queueloop.core.progress import Progress
from queueloop.dashboard.views import overview
from tests.tracker.driver import TrackerDriver


def view(driver):
    return overview.batch_view(driver.session, "b")


def causes(driver):
    return [reason.cause for reason in view(driver).reasons]


@pytest.mark.parametrize("seconds_each", [0.5, 300])
def test_the_rate_is_this_runs_and_gives_the_time_left(clock, seconds_each):
    driver = TrackerDriver(clock, 141)
    driver.work()
    manage.pause(driver.session, "b")
    assert (view(driver).rate, view(driver).phase) == (None, "stopped")
    clock.time += 5000
    driver.batches.resume("b")
    for _ in range(130):
        lease = driver.claim()
        clock.time += seconds_each
        driver.finish(lease)
    driver.tick()

    assert view(driver).rate == pytest.approx(1 / seconds_each, rel=0.06)
    assert view(driver).seconds_left == pytest.approx(10 * seconds_each, rel=0.06)


def test_a_batch_says_when_no_live_worker_serves_it(clock):
    driver = TrackerDriver(clock, 2)
    driver.tick("run-other", "other")
    assert (causes(driver), view(driver).phase) == (["no_workers"], "waiting")

    driver.tick("run-own", "b")
    driver.claim("run-own")
    assert (causes(driver), view(driver).phase) == ([], "running")

    clock.time += 30
    assert causes(driver) == ["no_workers"]
    driver.tick("worker-all")
    driver.session.fleet.post_progress("worker-all", Progress("the model"))
    assert causes(driver) == ["preparing"]
    assert [(w.name, w.batch, w.items, w.alive) for w in overview.workers(driver.session)] == [
        ("run-other", "other", 0, False),
        ("run-own", "b", 1, False),
        ("worker-all", None, 0, True),
    ]


def test_a_stopped_batch_lacks_a_worker_only_if_one_would_resume_it(clock):
    driver = TrackerDriver(clock, 2)
    driver.run("stop", batch="b", cause="outage", message="It is down.", probe_in=30)
    assert causes(driver) == ["outage", "no_workers"]

    manage.pause(driver.session, "b")
    assert causes(driver) == ["user"]


def test_a_learnt_rate_limit_that_holds_the_batch_back_is_named_though_no_call_had_to_wait(clock):
    driver = TrackerDriver(clock, 2, held_to="48 calls a second", held_until=clock.time + 3)
    driver.tick()
    driver.claim()
    (reason,) = view(driver).reasons
    assert reason.cause == "pace" and "about 48 calls a second" in reason.message

    clock.time += 4
    assert causes(driver) == []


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
    driver = TrackerDriver(clock, 2, **fields)
    driver.tick()
    assert [driver.reserve(driver.claim(), 60, **terms) for _ in range(2)] == ["granted", "wait"]
    assert causes(driver) == [cause]

    clock.time += 4
    assert causes(driver) == []


def test_a_cool_down_says_when_it_ends_and_a_failing_provider_is_named(clock):
    driver = TrackerDriver(clock, 1)
    driver.tick()
    driver.reserve(lease := driver.claim(), 1)
    driver.settle(lease, 0, cool_down=30, health="failed")
    driver.finish(lease, "pending", delay=5)

    assert causes(driver) == ["cool_down", "provider", "waiting"]
    assert view(driver).reasons[0].until == pytest.approx(clock.time + 30, abs=0.1)


@pytest.mark.parametrize(
    ("fields", "per", "used"),
    [({}, "batch", 5), ({"per": "day"}, "day", 2), ({"per": "day", "firing": "f1"}, "firing", 5)],
)
def test_a_ceiling_shows_the_spend_that_counts_against_it(clock, fields, per, used):
    driver = TrackerDriver(
        clock, 3, max_cost=9 * NANO, max_monthly_cost=50 * NANO, max_failures=0.5, **fields
    )
    driver.work("failed", "stuck", cost=3 * NANO)
    clock.time += 86400
    driver.work(cost=2 * NANO)

    assert [(c.setting, c.limit, c.used, c.per) for c in view(driver).ceilings] == [
        ("max_cost", 9, used, per),
        ("max_monthly_cost", 50, 5, "month"),
        ("max_failures", 0.5, 1 / 3, "run"),
    ]
    lease = driver.claim()
    assert driver.reserve(lease, (9 - used) * NANO + 1) == "stopped"
    stop = view(driver).reasons[0]
    assert (stop.cause, stop.stops, stop.until is not None) == ("cost", True, per == "day")


def test_the_change_log_is_bounded_and_keeps_equal_changes_apart(clock):
    session = TrackerDriver(clock).session
    change_log.log_change(session, "first", "pause")
    for batch in ["b"] * 4998 + ["b2", "b"]:
        change_log.log_change(session.acting_as("Ines"), batch, "pause")

    assert change_log.changes(session, "first") == []
    assert len(change_log.changes(session, "b", 5000)) == 4999
    assert [(change.who, change.batch) for change in change_log.changes(session, limit=2)] == [
        ("Ines", "b"),
        ("Ines", "b2"),
    ]
