"""What the state machine leaves out: time, suspects, claims on keys, periods and the format's stamp."""

import datetime
import json

import pytest

from queueloop.errors import UsageError
from queueloop.tracker.batches import Batches, ScanPart
from queueloop.tracker.connection import FORMAT
from queueloop.tracker.fleet import Fleet
from queueloop.tracker.scripts import source_of


def fill(tracker, batch="b", items="xyz", **fields):
    batches = Batches(tracker)
    batches.configure(
        batch, {"spec": "{}", "revision": "r", "fingerprint": "f", "concurrency": 9, "max_cost": 100} | fields
    )
    part = ScanPart()
    for place, item in enumerate(items):
        part.put(item, place, {"source": item, "content": item})
    batches.apply_scan(batch, "s", part, finished=True)
    return batches


def claim(tracker, token, worker="w", batch="b"):
    found = tracker.run("claim", batch=batch, worker=worker, token=token, lease_seconds=100)
    return found and found["id"]


def spend(tracker, token, cost, batch="b"):
    item = claim(tracker, token, batch=batch)
    terms = {"token": token, "call": token, "model": "m", "cost": cost, "tokens": 1}
    verdict = tracker.run("reserve", **terms, backoff=1)["verdict"]
    tracker.run("settle", **terms, batch=batch, item=item, texts={})
    return verdict


def test_after_a_gap_in_ticks_leases_are_extended_before_any_is_expired(tracker):
    batches, fleet = fill(tracker), Fleet(tracker, 100)
    claim(tracker, "t")
    tracker.client.zadd("ql:leases", {"t": 1})
    tracker.client.set("ql:tick", 1)

    fleet.tick("w", None, standing=False)
    assert batches.state("b").summary.running == 1

    tracker.client.zadd("ql:leases", {"t": 1})
    fleet.tick("w", None, standing=False)
    assert batches.state("b").summary.running == 0


def test_an_item_that_lost_two_leases_runs_alone_and_only_dying_alone_fails_it(tracker):
    batches, fleet = fill(tracker, items="xy"), Fleet(tracker, 100)
    for death in range(2):
        assert [claim(tracker, f"{death}{n}") for n in range(2)] == ["x", "y"]
        fleet.deregister_dead("w")
    for death in range(2):
        assert batches.state("b").summary.failed == 0
        assert (claim(tracker, f"alone{death}"), claim(tracker, "beside")) == ("x", None)
        fleet.deregister_dead("w")

    rows = [record.to_row() for record in batches.items("b")]
    assert [(row.status, row.attempts) for row in rows] == [("failed", 0), ("pending", 0)]
    assert rows[0].error.kind == "crashed"


def test_items_that_share_a_key_run_one_at_a_time(tracker):
    fill(tracker)
    for item in "xy":
        tracker.client.hset(f"ql:b:b:item:{item}", "key", "thread")
    assert [claim(tracker, token) for token in "123"] == ["x", "z", None]

    tracker.run("finish", token="1", ending="completed", outcome="{}", fingerprint="f", set={})
    tracker.client.zadd("ql:b:b:waiting", {"y": 1}, xx=True)
    Fleet(tracker, 100).tick("w", None, standing=False)

    assert claim(tracker, "4") == "y"


def test_the_monthly_ceiling_counts_every_batch_and_deleting_one_does_not_reset_it(tracker):
    batches = fill(tracker, "first")
    fill(tracker, max_monthly_cost=100)
    assert spend(tracker, "t1", 70, "first") == "granted"
    batches.delete("first")

    assert (spend(tracker, "t2", 30), spend(tracker, "t3", 1)) == ("granted", "stopped")
    assert "monthly" in batches.state("b").summary.stop_message


def test_a_daily_ceiling_renews(tracker):
    batches = fill(tracker, per="day")
    assert (spend(tracker, "t1", 90), spend(tracker, "t2", 90)) == ("granted", "stopped")

    (today,) = tracker.client.keys("ql:b:b:day:*")
    tracker.client.delete(today)
    tracker.client.hincrby("ql:b:b", "renews_at", -86400)
    Fleet(tracker, 100).tick("w", None, standing=True)

    assert spend(tracker, "t3", 90) == "granted"
    assert batches.state("b").fields["cost"] == "180"


def test_months_follow_the_calendar(tracker):
    script = source_of("read_history").split("-- read_history:")[0] + (
        "local keys = {} for i, day in ipairs(args) do now = day * DAY; keys[i] = month_key() end return keys"
    )
    days = list(range(20_000, 23_000))

    expected = [f"ql:month:{datetime.date(1970, 1, 1) + datetime.timedelta(day):%Y-%m}" for day in days]
    assert tracker.client.eval(script, 0, json.dumps(days)) == expected


def test_a_claim_on_a_key_lapses_with_its_item(tracker):
    batches = fill(tracker)

    def hold(item, key="k"):
        return tracker.run(
            "claim_unique_key", batch="b", item=item, slot="s", key=key, value=json.dumps(item)
        )

    assert (hold("x"), hold("x"), hold("y")) == (None, None, "x")
    batches.apply_scan("b", "s", ScanPart(gone=["x"]))
    assert (hold("y"), hold("z")) == (None, "y")
    assert (hold("y", "another"), hold("z")) == (None, None)


def test_deleting_a_batch_leaves_nothing_of_it(tracker):
    batches = fill(tracker)
    spend(tracker, "t", 5)
    tracker.run("claim_unique_key", batch="b", item="x", slot="s", key="k", value="1")

    batches.delete("b")

    shared = {"format", "held", "month", "model", "models", "clock"}
    assert {key.split(":")[1] for key in tracker.client.scan_iter()} == shared


def test_a_batch_whose_producer_has_not_finished_says_so(tracker):
    batches = fill(tracker)
    batches.apply_scan("b", "other", ScanPart())
    batches.apply_scan("b", "s", ScanPart(), finished=True)

    assert batches.state("b").summary.enqueuing


def test_data_of_a_newer_format_is_refused(tracker):
    fill(tracker)
    assert tracker.client.get("ql:format") == str(FORMAT)
    tracker.client.incr("ql:format")

    with pytest.raises(UsageError, match="Upgrade queueloop"):
        tracker.check_format()


@pytest.mark.parametrize("stamp", ["1", "other"])
def test_data_of_an_unknown_format_is_refused(tracker, stamp):
    tracker.client.set("ql:format", stamp)

    with pytest.raises(UsageError, match=f"format {stamp}, which no release"):
        tracker.stamp_format()


def test_a_worker_that_was_cut_off_past_its_lease_cannot_stop_the_batch(tracker):
    batches = fill(tracker)
    claim(tracker, "stale")
    Fleet(tracker, 100).deregister_dead("w")
    claim(tracker, "fresh")

    for token, stopped_by in (("stale", None), ("fresh", "storage")):
        tracker.run("stop", batch="b", cause="storage", message="away", token=token)
        assert batches.state("b").summary.stopped_by == stopped_by


@pytest.mark.parametrize(("cause", "afterwards"), [("storage", None), ("outage", "outage")])
def test_an_item_that_ends_without_a_model_shows_only_that_the_storage_is_back(tracker, cause, afterwards):
    batches = fill(tracker)
    tracker.run("stop", batch="b", cause=cause, message="away", probe_in=0)
    tracker.run("claim", batch="b", worker="w", token="t", lease_seconds=100, standing=True)

    tracker.run("finish", token="t", ending="completed", outcome="{}", fingerprint="f", set={})

    summary = batches.state("b").summary
    assert (summary.completed, summary.stopped_by) == (1, afterwards)
