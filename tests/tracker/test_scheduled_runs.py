"""Time is moved by changing what is stored, since Redis's clock cannot be."""

import pytest

from queueloop.tracker.batch_lock import BatchLock
from queueloop.tracker.fleet import Fleet
from queueloop.tracker.schedules import Schedules
from tests.tracker.test_transitions import fill, spend

DAY = 86400


@pytest.fixture
def schedules(tracker):
    made = Schedules(tracker)
    made.plan("b", "0 0 1 1 *", "UTC", "file")
    return made


def shift(tracker, key, seconds, *fields):
    for field in fields:
        tracker.client.hset(key, field, float(tracker.client.hget(key, field)) + seconds)


def acquire_lock(tracker):
    """Acquires the batch lock and never renews it, like a worker that is then killed."""
    lock = BatchLock(tracker, "b", 100)
    return lock if tracker.run("lock_batch", batch="b", token=lock.token, seconds=100) else None


def test_a_new_schedule_waits_and_many_missed_times_are_caught_up_once(tracker, schedules):
    lock = acquire_lock(tracker)
    assert schedules.start_run(schedules.find("b"), lock) is None

    shift(tracker, "ql:schedule:b", -2000 * DAY, "due", "planned")
    schedules.plan("b", "0 0 1 1 *", "UTC", "file")
    seen = schedules.find("b")
    assert schedules.start_run(seen, BatchLock(tracker, "b", 100)) is None
    assert schedules.start_run(seen, lock).following > seen.now
    schedules.end_run("b", lock, 0, "Done.")

    assert schedules.start_run(seen, lock) is None
    assert schedules.start_run(schedules.find("b"), lock) is None
    assert schedules.find("b").last.message == "Done."


def test_a_scheduled_run_is_taken_over_only_when_its_lock_has_expired(tracker, schedules):
    shift(tracker, "ql:schedule:b", -400 * DAY, "due")
    dead = acquire_lock(tracker)
    due_run = schedules.start_run(schedules.find("b"), dead)
    assert acquire_lock(tracker) is None

    shift(tracker, "ql:turn:b", -101, "renewed")
    successor = acquire_lock(tracker)
    assert schedules.start_run(schedules.find("b"), successor) == due_run
    schedules.end_run("b", dead, 0, "Late.")
    assert schedules.find("b").last is None


@pytest.mark.parametrize("jump", [3600, -3600])
def test_a_jump_of_the_clock_neither_ends_a_lock_nor_prolongs_it(tracker, jump):
    acquire_lock(tracker)
    shift(tracker, "ql:turn:b", jump, "renewed", "looked")
    assert acquire_lock(tracker) is None

    shift(tracker, "ql:turn:b", -101, "renewed")
    assert acquire_lock(tracker)


@pytest.mark.parametrize(("set_back", "moved"), [(5 * 3600, 5 * 3600), (400 * DAY, 0)])
def test_a_clock_set_back_repeats_no_time_unless_it_was_days_wrong(tracker, schedules, set_back, moved):
    due = schedules.find("b").due
    shift(tracker, "ql:schedule:b", set_back, "due", "planned")
    assert schedules.find("b").clock_was_wrong == (moved == 0)
    schedules.plan("b", "0 0 1 1 *", "UTC", "file")

    assert schedules.find("b").due == due + moved


def test_each_scheduled_run_has_one_ceiling_which_midnight_does_not_renew(tracker):
    batches = fill(tracker, items="uvwxyz", per="day", firing="one")
    assert [spend(tracker, token, 60) for token in "ab"] == ["granted", "stopped"]
    assert not batches.state("b").resumes_by_itself
    assert tracker.client.keys("ql:b:b:day:*") == []

    batches.configure("b", {"firing": "one"})
    Fleet(tracker, 100).tick("w", None, standing=True)
    assert batches.state("b").summary.stopped_by == "cost"
    batches.resume("b")
    assert spend(tracker, "c", 60) == "stopped"

    batches.configure("b", {"firing": "two"})
    assert [spend(tracker, token, 60) for token in "de"] == ["granted", "stopped"]


def test_a_scheduled_run_does_not_lift_a_users_pause(tracker):
    batches = fill(tracker, per="day", firing="one")
    batches.stop("b", "user", "It was paused.")
    batches.configure("b", {"firing": "two"})

    assert batches.state("b").summary.stopped_by == "user"
