"""Calls a job's code in the test's process, and reports its errors as an isolated process would."""

import asyncio
import pickle
from collections import defaultdict
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar

from queueloop.errors import QueueloopError, UsageError
from queueloop.runtime.isolation import Host, InProcessCall, Scope, failure_of, resolve
from queueloop.testing.code_thread import CodeThread
from queueloop.testing.job_modules import JobModules
from queueloop.tools.fetch import fetch

T = TypeVar("T")

_NO_SCOPE = Scope()


class InProcessRunner:
    """It has no limit on time, which would end a pause in a debugger."""

    def __init__(self, thread: CodeThread) -> None:
        self.exceptions: list[BaseException] = []
        self._thread = thread
        self._modules = cache(JobModules)
        self._loaded: dict[str | None, dict[Any, Any]] = defaultdict(dict)  # by the job's folder

    async def call(
        self, function: str, *args: Any, timeout: float, scope: Scope = _NO_SCOPE, host: Host | None = None
    ) -> Any:
        loop = asyncio.get_running_loop()

        async def answer(request: str, given: tuple[Any, ...]) -> Any:
            assert host
            return await host(request, given)

        def ask(request: str, given: tuple[Any, ...]) -> Any:
            return asyncio.run_coroutine_threadsafe(answer(request, given), loop).result()

        value, error = await self._thread.call(partial(self._outcome, function, args, scope.folder, ask))
        if error:
            raise error
        return value

    def call_here(self, function: Callable[[], T], folder: str | None) -> T:
        """For what comes before any item, and so has no memory or services."""
        with self._modules(folder).visible(), self._call_in(folder, lambda *_: None).running():
            return function()

    def _outcome(
        self, reference: str, args: tuple[Any, ...], folder: str | None, ask: Callable[..., Any]
    ) -> tuple[Any, QueueloopError | None]:
        """Only what is meant to end the test, such as `pytest.fail`, is raised."""
        if (function := resolve(reference)) is fetch:
            raise UsageError("queueloop.testing uses no network, so a reply cannot call `fetch`.")
        with self._modules(folder).visible(), self._call_in(folder, ask).running():
            try:
                return _copied(function(*_copied(args))), None
            except QueueloopError as error:
                return None, error
            except (Exception, SystemExit) as error:
                return None, failure_of(error)

    def _call_in(self, folder: str | None, ask: Callable[..., Any]) -> InProcessCall:
        return InProcessCall(ask, self._thread.wait_for, self.exceptions.append, self._loaded[folder])


def _copied(value: T) -> T:
    """As between processes, so that code which edits its item does not change what the loop has."""
    copy: T = pickle.loads(pickle.dumps(value))
    return copy
