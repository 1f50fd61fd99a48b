"""Waiting for an item: what ends a wait, and what does not."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from queueloop.api.waiting import wait_for_item
from queueloop.errors import NotFound
from queueloop.tracker import endings
from queueloop.tracker.batches import ScanPart
from queueloop.tracker.connection import RedisConnection
from tests.support.project import wait_until
from tests.support.redis_process import RedisProcess
from tests.tracker.driver import TrackerDriver

FOR_EVER = 600


@pytest.fixture
def start_waiting(monkeypatch):
    monkeypatch.setattr(endings, "_POLL_SECONDS", 0.02)
    pool = ThreadPoolExecutor()

    def start(driver):
        waiting = pool.submit(wait_for_item, driver.session, "b", "i0001", FOR_EVER)
        wait_until(lambda: endings._waiters.get((driver.clock, "b")))
        return waiting

    yield start
    pool.shutdown(wait=False)


def test_an_ending_is_told_without_a_poll(tracker, start_waiting, monkeypatch):
    monkeypatch.setattr(endings, "_poll", lambda *_: None)
    driver = TrackerDriver(tracker, 1)
    waiting = start_waiting(driver)
    wait_until(lambda: tracker.client.pubsub_numsub("ql:ended:b")[0][1])
    driver.work("needs_review")
    assert waiting.result(30).status == "needs_review"
    wait_until(lambda: (tracker, "b") not in endings._waiters)


def test_a_pause_or_a_short_stop_is_waited_out_and_a_ceiling_is_not(tracker, start_waiting):
    driver = TrackerDriver(tracker, 1)
    waiting = start_waiting(driver)
    for stop in ({"cause": "outage", "probe_in": 5}, {"cause": "user"}):
        driver.run("stop", batch="b", message="It stopped.", **stop)
        assert wait_for_item(driver.session, "b", "i0001", 0.1).status == "pending"
        assert not waiting.done()
    driver.batches.resume("b")
    driver.batches.stop("b", "cost", "The ceiling is reached.")
    assert waiting.result(30).status == "pending"


def test_a_wait_ends_when_its_item_is_superseded_or_deleted(tracker, start_waiting):
    driver = TrackerDriver(tracker, 1)
    waiting = start_waiting(driver)
    driver.batches.apply_scan("b", None, ScanPart(gone=["i0001"]))
    assert waiting.result(30).superseded
    waiting = start_waiting(TrackerDriver(tracker, 1))
    driver.batches.delete("b")
    assert isinstance(waiting.exception(30), NotFound)


def test_a_wait_survives_a_restart_of_redis_that_then_forbids_channels(tmp_path, start_waiting):
    with RedisProcess(tmp_path, "--appendonly", "yes", "--appendfsync", "always") as server:
        connection = RedisConnection(server.url, retry_seconds=0)
        driver = TrackerDriver(connection, 1)
        waiting = start_waiting(driver)
        server.kill()
        server.start()
        connection.retry_seconds = 5
        connection.do(lambda client: client.execute_command("ACL", "SETUSER", "default", "resetchannels"))
        driver.work()
        assert waiting.result(30).status == "completed"
        connection.close()
