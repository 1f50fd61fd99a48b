"""Runs the real Lua scripts on a real Redis, with a fake clock."""

import json

from queueloop.settings import Settings
from queueloop.tracker.batches import Batches, ScanPart
from queueloop.tracker.connection import RedisConnection
from queueloop.tracker.fleet import Fleet
from queueloop.tracker.scripts import encode, source_of
from queueloop.tracker.session import Session
from tests.support.project import JOB

START = 1_800_000_000
SPEC = {
    "name": "tickets",
    "job": JOB | {"overview": None},
    "folder": None,
    "code": "",
    "instructions": "",
    "result_schema": {"properties": {"team": {}}},
    "model": {"provider": "compatible", "name": "m", "base_url": "http://127.0.0.1/v1", "price": [1, 2]},
}


class FakeClockConnection(RedisConnection):
    def __init__(self, url):
        super().__init__(url, retry_seconds=5)
        self.time = START

    def now(self):
        return self.time

    def run(self, script, /, **args):
        if script not in self._scripts:
            before, after = source_of(script).split('redis.call("TIME")')
            self._scripts[script] = self.client.register_script(before + "{ARGV[2], ARGV[3]}" + after)
        self.time += 1e-5
        seconds, microseconds = divmod(round(self.time * 1e6), 10**6)
        return json.loads(self._scripts[script](args=[encode(args), seconds, microseconds]))


class TrackerDriver:
    """Drives the batch `b` through the tracker's scripts, in place of a worker."""

    def __init__(self, connection, items=0, **fields):
        connection.client.flushall()
        self.clock, self.run = connection, connection.run
        self.session = Session(Settings(), connection, Batches(connection), Fleet(connection, 1000))
        self.batches = self.session.batches
        known = {"spec": json.dumps(SPEC), "revision": "r", "fingerprint": "f", "concurrency": 9}
        self.batches.configure("b", known | {"max_cost": 10**12} | fields)
        self._count = self._tokens = 0
        self.add([{}] * items if isinstance(items, int) else items)

    def add(self, items, *, finished=True):
        part = ScanPart()
        for fields in items:
            self._count += 1
            name = f"i{self._count:04}"
            part.put(name, self._count, {"source": f"{name}.pdf", "content": name} | fields)
        self.batches.apply_scan("b", "s", part, finished=finished)

    def claim(self, worker="w"):
        self._tokens += 1
        token = f"t{self._tokens}"
        found = self.run("claim", batch="b", worker=worker, token=token, lease_seconds=1000, standing=True)
        return found and {"token": token, "item": found["id"]}

    def reserve(self, lease, cost, **terms):
        call = {"token": lease["token"], "call": lease["token"], "model": "m", "cost": cost, "tokens": 10}
        return self.run("reserve", **call, backoff=1, **terms)["verdict"]

    def settle(self, lease, cost, **terms):
        self.run(
            "settle",
            **lease,
            batch="b",
            call=lease["token"],
            model="m",
            cost=cost,
            tokens=10,
            texts={},
            **terms,
        )

    def finish(self, lease, ending="completed", cause=None, delay=0, **outcome):
        if ending == "failed":
            outcome = {"error": {"kind": cause, "message": f"It is {cause}."}} | outcome
        ended = {"ending": ending, "outcome": json.dumps(outcome), "cause": cause, "delay": delay}
        self.run("finish", token=lease["token"], **ended, fingerprint="f", set={})

    def work(self, ending="completed", cause=None, cost=0, **outcome):
        lease = self.claim()
        if cost:
            assert self.reserve(lease, cost) == "granted"
            self.settle(lease, cost)
        self.finish(lease, ending, cause, **outcome)
        return lease["item"]

    def tick(self, worker="w", batch=None):
        self.session.fleet.tick(worker, batch, standing=False)
