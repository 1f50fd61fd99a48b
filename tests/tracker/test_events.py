"""Which events the webhook gets, from whom, and what happens when it is away."""

from dataclasses import asdict, replace

import pytest

from queueloop.api import manage
from queueloop.errors import UsageError
from queueloop.export.webhook import notifying
from queueloop.settings import load_settings
from queueloop.tracker.events import Events
from tests.support.project import wait_until
from tests.support.webhook import Hook
from tests.tracker.clock import Desk


def taken(events):
    found = []
    while event := events.take(60):
        events.remove(event)
        found.append((event.kind, event.summary.stopped_by))
    return found


def listened(desk):
    events = Events(desk.clock, None)
    events.listen()
    return events


def test_a_batch_ends_only_when_its_producer_has_finished_and_a_scan_with_no_news_is_no_ending(clock):
    desk = Desk(clock, 1)
    events = listened(desk)
    desk.add([], finished=False)
    desk.work()
    assert taken(events) == []

    desk.add([])
    assert taken(events) == [("ended", None)]

    desk.batches.configure("b", {})
    desk.add([], finished=False)
    desk.add([])
    assert taken(events) == []


def test_an_outage_is_told_once_however_often_it_is_probed(clock):
    desk = Desk(clock, 2)
    events = listened(desk)
    for _ in range(3):
        held = desk.claim()
        desk.run("stop", batch="b", cause="outage", message="It is down.", probe_in=1)
        desk.finish(held, "pending")
        clock.time += 2

    assert taken(events) == [("paused", "outage")]


def test_cancelling_is_an_ending_and_deleting_is_nothing(clock):
    desk = Desk(clock, 600)
    events = listened(desk)
    manage.cancel(desk.session, "b")
    assert taken(events) == [("ended", "user")]

    desk.batches.resume("b")
    desk.add([{}])
    desk.batches.stop("b", "user", "It is being deleted.", quiet=True)
    desk.batches.delete("b")
    assert taken(events) == []


def test_what_happened_while_nobody_listened_is_not_told_later(clock):
    desk = Desk(clock, 1)
    desk.work()

    assert taken(listened(desk)) == []


def test_an_event_is_left_to_a_live_run_and_comes_back_until_it_is_a_day_old(clock):
    desk = Desk(clock, 1)
    standing, run = listened(desk), Events(clock, "b")
    desk.work()
    assert (run.take(60, endings=False), standing.take(60), Events(clock, "other").take(60)) == (None,) * 3

    clock.time += 11
    first = standing.take(60)
    assert (standing.take(60), run.take(60)) == (None, None)
    clock.time += 61
    assert standing.take(60).id == first.id
    clock.time += 86400
    assert (standing.take(60), clock.client.zcard("ql:events")) == (None, 0)


@pytest.fixture
def hooked(tracker):
    desk = Desk(tracker, 1)
    with Hook() as hook:
        settings = desk.session.settings.overridden({"webhook_url": hook.url, "backoff_seconds": 0.01})
        yield desk, replace(desk.session, settings=settings), hook


def test_several_senders_deliver_an_ending_once(hooked):
    desk, session, hook = hooked
    with notifying(session), notifying(session), notifying(session):
        desk.work(cost=10**9)
        wait_until(lambda: hook.received)

    (told,) = hook.received
    assert told["summary"] == asdict(desk.batches.state("b").summary)
    assert (told["event"], told["batch"]) == ("ended", "b")
    assert told["text"] == "b has ended: 1 completed, 0 failed, 0 to review; spend $1.00."


@pytest.mark.parametrize(("statuses", "posts", "kept"), [([503], 2, 0), ([503] * 3, 3, 1), ([404], 1, 0)])
def test_a_passing_failure_is_tried_again_and_a_refusal_is_not(hooked, capsys, statuses, posts, kept):
    desk, session, hook = hooked
    hook.statuses += statuses
    with notifying(session, "b", holds_endings=True):
        desk.work()

    assert (len(hook.received), len({told["id"] for told in hook.received})) == (posts, 1)
    assert desk.clock.client.zcard("ql:events") == kept
    assert "s3cret" not in str(capsys.readouterr()) + str(desk.clock.client.zrange("ql:events", 0, -1))


def test_a_wrong_url_is_refused_without_being_quoted(monkeypatch):
    monkeypatch.setenv("QUEUELOOP_WEBHOOK_URL", "hooks/s3cret")

    with pytest.raises(UsageError, match="QUEUELOOP_WEBHOOK_URL: give a URL") as refusal:
        load_settings()
    assert "s3cret" not in str(refusal.value)
