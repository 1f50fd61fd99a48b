"""A job's own code, applied to one leased item in killable processes."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from queueloop.core.job_api import Finding, Item, Outcome, Part, Piece, Proposal, Question
from queueloop.core.paths import displayable
from queueloop.core.verdict import ACT_FAILED, Author, Verdict
from queueloop.errors import BatchStop, StillStarting, UsageError
from queueloop.item_work.interfaces import Worker
from queueloop.item_work.job_context import JobContext
from queueloop.item_work.reading import content_of, stored_blob
from queueloop.jobs import hooks
from queueloop.loop.interfaces import CodeFailed, Interrupted
from queueloop.loop.task import Completed, NeedsReview
from queueloop.loop.toolset import Toolset
from queueloop.runtime.blobs import digest_of
from queueloop.runtime.isolation import IsolatedFailure
from queueloop.tools.outputs import Output
from queueloop.tracker.leases import Lease


class JobCode:
    def __init__(
        self, worker: Worker, context: JobContext, lease: Lease, item: Item, file: str | None = None
    ) -> None:
        """`file` is the blob that stands in for the item's file, when that holds several documents."""
        self._file = file
        self._worker = worker
        self._context = context
        self._job = context.spec.job
        self._lease = lease
        self._item = item
        self.acted: dict[str, Any] | None = None
        self.gathered: Mapping[str, Any] | None = None  # in this attempt

    def gather(self, gathered: Mapping[str, Any]) -> None:
        self.gathered, self._item = gathered, replace(self._item, gathered=gathered)

    async def split(self) -> list[Piece]:
        pieces: list[Piece] = await self._isolated("split", self._item) if self._job.split else []
        return pieces

    async def plan(self, parts: Sequence[Part]) -> list[dict[str, Any]] | None:
        tasks: list[dict[str, Any]] | None = await self._isolated("plan", replace(self._item, parts=parts))
        return tasks

    async def propose(self) -> Proposal | None:
        if self._job.propose is None:
            return None
        proposal: Proposal | None = await self._isolated("propose", self._item)
        self._item = replace(self._item, proposal=proposal)
        return proposal

    async def judge(self, submitted: Mapping[str, Any], author: Author) -> Verdict:
        shared = self._context.code
        hidden = shared.read_only_fields
        writable = {name: value for name, value in submitted.items() if name not in hidden}
        item = replace(self._item, author=author)
        if not shared.judges_in_isolation:
            return hooks.judge(self._job, self._context.spec.result_schema, writable, item)
        try:
            verdict: Verdict = await self._isolated("judge", shared.schema, writable, item)
        except CodeFailed as failure:
            return Verdict(None, [Finding(str(failure))])
        return verdict

    async def act(self, ending: Completed | NeedsReview, *, undo: bool) -> Completed | NeedsReview:
        """Let the job act on a result. An action that failed must not pass for a completed item."""
        best = ending.candidate
        if not (best and best.verdict.result is not None):
            return ending
        outcome = Outcome(
            best.verdict.result, isinstance(ending, Completed), self._lease.item.json("acted"), undo
        )
        try:
            result, question = await self._isolated("act", outcome, self._item)
        except CodeFailed as failure:
            result, question = (
                outcome.result,
                Question(f"{failure} Try again?", ["try again"], key=ACT_FAILED),
            )
        else:
            self.acted = result
        best = replace(best, verdict=replace(best.verdict, result=result))
        if isinstance(ending, NeedsReview):
            return NeedsReview(ending.question, best)
        return NeedsReview(question, best) if question else Completed(best)

    async def toolset(self) -> Toolset:
        context = self._context
        try:
            context.toolset = context.toolset or Toolset(
                context.spec.writable_schema,
                await context.tool_registry.specs(),
                can_grow=self._job.limits.can_grow,
            )
            return context.toolset
        except UsageError as error:
            raise BatchStop("job", f"A worker cannot load the job's tools: {error}") from error

    def has_effects(self, tool: str, *, stated: bool = False) -> bool:
        return self._context.tool_registry.has_effects(tool, stated=stated)

    async def run_tool(self, tool: str, args: dict[str, Any], *, key: str, interrupted: bool) -> Output:
        return await self._context.tool_registry.run(
            tool, args, item=self._item, key=key, host=self._answer_request, interrupted=interrupted
        )

    async def _isolated(self, function: str, *args: Any) -> Any:
        """Calls a function of `hooks` with the job and these arguments."""
        try:
            return await self._worker.isolation.call(
                f"{hooks.__name__}:{function}",
                self._context.code.job,
                *args,
                timeout=self._job.limits.tool_timeout,
                scope=self._context.code.scope,
                host=partial(self._answer_request, is_judging=function == "judge"),
            )
        except (IsolatedFailure, StillStarting, UsageError) as failure:
            what = "The checks" if function == "judge" else f"`{function}`"
            raise CodeFailed(f"{what} did not run to the end. {failure}") from failure

    async def _answer_request(self, request: str, args: tuple[Any, ...], *, is_judging: bool = False) -> Any:
        leases, memory = self._worker.leases, self._context.spec.memory_name
        match request:
            case "get":
                return await leases.get_memory(self._lease, memory, *args)
            case "set":
                # What `act` or a tool notes has happened, so taking an answer back must not undo it.
                taught_by = self._item.id if is_judging and self._item.answers else None
                await leases.set_memory(self._lease, memory, *args, taught_by=taught_by)
                return None
            case "setdefault":
                return await leases.set_memory(self._lease, memory, *args, once=True)
            case "content" if self._file:
                return await stored_blob(self._context, self._file)
            case "content":
                return await content_of(self._context, self._lease.item) if self._item.row is None else b""
            case "add_child":
                return await self._add_child(*args)
            case "claim":
                return await leases.claim_unique_key(self._lease, memory, *args)
            case _:
                return await asyncio.to_thread(self._worker.post_progress, *args)

    async def _add_child(self, job: str, name: str, content: bytes, facts: Mapping[str, Any]) -> str | None:
        if job not in self._job.children:
            return None
        digest = await asyncio.to_thread(self._context.blobs.put, content)
        family = self._lease.item.fields.get("family", "")
        child = digest_of(f"{job} {digest}{family}".encode())[:16]
        fields = {"job": job, "content": digest, "source": f"{self._item.source}/{displayable(name)[:200]}"}
        fields |= {"facts": json.dumps(facts)} if facts else {}
        if not (ids := await self._worker.leases.add_children(self._lease, [(child, fields)])):
            raise Interrupted
        return ids[0]
