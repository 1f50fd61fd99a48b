"""What a stage has in place of the job's own code."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import BaseModel, ValidationError

from queueloop.core.job_api import Finding, Proposal
from queueloop.core.verdict import Author, Verdict
from queueloop.loop.interfaces import Code
from queueloop.loop.task import Task
from queueloop.loop.toolset import Toolset
from queueloop.models.chat import ToolSpec
from queueloop.tools.outputs import Output

# Tools that a stage has beside those of the job that change nothing.
OwnTools = Sequence[tuple[ToolSpec, Callable[[dict[str, Any]], Awaitable[Output]]]]


@cache
def schema_of(form: type[BaseModel]) -> dict[str, Any]:
    return {key: value for key, value in form.model_json_schema().items() if key != "description"}


@dataclass
class ResultCode:
    """For a stage that writes the job's result. A revision has no proposal, and a synthesis no tools."""

    job: Code
    task: Task
    is_revision: bool

    async def propose(self) -> Proposal | None:
        return None if self.is_revision else await self.job.propose()

    async def judge(self, submitted: Mapping[str, Any], author: Author) -> Verdict:
        return await self.job.judge(submitted, author)

    async def toolset(self) -> Toolset:
        return await self.job.toolset() if self.is_revision else Toolset(self.task.schema, ())

    def has_effects(self, tool: str, *, stated: bool = False) -> bool:
        return self.job.has_effects(tool, stated=stated)

    async def run_tool(self, tool: str, args: dict[str, Any], *, key: str, interrupted: bool) -> Output:
        return await self.job.run_tool(tool, args, key=key, interrupted=interrupted)


@dataclass
class FormCode:
    """For a stage that fills in a controller's form."""

    job: Code
    task: Task
    form: type[BaseModel]
    check: Callable[[Any], Sequence[str]]
    tools: OwnTools | None

    async def propose(self) -> None:
        return None

    async def judge(self, submitted: Mapping[str, Any], author: Author) -> Verdict:
        try:
            filled = self.form.model_validate(submitted)
        except ValidationError as error:
            wrong = [f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:10]]
        else:
            wrong = list(self.check(filled))
        return Verdict(None, list(map(Finding, wrong))) if wrong else Verdict(filled.model_dump(mode="json"))

    async def toolset(self) -> Toolset:
        tools = {}
        if self.tools is not None:
            of_job = (await self.job.toolset()).own_tools
            tools = {tool.name: tool for tool in of_job if not self.job.has_effects(tool.name, stated=True)}
            tools |= {tool.name: tool for tool, _ in self.tools}
        return Toolset(self.task.schema, list(tools.values()), can_grow=self.task.limits.can_grow)

    def has_effects(self, tool: str, *, stated: bool = False) -> bool:
        return self.job.has_effects(tool, stated=stated)

    async def run_tool(self, tool: str, args: dict[str, Any], *, key: str, interrupted: bool) -> Output:
        for spec, run in self.tools or ():
            if spec.name == tool:
                return await run(args)
        return await self.job.run_tool(tool, args, key=key, interrupted=interrupted)
