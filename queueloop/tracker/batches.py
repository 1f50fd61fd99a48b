"""Reads and changes batches and their items in Redis, for commands and the producer."""

import json
import math
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from queueloop.core.results import Summary
from queueloop.errors import NotFound, QueueloopError
from queueloop.tracker.connection import RedisConnection
from queueloop.tracker.item_deletion import Tombstones
from queueloop.tracker.item_lists import ItemLists
from queueloop.tracker.records import POSITIONS_PER_ORIGIN, ItemRecord, parse_summary
from queueloop.tracker.scripts import storable

_PAGE_SIZE = 500


@dataclass(frozen=True)
class BatchState:
    summary: Summary
    fields: Mapping[str, str]
    now: float  # Redis's clock
    waiting: int  # pending items that wait for a time or for sub-tasks

    @property
    def failures_ever(self) -> int:
        return int(self.fields.get("failures", 0))

    @property
    def is_between_scheduled_runs(self) -> bool:
        """Whether the latest scheduled run's ceilings still apply, since the next run is not due yet."""
        return self.now < float(self.fields.get("next_firing", 0))

    @property
    def resumes_at(self) -> float | None:
        """When a standing worker will resume the stopped batch, or try to."""
        return self.number("probe_at") or self.number("renews_at")

    @property
    def resumes_by_itself(self) -> bool:
        return self.resumes_at is not None

    @property
    def has_cancelled_provider_batches(self) -> bool:
        """No item waits for them, but they may have cost something, and hold reservations until they end."""
        is_free_to_ask = self.fields.get("stop") in (None, "user")
        return self.summary.provider_batches > 0 and not self.summary.left and is_free_to_ask

    @property
    def waits_only_for_provider(self) -> bool:
        return self.summary.provider_batches > 0 and self.waiting == self.summary.left

    @property
    def script(self) -> str | None:
        """The digest of the job's code, if that is defined in a script or notebook."""
        return self.fields.get("script")

    @property
    def is_partly_deleted(self) -> bool:
        return "deleting" in self.fields

    @property
    def is_standing(self) -> bool:
        """Whether it is there to take items from a program; see standing.lua."""
        return "standing" in self.fields

    @property
    def has_earlier_items(self) -> bool:
        """Whether its ceilings will renew only once the items from before it was standing have ended."""
        return self.is_standing and "per" not in self.fields

    @property
    def has_added_items(self) -> bool:
        return "added" in self.fields

    def number(self, name: str) -> float | None:
        return float(self.fields[name]) if name in self.fields else None


@dataclass
class ScanPart:
    """Changes that a scan found, which are applied in one step."""

    bookmarks: dict[int, str] = field(default_factory=dict)  # by origin
    gone: list[str] = field(default_factory=list)
    overwritten: list[str] = field(default_factory=list)
    items: list[dict[str, Any]] = field(default_factory=list)

    def put(self, item: str, place: int, fields: Mapping[str, str], rework: str | None = None) -> None:
        flat = [part for pair in fields.items() for part in pair]
        change = {"id": item, "place": str(place), "fields": flat}
        self.items.append(change | {"rework": rework} if rework else change)


class Batches:
    def __init__(self, connection: RedisConnection) -> None:
        self._redis = connection

    def names(self) -> list[str]:
        return sorted(self._redis.do(lambda client: client.smembers("ql:batches")))

    def states(self) -> list[BatchState]:
        return [state for state in map(self.find, self.names()) if state]

    def find(self, batch: str) -> BatchState | None:
        found = (
            self._redis.run("summary", batch=batch)
            if ":" not in batch and batch == storable(batch)
            else {"batch": {}}
        )
        fields = found["batch"]
        if "spec" not in fields:
            return None
        return BatchState(parse_summary(batch, found), fields, found["now"], found["counts"]["waiting"])

    def state(self, batch: str) -> BatchState:
        if state := self.find(batch):
            return state
        raise NotFound(f"There is no batch named {batch!r}. `queueloop status` lists the batches.")

    def configure(
        self,
        batch: str,
        fields: Mapping[str, str | int | float | None],
        *,
        specs: Mapping[str, str] | None = None,
        replaces: str | None = None,
        heartbeat: bool = False,
    ) -> bool:
        """Creates or updates a batch; None removes a field. False if its revision is not `replaces`."""
        self._redis.stamp_format()
        done: bool = self._redis.run(
            "configure",
            batch=batch,
            set={name: str(value) for name, value in fields.items() if value is not None},
            unset=[name for name, value in fields.items() if value is None],
            specs=specs or {},
            replaces=replaces,
            attends=heartbeat,
        )
        return done

    def earlier_specs(self, batch: str) -> dict[str, str]:
        return dict(self._redis.do(lambda client: client.hgetall(f"ql:b:{batch}:specs")))

    def has_heartbeat(self, batch: str) -> bool:
        """Whether a command is working on the batch. Waits until the heartbeat is renewed or expires."""
        previous_ttl = math.inf
        while (ttl := self._redis.do(lambda client: client.pttl(f"ql:b:{batch}:attended"))) > 0:
            if ttl > previous_ttl:
                return True
            previous_ttl = ttl
            time.sleep(0.1)
        return False

    def clear_heartbeat(self, batch: str) -> None:
        self._redis.do(lambda client: client.delete(f"ql:b:{batch}:attended"))

    def set_field(self, batch: str, name: str, value: str) -> None:
        self._redis.do(lambda client: client.hset(f"ql:b:{batch}", name, value))

    def stop(self, batch: str, cause: str, message: str, *, quiet: bool = False) -> None:
        self._redis.run("stop", batch=batch, cause=cause, message=message, quiet=quiet)

    def resume(self, batch: str) -> None:
        self._redis.run("resume", batch=batch)

    def apply_scan(self, batch: str, scan: str | None, part: ScanPart, *, finished: bool = False) -> None:
        answer = self._redis.run(
            "apply_scan",
            batch=batch,
            scan=scan,
            finished=finished,
            bookmarks=part.bookmarks,
            gone=part.gone,
            overwritten=part.overwritten,
            items=part.items,
        )
        if answer == "deleted":
            raise QueueloopError(f"The batch {batch!r} was deleted while it was being filled.")

    def detach(self, batch: str, items: Sequence[str], mark: str = "1") -> None:
        for start in range(0, len(items), _PAGE_SIZE):
            ids = items[start : start + _PAGE_SIZE]
            self._redis.run("mark_files_removed", batch=batch, ids=ids, mark=mark)

    def number_origin(self, batch: str, path: str) -> int:
        return int(self._redis.run("number_origin", batch=batch, path=json.dumps(path)))

    def origins(self, batch: str) -> dict[int, str]:
        stored = self._redis.do(lambda client: client.hgetall(f"ql:b:{batch}:origins"))
        return {int(number): json.loads(path) for path, number in stored.items()}

    def move_origins(self, batch: str, moves: Mapping[str, str]) -> None:
        remaining = iter(moves.items())
        while part := {json.dumps(old): json.dumps(new) for old, new in islice(remaining, _PAGE_SIZE)}:
            self._redis.run("move_origins", batch=batch, moves=part)

    def items_from(self, batch: str, origin: int, limit: int = -1) -> list[ItemRecord]:
        """The items that came out of one file, without their children."""
        first, last = origin * POSITIONS_PER_ORIGIN, (origin + 1) * POSITIONS_PER_ORIGIN - 1
        key = f"ql:b:{batch}:order"
        ids = self._redis.do(lambda client: client.zrangebyscore(key, first, last, 0, limit))
        return [record for item in ids if (record := self.item(batch, item)) and not record.is_child]

    def bookmark(self, batch: str, origin: Path) -> Any:
        numbers = [number for number, path in self.origins(batch).items() if path == str(origin)]
        return json.loads(self.state(batch).fields.get(f"bookmark:{numbers[0]}", "null")) if numbers else None

    def items(self, batch: str, set_name: str = "order") -> Iterator[ItemRecord]:
        """The items of one sorted set: all in input order, or those of a status, or the superseded ones."""
        for page in ItemLists(self._redis).slices(batch, set_name, count=_PAGE_SIZE):
            yield from (record for record, _ in page.items)

    def all_items(self, batch: str) -> Iterator[ItemRecord]:
        """The current items in input order, then the superseded ones."""
        yield from self.items(batch)
        yield from self.items(batch, "superseded")

    def item(self, batch: str, item: str) -> ItemRecord | None:
        fields = self._redis.do(lambda client: client.hgetall(f"ql:b:{batch}:item:{storable(item)}"))
        return ItemRecord(item, fields) if fields else None

    def items_named(self, batch: str, items: Sequence[str]) -> list[ItemRecord | None]:
        """In one round trip. None stands for an item that has been deleted."""
        found = self._pipelined("HGETALL", [[f"ql:b:{batch}:item:{item}"] for item in items])
        return [
            ItemRecord(item, fields) if fields else None for item, fields in zip(items, found, strict=True)
        ]

    def items_at(self, batch: str, ranks: Iterable[int]) -> list[ItemRecord]:
        """By their rank in the input's order, from 0."""
        found = self._pipelined("ZRANGE", [[f"ql:b:{batch}:order", rank, rank] for rank in ranks])
        return list(filter(None, self.items_named(batch, [ids[0] for ids in found if ids])))

    def fields_of(self, names: Sequence[str], *fields: str) -> dict[str, list[str | None]]:
        """The same few fields of many batches, in one round trip."""
        found = self._pipelined("HMGET", [[f"ql:b:{batch}", *fields] for batch in names])
        return dict(zip(names, found, strict=True))

    def _pipelined(self, command: str, arguments: Sequence[Sequence[object]]) -> list[Any]:
        def send(client: Any) -> Any:
            pipeline = client.pipeline(False)
            for each in arguments:
                pipeline.execute_command(command, *each)
            return pipeline.execute()

        return list(self._redis.do(send))

    def item_with_given_id(self, batch: str, given_id: str) -> ItemRecord | None:
        item = self._redis.do(lambda client: client.hget(f"ql:b:{batch}:ids", storable(given_id)))
        record = item and self.item(batch, item)
        return record if record and not record.superseded and record.given_id == given_id else None

    def item_by_either_id(self, batch: str, item: str) -> ItemRecord | None:
        """By its own id, or else by the one that it was given."""
        return self.item(batch, item) or self.item_with_given_id(batch, item)

    def tombstones(self, batch: str) -> Tombstones:
        return Tombstones(self._redis, batch)

    def tasks(self, batch: str, item: str) -> list[ItemRecord]:
        """An item's sub-tasks, each followed by the children that it added."""
        return [ItemRecord(**each) for each in self._redis.run("list_subtasks", batch=batch, item=item)]

    def journal(self, batch: str, item: str) -> dict[str, Any]:
        stored = self._redis.do(lambda client: client.hgetall(f"ql:b:{batch}:journal:{item}"))
        return {name: json.loads(value) for name, value in stored.items()}

    def shared_text(self, batch: str, digest: str) -> Any:
        return json.loads(self._redis.do(lambda client: client.hget(f"ql:b:{batch}:texts", digest)) or "null")

    def reopen(self, batch: str, items: Sequence[ItemRecord], fields: Mapping[str, str | None]) -> int:
        """Make ended items pending again. None removes a field."""
        reopened: int = self._redis.run(
            "reopen",
            batch=batch,
            items=[{"id": item.id, "ended": item.fields.get("ended", "")} for item in items],
            set={name: value for name, value in fields.items() if value is not None},
            unset=[name for name, value in fields.items() if value is None],
        )
        return reopened

    def abandon(self, batch: str, kind: str, message: str, *items: str, even_completed: bool = False) -> int:
        """Fails these items at a user's request. Without `items`, fails every unfinished one."""
        outcome = json.dumps({"error": {"kind": kind, "message": message}})
        if items:
            chosen = {"ids": items, "even_completed": even_completed}
            return int(self._redis.run("abandon", batch=batch, outcome=outcome, cause=kind, **chosen))
        total = 0
        while ended := self._redis.run("abandon", batch=batch, outcome=outcome, cause=kind):
            total += ended
        return total

    def supersede_version(self, batch: str, item: ItemRecord) -> bool:
        return bool(
            self._redis.run("supersede_version", batch=batch, item=item.id, ended=item.fields["ended"])
        )

    def mark_digested(self, batch: str, endings: Mapping[str, str]) -> None:
        remaining = iter(endings.items())
        while part := dict(islice(remaining, _PAGE_SIZE)):
            self._redis.run("mark_digested", batch=batch, endings=part)

    def prune(self, batch: str, seconds: float) -> int:
        total = 0
        while pruned := self._redis.run("prune", batch=batch, seconds=seconds):
            total += pruned
        return total

    def delete(self, batch: str) -> None:
        while not self._redis.run("delete", batch=batch):
            pass
