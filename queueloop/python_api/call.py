"""One call of `run`, `arun` or `stream`: the run goes on in a thread, while the caller's reads the rows."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import structlog

from queueloop.api import exports, runs
from queueloop.api.batch_lookup import continued_plan
from queueloop.api.plan import BatchPlan, check_runnable, make_plan
from queueloop.api.projection import Projection, project
from queueloop.core.results import Summary
from queueloop.errors import BatchStop, QueueloopError, UsageError
from queueloop.export.destinations import destination_at
from queueloop.export.digest_sender import DigestSender
from queueloop.export.digest_targets import parse_targets
from queueloop.ingest.python_rows import PythonRows
from queueloop.jobs.job_file import Assignments, PythonJob, built_in_jobs
from queueloop.jobs.spec import Spec
from queueloop.jobs.versions import stored_spec
from queueloop.python_api.background import BackgroundRun, T
from queueloop.python_api.display import counts_text, showing
from queueloop.python_api.inputs import Inputs
from queueloop.python_api.keep_alive import connected
from queueloop.python_api.options import RunOptions, listed, naming_keywords, settings_for, with_keywords
from queueloop.runtime.kept_workers import KEPT_WORKERS
from queueloop.runtime.spare_worker import spare_worker
from queueloop.tracker.session import Session

POLL_SECONDS = 0.02
_FIRST_ROWS = 20  # checked before anything is queued

log = structlog.get_logger()


@dataclass(frozen=True)
class Finished:
    summary: Summary
    projection: Projection | None = None


class Call:
    def __init__(self, job: PythonJob, inputs: Inputs, options: RunOptions) -> None:
        self.settings = settings_for(options, RunOptions.__annotations__)
        self.job = job
        self.inputs = inputs
        self.options = options
        self.plan: BatchPlan | None = None  # once the batch is known
        self.fingerprint: str | None = None  # once it has ended
        if (sample := options.get("sample")) is not None and (type(sample) is not int or sample < 1):
            raise UsageError("sample: give a number of rows, from 1.")
        if not isinstance(options.get("id"), str | None):
            raise UsageError("id: give the name of one column.")
        if options.get("watch") and (sample or inputs.rows or options.get("digest_to")):
            raise UsageError("watch goes with a folder or a mailbox, and with neither sample nor digest_to.")

    def run(self) -> Finished:
        with self.running() as (run, draw):
            while not run.wait(POLL_SECONDS if self.inputs.is_read else 0):
                if not self.inputs.is_read:
                    self.inputs.read_some()
                draw()
        return run.outcome.result()

    async def arun(self) -> Finished:
        async with self.arunning(may_read=lambda: True) as (run, tick):
            while not run.wait(0):
                await tick()
        return run.outcome.result()

    @contextlib.contextmanager
    def running(self) -> Iterator[tuple[BackgroundRun[Finished], Callable[[], None]]]:
        with attending(BackgroundRun(self._work), self.options) as attended:
            yield attended

    @contextlib.asynccontextmanager
    async def arunning(
        self, may_read: Callable[[], bool]
    ) -> AsyncIterator[tuple[BackgroundRun[Finished], Any]]:
        """Yields the run, and a function to await while there is nothing else to do."""
        with self.running() as (run, draw):
            reading = asyncio.create_task(self._read(may_read))

            async def tick() -> None:
                await asyncio.sleep(POLL_SECONDS)
                draw()
                if reading.done():
                    reading.result()

            try:
                yield run, tick
            finally:
                reading.cancel()
                await run.astop()

    async def _read(self, may_read: Callable[[], bool]) -> None:
        while not self.inputs.is_read:
            if not may_read():
                await asyncio.sleep(POLL_SECONDS)
                continue
            await self.inputs.aread_some()

    def _work(self, run: BackgroundRun[Finished]) -> Finished:
        options, settings, sample = self.options, self.settings, self.options.get("sample")
        if sample:  # it is wanted now
            settings = settings.overridden({"batch_api": False})
        out, file_to = (Path(path) if path else None for path in (options.get("out"), options.get("file_to")))
        with contextlib.ExitStack() as stack:
            stack.enter_context(naming_keywords())
            stack.enter_context(KEPT_WORKERS.call_slot(run.raise_if_interrupted))
            if not KEPT_WORKERS.has_one_for(settings):
                stack.enter_context(spare_worker())
            destination = destination_at(
                out, listed(options.get("format")), file_to, options.get("move", False)
            )
            targets = parse_targets(listed(options.get("digest_to")), settings, self.inputs.paths)
            digest_sender = DigestSender(options.get("name") or self.job.name, destination.out, targets)
            if rows := self.inputs.rows:
                self._wait_for_first(rows, run)
            stack.enter_context(digest_sender.reporting_failure())
            plan = make_plan(
                settings,
                self.job,
                self.inputs.paths,
                rows=rows,
                id_column=None if rows else options.get("id"),
                name=options.get("name"),
                assignments=Assignments(values=options.get("options") or {}),
                outputs=[path for path in (out, file_to, *digest_sender.files) if path],
                where=listed(options.get("where")),
                since=options.get("since"),
            )
            check_runnable(plan.spec)
            exports.check_destination(plan.spec, destination)
            session = stack.enter_context(connected(settings, run.progress))
            redo = options.get("redo_outdated", True)
            by_version = _can_run_twice(plan.spec) and (redo or bool(rows))
            self.plan = plan = continued_plan(session, plan, by_version=by_version)
            check_runnable(plan.spec)
            if "act" in self.job.keys and not (options.get("name") or self.job.is_named):
                _refuse_other_version(session, plan)
            run.on_stopping = lambda: stop_spending(session, plan.batch)
            finished = runs.run(
                session,
                plan,
                destination,
                run,
                sample=sample,
                redo=redo,
                watch=options.get("watch", False),
                digest_sender=digest_sender,
            )
            with contextlib.suppress(BatchStop):
                self.fingerprint = session.batches.state(plan.batch).fields["fingerprint"]
            summary, population = finished.summary, finished.scanned and finished.scanned.population
            can_project = population and summary.total and not summary.left
            projection = (
                project(session, summary, population or 0, batch_api=bool(self.settings.batch_api))
                if can_project
                else None
            )
        return Finished(checked_summary(finished), projection)

    def _wait_for_first(self, rows: PythonRows, run: BackgroundRun[Finished]) -> None:
        """All rows of a list or a frame, so that a repeated id is refused before anything is paid for."""
        while not rows.wait_for(2**62 if self.inputs.is_finite else 1, POLL_SECONDS):
            run.raise_if_interrupted()
        rows.wait_for(_FIRST_ROWS, POLL_SECONDS)
        first = list(islice(rows.entries_so_far(), _FIRST_ROWS))
        if first and all(entry.error for entry in first) and (rows.is_complete or len(first) == _FIRST_ROWS):
            raise UsageError(f"Row 1 cannot be used. {first[0].error}")


@contextlib.contextmanager
def attending(
    run: BackgroundRun[T], options: Mapping[str, Any]
) -> Iterator[tuple[BackgroundRun[T], Callable[[], None]]]:
    """However the block is left, the run has stopped by then."""
    with contextlib.ExitStack() as stack:
        stack.callback(run.stop)
        draw = stack.enter_context(showing(run, options.get("progress", True)))
        stack.callback(run.stop)
        stack.callback(draw)
        stack.callback(run.interrupt)
        yield run, draw


def stop_spending(session: Session, batch: str) -> None:
    """A standing worker would go on with the batch. The next run lifts this stop."""
    with contextlib.suppress(QueueloopError), session.connection.short_retries():
        if (summary := session.batches.state(batch).summary).left or summary.enqueuing:
            session.batches.stop(batch, "interrupted", "The program that ran it was interrupted.")


def checked_summary(finished: runs.RunResult) -> Summary:
    """Raises for what went wrong around the items, and warns if some have no result to rely on."""
    summary = finished.summary
    if finished.outcome.interrupted:
        return summary
    if problems := [*filter(None, [finished.problem]), *finished.delivered.problems]:
        raise QueueloopError(" ".join(problems))
    if report := finished.scanned and finished.scanned.report:
        for note in [
            *report.notes,
            *(f"{each.source} was skipped: {each.reason}." for each in report.skipped),
        ]:
            log.warning("rows_left_out", batch=summary.batch, why=with_keywords(note))
        if report.deleted:
            why = f"{report.deleted:,} have been deleted from it. `queueloop readmit` lets them in again."
            log.warning("rows_left_out", batch=summary.batch, why=why)
    warn_unless_completed(summary)
    return summary


def warn_unless_completed(summary: Summary) -> None:
    if summary.stopped_by:
        why = with_keywords(summary.stop_message or "")
        log.warning("batch_stopped", batch=summary.batch, why=why, counts=counts_text(summary))
    elif summary.failed or summary.needs_review:
        log.warning("not_all_completed", batch=summary.batch, counts=counts_text(summary))


def _refuse_other_version(session: Session, plan: BatchPlan) -> None:
    """An edited job must not repeat its actions, and another job must not take them for its own."""
    if (
        session.batches.find(plan.batch)
        and stored_spec(session, plan.batch).job_version != plan.spec.job_version
    ):
        raise UsageError(
            f"The batch {plan.batch} has acted under a job that differs from this one. If this is an edit "
            f"of that job, give name={plan.batch!r}. If it is another job, give a name of its own."
        )


def _can_run_twice(spec: Spec) -> bool:
    """In a second batch, a job's actions would be repeated, and its items would duplicate the first's."""
    detects_duplicates = any(
        each.job.memory in built_in_jobs() and each.job.loop != "research" for each in spec.all_jobs
    )
    return not (spec.job.act or detects_duplicates)
