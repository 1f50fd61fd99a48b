"""Booking and journaling the results of a provider batch that has ended."""

import asyncio
import json
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from queueloop.loop.retries import ITEM_ERRORS, REJECTIONS, batch_stop
from queueloop.models.chat import CallFailed, Reply, Spend
from queueloop.routes.recipients import RECIPIENTS
from queueloop.tracker.provider_batches import ProviderBatch, ProviderBatches

if TYPE_CHECKING:
    from queueloop.models.batch_api.client import BatchClient

_ITEMS_AT_ONCE = 500
_MANY = 10  # when so many requests fail and none is answered, the provider has changed since it answered


@dataclass
class Collection:
    """It can be broken off and begun again at any point: a line that is settled is gone from the tracker."""

    tracker: ProviderBatches
    record: ProviderBatch
    answered: int = 0
    failed: int = 0
    fault_of_batch: CallFailed | None = None  # such as an empty account; its lines are queued again
    _lines: dict[str, dict[str, Any]] = field(default_factory=dict)
    _unwritten: list[dict[str, Any]] = field(default_factory=list)
    _unwritten_items: int = 0

    async def run(self, client: "BatchClient") -> None:
        self._lines = await asyncio.to_thread(self.tracker.unsettled_lines, self.record.label)
        doubtful: dict[str, CallFailed] = {}  # an item's own fault only if other requests are answered
        async for custom_id, result in client.results(json.loads(self.record.handle), self._worst):
            if isinstance(result, Reply) or result.billed or result.kind in ITEM_ERRORS:
                await self._settle(custom_id, result)
            elif batch_stop(result) and result.kind not in REJECTIONS:
                self.fault_of_batch = result
            else:
                doubtful[custom_id] = result
        if doubtful and not (self.answered or (self.record.accepted and len(doubtful) < _MANY)):
            self.fault_of_batch = self.fault_of_batch or next(iter(doubtful.values()))
        else:
            for custom_id, failure in doubtful.items():
                await self._settle(custom_id, failure)
        await self._write()

    def _worst(self, custom_id: str) -> Spend | None:
        line = self._lines.get(custom_id)
        return Spend(line["cost"], line["tokens"]) if line else None

    async def _settle(self, custom_id: str, result: Reply | CallFailed) -> None:
        if (worst := self._worst(custom_id)) is None:
            return  # its id came twice
        recipients = RECIPIENTS.validate_json(self._lines.pop(custom_id)["to"])
        if isinstance(result, Reply):
            self.answered += 1
            spend, deliveries = result.spend, recipients.answered(result, provider_batch=self.record.id)
        else:
            self.failed += 1
            spend, deliveries = result.booked(worst), recipients.failed(result)
        stored = {"id": custom_id, **vars(spend), "deliveries": [each.stored for each in deliveries]}
        self._unwritten.append(stored | {"answered": isinstance(result, Reply)})
        self._unwritten_items += len(deliveries)
        if self._unwritten_items >= _ITEMS_AT_ONCE:
            await self._write()

    async def _write(self) -> None:
        lines, self._unwritten, self._unwritten_items = self._unwritten, [], 0
        if lines:
            await asyncio.to_thread(self.tracker.settle, self.record.label, lines)
