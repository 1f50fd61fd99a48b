"""Search, read and note in rounds. A synthesis then writes the result, however the rounds ended."""

import asyncio
import contextlib
from dataclasses import dataclass, replace
from itertools import count

from queueloop.core.formatting import counted, shortened
from queueloop.core.job_api import Question
from queueloop.core.verdict import UNCHECKED, Candidate
from queueloop.loop import doubts, endings
from queueloop.loop.attempt import MAX_IDLE_STEPS
from queueloop.loop.interfaces import AtCeiling, ClosingReserve, CodeFailed
from queueloop.loop.kinds.forms import ResultCode
from queueloop.loop.kinds.research_round import RoundResult, RoundRunner
from queueloop.loop.kinds.search_tools import SearchTools
from queueloop.loop.kinds.stages import Stages, run_without_losing_progress
from queueloop.loop.prompt import Prompt
from queueloop.loop.prompt_texts import prompt_text
from queueloop.loop.step_budget import StepBudget, StepPosition
from queueloop.loop.task import Completed, Ending, Failed, NeedsReview, Stopped, Task
from queueloop.tools.search.writer import PARTLY_READ

_SYNTHESIS_STEPS = 3
_NAMED_GAPS = 50
_NAMED_IN_QUESTION = 3
# Why the rounds ended, and what a person is told when that is before the goal.
_STOPS = {
    "goal": "",
    "quality": "",
    "exhausted": "The findings may not answer this in full.",
    "stagnation": "The research stopped when it found nothing new.",
    "steps": "The research stopped at the step limit.",
    "item_cost": "The research stopped at the ceiling on the cost of one item.",
    "ceiling": "",
    "question": "",
}
_UNSURE = "The local model may have taken a look-alike for the answer."
_SHORTENED = "The passages of a round were too long for the model, which did not read them all."
_QUOTED = 250


async def research(stages: Stages) -> Ending:
    task = stages.task
    async with stages.context.index() as found:
        index, is_of_item = found or (None, False)
        search_tools = SearchTools(index, stages.blobs, task.limits) if index else None
        # An item that is searched is not the question, and need not fit in the model's context.
        question = task.goal or (task.instructions if is_of_item else task.text)
        context = task.text if task.goal and not is_of_item else ""
        gaps = await asyncio.to_thread(index.gaps) if index else []
        rounds = RoundRunner(stages, question, context, search_tools)
        ending = await _Researcher(stages, rounds, gaps).run()
    # If the item itself was cut off, `put_to_review` adds that doubt.
    unread = ([] if is_of_item else _partly_read(gaps)) + [_SHORTENED] * rounds.was_shortened
    is_unchecked = task.model == "local" and not task.has_checks
    return doubts.added_to(ending, unread + [doubts.LOCAL_MODEL] * is_unchecked)


def _partly_read(gaps: list[tuple[str, str]]) -> list[str]:
    """Also of the sources that no finding cites: the unread part may overrule them."""
    cut = [
        f"Part of {source} is unread: {why.removeprefix(PARTLY_READ)}"
        for source, why in gaps
        if why.startswith(PARTLY_READ)
    ]
    more = len(cut) - _NAMED_IN_QUESTION
    return cut[:_NAMED_IN_QUESTION] + [f"So is part of {counted(more, 'more source')}."] * (more > 0)


@dataclass
class _Researcher:
    stages: Stages
    rounds: RoundRunner
    gaps: list[tuple[str, str]]

    async def run(self) -> Ending:
        try:
            stop = await self._run_rounds()
        except AtCeiling as ceiling:
            return await self._close(ceiling)
        if isinstance(stop, NeedsReview):
            return NeedsReview(stop.question, await self._report_by_code("question"))
        if isinstance(stop, Failed):
            return self.stages.retry_or_give_up(stop.failure)
        try:
            ending = await self._synthesise(stop, "Synthesis", _SYNTHESIS_STEPS)
        except AtCeiling as ceiling:
            report = await self._report_by_code(stop)
            return self._for_review(report, _STOPS["item_cost"]) if ceiling.of_item else Stopped(report)
        if not (_STOPS[stop] and self._has_material):
            return ending
        stages = self.stages
        if stages.task.model != "local":
            return stages.hold_for_review(ending, _STOPS[stop])
        if isinstance(ending, Completed) and not stages.task.has_checks:
            return endings.doubt(
                ending.candidate, self._unsure(), stages.task.schema.get("properties"), UNCHECKED
            )
        return stages.hold_for_review(ending, self._unsure())

    @property
    def _has_material(self) -> bool:
        return bool(self.rounds.research_state.findings or self.stages.task.answers)

    def _unsure(self) -> str:
        """With the evidence, so that a person can judge the answer from the question alone."""
        best = max(self.rounds.research_state.findings, key=lambda found: found.fit or 0, default=None)
        return f'{_UNSURE} In {best.cited} it read: "{shortened(best.quote, _QUOTED)}"' if best else _UNSURE

    async def _run_rounds(self) -> str | NeedsReview | Failed:
        """Returns why it stopped, as a key of _STOPS."""
        stages, research_state, idle = self.stages, self.rounds.research_state, 0
        for number in count(1):
            await self._reserve_for_synthesis()
            noted = await self.rounds.take(f"Round {number}")
            if isinstance(noted, NeedsReview) or (isinstance(noted, Failed) and number == 1):
                return noted
            if isinstance(noted, Failed):
                return "steps" if stages.step_budget.left <= 0 else "stagnation"
            new = research_state.add(noted.found)
            research_state.dropped += noted.dropped
            stages.step_budget.is_progressing, idle = bool(new), 0 if new else idle + 1
            stop = self._stop_after(noted, idle)
            stages.note_remarks(
                [{"kind": "finding", "text": f.claim, "quote": f.quote, "source": f.cited} for f in new]
                + [{"kind": "dropped", "text": f"{each.claim} ({each.why})"} for each in noted.dropped]
                + [{"kind": "open", "text": text} for text in research_state.open_questions]
                + [{"kind": "stop", "text": stop}] * bool(stop)
            )
            if stop:
                return stop
        raise AssertionError

    def _stop_after(self, noted: RoundResult, idle: int) -> str | None:
        """The model's `done` and `coverage` are trusted only in a round in which no claim was dropped."""
        research_state, coverage = self.rounds.research_state, noted.coverage
        if coverage is None:
            coverage = float(noted.done and not research_state.open_questions)
        if not noted.dropped:
            if research_state.findings and coverage >= self.stages.task.limits.quality:
                return "goal" if noted.done else "quality"
            if noted.done:
                return "exhausted"
        if idle >= MAX_IDLE_STEPS:
            return "stagnation"
        return "steps" if self.stages.step_budget.left <= 0 else None

    async def _reserve_for_synthesis(self) -> None:
        """Enough for a synthesis of the findings so far, and of all that one more reply can add."""
        model, task = await self.stages.model(), self._synthesis_task("stagnation")
        task = replace(task, text=task.text + "x" * 4 * task.limits.output_tokens)
        prompt = Prompt(task, await ResultCode(self.stages.code, task, is_revision=False).toolset(), None, ())
        request = prompt.assemble(StepPosition(1, 1), lambda _: True).request
        model.budget.closing_reserve = ClosingReserve(model.client.worst_case(request))

    async def _close(self, ceiling: AtCeiling) -> Ending:
        stop = "item_cost" if ceiling.of_item else "ceiling"
        report = None
        if self.rounds.research_state.findings:
            await self.stages.numbers.assign_to_closing_call()
            try:
                ending = await self._synthesise(stop, "Synthesis at the ceiling", 1)
                report = ending.candidate if isinstance(ending, Completed | NeedsReview) else None
            except AtCeiling:
                pass
        elif ceiling.of_item and not self.stages.step_budget.used > 1:
            raise ceiling.as_failure()
        report = report or await self._report_by_code(stop)
        return self._for_review(report, _STOPS[stop]) if ceiling.of_item else Stopped(report)

    async def _synthesise(self, stop: str, title: str, steps: int) -> Ending:
        stages = self.stages
        if not self._has_material:  # a model could only make something up
            return self._for_review(await self._report_by_code(stop), "Nothing was found.")
        self._gather(stop)
        (await stages.model()).budget.closing_reserve = ClosingReserve(closing=True)
        task = self._synthesis_task(stop)
        code = ResultCode(stages.code, task, is_revision=False)
        attempt = stages.attempt(
            task, title, code=code, step_budget=StepBudget(steps, steps), shows_item=False
        )
        if not isinstance(ending := await run_without_losing_progress(attempt), Failed):
            return ending
        report = await self._report_by_code(stop)
        return self._for_review(report, "The synthesis failed.") if report else ending

    def _synthesis_task(self, stop: str) -> Task:
        task, rounds = self.stages.task, self.rounds
        return replace(
            task,
            text=f"{rounds.question}\n\n{rounds.research_state.for_synthesis()}",
            goal="",
            briefing=prompt_text("synthesis" if stop in ("goal", "quality") else "synthesis_early"),
            is_last_attempt=True,
            has_fallback=False,
        )

    def _gather(self, stop: str) -> None:
        gaps = [{"source": source, "why": why} for source, why in self.gaps[:_NAMED_GAPS]]
        more = {"question": self.rounds.question, "stopped_by": stop, "not_searched": gaps}
        self.stages.context.gather(self.rounds.research_state.gathered() | more)

    async def _report_by_code(self, stop: str) -> Candidate | None:
        """What the job's `propose` and `refine` make of the findings, if that is a result."""
        self._gather(stop)
        with contextlib.suppress(CodeFailed):
            await self.stages.code.propose()
        verdict = await self.stages.code.judge({}, "proposal")
        return Candidate(verdict, "proposal", {}) if verdict.result else None

    def _for_review(self, report: Candidate | None, why: str) -> Ending:
        if report and not report.verdict.findings:
            return self.stages.hold_for_review(endings.passed(report, self.stages.task), why)
        return NeedsReview(Question(f"{why} Where should it look, or what is the answer?"), report)
