"""A model that gives a test's replies in order, and costs nothing."""

import inspect
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from pydantic import BaseModel

from queueloop.core.formatting import counted, shortened
from queueloop.core.job_api import Question
from queueloop.item_work.job_context import JobContext
from queueloop.item_work.journal import ItemJournal
from queueloop.loop import trace
from queueloop.loop.interfaces import Ask, ClosingReserve, ModelHandle, ProviderHealth
from queueloop.models import chat
from queueloop.models.choice import ModelChoice
from queueloop.testing.code_thread import CodeThread
from queueloop.testing.replies import Replies, Reply, Request, described, model_reply
from queueloop.tracker.leases import Lease

_SHOWN_LENGTH = 6000  # characters of a request, in an error


class Script:
    def __init__(self, replies: Replies, thread: CodeThread) -> None:
        self.requests: list[Request] = []
        self._thread = thread
        self._for_all = replies if callable(replies) else None
        self._remaining: deque[Reply] = deque()
        if isinstance(replies, str | Mapping | BaseModel | Question | chat.Reply):
            raise TypeError("That is one reply, not replies. Put it in a list.")
        if not callable(replies):
            self._remaining.extend(each if callable(each) else model_reply(each) for each in replies)

    async def open_model(
        self, context: JobContext, lease: Lease, journal: ItemJournal, choice: ModelChoice
    ) -> ModelHandle:
        client = _Client(self, choice.name or choice.provider, lease.item.source)
        return ModelHandle(client, _NoCeilings(journal), context.spec.job.limits.model_timeout, 0)

    async def reply_to(self, request: Request) -> chat.Reply:
        return await self._thread.call(partial(self._next_reply, request))

    def unused(self) -> list[str]:
        return [shortened(described(reply), 300) for reply in self._remaining]

    def _next_reply(self, request: Request) -> chat.Reply:
        __tracebackhide__ = True
        self.requests.append(request)
        if self._for_all is None and not self._remaining:
            had = counted(len(self.requests) - 1, "request")
            raise AssertionError(
                f"The replies ran out after {had}. For {request.source}, the model is now asked:\n\n"
                + _without_middle(str(request))
            )
        reply: object = self._remaining.popleft() if self._for_all is None else self._for_all
        reply = reply(request) if callable(reply) else reply
        return model_reply(self._thread.wait_for(reply) if inspect.isawaitable(reply) else reply)


def _without_middle(text: str) -> str:
    """The end says why the model is asked again."""
    half = _SHOWN_LENGTH // 2
    return text if len(text) <= _SHOWN_LENGTH else f"{text[:half]}\n[...]\n{text[-half:]}"


@dataclass
class _Client:
    script: Script
    label: str
    source: str
    pricing: str = "free"

    def worst_case(self, request: chat.Request) -> chat.Spend:
        return chat.Spend()

    def fits(self, request: chat.Request) -> bool:
        return True

    async def ask(self, request: chat.Request, timeout: float) -> chat.Reply:
        tools = {tool.name: tool for tool in request.tools}
        seen = Request(
            request.system, [*request.messages], tools, request.reply_schema, self.label, self.source
        )
        return await self.script.reply_to(seen)


@dataclass
class _NoCeilings:
    journal: ItemJournal
    closing_reserve: ClosingReserve | None = None

    async def reserve(self, worst: chat.Spend, ask: Ask | None) -> str:
        return ""

    async def settle(self, call: str, reply: chat.Reply, ask: Ask | None, errors: Sequence[str]) -> None:
        assert ask  # only a failed call leads to one without
        for name, value in {**ask.texts, **self.journal.texts}.items():
            self.journal.note(name, value)
        await self.journal.record(ask.name, trace.reply_entry(ask.entry, reply, errors))

    async def settle_failure(
        self, call: str, spend: chat.Spend, failure: chat.CallFailed, cool_down: float | None
    ) -> ProviderHealth:
        raise NotImplementedError("A scripted call does not fail.")
