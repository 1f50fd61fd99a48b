"""Sending one leased item's request in a pack or a provider batch."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from queueloop.errors import ItemError
from queueloop.item_work.job_context import JobContext
from queueloop.item_work.journal import ItemJournal
from queueloop.loop.interfaces import Ask, ClosingReserve, Interrupted, Parked, ProviderHealth, Sender
from queueloop.loop.retries import ProviderKeepsFailing, TooLarge, item_error
from queueloop.loop.trace import text_name
from queueloop.models.batch_api.types import batch_discount, has_batch_api
from queueloop.models.chat import CallFailed, Reply, Request, Spend
from queueloop.routes import packing
from queueloop.routes.queued import PREFIX, QUEUED, SETBACK, Prefix, QueuedRequest, Recipient, setback_name
from queueloop.routes.recipients import Delivery, Recipients, pack_of
from queueloop.tracker.leases import Lease

from .budget import ItemBudget, raise_if_not_to_ask, refusal
from .context import WorkerContext

if TYPE_CHECKING:
    from queueloop.models.client import ModelClient

_MAX_ROUNDS = 3  # provider batches in which a request may fail for no fault of its own


@dataclass
class ItemRoute:
    worker: WorkerContext
    context: JobContext
    lease: Lease
    journal: ItemJournal
    client: "ModelClient"
    budget: ItemBudget

    async def send(self, ask: Ask, call: Sender) -> None:
        spec = self.context.spec
        worst = self.client.worst_case(ask.request)
        to = self._recipient(ask, worst)
        if to.setback.kind:
            raise item_error(CallFailed(to.setback.kind, to.setback.errors[-1]))
        if to.setback.tries >= _MAX_ROUNDS:
            raise ItemError("provider", f"The provider kept failing on this item: {to.setback.errors[-1]}")
        may_pack = spec.pack > 1 and ask.is_first and not to.setback.alone and packing.may_pack(ask.request)
        # Someone who has answered a question should not wait a day for the result.
        if spec.batch_api and has_batch_api(self.client.choice) and "answers" not in self.lease.item.fields:
            queued = await self._queued(ask, to, may_pack=may_pack)
            await self._offer(ask, worst.cost * batch_discount(self.client.choice))
            raise self._parked("batch_api", ask, queued)
        if may_pack:
            await self._join_pack(ask, await self._queued(ask, to, may_pack=True), worst, call)
        else:
            await call(ask.request, self.budget, ask)

    async def _join_pack(self, ask: Ask, own: QueuedRequest, worst: Spend, call: Sender) -> None:
        """The row that fills a pack sends it, under its own lease."""
        size = self.context.spec.pack
        group = f"pack:{size}:{own.prefix}"
        answer = await self._offer(ask, worst.cost, group=group, size=size)
        if answer["verdict"] == "park":
            raise self._parked(group, ask, own)
        rows = [own, *map(QUEUED.validate_json, answer["requests"])]
        pack = self._fitting_pack(ask.request, rows)
        if pack is None:
            return await call(ask.request, self.budget, ask)
        request, recipients = pack
        budget = _PackBudget(self.budget, self.journal, recipients, worst)
        try:
            await call(request, budget, ask)
        except (TooLarge, ItemError, ProviderKeepsFailing) as error:
            await budget.deliver("", Spend(), recipients.sent_back_alone(str(error)), ask)

    def _fitting_pack(self, own: Request, rows: list[QueuedRequest]) -> tuple[Request, Recipients] | None:
        """None if no other row fits. Rows left out are woken with the others, and join another pack."""
        while len(rows) > 1:
            request, recipients = pack_of(own, rows)
            if self.client.fits(request):
                return request, recipients
            rows = rows[: len(rows) * 3 // 4]
        return None

    async def _offer(self, ask: Ask, cost: float, **pack: Any) -> dict[str, Any]:
        if self.worker.draining:
            raise Interrupted
        texts = self.budget.unshared_texts()
        answer = await self.worker.leases.offer_request(
            self.lease,
            texts,
            reuse=self.budget.reuse_terms(ask),
            cost=cost,
            **pack,
        )
        raise_if_not_to_ask(answer)
        if answer["verdict"] not in ("park", "lead"):
            raise refusal(answer["verdict"])
        self.context.shared_texts.update(texts)
        return answer

    def _recipient(self, ask: Ask, worst: Spend) -> Recipient:
        key = self.budget.reply_key(ask)
        setback = SETBACK.validate_python(self.journal.get(setback_name(ask.name, key)) or {})
        # By their worst cases, so that no row's share of a pack can pass the ceiling on one item.
        return Recipient(
            self.lease.item.id,
            ask.name,
            key,
            dict(ask.entry),
            ask.request.output_tokens,
            worst.cost or worst.tokens,
            setback,
        )

    async def _queued(self, ask: Ask, to: Recipient, *, may_pack: bool) -> QueuedRequest:
        shared: Request = replace(ask.request, messages=(), images=())
        prefix = Prefix(self.client.choice, shared, self.context.spec.pack, self.lease.revision)
        stored = PREFIX.dump_python(prefix, mode="json")
        self.journal.share(name := text_name(stored), stored)
        images = [await asyncio.to_thread(self.context.blobs.put, image) for image in ask.request.images]
        for blob in images:
            self.journal.note(f"image:{blob}", {"blob": blob})  # so that retention keeps it
        return QueuedRequest(to, name, self.lease.revision, ask.request.messages, tuple(images), may_pack)

    def _parked(self, group: str, ask: Ask, queued: QueuedRequest) -> Parked:
        for name, text in ask.texts.items():
            self.journal.note(name, text)
        return Parked(group, {"request": QUEUED.dump_json(queued).decode()})


@dataclass
class _PackBudget:
    """The budget of the row that sends a pack. It divides the cost and the reply among all the rows."""

    budget: ItemBudget
    journal: ItemJournal
    recipients: Recipients  # the sender first
    own_worst: Spend
    closing_reserve: ClosingReserve | None = None

    async def reserve(self, worst: Spend, ask: Ask | None) -> str:
        return await self.budget.reserve(
            worst, None, shares=self.recipients.shares, item_cost=self.own_worst.cost
        )

    async def settle(self, call: str, reply: Reply, ask: Ask | None, errors: Sequence[str]) -> None:
        assert ask
        await self.deliver(call, reply.spend, self.recipients.answered(reply, errors), ask)

    async def settle_failure(
        self, call: str, spend: Spend, failure: CallFailed, cool_down: float | None
    ) -> ProviderHealth:
        return await self.budget.settle_failure(call, spend, failure, cool_down)

    async def deliver(self, call: str, spend: Spend, deliveries: Sequence[Delivery], ask: Ask) -> None:
        own, *others = deliveries
        for name, note in own.notes.items():
            self.journal.note(name, note)
        await self.budget.settle_answered(
            call,
            spend,
            {**own.facts, **ask.texts},
            replies=own.replies,
            deliveries=[each.stored for each in others],
        )
