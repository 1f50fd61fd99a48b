"""A batch's provider batches in Redis. lua/include/provider_batches.lua describes their states."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from queueloop.tracker.connection import RedisConnection

State = Literal["reserved", "creating", "created", "closing"]
_PAGE_SIZE = 500


@dataclass(frozen=True)
class ProviderBatch:
    label: str
    state: State
    endpoint: str  # the model and its settings, as JSON
    lines: int  # requests
    since: float
    items: int  # that still wait for it; with none, it is no longer wanted
    revision: str  # of the batch's spec
    accepted: bool  # its model has answered a request of that spec
    handle: str = "{}"  # JSON
    done: int = 0  # requests that the provider has finished, when it was last asked
    billed: bool = False  # its lines without a result are booked at their worst case

    @property
    def id(self) -> str | None:
        """The provider's own."""
        found: str | None = json.loads(self.handle).get("id")
        return found


@dataclass(frozen=True)
class Notes:
    most_lines: int | None = None  # in a provider batch, since the provider's queue was found full
    at_ceiling: bool = False  # the requests that are queued did not fit under a ceiling


@dataclass(frozen=True)
class Overview:
    """See read_provider_batches.lua."""

    records: list[ProviderBatch]
    queued: int
    quiet: float
    busy: bool
    scanning: bool
    stopped: bool
    notes: Notes


class ProviderBatches:
    def __init__(self, connection: RedisConnection, batch: str) -> None:
        self._redis = connection
        self._batch = batch

    def overview(self, *, standing: bool = False) -> Overview:
        found = self._run("read_provider_batches", standing=standing)
        records = [ProviderBatch(label, **record) for label, record in dict(found["records"]).items()]
        records.sort(key=lambda record: record.since)
        return Overview(**found | {"records": records, "notes": Notes(**json.loads(found["notes"]))})

    def note(self, notes: Notes) -> None:
        self._run("note_batch_api", notes=json.dumps(asdict(notes)))

    def queued_requests(self, limit: int) -> Iterator[list[str]]:
        """In the input's order, a page at a time."""
        key = f"ql:b:{self._batch}:parked:batch_api"
        ids = self._redis.do(lambda client: client.zrange(key, 0, limit - 1))
        for start in range(0, len(ids), _PAGE_SIZE):
            yield list(self._run("read_requests", ids=ids[start : start + _PAGE_SIZE]))

    def add_lines(
        self,
        label: str,
        endpoint: str,
        lines: Sequence[Mapping[str, Any]],
        taken: int,
        **ceilings: int | None,
    ) -> tuple[set[str], bool]:
        """`taken` counts its lines so far. Returns the ids of those now taken, and whether it is full."""
        answer = self._run(
            "add_provider_lines", label=label, endpoint=endpoint, lines=lines, taken=taken, **ceilings
        )
        return set(answer["taken"]), answer["full"]

    def advance(self, label: str, was: State, to: State, **fields: Any) -> bool:
        return bool(self._run("advance_provider_batch", label=label, to=to, set=fields, **{"from": was}))

    def unsettled_lines(self, label: str) -> dict[str, dict[str, Any]]:
        key = f"ql:b:{self._batch}:lines:{label}"
        stored = self._redis.do(lambda client: dict(client.hscan_iter(key, count=_PAGE_SIZE)))
        return {custom_id: json.loads(line) for custom_id, line in stored.items()}

    def settle(self, label: str, lines: Sequence[Mapping[str, Any]]) -> None:
        self._run("settle_provider_lines", label=label, lines=lines)

    def leave_all(self) -> None:
        """Wakes every item that waits for a provider batch. A worker then cancels those."""
        for record in self.overview().records:
            while self._run("leave_provider_batch", label=record.label):
                pass

    def close(self, label: str, was: State, *, billed: bool = False) -> None:
        """Its items that have no result are queued again. Does nothing unless it is still as it `was`."""
        if self.advance(label, was, "closing", billed=billed):
            while not self._run("close_provider_batch", label=label):
                pass

    def _run(self, script: str, /, **args: Any) -> Any:
        return self._redis.run(script, batch=self._batch, **args)
