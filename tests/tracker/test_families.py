"""Sub-tasks and sums set aside, in the tracker alone."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from queueloop.tracker.batches import ScanPart
from tests.tracker.clock import Desk


def start(desk, held, *names):
    children = [{"id": name, "fields": {"source": name, "content": name, "job": "task"}} for name in names]
    return desk.run("add_child", token=held["token"], children=children, as_tasks=True)


def release(desk, held, **terms):
    desk.run("finish", token=held["token"], ending="pending", delay=0, set={}, **terms)


def holder(desk, item):
    return desk.batches.item("b", item).fields["set"]


def test_a_parent_does_not_end_on_a_sub_task_that_has_changed_meanwhile(clock):
    desk = Desk(clock, 1)
    parent = desk.claim()
    start(desk, parent, "a")
    desk.work("needs_review")
    seen = desk.batches.item("b", "a")
    desk.batches.reopen("b", [seen], {})
    ending = {
        "ending": "completed",
        "outcome": "{}",
        "fingerprint": "f",
        "delay": 0,
        "set": {"attempts": "1", "rests_on": json.dumps({"a": seen.fields["ended"]})},
    }
    desk.run("finish", token=parent["token"], **ending)
    assert (
        holder(desk, parent["item"]),
        desk.batches.item("b", parent["item"]).count("attempts_before"),
    ) == ("pending", 1)


def test_two_live_parents_never_share_a_sub_task(clock):
    desk = Desk(clock, 2)
    first, second = desk.claim(), desk.claim()
    assert start(desk, first, "a") == start(desk, first, "a") == ["a"]
    assert start(desk, second, "a") == start(desk, second, "a") == [f"a-{second['item']}"]


def test_no_other_call_can_spend_a_sum_that_is_set_aside(clock):
    desk = Desk(clock, 3, max_cost=100)
    careful, other, late = desk.claim(), desk.claim(), desk.claim()
    aside = {"aside": {"cost": 40, "tokens": 0}}
    assert desk.reserve(careful, 30, **aside) == "granted"
    desk.settle(careful, 30)
    assert desk.reserve(other, 31) == "wait"
    assert desk.reserve(careful, 31, **aside) == "ceiling"
    assert desk.reserve(late, 1) == "stopped"
    assert desk.reserve(careful, 40, aside={"cost": 0, "tokens": 0}, closing=True) == "granted"


def test_a_pause_stops_a_closing_call_and_a_lost_lease_frees_its_sum(clock):
    desk = Desk(clock, 1)
    held = desk.claim()
    desk.reserve(held, 1, aside={"cost": 40, "tokens": 7})
    desk.settle(held, 1)
    desk.batches.stop("b", "user", "Paused.")
    assert desk.reserve(held, 1, aside={"cost": 0, "tokens": 0}, closing=True) == "stopped"
    desk.run("deregister_worker", worker="w", died=True)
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
        desk, held = Desk(clock, 2), []
        for move, pick in moves:
            items = [*desk.batches.items("b"), *desk.batches.items("b", "superseded")]
            item, root, part = items[pick % len(items)], f"i000{pick % 2 + 1}", ScanPart()
            if move == "claim" and (lease := desk.claim()):
                held.append(lease)
            elif move == "plan" and held:
                lease = held.pop(pick % len(held))
                if ids := start(desk, lease, *(f"{lease['item']}.{n}" for n in range(pick % 3 + 1))):
                    release(desk, lease, awaits=ids)
            elif move in ("complete", "fail") and held:
                desk.finish(held.pop(pick % len(held)), *(("failed", "stuck") if move == "fail" else ()))
            elif move == "die":
                desk.run("deregister_worker", worker="w", died=True)
            elif move == "dismiss":
                desk.batches.abandon("b", "dismissed", "Dismissed.", item.id)
            elif move == "reopen":
                desk.batches.reopen("b", [item], {})
            elif move == "supersede":
                part.gone.append(root)
            elif move == "restore":
                part.put(root, pick % 2 + 1, {"source": root})
            desk.batches.apply_scan("b", None, part)
            now = desk.batches.state("b").summary
            assert now.total == now.completed + now.failed + now.left
            for each in desk.batches.items("b"):
                assert "owner" not in each.fields or holder(desk, each.fields["owner"]) != "superseded"

        desk.run("deregister_worker", worker="w", died=False)
        while lease := desk.claim():
            desk.finish(lease)
        assert desk.batches.state("b").summary.left == 0
        desk.batches.delete("b")
        assert not clock.client.keys("ql:b:*")

    run()
