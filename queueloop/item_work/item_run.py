"""Running one attempt on a leased item, and telling the tracker how it ended."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any

import structlog

from queueloop.core.job_api import BOOKS, Item, Question
from queueloop.core.results import Failure
from queueloop.core.tracebacks import log_unexpected
from queueloop.core.verdict import ACT_FAILED
from queueloop.errors import BatchStop, ItemError, is_disk_full
from queueloop.item_work import reading
from queueloop.item_work.escalation import EscalatedAttempt
from queueloop.item_work.interfaces import Worker
from queueloop.item_work.job_code import JobCode
from queueloop.item_work.job_context import JobContext, has_checks, kind_of
from queueloop.item_work.journal import ItemJournal
from queueloop.item_work.pieces import own_document
from queueloop.item_work.recheck import given_ending, rechecked
from queueloop.jobs.worker_proxy import MemoryProxy, ServicesProxy, report_progress
from queueloop.loop import doubts, stored_endings, trace
from queueloop.loop.attempt import Attempt
from queueloop.loop.interfaces import Interrupted, ModelHandle
from queueloop.loop.step_budget import StepBudget, StepNumbers
from queueloop.loop.task import (
    Completed,
    EarlierAttempts,
    Ending,
    Failed,
    NeedsReview,
    Stopped,
    Task,
    TryAgain,
    Waiting,
)
from queueloop.models.choice import ModelChoice
from queueloop.tracker.leases import Lease

OpenModel = Callable[[JobContext, Lease, ItemJournal, ModelChoice], Awaitable[ModelHandle]]

_STATUS = {Completed: "completed", NeedsReview: "needs_review", Failed: "failed"}

log = structlog.get_logger()


class ItemRun:
    def __init__(self, worker: Worker, lease: Lease, connect: OpenModel) -> None:
        self.attempt = lease.item.count("attempts") + 1
        self._worker = worker
        self._lease = lease
        self._connect = connect
        self._record = lease.item
        self._journal = ItemJournal(worker.leases, lease)
        self._saved_fields: dict[str, Any] = {}  # item fields that a later attempt needs
        self._fingerprint = ""  # stays empty for an item that no job or model could have read

    async def ending(self) -> Ending:
        if self._record.is_given:
            return given_ending(self._record)
        try:
            async with self._worker.job_context(self._lease) as context:
                return await self._work(context)
        except ItemError as error:
            return Failed(Failure(error.kind, error.message))
        except BatchStop as stop:
            if stop.cause in ("job", "tools") and (kept := self._without_its_job(stop)):
                return kept
            raise
        except Interrupted:
            raise
        except Exception as error:
            if is_disk_full(error):
                raise BatchStop("storage", "A worker's disk is full.") from error
            # A fault of queueloop's own costs this item, not its worker.
            return Failed(Failure("crashed", f"queueloop failed on this item: {log_unexpected(error)}."))

    def _without_its_job(self, stop: BatchStop) -> Ending | None:
        """An earlier job's code no longer loads. Keep the item's result, and do not stop the batch."""
        if not (pinned := self._record.fields.get("pinned")):
            return None
        self._fingerprint = pinned
        why = f"It ran with an earlier job, which no longer loads. {stop.message}"
        outcome = self._record.json("recheck") or self._record.json("undo") or self._record.json("reviewed")
        if candidate := stored_endings.candidate_in(outcome):
            advice = "`run --redo-outdated` does it again under the present job, with your answers."
            return NeedsReview(Question(f"{why} {advice}", ["try again"], key=ACT_FAILED), candidate)
        return Failed(Failure("unsupported", why))

    async def finish(self, ending: Ending) -> None:
        if isinstance(ending, Waiting):
            await self.release(awaits=ending.tasks)
        elif isinstance(ending, Stopped):
            interim = stored_endings.outcome_of(ending, trace.incomplete_in(self._journal.entries))
            await self.release(fields={"outcome": json.dumps(interim)} if ending.candidate else None)
        else:
            await self._end_attempt(ending)

    async def _end_attempt(self, ending: Completed | NeedsReview | Failed | TryAgain) -> None:
        fields = {"attempts": str(self.attempt), **self._effort_fields()}
        fields |= {name: json.dumps(value) for name, value in self._saved_fields.items() if value is not None}
        if isinstance(ending, TryAgain):
            status, outcome = "pending", None
            fields["carried"] = stored_endings.CARRIED.dump_json(ending.carried).decode()
        else:
            status = _STATUS[type(ending)]
            outcome = stored_endings.outcome_of(ending, trace.incomplete_in(self._journal.entries))
        waits = isinstance(ending, TryAgain) and ending.after_outage
        held = await self._worker.leases.finish(
            self._lease,
            status,
            outcome=outcome,
            fingerprint=self._fingerprint,
            delay=self._worker.settings.backoff_seconds * self.attempt if waits else 0,
            fields=fields,
            notes=self._journal.take_notes(),
        )
        kind = {"kind": ending.failure.kind} if isinstance(ending, Failed) else {}
        log.info("attempt_ended" if held else "lease_lost", status=status, **kind)

    async def release(
        self,
        *,
        fields: Mapping[str, str] | None = None,
        awaits: Sequence[str] | None = None,
        park: str | None = None,
    ) -> None:
        """Back to pending at no cost in attempts. The journal carries the attempt on."""
        notes = self._journal.take_notes()
        fields = {**self._effort_fields(), **(fields or {})}
        await self._worker.leases.finish(
            self._lease, "pending", fields=fields, notes=notes, awaits=awaits, park=park
        )

    def _effort_fields(self) -> dict[str, str]:
        steps, seconds = trace.effort_in(self._journal.entries)
        model = trace.last_model_in(self._journal.entries)
        return {"steps": str(steps), "seconds": f"{seconds:.3f}"} | ({"model": model} if model else {})

    async def _work(self, context: JobContext) -> Ending:
        self._fingerprint = self._record.fields.get("pinned", "")
        await self._leave_attempt_of_another_job(context)
        whole = await self._item(context)
        self._fingerprint = context.fingerprint
        own = await own_document(self._worker, context, self._lease, whole, self._journal)
        self._lease, self._record = own.lease, own.lease.item
        record, item, undo = self._record, own.item, "undo" in self._record.fields
        code = JobCode(self._worker, context, self._lease, item, record.piece.blob if record.piece else None)
        kept = await rechecked(record, code) if "recheck" in record.fields else None
        if kept and "reconciled" not in record.fields:
            return kept
        ending = kept or (
            stored_endings.ending_in(record.json("undo"))
            if undo
            else await self._attempt(context, item, code)
        )
        if own.question and isinstance(ending, Completed | NeedsReview):
            ending = NeedsReview(own.question, ending.candidate)
        if context.spec.job.act and isinstance(ending, Completed | NeedsReview):
            await self._journal.flush()  # only the lease's holder may act
            ending = await code.act(ending, undo=undo)
        job = context.spec.job
        if job.related_by and "reviewed" in record.fields and not record.fields.keys() & {"recheck", "undo"}:
            await self._recheck_related(job.related_by, ending)
        self._saved_fields["acted"] = code.acted
        self._saved_fields["gathered"] = (
            code.gathered if job.judges_by_code or job.propose or job.act else None
        )
        return ending

    async def _recheck_related(self, field: str, ending: Ending) -> None:
        """What an answer has put in the job's memory may settle other items that wait for the same."""
        if isinstance(ending, Completed | NeedsReview) and ending.candidate:
            results = (self._record.json("reviewed").get("result"), ending.candidate.verdict.result)
            values = {
                result.get(field) for result in results if result and isinstance(result.get(field), str)
            }
            await self._worker.leases.recheck_related(self._lease, field, sorted(map(str, values)))

    async def _leave_attempt_of_another_job(self, context: JobContext) -> None:
        """Replies to one job's prompt are not judged by another: the item is released for a new attempt."""
        first_reply = self._journal.get(trace.reply_name(self.attempt, 1)) or {}
        if (began_under := first_reply.get("fingerprint", context.fingerprint)) == context.fingerprint:
            return
        earlier = await self._worker.stored_spec(self._lease.batch, began_under)
        own = earlier and earlier.children.get(self._record.job or "", earlier)
        if own is None or own.job_version != context.spec.job_version:
            before = self._record.count("attempts_before") + 1
            await self.release(fields={"attempts": str(self.attempt), "attempts_before": str(before)})
            raise Interrupted

    async def _attempt(self, context: JobContext, item: Item, code: JobCode) -> Ending:
        spec, record = context.spec, self._record
        # An attempt that goes on under another model still rests on the old one's replies.
        first_reply = self._journal.get(trace.reply_name(self.attempt, 1)) or {}
        if first_reply.get("model") != spec.model.label:
            self._fingerprint = first_reply.get("fingerprint", context.fingerprint)
        rank = self.attempt - record.count("attempts_before")
        asked_for = spec.retry_model if "retried" in record.fields else None
        later = asked_for or spec.fallback or spec.model
        model = later if rank > 1 else asked_for or spec.model
        escalated = None
        if spec.escalation and not asked_for:
            escalated = EscalatedAttempt(
                spec.escalation, context, self._worker.leases, self._lease, self._journal, self.attempt
            )
            model = later = escalated.model
        render = partial(reading.text_of, spec.job, item)
        may_loop = "{%" in (spec.job.input or "")  # any other template is quicker than a switch of threads
        task = Task(
            identity=f"{self._lease.batch} {record.id}",
            fingerprint=context.fingerprint,
            instructions=spec.instructions,
            text=await asyncio.to_thread(render) if may_loop else render(),
            schema=spec.writable_schema,
            limits=spec.job.limits,
            model=kind_of(model),
            attempt=self.attempt,
            is_last_attempt=rank >= spec.job.limits.attempts,
            has_checks=has_checks(context, record),
            has_fallback=later != model,
            cut_off=item.document.cut_off if item.document else None,
            answers=list(item.answers),
            carried=stored_endings.CARRIED.validate_json(text)
            if (text := record.fields.get("carried"))
            else EarlierAttempts(),
            reviewed=stored_endings.candidate_in(record.json("reviewed")),
            goal=record.fields.get("goal", ""),
            model_settings=spec.job.model_settings,
        )
        if spec.job.loop == "task":
            task = escalated.adjusted(task) if escalated else task
            open_model = partial(self._open_model, context, model)
            numbers, steps = StepNumbers(self._journal, self.attempt), StepBudget.of(task.limits)
            attempt = Attempt(task, code, self._journal, context.blobs, open_model, numbers, steps).run()
            ending = await (escalated.ending(attempt, task) if escalated else attempt)
        else:
            from queueloop.item_work.loop_context import ItemLoopContext
            from queueloop.item_work.subtasks import ItemSubTasks
            from queueloop.loop.kinds import run_in_stages  # slow to import
            from queueloop.loop.kinds.stages import Stages

            subtasks = ItemSubTasks(self._worker, context, self._lease, item, code, self._journal)
            loop_context = ItemLoopContext(
                context, item, code, subtasks, model, partial(self._open_model, context)
            )
            stages = Stages(task, code, self._journal, context.blobs, loop_context)
            ending = await run_in_stages(spec.job.loop, stages)
            self._saved_fields["rests_on"] = subtasks.rests_on
        return doubts.put_to_review(ending, task)

    async def _item(self, context: JobContext) -> Item:
        record = self._record
        if refusal := record.json("refusal"):
            raise ItemError(**refusal)
        row = record.json("row")
        document = (
            await reading.document_of(self._worker, context, record, self._journal) if row is None else None
        )
        return Item(
            id=record.id,
            batch=self._lease.batch,
            source=record.source,
            digest=record.fields["content"],
            options=context.spec.job.options,
            memory=MemoryProxy(),
            on_progress=report_progress,
            services=ServicesProxy(),
            facts=(record.json("facts") or {})
            | ({BOOKS: books} if (books := record.json("reconciled")) else {}),
            gathered=record.json("gathered") or {},
            row=row,
            document=document,
            answers=stored_endings.answers_in(record.fields),
        )

    async def _open_model(self, context: JobContext, choice: ModelChoice) -> ModelHandle:
        return await self._connect(context, self._lease, self._journal, choice)
