"""Every ending of an item is queued, and stays until it is delivered."""

import json

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from queueloop.api import manage
from queueloop.tracker.item_events import HOLD_SECONDS, ItemEvents, Sent
from tests.tracker.driver import TrackerDriver


def listening(driver, batch=None):
    events = ItemEvents(driver.clock, batch, 2)
    events.take(0)
    return events


def drain(events):
    found, taken = [], []
    while taken := events.take(500, sent=map(Sent, taken))[0]:
        found += taken
    return found


def test_more_than_a_thousand_events_outlast_days_without_a_receiver(clock):
    driver = TrackerDriver(clock, 1500)
    events = listening(driver)
    manage.cancel(driver.session, "b")
    clock.time += 30 * 86400

    assert len({event.id for event in drain(events)}) == 1500
    assert clock.client.exists("ql:b:b:events", "ql:notifying") == 0


def test_an_item_whose_workers_keep_dying_has_an_event(clock):
    driver = TrackerDriver(clock, 1)
    events = listening(driver)
    while lease := driver.claim():
        clock.client.zadd("ql:leases", {lease["token"]: 0})
        driver.tick()

    assert [event.item.to_row().error.kind for event in drain(events)] == ["crashed"]


def test_an_event_stays_with_a_live_sender_and_comes_back_from_a_dead_one(clock):
    driver = TrackerDriver(clock, [{"given_id": "T1"}])
    one, other = listening(driver), listening(driver)
    driver.work(result={"team": "a secret"})
    (event,), _ = one.take(1)
    clock.time += HOLD_SECONDS - 1
    one.take(0, held=[event])
    clock.time += HOLD_SECONDS - 1
    assert other.take(1, hurry=True) == ([], 1)
    assert json.dumps(driver.batches.item("b", "i0001").fields).count("a secret") == 1

    clock.time += 2
    assert other.take(1) == ([event], 1)
    assert event.item.given_id == "T1"


def test_a_new_event_goes_before_those_that_keep_failing(clock):
    driver = TrackerDriver(clock, 2)
    events = listening(driver)
    driver.work()
    events.take(0, sent=[Sent(event, 60) for event in events.take(1)[0]])
    clock.time += 100
    newer = driver.work()

    assert [event.item.id for event in events.take(1)[0]] == [newer]


@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    steps=st.lists(st.sampled_from(["end", "ask", "accept", "dismiss", "take", "fail", "ack"]), max_size=20)
)
def test_each_ending_arrives_in_order_with_its_own_result(clock, steps):
    driver = TrackerDriver(clock, 1)
    events, endings, delivered, taken = listening(driver), [], [], []
    for number, step in enumerate([*steps, "ack"]):
        record = driver.batches.item("b", "i0001")
        if step in ("end", "ask"):
            driver.batches.reopen("b", [record], {})
            driver.work("completed" if step == "end" else "needs_review", result={"n": number})
        elif step == "accept":
            outcome = json.dumps({"result": {"n": number}})
            item = {"id": record.id, "ended": record.fields.get("ended"), "outcome": outcome, "answers": "[]"}
            driver.run("accept", batch="b", items=[item])
        elif step == "dismiss":
            driver.batches.abandon("b", "dismissed", str(number), record.id, even_completed=True)
        elif step == "take":
            taken += events.take(1)[0]
        else:
            delivered += taken if step == "ack" else []
            events.take(0, sent=[Sent(one, 1 if step == "fail" else None) for one in taken * 2])
            taken = []
        if (now := driver.batches.item("b", "i0001")).fields.get("outcome") != record.fields.get("outcome"):
            endings.append((now.status, now.fields["outcome"]))
    clock.time += 2
    delivered += drain(events)

    assert [(event.item.status, event.item.fields["outcome"]) for event in delivered] == endings
    assert len({event.id for event in delivered}) == len(endings)
