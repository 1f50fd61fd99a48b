"""The workers' records in Redis: ticks, lease renewal, heartbeats and download progress."""

import contextlib
import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict

from queueloop.core.progress import Progress
from queueloop.errors import BatchStop
from queueloop.tracker.connection import RedisConnection
from queueloop.tracker.scripts import OUT_OF_MEMORY_MESSAGE
from queueloop.tracker.subscription import messages

BROKER_PREFIX = "ql:broker:"


class Fleet:
    def __init__(self, connection: RedisConnection, lease_seconds: float) -> None:
        self._redis = connection
        self._lease_seconds = lease_seconds

    def tick(
        self, worker: str, batch: str | None, *, standing: bool, elapsed: float | None = None
    ) -> dict[str, int]:
        """Returns how many more items of each batch could run now. For `elapsed`, see `Stopwatch`."""
        wanted = self._redis.run(
            "tick",
            worker=worker,
            batch=batch,
            standing=standing,
            lease_seconds=self._lease_seconds,
            full_message=OUT_OF_MEMORY_MESSAGE,
            elapsed=elapsed,
        )
        return dict(wanted)

    def batches_with_new_items(self) -> Iterator[str]:
        """Blocks, and yields a batch as items are added to it. The tick finds those that this misses."""
        return filter(None, messages(self._redis, "work", quiet_seconds=60))

    def upkeep_due(self, batch: str | None) -> dict[str, list[str]]:
        """Each batch's kinds of work that belong to no item."""
        return dict(self._redis.run("list_upkeep", batch=batch))

    def runnable_items(self, batch: str | None, rounds: int) -> int:
        """How many items could run at once, counting only slots that have `rounds` items to work on."""
        return int(self._redis.run("count_runnable_items", batch=batch, rounds=rounds))

    def least_load(self) -> int:
        """How many items the least busy worker holds."""
        return int(self._redis.run("least_worker_load", silence=self._lease_seconds / 2))

    def renew(self, tokens: Collection[str], elapsed: float | None = None) -> None:
        self._redis.run(
            "renew_leases", tokens=list(tokens), lease_seconds=self._lease_seconds, elapsed=elapsed
        )

    def deregister_dead(self, worker: str) -> None:
        """Its items go back to pending at once, without waiting for their leases to expire."""
        self._redis.run("deregister_worker", worker=worker, died=True)

    def deregister(self, workers: Iterable[str]) -> None:
        """For workers that have shut down. If Redis is down, their leases expire by themselves."""
        with contextlib.suppress(BatchStop), self._redis.short_retries():
            for worker in workers:
                self._redis.run("deregister_worker", worker=worker, died=False)

    def seconds_since_tick(self) -> dict[str, float]:
        """Seconds since each known worker's last tick."""
        now = self._redis.now()
        ticks = self._redis.do(lambda client: client.zrange("ql:workers", 0, -1, withscores=True))
        return {worker: now - last for worker, last in ticks}

    def live_workers(self) -> list[str]:
        return [
            worker for worker, seconds in self.seconds_since_tick().items() if seconds < self._lease_seconds
        ]

    def serves(self, batch: str) -> bool:
        """A standing worker does not serve a batch whose code is in a script."""
        has_script = self._redis.do(lambda client: client.hexists(f"ql:b:{batch}", "script"))
        served = {self.batch_and_load(worker)[0] for worker in self.live_workers()}
        return batch in served or (None in served and not has_script)

    def drop_queue(self, queue: str) -> None:
        keys = (f"{BROKER_PREFIX}{queue}", f"{BROKER_PREFIX}_kombu.binding.{queue}")
        with contextlib.suppress(BatchStop), self._redis.short_retries():
            self._redis.do(lambda client: client.delete(*keys))

    def batch_and_load(self, worker: str) -> tuple[str | None, int]:
        """The worker's batch (None if it serves all), and how many items it holds."""
        batch, held = self._redis.do(
            lambda client: (
                client.pipeline(False).get(f"ql:serves:{worker}").scard(f"ql:worker:{worker}").execute()
            )
        )
        return batch, held

    def heartbeat(self, batch: str) -> None:
        """While this lasts, a standing worker that lacks a key or a module leaves the batch to `run`."""
        self._redis.do(lambda client: client.set(f"ql:b:{batch}:attended", 1, ex=4))

    def check_writable(self) -> None:
        """Raises BatchStop when Redis cannot store anything, not even the reason for a stop."""
        self._redis.do(lambda client: client.delete("ql:nothing"))

    def post_progress(self, worker: str, progress: Progress | None) -> None:
        key = f"ql:notice:{worker}"
        if progress:
            self._redis.do(lambda client: client.set(key, json.dumps(asdict(progress)), ex=120))
        else:
            self._redis.do(lambda client: client.delete(key))

    def progress_of(self, worker: str) -> Progress | None:
        stored = self._redis.do(lambda client: client.get(f"ql:notice:{worker}"))
        return Progress(**json.loads(stored)) if stored else None
