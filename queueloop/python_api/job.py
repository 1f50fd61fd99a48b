"""`Job`: a job that a Python program defines or loads, and runs."""

import os
import re
from collections.abc import AsyncIterable, Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Generic, Literal, TypedDict, Unpack, overload

from pydantic import BaseModel
from typing_extensions import TypeVar

from queueloop.jobs.job_file import Assignments, JobFile, PythonJob, built_in_jobs, load_job
from queueloop.python_api.batch import Batch, as_source
from queueloop.python_api.call import Call
from queueloop.python_api.inputs import Source, inputs_of
from queueloop.python_api.keep_alive import refuse_in_worker
from queueloop.python_api.options import PathLike, RunOptions
from queueloop.python_api.stream import Stream

T = TypeVar("T", default=dict[str, Any])
M = TypeVar("M", bound=BaseModel)
Code = Callable[..., Any] | str  # a function, or "module:function"


class JobKeys(TypedDict, total=False):
    """Those of the job file."""

    extends: PathLike
    input: str
    options: Mapping[str, Any]
    options_schema: type[BaseModel] | str
    export_options: Sequence[str]
    tables: Literal["rows", "files", "lines"]
    folders: Literal["files", "whole"]
    split: Code
    propose: Code
    refine: Code
    checks: Sequence[Code]
    act: Code
    children: Sequence[str]
    tools: Sequence[Code | Mapping[str, Any]]
    mcp: Mapping[str, Mapping[str, Any]]
    fetch: Mapping[str, Any]
    memory: str
    related_by: str
    reuse: bool
    loop: Literal["task", "research", "orchestrate", "collaborate"]
    specialists: Mapping[str, str] | Sequence[str]
    plan: Code
    roles: Mapping[str, str | Mapping[str, Any]]
    fallback_model: str
    fallback_price: str
    model_settings: Mapping[str, Any]
    limits: Mapping[str, Any]
    overview: Mapping[str, Any]
    reports: Sequence[Code]
    digest: Code
    file_as: str


class Job(Generic[T]):
    """`name` is the start of its batches' names. By default it is the output's."""

    @overload
    def __init__(
        self: "Job[M]",
        instructions: str | None = None,
        *,
        output: type[M],
        name: str | None = None,
        **keys: Unpack[JobKeys],
    ) -> None: ...

    @overload
    def __init__(
        self: "Job[dict[str, Any]]",
        instructions: str | None = None,
        *,
        output: Mapping[str, Any] | str | None = None,
        name: str | None = None,
        **keys: Unpack[JobKeys],
    ) -> None: ...

    def __init__(
        self,
        instructions: str | None = None,
        *,
        output: Any = None,
        name: str | None = None,
        **keys: Unpack[JobKeys],
    ) -> None:
        given = {"instructions": instructions, "output": output, **keys}
        if extends := keys.get("extends"):
            given["extends"] = os.fspath(extends)
        self.output: type[T] | None = output if isinstance(output, type) else None
        default = Path(extends).stem if extends else self.output.__name__.lower() if self.output else "job"
        self.definition = PythonJob(
            re.sub(r"\W+", "-", name or default).strip("-") or "job",
            {key: value for key, value in given.items() if value is not None},
            Path.cwd(),
            is_named=name is not None,
        )
        # Without its code, which may use variables that the script has yet to define.
        self._checked = load_job(self.definition, {}, Assignments(), with_script=False)
        self._latest: JobFile | None = None  # holds the script's code, for a batch that is opened by name

    @staticmethod
    def load(job: PathLike) -> "Job[dict[str, Any]]":
        """A job file, or the name of a built-in job. The file is read again at each run."""
        is_built_in = isinstance(job, str) and job in built_in_jobs()
        return Job(extends=job if is_built_in else os.path.expanduser(job))  # noqa: PTH111

    @property
    def name(self) -> str:
        return self._checked.name

    def run(self, source: Source, /, **options: Unpack[RunOptions]) -> Batch[T]:
        """Works until nothing is left or the batch stops. The same call again continues the batch.

        `source` is a path, a frame, or an iterable of dicts, pydantic models, texts or `Path` values.
        """
        call = self._call(source, options)
        finished = call.run()
        return self._kept(Batch.of_call(call, self.output, finished), call)

    async def arun(self, source: Source | AsyncIterable[Any], /, **options: Unpack[RunOptions]) -> Batch[T]:
        """Cancelling it stops the spending."""
        call = self._call(source, options)
        finished = await call.arun()
        return self._kept(Batch.of_call(call, self.output, finished), call)

    def stream(self, source: Source | AsyncIterable[Any], /, **options: Unpack[RunOptions]) -> Stream[T]:
        """The rows as they end, for `for` and `async for`."""
        return Stream(self._call(source, options), self.output)

    def batch(self, name: str) -> Batch[T]:
        """An earlier batch of this job."""
        return Batch.of_job(name, self.definition, self.output)

    def __repr__(self) -> str:
        return f"<Job {self.name}>"

    def _call(self, source: Source | AsyncIterable[Any], options: RunOptions) -> Call:
        refuse_in_worker()
        job, source = self._checked.job, as_source(source)
        inputs = inputs_of(source, options.get("id"), reads_files=job.reads_files)
        return Call(self.definition, inputs, options)

    def _kept(self, batch: Batch[T], call: Call) -> Batch[T]:
        self._latest = call.plan.job_file if call.plan else None
        return batch
