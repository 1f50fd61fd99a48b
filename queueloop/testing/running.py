"""`run` and `arun`."""

import asyncio
import contextvars
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypedDict, TypeVar, Unpack, overload

import structlog
from pydantic_core import to_jsonable_python

from queueloop.core.logs import configure_logs
from queueloop.core.validation import did_you_mean
from queueloop.ingest.entries import Entry
from queueloop.ingest.producer import item_fields
from queueloop.jobs.job_file import Assignments, load_job
from queueloop.python_api.job import Job
from queueloop.python_api.options import PathLike
from queueloop.runtime.blobs import Blobs, digest_of
from queueloop.testing.code_runner import InProcessRunner
from queueloop.testing.code_thread import CodeThread
from queueloop.testing.dict_tracker import BATCH, DictTracker
from queueloop.testing.local_worker import LocalWorker
from queueloop.testing.preparation import entry_of, spec_of, with_indexes
from queueloop.testing.replies import Replies
from queueloop.testing.report import Run, feedback_of, row_of, tool_calls_of
from queueloop.testing.scripted_model import Script

T = TypeVar("T")


class Given(TypedDict, total=False):
    options: Mapping[str, Any]
    answers: Sequence[str]  # one for each time that the item goes to review
    memory: Mapping[str, Any]  # what the job's memory holds at the start
    model: str  # "none" and "local" have rules of their own; any other name stands for a named model


@overload
def run(job: Job[T], item: object, replies: Replies = (), **given: Unpack[Given]) -> Run[T]: ...


@overload
def run(
    job: PathLike, item: object, replies: Replies = (), **given: Unpack[Given]
) -> Run[dict[str, Any]]: ...


def run(job: Job[Any] | PathLike, item: object, replies: Replies = (), **given: Unpack[Given]) -> Run[Any]:
    """`replies` answer the model's requests in order, or one function answers them all.

    Raises AssertionError if they run out, or if a reply or an answer is left over.
    """
    __tracebackhide__ = True
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # the job's code may start a loop of its own, which this thread would not allow
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(
                contextvars.copy_context().run, _run, job, item, replies, given, None
            ).result()
    return _run(job, item, replies, given, None)


@overload
async def arun(job: Job[T], item: object, replies: Replies = (), **given: Unpack[Given]) -> Run[T]: ...


@overload
async def arun(
    job: PathLike, item: object, replies: Replies = (), **given: Unpack[Given]
) -> Run[dict[str, Any]]: ...


async def arun(
    job: Job[Any] | PathLike, item: object, replies: Replies = (), **given: Unpack[Given]
) -> Run[Any]:
    """As `run`, but the job's async functions run on the caller's event loop, and can use its fixtures."""
    __tracebackhide__ = True
    return await asyncio.to_thread(_run, job, item, replies, given, asyncio.get_running_loop())


def _run(
    job: Job[Any] | PathLike,
    item: object,
    replies: Replies,
    given: Given,
    loop: asyncio.AbstractEventLoop | None,
) -> Run[Any]:
    __tracebackhide__ = True
    _check(given)
    if not structlog.is_configured():
        configure_logs("warning", terminal=True, capture_libraries=False)
    job = job if isinstance(job, Job) else Job.load(job)
    thread = CodeThread(loop)
    script, runner = Script(replies, thread), InProcessRunner(thread)
    loaded = load_job(job.definition, {}, Assignments(values=given.get("options") or {}), in_process=True)
    spec, entry = spec_of(loaded, given.get("model", "scripted"), runner), entry_of(item, loaded.job)
    with tempfile.TemporaryDirectory(prefix="queueloop-test-") as folder:
        blobs = Blobs(folder, BATCH)
        spec = with_indexes(spec, blobs, [path.resolve() for path in (loaded.path, entry.origin) if path])
        tracker = _tracker_with(entry, blobs)
        tracker.memories[spec.memory_name] = to_jsonable_python(dict(given.get("memory") or {}))
        worker = LocalWorker(spec, tracker, blobs, runner)
        unused_answers = thread.serve(partial(worker.work, script.open_model, given.get("answers", ())))
    top, *children = items = list(tracker.items.values())
    ended: Run[Any] = Run(
        **row_of(top, item, job.output),
        requests=script.requests,
        tool_calls=[call for each in items for call in tool_calls_of(each)],
        feedback=[text for each in items for text in feedback_of(each)],
        exceptions=runner.exceptions,
        memory=tracker.memories[spec.memory_name],
        children=[child.record.to_row() for child in children],
    )
    for name, unused in (("replies", script.unused()), ("answers", unused_answers)):
        if unused:
            listed = "".join(f"\n- {each}" for each in unused)
            raise AssertionError(f"These {name} were not used:{listed}\nThe item had ended as {ended}")
    return ended


def _check(given: Given) -> None:
    if unknown := sorted(given.keys() - (known := Given.__annotations__.keys())):
        raise TypeError(f"There is no keyword {unknown[0]!r}{did_you_mean(unknown[0], ['replies', *known])}.")
    answers = given.get("answers", ())
    if not isinstance(answers, list | tuple) or not all(isinstance(each, str) for each in answers):
        raise TypeError("`answers` is a list of texts, one for each time that the item goes to review.")


def _tracker_with(entry: Entry, blobs: Blobs) -> DictTracker:
    if entry.content is not None:
        blobs.put(entry.content)
    fields = item_fields(entry)
    return DictTracker(digest_of(fields["content"].encode())[:16], fields)
