"""Which events the webhook gets, from whom, and what happens when it is away."""

from dataclasses import asdict, replace

import pytest

from queueloop.api import manage
from queueloop.errors import UsageError
from queueloop.export.webhook import sending_events
from queueloop.settings import load_settings
from queueloop.tracker.events import Events
from tests.support.project import wait_until
from tests.support.webhook import Hook
from tests.tracker.driver import TrackerDriver


def drain(events):
    found = []
    while event := events.take(60):
        events.remove(event)
        found.append((event.kind, event.summary.stopped_by))
    return found


def listening(driver):
    events = Events(driver.clock, None)
    events.listen()
    return events


def test_a_batch_ends_only_when_its_producer_has_finished_and_a_scan_with_no_news_is_no_ending(clock):
    driver = TrackerDriver(clock, 1)
    events = listening(driver)
    driver.add([], finished=False)
    driver.work()
    assert drain(events) == []

    driver.add([])
    assert drain(events) == [("ended", None)]

    driver.batches.configure("b", {})
    driver.add([], finished=False)
    driver.add([])
    assert drain(events) == []


def test_an_outage_is_reported_once_however_often_it_is_probed(clock):
    driver = TrackerDriver(clock, 2)
    events = listening(driver)
    for _ in range(3):
        held = driver.claim()
        driver.run("stop", batch="b", cause="outage", message="It is down.", probe_in=1)
        driver.finish(held, "pending")
        clock.time += 2

    assert drain(events) == [("paused", "outage")]


def test_cancelling_is_an_ending_and_deleting_is_nothing(clock):
    driver = TrackerDriver(clock, 600)
    events = listening(driver)
    manage.cancel(driver.session, "b")
    assert drain(events) == [("ended", "user")]

    driver.batches.resume("b")
    driver.add([{}])
    driver.batches.stop("b", "user", "It is being deleted.", quiet=True)
    driver.batches.delete("b")
    assert drain(events) == []


def test_what_happened_while_nobody_listened_is_not_reported_later(clock):
    driver = TrackerDriver(clock, 1)
    driver.work()

    assert drain(listening(driver)) == []


def test_an_event_is_left_to_a_live_run_and_comes_back_until_it_is_a_day_old(clock):
    driver = TrackerDriver(clock, 1)
    standing, run = listening(driver), Events(clock, "b")
    driver.work()
    assert (run.take(60, endings=False), standing.take(60), Events(clock, "other").take(60)) == (None,) * 3

    clock.time += 11
    first = standing.take(60)
    assert (standing.take(60), run.take(60)) == (None, None)
    clock.time += 61
    assert standing.take(60).id == first.id
    clock.time += 86400
    assert (standing.take(60), clock.client.zcard("ql:events")) == (None, 0)


@pytest.fixture
def with_webhook(tracker):
    driver = TrackerDriver(tracker, 1)
    with Hook() as hook:
        settings = driver.session.settings.overridden({"webhook_url": hook.url, "backoff_seconds": 0.01})
        yield driver, replace(driver.session, settings=settings), hook


def test_several_senders_deliver_an_ending_once(with_webhook):
    driver, session, hook = with_webhook
    with sending_events(session), sending_events(session), sending_events(session):
        driver.work(cost=10**9)
        wait_until(lambda: hook.received)

    (posted,) = hook.received
    assert posted["summary"] == asdict(driver.batches.state("b").summary)
    assert (posted["event"], posted["batch"]) == ("ended", "b")
    assert posted["text"] == "b has ended: 1 completed, 0 failed, 0 to review; spend $1.00."


@pytest.mark.parametrize(("statuses", "posts", "kept"), [([503], 2, 0), ([503] * 3, 3, 1), ([404], 1, 0)])
def test_a_transient_failure_is_retried_and_a_refusal_is_not(with_webhook, capsys, statuses, posts, kept):
    driver, session, hook = with_webhook
    hook.statuses += statuses
    with sending_events(session, "b", holds_endings=True):
        driver.work()

    assert (len(hook.received), len({posted["id"] for posted in hook.received})) == (posts, 1)
    assert driver.clock.client.zcard("ql:events") == kept
    assert "s3cret" not in str(capsys.readouterr()) + str(driver.clock.client.zrange("ql:events", 0, -1))


def test_a_wrong_url_is_refused_without_being_quoted(monkeypatch):
    monkeypatch.setenv("QUEUELOOP_WEBHOOK_URL", "hooks/s3cret")

    with pytest.raises(UsageError, match="QUEUELOOP_WEBHOOK_URL: give a URL") as refusal:
        load_settings()
    assert "s3cret" not in str(refusal.value)
