"""The Batch API client. It keeps no state: recording, waiting and retrying belong to the caller."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from queueloop.errors import BatchStop
from queueloop.models.batch_api.connection import TRANSFER_SECONDS, Connection, Exchange
from queueloop.models.batch_api.decoder import Decoder
from queueloop.models.batch_api.recovery import find_by_custom_ids, find_by_label
from queueloop.models.batch_api.result_files import download, read_lines
from queueloop.models.batch_api.routes import build_route
from queueloop.models.batch_api.service import ProviderBatch
from queueloop.models.batch_api.types import (
    Handle,
    Line,
    NotCreated,
    QueueFull,
    Status,
    batch_discount,
    has_batch_api,
)
from queueloop.models.chat import CallFailed, ErrorKind, Reply, Request, Spend
from queueloop.models.choice import DEFAULT_URLS, ModelChoice, custom_url
from queueloop.models.keys import api_key, job_headers, missing_key
from queueloop.models.prices import BatchPricing
from queueloop.models.settings import NO_SETTINGS, ModelSettings
from queueloop.models.tokens import TokenCounter
from queueloop.models.transport import HttpTrace

LONGEST_WAIT = timedelta(days=2)  # by then every provider has ended a provider batch
QUEUE_LIMIT = re.compile(r"queue|(token|request)_limit_exceeded|in.progress batch", re.IGNORECASE)
UNCERTAIN_STATUSES = (408, 409, 499)  # a gateway that gave up, or a creation that is already there


class Encoded(NamedTuple):
    data: bytes
    headers: dict[str, str]  # a line has no headers, so they go with the upload and the creation


def open_batch_client(choice: ModelChoice, settings: ModelSettings = NO_SETTINGS) -> "BatchClient":
    """Imports an SDK, so call it off the event loop. The headers in `settings` go with every request."""
    if not has_batch_api(choice):
        raise ValueError(f"model {choice.label} has no Batch API")
    if problem := missing_key(choice):
        raise BatchStop("auth", problem)
    try:
        return BatchClient(choice, settings)
    except CallFailed as failure:  # a header's variable is not set
        raise BatchStop("auth", str(failure)) from None


class BatchClient:
    """Every failure is a `CallFailed`. What the provider no longer has is an `UNKNOWN_MODEL`."""

    max_bytes = 90 * 10**6

    def __init__(self, choice: ModelChoice, settings: ModelSettings) -> None:
        url, key = custom_url(choice), api_key(choice)
        self._provider_service = choice.service
        self._connection = Connection(choice, url or DEFAULT_URLS[choice.provider], key, settings)
        self._codec, self._service = build_route(choice, key, self._connection)
        self._decoder = Decoder(self._service, self._codec, self._connection)
        self.max_requests = self._service.max_requests
        # The longest that the creating request can be on its way.
        self.create_seconds = TRANSFER_SECONDS if self._service.creation_holds_requests else 120.0
        self._prices = BatchPricing(choice.provider, choice.name, choice.price, batch_discount(choice))
        self._counter = TokenCounter(
            choice.name,
            unknown_server=url is not None,
            escapes_unicode=url is not None and choice.provider == "google",
            breaks_special_tokens=False,
        )

    def worst_case(self, request: Request) -> Spend:
        """The most that the provider can count, at the highest price listed for any day of the wait."""
        tokens, now = self._counter.upper_bound(request), datetime.now(UTC)
        days = (self._prices.at(now + timedelta(days=day)) for day in range(LONGEST_WAIT.days + 2))
        return max(
            (day.worst_case(tokens, request.output_tokens) for day in days), key=lambda each: each.cost
        )

    async def encode(self, custom_id: str, request: Request) -> Line:
        headers = job_headers(request.settings, self._provider_service)
        try:
            body, betas = await self._codec.encode(request)
            data = self._service.line(custom_id, body).encode()
        except Exception as error:  # SDKs raise all sorts of errors on a request that they do not expect
            failure = self._connection.classify(HttpTrace(), error)
        else:
            if betas:
                headers["anthropic-beta"] = ",".join([*betas, headers.get("anthropic-beta", "")])
            return Line(custom_id, len(data) + 1, Encoded(data, headers))
        raise failure

    async def create(
        self, label: str, lines: Sequence[Line], before_create: Callable[[], Awaitable[None]]
    ) -> Handle:
        """Uploads, awaits `before_create`, then sends the creating request exactly once."""
        data, headers = [line.encoded.data for line in lines], _shared_headers(lines)
        upload, creation = Exchange(extra_headers=headers), Exchange(extra_headers=headers, once=True)
        try:
            async with self._connection.operation(TRANSFER_SECONDS, upload):
                file = await self._service.upload(label, data)
        except CallFailed as failure:
            raise _refusal(failure, queue_full=upload.status == 413) from None
        try:
            await before_create()
        except Exception:
            await self._delete_files([file])
            raise
        try:
            async with self._connection.operation(self.create_seconds, creation):
                batch_id = await self._service.create(label, file, data)
                if not batch_id or not isinstance(batch_id, str):
                    raise ValueError("the reply has no id")
        except CallFailed as failure:
            status = creation.status or 0
            if creation.sent and (not 300 <= status < 500 or status in UNCERTAIN_STATUSES):
                raise
            await self._delete_files([file])
            raise _refusal(failure, queue_full=self._is_queue_full(creation, failure)) from None
        return {"id": batch_id, "created": time.time(), "file": file}

    async def find(self, label: str, *, since: float, count: int, known: Collection[str]) -> Handle | None:
        """The provider batch whose creation's reply was lost. None if it does not exist."""
        if self._service.keeps_label:
            found = await find_by_label(self._service, self._connection, label, since)
        else:
            found = await find_by_custom_ids(self._service, self._connection, label, since, count, known)
        return {"id": found.id, "created": since, "file": None} if found else None

    async def status(self, handle: Handle) -> Status:
        batch = await self._get(handle)
        failure = self._decoder.failure(batch.error) if batch.error else None
        return Status(batch.ended, batch.done, failure, batch.queue_full)

    async def results(
        self, handle: Handle, worst: Callable[[str], Spend | None]
    ) -> AsyncIterator[tuple[str, Reply | CallFailed]]:
        """At most one for each request that was run. `worst` is None for an id that is not ours."""
        batch = await self._get(handle)
        if not batch.ended or batch.results_pending:
            raise CallFailed(ErrorKind.TRANSIENT, "The results of a provider batch are not ready yet.")
        last_day = datetime.fromtimestamp(handle["created"], UTC) + LONGEST_WAIT
        prices = self._prices.at(min(datetime.now(UTC), last_day))
        answered: set[str] = set()
        failures: dict[str, CallFailed] = {}  # held back, in case another line has the reply
        for file in batch.result_files:
            async with download(self._connection, file, self._service.download_headers) as spool:
                for custom_id, line in read_lines(spool):
                    await asyncio.sleep(0)  # decoding thousands of lines must not hold up the event loop
                    if custom_id in answered or (bound := worst(custom_id)) is None:
                        continue
                    outcome = self._decoder.decode(custom_id, line, prices, bound)
                    if isinstance(outcome, Reply):
                        answered.add(custom_id)
                        yield custom_id, outcome
                    elif outcome is not None and (outcome.billed or custom_id not in failures):
                        failures[custom_id] = outcome
        for custom_id, failure in failures.items():
            if custom_id not in answered:
                yield custom_id, failure

    async def cancel(self, handle: Handle) -> None:
        """Leaves alone one that has ended or is about to, since Gemini would destroy its results."""
        if not _can_cancel(await self._get(handle)):
            return
        try:
            async with self._connection.operation():
                await self._service.cancel(handle["id"])
        except CallFailed:
            if _can_cancel(await self._get(handle)):
                raise

    async def delete_files(self, handle: Handle) -> None:
        """Removes the requests and results of an ended provider batch, as far as the provider allows."""
        with suppress(CallFailed):
            batch = await self._get(handle)
            if batch.ended:
                await self._delete_files({handle.get("file"), *batch.stored_files})
                async with self._connection.operation():
                    await self._service.delete(batch.id)

    async def close(self) -> None:
        await self._connection.aclose()

    async def _get(self, handle: Handle) -> ProviderBatch:
        try:
            async with self._connection.operation():
                return await self._service.get(handle["id"])
        except CallFailed as failure:
            if failure.kind is not ErrorKind.UNKNOWN_MODEL:
                raise
            message = (
                f"Provider batch {handle['id']} cannot be found: {str(failure).partition(' Check --')[0]}"
            )
            raise CallFailed(failure.kind, message) from None

    async def _delete_files(self, files: Collection[str | None]) -> None:
        for file in filter(None, files):
            with suppress(CallFailed):
                async with self._connection.operation():
                    await self._service.delete_file(file)

    def _is_queue_full(self, creation: Exchange, failure: CallFailed) -> bool:
        if failure.kind is ErrorKind.RATE_LIMITED and self._service.rate_limit_means_full_queue:
            return True
        # The upload's name, which holds "queueloop", may be quoted in any error.
        names_limit = QUEUE_LIMIT.search(creation.body.replace("queueloop", ""))
        is_limit = creation.status in (400, 429) and failure.kind is not ErrorKind.QUOTA
        return creation.status == 413 or (is_limit and names_limit is not None)


def _refusal(failure: CallFailed, *, queue_full: bool) -> Exception:
    if queue_full:
        return QueueFull(str(failure))
    return NotCreated(failure.kind, str(failure), retry_after=failure.retry_after)


def _can_cancel(batch: ProviderBatch) -> bool:
    return not (batch.ended or batch.cancelling or 0 < batch.count <= batch.done)


def _shared_headers(lines: Sequence[Line]) -> dict[str, str]:
    """Those of every line, with all the beta features that any of them needs."""
    headers = {name: value for line in lines for name, value in line.encoded.headers.items()}
    betas = {beta for line in lines for beta in line.encoded.headers.get("anthropic-beta", "").split(",")}
    return headers | ({"anthropic-beta": ",".join(sorted(betas - {""}))} if any(betas) else {})
