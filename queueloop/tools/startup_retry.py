"""Retrying calls to a tool or server that is still starting."""

import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

import structlog
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_exponential

from queueloop.errors import StillStarting

T = TypeVar("T")


class NotListening(StillStarting):
    """Nothing answers at the address. The address may be wrong, so this gets only the short timeout."""


class StartupRetry:
    """For one tool or server. A long timeout applies until its first success, and a short one afterwards."""

    def __init__(self, name: str, backoff: float, first_seconds: float) -> None:
        self._name = name
        self._backoff = backoff
        self.first_seconds = first_seconds
        self._later_seconds = min(first_seconds, (1 + 2 + 4 + 8) * backoff)
        self._long_deadline: float | None = None

    async def wait_for(self, call: Callable[[], Awaitable[T]]) -> T:
        """Retries `call` while it raises StillStarting, and raises that error after the timeout."""
        if self._long_deadline is None:
            self._long_deadline = time.monotonic() + self.first_seconds
        long_deadline = self._long_deadline  # a copy, as a concurrent call's success resets it
        short_deadline = time.monotonic() + self._later_seconds

        def is_timed_out(state: RetryCallState) -> bool:
            refused = state.outcome is not None and isinstance(state.outcome.exception(), NotListening)
            return time.monotonic() >= (short_deadline if refused else max(short_deadline, long_deadline))

        async for attempt in AsyncRetrying(
            retry=retry_if_exception_type(StillStarting),
            wait=wait_exponential(multiplier=self._backoff, max=8 * self._backoff),
            stop=is_timed_out,
            before_sleep=self._log,
            reraise=True,
        ):
            with attempt:
                result = await call()
        self._long_deadline = 0.0
        return result

    def _log(self, state: RetryCallState) -> None:
        structlog.get_logger().info("tool_still_starting", tool=self._name, retry_in=state.upcoming_sleep)
