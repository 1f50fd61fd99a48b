"""Gathering the requests that wait into one provider batch, and having the provider create it."""

import asyncio
import json
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING, Any

from queueloop.models.batch_api.types import Line, NotCreated, QueueFull
from queueloop.models.chat import Request
from queueloop.routes.ceilings import worker_ceilings
from queueloop.routes.queued import PREFIX, QUEUED, Prefix, QueuedRequest
from queueloop.routes.recipients import RECIPIENTS, Recipients, pack_of
from queueloop.tracker.provider_batches import ProviderBatches
from queueloop.tracker.session import Session

if TYPE_CHECKING:
    from queueloop.models.batch_api.client import BatchClient

MAX_ITEMS = 200_000  # in one provider batch, packed or not
_MAX_PACK_BYTES = 60_000  # which fits the context of every model that has a Batch API
_LINES_AT_ONCE = 200


class Withdrawn(Exception):
    """The batch has stopped, or another worker has given this provider batch up, before it was created."""


@dataclass
class Submission:
    session: Session
    batch: str
    open_client: Callable[[str], Awaitable["BatchClient"]]  # for an Endpoint as JSON
    most_lines: int | None
    label: str = field(default_factory=lambda: secrets.token_hex(8))
    lines: list[Line] = field(default_factory=list)  # those that are reserved
    at_ceiling: bool = False
    _endpoint: str = ""  # of the first request
    _pricing: str = ""
    _prefixes: dict[str, Prefix] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._tracker = ProviderBatches(self.session.connection, self.batch)

    async def gather(self) -> None:
        """Reserves as many requests as fit the ceilings and the provider's limits, in the input's order."""
        unreserved: list[tuple[Line, dict[str, Any]]] = []
        numbers, size = count(), 0
        async for request, recipients in self._requests():
            client, number = await self.open_client(self._endpoint), next(numbers)
            line = await client.encode(f"{self.label}-{number}", request)
            size += line.size
            if number and (
                size > client.max_bytes or number >= min(client.max_requests, self.most_lines or 10**9)
            ):
                break
            stored = {
                "id": line.custom_id,
                **vars(client.worst_case(request)),
                "shares": recipients.shares,
                "to": RECIPIENTS.dump_json(recipients).decode(),
            }
            unreserved.append((line, stored | ({"unpriced": True} if self._pricing == "unknown" else {})))
            if len(unreserved) == _LINES_AT_ONCE and not await self._reserve(unreserved):
                return
        if unreserved:
            await self._reserve(unreserved)

    async def create(self) -> None:
        """After a CallFailed other than NotCreated, the record stays `creating`, and is looked for later."""
        client, tracker = await self.open_client(self._endpoint), self._tracker

        async def before_create() -> None:
            if not await asyncio.to_thread(
                tracker.advance, self.label, "reserved", "creating", since=time.time()
            ):
                raise Withdrawn

        try:
            handle = await client.create(self.label, self.lines, before_create)
        except (Withdrawn, QueueFull, NotCreated):
            await asyncio.to_thread(tracker.close, self.label, "reserved")
            await asyncio.to_thread(tracker.close, self.label, "creating")
            raise
        if not await asyncio.to_thread(
            tracker.advance, self.label, "creating", "created", handle=json.dumps(handle)
        ):
            await client.cancel(handle)  # it was given up meanwhile, so nobody would collect it

    async def _reserve(self, unreserved: list[tuple[Line, dict[str, Any]]]) -> bool:
        """Returns whether there is room for more."""
        taken, self.at_ceiling = await asyncio.to_thread(
            self._tracker.add_lines,
            self.label,
            self._endpoint,
            [stored for _, stored in unreserved],
            len(self.lines),
            **worker_ceilings(self.session.settings, self._pricing),
        )
        self.lines += [line for line, _ in unreserved if line.custom_id in taken]
        unreserved.clear()
        return not self.at_ceiling

    async def _requests(self) -> AsyncIterator[tuple[Request, Recipients]]:
        """Those for the first one's model, packed where they may be."""
        packs: dict[str, list[QueuedRequest]] = {}
        pages = self._tracker.queued_requests(MAX_ITEMS)
        while (page := await asyncio.to_thread(next, pages, None)) is not None:
            for queued in map(QUEUED.validate_json, page):
                prefix = await self._prefix(queued.prefix)
                if not self._endpoint:
                    await self.open_client(prefix.endpoint)  # imports the prices too, off the event loop
                    self._endpoint, self._pricing = prefix.endpoint, prefix.model.pricing
                if prefix.endpoint != self._endpoint:
                    continue
                if not queued.may_pack:
                    yield await self._request_of([queued])
                    continue
                rows = packs.setdefault(queued.prefix, [])
                rows.append(queued)
                if (
                    len(rows) == prefix.pack
                    or sum(len(row.messages[0].text) for row in rows) > _MAX_PACK_BYTES
                ):
                    yield await self._request_of(packs.pop(queued.prefix))
        for rows in packs.values():
            yield await self._request_of(rows)

    async def _request_of(self, rows: Sequence[QueuedRequest]) -> tuple[Request, Recipients]:
        first, prefix = rows[0], self._prefixes[rows[0].prefix]
        await asyncio.sleep(0)  # encoding many requests must not hold up the worker's calls
        if len(rows) > 1:
            return pack_of(prefix.request, rows)
        images = [await asyncio.to_thread(self.session.blobs(self.batch).get, blob) for blob in first.images]
        return first.request(prefix, images), Recipients([first.to])

    async def _prefix(self, name: str) -> Prefix:
        if name not in self._prefixes:
            stored = await asyncio.to_thread(self.session.batches.shared_text, self.batch, name)
            self._prefixes[name] = PREFIX.validate_python(stored)
        return self._prefixes[name]
