"""The sum that a parent keeps for its synthesis while it waits."""

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.tracker.clock import Desk
from tests.tracker.test_families import release, start

SYNTHESIS, TASK = 30, 10


def plan(desk, parent, tasks, per_byte=0):
    terms = {"cost": SYNTHESIS, "tokens": 0, "byte": {"cost": per_byte, "tokens": 0}, "reply_bytes": 5}
    desk.run("reserve_for_synthesis", token=parent["token"], sum=terms)
    release(desk, parent, awaits=start(desk, parent, *(f"{parent['item']}-{n}" for n in range(tasks))))


@settings(max_examples=40, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.integers(1, 3), min_size=1, max_size=4), st.integers(0, 250), st.randoms(use_true_random=True)
)
def test_a_parent_whose_sub_tasks_were_all_paid_for_gets_its_synthesis(clock, sizes, ceiling, random):
    desk = Desk(clock, len(sizes), max_cost=ceiling, concurrency=3)
    unplanned = {f"i{number:04}": size for number, size in enumerate(sizes, 1)}
    held, in_call = [], set()
    for _ in range(2000):
        if (not held or random.random() < 0.5) and (claimed := desk.claim()):
            held.append(claimed)
            continue
        if not held:
            break
        one = held.pop(random.randrange(len(held)))
        cost = TASK if "-" in one["item"] else SYNTHESIS
        if one["item"] in unplanned:
            plan(desk, one, unplanned.pop(one["item"]))
        elif one["token"] in in_call:
            desk.settle(one, cost)
            desk.finish(one)
        elif (verdict := desk.reserve(one, cost)) == "stopped":
            release(desk, one)
        else:
            held.append(one)
            in_call |= {one["token"]} if verdict == "granted" else set()
    state = desk.batches.state("b")
    done = {record.id for record in desk.batches.items("b", "completed")}
    assert not held and state.number("cost") in (None, *range(ceiling + 1))
    assert state.summary.stopped_by == (
        None if ceiling >= sum(sizes) * TASK + len(sizes) * SYNTHESIS else "cost"
    )
    for number, size in enumerate(sizes, 1):
        assert (f"i{number:04}" in done) == all(f"i{number:04}-{n}" in done for n in range(size))


def test_the_sum_grows_with_the_results_under_the_ceiling_on_one_item(clock):
    desk = Desk(clock, 1, max_item_cost=100)
    plan(desk, desk.claim(), 2, per_byte=1)
    desk.work(cost=TASK, result="x" * 40)
    assert desk.reserve(desk.claim(), TASK) == "item_cost"


def test_a_parent_that_was_dismissed_keeps_nothing(clock):
    desk = Desk(clock, 2, max_cost=SYNTHESIS)
    plan(desk, desk.claim(), 1)
    desk.batches.abandon("b", "dismissed", "", "i0001")
    assert desk.reserve(desk.claim(), SYNTHESIS) == "granted"
