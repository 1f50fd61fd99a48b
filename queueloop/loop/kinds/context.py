"""What the controllers need from the worker, beyond what the task loop does."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Any, Protocol

from queueloop.core.job_api import Part
from queueloop.core.results import Status
from queueloop.loop.interfaces import ModelHandle
from queueloop.loop.task import ModelKind
from queueloop.models.chat import Spend
from queueloop.tools.search.index import SearchIndex


@dataclass(frozen=True)
class Peer:
    name: str
    instructions: str
    model: ModelKind
    revises: bool


@dataclass(frozen=True)
class SubTaskRequest:
    """A sub-task to be made."""

    specialist: str
    goal: str
    parts: Sequence[Part]  # none stands for the whole item
    replaces: str | None = None


@dataclass(frozen=True)
class SubTask:
    id: str
    source: str
    job: str
    goal: str
    parts: list[str]  # their names
    replaces: str | None
    status: Status
    result: dict[str, Any] | None
    error: str | None
    question: str | None
    ended: str | None
    doubts: tuple[str, ...] = ()  # of its result


@dataclass(frozen=True)
class SynthesisCost:
    """The worst case of a synthesis, which grows with the results that it is shown."""

    base: Spend
    per_kilobyte: Spend
    reply_bytes: int  # kept for the result of each sub-task that is in a call


class SubTasks(Protocol):
    """An item's sub-tasks, and the specialists that can do them."""

    @property
    def specialists(self) -> Mapping[str, str]:
        """What each does, by name. Empty for an item that is as deep as sub-tasks may go."""

    @property
    def is_folder(self) -> bool: ...

    async def begin(self) -> None:
        """Supersedes the sub-tasks that were planned under another job or model."""

    async def parts(self) -> list[Part]: ...

    async def planned_by_code(self) -> list[dict[str, Any]] | None:
        """What the job's `plan` returns, if it has one. Raises CodeFailed."""

    async def start(self, requests: Sequence[SubTaskRequest]) -> list[str]:
        """Returns their ids. Repeating an earlier request makes no new sub-task."""

    async def tasks(self) -> list[SubTask]: ...

    async def reserve_for_synthesis(self, synthesis: SynthesisCost) -> None:
        """Reserves the budget for the synthesis. No other item can spend it until this one ends."""

    def depend_on(self, tasks: Sequence[SubTask]) -> None:
        """If one of these changes before the item ends, the item runs again instead."""


class LoopContext(Protocol):
    @property
    def peers(self) -> Sequence[Peer]: ...

    @property
    def has_proposal(self) -> bool: ...

    @property
    def subtasks(self) -> SubTasks: ...

    async def open_model(self, role: str | None) -> ModelHandle: ...

    def index(self) -> AbstractAsyncContextManager[tuple[SearchIndex, bool] | None]:
        """What there is to search, and whether that is the item itself."""

    async def stored(self, blob: str) -> bytes: ...

    def gather(self, gathered: Mapping[str, Any]) -> None:
        """From now on the job's code finds this as `item.gathered`."""
