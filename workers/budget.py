"""Reserving and settling one leased item's model calls, against the ceilings and rates in the tracker."""

import json
import secrets
import socket
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from queueloop.item_work.job_context import JobContext
from queueloop.item_work.journal import ItemJournal
from queueloop.loop import trace
from queueloop.loop.interfaces import (
    Ask,
    AtCeiling,
    ClosingReserve,
    EarlierReply,
    Interrupted,
    Parked,
    ProviderHealth,
)
from queueloop.loop.retries import EAGER_TRIES
from queueloop.models.chat import CallFailed, ErrorKind, Reply, Spend
from queueloop.routes.ceilings import worker_ceilings
from queueloop.runtime.blobs import digest_of
from queueloop.tracker.admission import ReserveResult
from queueloop.tracker.leases import Lease

from .context import WorkerContext

if TYPE_CHECKING:
    from queueloop.models.client import ModelClient

_HEALTH = {ErrorKind.TRANSIENT: "failed", ErrorKind.RATE_LIMITED: "rate_limited"}


class ItemBudget:
    def __init__(
        self,
        worker: WorkerContext,
        context: JobContext,
        lease: Lease,
        journal: ItemJournal,
        client: "ModelClient",
    ) -> None:
        self.closing_reserve: ClosingReserve | None = None
        self._worker = worker
        self._context = context
        self._lease = lease
        self._journal = journal
        self._client = client
        # Each machine has a local model of its own.
        host = socket.gethostname() if client.choice.provider == "local" else ""
        self._model = digest_of(f"{client.choice.key}{host}".encode())[:16]
        self._admission = context.admission_queues[self._model]
        self._refused_at: list[float] = []  # each 429 since this item's last reply

    async def reserve(self, worst: Spend, ask: Ask | None, **pack: Any) -> str:
        """`pack` has the arguments of reserve.lua for a call that is shared."""
        call, reserve = secrets.token_hex(12), self.closing_reserve
        terms = pack | {"reuse": ask and self.reuse_terms(ask)}
        # After a 429 the call goes back to the front of the queue. After several it goes second, so that
        # another item's call shows whether the provider refuses all calls or only this one.
        position = None if not self._refused_at else 0 if len(self._refused_at) < EAGER_TRIES else 1
        item = self._lease.item
        verdict = await self._admission.admit(
            lambda: self._reserve(call, worst, reserve, terms),
            position,
            priority=item.count("priority"),
            rank=item.rank,
        )
        if verdict == "granted":
            if reserve:  # others may be waiting for its reserve to be freed, so it must not queue behind them
                self._admission = self._context.admission_queues[f"{self._model} with a closing reserve"]
            return call
        if reserve and verdict in ("ceiling", "item_cost"):
            raise AtCeiling(of_item=verdict == "item_cost")
        raise refusal(verdict)

    def reuse_terms(self, ask: Ask) -> dict[str, Any]:
        """See `look_up_reply` in replies.lua."""
        fields, job = self._lease.item.fields, self._context.spec.job
        return {
            "request": self.reply_key(ask),
            "name": ask.name,
            "output_tokens": ask.request.output_tokens,
            "shares": job.reuse and not job.has_tools and not job.model_settings.varies_replies,
            # `retry`, and a sub-task that replaces another, want a new reply to the same request.
            "fresh": "fresh" in fields or bool(fields.get("replaces")),
        }

    def reply_key(self, ask: Ask) -> str:
        return digest_of(f"{self._client.choice.key} {ask.digest}".encode())[:24]

    async def settle(self, call: str, reply: Reply, ask: Ask | None, errors: Sequence[str]) -> None:
        facts = {ask.name: trace.reply_entry(ask.entry, reply, errors), **ask.texts} if ask else {}
        replies = ask and {
            self.reply_key(ask): trace.reply_pointer(ask.name, reply, ask.request.output_tokens)
        }
        await self.settle_answered(call, reply.spend, facts, replies=replies)

    async def settle_answered(self, call: str, spend: Spend, facts: Mapping[str, Any], **more: Any) -> None:
        self._refused_at.clear()
        texts = self.unshared_texts()
        answer = await self._settle(call, spend, health="answered", facts=facts, texts=texts, **more)
        self._context.shared_texts.update(texts)
        self._journal.merge_written(facts, answer)

    def unshared_texts(self) -> dict[str, Any]:
        stored = self._context.shared_texts
        return {name: text for name, text in self._journal.texts.items() if name not in stored}

    async def settle_failure(
        self, call: str, spend: Spend, failure: CallFailed, cool_down: float | None
    ) -> ProviderHealth:
        before = self._refused_at[-1] if len(self._refused_at) > 1 else None
        answer = await self._settle(
            call, spend, health=_HEALTH.get(failure.kind), cool_down=cool_down, refused_before=before
        )
        if failure.kind is ErrorKind.RATE_LIMITED:
            self._refused_at.append(answer["now"])
        self._journal.merge_written({}, answer)
        return ProviderHealth(answer["now"], answer["answered"])

    async def _reserve(
        self, call: str, worst: Spend, reserve: ClosingReserve | None, terms: Mapping[str, Any]
    ) -> ReserveResult:
        if self._worker.draining:
            raise Interrupted
        settings, pricing = self._worker.settings, self._client.pricing
        answer = await self._worker.leases.reserve(
            self._lease,
            call,
            model=self._model,
            cost=worst.cost,
            tokens=worst.tokens,
            unpriced=pricing == "unknown",
            slots=self._client.slots,
            backoff=settings.backoff_seconds,
            aside=reserve and vars(reserve.spend),
            closing=reserve and reserve.closing,
            **worker_ceilings(settings, pricing),
            **terms,
        )
        raise_if_not_to_ask(answer)
        return answer["verdict"], answer.get("seconds")

    async def _settle(self, call: str, spend: Spend, **more: Any) -> dict[str, Any]:
        answer = await self._worker.leases.settle(
            self._lease,
            call,
            model=self._model,
            cost=spend.cost,
            tokens=spend.tokens,
            notes=self._journal.take_notes(),
            **more,
        )
        self._admission.call_ended()
        if self._admission is not (first := self._context.admission_queues[self._model]):
            first.call_ended()
        return answer


def raise_if_not_to_ask(answer: Mapping[str, Any]) -> None:
    """For the verdicts of `look_up_reply` in replies.lua."""
    if answer["verdict"] == "reused":
        raise EarlierReply(json.loads(answer["reply"]))
    if answer["verdict"] == "equal":
        raise Parked(f"behind:{answer['asker']}", {"waited": answer["waited"]})


def refusal(verdict: str) -> Exception:
    return AtCeiling.as_failure() if verdict == "item_cost" else Interrupted()
