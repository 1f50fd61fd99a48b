"""The state that the items in one worker share: Redis, processes, models, and each batch's spec and tools."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from functools import partial

from queueloop.core.progress import Progress
from queueloop.errors import ItemError, QueueloopError
from queueloop.ingest.originals import blob_store_id, content_of, why_missing
from queueloop.item_work.cpu_lock import CpuLock
from queueloop.item_work.job_context import JobContext
from queueloop.jobs import hooks
from queueloop.jobs.spec import Spec
from queueloop.loop.interfaces import Interrupted
from queueloop.runtime.isolation import Isolation
from queueloop.runtime.worker_process import RUN_PREFIX
from queueloop.tracker.leases import Lease, Leases
from queueloop.tracker.records import SOURCE_MISSING, ItemRecord
from queueloop.tracker.session import Session

from .clients import Clients

_IDLE_CONTEXT_SECONDS = 30.0  # twice over; an idle process outlasts one such wait
_IDLE_STANDING_SECONDS = 86400
_Key = tuple[str, str, str | None, str | None]  # batch, revision, a child's job, and a pinned fingerprint


class WorkerContext:
    def __init__(self, session: Session, worker: str) -> None:
        self.yields_to_run = not worker.startswith(RUN_PREFIX)  # when it lacks a key or code that `run` has
        self.settings = settings = session.settings
        self.leases = Leases(session.connection.url, worker, settings.lease_seconds)
        self.isolation = Isolation(
            processes=settings.processes,
            memory_mb=settings.process_memory_mb,
            warm_up=f"{hooks.__name__}:warm_up",
        )
        self.cpu_lock = CpuLock()
        self.clients = Clients(settings.home, self.cpu_lock, self.post_progress)
        self.draining = False
        self.session = session  # its calls block
        self._worker = worker
        self._job_contexts: dict[_Key, JobContext] = {}
        self._last_notice = ("", 0.0)

    @contextlib.asynccontextmanager
    async def job_context(self, lease: Lease) -> AsyncIterator[JobContext]:
        pinned = lease.item.fields.get("pinned")
        key = (lease.batch, lease.revision, lease.item.job, pinned)
        if key not in self._job_contexts:
            spec = await self._spec_for(lease.batch, pinned)
            if key not in self._job_contexts:
                self._job_contexts[key] = self._set_up(lease.batch, spec, lease.item.job, pinned)
        context = self._job_contexts[key]
        if context.closing:
            context.closing.cancel()
        context.users, context.closing = context.users + 1, None
        try:
            await context.code.verify()
            yield context
        finally:
            context.users -= 1
            if context.users == 0:
                context.closing = asyncio.create_task(self._clear_when_idle(key))

    async def stored_spec(self, batch: str, earlier: str | None = None) -> Spec | None:
        text = await self.leases.spec(batch, earlier)
        return Spec.model_validate_json(text) if text else None

    def post_progress(self, progress: Progress | None) -> None:
        """Blocks. Tells whoever started this worker about a download."""
        label, posted = self._last_notice
        is_news = progress is None or progress.label != label or progress.done == progress.total
        if is_news or time.monotonic() - posted > 0.2:
            self._last_notice = (progress.label if progress else "", time.monotonic())
            with contextlib.suppress(QueueloopError):
                self.session.fleet.post_progress(self._worker, progress)

    async def forget_jobs(self) -> None:
        """Between a program's calls, so that the next one's code starts afresh. No item may be running."""
        contexts, self._job_contexts = list(self._job_contexts.values()), {}
        for context in contexts:
            if context.closing:
                context.closing.cancel()
        await asyncio.gather(*(context.close() for context in contexts))
        self.isolation.retire({context.spec.scope for context in contexts if context.spec.job.has_own_code})

    async def close(self) -> None:
        await asyncio.gather(*(context.close() for context in self._job_contexts.values()))
        await self.isolation.close()
        await self.clients.close()

    async def _spec_for(self, batch: str, pinned: str | None) -> Spec:
        if (present := await self.stored_spec(batch)) is None:
            raise Interrupted
        if not (earlier := pinned and await self.stored_spec(batch, pinned)):
            return present
        # An earlier version of the same job runs on the present models. Another job keeps its own.
        spec = earlier.with_models_of(present) if earlier.lineage == present.lineage else earlier
        return spec.model_copy(update={"retry_model": present.retry_model})

    def _original(self, batch: str, record: ItemRecord) -> bytes:
        try:
            return content_of(self.session, batch, record)
        except FileNotFoundError:
            if self.session.batches.state(batch).fields.get("blob_store") != blob_store_id(self.session):
                raise  # this worker may be looking in the wrong store, which is no fault of the item
            raise ItemError(SOURCE_MISSING, why_missing(record)) from None

    def _set_up(self, batch: str, whole: Spec, child_job: str | None, pinned: str | None) -> JobContext:
        spec = whole.of(child_job)
        fingerprint, original = pinned or whole.fingerprint, partial(self._original, batch)
        blobs, backoff = self.session.blobs(batch), self.settings.backoff_seconds
        return JobContext.of(spec, fingerprint, blobs, original, self.isolation, backoff=backoff)

    async def _clear_when_idle(self, key: _Key) -> None:
        """That of a standing batch stays, with one process, so that its next item starts at once."""
        (batch, revision, _, _), scope = key, self._job_contexts[key].spec.scope
        ends = time.monotonic() + _IDLE_STANDING_SECONDS
        await asyncio.sleep(_IDLE_CONTEXT_SECONDS)
        with contextlib.suppress(QueueloopError):
            while time.monotonic() < ends and await self.leases.is_standing(batch, revision):
                self.isolation.keep_one(scope)
                await asyncio.sleep(_IDLE_CONTEXT_SECONDS)
        await asyncio.sleep(_IDLE_CONTEXT_SECONDS)
        await self._job_contexts.pop(key).close()
