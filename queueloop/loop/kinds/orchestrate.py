"""A planner hands out sub-tasks and revises its plan on their results. A synthesis then writes the result."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import count

from pydantic import TypeAdapter, ValidationError

from queueloop.core.formatting import counted, shortened
from queueloop.errors import ItemError
from queueloop.loop import doubts
from queueloop.loop.actions import plain
from queueloop.loop.attempt import MAX_IDLE_STEPS
from queueloop.loop.interfaces import AtCeiling, ClosingReserve, CodeFailed
from queueloop.loop.kinds.context import SubTask, SubTaskRequest, SynthesisCost
from queueloop.loop.kinds.plans import Assignment, Plan, PlanScope, plan_form, routing_form
from queueloop.loop.kinds.stages import FilledForm, Stages
from queueloop.loop.prompt import Prompt, bullets
from queueloop.loop.prompt_texts import prompt_text
from queueloop.loop.step_budget import StepBudget, StepPosition
from queueloop.loop.task import Completed, Ending, Failed, NeedsReview, Stopped, Waiting
from queueloop.loop.toolset import Action
from queueloop.models.chat import Request, Spend

_TASKS = TypeAdapter(list[SubTask])
_WHOLE_ITEM = 6000  # characters; a planner sees only the start of each part of a longer item
_RESULTS_FOR_PLANNER = 24_000  # characters
_RESULT_HEADING = 300  # characters; about the most that stands before a result
_SHORTEST_RESULT = 200  # characters
_SHORTENED = "The model was shown only the start of each sub-task's result."
_NAMED = 5  # in a question


async def orchestrate(stages: Stages) -> Ending:
    subtasks = stages.context.subtasks
    await subtasks.begin()
    scope = PlanScope(await subtasks.parts(), subtasks.is_folder, (), stages.task.limits.fan_out)
    if scope.is_folder and len(scope.parts) > scope.fan_out:
        raise ItemError(
            "too_large",
            f"The folder has {len(scope.parts)} files, and limits.fan_out is {scope.fan_out}. Raise it.",
        )
    orchestrator = _Orchestrator(stages, scope)
    try:
        ending = await orchestrator.plan() if subtasks.specialists else None
        return ending or await orchestrator.synthesise("Synthesis", StepBudget.of(stages.task.limits))
    except AtCeiling as ceiling:
        return await orchestrator.close(of_item=ceiling.of_item)
    except ItemError as error:
        if error.kind != "item_cost" or not orchestrator.scope.tasks:
            raise
        return await orchestrator.close(of_item=True)


@dataclass
class _Orchestrator:
    stages: Stages
    scope: PlanScope
    unfinished: str = ""  # why planning ended before the planner was done
    is_planned_by_code: bool = False

    async def plan(self) -> Ending | None:
        """Returns None when it is time for the synthesis."""
        stages, idle = self.stages, 0
        by_code = self.is_planned_by_code = await self._start_by_code()
        for number in count(1):
            before = self._completed()
            if waiting := await self._take_results(number):
                return waiting
            if self.scope.tasks:
                stages.step_budget.is_progressing = self._completed() > before
                idle = 0 if stages.step_budget.is_progressing else idle + 1
                # The local model can neither judge results nor mend a plan.
                if stages.task.model != "named" or (by_code and not self.scope.unresolved()):
                    return None
            if idle == MAX_IDLE_STEPS or stages.step_budget.left <= 0:
                self.unfinished = "Planning made no progress." if idle else "Planning reached the step limit."
                return None
            planner = self._plan_even_split if stages.task.model == "local" else self._ask_planner
            planned = await planner(f"Plan {number + by_code}")
            if isinstance(planned, Failed) and self.scope.tasks:
                self.unfinished = "The planner did not confirm that the work is done."
            elif isinstance(planned, Failed):
                return stages.retry_or_give_up(planned.failure)
            elif isinstance(planned, NeedsReview):
                return planned
            if not (isinstance(planned, FilledForm) and await self._start(planned.form)):
                return None
        raise AssertionError

    async def close(self, *, of_item: bool) -> Ending:
        """A ceiling has refused a call, but the budget reserved for one call of the synthesis is left."""
        self.unfinished = "The work stopped at the ceiling on the cost of one item." if of_item else ""
        (await self.stages.model()).budget.closing_reserve = ClosingReserve(closing=True)
        # If the results outgrew the reserve, try once more with each shortened before giving the item up.
        for most in (None, _SHORTEST_RESULT) if of_item else (None,):
            await self.stages.numbers.assign_to_closing_call()
            try:
                ending = await self.synthesise("Synthesis at the ceiling", StepBudget(1, 1), most)
            except AtCeiling as again:
                if not again.of_item:
                    return Stopped(None)
            else:
                report = ending.candidate if isinstance(ending, Completed | NeedsReview) else None
                return ending if of_item else Stopped(report)
        raise AtCeiling.as_failure()

    async def synthesise(self, title: str, step_budget: StepBudget, most: int | None = None) -> Ending:
        stages, scope, task = self.stages, self.scope, self.stages.task
        untouched = [part.name for part in scope.untouched()]
        left_out = untouched if scope.is_folder else []
        stages.context.subtasks.depend_on(scope.tasks)
        stages.context.gather({"tasks": [_gathered(each) for each in scope.tasks], "left_out": left_out})
        is_read = self._is_read()
        text = self._synthesis_text(self._results(most), is_read) if scope.tasks else task.text
        ending = await stages.attempt(
            replace(task, text=text), title, step_budget=step_budget, shows_item=not is_read
        ).run()
        ending = doubts.added_to(ending, self._subtask_doubts() + [_SHORTENED] * bool(most))
        left_out = left_out or self._pages_passed_over(ending)
        reasons = [self.unfinished]
        if unresolved := scope.unresolved():
            names = [f"{each.source} ({each.status.replace('_', ' ')})" for each in unresolved]
            reasons.append(f"{counted(len(names), 'sub-task')} did not complete: {_some(names)}.")
        if left_out:
            reasons.append(f"No sub-task read {_some(left_out)}.")
        return stages.hold_for_review(ending, why) if (why := " ".join(filter(None, reasons))) else ending

    def _pages_passed_over(self, ending: Ending) -> list[str]:
        """A model that writes the result is shown the pages that the planner left out, but code is not."""
        scope, best = self.scope, ending.candidate if isinstance(ending, Completed | NeedsReview) else None
        is_shared_out = bool(scope.tasks) and all(task.parts for task in scope.tasks)
        if best and best.author == "proposal" and is_shared_out and not self.is_planned_by_code:
            return [part.name for part in scope.untouched()]
        return []

    def _subtask_doubts(self) -> list[str]:
        """The doubts of the sub-tasks that are still unresolved."""
        tasks, unresolved = self.scope.tasks, self.scope.unresolved()
        is_unchecked = any(doubts.LOCAL_MODEL in task.doubts for task in tasks)
        unread = [
            f"In {task.source}: {doubt}"
            for task in unresolved
            for doubt in task.doubts
            if doubt != doubts.LOCAL_MODEL
        ]
        return unread[:_NAMED] + [doubts.LOCAL_MODEL] * is_unchecked

    def _is_read(self, requests: Sequence[SubTaskRequest] = ()) -> bool:
        """Whether the sub-tasks together read the whole item. The synthesis then gets only its outline."""
        untouched = self.scope.untouched([part.name for request in requests for part in request.parts])
        return bool(self.scope.parts) and not untouched and len(self.stages.task.text) > _WHOLE_ITEM

    def _synthesis_text(self, results: str, is_read: bool) -> str:
        return prompt_text(
            "results", results=results, item=self._outline() if is_read else self.stages.task.text
        )

    async def _worst_case(self, results: str, is_read: bool) -> Spend:
        """Of the synthesis's first call."""
        stages, model = self.stages, await self.stages.model()
        task = replace(stages.task, text=self._synthesis_text(results, is_read))
        prompt = Prompt(task, await stages.code.toolset(), None, (), () if is_read else model.images)
        client = model.client
        return client.worst_case(prompt.assemble(StepPosition(1, task.limits.steps), client.fits).request)

    async def _reserve_for_synthesis(self, requests: Sequence[SubTaskRequest] = ()) -> None:
        """The sub-tasks, and the other items of the batch, must leave enough for the synthesis."""
        stages = self.stages
        # The local model is not started only to measure a call that the job's code may make needless.
        if stages.task.model == "none" or (stages.task.model == "local" and stages.context.has_proposal):
            return
        headings = "x" * _RESULT_HEADING * (len(self.scope.tasks) + len(requests))
        base = await self._worst_case(headings, self._is_read(requests))
        client = (await stages.model()).client
        empty, longer = (client.worst_case(Request("x" * size, (), 1)) for size in (0, 1000))
        more = Spend(longer.cost - empty.cost, longer.tokens - empty.tokens)
        await stages.context.subtasks.reserve_for_synthesis(
            SynthesisCost(base, more, stages.task.limits.output_tokens)
        )

    async def _start_by_code(self) -> bool:
        subtasks = self.stages.context.subtasks
        try:
            if (tasks := await subtasks.planned_by_code()) is None:
                return False
            plan = plan_form(tuple(subtasks.specialists))(tasks=tasks)
            plan.leave_out = [part.number for part in self.scope.parts]  # the synthesis reports on them
        except (CodeFailed, ValidationError) as failure:
            raise ItemError("crashed", f"The job's `plan` gave no plan. {failure}") from failure
        if mistakes := self.scope.mistakes(plan):
            raise ItemError("crashed", f"The job's `plan` cannot be used. {' '.join(mistakes)}")
        action = Action("plan", {"tasks": tasks}, "Plain code goes before any model.")
        self.stages.note_code_step(
            "Plan 1", [(action, plain(counted(len(self.scope.requests(plan)), "sub-task")))]
        )
        return await self._start(plan)

    async def _ask_planner(self, title: str) -> FilledForm[Plan] | NeedsReview | Failed:
        task, scope = self.stages.task, self.scope
        specialists = self.stages.context.subtasks.specialists
        instructions = prompt_text(
            "planner",
            instructions=task.instructions,
            fields=", ".join(task.schema.get("properties", ())),
            specialists=bullets([f"{name}: {does}" for name, does in specialists.items()]),
            fan_out=scope.fan_out,
        )
        is_short = len(task.text) <= _WHOLE_ITEM and not scope.is_folder
        text = "\n\n".join(filter(None, (task.text if is_short or not scope.parts else "", self._outline())))
        if scope.tasks:
            text = prompt_text(
                "results", results=self._results(_RESULTS_FOR_PLANNER // len(scope.tasks)), item=text
            )
        own = replace(task, instructions=instructions, text=text)
        form = plan_form(tuple(specialists))
        budget = (await self.stages.model()).budget
        budget.closing_reserve = (
            ClosingReserve(await self._worst_case(self._results(), self._is_read())) if scope.tasks else None
        )
        planned = await self.stages.fill(title, form, own, check=scope.mistakes, shows_item=False)
        budget.closing_reserve = None
        return planned

    async def _plan_even_split(self, title: str) -> FilledForm[Plan] | NeedsReview | Failed:
        """Asked for a plan, the local model lists sub-tasks without end. So each part gets the same goal."""
        stages, shares = self.stages, self.scope.even_shares()
        specialists = stages.context.subtasks.specialists
        chosen = [next(iter(specialists))] * len(shares)
        if len(specialists) == 1:
            stages.note_code_step(
                title, [(Action("plan", {"parts": shares}), plain(counted(len(shares), "sub-task")))]
            )
        else:
            listed = bullets([f"{name}: {does}" for name, does in specialists.items()])
            own = replace(
                stages.task,
                instructions=prompt_text("planner_local", specialists=listed),
                text=self._outline() or stages.task.text,
                lists_tools=False,
            )
            filled = await stages.fill(
                title, routing_form(len(shares), tuple(specialists)), own, shows_item=False
            )
            if not isinstance(filled, FilledForm):
                return filled
            chosen = list(filled.form.model_dump().values())
        goal = shortened(stages.task.goal or stages.task.instructions, 4000)
        tasks = [
            Assignment(specialist=name, goal=goal, parts=share)
            for name, share in zip(chosen, shares, strict=True)
        ]
        return FilledForm(Plan(tasks=tasks), [])

    async def _start(self, plan: Plan) -> bool:
        """Returns whether the plan has anything new."""
        stages = self.stages
        name = f"started:{stages.task.attempt}.{stages.numbers.latest}"
        if (ids := stages.journal.get(name)) is None:
            if requests := self.scope.requests(plan):
                await self._reserve_for_synthesis(requests)
            ids = await stages.journal.record(name, await stages.context.subtasks.start(requests))
        known = {task.id for task in self.scope.tasks}
        new = [each for each in dict.fromkeys(ids) if each not in known]
        stages.note_remarks(
            [{"kind": "task", "item": each} for each in new] or [{"kind": "stop", "text": "planned"}]
        )
        return bool(new)

    async def _take_results(self, number: int) -> Waiting | None:
        """Journals the sub-tasks' results, so a replay sees what the planner saw even if they changed."""
        stages = self.stages
        name = f"results:{stages.task.attempt}.{number}"
        if (entry := stages.journal.get(name)) is None:
            tasks = await stages.context.subtasks.tasks()
            if open_ones := [task.id for task in tasks if task.status in ("pending", "running")]:
                self.scope = replace(self.scope, tasks=tasks)
                await self._reserve_for_synthesis()
                return Waiting(open_ones)
            blob = await asyncio.to_thread(stages.blobs.put, _TASKS.dump_json(tasks)) if tasks else None
            entry = await stages.journal.record(name, {"blob": blob})
        stored = await stages.context.stored(entry["blob"]) if entry["blob"] else b"[]"
        self.scope = replace(self.scope, tasks=_TASKS.validate_json(stored))
        return None

    def _completed(self) -> int:
        return sum(task.status == "completed" for task in self.scope.tasks)

    def _outline(self) -> str:
        parts = [f"{part.number}. {part.name}: {part.start}" for part in self.scope.parts]
        return prompt_text("parts", parts="\n".join(parts)) if parts else ""

    def _results(self, most: int | None = None) -> str:
        return "\n".join(
            f"{number}. {_summary_of(task, most)}" for number, task in enumerate(self.scope.tasks, 1)
        )


def _summary_of(task: SubTask, most: int | None) -> str:
    result = {name: value for name, value in (task.result or {}).items() if value not in (None, [], {})}
    result.pop("found_at", None)  # places on a page
    shown = json.dumps(result, ensure_ascii=False) if result else None
    outcome = " ".join(filter(None, (task.error, task.question, shown)))
    about = ", ".join(filter(None, (task.job, _span(task.parts) or task.source, shortened(task.goal, 200))))
    return f"[{task.status}] {about}: {shortened(outcome, max(most, _SHORTEST_RESULT)) if most else outcome}"


def _gathered(task: SubTask) -> dict[str, object]:
    return {name: value for name, value in asdict(task).items() if name not in ("ended", "doubts")}


def _span(parts: list[str]) -> str:
    return ", ".join(parts) if len(parts) <= 3 else f"{len(parts)} parts from {parts[0]} to {parts[-1]}"


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    return ", ".join(shortened(name, 120) for name in names[:_NAMED]) + more
