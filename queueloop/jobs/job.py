"""The schema of a job file."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    field_validator,
    model_validator,
)

from queueloop.core.builtin_names import PREFIX, from_format_2
from queueloop.core.json_schema import check_schema
from queueloop.core.limits import Limits
from queueloop.jobs.templates import check_template
from queueloop.models.settings import NO_SETTINGS, ModelSettings
from queueloop.tools.config import Fetch, FunctionTool, McpServer, Reference

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Template = Annotated[Text, AfterValidator(check_template)]

PLAIN = "task"  # the specialist that is a plain task loop
SEARCH = "search"  # the option that names what research looks in


class Role(BaseModel):
    """One of the peers that collaborate. The first writes the result, and the others critique it."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    instructions: str = ""
    model: Text | None = None
    price: Text | None = None
    revises: bool = False  # when it objects, it writes the next version itself

    @model_validator(mode="before")
    @classmethod
    def _expand_short_forms(cls, value: Any) -> Any:
        return {"instructions": value or ""} if isinstance(value, str | None) else value


class Overview(BaseModel):
    """The table that `run` ends with."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    columns: list[str]
    sum: str | None = None
    less: str | None = None  # a field that is taken off `sum`, where a result has it
    by: str | None = None
    counts_if: Reference | None = None  # whether a result belongs in sums, and is filed


class Job(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    instructions: Template
    output: Any
    input: Template | None = None
    options: dict[str, Any] = Field(default_factory=dict)
    options_schema: Reference | None = None
    export_options: list[str] = Field(default_factory=list)  # options that only reports read
    tables: Literal["rows", "files", "lines"] = "rows"
    folders: Literal["files", "whole"] = "files"

    split: Reference | None = None
    propose: Reference | None = None
    refine: Reference | None = None
    checks: list[Reference] = Field(default_factory=list)
    act: Reference | None = None
    children: list[Text] = Field(default_factory=list)  # the jobs that its code may add items for
    tools: list[FunctionTool] = Field(default_factory=list)
    mcp: dict[str, McpServer] = Field(default_factory=dict)
    fetch: Fetch | None = None
    memory: Text | None = None
    related_by: Text | None = None  # a field; an answer may settle other items with the same value in it
    reuse: bool = True  # an item may take the reply that another item got to an equal request

    loop: Literal["task", "research", "orchestrate", "collaborate"] = "task"
    specialists: dict[Text, str] = Field(default_factory=dict)  # each job, and what to tell the planner of it
    plan: Reference | None = None
    roles: dict[Text, Role] = Field(default_factory=dict, max_length=10)
    fallback_model: Text | None = None
    fallback_price: Text | None = None
    model_settings: ModelSettings = NO_SETTINGS
    limits: Limits = Limits()

    overview: Overview | None = None
    reports: list[Reference] = Field(default_factory=list)
    digest: Reference | None = None
    file_as: Text | None = None

    @field_validator("output")
    @classmethod
    def _describes_an_object(cls, output: Any) -> Any:
        if isinstance(output, str):
            return from_format_2(output)
        if not isinstance(output, dict):
            raise ValueError('give a JSON Schema, or "module:PydanticModel"')
        check_schema(output)
        if output.get("type", "object") != "object":
            raise ValueError("a result is an object: use `type: object`, with your value under `properties`")
        if output and not output.keys() & {"type", "properties", "$ref", "allOf", "anyOf", "oneOf"}:
            raise ValueError("list the result's fields under `properties`")
        return {"type": "object", **output}

    @field_validator("specialists", mode="before")
    @classmethod
    def _expand_list(cls, given: Any) -> Any:
        if isinstance(given, list) and all(isinstance(name, str) for name in given):
            return dict.fromkeys(given, "")
        return {name: does or "" for name, does in given.items()} if isinstance(given, dict) else given

    @model_validator(mode="after")
    def _suits_its_loop(self) -> Self:
        used = {"specialists": self.specialists, "plan": self.plan, "folders: whole": self.folders == "whole"}
        if self.loop != "orchestrate" and (key := next((key for key in used if used[key]), None)):
            raise ValueError(f"`{key}` goes with `loop: orchestrate`")
        if self.roles and self.loop != "collaborate":
            raise ValueError("`roles` goes with `loop: collaborate`")
        if len(self.roles) == 1:
            raise ValueError("`roles` needs an author and at least one other")
        if self.limits.steps < len(self.peers):
            raise ValueError(f"limits.steps must be at least {len(self.peers)}, one for each role")
        return self

    @property
    def team(self) -> dict[str, str]:
        return self.specialists or ({PLAIN: ""} if self.loop == "orchestrate" else {})

    @property
    def peers(self) -> dict[str, Role]:
        return self.roles or ({"author": Role(), "critic": Role()} if self.loop == "collaborate" else {})

    @property
    def search_sources(self) -> list[str]:
        """The folders, files and batches that research looks in."""
        return list(self.options.get(SEARCH) or ()) if self.loop == "research" else []

    @property
    def reads_files(self) -> bool:
        """Whether its items are whole files or folders, never the rows of a table."""
        return self.tables == "files" or self.folders == "whole"

    @property
    def has_tools(self) -> bool:
        return bool(self.tools or self.mcp or self.fetch)

    @property
    def references(self) -> Iterator[tuple[str, str]]:
        """Each key that names code, but for the tools, with what it names."""
        single = {
            "output": self.output,
            "split": self.split,
            "propose": self.propose,
            "plan": self.plan,
            "refine": self.refine,
            "act": self.act,
            "digest": self.digest,
            "options_schema": self.options_schema,
            "overview.counts_if": self.overview and self.overview.counts_if,
        }
        yield from ((key, reference) for key, reference in single.items() if isinstance(reference, str))
        yield from (("checks", reference) for reference in self.checks)
        yield from (("reports", reference) for reference in self.reports)

    @property
    def has_own_code(self) -> bool:
        """Whether it names any code that is not built in."""
        named = [reference for _, reference in self.references]
        named += [name for tool in self.tools for name in (tool.function, tool.verify) if name]
        return not all(reference.startswith(PREFIX) for reference in named)

    @property
    def keeps_books(self) -> bool:
        """Whether its items are readings of invoices, from which books are worked out."""
        reports = (name.startswith("queueloop:books.") for name in self.reports)
        return self.refine == "queueloop:invoices.refine" or any(reports)

    @property
    def judges_by_code(self) -> bool:
        return bool(self.checks or self.refine or isinstance(self.output, str))
