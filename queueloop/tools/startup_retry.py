"""Waiting for a tool or a server that is still starting."""

import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

import structlog
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_exponential

from queueloop.errors import StillStarting

T = TypeVar("T")


class NotListening(StillStarting):
    """Nothing answers at an address. It may be a mistake, so it never gets the long wait."""


class StartupRetry:
    """For one tool or server. Its callers share the long wait, which ends with its first answer."""

    def __init__(self, name: str, backoff: float, first_seconds: float) -> None:
        self._name = name
        self._backoff = backoff
        self.first_seconds = first_seconds
        self._later_seconds = min(first_seconds, (1 + 2 + 4 + 8) * backoff)
        self._long_wait_ends: float | None = None

    async def wait_for(self, call: Callable[[], Awaitable[T]]) -> T:
        """Repeats `call` while it raises StillStarting, and raises that when patience runs out."""
        if self._long_wait_ends is None:
            self._long_wait_ends = time.monotonic() + self.first_seconds
        long_wait_ends = self._long_wait_ends  # another process of the same tool may be ready sooner
        short_wait_ends = time.monotonic() + self._later_seconds

        def run_out(state: RetryCallState) -> bool:
            silent = state.outcome is not None and isinstance(state.outcome.exception(), NotListening)
            return time.monotonic() >= (short_wait_ends if silent else max(short_wait_ends, long_wait_ends))

        async for attempt in AsyncRetrying(
            retry=retry_if_exception_type(StillStarting),
            wait=wait_exponential(multiplier=self._backoff, max=8 * self._backoff),
            stop=run_out,
            before_sleep=self._log,
            reraise=True,
        ):
            with attempt:
                result = await call()
        self._long_wait_ends = 0.0
        return result

    def _log(self, state: RetryCallState) -> None:
        structlog.get_logger().info("tool_still_starting", tool=self._name, retry_in=state.upcoming_sleep)
