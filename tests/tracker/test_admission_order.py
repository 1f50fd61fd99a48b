"""The admission queue in Redis: batches that wait for one model take turns, however fast one polls."""

import pytest

from tests.tracker.driver import START


class PollingBatch:
    def __init__(self, clock, batch, ceilings, terms):
        self._clock, self._batch = clock, batch
        self._terms = {"token": batch, "call": batch, "model": "m", "cost": 0, "tokens": 10} | terms
        clock.client.hset(f"ql:b:{batch}", mapping={"concurrency": 1} | ceilings)
        clock.client.hset(f"ql:lease:{batch}", mapping={"batch": batch, "item": "i"})

    def is_granted(self):
        return self._clock.run("reserve", **self._terms)["verdict"] == "granted"

    def settle(self):
        self._clock.run("settle", **self._terms, batch=self._batch, item="i", texts={})


@pytest.fixture(
    params=[
        ({}, {"slots": 1}, None),
        ({"requests_per_minute": 60}, {}, None),
        ({"tokens_per_minute": 15}, {"tokens": 15}, None),
        ({}, {}, f"rate 1 since {START} first {START} next {START} patience 1000 early 0"),
    ],
    ids=["slot", "requests", "tokens", "pace"],
)
def callers(request, clock):
    ceilings, terms, pace = request.param
    clock.client.flushall()
    if pace:
        clock.client.hset("ql:model:m", "pace", pace)
    return [PollingBatch(clock, batch, ceilings, terms) for batch in ("huge", "large", "small")]


def next_granted(clock, callers):
    """Each asks again and again, and always in the same order."""
    for _ in range(1000):
        for caller in callers:
            if caller.is_granted():
                return caller
        pace = clock.client.hget("ql:model:m", "pace")
        due = pace and pace.split()[pace.split().index("next") + 1]
        due = float(due or clock.client.hget("ql:model:m", "next_request") or 0)
        clock.time = min(clock.time + 0.5, due + 0.001) if due > clock.time else clock.time + 0.5
    return None


def test_batches_take_turns(clock, callers):
    order = []
    for _ in range(5):
        order.append(winner := next_granted(clock, callers))
        assert not any(caller.is_granted() for caller in callers if caller is not winner)
        winner.settle()
    assert order == [*callers, *callers[:2]]


def test_a_batch_that_has_stopped_asking_loses_its_place(clock, callers):
    huge, gone, _ = callers
    assert (huge.is_granted(), gone.is_granted()) == (True, False)
    huge.settle()

    assert next_granted(clock, [huge]) is huge
