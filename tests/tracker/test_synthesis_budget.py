"""The sum that a parent keeps for its synthesis while it waits."""

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.tracker.driver import TrackerDriver
from tests.tracker.test_subtasks import add_subtasks, release

SYNTHESIS, TASK = 30, 10


def plan(driver, parent, tasks, per_byte=0):
    terms = {"cost": SYNTHESIS, "tokens": 0, "byte": {"cost": per_byte, "tokens": 0}, "reply_bytes": 5}
    driver.run("reserve_for_synthesis", token=parent["token"], sum=terms)
    release(
        driver, parent, awaits=add_subtasks(driver, parent, *(f"{parent['item']}-{n}" for n in range(tasks)))
    )


@settings(max_examples=40, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.integers(1, 3), min_size=1, max_size=4), st.integers(0, 250), st.randoms(use_true_random=True)
)
def test_a_parent_whose_sub_tasks_were_all_paid_for_gets_its_synthesis(clock, sizes, ceiling, random):
    driver = TrackerDriver(clock, len(sizes), max_cost=ceiling, concurrency=3)
    unplanned = {f"i{number:04}": size for number, size in enumerate(sizes, 1)}
    held, in_call = [], set()
    for _ in range(2000):
        if (not held or random.random() < 0.5) and (claimed := driver.claim()):
            held.append(claimed)
            continue
        if not held:
            break
        one = held.pop(random.randrange(len(held)))
        cost = TASK if "-" in one["item"] else SYNTHESIS
        if one["item"] in unplanned:
            plan(driver, one, unplanned.pop(one["item"]))
        elif one["token"] in in_call:
            driver.settle(one, cost)
            driver.finish(one)
        elif (verdict := driver.reserve(one, cost)) == "stopped":
            release(driver, one)
        else:
            held.append(one)
            in_call |= {one["token"]} if verdict == "granted" else set()
    state = driver.batches.state("b")
    done = {record.id for record in driver.batches.items("b", "completed")}
    assert not held and state.number("cost") in (None, *range(ceiling + 1))
    assert state.summary.stopped_by == (
        None if ceiling >= sum(sizes) * TASK + len(sizes) * SYNTHESIS else "cost"
    )
    for number, size in enumerate(sizes, 1):
        assert (f"i{number:04}" in done) == all(f"i{number:04}-{n}" in done for n in range(size))


def test_the_sum_grows_with_the_results_under_the_ceiling_on_one_item(clock):
    driver = TrackerDriver(clock, 1, max_item_cost=100)
    plan(driver, driver.claim(), 2, per_byte=1)
    driver.work(cost=TASK, result="x" * 40)
    assert driver.reserve(driver.claim(), TASK) == "item_cost"


def test_a_parent_that_was_dismissed_keeps_nothing(clock):
    driver = TrackerDriver(clock, 2, max_cost=SYNTHESIS)
    plan(driver, driver.claim(), 1)
    driver.batches.abandon("b", "dismissed", "", "i0001")
    assert driver.reserve(driver.claim(), SYNTHESIS) == "granted"
