"""What research, orchestration and collaboration need of a worker, for one leased item."""

import asyncio
import contextlib
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from queueloop.core.document import Document, Page
from queueloop.core.job_api import Item
from queueloop.item_work import reading
from queueloop.item_work.job_code import JobCode
from queueloop.item_work.job_context import JobContext, kind_of
from queueloop.item_work.subtasks import ItemSubTasks
from queueloop.loop.interfaces import ModelHandle
from queueloop.loop.kinds.context import Peer
from queueloop.models.choice import ModelChoice
from queueloop.tools.search.index import SearchIndex
from queueloop.tools.search.writer import IndexWriter


@dataclass
class ItemLoopContext:
    context: JobContext
    item: Item
    code: JobCode
    subtasks: ItemSubTasks
    model: ModelChoice  # of this attempt
    connect: Callable[[ModelChoice], Awaitable[ModelHandle]]

    @property
    def peers(self) -> list[Peer]:
        roles = self.context.spec.job.peers.items()
        return [
            Peer(name, role.instructions, kind_of(self._model_of(name)), role.revises) for name, role in roles
        ]

    @property
    def has_proposal(self) -> bool:
        return self.context.spec.job.propose is not None

    async def open_model(self, role: str | None) -> ModelHandle:
        return await self.connect(self._model_of(role))

    @contextlib.asynccontextmanager
    async def index(self) -> AsyncIterator[tuple[SearchIndex, bool] | None]:
        """The job's `search`; else a file itself; else a row itself, unless the job has tools."""
        context, job = self.context, self.context.spec.job
        if context.spec.index:
            yield await self._shared_index(context.spec.index.blob), False
        elif self.item.document or not (job.tools or job.mcp or job.fetch):
            folder = await asyncio.to_thread(tempfile.TemporaryDirectory, prefix="queueloop-index-")
            try:
                yield await asyncio.to_thread(self._index_item, Path(folder.name, "item.sqlite")), True
            finally:
                await asyncio.to_thread(folder.cleanup)
        else:
            yield None

    async def stored(self, blob: str) -> bytes:
        return await reading.stored_blob(self.context, blob)

    def gather(self, gathered: Mapping[str, Any]) -> None:
        self.code.gather(gathered)

    def _model_of(self, role: str | None) -> ModelChoice:
        return self.context.spec.role_models.get(role or "", self.model)

    async def _shared_index(self, blob: str) -> SearchIndex:
        context = self.context
        async with context.fetching_index:
            if context.index is None:
                content = await self.stored(blob)
                made = await asyncio.to_thread(tempfile.TemporaryDirectory, prefix="queueloop-index-")
                folder = context.temporary.enter_context(made)
                await asyncio.to_thread((path := Path(folder, "search.sqlite")).write_bytes, content)
                context.index = SearchIndex(path)
        return context.index

    def _index_item(self, path: Path) -> SearchIndex:
        pages = reading.pages_of(self.context.spec.job, self.item)
        document = self.item.document if self.context.spec.job.input is None else None
        with IndexWriter(path) as writer:
            writer.add_document(
                self.item.source,
                document or Document("text", tuple(Page(n, (), typed=text) for n, text in pages)),
            )
        return SearchIndex(path)
