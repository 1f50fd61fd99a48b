"""A request as it waits in the tracker, complete enough for any worker to send it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pydantic import BaseModel, TypeAdapter

from queueloop.models.chat import ErrorKind, Message, Request
from queueloop.models.choice import ModelChoice
from queueloop.models.settings import ModelSettings


@dataclass(frozen=True)
class Setback:
    """What became of a request that travelled and got no reply. It is kept in the item's journal."""

    errors: Sequence[str] = ()
    alone: bool = False  # it is not to be packed again
    kind: ErrorKind | None = None  # of the last error, if that was the item's own
    tries: int = 0  # that failed on their own


@dataclass(frozen=True)
class Recipient:
    """The item that a reply goes to, and its place in the journal."""

    item: str
    name: str
    key: str  # equal for equal requests to one model
    entry: dict[str, Any]
    output_tokens: int  # its own request's limit
    weight: int  # for dividing the cost of a pack
    setback: Setback
    row: int = 0  # its id in a pack

    @property
    def setback_name(self) -> str:
        return setback_name(self.name, self.key)


def setback_name(reply: str, key: str) -> str:
    return f"setback:{reply}:{key}"


class Endpoint(BaseModel):
    """All that is needed to reach a provider batch again, whatever becomes of the batch's spec."""

    model: ModelChoice
    settings: ModelSettings


@dataclass(frozen=True)
class Prefix:
    """What many requests have in common. The batch stores it once."""

    model: ModelChoice
    request: Request  # with no messages
    pack: int
    revision: str  # so that the requests of two specs share no pack

    @cached_property
    def endpoint(self) -> str:
        return Endpoint(model=self.model, settings=self.request.settings).model_dump_json()


@dataclass(frozen=True)
class QueuedRequest:
    to: Recipient
    prefix: str  # its name among the batch's texts
    revision: str  # of the batch's spec
    messages: tuple[Message, ...]
    images: tuple[str, ...]  # blobs
    may_pack: bool

    def request(self, prefix: Prefix, images: Sequence[bytes]) -> Request:
        return replace(prefix.request, messages=self.messages, images=tuple(images))


PREFIX, QUEUED, SETBACK = TypeAdapter(Prefix), TypeAdapter(QueuedRequest), TypeAdapter(Setback)
