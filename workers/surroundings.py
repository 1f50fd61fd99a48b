"""What research, orchestration and collaboration need of a worker, for one held item."""

import asyncio
import contextlib
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from queueloop.workers import reading
from queueloop.workers.job_code import JobCode
from queueloop.workers.team import ItemTeam
from queueloop.workers.workshop import Bench

from queueloop.document import Document, Page
from queueloop.jobcode import Item
from queueloop.loop.kinds.surroundings import Peer
from queueloop.loop.ports import ModelHandle
from queueloop.loop.task import ModelKind
from queueloop.models.choice import ModelChoice
from queueloop.tools.search.index import Index
from queueloop.tools.search.writer import IndexWriter


def kind_of(model: ModelChoice) -> ModelKind:
    return "none" if model.provider == "none" else "local" if model.provider == "local" else "named"


@dataclass
class ItemSurroundings:
    bench: Bench
    item: Item
    code: JobCode
    team: ItemTeam
    model: ModelChoice  # of this attempt
    connect: Callable[[ModelChoice], Awaitable[ModelHandle]]

    @property
    def peers(self) -> list[Peer]:
        roles = self.bench.spec.job.peers.items()
        return [
            Peer(name, role.instructions, kind_of(self._model_of(name)), role.revises) for name, role in roles
        ]

    @property
    def has_proposal(self) -> bool:
        return self.bench.spec.job.propose is not None

    async def open_model(self, role: str | None) -> ModelHandle:
        return await self.connect(self._model_of(role))

    @contextlib.asynccontextmanager
    async def index(self) -> AsyncIterator[tuple[Index, bool] | None]:
        """The job's `search`; else a file itself; else a row itself, unless the job has tools."""
        bench, job = self.bench, self.bench.spec.job
        if bench.spec.index:
            yield await self._shared_index(bench.spec.index.blob), False
        elif self.item.document or not (job.tools or job.mcp or job.fetch):
            folder = await asyncio.to_thread(tempfile.TemporaryDirectory, prefix="queueloop-index-")
            try:
                yield await asyncio.to_thread(self._index_item, Path(folder.name, "item.sqlite")), True
            finally:
                await asyncio.to_thread(folder.cleanup)
        else:
            yield None

    async def stored(self, blob: str) -> bytes:
        return await reading.stored_blob(self.bench, blob)

    def gather(self, gathered: Mapping[str, Any]) -> None:
        self.code.gather(gathered)

    def _model_of(self, role: str | None) -> ModelChoice:
        return self.bench.spec.role_models.get(role or "", self.model)

    async def _shared_index(self, blob: str) -> Index:
        bench = self.bench
        async with bench.fetching_index:
            if bench.index is None:
                content = await self.stored(blob)
                made = await asyncio.to_thread(tempfile.TemporaryDirectory, prefix="queueloop-index-")
                folder = bench.temporary.enter_context(made)
                await asyncio.to_thread((path := Path(folder, "search.sqlite")).write_bytes, content)
                bench.index = Index(path)
        return bench.index

    def _index_item(self, path: Path) -> Index:
        pages = reading.pages_of(self.bench.spec.job, self.item)
        document = self.item.document if self.bench.spec.job.input is None else None
        with IndexWriter(path) as writer:
            writer.add_document(
                self.item.source,
                document or Document("text", tuple(Page(n, (), typed=text) for n, text in pages)),
            )
        return Index(path)
