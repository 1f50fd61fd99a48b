"""Request and response bodies of the JSON API. Their class names and docstrings appear in OpenAPI."""

import json
from dataclasses import dataclass, field
from typing import Annotated, Any, Self

from fastapi.responses import JSONResponse
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    SkipValidation,
    StrictFloat,
    StrictInt,
    create_model,
    model_validator,
)

from queueloop.api.adding import MAX_ITEMS
from queueloop.api.configure import LIMITS
from queueloop.api.item_search import MAX_SEARCH_LENGTH
from queueloop.api.listing import ItemFilter
from queueloop.core.results import Row, Status
from queueloop.tracker.additions import MAX_PRIORITY


class JsonResponse(JSONResponse):
    def render(self, content: Any) -> bytes:
        # Escaped, since a file's name or a model's reply can hold half a surrogate pair, and UTF-8 cannot.
        return json.dumps(content, separators=(",", ":")).encode()


class _Body(BaseModel):
    # A misspelt filter must not widen a bulk action.
    model_config = ConfigDict(extra="forbid")


class Choice(_Body):
    """Items by their ids, or else all that match the filter."""

    ids: list[str] | None = None
    status: Status | None = None
    cause: str | None = Field(None, description="A kind of error.")
    search: str = Field("", max_length=MAX_SEARCH_LENGTH)

    @property
    def has_filter(self) -> bool:
        return bool(self.status or self.cause or self.search.strip())

    @property
    def selection(self) -> list[str] | ItemFilter:
        return ItemFilter(self.status, self.cause, self.search) if self.ids is None else self.ids

    @model_validator(mode="after")
    def _is_unambiguous(self) -> Self:
        if self.ids is not None and self.has_filter:
            raise ValueError("give ids or a filter, not both")
        # A script's empty variable must not widen a bulk action either.
        for name in sorted(self.model_fields_set):
            if (value := getattr(self, name)) is None or (isinstance(value, str) and not value.strip()):
                raise ValueError(f"give a value for {name}, or leave it out")
        return self


Seen = Annotated[
    float | None, Field(description="The item's `ended` as you saw it. If it has changed, this is refused.")
]


class Answer(_Body):
    """Each answer is a value, an option or an option's number."""

    text: str | None = Field(None, description="For the first question.")
    texts: list[str | None] | None = Field(None, description="For each of `questions`; null leaves one open.")
    seen: Seen = None

    @model_validator(mode="after")
    def _is_unambiguous(self) -> Self:
        if (self.text is None) == (self.texts is None):
            raise ValueError("give either text or texts")
        return self


class Correction(_Body):
    values: dict[str, str] = Field(min_length=1, description="The right text, by the name of the field.")
    seen: Seen = None


class ItemToAdd(_Body):
    input: SkipValidation[dict[str, Any] | str] = Field(description="A row; a text is the column `text`.")
    id: SkipValidation[str | int | None] = Field(
        None, description="Your own. Without one the item is always new, also when a request is repeated."
    )
    priority: StrictInt | None = Field(
        0, ge=-MAX_PRIORITY, le=MAX_PRIORITY, description="A higher one runs first."
    )


class ItemsToAdd(_Body):
    items: list[ItemToAdd] = Field(max_length=MAX_ITEMS)


_CEILING_FIELDS: dict[str, Any] = dict.fromkeys(LIMITS, (StrictFloat | str | None, None))
Ceilings: Any = create_model("Ceilings", __base__=_Body, **_CEILING_FIELDS)


@dataclass(frozen=True)
class Problem:
    detail: str


@dataclass(frozen=True)
class Changed:
    count: int  # items


@dataclass(frozen=True)
class AddedItem:
    id: str


@dataclass(frozen=True)
class AddedItems:
    """In the order of the request, with the ids that the other routes take."""

    items: list[AddedItem]


@dataclass(frozen=True)
class Action:
    ref: str  # of its full output
    tool: str
    args: Any
    observation: str
    failed: bool
    output_truncated: bool
    source_cut_off: str | None


@dataclass(frozen=True)
class Step:
    attempt: int
    step: int  # 0 is plain code, such as the proposal
    why: str
    actions: list[Action]
    progress: bool | None  # None while it is under way
    retried: list[str]
    model: str | None
    seconds: float | None
    tokens: int
    cost: float | None
    stage: str | None  # such as "Round 2", in a loop of another kind than task


@dataclass(frozen=True)
class StepCall:
    name: str
    arguments: str  # JSON


@dataclass(frozen=True)
class StepMessage:
    role: str
    text: str
    calls: list[StepCall]  # of an assistant; a message with the role "tool" follows for each


@dataclass(frozen=True)
class StepInput:
    system: str
    messages: list[StepMessage]
    tools: Any
    reply_schema: Any
    images: int


@dataclass(frozen=True)
class WholeStep(Step):
    input: StepInput
    reply: dict[str, Any]


@dataclass(frozen=True)
class GivenAnswer:
    question: str
    answer: str


@dataclass(frozen=True)
class Item(Row):
    answers: list[GivenAnswer] = field(default_factory=list)
    trace: list[Step] = field(default_factory=list)
    trace_dropped: bool = False
