"""What the loop needs from the worker that runs it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from queueloop.core.job_api import Proposal
from queueloop.core.verdict import Author, Verdict
from queueloop.errors import ItemError
from queueloop.loop.toolset import Toolset
from queueloop.models.chat import CallFailed, Reply, Request, Spend
from queueloop.tools.outputs import Output


class Interrupted(Exception):
    """The item must be released as it is: its batch has stopped, or its lease is gone."""


class Parked(Interrupted):
    """The item waits in this group without its lease, and goes on from its journal when it is woken."""

    def __init__(self, group: str, fields: Mapping[str, str] | None = None) -> None:
        self.group = group
        self.fields = fields  # to store with the item


class AtCeiling(Exception):
    """A ceiling refuses a call of an item that has budget reserved for its closing call."""

    def __init__(self, *, of_item: bool) -> None:
        self.of_item = of_item

    @staticmethod
    def as_failure() -> ItemError:
        return ItemError("item_cost", "Its next call could pass the ceiling on the cost of one item.")


class CodeFailed(Exception):
    """A job's own code hung, crashed or raised."""


class Journal(Protocol):
    def get(self, name: str) -> Any:
        """What was written under this name, by this worker or before a crash; else None."""

    def note(self, name: str, value: Any) -> None:
        """Buffered until the next write. Only for what a replay can work out again, such as the trace."""

    def share(self, name: str, value: Any) -> None:
        """A note that is the same for the whole batch, and so is stored once."""

    async def flush(self) -> None:
        """Write the notes now. Raises Interrupted when the lease is gone."""

    async def record(self, name: str, fact: Any) -> Any:
        """Write now, before the value is acted on. If the name was written before, returns that value."""


@dataclass(frozen=True)
class ProviderHealth:
    now: float
    last_answer: float  # when any worker last got a reply from this model


@dataclass(frozen=True)
class ClosingReserve:
    """Budget that a call must leave for the item's final synthesis. `closing` marks that call itself."""

    spend: Spend = field(default_factory=Spend)
    closing: bool = False


@dataclass(frozen=True)
class Ask:
    """A step's request, and how its reply is to be journaled."""

    request: Request
    name: str
    digest: str
    entry: Mapping[str, Any]  # what the reply's entry says besides the reply
    texts: Mapping[str, Any]  # the entries that it refers to, and that are not written yet
    is_first: bool  # the item's first request to this model, with no errors or answers in it


class EarlierReply(Exception):
    """An equal request has been answered. `entry` is that reply in its journal."""

    def __init__(self, entry: Mapping[str, Any]) -> None:
        self.entry = entry


class Budget(Protocol):
    closing_reserve: ClosingReserve | None  # applies to every call until it is changed

    async def reserve(self, worst: Spend, ask: Ask | None) -> str:
        """Wait until a call fits every ceiling and rate, and return its id.

        May raise Interrupted, EarlierReply and, given a `closing_reserve`, AtCeiling.
        """

    async def settle(self, call: str, reply: Reply, ask: Ask | None, errors: Sequence[str]) -> None:
        """Book an answered call and journal its reply, in one step. `errors` are those of earlier tries."""

    async def settle_failure(
        self, call: str, spend: Spend, failure: CallFailed, cool_down: float | None
    ) -> ProviderHealth:
        """Book a call that gave no reply."""


class Client(Protocol):
    label: str
    pricing: str

    def worst_case(self, request: Request) -> Spend: ...

    def fits(self, request: Request) -> bool: ...

    async def ask(self, request: Request, timeout: float) -> Reply:
        """One try. Raises CallFailed."""


class Sender(Protocol):
    async def __call__(self, request: Request, budget: Budget, ask: Ask) -> None:
        """Calls the model until it replies, and has `budget` journal the reply."""


class Route(Protocol):
    """A way for a request to travel that is cheaper than a call of its own."""

    async def send(self, ask: Ask, call: Sender) -> None:
        """Has the reply journaled, or raises as a call does. It is Parked until a reply that comes later."""


@dataclass(frozen=True)
class ModelHandle:
    """All that one item needs to call one model."""

    client: Client
    budget: Budget
    timeout: float
    backoff: float
    images: tuple[bytes, ...] = ()  # of the item's pages, if this model may see them
    route: Route | None = None


class Code(Protocol):
    """A job's own code, applied to this item."""

    async def propose(self) -> Proposal | None:
        """Raises CodeFailed."""

    async def judge(self, submitted: Mapping[str, Any], author: Author) -> Verdict: ...

    async def toolset(self) -> Toolset: ...

    def has_effects(self, tool: str, *, stated: bool = False) -> bool: ...

    async def run_tool(self, tool: str, args: dict[str, Any], *, key: str, interrupted: bool) -> Output: ...
