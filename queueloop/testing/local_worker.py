"""Works on a test's item and its children, one at a time, until each has ended."""

import contextlib
from collections.abc import AsyncIterator, Sequence

from queueloop.api.accepting import answered_fields, open_questions
from queueloop.api.questions import answer_error, answer_to, check_lengths
from queueloop.core.progress import Progress
from queueloop.errors import UsageError
from queueloop.item_work.cpu_lock import CpuLock
from queueloop.item_work.item_run import ItemRun, OpenModel
from queueloop.item_work.job_context import JobContext
from queueloop.jobs.spec import Spec
from queueloop.runtime.blobs import Blobs
from queueloop.runtime.isolation import CodeRunner
from queueloop.testing.dict_tracker import DictTracker
from queueloop.testing.preparation import DEFAULT_SETTINGS
from queueloop.tracker.leases import Lease

_STARTUP_RETRIES = {"backoff": 0.001, "startup_seconds": 1.0}  # for a tool that raises StillStarting


class LocalWorker:
    def __init__(self, spec: Spec, tracker: DictTracker, blobs: Blobs, runner: CodeRunner) -> None:
        self.settings = DEFAULT_SETTINGS
        self.leases = tracker
        self.isolation = runner
        self.cpu_lock = CpuLock()
        self._spec = spec
        self._blobs = blobs
        self._contexts: dict[str | None, JobContext] = {}

    async def work(self, open_model: OpenModel, answers: Sequence[str]) -> list[str]:
        """Returns the answers that no question was left for."""
        remaining = list(answers)
        try:
            while True:
                if lease := self.leases.claim():
                    attempt = ItemRun(self, lease, open_model)
                    await attempt.finish(await attempt.ending())
                elif remaining and self.leases.top.record.status == "needs_review":
                    self._answer(remaining.pop(0))
                else:
                    return remaining
        finally:
            for context in self._contexts.values():
                await context.close()

    @contextlib.asynccontextmanager
    async def job_context(self, lease: Lease) -> AsyncIterator[JobContext]:
        if (job := lease.item.job) not in self._contexts:
            self._contexts[job] = JobContext.of(
                self._spec.of(job),
                self._spec.fingerprint,
                self._blobs,
                lambda record: self._blobs.get(record.blob),
                self.isolation,
                **_STARTUP_RETRIES,
            )
        yield self._contexts[job]

    async def stored_spec(self, batch: str, earlier: str | None = None) -> Spec:
        return self._spec

    def post_progress(self, progress: Progress | None) -> None:
        """Nobody is watching."""

    def _answer(self, text: str) -> None:
        record = self.leases.top.record
        answer = answer_to(open_questions(record)[0], text)
        check_lengths([answer])
        if error := answer_error(self._spec, [answer]):
            raise UsageError(error)
        self.leases.reopen(answered_fields(record, answer))
