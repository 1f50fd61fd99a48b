"""What differs between the three Batch APIs, behind one interface. Callers handle errors and time limits."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic_ai.models.batch import BatchResult


@dataclass(frozen=True)
class ResultFile:
    url: str
    lines: int  # at least this many, by the provider's counts


@dataclass(frozen=True)
class ProviderBatch:
    """A provider batch as its provider describes it."""

    id: str
    created: float  # Unix time, by the provider's clock
    ended: bool
    count: int
    done: int
    label: str | None = None
    cancelling: bool = False
    result_files: tuple[ResultFile, ...] = ()
    results_pending: bool = False  # it succeeded, but names no result file yet
    stored_files: tuple[str, ...] = ()  # ids in the provider's file store
    error: BatchResult | None = None  # of the whole, in the form of one request's
    queue_full: bool = False


class Service(ABC):
    max_requests = 40_000
    keeps_label = True
    creation_holds_requests = False
    rate_limit_means_full_queue = False
    download_headers: dict[str, str]

    @abstractmethod
    def line(self, custom_id: str, body: str) -> str:
        """One request of the upload. `body` is JSON."""

    @abstractmethod
    def result(self, custom_id: str, line: dict[str, Any]) -> BatchResult | None:
        """A line of the results as pydantic-ai decodes it. None for a request that was not run."""

    @abstractmethod
    async def upload(self, label: str, lines: Sequence[bytes]) -> str | None:
        """Returns the file's id, where the provider takes a file."""

    @abstractmethod
    async def create(self, label: str, file: str | None, lines: Sequence[bytes]) -> str | None:
        """Returns the id in the reply."""

    @abstractmethod
    async def get(self, batch_id: str) -> ProviderBatch: ...

    @abstractmethod
    def pages(self) -> AsyncIterator[list[ProviderBatch]]: ...

    @abstractmethod
    async def cancel(self, batch_id: str) -> None: ...

    @abstractmethod
    async def delete_file(self, file: str) -> None: ...

    @abstractmethod
    async def delete(self, batch_id: str) -> None:
        """Remove the results that are kept with the provider batch itself."""


def as_file(lines: Sequence[bytes]) -> bytes:
    return b"\n".join([*lines, b""])


def text_headers(headers: dict[str, Any]) -> dict[str, str]:
    """An SDK marks the headers that it leaves out with an object."""
    return {name: value for name, value in headers.items() if isinstance(value, str)}
