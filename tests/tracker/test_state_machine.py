"""Random interleavings of every transition, against a plain model of what must follow."""

import itertools
import json
from collections import Counter
from dataclasses import dataclass

from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
)

from queueloop.core.money import NANO
from queueloop.dashboard.views import history
from queueloop.settings import Settings
from queueloop.tracker.batches import Batches, ScanPart
from queueloop.tracker.events import Events
from queueloop.tracker.fleet import Fleet
from queueloop.tracker.session import Session
from tests.support.state_machines import run_seeded

CEILING, WINDOW, ITEMS = 100, 3, [f"i{n}" for n in range(6)]
ENDINGS = ("completed", "failed", "needs_review")
LEASE = 1000  # seconds, so that leases run out only when a rule makes them
workers = st.sampled_from(["w1", "w2"])
causes = st.sampled_from(["stuck", "refused"])
times = st.integers(1, 2)  # the client repeats a script whose answer was lost


@dataclass
class LeaseHolder:
    token: str
    item: str
    worker: str
    live: bool = True
    is_reserved: bool = True  # whether its open call is, and not booked at its worst case
    call: tuple[str, int] | None = None


# Single steps seldom add up to an ending by chance, so some rules take an item all the way.
work_steps = st.tuples(st.integers(0, 3), st.sampled_from(["failed", *ENDINGS]), causes, st.integers(0, 9))


class TrackerMachine(RuleBasedStateMachine):
    def __init__(self, connection):
        super().__init__()
        connection.client.flushall()
        self.redis, self.run = connection.client, connection.run
        self.batches, self.fleet = Batches(connection), Fleet(connection, LEASE)
        self.batches.configure(
            "b",
            {"spec": "{}", "revision": "r", "fingerprint": "f", "concurrency": WINDOW, "max_cost": CEILING},
        )
        self.ids = map(str, itertools.count())
        self.status, self.superseded, self.holders, self.replies = {}, set(), [], {}
        self.billed = 0
        self.clock, self.session = connection, Session(Settings(), connection, self.batches, self.fleet)
        self.clock.time = int(self.clock.time) + 1
        self.cause, self.endings, self.spend_by_second = {}, [], {}
        self.events, self.rest = Events(connection, None), None
        self.events.listen()
        self.scan(ITEMS[:4], 1)

    def repeat(self, count, script, **args):
        return next(iter([self.run(script, **args) for _ in range(count)]))

    def lose(self, holders, *, is_revoked=False):
        for holder in holders:
            holder.is_reserved &= is_revoked
            if not holder.live:
                continue
            holder.live = False
            record = self.batches.item("b", holder.item)
            crashed = (
                record.status == "failed" and record.count("died_alone") >= 2 and record.count("lost") >= 4
            )
            self.status[holder.item] = "pending"
            if crashed:
                self.end(holder.item, "failed", "crashed")

    def end(self, item, ending, cause):
        self.status[item], self.cause[item] = ending, cause
        self.endings += [(self.clock.time, ending)] if ending in ENDINGS else []

    def live(self):
        return {item: status for item, status in self.status.items() if item not in self.superseded}

    @rule(seconds=st.integers(1, 7))
    def let_time_pass(self, seconds):
        self.clock.time = int(self.clock.time) + seconds

    @rule(items=st.lists(st.sampled_from(ITEMS), unique=True), count=times)
    def scan(self, items, count):
        part = ScanPart()
        for item in items:
            part.put(item, ITEMS.index(item), {"source": item, "content": item})
            self.status.setdefault(item, "pending")
            self.superseded.discard(item)
        for _ in range(count):
            self.batches.apply_scan("b", "s", part, finished=True)

    @rule(item=st.sampled_from(ITEMS))
    def supersede(self, item):
        self.batches.apply_scan("b", "s", ScanPart(gone=[item]), finished=True)
        if item in self.status:
            self.superseded.add(item)
            self.lose((holder for holder in self.holders if holder.item == item), is_revoked=True)

    @rule(worker=workers, count=times)
    def claim(self, worker, count):
        token, stopped = next(self.ids), self.batches.state("b").summary.stopped_by
        if found := self.repeat(count, "claim", batch="b", worker=worker, token=token, lease_seconds=LEASE):
            assert not stopped
            assert self.status[found["id"]] == "pending"
            assert found["id"] not in self.superseded
            self.status[found["id"]] = "running"
            self.holders.append(LeaseHolder(token, found["id"], worker))

    @precondition(lambda self: any(holder.call is None for holder in self.holders))
    @rule(data=st.data(), worst=st.integers(1, 40), count=times)
    def reserve(self, data, worst, count):
        free = [holder for holder in self.holders if holder.call is None]
        self.reserve_for(data.draw(st.sampled_from(free)), worst, count)

    def reserve_for(self, holder, worst, count):
        call = next(self.ids)
        answer = self.repeat(
            count, "reserve", token=holder.token, call=call, model="m", cost=worst, tokens=1, backoff=1
        )
        assert (answer["verdict"] == "lease_lost") == (not holder.live)
        if answer["verdict"] == "granted":
            holder.call = (call, worst)
        elif answer["verdict"] == "wait":
            assert any(other.is_reserved and other.call for other in self.holders)

    @precondition(lambda self: any(holder.call for holder in self.holders))
    @rule(data=st.data(), count=times)
    def settle(self, data, count):
        holder = data.draw(st.sampled_from([holder for holder in self.holders if holder.call]))
        self.settle_for(holder, data.draw(st.integers(0, holder.call[1])), count)

    def settle_for(self, holder, cost, count):
        (call, _), holder.call = holder.call, None
        self.billed += cost
        where = {"batch": "b", "item": holder.item, "token": holder.token, "call": call, "model": "m"}
        self.repeat(
            count, "settle", **where, cost=cost, tokens=1, facts={"reply": json.dumps(call)}, texts={}
        )
        # The first reply is kept, whoever brought it.
        assert self.batches.journal("b", holder.item)["reply"] == self.replies.setdefault(holder.item, call)

    @precondition(lambda self: self.holders)
    @rule(
        data=st.data(),
        ending=st.sampled_from([*ENDINGS, "pending"]),
        cause=causes,
        delay=st.sampled_from([0, 1e-6]),
        count=times,
    )
    def finish(self, data, ending, cause, delay, count):
        self.finish_for(data.draw(st.sampled_from(self.holders)), ending, cause, delay, count)

    def finish_for(self, holder, ending, cause, delay, count):
        held = self.repeat(
            count,
            "finish",
            token=holder.token,
            ending=ending,
            outcome=json.dumps({"error": {"kind": cause, "message": ""}} if ending == "failed" else {}),
            cause=cause,
            fingerprint="f",
            delay=delay,
            set={},
        )
        assert held == holder.live
        holder.is_reserved = False
        if held:
            holder.live = False
            self.end(holder.item, ending, cause)

    @initialize(work_steps=st.lists(work_steps, max_size=3))
    def begin(self, work_steps):
        for work_step in work_steps:
            self.work(work_step)
            self.note_spend()

    @rule(work_step=work_steps)
    def work(self, work_step):
        (seconds, ending, cause, cost), known = work_step, len(self.holders)
        if seconds:
            self.let_time_pass(seconds)
        self.claim("w1", 1)
        for holder in self.holders[known:]:
            if cost % 2:
                self.reserve_for(holder, cost, 1)
            if holder.call:
                self.settle_for(holder, cost, 1)
            self.finish_for(holder, ending, cause, 0, 1)

    def note_spend(self):
        self.spend_by_second[int(self.clock.time)] = int(self.batches.state("b").fields.get("cost", 0))

    @precondition(lambda self: self.holders)
    @rule(data=st.data())
    def let_a_lease_run_out(self, data):
        holder = data.draw(st.sampled_from(self.holders))
        self.redis.zadd("ql:leases", {holder.token: 1}, xx=True)
        self.fleet.tick("w1", None, standing=False)
        self.lose([holder])

    @rule(worker=workers, died=st.booleans())
    def deregister_worker(self, worker, died):
        if died:
            self.fleet.deregister_dead(worker)
        else:
            self.fleet.deregister([worker])
        self.lose(holder for holder in self.holders if holder.worker == worker)

    @rule(item=st.sampled_from(ITEMS), count=times)
    def reopen(self, item, count):
        if record := self.batches.item("b", item):
            is_due = self.status[item] in ENDINGS and item not in self.superseded
            assert sum(self.batches.reopen("b", [record], {}) for _ in range(count)) == is_due
            self.status[item] = "pending" if is_due else self.status[item]

    @rule(item=st.sampled_from(ITEMS))
    def dismiss(self, item):
        if self.batches.abandon("b", "dismissed", "", item):
            assert self.status[item] != "completed"
            self.lose((holder for holder in self.holders if holder.item == item), is_revoked=True)
            self.status[item], self.cause[item] = "failed", "dismissed"

    @precondition(lambda self: len(self.endings) > 1)
    @rule()
    def cancel(self):
        self.batches.abandon("b", "cancelled", "")
        left = [item for item, status in self.live().items() if status not in ENDINGS]
        self.lose(self.holders, is_revoked=True)
        for item in left:
            self.status[item], self.cause[item] = "failed", "cancelled"

    @rule(paused=st.booleans())
    def pause_or_resume(self, paused):
        self.batches.stop("b", "user", "") if paused else self.batches.resume("b")
        self.rest = self.rest if paused or self.rest == "ended" else None

    @invariant()
    def every_item_is_where_the_model_has_it_and_the_counts_add_up(self):
        live = self.live()
        assert {record.id: record.status for record in self.batches.items("b")} == live
        summary = self.batches.state("b").summary
        for status in (*ENDINGS, "pending", "running"):
            assert getattr(summary, status) == list(live.values()).count(status)
        assert (summary.total, summary.outdated) == (len(live), 0)
        assert summary.running <= WINDOW
        ended = [r for r in self.batches.items("b") if r.status in ENDINGS and r.fields["fingerprint"] == "f"]
        assert int(self.redis.hget("ql:b:b:fingerprints", "f") or 0) == len(ended)

    @invariant()
    def spend_is_exact_and_under_the_ceiling(self):
        fields = self.batches.state("b").fields
        unanswered = {
            live: sum(h.call[1] for h in self.holders if h.call and h.is_reserved == live)
            for live in (True, False)
        }
        assert int(fields.get("held_cost", 0)) == unanswered[True]
        assert int(fields.get("cost", 0)) == self.billed + unanswered[False]
        assert self.billed + sum(unanswered.values()) <= CEILING

    @invariant()
    def the_index_of_causes_agrees_with_the_items(self):
        failed = {item: self.cause[item] for item, status in self.live().items() if status == "failed"}
        groups = history.causes(self.session, "b")
        assert {group.kind: group.count for group in groups} == Counter(failed.values())
        assert all(group.example.error.kind == failed[group.example.id] == group.kind for group in groups)
        for cause in set(self.cause.values()):
            listed = self.redis.zrange(f"ql:b:b:failed:{cause}", 0, -1)
            assert sorted(listed) == sorted(item for item in failed if failed[item] == cause)

    @invariant()
    def the_history_has_each_ending_and_the_spend_at_their_times(self):
        self.note_spend()
        found = history.history(self.session, "b")
        assert sum(p.completed + p.failed + p.needs_review for p in found.points) == len(self.endings)
        for point in found.points:
            end = point.start + found.seconds
            within = Counter(ending for time, ending in self.endings if point.start <= time < end)
            assert [getattr(point, ending) for ending in ENDINGS] == [within[ending] for ending in ENDINGS]
            spent = [cost for second, cost in self.spend_by_second.items() if second < end][-1]
            assert round(point.spent * NANO) == spent

    @invariant()
    def there_is_one_event_each_time_that_the_batch_comes_to_rest(self):
        summary = self.batches.state("b").summary
        rest = self.rest if self.rest != "ended" else None
        if not summary.left:
            rest = "ended"
        elif summary.stopped_by and not summary.running:
            rest = summary.stopped_by
        reported = []
        while event := self.events.take(60):
            self.events.remove(event)
            reported.append(
                (event.summary.stopped_by if event.kind == "paused" else "ended", event.summary.left)
            )
        assert reported == ([(rest, summary.left)] if rest not in (None, self.rest) else [])
        self.rest = rest

    def teardown(self):
        """Whatever happened, the work can be finished."""
        for worker in ("w1", "w2"):
            self.fleet.deregister([worker])
        self.batches.resume("b")
        self.fleet.tick("w3", None, standing=False)
        while self.run("claim", batch="b", worker="w3", token=(token := next(self.ids)), lease_seconds=LEASE):
            self.run("finish", token=token, ending="completed", outcome="{}", fingerprint="f", set={})
        assert self.batches.state("b").summary.left == 0
        self.batches.delete("b")
        assert not self.redis.keys("ql:b:*")


def test_no_order_of_transitions_breaks_an_invariant(clock):
    run_seeded(lambda: TrackerMachine(clock), examples=40, steps=50)
