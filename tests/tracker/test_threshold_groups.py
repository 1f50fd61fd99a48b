"""Groups under the real scripts, with upkeep that dies part-way or runs in two workers at once."""

import asyncio
import contextlib
import itertools

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from queueloop.core.threshold import Ranking
from queueloop.tracker import threshold_groups
from queueloop.tracker.batches import ScanPart
from queueloop.tracker.threshold_groups import ThresholdGroups
from queueloop.tracker.threshold_steps import advance
from tests.tracker.driver import TrackerDriver


class Died(Exception):
    pass


class Escalating(TrackerDriver):
    """The cheap model is wrong on the rows in `wrong`, and less sure of them."""

    def __init__(self, clock, rows, wrong=()):
        super().__init__(clock, rows, agreement="0.7")
        self.wrong, self.fingerprint, self.seeds = {f"i{number:04}" for number in wrong}, "f", set()

    def confidence(self, row):
        return 0.7 if row in self.wrong else 0.9

    def work_all(self):
        while lease := self.claim():
            row, token = lease["item"], lease["token"]
            fields = self.batches.item("b", row).fields
            if fields.get("route") and fields["cheap_under"] == self.fingerprint:
                if fields["route"] == "sample" and row not in self.wrong:
                    self.run("record_agreement", token=token)
                    self.run("record_agreement", token=token)
                self.finish(lease)
            else:
                cheap = {"cheap": "{}", "confidence": self.confidence(row), "cheap_under": self.fingerprint}
                self.run("finish", token=token, ending="pending", set=cheap | {"route": ""}, park="threshold")

    def upkeep(self, *lives):
        """One worker for each of `lives`, which is how many scripts it gets to run."""

        async def worker(life):
            scripts = itertools.count()

            async def run(script, **args):
                await asyncio.sleep(0)
                if next(scripts) == life:
                    raise Died
                self.run(script, **args)  # as when its reply is lost
                return self.run(script, **args)

            with contextlib.suppress(Died):
                await advance(ThresholdGroups(run), "b")

        async def all_workers():
            await asyncio.gather(*map(worker, lives or [None]))

        if self.is_due:
            asyncio.run(all_workers())
        self.seeds |= {self.clock.client.hget("ql:b:b:threshold", "seed")} - {None}

    def to_the_end(self):
        for _ in range(12):
            self.work_all()
            self.upkeep()
        assert self.summary.left == 0

    @property
    def is_due(self):
        return self.session.fleet.upkeep_due("b") == {"b": ["threshold"]}

    @property
    def summary(self):
        return self.batches.state("b").summary

    def routed(self, route):
        return {record.id for record in self.batches.items("b") if record.fields["route"] == route}


@settings(
    max_examples=12,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.sets(st.integers(1, 50)), st.lists(st.lists(st.integers(0, 8), min_size=1, max_size=2), max_size=6))
def test_the_routes_follow_from_the_seed_however_upkeep_is_cut_short(clock, monkeypatch, wrong, lives):
    monkeypatch.setattr(threshold_groups, "_CHUNK", 7)
    driver = Escalating(clock, 50, wrong)
    for each in lives:
        driver.work_all()
        driver.upkeep(*each)
    driver.to_the_end()

    (seed,), rows = driver.seeds, [record.id for record in driver.batches.items("b")]
    ranking = Ranking({row: driver.confidence(row) for row in rows}, 0.7, seed)
    right = set(rows) - driver.wrong
    last = next(number for number in range(4) if not ranking.is_worth_another_round(number, right))
    sample = set(ranking.sample(last))
    kept = set(ranking.rows[: ranking.kept(last, right)]) - sample
    assert (driver.routed("sample"), driver.routed("kept")) == (sample, kept)
    totals = driver.summary.escalation
    assert (totals.sampled, totals.agreed, totals.kept) == (len(sample), len(sample & right), len(kept))
    assert totals.under_threshold == 50 - len(sample) - len(kept)


def test_nothing_is_due_while_there_is_work_a_live_scan_or_a_pause(clock):
    driver = Escalating(clock, 3)
    driver.work_all()
    assert driver.is_due
    driver.add([{}], finished=False)
    clock.time += 61
    assert not driver.is_due
    driver.add([], finished=False)
    driver.work_all()
    assert not driver.is_due
    clock.time += 61
    assert driver.is_due
    driver.batches.stop("b", "user", "It was paused.")
    assert not driver.is_due


def test_another_rate_or_job_draws_another_sample(clock):
    driver = Escalating(clock, 30)
    driver.work_all()
    driver.upkeep()
    driver.fingerprint = "g"
    driver.batches.configure("b", {"fingerprint": "g", "agreement": "0.99"})
    driver.to_the_end()
    assert driver.summary.escalation.sampled == len(driver.routed("sample")) == 30


def test_cancelled_rows_form_a_new_group_when_they_are_retried_and_delete_leaves_nothing(clock):
    driver = Escalating(clock, 30)
    driver.work_all()
    driver.upkeep()
    assert driver.batches.abandon("b", "cancelled", "It was cancelled.") == 30
    driver.batches.reopen("b", list(driver.batches.items("b")), {})
    driver.to_the_end()
    assert (len(driver.seeds), driver.summary.completed) == (2, 30)
    driver.batches.delete("b")
    assert clock.client.keys("ql:b:b*") == []


def test_a_row_whose_input_changes_leaves_its_group(clock):
    driver = Escalating(clock, 30)
    driver.work_all()
    driver.upkeep()
    row = next(iter(driver.routed("")))
    part = ScanPart()
    part.put(row, 1, {"content": "edited"}, rework="redo")
    driver.batches.apply_scan("b", None, part)
    assert driver.batches.item("b", row).fields["set"] == "pending"


def test_a_row_that_waits_for_the_threshold_holds_up_no_equal_row(clock):
    driver = Escalating(clock, 2)
    first, second = driver.claim(), driver.claim()
    clock.client.hset("ql:b:b:item:i0001", "asks", "request")
    driver.run("finish", token=second["token"], ending="pending", set={}, park="behind:i0001")
    driver.run("finish", token=first["token"], ending="pending", set={}, park="threshold")
    assert driver.claim()["item"] == "i0002"
