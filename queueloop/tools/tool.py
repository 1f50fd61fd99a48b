"""What functions, MCP tools and `fetch` have in common."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from queueloop.core.job_api import Item
from queueloop.errors import QueueloopError
from queueloop.models.chat import ToolSpec
from queueloop.runtime.isolation import Host, ask_host
from queueloop.tools.outputs import BlobWriter, Output, store_output

KEY_PARAMETER = "idempotency_key"


class NoAnswer(QueueloopError):
    """A call timed out or lost its process or server, so nobody knows how far it got."""


@dataclass(frozen=True)
class Call:
    args: dict[str, Any]
    item: Item
    key: str
    host: Host


@dataclass(frozen=True)
class Tool:
    spec: ToolSpec
    call: Callable[[Call], Awaitable[Output]]  # may raise NoAnswer and StillStarting
    effects: bool = False
    idempotent: bool = False  # a second call with the same key changes nothing
    verify: str | None = None
    unmarked: bool = False  # its effects are only assumed


class BlobsProxy:
    """Has the worker store blobs for an isolated process, so that a slow store never times a tool out."""

    REQUEST = "put_blob"

    def put(self, content: bytes) -> str:
        digest: str = ask_host(self.REQUEST, content)
        return digest


@dataclass(frozen=True)
class Storage:
    """Picklable, so that a huge output is truncated in the process that produced it."""

    blobs: BlobWriter
    shown_bytes: int
    stored_bytes: int

    def store(self, text: str, *, failed: bool = False, cut_off: str | None = None) -> Output:
        return store_output(
            text,
            self.blobs,
            shown_bytes=self.shown_bytes,
            stored_bytes=self.stored_bytes,
            failed=failed,
            cut_off=cut_off,
        )
