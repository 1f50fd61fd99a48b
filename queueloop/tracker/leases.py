"""A worker's async Redis operations on an item that it has leased: claim, reserve, settle, finish."""

import asyncio
import json
import secrets
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import redis

from queueloop.errors import BatchStop
from queueloop.tracker.address import RedisAddress
from queueloop.tracker.memory import claim_key
from queueloop.tracker.pipeline import Pipeline
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.scripts import cannot_persist, encode, is_transient, storable, to_batch_stop
from queueloop.tracker.stopwatch import Stopwatch
from queueloop.tracker.threshold_groups import ThresholdGroups

_MAX_RELATED = 5000  # items in review that one answer is compared with
_WORKER_SPECIFIC_CAUSES = ("auth", "quota", "job", "tools")  # may be due to one worker's environment
_to_json = json.JSONEncoder(separators=(",", ":")).encode


@dataclass(frozen=True)
class Lease:
    batch: str
    token: str
    revision: str  # changes with the batch's spec
    item: ItemRecord
    journal: dict[str, Any] = field(repr=False)


@dataclass(frozen=True)
class NewPiece:
    id: str
    fields: Mapping[str, str]
    notes: Mapping[str, Any]  # what its journal begins with


class Leases:
    def __init__(self, url: str, worker: str, lease_seconds: float) -> None:
        address = RedisAddress(url)
        self._client = address.async_client()
        self._pipeline = Pipeline(self._client, address.reply_seconds)
        self.stopwatch = Stopwatch()  # the worker's tick restarts it
        self.threshold_groups = ThresholdGroups(self._run)
        self._worker = worker
        self._lease_seconds = lease_seconds

    async def claim(self, batch: str, *, standing: bool = False, token: str | None = None) -> Lease | None:
        token = token or secrets.token_hex(12)
        found = await self._run(
            "claim",
            batch=batch,
            worker=self._worker,
            token=token,
            lease_seconds=self._lease_seconds,
            standing=standing,
        )
        if found is None:
            return None
        journal = {name: json.loads(value) for name, value in dict(found["journal"]).items()}
        return Lease(batch, token, found["revision"], ItemRecord(found["id"], found["item"]), journal)

    async def spec(self, batch: str, earlier: str | None = None) -> str | None:
        """The batch's current spec, or an earlier one if `earlier` gives its fingerprint."""
        key = f"ql:b:{batch}:specs" if earlier else f"ql:b:{batch}"
        stored: str | None = await self._with_retries(
            lambda: self._pipeline.in_time(self._client.hget(key, earlier or "spec"))
        )
        return stored

    async def is_standing(self, batch: str, revision: str) -> bool:
        """False also when the batch has another revision by now."""
        fields = ("standing", "revision", "created")
        standing, *present = await self._with_retries(
            lambda: self._pipeline.in_time(self._client.hmget(f"ql:b:{batch}", fields))
        )
        return standing is not None and "".join(present) == revision

    async def finish(
        self,
        lease: Lease,
        ending: str,
        *,
        outcome: Mapping[str, Any] | None = None,
        fingerprint: str = "",
        delay: float = 0,
        fields: Mapping[str, str] | None = None,
        notes: Mapping[str, Any] | None = None,
        awaits: Sequence[str] | None = None,
        park: str | None = None,
    ) -> bool:
        """`ending` may also be "pending". Returns whether the lease was still held."""
        error = (outcome or {}).get("error")
        held: bool = await self._run(
            "finish",
            token=lease.token,
            ending=ending,
            outcome=_to_json(outcome),
            fingerprint=fingerprint,
            cause=error and storable(str(error["kind"])),
            delay=delay,
            set=fields or {},
            notes=_values_to_json(notes),
            awaits=awaits,
            park=park,
        )
        return held

    async def record(
        self, lease: Lease, facts: Mapping[str, Any], notes: Mapping[str, Any]
    ) -> dict[str, Any]:
        return await self._write_journal("write_journal", lease, facts, notes)

    async def reserve(self, lease: Lease, call: str, **args: Any) -> dict[str, Any]:
        """See reserve.lua for the arguments and verdicts."""
        answer: dict[str, Any] = await self._run("reserve", token=lease.token, call=call, **args)
        return answer

    async def offer_request(self, lease: Lease, texts: Mapping[str, Any], **args: Any) -> dict[str, Any]:
        """See offer_request.lua for the arguments and verdicts."""
        answer: dict[str, Any] = await self._run(
            "offer_request", token=lease.token, texts=_values_to_json(texts), **args
        )
        return answer

    async def settle(
        self,
        lease: Lease,
        call: str,
        *,
        facts: Mapping[str, Any] | None = None,
        notes: Mapping[str, Any] | None = None,
        texts: Mapping[str, Any] | None = None,
        **args: Any,
    ) -> dict[str, Any]:
        """See settle.lua for the arguments and the result."""
        return await self._write_journal(
            "settle", lease, facts, notes, call=call, texts=_values_to_json(texts), **args
        )

    async def stop(
        self, batch: str, why: BatchStop, *, standing: bool = False, token: str | None = None
    ) -> None:
        """Stops the batch. With a `token`, it does nothing if that lease has been lost."""
        worker = self._worker if standing and why.cause in _WORKER_SPECIFIC_CAUSES else None
        await self._run(
            "stop",
            batch=batch,
            cause=why.cause,
            message=why.message,
            probe_in=why.retry_in,
            worker=worker,
            token=token,
        )

    async def get_memory(self, lease: Lease, memory: str, key: str) -> Any:
        return await self._run("memory", batch=lease.batch, item=lease.item.id, memory=memory, key=key)

    async def set_memory(
        self,
        lease: Lease,
        memory: str,
        key: str,
        value: Any,
        *,
        once: bool = False,
        taught_by: str | None = None,
    ) -> Any:
        """Returns the stored value. With `once`, an existing value is kept."""
        return await self._run(
            "memory",
            batch=lease.batch,
            item=lease.item.id,
            memory=memory,
            key=key,
            value=_to_json(value),
            once=once,
            taught_by=taught_by,
        )

    async def add_children(
        self, lease: Lease, children: Sequence[tuple[str, Mapping[str, str]]], *, as_tasks: bool = False
    ) -> list[str] | None:
        """Takes (id, fields) pairs. Returns the ids that were assigned, or None if the lease is lost."""
        given = [{"id": child, "fields": fields} for child, fields in children]
        ids = await self._run("add_child", token=lease.token, children=given, as_tasks=as_tasks)
        return None if ids is None else list(ids)

    async def recheck_related(self, lease: Lease, field: str, values: Sequence[str]) -> None:
        await self._run("recheck_related", token=lease.token, field=field, values=values, limit=_MAX_RELATED)

    async def split_item(
        self, lease: Lease, fields: Mapping[str, str | None], pieces: Sequence[NewPiece]
    ) -> bool:
        """None removes one of the item's own fields. Returns whether the lease is still held."""
        held: bool = await self._run(
            "split_item",
            token=lease.token,
            set={name: value for name, value in fields.items() if value is not None},
            unset=[name for name, value in fields.items() if value is None],
            pieces=[{**vars(piece), "notes": _values_to_json(piece.notes)} for piece in pieces],
        )
        return held

    async def supersede_subtasks(self, lease: Lease, fingerprint: str) -> bool:
        """Returns whether the lease is still held."""
        return bool(await self._run("supersede_subtasks", token=lease.token, fingerprint=fingerprint))

    async def reserve_for_synthesis(self, lease: Lease, terms: Mapping[str, Any]) -> None:
        await self._run("reserve_for_synthesis", token=lease.token, sum=terms)

    async def tasks(self, lease: Lease) -> list[ItemRecord]:
        found = await self._run("list_subtasks", batch=lease.batch, item=lease.item.id)
        return [ItemRecord(**each) for each in found]

    async def claim_unique_key(self, lease: Lease, memory: str, slot: str, key: str, value: Any) -> Any:
        return await self._run(
            "claim_unique_key",
            batch=lease.batch,
            item=lease.item.id,
            slot=slot,
            key=claim_key(memory, slot, key),
            value=_to_json(value),
        )

    async def close(self) -> None:
        await self._client.aclose()

    async def _write_journal(
        self,
        script: str,
        lease: Lease,
        facts: Mapping[str, Any] | None,
        notes: Mapping[str, Any] | None,
        **args: Any,
    ) -> dict[str, Any]:
        answer: dict[str, Any] = await self._run(
            script,
            batch=lease.batch,
            item=lease.item.id,
            token=lease.token,
            facts=_values_to_json(facts),
            notes=_values_to_json(notes),
            **args,
        )
        answer["earlier"] = {name: json.loads(value) for name, value in dict(answer["earlier"]).items()}
        return answer

    async def _run(self, script: str, /, **args: Any) -> Any:
        payload = encode(args | {"elapsed": self.stopwatch.elapsed})
        return json.loads(await self._with_retries(lambda: self._pipeline.run(script, payload)))

    async def _with_retries(self, command: Callable[[], Awaitable[Any]]) -> Any:
        # Retry without a time limit: the worker may hold a reply that was paid for.
        while True:
            try:
                return await command()
            except redis.RedisError as error:
                if not (is_transient(error) or cannot_persist(error)):
                    raise to_batch_stop(error) from error
            await asyncio.sleep(0.2)


def _values_to_json(values: Mapping[str, Any] | None) -> dict[str, str]:
    return {name: _to_json(value) for name, value in (values or {}).items()}
