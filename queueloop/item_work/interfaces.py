"""What the work on an item needs from whoever runs it."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any, Protocol

from queueloop.core.progress import Progress
from queueloop.item_work.cpu_lock import CpuLock
from queueloop.item_work.job_context import JobContext
from queueloop.jobs.spec import Spec
from queueloop.runtime.isolation import CodeRunner
from queueloop.settings import Settings
from queueloop.tracker.leases import Lease, NewPiece
from queueloop.tracker.records import ItemRecord
from queueloop.tracker.threshold_groups import ThresholdGroups


class Tracker(Protocol):
    """`Leases` without its claims, ceilings and rates. That class explains each method."""

    @property
    def threshold_groups(self) -> ThresholdGroups: ...

    async def finish(
        self,
        lease: Lease,
        ending: str,
        *,
        outcome: Mapping[str, Any] | None = None,
        fingerprint: str = "",
        delay: float = 0,
        fields: Mapping[str, str] | None = None,
        notes: Mapping[str, Any] | None = None,
        awaits: Sequence[str] | None = None,
        park: str | None = None,
    ) -> bool: ...

    async def record(
        self, lease: Lease, facts: Mapping[str, Any], notes: Mapping[str, Any]
    ) -> dict[str, Any]: ...

    async def get_memory(self, lease: Lease, memory: str, key: str) -> Any: ...

    async def set_memory(
        self,
        lease: Lease,
        memory: str,
        key: str,
        value: Any,
        *,
        once: bool = False,
        taught_by: str | None = None,
    ) -> Any: ...

    async def claim_unique_key(self, lease: Lease, memory: str, slot: str, key: str, value: Any) -> Any: ...

    async def add_children(
        self, lease: Lease, children: Sequence[tuple[str, Mapping[str, str]]], *, as_tasks: bool = False
    ) -> list[str] | None: ...

    async def split_item(
        self, lease: Lease, fields: Mapping[str, str | None], pieces: Sequence[NewPiece]
    ) -> bool: ...

    async def tasks(self, lease: Lease) -> list[ItemRecord]: ...

    async def supersede_subtasks(self, lease: Lease, fingerprint: str) -> bool: ...

    async def reserve_for_synthesis(self, lease: Lease, terms: Mapping[str, Any]) -> None: ...

    async def recheck_related(self, lease: Lease, field: str, values: Sequence[str]) -> None: ...


class Worker(Protocol):
    @property
    def settings(self) -> Settings: ...

    @property
    def leases(self) -> Tracker: ...

    @property
    def isolation(self) -> CodeRunner: ...

    @property
    def cpu_lock(self) -> CpuLock: ...

    def job_context(self, lease: Lease) -> AbstractAsyncContextManager[JobContext]: ...

    async def stored_spec(self, batch: str, earlier: str | None = None) -> Spec | None: ...

    def post_progress(self, progress: Progress | None) -> None: ...
