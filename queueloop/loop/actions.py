"""Running a step's tool calls, each journaled before the loop acts on it, and judging what it submits."""

import asyncio
import json
from dataclasses import asdict, dataclass, field, replace

from queueloop.core.job_api import Question
from queueloop.core.verdict import Author, Candidate
from queueloop.loop.interfaces import Code, Journal
from queueloop.loop.prompt import bullets
from queueloop.loop.step_budget import StepBudget
from queueloop.loop.task import Task
from queueloop.loop.toolset import ASK, MORE_STEPS, SUBMIT, Action, Toolset
from queueloop.runtime.blobs import Blobs, digest_of
from queueloop.tools.outputs import Output, brief_output
from queueloop.tools.read_output import READ_OUTPUT, read_output

_MAX_MESSAGE_BYTES = 8192  # bytes


@dataclass(frozen=True)
class Observation:
    ref: str
    action: Action | None  # None when the reply held no call
    output: Output
    candidate: Candidate | None = None
    question: Question | None = None
    asks_for_steps: bool = False


def error(message: str) -> Output:
    return brief_output(message, _MAX_MESSAGE_BYTES, failed=True)


def plain(text: str) -> Output:
    return brief_output(text, _MAX_MESSAGE_BYTES)


@dataclass
class ActionRunner:
    task: Task
    toolset: Toolset
    code: Code
    journal: Journal
    blobs: Blobs
    step_budget: StepBudget
    outputs: dict[str, Output] = field(default_factory=dict)  # what read_output can read, by reference
    _effect_lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def run_tools(self, step: int, actions: list[Action]) -> list[Observation]:
        """Every call but `submit` and `ask`, side by side."""
        if not (calls := self._by_reference(step, actions, final=False)):
            return []
        slots = asyncio.Semaphore(self.task.limits.parallel_tools)
        running = [self._use_tool(ref, action, slots) for ref, action in calls]
        seen = []
        # Every call runs to its end before an interruption is passed on, so that each one is journaled.
        for outcome in await asyncio.gather(*running, return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome
            seen.append(outcome)
        self.outputs |= {observation.ref: observation.output for observation in seen}
        return seen

    async def judge(self, step: int, actions: list[Action], tools: list[Observation]) -> list[Observation]:
        """The step's `submit` or `ask`, if it has one. It comes after the tools, as it may rest on them."""
        if not (calls := self._by_reference(step, actions, final=True)):
            return []
        ref, action = calls[-1]
        if len(calls) > 1 and len({json.dumps([a.tool, a.args], sort_keys=True) for _, a in calls}) > 1:
            seen = Observation(ref, action, error("The reply gives different answers. Give only one."))
        elif action.tool == SUBMIT and any(observation.output.failed for observation in tools):
            seen = Observation(ref, action, error("Not taken, because a call beside it failed."))
        else:
            seen = await self._judge_call(ref, action)
        self.outputs[ref] = seen.output
        return [seen]

    def _by_reference(self, step: int, actions: list[Action], *, final: bool) -> list[tuple[str, Action]]:
        return [
            (f"{self.task.attempt}.{step}.{index}", action)
            for index, action in enumerate(actions, 1)
            if (action.tool in (SUBMIT, ASK)) == final
        ]

    async def _judge_call(self, ref: str, action: Action) -> Observation:
        args = action.args
        if validation_error := self.toolset.validation_error(action):
            return Observation(ref, action, error(validation_error))
        if action.tool == ASK:
            options = [str(option) for option in args.get("options") or ()]
            question = Question(args["question"], options)
            return Observation(ref, action, plain("The question goes to a person."), question=question)
        author: Author = "local model" if self.task.model == "local" else "model"
        verdict = await self.code.judge(args["result"], author)
        candidate = Candidate(verdict, author, args["result"], args.get("confidence"))
        if not verdict.findings:
            return Observation(ref, action, plain("The checks pass."), candidate)
        opening = "The result fails its checks" if verdict.result is not None else "The result is not valid"
        message = f"{opening}:\n{bullets([finding.message for finding in verdict.findings])}"
        return Observation(ref, action, error(message), candidate)

    async def _use_tool(self, ref: str, action: Action, slots: asyncio.Semaphore) -> Observation:
        if validation_error := self.toolset.validation_error(action):
            return Observation(ref, action, error(validation_error))
        if action.tool == MORE_STEPS.name and self.toolset.can_grow:
            granted = plain(self.step_budget.ask_for(int(action.args["steps"])))
            return Observation(
                ref, replace(action, thought=action.args["reason"]), granted, asks_for_steps=True
            )
        name = f"output:{ref}"
        if (recorded := self.journal.get(name)) is None:
            async with slots:
                recorded = await self.journal.record(name, asdict(await self._run(action)))
        return Observation(ref, action, Output(**recorded))

    async def _run(self, action: Action) -> Output:
        if action.tool == READ_OUTPUT.name:
            shown = self.task.limits.shown_bytes
            return await asyncio.to_thread(read_output, action.args, dict(self.outputs), self.blobs, shown)
        call = json.dumps([self.task.identity, action.tool, action.args], sort_keys=True)
        key = digest_of(call.encode())[:32]
        if not self.code.has_effects(action.tool):
            return await self.code.run_tool(action.tool, action.args, key=key, interrupted=False)
        async with self._effect_lock:  # in the order asked, and an equal call finds the first one's record
            return await self._run_with_effects(action, key)

    async def _run_with_effects(self, action: Action, key: str) -> Output:
        """An equal call for the same item is the same effect, in whichever step or attempt it comes."""
        if (done := self.journal.get(f"effect:{key}")) is not None:
            return Output(**done)
        interrupted = bool(self.journal.get(f"unsettled:{key}"))
        self.journal.note(f"unsettled:{key}", True)
        await self.journal.flush()
        output = await self.code.run_tool(action.tool, action.args, key=key, interrupted=interrupted)
        if not output.failed:
            await self.journal.record(f"effect:{key}", asdict(output))
        elif not output.uncertain:
            self.journal.note(f"unsettled:{key}", False)
        return output
