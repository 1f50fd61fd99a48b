"""Seeing a batch's provider batches through: submit, poll, collect, cancel, and recover after a crash."""

import asyncio
import contextlib
import json
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import structlog

from queueloop.core.slow_imports import slow_imports
from queueloop.errors import BatchStop
from queueloop.loop.retries import batch_stop
from queueloop.models.batch_api.types import NotCreated, QueueFull, Status, Undecided
from queueloop.models.chat import CallFailed, ErrorKind
from queueloop.routes.collecting import Collection
from queueloop.routes.queued import Endpoint
from queueloop.routes.submitting import MAX_ITEMS, Submission, Withdrawn
from queueloop.tracker.batch_lock import BatchLock
from queueloop.tracker.provider_batches import Notes, Overview, ProviderBatch, ProviderBatches
from queueloop.tracker.session import Session

if TYPE_CHECKING:
    from queueloop.models.batch_api.client import BatchClient

_TURN_SECONDS = 0.2
# In units of the first backoff, which is 2 s unless set.
_SHORTEST_POLL, _LONGEST_POLL = 0.25, 30
_LISTING_DELAY = 15  # after which a provider batch that the provider does not list was never created
_LINES_LISTED_A_BACKOFF = 200  # a provider may still be taking in a large one
_QUIET = 15  # with no new request, after which those that wait are sent although more may come
_LONGEST_GATHERING = 300
_QUEUE_PROBE = 300
_MAX_FRUITLESS = 4  # tries or provider batches in a row that bring no result

log = structlog.get_logger()


class Dispatcher:
    """One process at a time does this for a batch. All that must outlive it is in the tracker."""

    def __init__(self, session: Session, batch: str, *, standing: bool = False) -> None:
        self._session = session
        self._batch = batch
        self._standing = standing
        self._tracker = ProviderBatches(session.connection, batch)
        self._backoff = session.settings.backoff_seconds
        self._clients: dict[str, BatchClient] = {}
        self._first_seen: dict[str, float] = {}  # by label; "" is the queue
        self._next_poll: dict[str, float] = {}
        self._fruitless = 0
        self._refusals = 0  # in a row, for a full queue
        self._rests_until = 0.0

    async def run(self, should_end: Callable[[], bool]) -> None:
        """Until nothing waits. Returns at once if another process is doing this. Raises BatchStop."""
        lock = BatchLock(
            self._session.connection, f"{self._batch}:provider", self._session.settings.lease_seconds
        )
        async with contextlib.AsyncExitStack() as stack:
            stack.push_async_callback(asyncio.to_thread, lock.__exit__)
            stack.push_async_callback(self._close_clients)
            is_ours = await asyncio.to_thread(lock.try_acquire)
            while is_ours and not lock.lost and not should_end() and await self._turn():
                await asyncio.sleep(_TURN_SECONDS)

    async def _turn(self) -> bool:
        if time.monotonic() < self._rests_until:
            return True
        overview = await asyncio.to_thread(self._tracker.overview, standing=self._standing)
        if due := [record for record in overview.records if self._is_poll_due(record)]:
            for record in due:
                await self._despite_outages(self._tend(record, overview))
            overview = await asyncio.to_thread(self._tracker.overview)
        if self._is_submission_due(overview):
            await self._despite_outages(self._submit(overview))
        return bool(overview.records or (overview.queued and not overview.stopped))

    async def _despite_outages(self, step: Awaitable[None]) -> None:
        try:
            await step
        except CallFailed as failure:
            if stop := batch_stop(failure):
                raise stop from failure
            log.warning("batch_api_failed", batch=self._batch, cause=str(failure))
            self._rest(min(failure.retry_after or self._backoff, _QUEUE_PROBE * self._backoff))

    def _rest(self, seconds: float) -> None:
        self._rests_until = time.monotonic() + seconds

    def _waited(self, label: str) -> float:
        """In units of the backoff, since this process first saw it."""
        return (time.monotonic() - self._first_seen.setdefault(label, time.monotonic())) / self._backoff

    def _is_poll_due(self, record: ProviderBatch) -> bool:
        # One that is no longer wanted is new again, so that it is cancelled at once.
        name = record.label + ("" if record.items else " unwanted")
        if time.monotonic() < self._next_poll.get(name, 0):
            return False
        interval = min(max(_SHORTEST_POLL, self._waited(name) / 10), _LONGEST_POLL)
        self._next_poll[name] = time.monotonic() + interval * self._backoff
        return True

    def _is_submission_due(self, overview: Overview) -> bool:
        notes = overview.notes
        if not overview.queued or overview.stopped:
            self._first_seen.pop("", None)
            return False
        if overview.records and (notes.most_lines or notes.at_ceiling):
            return False  # there is no room before one of those has ended
        if not all(record.items for record in overview.records):
            return False  # one that is being cancelled may yet bring replies for these
        is_complete = not (overview.busy or overview.scanning) or overview.quiet > _QUIET * self._backoff
        return is_complete or overview.queued >= MAX_ITEMS or self._waited("") > _LONGEST_GATHERING

    async def _submit(self, overview: Overview) -> None:
        self._first_seen.pop("", None)
        notes = overview.notes
        submission = Submission(self._session, self._batch, self._client, notes.most_lines)
        await submission.gather()
        if submission.at_ceiling != notes.at_ceiling:
            await self._note(notes := replace(notes, at_ceiling=submission.at_ceiling))
        if not submission.lines:
            self._rest(self._backoff if submission.at_ceiling else 0)
            return
        try:
            await submission.create()
            log.info("provider_batch_submitted", batch=self._batch, requests=len(submission.lines))
        except Withdrawn:
            log.info("provider_batch_withdrawn", batch=self._batch)
        except QueueFull:
            await self._on_full_queue(notes, len(submission.lines), is_alone=not overview.records)
        except NotCreated as failure:
            if failure.kind is ErrorKind.UNKNOWN_MODEL:
                raise _not_offered(failure) from failure
            if failure.kind is not ErrorKind.RATE_LIMITED:
                self._count_fruitless(str(failure))
            raise

    async def _tend(self, record: ProviderBatch, overview: Overview) -> None:
        if record.state in ("reserved", "closing"):  # left by a process that ended
            return await self._close(record, billed=record.billed)
        client = await self._client(record.endpoint)
        if record.state == "creating":
            return await self._recover(client, record, overview)
        try:
            status = await client.status(handle := json.loads(record.handle))
            if status.ended:
                await self._collect(client, record, status, overview)
            elif not record.items:
                await client.cancel(handle)
            elif status.done != record.done:
                await asyncio.to_thread(
                    self._tracker.advance, record.label, "created", "created", done=status.done
                )
        except CallFailed as failure:
            if failure.kind is not ErrorKind.UNKNOWN_MODEL:
                raise
            if record.items:
                raise BatchStop(
                    "model",
                    f"The provider does not have the provider batch {record.id} or its results. The key may "
                    "be another account's, the results too old, or this a backup from before they were "
                    "collected. `cancel` books its worst case, and `retry` then pays for its rows again.",
                ) from failure
            log.warning("provider_batch_not_found", id=record.id, advice="It is booked at its worst case.")
            await self._close(record, billed=True)

    async def _recover(self, client: "BatchClient", record: ProviderBatch, overview: Overview) -> None:
        """The reply to its creation was lost. It is submitted again only if it is surely not there."""
        known = [each.id for each in overview.records if each.id]
        has_waited = self._waited(record.label) >= _LISTING_DELAY + record.lines / _LINES_LISTED_A_BACKOFF
        with contextlib.suppress(Undecided):
            if handle := await client.find(record.label, since=record.since, count=record.lines, known=known):
                await asyncio.to_thread(
                    self._tracker.advance, record.label, "creating", "created", handle=json.dumps(handle)
                )
            elif has_waited:
                await self._close(record)
                self._count_fruitless("The provider gave no reply to its creation.")

    async def _collect(
        self, client: "BatchClient", record: ProviderBatch, status: Status, overview: Overview
    ) -> None:
        collection = Collection(self._tracker, record)
        await collection.run(client)
        await self._close(record)
        await client.delete_files(json.loads(record.handle))
        log.info("provider_batch_ended", batch=self._batch, id=record.id, answered=collection.answered)
        notes, failure = overview.notes, collection.fault_of_batch or status.failure
        if not record.items:
            return
        if status.queue_full:
            await self._on_full_queue(notes, record.lines, is_alone=len(overview.records) == 1)
        elif failure and failure.kind is ErrorKind.UNKNOWN_MODEL:
            raise _not_offered(failure)
        elif failure and (stop := batch_stop(failure)):
            raise stop
        elif not (collection.answered or collection.failed):
            self._count_fruitless(str(failure or "It expired or was cancelled at the provider."))
        else:
            self._fruitless = self._refusals = 0
            if notes.most_lines and record.lines >= notes.most_lines:  # the queue may have emptied since
                await self._note(replace(notes, most_lines=notes.most_lines * 3 // 2 + 1))

    async def _on_full_queue(self, notes: Notes, lines: int, *, is_alone: bool) -> None:
        """From now on one provider batch goes at a time, and half as large if it was too large by itself."""
        most = lines // 2 if is_alone else lines
        self._refusals += 1
        self._rest(self._backoff * self._refusals)
        await self._note(replace(notes, most_lines=most or None))
        if not most:
            message = "The provider's queue for its Batch API is full, and takes not even one request."
            raise BatchStop("quota", message, _QUEUE_PROBE * self._backoff)

    def _count_fruitless(self, why: str) -> None:
        self._fruitless += 1
        if self._fruitless >= _MAX_FRUITLESS:
            message = f"{self._fruitless} provider batches in a row brought no result. {why}"
            raise BatchStop("outage", message, _LONGEST_POLL * self._backoff)

    async def _close(self, record: ProviderBatch, *, billed: bool = False) -> None:
        await asyncio.to_thread(self._tracker.close, record.label, record.state, billed=billed)

    async def _note(self, notes: Notes) -> None:
        await asyncio.to_thread(self._tracker.note, notes)

    async def _client(self, endpoint: str) -> "BatchClient":
        if endpoint not in self._clients:
            self._clients[endpoint] = await asyncio.to_thread(
                _open_client, Endpoint.model_validate_json(endpoint)
            )
        return self._clients[endpoint]

    async def _close_clients(self) -> None:
        for client in self._clients.values():
            await client.close()


def _not_offered(failure: CallFailed) -> BatchStop:
    advice = "If the name is right, run it without --batch-api."
    return BatchStop("model", f"No Batch API there takes this model: {failure} {advice}")


def _open_client(endpoint: Endpoint) -> "BatchClient":
    with slow_imports():
        from queueloop.models.batch_api.client import open_batch_client

        return open_batch_client(endpoint.model, endpoint.settings)
