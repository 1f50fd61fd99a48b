"""Keeps the user's code on the test's thread, while the loop runs on another.

A fixture such as a database connection may be bound to that thread, and a debugger expects it.
"""

import asyncio
import contextlib
import queue
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

from anyio.from_thread import start_blocking_portal

T = TypeVar("T")


class CodeThread:
    def __init__(self, loop: asyncio.AbstractEventLoop | None) -> None:
        """`loop` is that of an async test, on which the user's coroutines then run."""
        self._users_loop = loop
        self._own_loop: asyncio.AbstractEventLoop | None = None
        self._calls: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = queue.SimpleQueue()

    def serve(self, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Runs `work` on another thread, and its calls on this one. An error in a call ends it at once."""
        __tracebackhide__ = True
        with start_blocking_portal() as portal, contextlib.ExitStack() as cleanup:
            working: Future[T] = portal.start_task_soon(work)
            cleanup.callback(working.cancel)
            cleanup.callback(lambda: self._own_loop and self._own_loop.close())
            working.add_done_callback(lambda _: self._calls.put(None))
            while waiting := self._calls.get():
                function, result = waiting
                if result.set_running_or_notify_cancel():
                    result.set_result(function())
            return working.result()

    async def call(self, function: Callable[[], T]) -> T:
        result: Future[T] = Future()
        self._calls.put((function, result))
        return await asyncio.wrap_future(result)

    def wait_for(self, awaitable: Awaitable[T]) -> T:
        if self._users_loop:
            value, error = asyncio.run_coroutine_threadsafe(_outcome(awaitable), self._users_loop).result()
            if error:
                raise error
            return value  # type: ignore[no-any-return]
        self._own_loop = self._own_loop or asyncio.new_event_loop()
        return self._own_loop.run_until_complete(awaitable)


async def _outcome(awaitable: Awaitable[Any]) -> tuple[Any, SystemExit | None]:
    try:
        return await awaitable, None
    except SystemExit as error:  # it would end the test's loop
        return None, error
