"""What the items of one job share: its spec, its code and its tools."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from queueloop.item_work.shared_code import SharedCode
from queueloop.jobs.spec import Spec
from queueloop.loop.task import ModelKind
from queueloop.loop.toolset import Toolset
from queueloop.models.choice import ModelChoice
from queueloop.runtime.blobs import Blobs
from queueloop.runtime.isolation import CodeRunner
from queueloop.tools.registry import ToolRegistry
from queueloop.tracker.admission import AdmissionQueue
from queueloop.tracker.records import ItemRecord

if TYPE_CHECKING:
    from queueloop.tools.search.index import SearchIndex


@dataclass
class JobContext:
    """One job of one revision of a batch, as a worker has it set up."""

    spec: Spec
    fingerprint: str
    blobs: Blobs
    tool_registry: ToolRegistry
    original: Callable[[ItemRecord], bytes]  # blocks; an item's file
    code: SharedCode
    shared_texts: set[str] = field(default_factory=set)  # already in the tracker
    toolset: Toolset | None = None  # once an item has needed the tools
    admission_queues: dict[str, AdmissionQueue] = field(
        default_factory=lambda: defaultdict(AdmissionQueue)
    )  # by model
    index: "SearchIndex | None" = None  # once an item has needed it
    fetching_index: asyncio.Lock = field(default_factory=asyncio.Lock)
    temporary: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)
    users: int = 0
    closing: asyncio.Task[None] | None = None

    @classmethod
    def of(
        cls,
        spec: Spec,
        fingerprint: str,
        blobs: Blobs,
        original: Callable[[ItemRecord], bytes],
        isolation: CodeRunner,
        **startup_retries: float,
    ) -> Self:
        job = spec.job
        tool_registry = ToolRegistry(
            job.tools,
            job.mcp,
            job.fetch,
            isolation=isolation,
            scope=spec.scope,
            blobs=blobs,
            timeout=job.limits.tool_timeout,
            shown_bytes=job.limits.shown_bytes,
            stored_bytes=job.limits.stored_bytes,
            **startup_retries,
        )
        return cls(spec, fingerprint, blobs, tool_registry, original, SharedCode(spec, isolation))

    async def close(self) -> None:
        self.code.close()
        await asyncio.to_thread(self.temporary.close)
        await self.tool_registry.close()


def kind_of(model: ModelChoice) -> ModelKind:
    return "none" if model.provider == "none" else "local" if model.provider == "local" else "named"


def has_checks(context: JobContext, record: ItemRecord) -> bool:
    """A plain sub-task counts as checked when the result that it feeds into is."""
    return bool(context.spec.job.checks or record.fields.get("checked_above"))
