"""A batch's history over minutes and years, and its failures by cause."""

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from queueloop.core.money import NANO
from queueloop.dashboard.views import history
from queueloop.errors import NotFound, UsageError
from tests.tracker.driver import START, TrackerDriver

DAY = 86400
gaps = st.sampled_from([0, 1, 3, 50, 700, 4000, 30_000, DAY, 9 * DAY])


@settings(
    derandomize=True, max_examples=30, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(st.lists(gaps, min_size=1, max_size=25), st.sampled_from([None, 5, 290, 3500, DAY, 1e12]))
@example([1] * 450, 290)
@example([1] * 450, None)
@example([DAY] * 450, None)
def test_each_point_holds_what_happened_in_it_and_the_size_is_bounded(clock, gaps, seconds):
    clock.time, times = START, []
    driver = TrackerDriver(clock, len(gaps))
    for gap in gaps:
        clock.time = int(clock.time) + gap
        times.append(clock.time)
        driver.work(cost=7)

    found = history.history(driver.session, "b", seconds)

    assert len(found.points) <= 60
    assert found.points[0].start <= max(
        times[-1] - 360 * DAY, times[-1] - seconds + 1 if seconds else times[0]
    )
    assert found.points[-1].spent == 7 * len(times) / NANO
    for point in found.points:
        count = sum(point.start <= time < point.start + found.seconds for time in times)
        assert (point.completed, point.cost, point.tokens) == (count, 7 * count / NANO, 10 * count)
    assert max(map(clock.client.llen, clock.client.keys("ql:b:b:history:*"))) <= 400


def test_a_clock_that_was_set_back_loses_no_ending(clock):
    driver = TrackerDriver(clock, 4)
    for jump in (0, 3000 * DAY, -3000 * DAY + 5, 5):
        clock.time += jump
        driver.work()

    points = history.history(driver.session, "b").points

    assert (len(points), sum(point.completed for point in points), points[-1].completed) == (11, 4, 1)


def test_a_batch_that_nobody_has_worked_on_has_no_points_and_mistakes_are_named(clock):
    session = TrackerDriver(clock, 1).session

    assert (history.history(session, "b").points, history.causes(session, "b")) == ([], [])
    with pytest.raises(NotFound):
        history.history(session, "other")
    for seconds in (0, -1, float("nan"), float("inf")):
        with pytest.raises(UsageError, match="seconds"):
            history.history(session, "b", seconds)


def test_the_commonest_causes_come_first_with_their_latest_item(clock):
    driver = TrackerDriver(clock, 65)
    kinds = ["stuck", "refused", "stuck", "refused", "stuck", *(f"own: kind {n}" for n in range(60))]
    items = [driver.work("failed", kind) for kind in kinds]

    found = history.causes(driver.session, "b")

    assert [(c.kind, c.count, c.example.id) for c in found[:2]] == [
        ("stuck", 3, items[4]),
        ("refused", 2, items[3]),
    ]
    assert len(found) == 50
