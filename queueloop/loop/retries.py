"""Retrying a failed model call with backoff, and deciding whether to fail the item or stop the batch."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

import structlog
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, wait_exponential_jitter

from queueloop.errors import BatchStop, ItemError
from queueloop.loop.interfaces import ProviderHealth
from queueloop.models.chat import CallFailed, ErrorKind, Message, Request

TRIES = 5
EAGER_TRIES = 3  # after a 429, with no wait beyond the shared rate limit
# In units of the first backoff, which is 2 s unless set.
_LONGEST_BACKOFF = 8
_MAX_WAIT_ON_ERRORS = 15
_OUTAGE_PROBE = 8
_MAX_WAIT_WHEN_BUSY = 300  # for a server that is starting, or that answers nothing but 429
LONGEST_RETRY_AFTER = 900  # seconds; a longer one pauses the batch instead of holding its items

_STOPS_THE_BATCH = {
    ErrorKind.QUOTA: ("quota", "The provider says that the account is out of quota or credit"),
    ErrorKind.AUTH: ("auth", "The provider refused the key"),
    ErrorKind.FORBIDDEN: ("auth", "The provider refused the key"),
    ErrorKind.REJECTED: ("model", "The provider rejects this job's requests"),
    ErrorKind.UNKNOWN_MODEL: ("model", "The provider does not know this model"),
}
ITEM_ERRORS = (ErrorKind.TOO_LARGE, ErrorKind.REFUSED)
REJECTIONS = (ErrorKind.REJECTED, ErrorKind.FORBIDDEN)  # an item's fault only if others are answered
_BUSY = (ErrorKind.RATE_LIMITED, ErrorKind.STARTING)

Probe = Callable[[Request], Awaitable[None]]

log = structlog.get_logger()


class TooLarge(Exception):
    """The provider wants a shorter input."""


class ProviderKeepsFailing(Exception):
    """The provider is up, but keeps failing on this item. A later attempt may get through."""


class Retries:
    def __init__(self, backoff: float) -> None:
        self.errors: list[str] = []  # of the latest step, for its trace
        self._backoff = backoff
        self._failures: list[tuple[CallFailed, ProviderHealth]] = []

    async def run(self, request: Request, call: Callable[[], Awaitable[None]], probe: Probe) -> None:
        """Repeat `call` until it succeeds. `probe` sends another request, to see if the provider is up."""
        self._failures, self.errors = [], []
        try:
            await self._until_answered(call)
        except CallFailed as failure:
            error = await self._classify(failure, request, probe)
            if not isinstance(error, ProviderKeepsFailing):
                raise error from failure
            try:  # the provider may have come back only just now
                await call()
            except CallFailed:
                raise error from failure

    def note_failure(self, failure: CallFailed, health: ProviderHealth) -> None:
        self._failures.append((failure, health))
        self.errors = [*self.errors[-9:], str(failure)]
        log.info("call_failed", trouble=failure.kind.value, tries=len(self._failures))

    def cool_down(self, failure: CallFailed) -> float | None:
        """The seconds for which no worker should call this model."""
        if failure.retry_after and _is_retryable(failure):
            return failure.retry_after if failure.retry_after <= LONGEST_RETRY_AFTER else None
        return self._backoff / 2 if failure.kind is ErrorKind.STARTING else None

    async def _until_answered(self, call: Callable[[], Awaitable[None]]) -> None:
        """Setting tenacity up costs a twentieth of a row's CPU, so it is done only after a failure."""
        try:
            await call()
            return
        except CallFailed as failure:
            first = failure
        async for attempt in self._retrying():
            with attempt:
                if attempt.retry_state.attempt_number == 1:
                    raise first
                await call()

    def _retrying(self) -> AsyncRetrying:
        backoff = wait_exponential_jitter(
            initial=self._backoff, max=self._backoff * _LONGEST_BACKOFF, jitter=self._backoff / 2
        )

        def wait(state: RetryCallState) -> float:
            failure, _ = self._failures[-1]
            if failure.retry_after:
                return 0  # the cool-down in the tracker already delays this call
            if failure.kind is ErrorKind.RATE_LIMITED:
                # The learned rate limit already delays it. A call that keeps getting a 429 also backs off,
                # in case the provider refuses only this one.
                return self._backoff * min(max(0, state.attempt_number - EAGER_TRIES) / 2, _LONGEST_BACKOFF)
            return backoff(state)

        return AsyncRetrying(
            retry=retry_if_exception(_is_retryable), wait=wait, stop=self._should_stop, reraise=True
        )

    def _should_stop(self, _state: RetryCallState) -> bool:
        latest, health = self._failures[-1]
        if (latest.retry_after or 0) > LONGEST_RETRY_AFTER:
            return True
        silence = health.now - max(self._failures[0][1].now, health.last_answer)
        if latest.kind in _BUSY:
            return silence >= _MAX_WAIT_WHEN_BUSY * self._backoff
        if latest.retry_after:
            return len(self._failures) > 2 * TRIES and silence >= _MAX_WAIT_ON_ERRORS * self._backoff
        times = [
            seen.now
            for failure, seen in self._failures
            if failure.kind is ErrorKind.TRANSIENT and not failure.retry_after
        ]
        return len(times) >= TRIES or times[-1] - times[0] >= _MAX_WAIT_ON_ERRORS * self._backoff

    async def _classify(self, failure: CallFailed, request: Request, probe: Probe) -> Exception:
        kind = failure.kind
        is_of_item = kind in ITEM_ERRORS or (
            kind in REJECTIONS and await self._answers_others(request, probe)
        )
        if is_of_item:
            return item_error(failure)
        if stop := batch_stop(failure):
            return stop
        if (wait := failure.retry_after or 0) > LONGEST_RETRY_AFTER:
            return BatchStop(
                "quota", f"The provider asks for a wait of {wait / 60:.0f} minutes: {failure}", wait
            )
        if (
            kind is ErrorKind.TRANSIENT
            and not failure.retry_after
            and await self._answers_others(request, probe)
        ):
            return ProviderKeepsFailing(str(failure))
        return BatchStop("outage", f"The provider stays down: {failure}", _OUTAGE_PROBE * self._backoff)

    async def _answers_others(self, request: Request, probe: Probe) -> bool:
        """Whether the provider is up, which puts the fault with the item. If unsure, sends a test request."""
        _, health = self._failures[-1]
        if len(self._failures) > 1 and health.last_answer > self._failures[-2][1].now:
            return True
        test = replace(request, messages=(Message("user", "This is a connection test. Say OK."),), images=())
        try:
            await probe(test)
        except CallFailed as failure:
            # A rate limit says nothing about the item or an outage, so the item's own error stands.
            return failure.kind is ErrorKind.RATE_LIMITED
        return True


def item_error(failure: CallFailed) -> Exception:
    """For a failure that is the item's own, and that no retry mends."""
    if failure.kind is ErrorKind.TOO_LARGE:
        return TooLarge(str(failure))
    kind = "refused" if failure.kind is ErrorKind.REFUSED else "rejected"
    return ItemError(kind, f"The provider {kind} this item: {failure}")


def batch_stop(failure: CallFailed) -> BatchStop | None:
    """For a failure that every item would meet."""
    if failure.kind not in _STOPS_THE_BATCH:
        return None
    cause, message = _STOPS_THE_BATCH[failure.kind]
    return BatchStop(cause, f"{message}: {failure}")


def _is_retryable(error: BaseException) -> bool:
    return isinstance(error, CallFailed) and error.kind in (ErrorKind.TRANSIENT, *_BUSY)
