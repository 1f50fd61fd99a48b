"""Getting a step's reply into the journal: reserve, call, settle."""

from dataclasses import replace
from functools import partial

import structlog

from queueloop.loop import trace
from queueloop.loop.interfaces import Ask, Budget, EarlierReply, Interrupted, Journal, ModelHandle
from queueloop.loop.prompt import AssembledInput
from queueloop.loop.retries import Retries
from queueloop.loop.task import Task
from queueloop.models.chat import CallFailed, Request, Spend

log = structlog.get_logger()


class Caller:
    def __init__(self, model: ModelHandle, journal: Journal, task: Task) -> None:
        self.retries = Retries(model.backoff)
        self._model = model
        self._journal = journal
        self._task = task

    async def get_reply(self, name: str, built: AssembledInput) -> None:
        model, task = self._model, self._task
        self._journal.share(*built.tool_schema.stored)
        entry = {
            "input": built.stored,
            "model": model.client.label,
            "unpriced": model.client.pricing == "unknown",
            "fingerprint": task.fingerprint,
        }
        texts = {key: text for key, text in built.texts.items() if self._journal.get(key) is None}
        is_first = len(built.request.messages) == 1 and not (task.carried.errors or task.answers)
        ask = Ask(built.request, name, built.digest, entry, texts, is_first)
        try:
            if model.route:
                await model.route.send(ask, self._call)
            else:
                await self._call(ask.request, model.budget, ask)
        except EarlierReply as earlier:
            for key, text in texts.items():
                self._journal.note(key, text)
            free = replace(trace.stored_reply(earlier.entry), spend=Spend())
            reused = trace.reply_entry(entry, free, ()) | {"unpriced": False, "reused": True}
            await self._journal.record(name, reused)
        if (written := self._journal.get(name)) and written.get("fingerprint") != task.fingerprint:
            raise Interrupted  # a late reply under an earlier job has taken its place

    async def _call(self, request: Request, budget: Budget, ask: Ask) -> None:
        # A probe only shows whether the provider is up. It is paid for, but not journaled.
        probe = partial(self._try, budget=self._model.budget, ask=None)
        await self.retries.run(request, partial(self._try, request, budget, ask), probe)

    async def _try(self, request: Request, budget: Budget, ask: Ask | None) -> None:
        client = self._model.client
        worst = client.worst_case(request)
        call = await budget.reserve(worst, ask)
        try:
            reply = await client.ask(request, self._model.timeout)
        except CallFailed as failure:
            spend = failure.booked(worst)
            health = await budget.settle_failure(call, spend, failure, self.retries.cool_down(failure))
            self.retries.note_failure(failure, health)
            raise
        log.debug("call_answered", tokens=reply.spend.tokens, seconds=reply.seconds)
        await budget.settle(call, reply, ask, self.retries.errors)
