import pytest
from queueloop.workers.fair_share import FairShare  # noqa: TID251

from queueloop.tracker.connection import RedisConnection
from queueloop.tracker.fleet import Fleet
from tests.support.redis_process import RedisProcess


@pytest.mark.parametrize(
    ("slots", "taken", "wanted", "started", "over"),
    [
        (8, {"a": 2}, {"a": 3, "b": 1}, {"a": 3, "b": 1}, []),
        (8, {"huge": 8}, {"huge": 900}, {}, []),
        (8, {"huge": 8}, {"huge": 900, "small": 2}, {"small": 2}, ["huge"]),
        (8, {"huge": 6, "small": 2}, {"huge": 900}, {}, []),
        (8, {"a": 8}, {"a": 900, "b": 900}, {"b": 4}, ["a"]),
        (1, {"a": 1}, {"a": 9, "b": 9, "c": 9}, {"b": 1, "c": 1}, []),
    ],
)
def test_batches_get_equal_parts_of_a_full_worker(slots, taken, wanted, started, over):
    shares = FairShare(slots)
    shares.taken.update(taken)
    assert shares.divide(wanted) == started
    assert [batch for batch in taken if shares.is_over(batch)] == over


@pytest.mark.parametrize(
    ("loads", "yields"),
    [
        ([64], False),
        ([34, 30], False),
        ([40, 24], True),
        ([1, 0], False),
        ([2, 0], True),
        ([6] * 10 + [0], True),
    ],
)
def test_a_worker_passes_slots_on_early_only_while_another_is_less_busy(tmp_path, loads, yields):
    with RedisProcess(tmp_path) as server:
        fleet, shares = Fleet(RedisConnection(server.url, retry_seconds=5), 1000), FairShare(256)
        server.client.zadd("ql:workers", {"gone": 1})
        for worker, held in enumerate(loads):
            fleet.tick(str(worker), None, standing=True)
            for token in range(held):
                server.client.sadd(f"ql:worker:{worker}", token)
        shares.taken["b"], shares.least_load = loads[0], fleet.least_load()
    assert shares.should_yield is yields
