"""The request, reply and error types of a model call, the same for every provider."""

import json
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, Literal, NamedTuple

from queueloop.errors import QueueloopError
from queueloop.models.settings import NO_SETTINGS, ModelSettings

# A date that YAML read in a job file becomes text.
_as_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: dict[str, Any]  # a JSON Schema of an object

    @cached_property
    def as_json(self) -> str:
        return _as_json([self.name, self.description, self.parameters])


@dataclass(frozen=True)
class NativeCall:
    name: str
    arguments: str  # JSON as the model wrote it, which may be broken


@dataclass(frozen=True)
class Message:
    """History names no provider and no call id, so any model can continue what another began.

    An assistant's `calls` are followed by one tool message for each, in the same order.
    """

    role: Literal["user", "assistant", "tool"]
    text: str
    cached: bool = False  # ask the provider to cache the input up to here, even at a fee
    calls: tuple[NativeCall, ...] = ()
    failed: bool = False  # of a tool message


class Prefix(NamedTuple):
    """What the requests of a batch's items share, as text, so that work on it can be cached."""

    system: str
    tools: tuple[str, ...]
    reply_schema: str | None
    settings: str


@dataclass(frozen=True)
class Request:
    system: str
    messages: tuple[Message, ...]
    output_tokens: int
    tools: tuple[ToolSpec, ...] = ()  # offered as native tools
    reply_schema: dict[str, Any] | None = None  # the reply is to be JSON that fits it
    images: tuple[bytes, ...] = ()  # JPEG, sent with the first message
    settings: ModelSettings = NO_SETTINGS

    @cached_property
    def prefix(self) -> Prefix:
        schema = None if self.reply_schema is None else _as_json(self.reply_schema)
        tools = tuple(tool.as_json for tool in self.tools)
        return Prefix(self.system, tools, schema, self.settings.model_dump_json())


@dataclass(frozen=True)
class Spend:
    cost: int = 0  # in NANO; 0 when the price is unknown
    tokens: int = 0


@dataclass(frozen=True)
class Reply:
    text: str
    calls: tuple[NativeCall, ...]
    finish: Literal["done", "truncated", "refused"]
    spend: Spend  # the call's worst case when the server reports no usage
    seconds: float = 0.0  # from sending to the reply, without any wait for a slot
    output_tokens: int = 0  # of `spend.tokens`


class ErrorKind(StrEnum):
    """Why a call gave no reply."""

    TRANSIENT = "transient"  # 5xx, a time-out, a reset, a garbled 200
    RATE_LIMITED = "rate_limited"
    STARTING = "starting"  # the server is still loading its model
    TOO_LARGE = "too_large"  # this item's input must shrink, or the item fails
    REFUSED = "refused"  # a content filter blocked this item
    REJECTED = "rejected"  # a 400, caused by this item or by the batch's set-up
    QUOTA = "quota"
    AUTH = "auth"
    FORBIDDEN = "forbidden"  # a 403: the key lacks permission, or a gateway blocks this item
    UNKNOWN_MODEL = "unknown_model"


class CallFailed(QueueloopError):
    def __init__(
        self, kind: ErrorKind, message: str, *, billed: bool = False, retry_after: float | None = None
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.billed = billed  # the provider may have charged for it
        self.retry_after = retry_after
        self.spend: Spend | None = None  # by the tokens that the failed reply itself counts

    def booked(self, worst: Spend) -> Spend:
        return (self.spend or worst) if self.billed else Spend()
