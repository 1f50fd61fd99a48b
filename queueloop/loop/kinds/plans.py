"""A planner's form, and what makes a plan usable."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, create_model

from queueloop.core.job_api import Part
from queueloop.loop.kinds.context import SubTask, SubTaskRequest

_RANGE = re.compile(r"\s*(\d{1,6})\s*(?:[-–]\s*(\d{1,6})\s*)?")
PartList = Annotated[list[int | Annotated[str, Field(max_length=200)]], Field(max_length=1000)]


class Assignment(BaseModel):
    specialist: str
    goal: str = Field(default="", max_length=4000, description="All that the specialist is told.")
    parts: PartList = Field(default_factory=list, description='Numbers or ranges, such as [1, "4-9"].')
    replaces: int | None = Field(default=None, description="The sub-task that this one does again.")


class Plan(BaseModel):
    tasks: list[Assignment] = Field(max_length=1000, description="New sub-tasks. None, when all is done.")
    leave_out: PartList = Field(default_factory=list, description="Files that no specialist can take.")


@cache
def plan_form(specialists: tuple[str, ...]) -> type[Plan]:
    named: Any = Literal[specialists]
    assignment: Any = create_model("Assignment", __base__=Assignment, specialist=(named, ...))
    return create_model("Plan", __base__=Plan, tasks=(list[assignment], Plan.model_fields["tasks"]))


def routing_form(shares: int, specialists: tuple[str, ...]) -> type[BaseModel]:
    """All that is left to the local model: a specialist for each share of the item."""
    named: Any = Literal[specialists]
    fields: dict[str, Any] = {f"part_{number}": (named, ...) for number in range(1, shares + 1)}
    return create_model("Routing", **fields)


@dataclass(frozen=True)
class PlanScope:
    """What a plan is made for."""

    parts: Sequence[Part]
    is_folder: bool
    tasks: Sequence[SubTask]
    fan_out: int

    def mistakes(self, plan: Plan) -> list[str]:
        try:
            requests, left_out = self.requests(plan), self._picked(plan.leave_out)
        except ValueError as error:
            return [str(error)]
        found = []
        new = [
            request for request in requests if not any(self._is_same(request, task) for task in self.tasks)
        ]
        if new and len(self.tasks) + len(new) > self.fan_out:
            found.append(f"An item may have {self.fan_out} sub-tasks in all, and has {len(self.tasks)}.")
        taken = {part.name for part in (*left_out, *(part for request in requests for part in request.parts))}
        if self.is_folder and (missed := self.untouched(taken)):
            numbers = ", ".join(str(part.number) for part in missed[:50])
            found.append(f"Give each file to a sub-task, or list it in leave_out. Missing: {numbers}.")
        return found

    def requests(self, plan: Plan) -> list[SubTaskRequest]:
        """Each file is a sub-task of its own, while pages go together. Raises ValueError."""
        requests = []
        for task in plan.tasks:
            parts = self._picked(task.parts)
            if self.is_folder and not parts:
                raise ValueError("Name the files of each sub-task in `parts`.")
            if task.replaces is not None and not 1 <= task.replaces <= len(self.tasks):
                raise ValueError(f"There is no sub-task {task.replaces} to replace.")
            replaces = self.tasks[task.replaces - 1].id if task.replaces else None
            groups = [[part] for part in parts] if self.is_folder else [parts]
            requests += [
                SubTaskRequest(task.specialist, task.goal.strip(), group, replaces) for group in groups
            ]
        return requests

    def even_shares(self) -> list[list[int | str]]:
        """The numbers of the parts, one in each share if the fan-out allows. No parts make one share."""
        size = -(-len(self.parts) // self.fan_out) or 1
        numbers: list[int | str] = [part.number for part in self.parts]
        return [numbers[start : start + size] for start in range(0, len(numbers), size)] or [[]]

    def untouched(self, also_taken: Collection[str] = ()) -> list[Part]:
        taken = {*also_taken, *(name for task in self.tasks for name in task.parts)}
        return [part for part in self.parts if part.name not in taken]

    def unresolved(self) -> list[SubTask]:
        """Sub-tasks that did not complete, and whose work no other has done."""
        by_id = {task.id: task for task in self.tasks}
        done: set[str] = set()
        for completed in (task for task in self.tasks if task.status == "completed"):
            task: SubTask | None = completed
            while task and task.id not in done:
                done.add(task.id)
                earlier = by_id.get(task.replaces or "")
                task = earlier if earlier and self._can_replace(task, earlier) else None
        files = {name for id in done for name in by_id[id].parts} if self.is_folder else set()
        return [task for task in self.tasks if task.id not in done and not files.intersection(task.parts)]

    def _can_replace(self, task: SubTask, earlier: SubTask) -> bool:
        """Only with all that the earlier one was given."""
        return (not task.parts and not self.is_folder) or bool(
            earlier.parts and {*earlier.parts} <= {*task.parts}
        )

    def _is_same(self, request: SubTaskRequest, task: SubTask) -> bool:
        requested = (
            request.specialist,
            request.goal,
            [part.name for part in request.parts],
            request.replaces,
        )
        return requested == (task.job, task.goal, task.parts, task.replaces)

    def _picked(self, given: Sequence[int | str]) -> list[Part]:
        by_name = {part.name: part.number for part in self.parts}
        numbers: set[int] = set()
        for each in given:
            for text in [str(by_name[each])] if each in by_name else str(each).split(","):
                found = _RANGE.fullmatch(text)
                first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
                if not 1 <= first <= last <= len(self.parts):
                    have = (
                        f"They are numbered 1 to {len(self.parts)}." if self.parts else "The item has none."
                    )
                    raise ValueError(f"There is no part {text[:60]!r}. {have}")
                numbers.update(range(first, last + 1))
        return [self.parts[number - 1] for number in sorted(numbers)]
