"""A clock that is set changes the length of no wait."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.tracker.scripts import OUT_OF_MEMORY_MESSAGE
from tests.tracker.driver import START, FakeClockConnection, TrackerDriver

JUMPS = [-3600, 3600, -400 * 86400]


def tick(driver, elapsed=0):
    return driver.session.fleet.tick("w", None, standing=True, elapsed=elapsed)


def advance(driver, seconds, jump=0):
    driver.clock.time += seconds + jump
    return tick(driver, seconds)


@pytest.mark.parametrize("jump", JUMPS)
@pytest.mark.parametrize(
    ("ceilings", "ending", "seconds"),
    [
        ({"requests_per_minute": 2}, {}, 30),
        ({"tokens_per_minute": 15}, {}, 61),
        ({}, {"health": "failed", "cool_down": 20}, 20),
        ({}, {"health": "rate_limited", "cool_down": 20}, 20),
    ],
)
def test_a_call_waits_as_long_as_it_was_going_to(clock, jump, ceilings, ending, seconds):
    driver = TrackerDriver(clock, 2, **ceilings)
    first, second = driver.claim(), driver.claim()
    driver.reserve(first, 1)
    driver.settle(first, 1, **ending)
    clock.time += jump
    assert driver.reserve(second, 1, elapsed=0) == "wait"  # before any tick has seen the jump
    advance(driver, seconds - 3)
    assert driver.reserve(second, 1) == "wait"
    advance(driver, 5)
    assert driver.reserve(second, 1) == "granted"


@pytest.mark.parametrize("jump", JUMPS)
def test_delays_leases_probes_and_the_time_ceiling_keep_their_length(clock, jump):
    driver = TrackerDriver(clock, 3, max_seconds=1500)
    driver.finish(driver.claim(), "pending", delay=100)
    driver.claim("dead")
    driver.run("stop", batch="b", cause="outage", message="Down.", probe_in=1100)

    def after(seconds, jump=0):
        for _ in range(seconds // 50):
            wanted, jump = advance(driver, 50, jump), 0
        state = driver.batches.state("b")
        return state.waiting, state.summary.running, wanted

    tick(driver)
    assert after(50, jump) == (1, 1, {})
    assert after(900) == (0, 1, {})
    assert after(100) == (0, 0, {})
    assert after(100) == (0, 0, {"b": 1})
    driver.batches.resume("b")
    driver.finish(driver.claim())
    assert after(1450, jump) == (0, 0, {"b": 2})
    after(100)
    assert driver.batches.state("b").summary.stopped_by == "time"


def test_a_worker_that_was_emptying_for_a_suspect_is_not_held_by_a_key_that_expires_late(clock):
    driver = TrackerDriver(clock, 1)
    tick(driver)
    clock.client.set("ql:drain:w", 1, ex=3602)
    assert driver.claim() is None
    clock.time -= 3600
    assert driver.claim()


def test_time_goes_on_in_a_full_redis(clock):
    driver = TrackerDriver(clock, 1)
    tick(driver)
    clock.client.config_set("maxmemory", 1)
    try:
        for _ in range(10):
            advance(driver, 0.5)
    finally:
        clock.client.config_set("maxmemory", 0)
    assert driver.batches.state("b").summary.stop_message == OUT_OF_MEMORY_MESSAGE
    assert not clock.client.hexists("ql:clock", "jumped")


STEP = st.tuples(
    st.sampled_from([0.3, 0.7, 4.3]),
    st.sampled_from([0, 0, -3600, 3600, -86400 * 30, 45, -45]),
    st.sampled_from(["answered", "answered", "rate_limited", "failed"]),
    st.sampled_from([None, None, 2.15]),
)


@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(steps=st.lists(STEP, min_size=8, max_size=20))
def test_a_batch_goes_the_same_way_with_jumps_as_without(server, steps):
    def simulate(with_jumps):
        clock = FakeClockConnection(server.url)
        driver, seen, in_flight = TrackerDriver(clock, 1, requests_per_minute=150, max_seconds=40), [], False
        held = driver.claim()
        call = {"token": held["token"], "call": "c", "model": "m", "cost": 1, "tokens": 1}
        for seconds, jump, health, cool_down in steps:
            advance(driver, seconds)
            clock.time += jump * with_jumps
            if in_flight:
                ending = {"health": health, "cool_down": cool_down, "batch": "b", "item": held["item"]}
                answer = driver.run("settle", **call, **ending, texts={}, elapsed=0)
                seen += [answer["now"] - START, max(0, answer["answered"] - START)]
                in_flight = False
            else:
                answer = driver.run("reserve", **call, backoff=1, elapsed=0)
                seen += [answer["verdict"], answer.get("seconds")]
                in_flight = answer["verdict"] == "granted"
        clock.close()
        return seen

    assert simulate(True) == pytest.approx(simulate(False), abs=0.01)
