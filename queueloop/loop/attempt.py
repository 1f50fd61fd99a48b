"""The agent loop: take steps until a result passes its checks. It is an attempt, or one stage of one."""

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from queueloop.core.job_api import Finding, Proposal
from queueloop.core.results import Failure
from queueloop.core.verdict import ACT_FAILED, CORRECTION, DOUBT, UNCHECKED, Candidate
from queueloop.errors import ItemError
from queueloop.loop import doubts, endings, trace
from queueloop.loop.actions import ActionRunner, Observation, error, plain
from queueloop.loop.interfaces import Code, CodeFailed, Journal, ModelHandle
from queueloop.loop.prompt import Prompt, bullets
from queueloop.loop.read_coverage import Coverage
from queueloop.loop.repeats import Repeats
from queueloop.loop.retries import ProviderKeepsFailing
from queueloop.loop.step import StepRunner, note_step
from queueloop.loop.step_budget import StepBudget, StepNumbers
from queueloop.loop.task import Ending, NeedsReview, Task
from queueloop.loop.toolset import Action
from queueloop.runtime.blobs import Blobs
from queueloop.tools.outputs import Output

MAX_IDLE_STEPS = 3  # steps in a row without progress


def _are_opinions(candidate: Candidate) -> bool:
    return all(finding.once for finding in candidate.verdict.findings)


@dataclass
class Attempt:
    task: Task
    code: Code
    journal: Journal
    blobs: Blobs
    open_model: Callable[[], Awaitable[ModelHandle]]  # called only when a model is needed
    numbers: StepNumbers
    step_budget: StepBudget
    reserved_steps: int = 0  # steps of the budget that are for later stages
    stage: str | None = None
    observations: list[Observation] = field(default_factory=list)
    is_repeating: bool = False  # it ended because the model said the same again and again
    _best: Candidate | None = None
    _errors: list[str] = field(default_factory=list)
    _seen: set[str] = field(default_factory=set)
    _fewest_findings: float = float("inf")

    async def run(self) -> Ending:
        task = self.task
        self._best = task.carried.best
        proposal, start = await self._initial_candidate()
        findings = start.verdict.findings if start else []
        if start and task.reviewed and self._answer_settles():
            if settled := self._settled(start):
                return settled
        elif task.reviewed and not task.carried.best:
            verdict = await self.code.judge(task.reviewed.submitted, task.reviewed.author)
            if (reviewed := replace(task.reviewed, verdict=verdict)).beats(self._best):
                self._best = reviewed
        if self._needs_no_model(proposal):
            if start and not findings:
                return endings.passed(start, task)
            why = "; ".join([finding.message for finding in findings] or self._errors)
            return endings.give_up(task, self._best, Failure("stuck", why or "The job proposed no result."))
        return await self._loop(proposal, findings)

    async def settled_by_answer(self) -> Ending | None:
        """The ending, if a person's answer leaves nothing for a model to do."""
        if not (self.task.reviewed and self._answer_settles()):
            return None
        _, start = await self._initial_candidate()
        return self._settled(start) if start else None

    def _settled(self, start: Candidate) -> Ending | None:
        task, verdict = self.task, start.verdict
        if not verdict.findings:
            return endings.passed(start, task)
        if verdict.result is None or task.answers[-1].question.key == CORRECTION or _are_opinions(start):
            return endings.give_up(task, self._best, Failure("stuck", verdict.findings[0].message))
        return None

    async def _loop(self, proposal: Proposal | None, findings: Sequence[Finding]) -> Ending:
        task = self.task
        toolset = await self.code.toolset()
        model = await self.open_model()
        prompt = Prompt(task, toolset, proposal, findings, model.images)
        actions = ActionRunner(task, toolset, self.code, self.journal, self.blobs, self.step_budget)
        steps = StepRunner(prompt, model, actions, self.journal)
        coverage = Coverage(task.text, opens_input=prompt.text == task.text)
        repeats = Repeats(task.carried.repeated)
        idle, truncated, has_heard_opinions = 0, False, False
        while self.step_budget.left > self.reserved_steps:
            number = self.numbers.for_model()
            try:
                step = await steps.run(number, self.step_budget.take(self.reserved_steps))
            except (ProviderKeepsFailing, ItemError) as cause:
                return self._end_on_error(number, cause, steps.caller.retries.errors)
            coverage.add_step(
                self.journal.get(trace.reply_name(task.attempt, number))["input"], step.observations
            )
            unread = coverage.doubts()
            observations = [
                replace(seen, candidate=doubts.added(seen.candidate, unread))
                if seen.candidate and unread
                else seen
                for seen in step.observations
            ]
            idle = 0 if self._observe(number, observations, seconds=step.seconds) else idle + 1
            if not all(seen.asks_for_steps for seen in observations):
                self.step_budget.is_progressing = idle == 0
            last, truncated = observations[-1], step.truncated
            if last.question:
                return NeedsReview(last.question, self._best)
            if last.candidate and not last.candidate.verdict.findings:
                return endings.passed(last.candidate, task)
            if last.candidate:
                if has_heard_opinions and _are_opinions(last.candidate):
                    return endings.give_up(task, last.candidate, Failure("stuck", last.output.head))
                has_heard_opinions |= any(one.once for one in last.candidate.verdict.findings)
            repeats.add(observations)
            can_restart = not (task.is_last_attempt or task.has_fallback)
            if repeats.is_stuck or (repeats.needs_fresh_start and can_restart):
                self.is_repeating = repeats.is_stuck
                return self._end_stuck("The model repeated itself", truncated, repeats)
            if idle == MAX_IDLE_STEPS:
                return self._end_stuck(f"{MAX_IDLE_STEPS} steps made no progress", truncated, repeats)
        return self._end_stuck("The step limit was reached", truncated, repeats)

    def _end_stuck(self, why: str, truncated: bool, repeats: Repeats) -> Ending:
        task = self.task
        message = f"{why}. The last error: {self._errors[-1][:600]}" if self._errors else f"{why}."
        failure = Failure("truncated" if truncated else "stuck", message)
        if self.is_repeating and not task.has_fallback:
            return endings.give_up(task, self._best, failure)
        repeated = [] if task.has_fallback else repeats.repeated
        return endings.retry_or_give_up(task, self._best, [*self._errors, f"{why}."], failure, repeated)

    def _end_on_error(
        self, number: int, cause: ProviderKeepsFailing | ItemError, retried: list[str]
    ) -> Ending:
        task = self.task
        seen = Observation(f"{task.attempt}.{number}.1", None, error(str(cause)))
        self._observe(number, [seen], troubles=retried)
        if isinstance(cause, ProviderKeepsFailing):
            failure = Failure("provider", f"The provider kept failing on this item: {cause}")
        elif task.has_fallback and cause.kind in ("refused", "too_large", "rejected"):
            failure = Failure(cause.kind, cause.message)
        else:
            raise cause
        return endings.retry_or_give_up(task, self._best, self._errors, failure)

    async def _initial_candidate(self) -> tuple[Proposal | None, Candidate | None]:
        """The proposal, judged. After a person's answer it is the reviewed result instead, judged again."""
        reviewed = self.task.reviewed
        try:
            proposal = await self.code.propose()
        except CodeFailed as failure:
            proposal = None
            self._observe_code(Action("propose", {}), error(str(failure)))
        if reviewed and self._answer_settles():
            start = replace(reviewed, verdict=await self.code.judge(reviewed.submitted, reviewed.author))
            start = doubts.after_answer(start, self.task.answers[-1])
            if self.task.answers[-1].question.key in (DOUBT, UNCHECKED, CORRECTION, ACT_FAILED):
                start = replace(start, confidence=None)
        elif proposal:
            start = Candidate(await self.code.judge({}, "proposal"), "proposal", {}, proposal.confidence)
            if proposal.ignores_unread:
                start = replace(start, accepted=tuple(doubts.unread(self.task)))
        else:
            return None, None
        verdict = start.verdict
        findings = bullets([finding.message for finding in verdict.findings])
        output = error(f"The result fails its checks:\n{findings}") if findings else plain("The checks pass.")
        result = verdict.result or (proposal.result if proposal else start.submitted)
        why = "A person answered." if reviewed else "Plain code goes before any model."
        self._observe_code(Action("propose", {"result": result}, why), output, start)
        self._errors.clear()  # each attempt is shown the proposal's findings anyway
        return proposal, start

    def _answer_settles(self) -> bool:
        """Whether code can apply the latest answer, which it cannot with one in free words."""
        if not self.task.answers:
            return False
        latest = self.task.answers[-1]
        if latest.question.key in (DOUBT, UNCHECKED):
            return doubts.accepts(latest)
        return bool(latest.question.field or latest.question.key)

    def _needs_no_model(self, proposal: Proposal | None) -> bool:
        if self.task.model == "none":
            return True
        if proposal is None or (self.task.answers and not self._answer_settles()):
            return False
        return proposal.exact or (proposal.corroborated and self.task.model == "local")

    def _observe_code(self, action: Action, output: Output, candidate: Candidate | None = None) -> None:
        number = self.numbers.for_code() if self.stage else 0
        self._observe(number, [Observation(f"{self.task.attempt}.{number}.1", action, output, candidate)])

    def _observe(self, step: int, observations: list[Observation], **more: Any) -> bool:
        """Update the best result and the errors, note the step, and return whether it made progress."""
        progress = False
        for seen in observations:
            if seen.output.failed:
                self._errors.append(seen.output.head)
            if seen.candidate and seen.candidate.verdict.result is not None:
                count = len(seen.candidate.verdict.findings)
                progress |= count < self._fewest_findings or count == 0
                self._fewest_findings = min(count, self._fewest_findings)
                if seen.candidate.beats(self._best):
                    self._best = seen.candidate
            elif seen.action and not (seen.output.failed or seen.asks_for_steps):
                signature = json.dumps([seen.action.tool, seen.action.args, seen.output.head], sort_keys=True)
                progress |= signature not in self._seen
                self._seen.add(signature)
        self.observations += observations
        note_step(
            self.journal, self.task.attempt, step, observations, progress=progress, stage=self.stage, **more
        )
        return progress
