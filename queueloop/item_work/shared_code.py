"""What all items of a job share of its code and schema, worked out once."""

import asyncio
import contextlib
import json

from queueloop.errors import QueueloopError
from queueloop.jobs import hooks
from queueloop.jobs.code_digests import require_same
from queueloop.jobs.spec import Spec
from queueloop.runtime.isolation import CodeRunner, Constant


class SharedCode:
    def __init__(self, spec: Spec, isolation: CodeRunner) -> None:
        self.job, self.schema = Constant(spec.job), Constant(spec.result_schema)
        self.scope = spec.scope
        self.read_only_fields = spec.read_only_fields
        # A regular expression can take for ever, and holds the GIL meanwhile.
        self.judges_in_isolation = spec.job.judges_by_code or '"pattern' in json.dumps(spec.result_schema)
        self._spec = spec
        self._isolation = isolation
        self._is_verified = not spec.files
        self._verifying = asyncio.Lock()
        self._loading: asyncio.Task[None] | None = None

    async def verify(self) -> None:
        """Raises BatchStop unless this worker has the job's own code as the producer had it."""
        async with self._verifying:
            if not self._is_verified:
                await asyncio.to_thread(require_same, self._spec.files, self._spec.folder)
                self._is_verified = True
                if self._spec.job.judges_by_code:
                    self._loading = asyncio.create_task(self._load_checks())

    def close(self) -> None:
        if self._loading:
            self._loading.cancel()

    async def _load_checks(self) -> None:
        """While the first calls are in flight, so that their results need not wait for a process."""
        function, timeout = f"{hooks.__name__}:load_checks", self._spec.job.limits.tool_timeout
        with contextlib.suppress(QueueloopError):  # the first judgement reports it
            await self._isolation.call(function, self.job, timeout=timeout, scope=self.scope)
