"""Getting a step's reply into the journal: reserve, call, settle."""

from dataclasses import replace
from functools import partial
from typing import Any

import structlog

from queueloop.loop import trace
from queueloop.loop.interfaces import Journal, ModelHandle
from queueloop.loop.prompt import AssembledInput
from queueloop.loop.retries import Retries
from queueloop.loop.task import Task
from queueloop.models.chat import CallFailed, Reply, Request, Spend

log = structlog.get_logger()


class Caller:
    def __init__(self, model: ModelHandle, journal: Journal, task: Task) -> None:
        self.retries = Retries(model.backoff)
        self._model = model
        self._journal = journal
        self._task = task

    async def get_reply(self, name: str, built: AssembledInput) -> None:
        self._journal.share(*built.tool_schema.stored)
        if not await self._reuse_earlier_reply(name, built):
            await self.retries.run(built.request, partial(self._call, name, built), self._probe)

    async def _call(self, name: str, built: AssembledInput) -> None:
        """One try. Its cost is booked and its reply journaled in the same transaction."""
        call, reply = await self._reserve_and_ask(built.request)
        facts = {name: self._journal_entry(built, reply), **self._unwritten_texts(built)}
        # The digest leaves out the output limit, so a truncated reply must not be reused.
        reusable = {built.digest: name} if reply.finish == "done" else {}
        await self._model.budget.settle(call, reply.spend, facts, reusable)

    async def _reserve_and_ask(self, request: Request) -> tuple[str, Reply]:
        client, budget = self._model.client, self._model.budget
        worst = client.worst_case(request)
        call = await budget.reserve(worst)
        try:
            reply = await client.ask(request, self._model.timeout)
        except CallFailed as failure:
            spend = worst if failure.billed else Spend()
            health = await budget.settle_failure(call, spend, failure, self.retries.cool_down(failure))
            self.retries.note_failure(failure, health)
            raise
        log.debug("call_answered", tokens=reply.spend.tokens, seconds=reply.seconds)
        return call, reply

    async def _probe(self, request: Request) -> None:
        """A call that only shows whether the provider is up. It is paid for, but not journaled."""
        call, reply = await self._reserve_and_ask(request)
        await self._model.budget.settle(call, reply.spend, {}, {})

    async def _reuse_earlier_reply(self, name: str, built: AssembledInput) -> bool:
        if not (earlier := await self._model.budget.earlier_reply(built.digest)):
            return False
        for key, value in self._unwritten_texts(built).items():
            self._journal.note(key, value)
        free = self._journal_entry(built, replace(trace.stored_reply(earlier), spend=Spend()))
        await self._journal.record(name, free | {"troubles": [], "unpriced": False, "reused": True})
        return True

    def _journal_entry(self, built: AssembledInput, reply: Reply) -> dict[str, Any]:
        return trace.storable_reply(reply) | {
            "input": built.stored,
            "model": self._model.client.label,
            "seconds": reply.seconds,
            "troubles": self.retries.errors,
            "unpriced": self._model.client.pricing == "unknown",
            "fingerprint": self._task.fingerprint,
        }

    def _unwritten_texts(self, built: AssembledInput) -> dict[str, Any]:
        return {name: text for name, text in built.texts.items() if self._journal.get(name) is None}
