"""Learning each kind of provider rate limit. The real scripts run, on a clock that the test moves."""

import heapq
import itertools
import json
import math
import random

import pytest

from queueloop.tracker.scripts import encode, source_of
from tests.support.rate_limits import Bucket, FixedWindow, InFlight, SlidingWindow

EPOCH = 1_800_000_000


class ScriptedRefusals:
    def __init__(self, refusals):
        self._refusals = refusals

    def admit(self, now, in_flight, size):
        return 0.0 if next(self._refusals) else None


class Simulation:
    """Concurrent callers of one provider. Those that must wait share one queue, as in a worker."""

    def __init__(self, client, limit, *, callers=32, latency=0.2, retry_after=None):
        self.limit, self.now = limit, 0.0
        self.admitted = self.refused = self._in_flight = 0
        self._client, self._latency, self._retry_after = client, latency, retry_after
        self._scripts = {
            name: client.register_script(source_of(name).replace('redis.call("TIME")', "{args.clock, 0}"))
            for name in ("reserve", "settle")
        }
        self._events, self._numbers, self._queue, self._random = [], itertools.count(), [], random.Random(0)
        self._asks_at = None
        for caller in range(callers):
            client.hset(f"ql:lease:{caller}", mapping={"batch": "b", "item": caller})
            self._after(caller * 0.002, self._join, str(caller))

    @property
    def is_limited(self):
        return self._client.hexists("ql:model:m", "pace")

    def run(self, seconds):
        """Returns the calls that were admitted a second, and the share that was refused."""
        end, self.admitted, self.refused = self.now + seconds, 0, 0
        while self._events[0][0] < end:
            self.now, _, event, args = heapq.heappop(self._events)
            event(*args)
        self.now = end
        return self.admitted / seconds, self.refused / (self.admitted + self.refused)

    def _after(self, seconds, event, *args):
        jitter = self._random.uniform(0.0005, 0.002)
        heapq.heappush(self._events, (self.now + seconds + jitter, next(self._numbers), event, args))

    def _run(self, script, caller, **args):
        terms = {
            "token": caller,
            "call": caller,
            "model": "m",
            "cost": 0,
            "tokens": 0,
            "clock": EPOCH + self.now,
        }
        return json.loads(self._scripts[script](args=[encode(terms | args)]))

    def _join(self, caller):
        self._queue.append(caller)
        if self._asks_at is None:
            self._ask()

    def _ask(self):
        self._asks_at = None
        while self._queue:
            answer = self._run("reserve", self._queue[0], backoff=2)
            if answer["verdict"] == "granted":
                self._after(0, self._arrive, self._queue.pop(0))
            if answer.get("seconds") != 0:
                if (seconds := answer.get("seconds")) is not None:
                    self._asks_at = self.now + seconds
                    self._after(seconds, self._ask)
                return

    def _arrive(self, caller):
        wait = self.limit and self.limit.admit(self.now, self._in_flight, 1)
        if wait is None:
            self.admitted, self._in_flight = self.admitted + 1, self._in_flight + 1
            self._after(self._latency, self._answer, caller)
        else:
            self.refused += 1
            self._after(
                0, self._settle, caller, "rate_limited", self._retry_after and self._retry_after(wait)
            )

    def _answer(self, caller):
        self._in_flight -= 1
        self._settle(caller, "answered", None)

    def _settle(self, caller, health, cool_down):
        self._run("settle", caller, batch="b", item=caller, texts={}, health=health, cool_down=cool_down)
        self._after(0, self._join, caller)


@pytest.fixture
def client(tracker):
    tracker.client.config_set("appendfsync", "no")
    return tracker.client


@pytest.mark.parametrize(
    ("limit", "latency", "retry_after"),
    [
        (lambda: Bucket(20, 2), 0.2, None),
        (lambda: Bucket(20, 20), 0.01, None),
        (lambda: Bucket(20, 20), 1, math.ceil),
        (lambda: Bucket(20, 100), 0.2, float),
        (lambda: FixedWindow(20, 1), 0.2, None),
        (lambda: FixedWindow(20, 1), 0.2, math.ceil),
        (lambda: SlidingWindow(20, 1), 0.2, None),
        (lambda: SlidingWindow(20, 1), 0.01, math.ceil),
        (lambda: SlidingWindow(20, 5), 0.2, math.ceil),
        (lambda: InFlight(10), 0.5, None),
        (lambda: InFlight(20), 1, math.ceil),
    ],
)
def test_nine_tenths_of_a_hidden_limit_are_reached_with_few_refusals(client, limit, latency, retry_after):
    rate, refused = Simulation(client, limit(), latency=latency, retry_after=retry_after).run(40)

    assert rate >= 0.9 * 20
    assert 0 < refused < 0.05


@pytest.mark.parametrize("retry_after", [None, math.ceil])
def test_the_learnt_rate_follows_a_limit_down_and_up_and_ends_when_it_lifts(client, retry_after):
    bucket = Bucket(20, 10)
    fleet = Simulation(client, bucket, latency=0.8, retry_after=retry_after)
    fleet.run(10)

    for bucket.rate in (8, 20):
        fleet.run(25)
        rate, refused = fleet.run(10)
        assert (rate >= 0.85 * bucket.rate, refused < 0.05) == (True, True)

    fleet.limit = None
    fleet.run(35)
    assert not fleet.is_limited


def test_two_stray_refusals_at_the_start_are_not_taken_for_a_low_limit(client):
    fleet = Simulation(client, ScriptedRefusals(number in (3, 10) for number in itertools.count()), callers=8)
    fleet.run(3)

    assert fleet.run(2)[0] > 0.9 * 8 / 0.2


def test_one_stray_refusal_costs_next_to_nothing_and_is_forgotten(client):
    fleet = Simulation(client, None, callers=8)
    free, _ = fleet.run(5)
    assert not fleet.is_limited

    fleet.limit = ScriptedRefusals(itertools.chain([True], itertools.repeat(False)))
    rate, refused = fleet.run(5)
    assert (rate > 0.95 * free, refused > 0, fleet.is_limited) == (True, True, False)


def test_refusals_that_come_at_any_rate_do_not_slow_the_fleet_for_long(client):
    fleet = Simulation(client, ScriptedRefusals(itertools.cycle([False] * 9 + [True])), callers=8)
    fleet.run(10)

    rate, _ = fleet.run(10)
    assert rate > 0.9 * 8 / 0.2


def test_a_refusal_that_is_heard_an_hour_late_does_not_slow_the_fleet_for_hours(client):
    fleet = Simulation(client, None, callers=1)
    fleet._run("reserve", "0", backoff=2)
    fleet.now = 3600.0
    fleet._run("settle", "0", batch="b", item="0", texts={}, health="rate_limited")
    fleet._run("reserve", "0", backoff=2)

    fleet.now += 60
    assert fleet._run("reserve", "0", backoff=2) == {"verdict": "granted", "seconds": 0}
    assert not fleet.is_limited


def test_a_provider_that_refuses_everything_is_asked_ever_more_rarely(client):
    fleet = Simulation(client, ScriptedRefusals(itertools.repeat(True)))
    fleet.run(30)
    fleet.run(80)
    assert fleet.refused <= 11

    fleet.limit = None
    fleet.run(15)
    assert fleet.run(2)[0] > 0.9 * 32 / 0.2
