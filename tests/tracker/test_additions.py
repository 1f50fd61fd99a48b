"""Items that a program adds: their identity, their order, and the ceilings of a standing batch."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop import Conflict, UsageError
from queueloop.api import change_log, listing, manage
from queueloop.api.adding import MAX_ITEMS, NewItem, add_items
from queueloop.api.listing import ItemFilter
from queueloop.dashboard.views.overview import batch_view
from queueloop.errors import NotFound
from queueloop.ingest.entries import Entry
from queueloop.ingest.producer import item_fields
from queueloop.tracker.additions import MAX_PRIORITY, make_standing
from queueloop.tracker.batches import ScanPart
from queueloop.tracker.records import POSITIONS_PER_ORIGIN
from tests.tracker.driver import SPEC, TrackerDriver

DAY = 86400


def add(driver, *items):
    return add_items(driver.session, "b", [NewItem(f"text of {n}", n, p) for n, p in items])


def add_one(driver, priority=0):
    return add_items(driver.session, "b", [NewItem("text", priority=priority)])[0]


def enqueue_file(driver, name, fields=None):
    part, origin = ScanPart(), driver.batches.number_origin("b", f"/{name}")
    part.put(name, origin * POSITIONS_PER_ORIGIN + 1, fields or {"source": name, "content": name})
    driver.batches.apply_scan("b", None, part)


def with_job(**job):
    return {"spec": json.dumps(SPEC | {"job": SPEC["job"] | job})}


def state(driver):
    return driver.batches.state("b")


def period(driver):
    return batch_view(driver.session, "b").ceilings[0].per


def test_the_same_id_and_input_is_one_item_and_other_input_adds_nothing(clock):
    driver = TrackerDriver(clock)
    row = {"text": "a", "more": {"x": 1, "y": 2}}
    turned = {"more": {"y": 2, "x": 1}, "text": "a"}
    first, again, seven = add_items(
        driver.session, "b", [NewItem(row, "T1"), NewItem(turned, "T1", 5), NewItem("a", 7)]
    )
    assert first == again != seven
    assert add_items(driver.session, "b", [NewItem({"text": "a"}, "7"), NewItem(turned, "T1")]) == [
        seven,
        first,
    ]
    for clash in ([NewItem("b", "T1")], [NewItem("b", "T3"), NewItem("c", "T3")]):
        with pytest.raises(Conflict, match=clash[0].id):
            add_items(driver.session, "b", [NewItem("new", "T2"), *clash])
    assert add_one(driver) != add_one(driver)
    assert [item.source for item in driver.batches.items("b")] == ["T1", "7", "added:3", "added:4"]
    assert manage.find_item(driver.session, "b", "T1").json("row") == row
    assert [change.action for change in change_log.changes(driver.session)] == ["items"]


def test_concurrent_requests_for_one_id_make_one_item(clock):
    driver = TrackerDriver(clock)
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: add(driver, ("T1", 0), ("T2", 1)), range(24)))
    assert answers == [answers[0]] * 24
    assert state(driver).summary.total == 2


def test_an_id_that_a_table_gave_counts_until_its_row_is_superseded(clock):
    driver = TrackerDriver(clock)
    enqueue_file(driver, "row", item_fields(Entry("T1", None, row={"text": "text of T1"}, given_id="T1")))
    assert add(driver, ("T1", 0)) == ["row"]
    with pytest.raises(Conflict):
        add_items(driver.session, "b", [NewItem("other", "T1")])
    driver.batches.apply_scan("b", None, ScanPart(gone=["row"]))
    (added,) = add_items(driver.session, "b", [NewItem("other", "T1")])
    assert manage.find_item(driver.session, "b", "T1").id == added != "row"


@pytest.mark.parametrize(
    ("job", "item", "message"),
    [
        ({"tables": "files"}, NewItem("a"), "are files"),
        ({"input": "{{ text }} {{ plan }}"}, NewItem("a"), "items.0: .*'plan' is undefined"),
        ({}, NewItem({}), "items.0: The input is empty"),
        ({}, NewItem([1]), "items.0: A row is"),
        ({}, NewItem("a", " "), "items.0: An id is"),
        ({}, NewItem("a", priority=MAX_PRIORITY + 1), "whole number"),
        ({}, NewItem("a", priority=1.5), "whole number"),
    ],
)
def test_what_cannot_be_worked_on_is_refused(clock, job, item, message):
    driver = TrackerDriver(clock, **with_job(**job))
    with pytest.raises(UsageError, match=message):
        add_items(driver.session, "b", [item])
    assert (state(driver).summary.total, state(driver).is_standing) == (0, False)


def test_a_repeat_is_answered_after_the_template_has_changed(clock):
    driver = TrackerDriver(clock)
    ids = add(driver, ("T1", 0))
    driver.batches.configure("b", with_job(input="{{ body }}"))
    assert add(driver, ("T1", 0)) == ids


def test_too_many_items_and_a_batch_that_is_being_deleted_are_refused(clock):
    driver = TrackerDriver(clock, 1)
    with pytest.raises(UsageError, match="at most"):
        add_items(driver.session, "b", [NewItem("a")] * (MAX_ITEMS + 1))
    driver.run("delete", batch="b")
    with pytest.raises(UsageError, match="partly deleted"):
        add_one(driver)
    driver.batches.delete("b")
    with pytest.raises(NotFound):
        add_one(driver)
    assert clock.client.keys("ql:b:*") == []


priorities = st.sampled_from([-MAX_PRIORITY, -1, 0, 0, 1, 2, MAX_PRIORITY])


def test_items_run_by_priority_then_by_arrival_and_are_listed_by_arrival(clock):
    @settings(max_examples=25, derandomize=True, deadline=None, database=None)
    @given(st.lists(priorities | st.none(), max_size=12))
    def check(arrivals):
        driver, items = TrackerDriver(clock), []
        for number, priority in enumerate(arrivals):
            if priority is None:
                enqueue_file(driver, f"file{number}")
            items.append((f"file{number}" if priority is None else add_one(driver, priority), priority or 0))
        by_priority = [item for item, _ in sorted(items, key=lambda pair: -pair[1])]
        listed, after = [], None
        for _ in items:
            page = listing.list_items(driver.session, "b", ItemFilter("pending"), after, 1)
            listed, after = [*listed, page.items[0].id], page.next
        assert listed == by_priority == [driver.work() for _ in items]
        assert [item.id for item in driver.batches.items("b")] == [item for item, _ in items]

    check()


def test_priority_holds_after_a_backoff_lost_leases_and_a_retry_and_for_children(clock):
    driver = TrackerDriver(clock, 5)
    urgent = add_one(driver, 9)
    driver.finish(driver.claim(), "pending", delay=1)
    clock.time += 2
    driver.tick()
    for _ in range(2):  # the second loss makes it a suspect
        assert driver.claim()["item"] == urgent
        driver.session.fleet.deregister_dead("w")
    assert driver.work("failed", "stuck") == urgent
    driver.batches.reopen("b", [driver.batches.item("b", urgent)], {})
    lease = driver.claim()
    child = {"id": "child", "fields": {"source": "child", "content": "c"}}
    driver.run("add_child", token=lease["token"], children=[child])
    assert [lease["item"], driver.work(), driver.work()] == [urgent, "child", "i0001"]


def test_under_a_rate_limit_a_waiting_item_gives_up_its_slot_and_its_turn(clock):
    driver = TrackerDriver(clock, 5, concurrency=3, requests_per_minute=120)
    sent, second, third = driver.claim(), driver.claim(), driver.claim("another worker")
    assert [driver.reserve(lease, 1) for lease in (sent, second, third)] == ["granted", "wait", "wait"]
    add_one(driver, 9)
    assert driver.reserve(second, 1) == "outranked"
    driver.finish(second, "pending")
    urgent = driver.claim()
    assert [driver.reserve(lease, 1) for lease in (urgent, third)] == ["wait", "wait"]
    clock.time += 0.6
    assert [driver.reserve(lease, 1) for lease in (third, urgent)] == ["wait", "granted"]
    clock.time += 0.6
    assert driver.reserve(third, 1) == "granted"


def test_a_standing_batch_counts_what_was_spent_today_and_adding_lifts_no_stop(clock):
    driver = TrackerDriver(clock, 1, max_cost=100)
    driver.work(cost=60)
    add_one(driver)
    lease = driver.claim()
    assert (period(driver), driver.reserve(lease, 50)) == ("day", "stopped")
    driver.finish(lease, "pending")
    add_one(driver, 9)
    assert (driver.claim(), state(driver).summary.stopped_by) == (None, "cost")
    clock.time += DAY
    driver.tick()
    assert driver.reserve(driver.claim(), 100) == "granted"


@pytest.mark.parametrize("left", ["pending", "waiting", "cancelled"])
def test_ceilings_renew_only_once_the_rows_of_a_one_off_batch_have_ended(clock, left):
    driver = TrackerDriver(clock, 1)
    if left == "waiting":
        driver.finish(driver.claim(), "pending", delay=3 * DAY)
    if left == "cancelled":
        driver.batches.abandon("b", "cancelled", "It was cancelled.")
    driver.batches.stop("b", "cost", "The ceiling is reached.")
    add_one(driver, -1)
    make_standing(clock, "b")
    clock.time += 2 * DAY
    driver.tick()
    assert (period(driver), state(driver).summary.stopped_by) == ("batch", "cost")

    driver.batches.abandon("b", "dismissed", "It was dismissed.", "i0001")
    driver.tick()
    assert (period(driver), state(driver).summary.stopped_by) == ("day", "cost")
    assert state(driver).resumes_by_itself
    driver.add([{}])
    driver.batches.configure("b", {"per": None})
    assert period(driver) == "day"


def test_the_period_that_a_job_has_set_wins(clock):
    driver = TrackerDriver(clock, per="batch")
    add_one(driver)
    driver.tick()
    assert (state(driver).is_standing, period(driver)) == (True, "batch")


def test_failures_count_for_the_day_and_against_at_least_twenty_items(clock):
    driver = TrackerDriver(clock, max_failures=0.1)
    add_one(driver)
    driver.work("failed", "stuck")
    assert "stop" not in state(driver).fields
    add(driver, *((n, 0) for n in range(60)))
    for _ in range(50):
        driver.work()
    clock.time += DAY
    assert [each.used for each in batch_view(driver.session, "b").ceilings] == [0, 0]
    for _ in range(3):
        driver.work("failed", "stuck")
    assert state(driver).summary.stop_message.startswith("3 of 3 items failed")


def test_the_time_ceiling_counts_one_stretch_of_work_within_a_day(clock):
    driver = TrackerDriver(clock, max_seconds=100)
    add_one(driver)
    driver.work()
    clock.time += 200
    add(driver, (1, 0), (2, 0), (3, 0))
    driver.work()
    clock.time += DAY
    driver.work()
    clock.time += 200
    assert (driver.claim(), state(driver).summary.stopped_by) == (None, "time")
