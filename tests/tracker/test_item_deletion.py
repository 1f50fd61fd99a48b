"""What deleting an item does to the counts, its relatives, the memory and the spend."""

import json
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from queueloop.api import deleting, expiry
from queueloop.errors import UsageError
from queueloop.tracker.batches import ScanPart
from queueloop.tracker.item_events import ItemEvents
from queueloop.tracker.item_lists import ItemLists
from tests.tracker.driver import SPEC, TrackerDriver

WITH_CHILDREN = json.dumps(SPEC | {"children": {"bills": SPEC}})


def driver_of(clock, home, items, **fields):
    driver = TrackerDriver(clock, items, **fields)
    driver.session = replace(driver.session, settings=driver.session.settings.overridden({"home": home}))
    return driver


def delete(driver, *items):
    deleting.drop_items(driver.session, "b", deleting.named_items(driver.session, "b", items))


def ids_of(driver):
    return sorted(record.id for record in driver.batches.items("b"))


def add_child(driver, lease, child, **terms):
    source = driver.batches.item("b", lease["item"]).source
    children = [{"id": child, "fields": {"source": f"{source}/{child}", "content": child}}]
    driver.run("add_child", token=lease["token"], children=children, **terms)


STEPS = ["completed", "failed", "needs_review", "run", "park", "supersede", "delete", "delete"]


@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(steps=st.lists(st.tuples(st.sampled_from(STEPS), st.integers(0, 5)), max_size=12))
def test_counts_and_spend_add_up_and_nothing_of_an_item_is_left(clock, tmp_path, steps):
    driver = driver_of(clock, tmp_path, [{"given_id": f"T{number}"} for number in range(6)])
    ItemEvents(clock, "b", 1).take(0)
    left, spent = {f"i{number:04}" for number in range(1, 7)}, 0
    for step, number in steps:
        item = f"i{number + 1:04}"
        if step == "delete" and item in left:
            delete(driver, item)
            left.remove(item)
        elif step == "supersede":
            driver.batches.apply_scan("b", None, ScanPart(gone=[item]))
        elif step != "delete" and (lease := driver.claim()):
            driver.reserve(lease, 5)
            spent += 5
            if step != "run":
                driver.settle(lease, 5)
                ending = {"ending": "pending", "park": "batch_api"} if step == "park" else {"ending": step}
                driver.run("finish", **lease, **ending, outcome="{}", cause="x", fingerprint="old", set={})
        summary = driver.batches.state("b").summary
        ended = summary.completed + summary.failed + summary.needs_review
        assert (summary.total, summary.outdated) == (ended + summary.left, ended)
        assert sum(ItemLists(clock).causes("b", 9).values()) == summary.failed
    delete(driver, *left)
    driver.session.fleet.deregister(["w"])

    fields = driver.batches.state("b").fields
    assert (int(fields.get("cost", 0)), int(fields.get("held_cost", 0))) == (spent, 0)
    parts = {key.split(":")[3] for key in clock.client.keys("ql:b:b:*")}
    assert parts <= {"tombstones", "fingerprints", "history", "day"}


TAKINGS = {
    "delete": lambda driver: delete(driver, "i0001"),
    "dismiss": lambda driver: driver.batches.abandon("b", "dismissed", "", "i0001"),
    "cancel": lambda driver: driver.batches.abandon("b", "cancelled", ""),
    "supersede": lambda driver: driver.batches.apply_scan("b", None, ScanPart(gone=["i0001"])),
}


@pytest.mark.parametrize("taking", TAKINGS)
@pytest.mark.parametrize(("settles", "verdict", "spent"), [(True, "granted", "1"), (False, "stopped", "70")])
def test_the_next_item_waits_for_the_call_of_one_that_was_taken_away(
    clock, tmp_path, taking, settles, verdict, spent
):
    driver = driver_of(clock, tmp_path, 1, max_cost=100)
    driver.reserve(first := driver.claim(), 70)
    TAKINGS[taking](driver)
    driver.add([{}])
    assert driver.reserve(second := driver.claim(), 70) == "wait"

    if settles:
        driver.settle(first, 1)
    else:  # its worker has died
        clock.client.zadd("ql:leases", {first["token"]: 1}, xx=True)
        driver.tick()

    assert (driver.reserve(second, 70), driver.batches.state("b").fields["cost"]) == (verdict, spent)
    assert clock.client.zrange("ql:leases", 0, -1) == [second["token"]]


def test_a_call_that_outlives_its_item_and_its_batch_leaves_nothing_behind(clock, tmp_path):
    driver = driver_of(clock, tmp_path, 1)
    driver.reserve(lease := driver.claim(), 70)
    delete(driver, "i0001")
    driver.batches.delete("b")
    driver.settle(lease, 1)

    assert not clock.client.exists("ql:b:b", "ql:revoked", "ql:leases")
    assert clock.client.hget("ql:held", "held_cost") == "0"


def test_a_provider_batch_bills_a_deleted_item_to_its_batch(clock, tmp_path):
    driver = driver_of(clock, tmp_path, 1)
    driver.run("finish", **driver.claim(), ending="pending", park="batch_api", set={})
    line = {"id": "l", "cost": 9, "tokens": 9, "shares": json.dumps([["i0001", 1]])}
    driver.run("add_provider_lines", batch="b", label="p", endpoint="e", lines=[line], taken=0)
    delete(driver, "i0001")
    delivery = {"item": "i0001", "facts": {"reply:1.1": '"late"'}, "notes": {}, "replies": {"r": "reply:1.1"}}
    settled = {"id": "l", "cost": 4, "tokens": 4, "deliveries": [delivery]}
    driver.run("settle_provider_lines", batch="b", label="p", lines=[settled])

    fields = driver.batches.state("b").fields
    assert (fields["cost"], fields["held_cost"], clock.client.keys("*i0001*")) == ("4", "0", [])


def test_children_go_with_their_parent_unless_another_has_added_them_too(clock, tmp_path):
    driver = driver_of(clock, tmp_path, 2, spec=WITH_CHILDREN)
    first, second = driver.claim(), driver.claim()
    add_child(driver, first, "task", as_tasks=True)
    add_child(driver, first, "own")
    for lease in (first, second):
        add_child(driver, lease, "shared")
    with pytest.raises(UsageError, match=r"came out of i0001\.pdf"):
        delete(driver, "own")

    delete(driver, "i0001")
    assert ids_of(driver) == ["i0002", "shared"]
    assert driver.batches.item("b", "shared").source == "i0002.pdf/shared"

    delete(driver, "i0002")
    assert ids_of(driver) == []


def test_a_parent_expires_only_with_its_last_child(clock, tmp_path):
    driver = driver_of(clock, tmp_path, 1, spec=WITH_CHILDREN)
    add_child(driver, parent := driver.claim(), "child")
    driver.finish(parent)
    clock.time += 100
    driver.work("failed", "stuck")

    assert expiry._delete_ended_before(driver.session, "b", clock.time - 50) == 0
    assert expiry._delete_ended_before(driver.session, "b", clock.time + 1) == 1
    assert ids_of(driver) == []


def test_the_memory_loses_what_only_the_item_has_used_or_taught(clock, tmp_path):
    driver = driver_of(clock, tmp_path, 2)

    def memory(item, key, value=None, **terms):
        value = value and json.dumps(value)
        return driver.run("memory", batch="b", item=item, memory="tickets", key=key, value=value, **terms)

    first, second = ({"item": f"b/{item}", "text": f"of {item}"} for item in ("i0001", "i0002"))
    memory("i0001", "own", "x")
    memory("i0001", "read", "y")
    memory("i0002", "read")
    memory("i0001", "examples", [first], taught_by="i0001")
    memory("i0002", "examples", [first, second], taught_by="i0002")
    delete(driver, "i0001")
    memory("i0001", "late", "z")

    assert [memory("i0002", key) for key in ("own", "read", "examples", "late")] == [
        None,
        "y",
        [second],
        None,
    ]
    assert "of i0001" not in str(driver.batches.item("b", "i0002").fields)


def test_a_scan_that_began_before_a_deletion_does_not_bring_the_item_back(clock, tmp_path):
    driver = driver_of(clock, tmp_path, 1)
    part = ScanPart()
    part.put("i0001", 9, {"source": "moved.pdf", "content": "i0001"})
    delete(driver, "i0001")
    driver.batches.apply_scan("b", "s", part)

    assert ids_of(driver) == []
