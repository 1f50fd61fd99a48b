"""Sub-tasks and sums set aside, in the tracker alone."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.tracker.batches import ScanPart
from tests.tracker.driver import TrackerDriver


def add_subtasks(driver, held, *names):
    children = [{"id": name, "fields": {"source": name, "content": name, "job": "task"}} for name in names]
    return driver.run("add_child", token=held["token"], children=children, as_tasks=True)


def release(driver, held, **terms):
    driver.run("finish", token=held["token"], ending="pending", delay=0, set={}, **terms)


def state_of(driver, item):
    return driver.batches.item("b", item).fields["set"]


def test_a_parent_does_not_end_on_a_sub_task_that_has_changed_meanwhile(clock):
    driver = TrackerDriver(clock, 1)
    parent = driver.claim()
    add_subtasks(driver, parent, "a")
    driver.work("needs_review")
    seen = driver.batches.item("b", "a")
    driver.batches.reopen("b", [seen], {})
    ending = {
        "ending": "completed",
        "outcome": "{}",
        "fingerprint": "f",
        "delay": 0,
        "set": {"attempts": "1", "rests_on": json.dumps({"a": seen.fields["ended"]})},
    }
    driver.run("finish", token=parent["token"], **ending)
    assert (
        state_of(driver, parent["item"]),
        driver.batches.item("b", parent["item"]).count("attempts_before"),
    ) == ("pending", 1)


def test_two_live_parents_never_share_a_sub_task(clock):
    driver = TrackerDriver(clock, 2)
    first, second = driver.claim(), driver.claim()
    assert add_subtasks(driver, first, "a") == add_subtasks(driver, first, "a") == ["a"]
    assert add_subtasks(driver, second, "a") == add_subtasks(driver, second, "a") == [f"a-{second['item']}"]


def test_no_other_call_can_spend_a_sum_that_is_set_aside(clock):
    driver = TrackerDriver(clock, 3, max_cost=100)
    careful, other, late = driver.claim(), driver.claim(), driver.claim()
    aside = {"aside": {"cost": 40, "tokens": 0}}
    assert driver.reserve(careful, 30, **aside) == "granted"
    driver.settle(careful, 30)
    assert driver.reserve(other, 31) == "wait"
    assert driver.reserve(careful, 31, **aside) == "ceiling"
    assert driver.reserve(late, 1) == "stopped"
    assert driver.reserve(careful, 40, aside={"cost": 0, "tokens": 0}, closing=True) == "granted"


def test_a_pause_stops_a_closing_call_and_a_lost_lease_frees_its_sum(clock):
    driver = TrackerDriver(clock, 1)
    held = driver.claim()
    driver.reserve(held, 1, aside={"cost": 40, "tokens": 7})
    driver.settle(held, 1)
    driver.batches.stop("b", "user", "Paused.")
    assert driver.reserve(held, 1, aside={"cost": 0, "tokens": 0}, closing=True) == "stopped"
    driver.run("deregister_worker", worker="w", died=True)
    for key in ("ql:b:b", "ql:held"):
        assert clock.client.hmget(key, "aside_cost", "aside_tokens") == ["0", "0"]


MOVES = ("claim", "plan", "complete", "fail", "die", "dismiss", "reopen", "supersede", "restore")


def test_no_parent_is_left_waiting_whatever_happens_to_its_family(clock):
    @settings(derandomize=True, max_examples=120, deadline=None)
    @given(
        st.lists(
            st.tuples(st.sampled_from(("claim", "plan", "claim", *MOVES)), st.integers(0, 20)),
            min_size=10,
            max_size=40,
        )
    )
    def run(moves):
        driver, held = TrackerDriver(clock, 2), []
        for move, pick in moves:
            items = [*driver.batches.items("b"), *driver.batches.items("b", "superseded")]
            item, root, part = items[pick % len(items)], f"i000{pick % 2 + 1}", ScanPart()
            if move == "claim" and (lease := driver.claim()):
                held.append(lease)
            elif move == "plan" and held:
                lease = held.pop(pick % len(held))
                if ids := add_subtasks(driver, lease, *(f"{lease['item']}.{n}" for n in range(pick % 3 + 1))):
                    release(driver, lease, awaits=ids)
            elif move in ("complete", "fail") and held:
                driver.finish(held.pop(pick % len(held)), *(("failed", "stuck") if move == "fail" else ()))
            elif move == "die":
                driver.run("deregister_worker", worker="w", died=True)
            elif move == "dismiss":
                driver.batches.abandon("b", "dismissed", "Dismissed.", item.id)
            elif move == "reopen":
                driver.batches.reopen("b", [item], {})
            elif move == "supersede":
                part.gone.append(root)
            elif move == "restore":
                part.put(root, pick % 2 + 1, {"source": root})
            driver.batches.apply_scan("b", None, part)
            now = driver.batches.state("b").summary
            assert now.total == now.completed + now.failed + now.left
            for each in driver.batches.items("b"):
                assert "owner" not in each.fields or state_of(driver, each.fields["owner"]) != "superseded"

        driver.run("deregister_worker", worker="w", died=False)
        while lease := driver.claim():
            driver.finish(lease)
        assert driver.batches.state("b").summary.left == 0
        driver.batches.delete("b")
        assert not clock.client.keys("ql:b:*")

    run()
