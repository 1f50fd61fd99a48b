"""Random interleavings of equal requests, packs and provider batches, with crashes and a user's commands."""

import itertools
import json

from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
)

from queueloop.tracker.provider_batches import ProviderBatches
from tests.support.state_machines import run_seeded
from tests.tracker.driver import TrackerDriver

CEILING, WORST, ITEMS, PACK = 200, 30, 7, 3
NAME = "reply:1.1"
times = st.integers(1, 2)  # the client repeats a script whose answer was lost
costs = st.integers(0, 7)


def key_of(item):
    return f"k{min(int(item[1:]), 5)}"  # the last three items are equal


def shares_of(items):
    return json.dumps([[item, n / len(items)] for n, item in enumerate(items, 1)])


def delivery(item):
    return {"item": item, "facts": {NAME: json.dumps(key_of(item))}, "replies": {key_of(item): NAME}}


class ParkingMachine(RuleBasedStateMachine):
    def __init__(self, clock):
        super().__init__()
        self.driver = TrackerDriver(clock, ITEMS, max_cost=CEILING)
        self.redis, self.batches = clock.client, self.driver.batches
        self.provider = ProviderBatches(clock, "b")
        self.labels = (f"p{n}" for n in itertools.count())
        self.calls, self.billed, self.unanswered = [], 0, 0

    def repeat(self, count, script, **args):
        return [self.driver.run(script, **args) for _ in range(count)][-1]

    def park(self, lease, group=None, **fields):
        self.driver.run("finish", token=lease["token"], ending="pending", set=fields, park=group, delay=0)

    @rule(route=st.sampled_from(["alone", "pack", "pack", "batch_api", "batch_api"]), count=times)
    def run_an_item(self, route, count):
        if not (lease := self.driver.claim()):
            return
        item, token = lease["item"], lease["token"]
        if NAME in self.batches.journal("b", item):
            self.driver.finish(lease)
            return
        reuse = {"request": key_of(item), "name": NAME, "shares": True, "fresh": False}
        group = f"pack:{PACK}:g" if route == "pack" else None
        call = {"token": token, "call": token, "model": "m", "cost": WORST, "tokens": 1, "backoff": 1}
        if route == "alone":
            answer = self.repeat(count, "reserve", **call, reuse=reuse)
        else:
            terms = {"reuse": reuse, "cost": WORST, "texts": {}, "group": group, "size": PACK}
            answer = self.repeat(count, "offer_request", token=token, **terms)
        rows = [item, *(json.loads(each)["item"] for each in answer.get("requests", ()))]
        if answer["verdict"] == "lead":
            assert len(set(rows)) == len(rows) <= PACK
            answer = self.repeat(count, "reserve", **call, shares=shares_of(rows))
        self.act_on(answer, lease, rows, group or "batch_api")

    def act_on(self, answer, lease, rows, group):
        item, fields = lease["item"], self.batches.state("b").fields
        match answer["verdict"]:
            case "granted":
                self.calls.append((lease, rows))
            case "reused":
                assert json.loads(answer["reply"]) == key_of(item)
                self.driver.finish(lease)
            case "equal":
                assert key_of(answer["asker"]) == key_of(item)
                self.park(lease, f"behind:{answer['asker']}", waited=answer["waited"])
            case "park":
                request = {"item": item, "revision": fields["revision"] + fields["created"]}
                self.park(lease, group, request=json.dumps(request))
            case _:
                self.park(lease)

    @precondition(lambda self: self.calls)
    @rule(data=st.data(), cost=costs, crashes=st.booleans(), count=times)
    def end_a_call(self, data, cost, crashes, count):
        lease, rows = self.calls.pop(data.draw(st.integers(0, len(self.calls) - 1)))
        if crashes:
            self.redis.zadd("ql:leases", {lease["token"]: 1}, xx=True)
            self.driver.tick()
            self.unanswered += WORST
            return
        own, *others = map(delivery, rows)
        for _ in range(count):
            self.driver.settle(lease, cost, facts=own["facts"], replies=own["replies"], deliveries=others)
        self.billed += cost
        self.driver.finish(lease)

    @rule(size=st.integers(1, 2), reaches=st.sampled_from(["reserved", "creating", "created"]), count=times)
    def submit(self, size, reaches, count):
        queued = [json.loads(each)["item"] for page in self.provider.queued_requests(99) for each in page]
        label, packs = next(self.labels), [queued[n : n + size] for n in range(0, len(queued), size)]
        lines = [
            {"id": f"{label}-{n}", "cost": WORST, "tokens": 1, "shares": shares_of(rows), "to": rows}
            for n, rows in enumerate(packs)
        ]
        taken = [self.provider.add_lines(label, "{}", lines, 0)[0] for _ in range(count)]
        assert taken[0] == taken[-1] == set(self.provider.unsettled_lines(label))
        if reaches != "reserved" and self.provider.advance(label, "reserved", "creating"):
            self.provider.advance(label, "creating", reaches)

    @precondition(lambda self: self.provider.overview().records)
    @rule(data=st.data(), cost=costs, closes=st.booleans(), count=times)
    def collect(self, data, cost, closes, count):
        record = data.draw(st.sampled_from(self.provider.overview().records))
        lines = sorted(self.provider.unsettled_lines(record.label).items())
        for custom_id, line in lines[: data.draw(st.integers(0, 3)) * (record.state == "created")]:
            result = {
                "id": custom_id,
                "cost": cost,
                "tokens": 1,
                "deliveries": list(map(delivery, line["to"])),
            }
            self.provider.settle(record.label, [result] * count)
            self.billed += cost
        if closes:
            self.provider.close(record.label, record.state)

    @rule()
    def tick(self):
        self.driver.clock.time += 1
        self.driver.tick()

    @rule(number=st.integers(1, ITEMS), retries=st.booleans())
    def dismiss(self, number, retries):
        item = f"i{number:04}"
        if self.batches.abandon("b", "dismissed", "", item) and retries:
            self.batches.reopen("b", [self.batches.item("b", item)], {})

    @invariant()
    def spend_is_exact_and_under_the_ceiling(self):
        fields = self.batches.state("b").fields
        lines = sum(
            len(self.provider.unsettled_lines(each.label)) for each in self.provider.overview().records
        )
        assert int(self.redis.hget("ql:held", "sent_cost") or 0) == lines * WORST
        cost, held = (int(fields.get(name, 0)) for name in ("cost", "held_cost"))
        assert cost + held == self.billed + self.unanswered + (lines + len(self.calls)) * WORST <= CEILING
        assert sum(record.count("cost") for record in self.batches.items("b")) == cost

    @invariant()
    def whatever_is_parked_waits_for_something_that_exists(self):
        records = {record.id: record.fields for record in self.batches.items("b")}
        labels = {record.label for record in self.provider.overview().records}
        parked = {item: fields["parked"] for item, fields in records.items() if "parked" in fields}
        assert set(parked) == {item for item, fields in records.items() if fields["set"] == "waiting"}
        indexed = {
            item: key.removeprefix("ql:b:b:parked:")
            for key in self.redis.keys("ql:b:b:parked:*")
            for item in self.redis.zrange(key, 0, -1)
        }
        assert indexed == parked
        for kind, _, name in (group.partition(":") for group in parked.values()):
            assert kind != "sent" or name in labels
            assert kind != "behind" or "asks" in records[name]
        for request, item in self.redis.hgetall("ql:b:b:asking").items():
            assert records[item]["asks"] == request
            assert records[item]["set"] in ("running", "waiting")

    def teardown(self):
        """Whatever happened, the work can be finished or deleted, and no reservation stays."""
        if self.billed % 2:
            self.finish_the_work()
        while not self.driver.run("delete", batch="b"):
            pass
        assert not self.redis.keys("ql:b:*")
        assert not any(map(int, self.redis.hvals("ql:held")))

    def finish_the_work(self):
        self.driver.session.fleet.deregister(["w"])
        for record in self.provider.overview().records:
            self.provider.close(record.label, record.state)
        self.batches.configure("b", {"revision": "without the routes"})
        for _ in range(3):
            list(self.provider.queued_requests(99))
            self.tick()
            while lease := self.driver.claim():
                self.driver.finish(lease)
        assert self.batches.state("b").summary.left == 0


def test_no_order_of_transitions_strands_an_item_or_a_reservation(clock):
    run_seeded(lambda: ParkingMachine(clock), examples=30, steps=40)


def test_a_provider_batch_that_was_given_up_takes_no_more_lines(clock):
    driver, provider = TrackerDriver(clock, 2), ProviderBatches(clock, "b")
    lines = []
    while lease := driver.claim():
        driver.run("finish", token=lease["token"], ending="pending", set={}, park="batch_api")
        lines.append({"id": lease["item"], "cost": 1, "tokens": 1, "shares": shares_of([lease["item"]])})
    assert provider.add_lines("p", "{}", lines[:1], 0) == ({"i0001"}, False)
    provider.close("p", "reserved")
    assert provider.add_lines("p", "{}", lines[1:], 1) == (set(), True)
    assert not provider.advance("p", "reserved", "creating")


def test_more_equal_rows_than_one_script_wakes_are_woken_by_the_tick(clock):
    driver = TrackerDriver(clock, 2100)
    asker, reuse = driver.claim(), {"request": "k", "name": NAME, "shares": True}
    assert driver.reserve(asker, 1, reuse=reuse) == "granted"
    while lease := driver.claim():
        driver.run("finish", token=lease["token"], ending="pending", set={}, park=f"behind:{asker['item']}")
    driver.finish(asker)
    assert driver.batches.state("b").waiting == 99
    clock.client.delete("ql:b:b:pending")  # as if they were done
    driver.tick()
    assert driver.batches.state("b").waiting == 0
